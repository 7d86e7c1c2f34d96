// Making, moving and freeing carriers.
#include "core/change/carrier.h"

#include "core/cover/lineage.h"
#include "core/shape/shape.h"
#include "core/space/index.h"
#include "core/store/changes.h"
#include "core/store/map.h"
#include "core/store/table.h"

// Small enough for floats to hold a position to 2 micrometres, and large enough for few cells.
#define CELL_SIZE 64.0

// A key holds three coordinates. Decor further out, past 67,000 km, shares the outermost cells.
#define CELL_BITS 21
#define LAST_CELL ((1 << (CELL_BITS - 1)) - 1)

uint32_t epi_take_carrier(epi_world *world, carrier_type type, const epi_pose *pose)
{
    uint32_t generation = NEXT_GENERATION(world, TABLE_CARRIERS, pose_states);
    uint32_t index = epi_take_row(world, TABLE_CARRIERS);
    *edit_carrier(world, index) =
        (carrier){.next_touched = NONE, .leaf = NONE, .shape = NONE, .type = (uint8_t)type, .first_bed = NONE};
    *edit_cargo(world, index) = (cargo){.view_distance = -1};
    // As if it had moved in the step before, since most bodies are made in order to move.
    world->pose_states.edit[index] =
        (pose_state){generation + (type == CARRIER_BODY), stamp_of_step(world->state.step - 1)};
    world->poses[0].edit[index] = world->poses[1].edit[index] = *pose;
    world->centers.edit[index] = world->pivots.edit[index] = (local_point){{0}};
    world->state.bodies += type == CARRIER_BODY;
    mark_pose(world, index);
    epi_enrol_carrier(world, index);
    return index;
}

static void remove_cloud(epi_world *world, uint32_t row)
{
    table *clouds = &world->state.tables[TABLE_CLOUDS];
    clouds->live = --clouds->length;
    cloud last = world->clouds.at[clouds->length];
    stamp_row(world, TABLE_CLOUDS, row);
    world->clouds.edit[row] = last;
    edit_carrier(world, last.carrier)->cloud = row;
}

void epi_free_carrier(epi_world *world, uint32_t index)
{
    carrier *freed = edit_carrier(world, index);
    assert(freed->decor_count == 0 && freed->summary_capacity == 0 && freed->next_touched == NONE);
    epi_withdraw_carrier(world, index);
    if (freed->type == CARRIER_BODY) {
        while (freed->first_bed != NONE)
            epi_retire_bed(world, freed->first_bed);
        epi_give_shape(world, index, (epi_shape){0, 0});
        world->pose_states.edit[index].generation++;
        world->state.bodies--;
    } else if (freed->type == CARRIER_CELL) {
        map_remove(world, TABLE_CELLS, freed->cell_key);
    } else {
        remove_cloud(world, freed->cloud);
    }
    freed->type = CARRIER_FREE;
    epi_free_row(world, TABLE_CARRIERS, index);
}

void epi_set_poses(epi_world *world, uint32_t index, epi_pose previous, epi_pose current)
{
    epi_wake_carrier(world, index);
    mark_pose(world, index);
    const uint32_t side = side_of_step(world->state.step);
    world->pose_states.edit[index].stamp = stamp_of_step(world->state.step);
    world->poses[side].edit[index] = current;
    world->poses[!side].edit[index] = previous;
}

static uint32_t take_unturned_carrier(epi_world *world, carrier_type type, vec position)
{
    uint32_t index = epi_take_carrier(world, type, &(epi_pose){{position.x, position.y, position.z}, {0, 0, 0, 1}});
    touch_carrier(world, index);
    return index;
}

// Counted from the most negative cell, so that truncating rounds to the nearest centre.
static uint32_t cell_coordinate(double position)
{
    return (uint32_t)(clamp(position / CELL_SIZE, -LAST_CELL, LAST_CELL) + LAST_CELL + 0.5);
}

epi_status epi_find_cell(epi_world *world, vec position, uint32_t *index)
{
    uint32_t x = cell_coordinate(position.x), y = cell_coordinate(position.y), z = cell_coordinate(position.z);
    uint64_t key = ((uint64_t)x << CELL_BITS | y) << CELL_BITS | z;
    uint32_t row = epi_map_find(world, TABLE_CELLS, key);
    if (row != NONE) {
        *index = world->map_entries[TABLE_CELLS].at[row].value;
        return EPI_OK;
    }
    TRY(CHECK_CAPACITY(world, cells, table_live(world, TABLE_CELLS), 1));
    TRY(epi_make_room(world, TABLE_CELLS, 1));
    TRY(epi_make_room(world, TABLE_CARRIERS, 1));
    vec center = vec_scale(vec_sub((vec){x, y, z}, (vec){LAST_CELL, LAST_CELL, LAST_CELL}), CELL_SIZE);
    *index = take_unturned_carrier(world, CARRIER_CELL, center);
    edit_carrier(world, *index)->cell_key = key;
    epi_map_add(world, TABLE_CELLS, key, *index);
    return EPI_OK;
}

epi_status epi_add_cloud(epi_world *world, vec position, vec velocity, uint32_t *index)
{
    TRY(CHECK_CAPACITY(world, cells, table_live(world, TABLE_CLOUDS), 1));
    TRY(epi_make_room(world, TABLE_CLOUDS, 1));
    TRY(epi_make_room(world, TABLE_CARRIERS, 1));
    *index = take_unturned_carrier(world, CARRIER_CLOUD, position);
    uint32_t row = epi_take_row(world, TABLE_CLOUDS);
    world->clouds.edit[row] = (cloud){.carrier = *index, .velocity = velocity};
    edit_carrier(world, *index)->cloud = row;

    // Its orphans were already moving during this step.
    epi_pose now = *current_pose(world, *index), before = now;
    vec_store(vec_sub(position, vec_scale(velocity, world->state.step_seconds)), before.position);
    epi_set_poses(world, *index, before, now);
    return EPI_OK;
}
