// The kernel enters here, with the arguments on a stack that is aligned to 16.
.function _start
.stack 0
    mv a0, sp
    la a1, secc_fault
    call secc_start
// It returns only with another stack, on which it wants to be entered again.
    mv sp, a0
    li a0, 0
    call secc_start
    unimp
