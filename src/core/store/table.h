// The memory of a world's tables. A call makes all the room that it needs first, and only then
// changes anything, which is how it can fail whole.
#ifndef EPI_CORE_STORE_TABLE_H
#define EPI_CORE_STORE_TABLE_H

#include "core/failure.h"

enum {
    COLUMN_ZEROED = 1,   // new memory is cleared
    COLUMN_OPTIONAL = 2, // it has no memory, and reads as zeros, until epi_reserve_values
    COLUMN_UNSAVED = 4   // it is no part of the world's state, so snapshots leave it out
};

typedef struct column_layout {
    size_t offset; // in epi_world
    size_t entry_size;
    table_name table;
    uint32_t rows_per_entry, flags;
} column_layout;

#define MOST_COLUMNS 104

extern const column_layout epi_columns[];
extern const size_t epi_column_count;

static inline column_memory column_of(const epi_world *world, const column_layout *layout)
{
    return *(const column_memory *)((const char *)world + layout->offset);
}

static inline size_t column_bytes(const column_layout *layout, size_t rows)
{
    return (rows + layout->rows_per_entry - 1) / layout->rows_per_entry * layout->entry_size;
}

// Grows or shrinks a column, of a world or a snapshot, to this size. On failure it is as it was.
epi_status epi_resize_column(const epi_allocator *allocator, const column_layout *layout, column_memory *values,
                             size_t bytes);

// Makes the capacity at least `rows`, and no more than that if it has to grow.
epi_status epi_reserve_table(epi_world *world, table_name name, size_t rows);

// `size` if that holds `rows`, and else `rows` with some to spare, so that growing a row at a time stays cheap.
size_t epi_grown_size(table_name name, size_t size, size_t rows);

// Makes room for `extra` more live rows, by epi_grown_size.
epi_status epi_make_room(epi_world *world, table_name name, size_t extra);

// Gives the records their column of values, if they lack it.
epi_status epi_reserve_values(epi_world *world);

static inline epi_status make_room_for_values(epi_world *world)
{
    return world->values.at        ? EPI_OK
           : world->reserved.fixed ? refuse_as_full(world, "values")
                                   : epi_reserve_values(world);
}

// Gives back the memory past `rows`, as far as the allocator allows.
void epi_shrink_table(epi_world *world, table_name name, size_t rows);

// Gives back large working memory, unless the host reserved memory.
void epi_trim_working_memory(epi_world *world);

static inline void clear_table(epi_world *world, table_name name)
{
    world->state.tables[name] = (table){.first_free = NONE};
}

// Stamps the row. A reused one is as it was left but for its first four bytes, and a new one holds anything.
uint32_t epi_take_row(epi_world *world, table_name name);
void epi_free_row(epi_world *world, table_name name, uint32_t row);

// Whether the next row taken will be a new one.
static inline bool takes_new_row(const epi_world *world, table_name name)
{
    return world->state.tables[name].first_free == NONE;
}

// In a table of ids, the generation that the next row taken will have had. `field` is the column that holds those.
#define NEXT_GENERATION(world, name, field)                              \
    (takes_new_row(world, name) ? (world)->state.tables[name].generation \
                                : (world)->field.at[(world)->state.tables[name].first_free].generation)

// Moves the last rows into the free ones, until there are none. `moved` may be NULL, or mends what refers to a row.
void epi_pack_table(epi_world *world, table_name name, void (*moved)(epi_world *world, uint32_t from, uint32_t to));

size_t epi_table_bytes(const epi_world *world);

#endif
