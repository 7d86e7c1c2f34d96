// The passing of time: steps, the orphans that fall during them, and bodies that come to rest.
#include "core/change/carrier.h"
#include "core/space/index.h"
#include "core/store/chain.h"
#include "core/store/changes.h"
#include "core/store/group.h"
#include "core/store/table.h"

// A body rests once it has not moved for this many steps. Each step looks at its part of the table of carriers, so
// that a world which falls asleep at once is indexed over a round of steps, not in one.
#define STILL_STEPS 32
#define STEPS_IN_A_ROUND 128

// Without this, a body that last moved 2^30 steps ago would seem to be moving again.
static void restart_step_count(epi_world *world)
{
    for (uint32_t i = 0; i < table_length(world, TABLE_CARRIERS); i++) {
        world->pose_states.edit[i].stamp &= STAMP_SIDE;
        mark_pose(world, i);
    }
    world->state.step = 0;
}

static void fall(epi_world *world, cloud *falling, double seconds)
{
    vec gained = vec_scale(vec_of_floats(world->desc.gravity), seconds);
    vec mean_velocity = vec_add(falling->velocity, vec_scale(gained, 0.5));
    epi_pose before = *current_pose(world, falling->carrier), after = before;
    vec_store(vec_add(vec_of(before.position), vec_scale(mean_velocity, seconds)), after.position);
    falling->velocity = vec_add(falling->velocity, gained);
    epi_set_poses(world, falling->carrier, before, is_position(after.position) ? after : before);
}

static void rest_page(epi_world *world, uint32_t page)
{
    for (uint64_t awake = awake_in_page(world, page); awake; awake &= awake - 1) {
        uint32_t index = page * PAGE_ROWS + lowest_bit(awake);
        // With no memory for the index it stays awake, which is only slower.
        if (world->state.step - step_of(world->pose_states.at[index]) > STILL_STEPS &&
            epi_make_room_in_index(world, 1) == EPI_OK)
            epi_rest_carrier(world, index);
    }
}

static void measure_convoys(epi_world *world)
{
    for (uint32_t page = 0; (page = next_awake_page(world, page)) != NONE; page++) {
        if (is_convoy(world, page) && !world->convoys.at[page].is_measured) {
            stamp_row(world, TABLE_CARRIERS, page * PAGE_ROWS);
            world->convoys.edit[page] = (convoy){epi_cargo_of_convoy(world, page), true};
        }
    }
}

epi_status epi_begin_step(epi_world *world, float seconds)
{
    TRY(enter(world, true));
    if (!is_length(seconds))
        return EPI_BAD_NUMBER;
    if (world->state.step == LAST_STEP)
        restart_step_count(world);
    world->state.step++;
    world->state.step_seconds = seconds;

    stamp_rows(world, TABLE_CLOUDS, 0, table_length(world, TABLE_CLOUDS));
    for (uint32_t i = 0; i < table_length(world, TABLE_CLOUDS); i++) {
        cloud *falling = &world->clouds.edit[i];
        falling->age += seconds;
        if (falling->age < world->desc.fall_seconds)
            fall(world, falling, seconds);
        else
            epi_empty_carrier(world, falling->carrier);
    }
    epi_settle(world);

    uint32_t pages = page_count(world, TABLE_CARRIERS);
    for (uint32_t left = (pages + STEPS_IN_A_ROUND - 1) / STEPS_IN_A_ROUND; left > 0; left--)
        rest_page(world, world->state.next_to_rest++ % pages);
    measure_convoys(world);
    return EPI_OK;
}
