.function _start
    call test_main

.function test_exit
    li a0, 0
    li a7, 94
    ecall

// test_write(bytes, length)
.function test_write
    mv a2, a1
    mv a1, a0
    li a0, 1
    li a7, 64
    ecall
    ret
