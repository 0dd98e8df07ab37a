// Ends a function that makes such a frame as save.s does, below a0, which returns to a1.
.if config.hasFloatRegisters
    addi a0, a0, -160
.else
    addi a0, a0, -64
.endif
    sw a1, 0(a0)
    ret
