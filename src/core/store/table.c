// Tables are columns that grow together, described here once for growing, shrinking and snapshots.
#include "core/store/table.h"

#include "core/change/batch.h"
#include "core/cover/marks.h"
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/pool.h"
#include "core/shape/nearest.h"
#include "core/shape/shape.h"
#include "core/space/index.h"
#include "core/store/chain.h"

#define KEPT_WORKING_BYTES (1 << 20)

#define LAYOUT(name, field, rows_per_entry, flags)                                                  \
    {                                                                                               \
        offsetof(epi_world, field), sizeof *((epi_world *)0)->field.at, name, rows_per_entry, flags \
    }
#define ROWS(name, field) LAYOUT(name, field, 1, 0)
#define BOOKKEEPING(name, field, rows_per_entry) LAYOUT(name, field, rows_per_entry, COLUMN_ZEROED | COLUMN_UNSAVED)
#define STAMPS(name) \
    BOOKKEEPING(name, page_stamps[name], PAGE_ROWS), BOOKKEEPING(name, chapter_stamps[name], CHAPTER_ROWS)

// The first column of each table holds its free list, and they come first, in the tables' order.
const column_layout epi_columns[] = {
    ROWS(TABLE_KINDS, kinds),
    ROWS(TABLE_SHAPES, shapes),
    ROWS(TABLE_CARRIERS, carriers),
    ROWS(TABLE_CLOUDS, clouds),
    ROWS(TABLE_CELLS, map_entries[TABLE_CELLS]),
    ROWS(TABLE_SUMMARIES, summaries),
    ROWS(TABLE_NODES, nodes),
    ROWS(TABLE_SLOTS, slots),
    ROWS(TABLE_RECORDS, matrices),
    ROWS(TABLE_CHAINS, map_entries[TABLE_CHAINS]),
    ROWS(TABLE_INDEX_NODES, index_nodes),
    ROWS(TABLE_INDEX_LEAVES, index_leaves),
    ROWS(TABLE_EVENTS, events),
    ROWS(TABLE_RULES, rules),
    ROWS(TABLE_BEDS, beds),
    ROWS(TABLE_MARKS, map_entries[TABLE_MARKS]),
    ROWS(TABLE_PATCHES, patches),
    ROWS(TABLE_PLANTS, plant_matrices),
    ROWS(TABLE_SEEDLINGS, seedlings),
    ROWS(TABLE_BATCH, batch),
    ROWS(TABLE_PARENTS, map_entries[TABLE_PARENTS]),
    ROWS(TABLE_CANDIDATES, candidates),
    ROWS(TABLE_GJK_CACHES, gjk_caches),

    ROWS(TABLE_KINDS, kind_views),
    ROWS(TABLE_CARRIERS, cargoes),
    LAYOUT(TABLE_CARRIERS, convoys, PAGE_ROWS, COLUMN_ZEROED),
    ROWS(TABLE_CARRIERS, centers),
    ROWS(TABLE_CARRIERS, pose_states),
    ROWS(TABLE_CARRIERS, poses[0]),
    ROWS(TABLE_CARRIERS, poses[1]),
    ROWS(TABLE_CARRIERS, pivots),
    LAYOUT(TABLE_CARRIERS, scratch, 1, COLUMN_UNSAVED),
    LAYOUT(TABLE_CARRIERS, awake, PAGE_ROWS, COLUMN_ZEROED),
    BOOKKEEPING(TABLE_CARRIERS, awake_pages, CHAPTER_ROWS),
    BOOKKEEPING(TABLE_CARRIERS, changed_pose_pages, CHAPTER_ROWS),
    ROWS(TABLE_CELLS, map_buckets[TABLE_CELLS]),
    ROWS(TABLE_RECORDS, styles),
    ROWS(TABLE_RECORDS, ranks),
    ROWS(TABLE_RECORDS, users),
    ROWS(TABLE_RECORDS, owners),
    LAYOUT(TABLE_RECORDS, values, 1, COLUMN_ZEROED | COLUMN_OPTIONAL),
    BOOKKEEPING(TABLE_RECORDS, changed_records, PAGE_ROWS),
    BOOKKEEPING(TABLE_RECORDS, changed_record_pages, CHAPTER_ROWS),
    ROWS(TABLE_CHAINS, map_buckets[TABLE_CHAINS]),
    ROWS(TABLE_CHAINS, chains),
    BOOKKEEPING(TABLE_BEDS, bed_caches, 1),
    ROWS(TABLE_MARKS, map_buckets[TABLE_MARKS]),
    ROWS(TABLE_MARKS, marks),
    ROWS(TABLE_PATCHES, wishes),
    ROWS(TABLE_PLANTS, plant_styles),
    ROWS(TABLE_PLANTS, plant_ranks),
    LAYOUT(TABLE_PLANTS, granule_patches, GRANULE, 0),
    LAYOUT(TABLE_PLANTS, used_granules, SHELF, 0),
    LAYOUT(TABLE_PLANTS, changed_granules, SHELF, 0),
    ROWS(TABLE_BATCH, batch_order),
    ROWS(TABLE_PARENTS, map_buckets[TABLE_PARENTS]),
    ROWS(TABLE_BATCH, chip_links),
    ROWS(TABLE_CANDIDATES, pieces),
    ROWS(TABLE_CANDIDATES, candidate_order),
    LAYOUT(TABLE_CANDIDATES, candidate_tree, BVH_ITEMS_PER_NODE, 0),

    STAMPS(TABLE_KINDS),
    STAMPS(TABLE_SHAPES),
    STAMPS(TABLE_CARRIERS),
    STAMPS(TABLE_CLOUDS),
    STAMPS(TABLE_CELLS),
    STAMPS(TABLE_SUMMARIES),
    STAMPS(TABLE_NODES),
    STAMPS(TABLE_SLOTS),
    STAMPS(TABLE_RECORDS),
    STAMPS(TABLE_CHAINS),
    STAMPS(TABLE_INDEX_NODES),
    STAMPS(TABLE_INDEX_LEAVES),
    STAMPS(TABLE_EVENTS),
    STAMPS(TABLE_RULES),
    STAMPS(TABLE_BEDS),
    STAMPS(TABLE_MARKS),
};

