.if config.switchesStacks
// Saves what a call must keep on this stack, and its pointer at the first argument. Then it takes
// the same from the stack in the second. In between it stores the fourth at the third.
.function secc_switch
.include "riscv32/save.s"
    sw sp, 0(a0)
    sw a3, 0(a2)
    mv sp, a1
.include "riscv32/restore.s"

// These make the frame from which a switch enters a new stack, whose top they are given.
.if config.usesTasks
.function secc_prepare_task
.stack 0
    la a1, secc_run_task
.include "riscv32/prepare.s"
.endif

.if config.usesThreads
.function secc_prepare_thread
.stack 0
    la a1, secc_run_thread
.include "riscv32/prepare.s"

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
