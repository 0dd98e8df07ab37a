.function _start
    bl test_main

.function test_exit
    movs r0, #0
    movs r7, #248
    svc #0

// test_write(bytes, length)
.function test_write
    push {r7, lr}
    mov r2, r1
    mov r1, r0
    movs r0, #1
    movs r7, #4
    svc #0
    pop {r7, pc}
