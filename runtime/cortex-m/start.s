// Reset. The processor has loaded the stack pointer from the vector table, but a debugger or a
// boot loader that jumps here may not have.
.function _start
.stack 0
    cpsid i
    adr r4, 5f
    ldm r4!, {r1, r3}
    mov sp, r1
.if config.movesVectors
    ldm r4!, {r5, r6}
    str r6, [r5]
.endif
.if config.hasFPU
    ldm r4!, {r5, r6}
    str r6, [r5]
    dsb sy
    isb sy
.endif
.if config.hasData
    ldm r4!, {r0, r2}
    b 2f
1:  ldm r0!, {r4}
    stm r1!, {r4}
2:  cmp r1, r2
    blo 1b
.endif
    movs r4, #0
    b 4f
3:  stm r1!, {r4}
4:  cmp r1, r3
    blo 3b
    cpsie i
    bl secc_start
.balign 4
5:  .long __stack_top, __bss_end
.if config.movesVectors
    .long 0xE000ED08, __executable_start // VTOR
.endif
.if config.hasFPU
    .long 0xE000ED88, 0xF00000  // CPACR
.endif
.if config.hasData
    .long __data_load, __data_end
.endif

.function secc_heap_start
.stack 0
    ldr r0, 1f
    bx lr
.balign 4
1:  .long __heap_start

.function secc_heap_end
.stack 0
    ldr r0, 1f
    bx lr
.balign 4
1:  .long __heap_end

// Takes the reload value, and counts the processor's clock with the interrupt on.
.function secc_start_systick
.stack 0
    ldr r1, 1f
    str r0, [r1, #4]
    str r0, [r1, #8]
    movs r0, #7
    str r0, [r1]
    bx lr
.balign 4
1:  .long 0xE000E010
