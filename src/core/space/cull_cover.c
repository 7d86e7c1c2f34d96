// Culls what is grown of each bed, in its body's frame. A tile's plants of one kind are judged as a run is.
#include "core/cover/patch.h"
#include "core/space/cull_run.h"

typedef struct bed_view {
    const epi_world *world;
    const epi_view *view;
    carrier_view placed;
    plant_limits limits;
    float sway; // the most of any kind's
    uint32_t kind_count;
    group_view kinds[EPI_MAX_COVER_KINDS];
    extent plants[EPI_MAX_COVER_KINDS]; // of one of each at its largest, with a box about its origin
} bed_view;

static epi_box widened(epi_box box, float margin)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] -= margin;
        box.max[axis] += margin;
    }
    return box;
}

static void cull_tile(const bed_view *seen, const patch *leaf, uint32_t planes, float nearest)
{
    const epi_world *world = seen->world;
    for (uint32_t i = 0, start = 0; i < seen->kind_count; start = leaf->ends[i++]) {
        if (leaf->ends[i] == start || seen->kinds[i].kind->desc.marker)
            continue;
        const extent *one = &seen->plants[i], all = {widened(leaf->origins, one->box.max[0]), one->radius, one->sway};
        const uint32_t first = leaf->first + start;
        const run_view run = {&all, &world->plant_matrices.at[first], &world->plant_ranks.at[first],
                              world->pool.base + first, leaf->ends[i] - start};
        epi_cull_run(&seen->kinds[i], &run, planes, nearest);
    }
}

// Parts take tiles in turn.
static void cull_patch(const bed_view *seen, uint32_t index, uint32_t planes)
{
    const patch *at = &seen->world->patches.at[index];
    const bool is_tile = at->flags & PATCH_TILE;
    if (is_tile ? at->count == 0 || index % seen->view->parts != seen->view->part : at->first_child == NONE)
        return;
    const lens *view = &seen->kinds->cull->view;
    const extent bounds = {widened(is_tile ? at->origins : at->box, seen->limits.radius), 0, seen->sway};
    const float nearest = distance_to_box(&bounds.box, seen->placed.eye) - seen->placed.margin;
    if (nearest * view->distance_factor > seen->limits.view_distance ||
        !clip(&seen->placed, view->bend, &bounds, &planes))
        return;
    if (is_tile)
        cull_tile(seen, at, planes, nearest);
    for (uint32_t child = at->first_child; child != NONE; child = seen->world->patches.at[child].next)
        cull_patch(seen, child, planes);
}

static void cull_bed(culling *cull, const epi_view *view, uint32_t index)
{
    const epi_world *world = cull->world;
    const rule *of = rule_of(world, index);
    const uint32_t body = world->beds.at[index].body, root = world->bed_caches.at[index].root;
    bed_view seen;
    seen.world = world;
    seen.view = view;
    seen.limits = epi_limits_of_plants(world, of);
    seen.sway = 0;
    seen.kind_count = of->desc.kind_count;
    for (uint32_t i = 0; i < max_count(seen.kind_count, 1); i++) {
        seen.kinds[i] = view_of_group(cull, &seen.placed, body, of->kinds[i].kind, 0);
        const kind_entry *kind = seen.kinds[i].kind;
        const float scale = of->stretch;
        seen.plants[i] =
            (extent){widened((epi_box){{0}, {0}}, plant_radius(of, kind)), scale * sqrtf(dot3(kind->half, kind->half)),
                     scale * kind->desc.sway * sqrtf(dot3(kind->anchor_extents, kind->anchor_extents))};
        seen.sway = max_float(seen.sway, seen.plants[i].sway);
    }
    const epi_box box = widened(world->patches.at[root].box, seen.limits.radius);
    const extent whole = {box, (float)vec_length(box_half(&box)), seen.sway};
    if (epi_place_view(cull, body, box_center(&box), &whole, false, &seen.placed))
        cull_patch(&seen, root, seen.placed.crossing);
}

void epi_cull_cover(culling *cull, const epi_view *view)
{
    for (uint32_t index = 0; index < table_length(cull->world, TABLE_BEDS); index++) {
        if (cull->world->bed_caches.at[index].has_root)
            cull_bed(cull, view, index);
    }
}
