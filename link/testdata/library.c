// The other half of main.c.

int initialised[4] = {1, 2, 3, 4}, zeroed[1000] = {0};
int tentative[100];
const char *const words[] = {"one", "two", "three"};
static const int hook __attribute__((section("hooks"), used)) = 12;

__attribute__((weak)) int overridden(void) { return 1; }

int read_tentative(void) { return tentative[2] + tentative[99]; }
const char *greeting(void) { return "linked\n"; }
double scale(double x) { return x * 2.75; }
int tail_call(int x) { return x ? overridden() : 0; }

__attribute__((aligned(64))) int dispatch(int operation, int x) {
    switch (operation) {
    case 0: return x + 1;
    case 1: return x * 3;
    case 2: return x << 2;
    case 3: return x ^ 5;
    case 4: return x >> 1;
    case 5: return x - 1;
    case 6: return -x;
    case 7: return x * x;
    }
    return 0;
}

int (*address_of_dispatch(void))(int, int) { return dispatch; }
