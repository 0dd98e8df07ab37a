// Sends samples through filters that are known only by their interface.
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

typedef struct { void *object; int64_t (*next)(void *, int64_t); } Filter;
typedef struct { int64_t highest, clipped; } Limit;

static int64_t gain_next(void *factor, int64_t sample) { return sample * *(int64_t *)factor / 16; }

static int64_t smooth_next(void *object, int64_t sample) {
    int64_t *level = object;
    return *level += (sample - *level) >> 2;
}

static int64_t limit_next(void *object, int64_t sample) {
    Limit *limit = object;
    if (sample <= limit->highest) return sample;
    limit->clipped++;
    return limit->highest;
}

static void apply(Filter filter, int64_t *samples, size_t count) {
    for (size_t i = 0; i < count; i++) samples[i] = filter.next(filter.object, samples[i]);
}

int main(void) {
    int64_t factor = 19, level = 0, samples[256], total = 0;
    Limit limit = {60000, 0};
    Filter filters[3] = {{&factor, gain_next}, {&level, smooth_next}, {&limit, limit_next}};
    uint32_t state = 1;
    for (int round = 0; round < 60000; round++) {
        for (size_t i = 0; i < 256; i++) {
            state = state * 1664525 + 1013904223;
            samples[i] = state >> 16;
        }
        for (uint32_t stage = 0; stage < 6; stage++) apply(filters[(state >> (8 + stage)) % 3], samples, 256);
        total += samples[state >> 24];
    }
    printf("total %" PRId64 "\n", total);
    printf("clipped %" PRId64 "\n", limit.clipped);
}
