// With library.c, a freestanding program that needs every common kind of relocation.
// It prints "linked" and exits with 0, or with the number of the check that failed.

typedef unsigned long long u64;

extern int initialised[4], zeroed[1000];
extern const char *const words[];
extern void absent(void) __attribute__((weak));
extern const int __start_hooks[], __stop_hooks[];
int tentative[3];
int dispatch(int, int), (*address_of_dispatch(void))(int, int), tail_call(int), read_tentative(void);
const char *greeting(void);
double scale(double);

static const int hook __attribute__((section("hooks"), used)) = 30;

int overridden(void) { return 2; }

static long system_call(long number, long a, long b, long c) {
#if defined(__x86_64__)
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
#define WRITE 1
#define EXIT 60
#else
#if defined(__arm__)
#define REGISTER(name, i) register long name __asm__("r" #i)
#define CALL "mov ip, r7; mov r7, %1; svc 0; mov r7, ip"
#define SCRATCH "ip",
#define WRITE 4
#define EXIT 1
    REGISTER(n, 3) = number;
#else
#if defined(__aarch64__)
#define REGISTER(name, i) register long name __asm__("x" #i)
#define CALL "svc 0"
    REGISTER(n, 8) = number;
#else
#define REGISTER(name, i) register long name __asm__("a" #i)
#define CALL "ecall"
    REGISTER(n, 7) = number;
#endif
#define SCRATCH
#define WRITE 64
#define EXIT 93
#endif
    REGISTER(x, 0) = a;
    REGISTER(y, 1) = b;
    REGISTER(z, 2) = c;
    __asm__ volatile(CALL : "+r"(x) : "r"(n), "r"(y), "r"(z) : SCRATCH "memory");
    return x;
#endif
}

static int check(void) {
    volatile u64 dividend = 0x123456789abcULL, divisor = 1000003;
    int sum = 0;
    if (initialised[3] != 4 || zeroed[999] != 0) return 1;
    tentative[2] = 5;
    if (read_tentative() != 5) return 2;
    for (int i = 0; i < 9; i++) sum += dispatch(i, 12);
    if (sum != 13 + 36 + 48 + 9 + 6 + 11 - 12 + 144) return 3;
    if (address_of_dispatch() != dispatch) return 4;
    if (absent) return 5;
    if (tail_call(1) != 2) return 6;
    if (words[1][0] != 't' || words[2][4] != 'e') return 7;
    if (scale(2) != 5.5) return 8;
    if (dividend / divisor != 0x123456789abcULL / 1000003) return 9; // from libgcc on 32-bit machines
    if (__stop_hooks - __start_hooks != 2 || __start_hooks[0] + __start_hooks[1] != 42) return 10;
    return 0;
}

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
    system_call(WRITE, 1, (long)greeting(), 7);
    system_call(EXIT, check(), 0, 0);
}

// libgcc calls it on Arm for a division by zero.
int raise(int signal) { return system_call(EXIT, 128 + signal, 0, 0); }