const size_t epi_column_count = sizeof epi_columns / sizeof *epi_columns;
_Static_assert(sizeof epi_columns / sizeof *epi_columns <= MOST_COLUMNS, "a snapshot has room for each");

// The top bit of an index is used as a mark, a slot packs a node's index with an offset, and a group's key packs
// a kind's with flags.
static size_t most_rows(table_name name)
{
    size_t by_index = name == TABLE_NODES || name == TABLE_KINDS ? PLACE_PENDING / RUN_SIZE : INT32_MAX - 1;
    return min_size(by_index, SIZE_MAX / 2 / epi_columns[name].entry_size);
}

static column_memory *edit_column(epi_world *world, const column_layout *layout)
{
    return (column_memory *)((char *)world + layout->offset);
}

epi_status epi_resize_column(const epi_allocator *allocator, const column_layout *layout, column_memory *values,
                             size_t bytes)
{
    char *memory = NULL;
    if (bytes > 0 && !(memory = allocator->resize(allocator->user, values->memory, values->bytes, bytes)))
        return EPI_NO_MEMORY;
    if (bytes == 0 && values->memory)
        allocator->release(allocator->user, values->memory, values->bytes);
    if (layout->flags & COLUMN_ZEROED && bytes > values->bytes)
        memset(memory + values->bytes, 0, bytes - values->bytes);
    *values = (column_memory){memory, bytes};
    return EPI_OK;
}

static epi_status grow_columns(epi_world *world, table_name name, size_t rows, bool optional_too)
{
    for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
        column_memory *values = edit_column(world, layout);
        bool is_wanted =
            layout->table == name && (optional_too || values->memory || !(layout->flags & COLUMN_OPTIONAL));
        if (is_wanted && column_bytes(layout, rows) > values->bytes)
            TRY(epi_resize_column(&world->desc.allocator, layout, values, column_bytes(layout, rows)));
    }
    world->capacities[name] = (uint32_t)rows;
    return EPI_OK;
}

epi_status epi_reserve_table(epi_world *world, table_name name, size_t rows)
{
    if (rows <= world->capacities[name])
        return EPI_OK;
    return rows > most_rows(name) ? EPI_NO_MEMORY : grow_columns(world, name, rows, false);
}

