// Which records and poses the host's copies lack.
#include "pose.h"

// The first record from `from` on whose bit is as wanted, or `end`.
static uint32_t find_record(const epi_world *world, uint32_t from, uint32_t end, bool changed)
{
    while (from < end) {
        uint64_t word = world->changed_records.at[from / 64];
        uint64_t found = (changed ? word : ~word) >> from % 64;
        if (found)
            return min_count(from + lowest_bit(found), end);
        from += 64 - from % 64;
    }
    return end;
}

bool epi_next_changed_records(const epi_world *world, epi_range *range)
{
    if (!world || !range)
        return false;
    uint32_t end = min_count(world->changes.end_record, table_length(world, TABLE_RECORDS));
    uint32_t from = range->first + range->count;
    range->first =
        find_record(world, from > world->changes.first_record ? from : world->changes.first_record, end, true);
    range->count = find_record(world, range->first, end, false) - range->first;
    return range->count > 0;
}

// What moved in the step that was last drawn is elsewhere now, even with no new pose, if it was
// drawn part of the way or is to be. NONE if that is not so.
static uint32_t step_drawn_differently(const epi_world *world, const epi_frame *frame)
{
    float alpha = world->changes.step == world->state.step ? frame->alpha : 1;
    return alpha != world->changes.frame.alpha ? world->changes.step : NONE;
}

#define STRIDE 32

static bool are_all_stamped(const pose_state states[STRIDE])
{
    uint32_t all = STAMP_CHANGED;
    for (int i = 0; i < STRIDE; i++)
        all &= states[i].stamp;
    return all;
}

static uint32_t find_pose(const epi_world *world, uint32_t from, uint32_t step, bool changed)
{
    const pose_state *states = world->pose_states.at;
    uint32_t end = table_length(world, TABLE_CARRIERS);
    while (!changed && end - from >= STRIDE && are_all_stamped(&states[from]))
        from += STRIDE;
    while (from < end && (states[from].stamp & STAMP_CHANGED || step_of(states[from]) == step) != changed)
        from++;
    return from;
}

bool epi_next_changed_poses(const epi_world *world, const epi_frame *frame, epi_range *range)
{
    if (!world || !frame || !range)
        return false;
    uint32_t end = table_length(world, TABLE_CARRIERS), from = min_count(range->first + range->count, end);
    const double *origin = world->changes.frame.origin;
    uint32_t step = step_drawn_differently(world, frame);
    if (origin[0] != frame->origin[0] || origin[1] != frame->origin[1] || origin[2] != frame->origin[2]) {
        *range = (epi_range){from, end - from};
    } else {
        range->first = world->changes.any_pose || step != NONE ? find_pose(world, from, step, true) : end;
        range->count = find_pose(world, range->first, step, false) - range->first;
    }
    return range->count > 0;
}

void epi_clear_changes(epi_world *world, const epi_frame *frame)
{
    if (!world || !frame)
        return;
    const changes *seen = &world->changes;
    if (seen->first_record < seen->end_record) {
        size_t first = seen->first_record / 64, end = (seen->end_record + 63) / 64;
        memset(&world->changed_records.at[first], 0, (end - first) * sizeof(uint64_t));
    }
    pose_state *states = world->pose_states.at;
    for (size_t i = 0, end = seen->any_pose ? table_length(world, TABLE_CARRIERS) : 0; i < end; i++)
        states[i].stamp &= ~(uint32_t)STAMP_CHANGED;
    world->changes = (changes){.first_record = NONE, .frame = *frame, .step = world->state.step};
}
