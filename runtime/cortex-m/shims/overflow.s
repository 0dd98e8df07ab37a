// The stack has run out. The program is over, so the report can have all of it.
.function secc_overflow
.stack 0
    cpsid i
    ldr r0, 1f
    mov sp, r0
.if config.hasGuard
// The processor may still owe the guard the float registers.
    ldr r0, 2f
    movs r1, #0
    str r1, [r0]
    dsb sy
    isb sy
.endif
.if config.hasPanicCodes
    movs r0, #config.overflowCode
    b.w secc_unhandled
.else
    b.w secc_report_overflow
.endif
.balign 4
1:  .long __stack_top
.if config.hasGuard
2:  .long 0xE000ED94    // MPU_CTRL
.endif
