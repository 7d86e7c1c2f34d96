// A bit for each record and a flag in each pose, under a bit for each page that may have one, so that finding the
// changes costs what changed.
#include "core/store/changes.h"

#include "core/cover/pool.h"

void epi_mark_records(epi_world *world, uint32_t first, uint32_t count)
{
    for (uint32_t end = first + count, in_page; first < end; first += in_page) {
        in_page = min_count(end - first, PAGE_ROWS - first % PAGE_ROWS);
        stamp_row(world, TABLE_RECORDS, first);
        world->changed_records.edit[first / PAGE_ROWS] |= UINT64_MAX >> (PAGE_ROWS - in_page) << first % PAGE_ROWS;
        set_bit(world->changed_record_pages.edit, first / PAGE_ROWS);
    }
}

bool epi_next_changed_records(const epi_world *world, epi_range *range)
{
    if (!world || !range)
        return false;
    uint32_t end = table_length(world, TABLE_RECORDS), pages = page_count(world, TABLE_RECORDS);
    const uint32_t from = range->first + range->count;
    uint32_t first = min_count(from, end);
    while (first < end && !has_bit(world->changed_records.at, first)) {
        uint32_t page = find_bit(world->changed_record_pages.at, first / PAGE_ROWS, pages, true);
        uint32_t page_end = min_count(min_count(page + 1, pages) * PAGE_ROWS, end);
        first = find_bit(world->changed_records.at, max_count(first, page * PAGE_ROWS), page_end, true);
    }
    *range = (epi_range){first, find_bit(world->changed_records.at, first, end, false) - first};
    if (range->count == 0)
        *range = epi_next_changed_plants(world, from);
    return range->count > 0;
}

// --- Poses ---

// A page of poses keeps its bit while any is changed, or moved in the step that was last drawn.
static uint32_t next_pose_page(const epi_world *world, uint32_t page)
{
    return find_bit(world->changed_pose_pages.at, page, page_count(world, TABLE_CARRIERS), true);
}

static uint32_t end_of_page(const epi_world *world, uint32_t page)
{
    return min_count((page + 1) * PAGE_ROWS, table_length(world, TABLE_CARRIERS));
}

// What moved in the step that was last drawn is elsewhere now, even with no new pose, if it was
// drawn part of the way or is to be. NONE if that is not so.
static uint32_t step_drawn_differently(const epi_world *world, float alpha)
{
    alpha = world->drawn_step == world->state.step ? alpha : 1;
    return alpha != world->drawn_frame.alpha ? world->drawn_step : NONE;
}

static bool is_changed(pose_state state, uint32_t step)
{
    return (state.stamp & STAMP_CHANGED) | (step_of(state) == step);
}

static uint32_t find_changed_pose(const epi_world *world, uint32_t from, uint32_t step)
{
    uint32_t pages = page_count(world, TABLE_CARRIERS);
    for (uint32_t page = from / PAGE_ROWS; (page = next_pose_page(world, page)) < pages; page++) {
        for (uint32_t at = max_count(from, page * PAGE_ROWS); at < end_of_page(world, page); at++) {
            if (is_changed(world->pose_states.at[at], step))
                return at;
        }
    }
    return table_length(world, TABLE_CARRIERS);
}

#define STRIDE 32

static bool are_all_stamped(const pose_state states[STRIDE])
{
    uint64_t all = stamp_bits(STAMP_CHANGED);
    for (int i = 0; i < STRIDE; i++)
        all &= state_bits(states[i]);
    return all;
}

static uint32_t find_unchanged_pose(const epi_world *world, uint32_t from, uint32_t step)
{
    const pose_state *states = world->pose_states.at;
    uint32_t end = table_length(world, TABLE_CARRIERS);
    while (end - from >= STRIDE && are_all_stamped(&states[from]))
        from += STRIDE;
    while (from < end && is_changed(states[from], step))
        from++;
    return from;
}

bool epi_next_changed_poses(const epi_world *world, const epi_frame *frame, epi_range *range)
{
    if (!world || !frame || !range)
        return false;
    uint32_t end = table_length(world, TABLE_CARRIERS), from = min_count(range->first + range->count, end);
    const double *origin = world->drawn_frame.origin;
    if (origin[0] != frame->origin[0] || origin[1] != frame->origin[1] || origin[2] != frame->origin[2]) {
        *range = (epi_range){from, end - from};
    } else {
        uint32_t step = step_drawn_differently(world, frame->alpha);
        range->first = find_changed_pose(world, from, step);
        range->count = find_unchanged_pose(world, range->first, step) - range->first;
    }
    return range->count > 0;
}

// STAMP_CHANGED is no part of the world's state, so writing it stamps no page.
static void clear_pose_page(epi_world *world, uint32_t page)
{
    pose_state *first = &world->pose_states.edit[(size_t)page * PAGE_ROWS];
    const pose_state *end = &world->pose_states.at[end_of_page(world, page)];
    for (pose_state *at = first; at < end; at++) {
        uint64_t bits = state_bits(*at) & ~stamp_bits(STAMP_CHANGED);
        memcpy(at, &bits, sizeof bits);
    }
    while (first < end && step_of(*first) != world->state.step)
        first++;
    if (first == end)
        clear_bit(world->changed_pose_pages.edit, page);
}

void epi_clear_changes(epi_world *world, const epi_frame *frame)
{
    if (!world || !frame)
        return;
    uint32_t pages = (world->capacities[TABLE_RECORDS] + PAGE_ROWS - 1) / PAGE_ROWS;
    for (uint32_t page = 0; (page = find_bit(world->changed_record_pages.at, page, pages, true)) < pages; page++) {
        world->changed_records.edit[page] = 0;
        clear_bit(world->changed_record_pages.edit, page);
    }
    epi_clear_changed_plants(world);
    pages = page_count(world, TABLE_CARRIERS);
    for (uint32_t page = 0; (page = next_pose_page(world, page)) < pages; page++)
        clear_pose_page(world, page);
    world->drawn_frame = *frame;
    world->drawn_step = world->state.step;
}

void epi_forget_drawn_step(epi_world *world)
{
    uint32_t step = step_drawn_differently(world, 1), pages = step == NONE ? 0 : page_count(world, TABLE_CARRIERS);
    for (uint32_t page = 0; (page = next_pose_page(world, page)) < pages; page++) {
        for (uint32_t at = page * PAGE_ROWS; at < end_of_page(world, page); at++)
            world->pose_states.edit[at].stamp |= step_of(world->pose_states.at[at]) == step ? STAMP_CHANGED : 0;
    }
    world->drawn_frame.alpha = 1;
}

void epi_find_moving_poses(epi_world *world)
{
    for (uint32_t page = 0; (page = next_awake_page(world, page)) != NONE; page++)
        set_bit(world->changed_pose_pages.edit, page);
    world->drawn_step = world->state.step;
}
