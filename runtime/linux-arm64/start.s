// The kernel enters here, with the arguments on a stack that is aligned to 16.
.function _start
.stack 0
    mov x0, sp
    adrp x1, secc_fault
    add x1, x1, :lo12:secc_fault
    bl secc_start
// It returns only with another stack, on which it wants to be entered again.
    mov sp, x0
    mov x0, #0
    bl secc_start
    udf #0
