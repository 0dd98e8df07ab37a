.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. The third is the bottom of that stack, or 0 for that of `main`.
//
// While a task runs, `tp` is the stack pointer of `main`, where handlers run, and the task's bottom
// lies 52 bytes above it, for the limit checks. Otherwise `tp` is 0. Interrupts are masked.
.function secc_switch
.include "riscv32/save.s"
    sw sp, 0(a0)
    bnez tp, 1f
    mv tp, sp
1:  sw a2, 52(tp)
    bnez a2, 2f
    li tp, 0
2:  mv sp, a1
.include "riscv32/restore.s"

// These make the frame from which a switch enters a new stack, whose top they are given.
.if config.usesTasks
.function secc_prepare_task
.stack 0
    la a1, secc_run_task
.include "riscv32/prepare.s"
.endif
.endif
