// Before `main`: the MPU's last region, which outranks the others, forbids the guard.
.function secc_shim
.stack 0
    adr r0, 1f
    ldm r0, {r0, r1, r2}
    str r1, [r0, #8]    // RBAR, which also selects the region
    str r2, [r0, #12]   // RASR
    movs r1, #5         // on, with the default map for all other addresses
    str r1, [r0]
    dsb sy
    isb sy
    b.w secc_next
.balign 4
1:  .long 0xE000ED94, __stack_guard + 0x17, config.guardAttributes
