// Tables are columns that grow together, described here once for growing, freeing and snapshots.
#include "table.h"

#define KEPT_WORKING_BYTES (1 << 20)

#define LAYOUT(name, field, rows_per_entry)                                                  \
    {                                                                                        \
        offsetof(epi_world, field), sizeof *((epi_world *)0)->field.at, name, rows_per_entry \
    }

// The first column of each table holds its free list, and they come first, in the tables' order.
const column_layout epi_columns[] = {
    LAYOUT(TABLE_KINDS, kinds, 1),
    LAYOUT(TABLE_SHAPES, shapes, 1),
    LAYOUT(TABLE_CARRIERS, carriers, 1),
    LAYOUT(TABLE_CLOUDS, clouds, 1),
    LAYOUT(TABLE_GROUPS, groups, 1),
    LAYOUT(TABLE_NODES, nodes, 1),
    LAYOUT(TABLE_SLOTS, slots, 1),
    LAYOUT(TABLE_RECORDS, matrices, 1),
    LAYOUT(TABLE_CHAINS, chains, 1),
    LAYOUT(TABLE_EVENTS, events, 1),
    LAYOUT(TABLE_BATCH, batch, 1),
    LAYOUT(TABLE_CANDIDATES, candidates, 1),
    LAYOUT(TABLE_LESSONS, lessons, 1),

    LAYOUT(TABLE_CARRIERS, pose_states, 1),
    LAYOUT(TABLE_CARRIERS, poses[0], 1),
    LAYOUT(TABLE_CARRIERS, poses[1], 1),
    LAYOUT(TABLE_CARRIERS, old_stamps, 1),
    LAYOUT(TABLE_GROUPS, summaries, 1),
    LAYOUT(TABLE_RECORDS, styles, 1),
    LAYOUT(TABLE_RECORDS, users, 1),
    LAYOUT(TABLE_RECORDS, owners, 1),
    LAYOUT(TABLE_RECORDS, changed_records, 64),
    LAYOUT(TABLE_BATCH, batch_order, 1),
    LAYOUT(TABLE_CANDIDATES, candidate_order, 1),
    LAYOUT(TABLE_CANDIDATES, candidate_tree, BVH_ITEMS_PER_NODE),
};

const size_t epi_column_count = sizeof epi_columns / sizeof *epi_columns;

// The top bit of an index is used as a mark, and a slot packs a node's index with an offset.
static size_t most_rows(table_name name)
{
    size_t by_index = name == TABLE_NODES ? PLACE_STAGED / RUN_SIZE : INT32_MAX - 1;
    size_t by_bytes = SIZE_MAX / 512;
    return by_index < by_bytes ? by_index : by_bytes;
}

column *epi_column(epi_world *world, const column_layout *layout)
{
    return (column *)((char *)world + layout->offset);
}

size_t epi_column_bytes(const column_layout *layout, size_t rows)
{
    return (rows + layout->rows_per_entry - 1) / layout->rows_per_entry * layout->entry_size;
}

epi_status epi_reserve_table(epi_world *world, table_name name, size_t rows)
{
    if (rows <= world->capacities[name])
        return EPI_OK;
    if (rows > most_rows(name))
        return EPI_NO_MEMORY;
    const epi_allocator *allocator = &world->desc.allocator;
    for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
        column *values = epi_column(world, layout);
        size_t bytes = epi_column_bytes(layout, rows);
        if (layout->table != name || bytes <= values->bytes)
            continue;
        char *memory = allocator->resize(allocator->user, values->memory, values->bytes, bytes);
        if (!memory)
            return EPI_NO_MEMORY;
        if (values == &world->changed_records.raw)
            memset(memory + values->bytes, 0, bytes - values->bytes);
        *values = (column){memory, bytes};
    }
    world->capacities[name] = (uint32_t)rows;
    return EPI_OK;
}

size_t epi_grown_size(table_name name, size_t size, size_t rows)
{
    if (rows <= size)
        return size;
    // Large tables grow by little, since their spare room is most of what a world wastes.
    size_t ample = size + (size < 8192 ? size + 8 : size / 8);
    return ample > rows && ample <= most_rows(name) ? ample : rows;
}

epi_status epi_grow_table(epi_world *world, table_name name, size_t rows)
{
    return epi_reserve_table(world, name, epi_grown_size(name, world->capacities[name], rows));
}

epi_status epi_make_room(epi_world *world, table_name name, size_t extra, size_t limit)
{
    if (would_pass(world, table_live(world, name), extra, limit))
        return EPI_FULL;
    return extra > most_rows(name) ? EPI_NO_MEMORY : epi_grow_table(world, name, table_live(world, name) + extra);
}

void epi_free_table(epi_world *world, table_name name)
{
    for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
        column *values = epi_column(world, layout);
        if (layout->table == name && values->memory) {
            world->desc.allocator.release(world->desc.allocator.user, values->memory, values->bytes);
            *values = (column){NULL, 0};
        }
    }
    world->capacities[name] = 0;
}

void epi_trim_working_memory(epi_world *world)
{
    for (table_name name = TABLE_BATCH; name < TABLE_COUNT && world->reserved.size == 0; name++) {
        if (epi_column(world, &epi_columns[name])->bytes > KEPT_WORKING_BYTES)
            epi_free_table(world, name);
    }
}

static char *entry_of(epi_world *world, const column_layout *layout, uint32_t index)
{
    return (char *)epi_column(world, layout)->memory + index * layout->entry_size;
}

uint32_t epi_take_entry(epi_world *world, table_name name)
{
    table *entries = &world->state.tables[name];
    const column_layout *layout = &epi_columns[name];
    uint32_t index = entries->first_free;
    if (index != NONE) {
        memcpy(&entries->first_free, entry_of(world, layout, index), sizeof index);
    } else {
        index = entries->length++;
        memset(entry_of(world, layout, index), 0, layout->entry_size);
    }
    entries->live++;
    return index;
}

void epi_free_entry(epi_world *world, table_name name, uint32_t index)
{
    table *entries = &world->state.tables[name];
    memcpy(entry_of(world, &epi_columns[name], index), &entries->first_free, sizeof index);
    entries->first_free = index;
    entries->live--;
}

size_t epi_table_bytes(const epi_world *world)
{
    size_t bytes = 0;
    for (size_t i = 0; i < epi_column_count; i++)
        bytes += ((const column *)((const char *)world + epi_columns[i].offset))->bytes;
    return bytes;
}
