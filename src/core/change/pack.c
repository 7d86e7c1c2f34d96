// Rows that only the core refers to are moved down. Those that ids name are dropped from the end.
#include "core/change/pack.h"

#include "core/change/carrier.h"
#include "core/cover/cover.h"
#include "core/cover/pool.h"
#include "core/space/index.h"
#include "core/store/map.h"
#include "core/store/records.h"
#include "core/store/stretch.h"
#include "core/store/table.h"

static void mend_node(epi_world *world, uint32_t from, uint32_t to)
{
    const node *moved = &world->nodes.at[to];
    if (moved->parent == NONE)
        epi_touch_group(world, moved->group)->root = to;
    else
        edit_node(world, moved->parent)->children[world->nodes.at[moved->parent].children[1] == from] = to;
    for (int side = 0; side < 2 && moved->height > 0; side++)
        edit_node(world, moved->children[side])->parent = to;
    for (uint32_t i = 0; moved->height == 0 && i < moved->count; i++)
        edit_slot(world, owners_of(world, to)[i])->place = to * RUN_SIZE + i;
}

// Each of these gives the generation of a free row, and NONE for one in use.

static uint32_t generation_of_free_slot(const epi_world *world, uint32_t row)
{
    return world->slots.at[row].generation % 2 == 0 ? world->slots.at[row].generation : NONE;
}

static uint32_t generation_of_free_carrier(const epi_world *world, uint32_t row)
{
    return world->carriers.at[row].type == CARRIER_FREE ? world->pose_states.at[row].generation : NONE;
}

static uint32_t generation_of_free_bed(const epi_world *world, uint32_t row)
{
    return world->beds.at[row].generation;
}

// The lowest free rows are then used first, so that a later trim can drop more.
static void drop_free_ids(epi_world *world, table_name name, uint32_t (*generation_of)(const epi_world *, uint32_t))
{
    table *ids = &world->state.tables[name];
    for (; ids->length > 0 && generation_of(world, ids->length - 1) != NONE; ids->length--)
        ids->generation = max_count(ids->generation, generation_of(world, ids->length - 1));
    ids->first_free = NONE;
    ids->live = ids->length;
    for (uint32_t row = ids->length; row-- > 0;) {
        if (generation_of(world, row) != NONE)
            epi_free_row(world, name, row);
    }
}

void epi_pack_world(epi_world *world)
{
    epi_pack_records(world);
    epi_pack_table(world, TABLE_NODES, mend_node);
    epi_settle(world);
    epi_pack_summaries(world);
    epi_settle(world);
    epi_pack_index(world);
    epi_pack_map(world, TABLE_CELLS);
    epi_pack_map(world, TABLE_CHAINS);
    drop_free_ids(world, TABLE_SLOTS, generation_of_free_slot);
    drop_free_ids(world, TABLE_CARRIERS, generation_of_free_carrier);
    if (table_live(world, TABLE_BEDS) == 0) { // or else rules, beds and marks are few, and stay where they are
        drop_free_ids(world, TABLE_BEDS, generation_of_free_bed);
        clear_table(world, TABLE_RULES);
        clear_table(world, TABLE_MARKS);
    }
    epi_pack_pool(world);
    world->state.record_room = table_length(world, TABLE_RECORDS);
    world->state.summary_room = table_length(world, TABLE_SUMMARIES);
}
