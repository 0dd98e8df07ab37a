.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. The third is the bottom of that stack, or 0 for that of `main`.
//
// Tasks run on PSP, so handlers stay on the main stack. Meanwhile MSP points at the task's bottom,
// for the limit checks. Interrupts are masked.
.function secc_switch
.if config.hasFloatRegisters
.stack 104
.else
.stack 40
.endif
    push {r4-r11, lr}
.if config.hasFloatRegisters
    vpush {d8-d15}
.endif
    sub sp, #4
    mov r3, sp
    str r3, [r0]
    mrs r3, msp
    str r2, [r3]
    mrs r3, control
    bic r3, r3, #2
    cbz r2, 1f
    msr psp, r1
    adds r3, #2
1:  msr control, r3
    isb sy
    add sp, #4
.if config.hasFloatRegisters
    vpop {d8-d15}
.endif
    pop {r4-r11, pc}

// Makes the frame from which a switch enters a new stack, whose top it is given.
.function secc_prepare_task
.stack 0
    ldr r1, 1f
    str r1, [r0, #-4]
.if config.hasFloatRegisters
    subs r0, #104
.else
    subs r0, #40
.endif
    bx lr
.balign 4
1:  .long secc_run_task
.endif
