.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. In between it stores the fourth at the third.
.function secc_switch
.stack 56
    push rbp
    push rbx
    push r12
    push r13
    push r14
    push r15
    mov [rdi], rsp
    mov [rdx], rcx
    mov rsp, rsi
    pop r15
    pop r14
    pop r13
    pop r12
    pop rbx
    pop rbp
    ret

// These make the frame from which a switch enters a new stack, whose top they are given.
.if config.usesTasks
.function secc_prepare_task
.stack 0
    lea rax, [rip + secc_run_task]
    mov [rdi - 16], rax
    lea rax, [rdi - 64]
    ret
.endif

.if config.usesThreads
.function secc_prepare_thread
.stack 0
    lea rax, [rip + secc_run_thread]
    mov [rdi - 16], rax
    lea rax, [rdi - 64]
    ret

// Takes the flags and the carrier, which becomes the stack pointer and the thread pointer of the child.
.function secc_clone
.stack 8
    mov r8, rsi
    mov eax, 56
    syscall
    test eax, eax
    jz 1f
    ret
1:  xor ebp, ebp
    mov rdi, rsp
    call secc_carry
    ud2

// Unmaps the range in the arguments, which holds this stack, and ends the thread.
.function secc_exit_thread
.stack 0
    mov eax, 11
    syscall
    xor edi, edi
    mov eax, 60
    syscall
    ud2
.endif
.endif
