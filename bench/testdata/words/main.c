// Builds a text from numbers and syllables, then splits and searches it.
#define _GNU_SOURCE
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char *data; size_t size, capacity; } Text;

static void append(Text *text, const char *data, size_t size) {
    if (text->size + size > text->capacity) text->data = realloc(text->data, text->capacity = 2 * (text->size + size));
    memcpy(text->data + text->size, data, size);
    text->size += size;
}

static Text compose(uint32_t state) {
    static const struct { const char *data; size_t size; } syllables[8] = {
        {"ka", 2}, {"lo", 2}, {"min", 3}, {"tra", 3}, {"se", 2}, {"on", 2}, {"vir", 3}, {"u", 1}};
    Text text = {0};
    for (int i = 0; i < 20000; i++) {
        state = state * 1664525 + 1013904223;
        append(&text, syllables[state >> 29].data, syllables[state >> 29].size);
        append(&text, syllables[state >> 26 & 7].data, syllables[state >> 26 & 7].size);
        if ((state >> 24 & 3) == 0) {
            char digits[11];
            append(&text, digits, snprintf(digits, sizeof digits, "%" PRIu32, state % 1000));
        }
        append(&text, " ", 1);
    }
    return text;
}

int main(void) {
    uint64_t letters = 0, matches = 0;
    for (uint32_t round = 0; round < 300; round++) {
        Text text = compose(round);
        for (char *word = text.data, *end; (end = memchr(word, ' ', text.data + text.size - word)); word = end + 1) {
            size_t size = end - word;
            letters += size;
            matches += (size >= 3 && !memcmp(word, "tra", 3)) || (size == 4 && !memcmp(word, "kalo", 4)) || memmem(word, size, "no", 2);
        }
        free(text.data);
    }
    printf("letters %" PRIu64 "\nmatches %" PRIu64 "\n", letters, matches);
}
