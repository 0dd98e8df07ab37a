#include "support.h"

void bump(void), reenter(void);

static void (*remembered)(void);

void remember(void (*handler)(void)) { remembered = handler; }
void call_remembered(void) { remembered(); }
void call_export(void) { bump(); }

/* Under a soft-float ABI gcc saves none of these, so the caller must not count on them. */
double measure(void) {
#ifdef __riscv_flen
    __asm__ volatile("fmv.w.x fs0, zero; fmv.w.x fs1, zero" ::: "fs0", "fs1");
#endif
    return 1.5;
}

static void run(void) { reenter(); }
