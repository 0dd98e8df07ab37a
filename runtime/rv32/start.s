// Reset, in machine mode, with interrupts masked. The image starts with this.
.function _start
.stack 0
.compact
    csrw mie, zero
    csrr a0, mhartid
    bnez a0, 5f
    la gp, __global_pointer$
    la sp, __stack_top
.if config.usesTasks
    li tp, 0
.endif
    la a0, secc_trap
    csrw mtvec, a0
.if config.hasFPU
    li a0, 0x2000
    csrs mstatus, a0
    csrw fcsr, zero
.endif
.if config.hasStatics
    mv a1, sp
.if config.hasData
    la a0, __data_load
    la a2, __data_end
    j 2f
1:  lw a3, 0(a0)
    sw a3, 0(a1)
    addi a0, a0, 4
    addi a1, a1, 4
2:  bltu a1, a2, 1b
.endif
    la a2, __bss_end
    j 4f
3:  sw zero, 0(a1)
    addi a1, a1, 4
4:  bltu a1, a2, 3b
.endif
    csrsi mstatus, 8
    jal secc_start
5:  wfi
    j 5b

.function secc_heap_start
.stack 0
    la a0, __heap_start
    ret

.function secc_heap_end
.stack 0
    la a0, __heap_end
    ret
