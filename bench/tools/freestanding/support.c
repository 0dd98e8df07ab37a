// The little of a C library that the benchmarks need, for Linux on RV32, which Debian has no libc for.
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

int main(void);

static void system_call(long number, long first, long second, long third) {
    register long a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

void start(void) { system_call(93, main(), 0, 0); }

__asm__(".globl _start\n_start:\n.option push\n.option norelax\nla gp, __global_pointer$\n.option pop\nj start");

// Only the three conversions of inttypes.h.
int printf(const char *format, ...) {
    char line[128], digits[20];
    int size = 0;
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            line[size++] = *format;
            continue;
        }
        int is_long = format[2] == 'l', count = 0;
        uint64_t number = is_long ? va_arg(arguments, uint64_t) : va_arg(arguments, uint32_t);
        format += 2 + is_long;
        if (*format == 'd' && (int64_t)number < 0) {
            line[size++] = '-';
            number = -number;
        }
        do digits[count++] = '0' + number % 10; while (number /= 10);
        while (count) line[size++] = digits[--count];
    }
    va_end(arguments);
    system_call(64, 1, (long)line, size);
    return size;
}

// Both go by words where they can, as those of a real library do.
void *memcpy(void *to, const void *from, size_t size) {
    char *out = to, *end = out + size;
    const char *in = from;
    if ((((uintptr_t)to | (uintptr_t)from) & 3) == 0)
        for (; end - out >= 4; out += 4, in += 4) *(uint32_t *)out = *(const uint32_t *)in;
    while (out != end) *out++ = *in++;
    return to;
}

void *memset(void *to, int value, size_t size) {
    char *out = to, *end = out + size;
    if (((uintptr_t)to & 3) == 0)
        for (; end - out >= 4; out += 4) *(uint32_t *)out = (uint8_t)value * 0x01010101u;
    while (out != end) *out++ = value;
    return to;
}

// The rounded root of a positive normal number, a bit at a time as in newlib.
double sqrt(double x) {
    union { double number; uint64_t bits; } value = {x};
    int exponent = (int)(value.bits >> 52) - 1023;
    uint64_t rest = ((value.bits & 0xFFFFFFFFFFFFF) | 1ull << 52) << (1 + (exponent & 1)), twice = 0;
    for (uint64_t bit = 1ull << 53; bit; bit >>= 1, rest <<= 1)
        if (twice + bit <= rest) {
            rest -= twice + bit;
            twice += 2 * bit;
        }
    value.bits = ((twice / 2 + 1) >> 1) + ((uint64_t)((exponent >> 1) + 1022) << 52);
    return value.number;
}
