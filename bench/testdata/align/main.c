// Edit distances by two rows of a table, with copies and comparisons of whole rows.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 200 };

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

static uint32_t distance(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size, uint32_t *above, uint32_t *row) {
    for (size_t j = 0; j <= b_size; j++) above[j] = j;
    for (size_t i = 0; i < a_size; i++) {
        row[0] = i + 1;
        for (size_t j = 0; j < b_size; j++) row[j + 1] = least(above[j] + (a[i] != b[j]), least(above[j + 1], row[j]) + 1);
        for (size_t j = 0; j <= b_size; j++) above[j] = row[j];
    }
    return above[b_size];
}

int main(void) {
    uint8_t first[SIZE] = {0}, second[SIZE];
    uint32_t above[SIZE + 1], row[SIZE + 1], state = 1;
    uint64_t total = 0;
    for (int round = 0; round < 3000; round++) {
        memcpy(second, first, SIZE);
        for (uint32_t edits = state >> 27; edits > 0; edits--) {
            state = state * 1664525 + 1013904223;
            first[(state >> 8) % SIZE] = state >> 30;
        }
        state = state * 1664525 + 1013904223;
        if (memcmp(first, second, SIZE)) total += distance(first, SIZE, second, SIZE - (state >> 28), above, row);
    }
    printf("total %" PRIu64 "\n", total);
}
