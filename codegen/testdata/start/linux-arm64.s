.function _start
    bl test_main

.function test_exit
    mov x0, #0
    mov x8, #94
    svc #0

// test_write(bytes, length)
.function test_write
    mov x2, x1
    mov x1, x0
    mov x0, #1
    mov x8, #64
    svc #0
    ret