epi_status epi_reserve_values(epi_world *world)
{
    return grow_columns(world, TABLE_RECORDS, max_count(world->capacities[TABLE_RECORDS], 1), true);
}

size_t epi_grown_size(table_name name, size_t size, size_t rows)
{
    if (rows <= size)
        return size;
    // Large tables grow by little, since their spare room is most of what a world wastes.
    size_t ample = size + (size < 8192 ? size + 8 : size / 8);
    return ample > rows && ample <= most_rows(name) ? ample : rows;
}

epi_status epi_make_room(epi_world *world, table_name name, size_t extra)
{
    if (extra <= world->capacities[name] - table_live(world, name))
        return EPI_OK;
    if (extra > most_rows(name))
        return EPI_NO_MEMORY;
    return epi_reserve_table(world, name,
                             epi_grown_size(name, world->capacities[name], table_live(world, name) + extra));
}

void epi_shrink_table(epi_world *world, table_name name, size_t rows)
{
    rows = min_size(rows, world->capacities[name]);
    for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
        column_memory *values = edit_column(world, layout);
        // A column that the allocator will not shrink is as good as it was.
        if (layout->table == name && column_bytes(layout, rows) < values->bytes)
            (void)epi_resize_column(&world->desc.allocator, layout, values, column_bytes(layout, rows));
    }
    world->capacities[name] = (uint32_t)rows;
}

void epi_trim_working_memory(epi_world *world)
{
    for (table_name name = FIRST_WORKING_TABLE; name < TABLE_COUNT && world->reserved.size == 0; name++) {
        if (column_of(world, &epi_columns[name]).bytes > KEPT_WORKING_BYTES)
            epi_shrink_table(world, name, 0);
    }
}

static char *row_of(const epi_world *world, const column_layout *layout, uint32_t row)
{
    return (char *)column_of(world, layout).memory + row * layout->entry_size;
}

static uint32_t read_link(const epi_world *world, table_name name, uint32_t row)
{
    uint32_t link;
    memcpy(&link, row_of(world, &epi_columns[name], row), sizeof link);
    return link;
}

static void write_link(epi_world *world, table_name name, uint32_t row, uint32_t link)
{
    stamp_row(world, name, row);
    memcpy(row_of(world, &epi_columns[name], row), &link, sizeof link);
}

uint32_t epi_take_row(epi_world *world, table_name name)
{
    table *rows = &world->state.tables[name];
    uint32_t row = rows->first_free;
    if (row != NONE)
        rows->first_free = read_link(world, name, row);
    else
        row = rows->length++;
    stamp_row(world, name, row);
    rows->live++;
    return row;
}

void epi_free_row(epi_world *world, table_name name, uint32_t row)
{
    table *rows = &world->state.tables[name];
    assert(row < rows->length && rows->live > 0);
    write_link(world, name, row, rows->first_free);
    rows->first_free = row;
    rows->live--;
}

// No live row starts with this, since each starts with an index or NONE.
#define DROPPED (NONE - 1)

void epi_pack_table(epi_world *world, table_name name, void (*moved)(epi_world *world, uint32_t from, uint32_t to))
{
    table *rows = &world->state.tables[name];
    uint32_t target = NONE;
    for (uint32_t row = rows->first_free, next; row != NONE; row = next) {
        next = read_link(world, name, row);
        write_link(world, name, row, row < rows->live ? target : DROPPED);
        target = row < rows->live ? row : target;
    }
    for (uint32_t row = rows->live; row < rows->length; row++) {
        if (read_link(world, name, row) == DROPPED)
            continue;
        uint32_t to = target;
        target = read_link(world, name, to);
        for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
            if (layout->table == name && layout->rows_per_entry == 1)
                memcpy(row_of(world, layout, to), row_of(world, layout, row), layout->entry_size);
        }
        if (moved)
            moved(world, row, to);
    }
    rows->length = rows->live;
    rows->first_free = NONE;
}

size_t epi_table_bytes(const epi_world *world)
{
    size_t bytes = 0;
    for (size_t i = 0; i < epi_column_count; i++)
        bytes += column_of(world, &epi_columns[i]).bytes;
    return bytes;
}
