.function _start
    call test_main

.function test_exit
    mov eax, 231
    xor edi, edi
    syscall

// test_write(bytes, length)
.function test_write
    mov rdx, rsi
    mov rsi, rdi
    mov edi, 1
    mov eax, 1
    syscall
    ret
