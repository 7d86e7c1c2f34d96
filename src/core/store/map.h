// A table whose rows are found by a 64-bit key. Room is made as for any other table.
#ifndef EPI_CORE_STORE_MAP_H
#define EPI_CORE_STORE_MAP_H

#include "core/store/world.h"

typedef struct map_entry {
    uint32_t next; // in its bucket
    uint32_t value;
    uint64_t key;
} map_entry;

// The key's row, or NONE.
uint32_t epi_map_find(const epi_world *world, table_name name, uint64_t key);

// Returns its row. Rows with equal keys are in one bucket, so `next` leads from the one that is found to the others.
uint32_t epi_map_add(epi_world *world, table_name name, uint64_t key, uint32_t value);
void epi_map_remove_row(epi_world *world, table_name name, uint32_t row);

static inline void map_remove(epi_world *world, table_name name, uint64_t key)
{
    epi_map_remove_row(world, name, epi_map_find(world, name, key));
}

// As epi_pack_table.
void epi_pack_map(epi_world *world, table_name name);

#endif
