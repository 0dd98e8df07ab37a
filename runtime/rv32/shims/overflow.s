// The stack has run out. The program is over, so the report can have all of it.
.function secc_overflow
.stack 0
    csrci mstatus, 8
    la sp, __stack_top
.if config.hasPanicCodes
    lui a0, 0x80000     // an interrupt's cause
    addi a0, a0, config.overflowCode
    tail secc_unhandled
.else
    tail secc_report_overflow
.endif
