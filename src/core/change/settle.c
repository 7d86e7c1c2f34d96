// Edits change trees and records at once, and leave all that is derived from those to the end of the call.
#include "core/change/carrier.h"
#include "core/cover/pool.h"
#include "core/space/index.h"
#include "core/store/records.h"
#include "core/store/stretch.h"

// A call that took decor out may move this many records to close holes, and one for each four that it took.
#define TIDIED_RECORDS 256

// Measuring a carrier reads the root of each group, so one with many is mostly just widened, once it has a box.
#define GROUPS_FOR_EACH_WIDENING 4

static extent extent_of_carrier(epi_world *world, uint32_t index, extent grown, uint32_t touched_groups)
{
    carrier *owner = edit_carrier(world, index);
    const cargo *load = &world->cargoes.at[index];
    uint32_t widenings = owner->widenings + touched_groups;
    if (load->radius > 0 && widenings < min_count(load->count / GROUPS_FOR_EACH_WIDENING, UINT16_MAX)) {
        owner->widenings = (uint16_t)widenings;
        extent_add(&grown, &(extent){carrier_box(world, index), 0, load->sway});
        return grown;
    }
    owner->widenings = 0;
    for (const summary *at = first_summary(world, index); at; at = next_group(world, at))
        extent_add(&grown, &world->nodes.at[at->root].extent);
    return grown;
}

static void measure_carrier(epi_world *world, uint32_t index, const extent *whole)
{
    cargo *load = edit_cargo(world, index);
    vec_store_floats(load->count > 0 ? box_center(&whole->box) : (vec){0, 0, 0}, world->centers.edit[index].at);
    vec center = carrier_center(world, index), half = {0, 0, 0};
    if (load->count > 0)
        half = vec_max(vec_sub(vec_of_floats(whole->box.max), center), vec_sub(center, vec_of_floats(whole->box.min)));
    vec_store_floats(half, edit_carrier(world, index)->half);
    // With what rounding takes from a centre that is far from the carrier's origin, in which it is kept.
    load->radius = (float)(vec_length(half) + 2 * ROUNDING * (vec_length(center) + vec_length(half)));
    load->offset = offset_of_center(world, index);
    load->sway = whole->sway;
}

static void find_distances(epi_world *world, uint32_t index)
{
    cargo *load = edit_cargo(world, index);
    load->view_distance = -1;
    load->coarse_distance = 0;
    load->whole_distance = ENDLESS;
    uint8_t flags = 0;
    for (uint32_t i = 0; i < load->count; i++) {
        const summary *at = &world->summaries.at[load->first + i];
        const kind_view *kind = &world->kind_views.at[at->kind];
        flags |= at->flags;
        if (!is_drawn(at))
            continue;
        load->view_distance = max_float(load->view_distance, kind->view_distance);
        load->coarse_distance = max_float(load->coarse_distance, at->radius * last_lod_distance(kind));
        load->whole_distance = min_float(load->whole_distance, whole_distance(kind));
    }
    if (flags & SUMMARY_TREE)
        load->coarse_distance = INFINITY;
    edit_carrier(world, index)->has_markers = flags & SUMMARY_MARKER;
}

static void settle_carrier(epi_world *world, uint32_t index)
{
    extent grown = EMPTY_EXTENT;
    uint32_t touched_groups = epi_settle_summaries(world, index, &grown);
    if (world->cargoes.at[index].count == 0 && !is_body(world, index)) {
        epi_free_carrier(world, index);
        return;
    }
    if (touched_groups > 0) {
        extent whole = extent_of_carrier(world, index, grown, touched_groups);
        measure_carrier(world, index, &whole);
        find_distances(world, index);
    }
    if (!is_awake(world, index) || (world->carriers.at[index].type == CARRIER_CELL && touched_groups > 0))
        epi_rest_carrier(world, index);
}

void epi_settle(epi_world *world)
{
    if (world->lifted > 0)
        epi_tidy_records(world, TIDIED_RECORDS + world->lifted / 4);
    world->lifted = 0;
    epi_tidy_summaries(world);
    epi_place_pool(world, false);
    // Newest first, so that a failed call leaves the free lists in the order that it found them.
    while (world->first_touched != NONE) {
        uint32_t index = world->first_touched, next = world->carriers.at[index].next_touched;
        world->first_touched = next == index ? NONE : next;
        edit_carrier(world, index)->next_touched = NONE;
        settle_carrier(world, index);
    }
}
