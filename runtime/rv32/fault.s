// Every trap that has no handler leads here. The program is over, so the report can have the
// whole stack, which may be what has run out.
.function secc_fault
.stack 0
.balign 4 // as `mtvec` needs
    la sp, __stack_top
    csrr a0, mcause
    j secc_unhandled
