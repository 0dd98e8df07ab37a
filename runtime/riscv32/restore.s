// Ends `secc_switch`: takes back what save.s has saved, and returns.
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
