// Before a function, where a stack has no guard. No call passes anything in t1 or t6.
.function secc_shim
.stack 0
.if config.checksTasks
// The running task's bottom is where switch.s has left it. A handler is on another stack, and passes.
    beqz tp, 2f
    lw t6, 52(tp)
    sub t6, sp, t6
    li t1, config.checkedTaskBytes
    bltu t6, t1, 1f
    tail secc_next
2:
.endif
    la t6, __stack_bottom + config.checkedBytes
    bltu sp, t6, 1f
    tail secc_next
1:  tail secc_overflow
