.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. In between it stores the fourth at the third.
.function secc_switch
.if config.hasFloatRegisters
.stack 160
.else
.stack 64
.endif
.compact
.if config.hasFloatRegisters
    addi sp, sp, -160
.else
    addi sp, sp, -64
.endif
    sw ra, 0(sp)
    sw s0, 4(sp)
    sw s1, 8(sp)
    sw s2, 12(sp)
    sw s3, 16(sp)
    sw s4, 20(sp)
    sw s5, 24(sp)
    sw s6, 28(sp)
    sw s7, 32(sp)
    sw s8, 36(sp)
    sw s9, 40(sp)
    sw s10, 44(sp)
    sw s11, 48(sp)
.if config.hasDoubleRegisters
    fsd fs0, 64(sp)
    fsd fs1, 72(sp)
    fsd fs2, 80(sp)
    fsd fs3, 88(sp)
    fsd fs4, 96(sp)
    fsd fs5, 104(sp)
    fsd fs6, 112(sp)
    fsd fs7, 120(sp)
    fsd fs8, 128(sp)
    fsd fs9, 136(sp)
    fsd fs10, 144(sp)
    fsd fs11, 152(sp)
.else
.if config.hasFloatRegisters
    fsw fs0, 64(sp)
    fsw fs1, 72(sp)
    fsw fs2, 80(sp)
    fsw fs3, 88(sp)
    fsw fs4, 96(sp)
    fsw fs5, 104(sp)
    fsw fs6, 112(sp)
    fsw fs7, 120(sp)
    fsw fs8, 128(sp)
    fsw fs9, 136(sp)
    fsw fs10, 144(sp)
    fsw fs11, 152(sp)
.endif
.endif
    sw sp, 0(a0)
    sw a3, 0(a2)
    mv sp, a1
    lw ra, 0(sp)
    lw s0, 4(sp)
    lw s1, 8(sp)
    lw s2, 12(sp)
    lw s3, 16(sp)
    lw s4, 20(sp)
    lw s5, 24(sp)
    lw s6, 28(sp)
    lw s7, 32(sp)
    lw s8, 36(sp)
    lw s9, 40(sp)
    lw s10, 44(sp)
    lw s11, 48(sp)
.if config.hasDoubleRegisters
    fld fs0, 64(sp)
    fld fs1, 72(sp)
    fld fs2, 80(sp)
    fld fs3, 88(sp)
    fld fs4, 96(sp)
    fld fs5, 104(sp)
    fld fs6, 112(sp)
    fld fs7, 120(sp)
    fld fs8, 128(sp)
    fld fs9, 136(sp)
    fld fs10, 144(sp)
    fld fs11, 152(sp)
.else
.if config.hasFloatRegisters
    flw fs0, 64(sp)
    flw fs1, 72(sp)
    flw fs2, 80(sp)
    flw fs3, 88(sp)
    flw fs4, 96(sp)
    flw fs5, 104(sp)
    flw fs6, 112(sp)
    flw fs7, 120(sp)
    flw fs8, 128(sp)
    flw fs9, 136(sp)
    flw fs10, 144(sp)
    flw fs11, 152(sp)
.endif
.endif
.if config.hasFloatRegisters
    addi sp, sp, 160
.else
    addi sp, sp, 64
.endif
    ret

// These make the frame from which a switch enters a new stack, whose top they are given.
.if config.usesTasks
.function secc_prepare_task
.stack 0
    la a1, secc_run_task
.if config.hasFloatRegisters
    addi a0, a0, -160
.else
    addi a0, a0, -64
.endif
    sw a1, 0(a0)
    ret
.endif

.if config.usesThreads
.function secc_prepare_thread
.stack 0
    la a1, secc_run_thread
.if config.hasFloatRegisters
    addi a0, a0, -160
.else
    addi a0, a0, -64
.endif
    sw a1, 0(a0)
    ret

// Takes the flags and the carrier, which becomes the stack pointer and the thread pointer of the child.
.function secc_clone
.stack 0
    mv a3, a1
    li a7, 220
    ecall
    beqz a0, 1f
    ret
1:  mv a0, sp
    call secc_carry
    unimp

// Unmaps the range in the arguments, which holds this stack, and ends the thread.
.function secc_exit_thread
.stack 0
    li a7, 215
    ecall
    li a0, 0
    li a7, 93
    ecall
    unimp
.endif
.endif
