// Making and freeing carriers.
#include "carrier.h"

#include "shape.h"
#include "table.h"

// Small enough for floats to hold a position to 2 micrometres, and large enough for few cells.
#define CELL_SIZE 64.0

// A key holds three coordinates. Decor further out, past 67,000 km, shares the outermost cells.
#define CELL_BITS 21
#define LAST_CELL ((1 << (CELL_BITS - 1)) - 1)

uint32_t epi_take_carrier(epi_world *world, carrier_type type, const epi_pose *pose)
{
    bool is_new = world->state.tables[TABLE_CARRIERS].first_free == NONE;
    uint32_t index = epi_take_entry(world, TABLE_CARRIERS);
    uint32_t generation = is_new ? 0 : world->pose_states.at[index].generation;
    world->carriers.at[index] = (carrier){.first_group = NONE, .type = type, .shape = NONE};
    world->pose_states.at[index] = (pose_state){generation + (type == CARRIER_BODY), STAMP_CHANGED};
    world->poses[0].at[index] = world->poses[1].at[index] = *pose;
    world->state.body_count += type == CARRIER_BODY;
    world->changes.any_pose = true;
    return index;
}

void epi_free_carrier(epi_world *world, uint32_t index)
{
    carrier *freed = &world->carriers.at[index];
    if (freed->type == CARRIER_BODY) {
        if (freed->shape != NONE)
            epi_drop_shape_user(world, freed->shape);
        world->pose_states.at[index].generation++;
        world->state.body_count--;
    } else if (freed->type == CARRIER_CELL) {
        epi_map_remove(&world->maps[MAP_CELLS], freed->cell_key);
    } else {
        table *clouds = &world->state.tables[TABLE_CLOUDS];
        clouds->live = --clouds->length;
        cloud last = world->clouds.at[clouds->length];
        world->clouds.at[freed->cloud] = last;
        world->carriers.at[last.carrier].cloud = freed->cloud;
    }
    freed->type = CARRIER_FREE;
    epi_free_entry(world, TABLE_CARRIERS, index);
}

static epi_status take_unturned_carrier(epi_world *world, carrier_type type, vec position, uint32_t *index)
{
    TRY(epi_make_room(world, TABLE_CARRIERS, 1, (size_t)world->state.body_count + world->reserved.cells));
    *index = epi_take_carrier(world, type, &(epi_pose){{position.x, position.y, position.z}, {0, 0, 0, 1}});
    return EPI_OK;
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
    map *cells = &world->maps[MAP_CELLS];
    *index = epi_map_get(cells, key);
    if (*index != NONE)
        return EPI_OK;

    if (would_pass(world, cells->count, 1, world->reserved.cells))
        return EPI_FULL;
    TRY(epi_map_reserve(cells, &world->desc.allocator, cells->count + 1));
    vec center = vec_scale(vec_sub((vec){x, y, z}, (vec){LAST_CELL, LAST_CELL, LAST_CELL}), CELL_SIZE);
    TRY(take_unturned_carrier(world, CARRIER_CELL, center, index));
    world->carriers.at[*index].cell_key = key;
    epi_map_set(cells, key, *index);
    return EPI_OK;
}

epi_status epi_add_cloud(epi_world *world, vec position, vec velocity, uint32_t *index)
{
    TRY(epi_make_room(world, TABLE_CLOUDS, 1, world->reserved.cells));
    TRY(take_unturned_carrier(world, CARRIER_CLOUD, position, index));
    uint32_t entry = epi_take_entry(world, TABLE_CLOUDS);
    world->clouds.at[entry] = (cloud){.carrier = *index, .velocity = velocity};
    world->carriers.at[*index].cloud = entry;

    // Its orphans were already moving during this step.
    epi_pose now = *current_pose(world, *index), before = now;
    vec_store(vec_sub(position, vec_scale(velocity, world->state.step_seconds)), before.position);
    set_poses(world, *index, before, now);
    return EPI_OK;
}
