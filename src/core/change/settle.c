// Edits change trees and records at once, and leave all that is derived from those to the end of the call.
#include "core/change/carrier.h"
#include "core/space/index.h"
#include "core/store/records.h"

// A call that took decor out may move this many records to close holes, and one for each four that it took.
#define TIDIED_RECORDS 256

// Measuring a carrier reads the root of each group, so one with many is mostly just widened.
#define GROUPS_FOR_EACH_WIDENING 4

static extent extent_of_carrier(epi_world *world, uint32_t index, extent grown, uint32_t touched_groups)
{
    carrier *owner = edit_carrier(world, index);
    const carrier_bounds *bounds = &world->bounds.at[index];
    uint32_t widenings = owner->widenings + touched_groups;
    if (widenings < min_count(bounds->cargo.count / GROUPS_FOR_EACH_WIDENING, UINT16_MAX)) {
        owner->widenings = (uint16_t)widenings;
        extent_add(&grown, &(extent){carrier_box(world, index), 0, bounds->cargo.sway});
        return grown;
    }
    owner->widenings = 0;
    for (const summary *at = first_summary(world, index); at; at = next_group(world, at))
        extent_add(&grown, &world->nodes.at[at->root].extent);
    return grown;
}

static void measure_carrier(epi_world *world, uint32_t index, const extent *whole)
{
    carrier *owner = edit_carrier(world, index);
    carrier_bounds *bounds = edit_bounds(world, index);
    bool has_decor = bounds->cargo.count > 0;
    vec_store_floats(has_decor ? box_center(&whole->box) : (vec){0, 0, 0}, bounds->center);
    vec center = vec_of_floats(bounds->center), half = {0, 0, 0};
    if (has_decor)
        half = vec_max(vec_sub(vec_of_floats(whole->box.max), center), vec_sub(center, vec_of_floats(whole->box.min)));
    vec_store_floats(half, owner->half);
    // With what rounding takes from a centre that is far from the carrier's origin, in which it is kept.
    bounds->cargo.radius = (float)(vec_length(half) + 2 * ROUNDING * (vec_length(center) + vec_length(half)));
    bounds->cargo.sway = whole->sway;

    bounds->cargo.view_distance = -1;
    owner->has_markers = false;
    for (uint32_t i = 0; i < bounds->cargo.count; i++) {
        const summary *at = &world->summaries.at[bounds->cargo.first + i];
        owner->has_markers |= (at->flags & SUMMARY_MARKER) != 0;
        if (!(at->flags & (GROUP_HIDDEN | SUMMARY_MARKER)))
            bounds->cargo.view_distance =
                max_float(bounds->cargo.view_distance, world->kind_views.at[at->kind].view_distance);
    }
}

static void settle_carrier(epi_world *world, uint32_t index)
{
    extent grown = EMPTY_EXTENT;
    uint32_t touched_groups = epi_settle_summaries(world, index, &grown);
    if (world->bounds.at[index].cargo.count == 0 && !is_body(world, index)) {
        epi_free_carrier(world, index);
        return;
    }
    if (touched_groups > 0) {
        extent whole = extent_of_carrier(world, index, grown, touched_groups);
        measure_carrier(world, index, &whole);
    }
    if (!is_awake(world, index) || (world->carriers.at[index].type == CARRIER_CELL && touched_groups > 0))
        epi_rest_carrier(world, index);
}

void epi_settle(epi_world *world)
{
    if (world->lifted > 0)
        epi_tidy_records(world, TIDIED_RECORDS + world->lifted / 4);
    world->lifted = 0;
    // Newest first, so that a failed call leaves the free lists in the order that it found them.
    while (world->first_touched != NONE) {
        uint32_t index = world->first_touched, next = world->carriers.at[index].next_touched;
        world->first_touched = next == index ? NONE : next;
        edit_carrier(world, index)->next_touched = NONE;
        settle_carrier(world, index);
    }
}
