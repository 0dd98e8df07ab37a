// Every vector that has no handler leads here. The program is over, so the report can have the
// whole stack, which may be what has run out.
.function secc_fault
.stack 0
    ldr r0, 1f
    mov sp, r0
    mrs r0, ipsr
    bl secc_unhandled
.balign 4
1:  .long __stack_top
