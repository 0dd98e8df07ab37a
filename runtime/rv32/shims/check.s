// Before a function, on a device with no guard. No call passes anything in t1 or t6.
.function secc_shim
.stack 0
    la t6, __stack_bottom + config.checkedBytes
    bltu sp, t6, 1f
    tail secc_next
1:  tail secc_overflow
