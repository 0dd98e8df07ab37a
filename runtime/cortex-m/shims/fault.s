// Before the handler of a fault. It is an overflow if the MPU has refused an access and the stack
// pointer is near the guard: a push that faults leaves the pointer where it was.
.function secc_shim
.stack 0
    adr r0, 2f
    ldm r0, {r0, r1}
    ldrb r0, [r0]       // MMFSR
    cbz r0, 1f
    cmp sp, r1
    bhi 1f
    b.w secc_overflow
1:  b.w secc_next
.balign 4
2:  .long 0xE000ED28, __stack_bottom + 64
