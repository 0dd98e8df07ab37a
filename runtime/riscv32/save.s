// Starts `secc_switch`: makes its frame, and saves there what a call must keep.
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
