// Before the trap routine, which would fault again on a stack that has run out. Code lowers the
// stack pointer before it stores, so after an overflow that is in the guard.
.function secc_shim
.stack 0
    csrw mscratch, t6
    la t6, __stack_bottom
    bltu sp, t6, 1f
    csrr t6, mscratch
    j secc_next
1:  tail secc_overflow
