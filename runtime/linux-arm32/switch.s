.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. In between it stores the fourth at the third.
.function secc_switch
.if config.hasFloatRegisters
.stack 104
.else
.stack 40
.endif
    push {r3-r11, lr}
.if config.hasFloatRegisters
    vpush {d8-d15}
.endif
    mov r4, sp
    str r4, [r0]
    str r3, [r2]
    mov sp, r1
.if config.hasFloatRegisters
    vpop {d8-d15}
.endif
    pop {r3-r11, pc}

// These make the frame from which a switch enters a new stack, whose top they are given.
.if config.usesTasks
.function secc_prepare_task
.stack 0
    movw r1, #:lower16:secc_run_task
    movt r1, #:upper16:secc_run_task
    str r1, [r0, #-4]
    subs r0, #40
.if config.hasFloatRegisters
    subs r0, #64
.endif
    bx lr
.endif

.if config.usesThreads
.function secc_prepare_thread
.stack 0
    movw r1, #:lower16:secc_run_thread
    movt r1, #:upper16:secc_run_thread
    str r1, [r0, #-4]
    subs r0, #40
.if config.hasFloatRegisters
    subs r0, #64
.endif
    bx lr

// Takes the flags and the carrier, which becomes the stack pointer and the thread pointer of the child.
.function secc_clone
.stack 8
    push {r7, lr}
    mov r3, r1
    movs r7, #120
    svc #0
    cbz r0, 1f
    pop {r7, pc}
1:  mov r0, sp
    bl secc_carry
    udf #0

// Unmaps the range in the arguments, which holds this stack, and ends the thread.
.function secc_exit_thread
.stack 0
    movs r7, #91
    svc #0
    movs r0, #0
    movs r7, #1
    svc #0
    udf #0
.endif
.endif
