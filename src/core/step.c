// The passing of time: steps, and the orphans that fall during them.
#include "carrier.h"
#include "chain.h"
#include "group.h"

#define LAST_STEP (UINT32_MAX >> STAMP_STEP_SHIFT)

// Without this, a body that last moved 2^30 steps ago would seem to be moving again.
static void restart_step_count(epi_world *world)
{
    for (uint32_t i = 0; i < table_length(world, TABLE_CARRIERS); i++)
        world->pose_states.at[i].stamp = (world->pose_states.at[i].stamp & STAMP_SIDE) | STAMP_CHANGED;
    world->changes.any_pose = true;
    world->state.step = 0;
}

static void fall(epi_world *world, cloud *falling, double seconds)
{
    vec gained = vec_scale(vec_of_floats(world->desc.gravity), seconds);
    vec mean_velocity = vec_add(falling->velocity, vec_scale(gained, 0.5));
    epi_pose before = *current_pose(world, falling->carrier), after = before;
    vec_store(vec_add(vec_of(before.position), vec_scale(mean_velocity, seconds)), after.position);
    falling->velocity = vec_add(falling->velocity, gained);
    if (is_position(after.position))
        set_poses(world, falling->carrier, before, after);
}

static void empty_carrier(epi_world *world, uint32_t carrier_index)
{
    for (uint32_t index = world->carriers.at[carrier_index].first_group; index != NONE;) {
        const group *emptied = &world->groups.at[index];
        while (emptied->root != NONE)
            epi_erase_with_riders(world, world->owners.at[world->nodes.at[epi_first_run(world, emptied->root)].first]);
        index = emptied->next;
    }
}

epi_status epi_begin_step(epi_world *world, float seconds)
{
    if (!world)
        return EPI_BAD_ARGUMENT;
    if (!is_length(seconds))
        return EPI_BAD_NUMBER;
    if (world->state.step == LAST_STEP)
        restart_step_count(world);
    world->state.step++;
    world->state.step_seconds = seconds;

    for (uint32_t i = 0; i < table_length(world, TABLE_CLOUDS); i++) {
        cloud *falling = &world->clouds.at[i];
        falling->age += seconds;
        if (falling->age < world->desc.fall_seconds)
            fall(world, falling, seconds);
        else
            empty_carrier(world, falling->carrier);
    }
    epi_settle_groups(world);
    return EPI_OK;
}
