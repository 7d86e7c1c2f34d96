// A hash map from 64-bit keys to indices. Only making room can fail.
#ifndef EPI_CORE_MAP_H
#define EPI_CORE_MAP_H

#include "bits.h"

#include <epiphyte/epiphyte.h>

typedef struct map_entry {
    uint64_t key;
    uint32_t value;
    bool used;
} map_entry;

typedef struct map {
    map_entry *entries;
    size_t capacity; // zero or a power of two
    size_t count;
} map;

epi_status epi_map_reserve(map *table, const epi_allocator *allocator, size_t count);
void epi_map_free(map *table, const epi_allocator *allocator);

// NONE for a missing key.
uint32_t epi_map_get(const map *table, uint64_t key);
void epi_map_prefetch(const map *table, uint64_t key);
void epi_map_set(map *table, uint64_t key, uint32_t value);
void epi_map_remove(map *table, uint64_t key);

// Replaces the contents by the used ones among `entries`, for which there must be room.
void epi_map_fill(map *table, const map_entry *entries, size_t entry_count);

#endif
