// Before `main`: the first PMP entry, which outranks the others, forbids the guard. It binds
// machine mode only if it is locked.
.function secc_shim
.stack 0
    la a0, __stack_guard
    srli a0, a0, 2
    li a1, config.guardMask
    or a0, a0, a1
    csrw 0x3B0, a0      // pmpaddr0
    li a0, 0x98         // locked, an aligned power of two, no access
    csrs 0x3A0, a0      // pmpcfg0
    tail secc_next
