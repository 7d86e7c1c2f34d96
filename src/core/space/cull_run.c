// Brings a view into a carrier's frame, and there chooses a run's level of detail and length.
#include "core/space/cull_run.h"

// A run is judged as one, unless its decor is spread over more than this fraction of the distance that
// matters. Then each decor is judged by itself.
#define LOOSE 0.25f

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
    uint32_t bands = seen->thins ? bands_seen(seen->ranges, nearest * seen->cull->view.distance_factor) : BANDS;
    if (bands == BANDS)
        return run->count;
    const uint8_t *ranks = run->ranks;
    uint32_t kept = 0;
    for (uint32_t left = run->count; left > 0; left /= 2)
        kept += band_of(ranks[kept + left / 2]) < bands ? left - left / 2 : 0;
    return kept;
}

// `shared` is the run's level of detail, or NULL if each decor has its own.
static void cull_each(const group_view *seen, const run_view *run, uint32_t count, uint32_t planes,
                      const detail *shared)
{
    const lens *view = &seen->cull->view;
    const carrier_view *placed = seen->placed;
    const matrix *matrices = run->matrices;
    const uint8_t *ranks = run->ranks;
    detail current = {0, 0};
    uint32_t start = 0;
    for (uint32_t i = 0; i < count; i++) {
        float center[3];
        matrix_point(&matrices[i], seen->kind->center, center);
        float distance = distance_between(center, placed->eye), radius = matrix_radius(&matrices[i], seen->kind->half);
        float reach = radius + placed->margin + view->bend * run->extent->sway;
        bool visible = !seen->thins ||
                       (distance - placed->margin) * view->distance_factor < view_distance_at(seen->kind, ranks[i]);
        for (uint32_t left = planes; left; left &= left - 1)
            visible &= dot3(placed->planes[lowest_bit(left)], center) + placed->planes[lowest_bit(left)][3] >= -reach;
        detail chosen = shared ? *shared : detail_at(seen, distance, radius);
        if (!visible || chosen.lod != current.lod || chosen.fade != current.fade) {
            emit(seen, run->first + start, i - start, current);
            start = visible ? i : i + 1;
            current = chosen;
        }
    }
    emit(seen, run->first + start, count - start, current);
}

void epi_cull_run(const group_view *seen, const run_view *run, uint32_t planes, float nearest)
{
    const epi_box *box = &run->extent->box;
    const float center[3] = {0.5f * (box->min[0] + box->max[0]), 0.5f * (box->min[1] + box->max[1]),
                             0.5f * (box->min[2] + box->max[2])};
    float distance = distance_between(center, seen->placed->eye), radius = run->extent->radius;
    float spread = max_float(distance_between(center, box->max) - radius, 0);
    uint32_t count = thinned_count(seen, run, nearest);
    detail chosen = detail_at(seen, distance, radius);
    bool is_cut_off = planes || (distance + spread) * seen->cull->view.distance_factor > seen->ranges->view_distance;
    if (has_mixed_detail(seen, distance, spread, radius))
        cull_each(seen, run, count, planes, NULL);
    else if (is_cut_off && 2 * spread > LOOSE * distance)
        cull_each(seen, run, count, planes, &chosen);
    else
        emit(seen, run->first, count, chosen);
}
