.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. In between it stores the fourth at the third.
.function secc_switch
.stack 160
    sub sp, sp, #160
    stp x19, x20, [sp, #0]
    stp x21, x22, [sp, #16]
    stp x23, x24, [sp, #32]
    stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]
    stp x29, x30, [sp, #80]
    stp d8, d9, [sp, #96]
    stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]
    stp d14, d15, [sp, #144]
    mov x4, sp
    str x4, [x0]
    str x3, [x2]
    mov sp, x1
    ldp x19, x20, [sp, #0]
    ldp x21, x22, [sp, #16]
    ldp x23, x24, [sp, #32]
    ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]
    ldp x29, x30, [sp, #80]
    ldp d8, d9, [sp, #96]
    ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]
    ldp d14, d15, [sp, #144]
    add sp, sp, #160
    ret

// These make the frame from which a switch enters a new stack, whose top they are given.
.if config.usesTasks
.function secc_prepare_task
.stack 0
    adrp x1, secc_run_task
    add x1, x1, :lo12:secc_run_task
    sub x0, x0, #160
    stp xzr, x1, [x0, #80]
    ret
.endif

.if config.usesThreads
.function secc_prepare_thread
.stack 0
    adrp x1, secc_run_thread
    add x1, x1, :lo12:secc_run_thread
    sub x0, x0, #160
    stp xzr, x1, [x0, #80]
    ret

// Takes the flags and the carrier, which becomes the stack pointer and the thread pointer of the child.
.function secc_clone
.stack 0
    mov x3, x1
    mov x8, #220
    svc #0
    cbz x0, 1f
    ret
1:  mov x29, #0
    mov x0, sp
    bl secc_carry
    udf #0

// Unmaps the range in the arguments, which holds this stack, and ends the thread.
.function secc_exit_thread
.stack 0
    mov x8, #215
    svc #0
    mov x0, #0
    mov x8, #93
    svc #0
    udf #0
.endif
.endif
