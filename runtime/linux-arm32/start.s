// The kernel enters here, with the arguments on a stack that is aligned to 8 at least.
.function _start
.stack 0
    mov r0, sp
    movw r1, #:lower16:secc_fault
    movt r1, #:upper16:secc_fault
    bl secc_start
// It returns only with another stack, on which it wants to be entered again.
    mov sp, r0
    movs r0, #0
    bl secc_start
    udf #0
