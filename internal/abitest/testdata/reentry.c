#include "support.h"

void bump(void), reenter(void);

static void (*remembered)(void);

void remember(void (*handler)(void)) { remembered = handler; }
void call_remembered(void) { remembered(); }
void call_export(void) { bump(); }

static void run(void) { reenter(); }
