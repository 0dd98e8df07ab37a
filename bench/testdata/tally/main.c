// Counts and removes random keys. C has no map, so this is a plain one with open addressing.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { uint32_t key, count; } Entry; // empty if the count is 0
typedef struct { Entry *entries; size_t size, mask; } Map;

static size_t home(const Map *map, uint32_t key) { return (key * 0x9E3779B97F4A7C15u >> 32) & map->mask; }

static Entry *find(const Map *map, uint32_t key) {
    size_t at = home(map, key);
    while (map->entries[at].count && map->entries[at].key != key) at = (at + 1) & map->mask;
    return &map->entries[at];
}

static void insert(Map *map, Entry entry) {
    if (4 * ++map->size > 3 * map->mask) {
        Map larger = {calloc(2 * map->mask + 2, sizeof(Entry)), map->size, 2 * map->mask + 1};
        for (size_t i = 0; i <= map->mask; i++)
            if (map->entries[i].count) *find(&larger, map->entries[i].key) = map->entries[i];
        free(map->entries);
        *map = larger;
    }
    *find(map, entry.key) = entry;
}

static void erase(Map *map, uint32_t key) {
    size_t hole = find(map, key) - map->entries;
    if (!map->entries[hole].count) return;
    for (size_t at = (hole + 1) & map->mask; map->entries[at].count; at = (at + 1) & map->mask)
        if (((at - home(map, map->entries[at].key)) & map->mask) >= ((at - hole) & map->mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    map->entries[hole].count = 0;
    map->size--;
}

int main(void) {
    uint32_t state = 1;
    uint64_t total = 0;
    for (int round = 0; round < 40; round++) {
        Map counts = {calloc(8, sizeof(Entry)), 0, 7};
        for (int i = 0; i < 200000; i++) {
            state = state * 1664525 + 1013904223;
            uint32_t key = state >> 17;
            if ((state >> 10 & 7) == 0) erase(&counts, key);
            else if (find(&counts, key)->count) find(&counts, key)->count++;
            else insert(&counts, (Entry){key, 1});
        }
        for (size_t i = 0; i <= counts.mask; i++) total += (uint64_t)counts.entries[i].key * counts.entries[i].count;
        free(counts.entries);
    }
    printf("total %" PRIu64 "\n", total);
}
