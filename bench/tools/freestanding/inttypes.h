#include <stdint.h>
#define PRIu32 "lu"
#define PRIu64 "llu"
#define PRId64 "lld"
