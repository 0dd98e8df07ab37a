// Before a function, on a device with no guard. No call passes anything in r12.
.function secc_shim
.stack 0
    ldr r12, 2f
    cmp sp, r12
    blo 1f
    b.w secc_next
1:  b.w secc_overflow
.balign 4
2:  .long __stack_bottom + config.checkedBytes
