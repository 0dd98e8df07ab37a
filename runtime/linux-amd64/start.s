// The kernel enters here, with the arguments on a stack that is aligned to 16.
.function _start
.stack 0
    xor ebp, ebp
    mov rdi, rsp
    lea rsi, [rip + secc_fault]
    call secc_start
// It returns only with another stack, on which it wants to be entered again.
    mov rsp, rax
    xor edi, edi
    call secc_start
    ud2
