// Open addressing with linear probing.
#include "map.h"

static size_t home_of(const map *table, uint64_t key)
{
    return scramble(key) & (table->capacity - 1);
}

// The key's entry, or the unused one where it would go.
static map_entry *find(const map *table, uint64_t key)
{
    size_t index = home_of(table, key);
    while (table->entries[index].used && table->entries[index].key != key)
        index = (index + 1) & (table->capacity - 1);
    return &table->entries[index];
}

epi_status epi_map_reserve(map *table, const epi_allocator *allocator, size_t count)
{
    if (count <= table->capacity / 4 * 3)
        return EPI_OK;
    if (count > SIZE_MAX / 4 / sizeof(map_entry))
        return EPI_NO_MEMORY;
    map larger = {.capacity = 16};
    while (count > larger.capacity / 4 * 3)
        larger.capacity *= 2;
    larger.entries = allocator->resize(allocator->user, NULL, 0, larger.capacity * sizeof(map_entry));
    if (!larger.entries)
        return EPI_NO_MEMORY;
    epi_map_fill(&larger, table->entries, table->capacity);
    epi_map_free(table, allocator);
    *table = larger;
    return EPI_OK;
}

void epi_map_free(map *table, const epi_allocator *allocator)
{
    if (table->entries)
        allocator->release(allocator->user, table->entries, table->capacity * sizeof(map_entry));
    *table = (map){0};
}

uint32_t epi_map_get(const map *table, uint64_t key)
{
    if (table->count == 0)
        return NONE;
    const map_entry *entry = find(table, key);
    return entry->used ? entry->value : NONE;
}

void epi_map_prefetch(const map *table, uint64_t key)
{
    if (table->count > 0)
        prefetch(&table->entries[home_of(table, key)]);
}

void epi_map_set(map *table, uint64_t key, uint32_t value)
{
    map_entry *entry = find(table, key);
    table->count += !entry->used;
    *entry = (map_entry){key, value, true};
}

void epi_map_remove(map *table, uint64_t key)
{
    map_entry *entry = table->count ? find(table, key) : NULL;
    if (!entry || !entry->used)
        return;
    // Later entries move back into the hole unless that would put them before their home.
    size_t mask = table->capacity - 1, hole = (size_t)(entry - table->entries);
    for (size_t next = (hole + 1) & mask; table->entries[next].used; next = (next + 1) & mask) {
        if (((next - home_of(table, table->entries[next].key)) & mask) >= ((next - hole) & mask)) {
            table->entries[hole] = table->entries[next];
            hole = next;
        }
    }
    table->entries[hole].used = false;
    table->count--;
}

void epi_map_fill(map *table, const map_entry *entries, size_t entry_count)
{
    if (table->capacity == 0)
        return;
    memset(table->entries, 0, table->capacity * sizeof(map_entry));
    table->count = 0;
    for (size_t i = 0; i < entry_count; i++) {
        if (entries[i].used)
            epi_map_set(table, entries[i].key, entries[i].value);
    }
}
