// A copy of a world's tables, which is brought up to date, and restored, a page at a time.
#ifndef EPI_CORE_STORE_SNAPSHOT_H
#define EPI_CORE_STORE_SNAPSHOT_H

#include "core/store/table.h"

struct epi_snapshot {
    epi_world *world;   // NULL once that is destroyed
    epi_snapshot *next; // of that world
    epi_allocator allocator;
    uint64_t matched_at; // the world's clock when the two were last alike
    world_state state;
    column_memory columns[MOST_COLUMNS]; // in the order of epi_columns
};

// Whether the page has been written since the world and the snapshot were last alike.
static inline bool is_page_written(const epi_snapshot *snapshot, table_name name, uint32_t page)
{
    return snapshot->world->page_stamps[name].at[page] > snapshot->matched_at;
}

// The capacity that a table must keep for a world to be in this state.
static inline uint32_t rows_needed(const world_state *state, table_name name)
{
    const uint32_t rooms[TABLE_COUNT] = {[TABLE_RECORDS] = state->record_room,
                                         [TABLE_SUMMARIES] = state->summary_room,
                                         [TABLE_INDEX_LEAVES] = state->leaf_room,
                                         [TABLE_INDEX_NODES] = 2 * state->leaf_room};
    return max_count(rooms[name], state->tables[name].length);
}

#endif
