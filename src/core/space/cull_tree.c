// Culls one group's tree in its carrier's frame.
#include "core/space/cull_run.h"

// Whether all beneath a node is at one level and not thinned, so that it needs no choices.
static bool is_uniform(const group_view *seen, const node *at, float nearest)
{
    return !seen->thins && is_at_one_level(seen, nearest, at->extent.radius);
}

static void emit_all_runs(const group_view *seen, const node *at)
{
    const node *nodes = seen->cull->world->nodes.at, *waiting[MAX_TREE_HEIGHT];
    const detail chosen = {seen->cull->view.detail_factor > 0 ? (uint8_t)seen->ranges->last_lod : 0, 0};
    for (uint32_t depth = 0;; at = waiting[--depth]) {
        for (; at->height > 0; at = &nodes[at->children[0]])
            waiting[depth++] = &nodes[at->children[1]];
        emit(seen, at->first, at->count, chosen);
        if (depth == 0)
            return;
    }
}

void epi_cull_tree(culling *cull, const carrier_view *placed, const summary *of)
{
    const epi_world *world = cull->world;
    const group_view seen = view_of_group(cull, placed, of->carrier, of->kind, of->flags & GROUP_MIRRORED);
    struct {
        uint32_t node, planes;
    } waiting[MAX_TREE_HEIGHT];
    waiting[0].node = of->root;
    waiting[0].planes = placed->crossing;
    for (uint32_t depth = 1; depth > 0;) {
        const node *at = &world->nodes.at[waiting[--depth].node];
        uint32_t planes = waiting[depth].planes;
        float nearest = distance_to_box(&at->extent.box, placed->eye) - placed->margin;
        if (nearest * cull->view.distance_factor > seen.ranges->view_distance ||
            (planes && !clip(placed, cull->view.bend, &at->extent, &planes)))
            continue;
        if (!planes && is_uniform(&seen, at, nearest)) {
            emit_all_runs(&seen, at);
        } else if (at->height == 0) {
            const run_view run = {&at->extent, &world->matrices.at[at->first], &world->ranks.at[at->first], at->first,
                                  at->count};
            epi_cull_run(&seen, &run, planes, nearest);
        } else {
            for (int side = 1; side >= 0; side--, depth++) {
                waiting[depth].node = at->children[side];
                waiting[depth].planes = planes;
            }
        }
    }
}
