// The plants that are grown. To a host they are the end of the record table, from `world->pool.base` on.
#ifndef EPI_CORE_COVER_POOL_H
#define EPI_CORE_COVER_POOL_H

#include "core/store/world.h"

// Plants are dealt out in granules. A word has a bit for each granule of a shelf, and a tile lies on one shelf.
#define GRANULE 16u
#define SHELF (64 * GRANULE)

// An eighth more, for what granules and shelves leave unused.
static inline size_t reserved_plants(const epi_capacity *capacity)
{
    return capacity->plants > 0 ? ((size_t)capacity->plants + capacity->plants / 8 + 2 * SHELF - 1) / SHELF * SHELF : 0;
}

// The length of the record table, as a host sees it.
static inline uint32_t record_count(const epi_world *world)
{
    uint32_t plants = table_length(world, TABLE_PLANTS);
    return plants > 0 ? world->pool.base + plants : table_length(world, TABLE_RECORDS);
}

// Makes a table of the cache so long, unless the world is fixed or there is no memory.
bool epi_has_cache_room(epi_world *world, table_name name, size_t rows);

// Returns the first of `count` for a patch, which count as changed; or NONE.
uint32_t epi_take_plants(epi_world *world, uint32_t patch_index, uint32_t count);
void epi_free_plants(epi_world *world, uint32_t first, uint32_t count);

// The patch that has a plant in this record, or NONE.
uint32_t epi_patch_of_record(const epi_world *world, uint32_t record);

// Moves the base if decor has reached it, or `anyway`. Every plant then counts as changed.
void epi_place_pool(epi_world *world, bool anyway);

// Drops the empty shelves at its end.
void epi_pack_pool(epi_world *world);

// As epi_next_changed_records, from this record on.
epi_range epi_next_changed_plants(const epi_world *world, uint32_t from);
void epi_clear_changed_plants(epi_world *world);

#endif
