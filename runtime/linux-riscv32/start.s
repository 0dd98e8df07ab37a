// The kernel enters here, with the arguments on a stack that is aligned to 16.
.function _start
.stack 0
    mv a0, sp
    la a1, secc_fault
    call secc_start
    unimp
