// Brings a view into a carrier's frame, and there chooses a run's level of detail and length.
#include "core/space/cull_run.h"

bool epi_place_view(const culling *cull, uint32_t carrier_index, vec center, const extent *whole, bool is_inside,
                    carrier_view *placed)
{
    const lens *view = &cull->view;
    affine frame = frame_transform(cull->world, carrier_index, &view->frame);
    vec size = vec_add(vec_abs(frame.position), vec_abs(center));
    size = vec_add(size, vec_abs(vec_of_floats(view->eye)));
    if (cull->world->state.has_pivots)
        size = vec_add(size, vec_abs(vec_of_floats(cull->world->pivots.at[carrier_index].at)));
    placed->margin = ROUNDING * ((float)(size.x + size.y + size.z) + whole->radius + view->bend * whole->sway);
    vec_store_floats(rigid_local_point(&frame, vec_of_floats(view->eye)), placed->eye);
    placed->crossing = 0;
    if (is_inside)
        return true;
    for (uint32_t i = 0; i < view->plane_count; i++) {
        vec normal = vec_of_floats(view->planes[i]);
        vec_store_floats(rigid_local_direction(&frame, normal), placed->planes[i]);
        placed->planes[i][3] = (float)(vec_dot(normal, frame.position) + view->planes[i][3]);
    }
    placed->crossing = (1u << view->plane_count) - 1;
    return clip(placed, view->bend, whole, &placed->crossing);
}

static detail detail_at(const group_view *seen, float distance, float radius)
{
    const detail_rule *choice = &seen->cull->detail;
    return choose_detail(choice, seen->ranges,
                         distance * seen->cull->view.detail_factor / max_float(radius, LEAST_RADIUS));
}

// Whether the run lies across a change of detail that is near, compared with its own spread.
static bool has_mixed_detail(const group_view *seen, float distance, float spread, float radius)
{
    const detail_rule *choice = &seen->cull->detail;
    distance *= seen->cull->view.detail_factor;
    spread *= seen->cull->view.detail_factor;
    for (uint32_t lod = 0; lod < seen->ranges->last_lod; lod++) {
        float end = seen->ranges->lod_distances[lod] * radius;
        if (spread <= LOOSE * end)
            break;
        if (distance - spread < end && distance + spread > end * choice->fade_start)
            return true;
    }
    return false;
}

// How many of the run are in the bands that are still drawn at its nearest point, by a binary search.
static uint32_t thinned_count(const group_view *seen, const run_view *run, float nearest)
{
    size_t bands = seen->thins ? bands_seen(seen->ranges, nearest * seen->cull->view.distance_factor) : BANDS;
    if (bands == BANDS)
        return run->count;
    const uint8_t *ranks = run->ranks;
    uint32_t kept = 0;
    for (uint32_t left = run->count; left > 0; left /= 2)
        kept += band_of(ranks[kept + left / 2]) < bands ? left - left / 2 : 0;
    return kept;
}

// For a run of no more than a span. Neighbours that are in view and alike in detail share a span.
static void cull_span(const group_view *seen, const run_view *run, uint32_t planes, const detail *shared)
{
    culling *cull = seen->cull;
    decor_verdicts judged;
    cull->world->kernels->judge_decor(seen, run, planes, !shared, &judged);
    uint64_t kept = judged.seen;
    for (uint64_t left = seen->thins ? kept & judged.thinned : 0; left; left &= left - 1) {
        const uint32_t i = lowest_bit(left);
        const float distance = (judged.distance[i] - seen->placed->margin) * cull->view.distance_factor;
        kept ^= (uint64_t)(distance >= view_distance_at(seen->kind, run->ranks[i])) << i;
    }
    // A decor joins the span of the one before it if both are kept, and alike.
    const uint64_t joins = kept & kept << 1 & ~judged.differs;
    uint64_t starts = kept & ~joins, ends = kept & ~(joins >> 1);
    for (; starts; starts &= starts - 1, ends &= ends - 1) {
        const uint32_t start = lowest_bit(starts), own = shared ? 0 : (uint32_t)(int32_t)judged.details[1 + start];
        emit_span(seen, run->first + start, lowest_bit(ends) + 1 - start,
                  shared ? *shared : (detail){(uint8_t)(own / 256), (uint8_t)own});
    }
}

void epi_cull_each(const group_view *seen, run_view run, uint32_t planes, const detail *shared)
{
    for (uint32_t left = run.count; left > 0; left -= run.count) {
        run.count = min_count(left, EPI_MAX_SPAN);
        cull_span(seen, &run, planes, shared);
        run.matrices += run.count;
        run.ranks += run.count;
        run.first += run.count;
    }
}

void epi_cull_run(const group_view *seen, const run_view *run, uint32_t planes, float nearest)
{
    const epi_box *box = &run->extent->box;
    const float center[3] = {0.5f * (box->min[0] + box->max[0]), 0.5f * (box->min[1] + box->max[1]),
                             0.5f * (box->min[2] + box->max[2])};
    float distance = distance_between(center, seen->placed->eye), radius = run->extent->radius;
    float spread = max_float(distance_between(center, box->max) - radius, 0);
    run_view kept = *run;
    kept.count = thinned_count(seen, run, nearest);
    detail chosen = detail_at(seen, distance, radius);
    const lens *view = &seen->cull->view;
    const float cut_from = view->is_strict ? seen->ranges->thinning_start : seen->ranges->view_distance;
    const bool is_cut_off = planes || (distance + spread) * view->distance_factor > cut_from;
    if (view->is_strict ? !is_at_one_level(seen, nearest, radius) : has_mixed_detail(seen, distance, spread, radius))
        epi_cull_each(seen, kept, planes, NULL);
    else if (is_cut_off && (view->is_strict || 2 * spread > LOOSE * distance))
        epi_cull_each(seen, kept, planes, &chosen);
    else
        emit(seen, kept.first, kept.count, chosen);
}
