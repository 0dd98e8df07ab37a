/* All the run time that the C half of a test has. The program writes a word for each check that
   fails, and last the number of checks made. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define OPAQUE __attribute__((noipa))

long system_call(long a, long b, long c, long number);
#if defined __x86_64__
enum { WRITE = 1, EXIT = 60 };
__asm__(".text; .globl _start; _start: call start; system_call: mov %rcx, %rax; syscall; ret");
#elif defined __aarch64__
enum { WRITE = 64, EXIT = 93 };
__asm__(".text; .globl _start; _start: bl start; system_call: mov x8, x3; svc #0; ret");
#elif defined __arm__
enum { WRITE = 4, EXIT = 1 };
__asm__(".text; .thumb; .globl _start; .thumb_func; _start: bl start;"
        ".thumb_func; system_call: push {r7, lr}; mov r7, r3; svc #0; pop {r7, pc}");
#else
enum { WRITE = 64, EXIT = 93 };
__asm__(".text; .globl _start; .weak __global_pointer$; _start: .option push; .option norelax;"
        "lui gp, %hi(__global_pointer$); addi gp, gp, %lo(__global_pointer$); .option pop;"
        "call start; system_call: mv a7, a3; ecall; ret");
#endif

void *memset(void *to, int value, size_t size) {
    for (volatile char *p = to; size > 0; size--) *p++ = value;
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    const char *q = from;
    for (volatile char *p = to; size > 0; size--) *p++ = *q++;
    return to;
}

static int checks;

static void say(int word) { system_call(1, (long)&word, sizeof word, WRITE); }

OPAQUE void expect(int check, _Bool holds) {
    checks++;
    if (!holds) say(check);
}

/* The widening shows whether a narrow integer arrived extended, where gcc counts on that. */
OPAQUE void same(int check, long long got, long long want) { expect(check, got == want); }

#define SAME_BITS(name, real, bits) \
    OPAQUE void name(int check, real got, real want) { \
        union { real r; bits b; } x = {got}, y = {want}; \
        expect(check, x.b == y.b); \
    }
SAME_BITS(same_float, float, uint32_t)
SAME_BITS(same_double, double, uint64_t)

unsigned char memory[256];
void *pointer_to(int index) { return memory + index; }
int index_of(void *pointer) { return (unsigned char *)pointer - memory; }

static void run(void);

void start(void) {
    run();
    say(checks);
    system_call(0, 0, 0, EXIT);
}
