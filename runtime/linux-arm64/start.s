// The kernel enters here, with the arguments on a stack that is aligned to 16.
.function _start
.stack 0
    mov x0, sp
    adrp x1, secc_fault
    add x1, x1, :lo12:secc_fault
    bl secc_start
    udf #0
