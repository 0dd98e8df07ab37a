// Before a function, where a stack has no guard. No call passes anything in r12.
.function secc_shim
.stack 0
.if config.checksTasks
// A task runs on PSP, and its bottom is where switch.s has left it.
    mrs r12, control
    tst r12, #2
    beq 3f
    mrs r12, msp
    ldr r12, [r12]
    sub r12, sp, r12
    cmp r12, #config.checkedTaskBytes
    blo 1f
    b.w secc_next
3:
.endif
    ldr r12, 2f
    cmp sp, r12
    blo 1f
    b.w secc_next
1:  b.w secc_overflow
.balign 4
2:  .long __stack_bottom + config.checkedBytes
