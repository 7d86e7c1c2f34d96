// The memory of a world's tables. A call makes all the room that it needs first, and only then
// changes anything, which is how it can fail whole.
#ifndef EPI_CORE_TABLE_H
#define EPI_CORE_TABLE_H

#include "world.h"

typedef struct column_layout {
    size_t offset; // in epi_world
    size_t entry_size;
    table_name table;
    uint32_t rows_per_entry;
} column_layout;

extern const column_layout epi_columns[];
extern const size_t epi_column_count;

column *epi_column(epi_world *world, const column_layout *layout);
size_t epi_column_bytes(const column_layout *layout, size_t rows);

// Makes the capacity at least `rows`, and no more than that if it has to grow.
epi_status epi_reserve_table(epi_world *world, table_name name, size_t rows);

// `size` if that holds `rows`, and else `rows` with some to spare, so that growing a row at a time stays cheap.
size_t epi_grown_size(table_name name, size_t size, size_t rows);

// Makes the capacity at least `rows`, by epi_grown_size.
epi_status epi_grow_table(epi_world *world, table_name name, size_t rows);

// Makes room for `extra` more live entries. `limit` is what a fixed world allows.
epi_status epi_make_room(epi_world *world, table_name name, size_t extra, size_t limit);

// Frees a table's memory. It must be empty.
void epi_free_table(epi_world *world, table_name name);

// Gives back large working memory, unless the host reserved memory.
void epi_trim_working_memory(epi_world *world);

// In the first column, a new entry is all zero, and a reused one is as it was left but for its first
// four bytes.
uint32_t epi_take_entry(epi_world *world, table_name name);
void epi_free_entry(epi_world *world, table_name name, uint32_t index);

size_t epi_table_bytes(const epi_world *world);

static inline bool would_pass(const epi_world *world, size_t live, size_t extra, size_t limit)
{
    return world->reserved.fixed && (extra > limit || live > limit - extra);
}

#endif
