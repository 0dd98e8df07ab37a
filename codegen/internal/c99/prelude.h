#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;
/* Addresses are integers and accesses go through memcpy, so no rule of C's pointers can be broken. */
typedef uintptr_t ptr;

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
double sqrt(double);
float sqrtf(float);

#define SEC_TEXT(x) #x
#define SEC_EXPANDED(x) SEC_TEXT(x)
#define SEC_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define SEC_PACKED __attribute__((packed))
#define SEC_HELPER static inline __attribute__((unused))
#define SEC_NEVER_RETURNS __attribute__((noreturn))

#ifdef __GNUC__
#define SEC_SYMBOL(name) __asm__(SEC_EXPANDED(__USER_LABEL_PREFIX__) name)
#define SEC_RARELY(condition) __builtin_expect(condition, 0)
#define SEC_UNREACHABLE __builtin_unreachable()
#define SEC_ALLOCA(size) __builtin_alloca(size)
/* These guess at paths that Sec's own checks rule out, or judge the Sec program's style. */
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wuninitialized"
#if defined __clang__ || __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#endif
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wself-assign"
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wnonnull"
#if __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#endif
#else
void *alloca(size_t);
#define SEC_SYMBOL(name) __asm__(name)
#define SEC_RARELY(condition) (condition)
#define SEC_UNREACHABLE for (;;) {}
#define SEC_ALLOCA(size) alloca(size)
#endif

#define SEC_ACCESSES(T) \
    SEC_HELPER T sec_load_##T(ptr from) { T x; memcpy(&x, (const void *)from, sizeof x); return x; } \
    SEC_HELPER void sec_store_##T(ptr to, T x) { memcpy((void *)to, &x, sizeof x); }
SEC_ACCESSES(u8) SEC_ACCESSES(u16) SEC_ACCESSES(u32) SEC_ACCESSES(u64) SEC_ACCESSES(f32) SEC_ACCESSES(f64) SEC_ACCESSES(ptr)

SEC_HELPER void sec_move(ptr to, ptr from, ptr size) { if (size) memmove((void *)to, (const void *)from, size); }
SEC_HELPER void sec_fill(ptr to, u8 x, ptr size) { if (size) memset((void *)to, x, size); }

/* Each of these stores the wrapped result, and says whether the exact one is another. */
#if __GNUC__ >= 5 || defined __clang__
#define SEC_CHECKED(name, T, U) \
    SEC_HELPER int sec_##name##_##T(U a, U b, U *x) { T exact; int wraps = __builtin_##name##_overflow((T)a, (T)b, &exact); *x = (U)exact; return wraps; }
#define SEC_ARITHMETIC(S, U, N) \
    SEC_CHECKED(add, S, U) SEC_CHECKED(sub, S, U) SEC_CHECKED(mul, S, U) SEC_CHECKED(add, U, U) SEC_CHECKED(sub, U, U) SEC_CHECKED(mul, U, U) \
    SEC_HELPER U sec_leading_##U(U a) { return a ? (U)__builtin_clzll(a) - (64 - N) : N; } \
    SEC_HELPER U sec_trailing_##U(U a) { return a ? (U)__builtin_ctzll(a) : N; }
#else
#define SEC_ARITHMETIC(S, U, N) \
    SEC_HELPER int sec_add_##S(U a, U b, U *x) { *x = a + b; return (S)((*x ^ a) & (*x ^ b)) < 0; } \
    SEC_HELPER int sec_sub_##S(U a, U b, U *x) { *x = a - b; return (S)((a ^ b) & (*x ^ a)) < 0; } \
    SEC_HELPER int sec_mul_##S(U a, U b, U *x) { *x = a * b; return (S)a == -1 ? b != 0 && *x == b : a != 0 && (S)*x / (S)a != (S)b; } \
    SEC_HELPER int sec_add_##U(U a, U b, U *x) { *x = a + b; return *x < a; } \
    SEC_HELPER int sec_sub_##U(U a, U b, U *x) { *x = a - b; return a < b; } \
    SEC_HELPER int sec_mul_##U(U a, U b, U *x) { *x = a * b; return a != 0 && *x / a != b; } \
    SEC_HELPER U sec_leading_##U(U a) { U count = N; for (; a; a >>= 1) count--; return count; } \
    SEC_HELPER U sec_trailing_##U(U a) { U count = N; for (; a; a <<= 1) count--; return count; }
#endif

#define SEC_WIDTH(S, U, F, N) \
    SEC_ARITHMETIC(S, U, N) \
    SEC_HELPER U sec_div_##S(U a, U b) { return (U)((S)a / (S)b); } \
    SEC_HELPER U sec_rem_##S(U a, U b) { return (U)((S)a % (S)b); } \
    SEC_HELPER U sec_div_##U(U a, U b) { return a / b; } \
    SEC_HELPER U sec_rem_##U(U a, U b) { return a % b; } \
    SEC_HELPER U sec_rotate_##U(U a, U b) { return a << (b & (N - 1)) | a >> (-b & (N - 1)); } \
    SEC_HELPER F sec_as_##F(U a) { F x; memcpy(&x, &a, sizeof x); return x; } \
    SEC_HELPER U sec_as_##U(F a) { U x; memcpy(&x, &a, sizeof x); return x; } \
    SEC_HELPER F sec_abs_##F(F a) { return sec_as_##F(sec_as_##U(a) << 1 >> 1); } \
    SEC_HELPER U sec_cut_##S(f64 a) { return a > -(f64)((U)1 << (N - 1)) && a < (f64)((U)1 << (N - 1)) ? (U)(S)a : (U)1 << (N - 1); }
SEC_WIDTH(s32, u32, f32, 32)
SEC_WIDTH(s64, u64, f64, 64)

SEC_HELPER u32 sec_high_u32(u32 a, u32 b) { return (u32)((u64)a * b >> 32); }
SEC_HELPER u32 sec_high_s32(u32 a, u32 b) { return (u32)((u64)((s64)(s32)a * (s32)b) >> 32); }
#ifdef __SIZEOF_INT128__
SEC_HELPER u64 sec_high_u64(u64 a, u64 b) { return (u64)(__extension__(unsigned __int128)a * b >> 64); }
SEC_HELPER u64 sec_high_s64(u64 a, u64 b) { return (u64)(__extension__(__int128)(s64)a * (s64)b >> 64); }
#else
SEC_HELPER u64 sec_high_u64(u64 a, u64 b) {
    u64 middle = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (((u32)a * (b >> 32) + (u32)middle) >> 32);
}
SEC_HELPER u64 sec_high_s64(u64 a, u64 b) { return sec_high_u64(a, b) - (a >> 63 ? b : 0) - (b >> 63 ? a : 0); }
#endif
