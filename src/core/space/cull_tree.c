// Culls one group's tree in its carrier's frame, and chooses each run's level of detail and length.
#include "core/space/cull.h"

// A run is judged as one, unless its decor is spread over more than this fraction of the distance that
// matters. Then each decor is judged by itself.
#define LOOSE 0.25f

typedef struct group_view {
    culling *cull;
    const carrier_view *placed;
    const kind_entry *kind;
    const kind_view *ranges;
    epi_span span; // what all its spans share
    bool thins;    // it has a view distance, and the view heeds those
} group_view;

static float distance_between(const float a[3], const float b[3])
{
    const float offset[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return sqrtf(dot3(offset, offset));
}

static float distance_to_box(const epi_box *box, const float point[3])
{
    float closest[3];
    for (int axis = 0; axis < 3; axis++)
        closest[axis] = min_float(max_float(point[axis], box->min[axis]), box->max[axis]);
    return distance_between(closest, point);
}

// Drops from `planes` those that the extent is wholly inside. False if it is outside one.
static bool clip(const carrier_view *placed, float bend, const extent *bounds, uint32_t *planes)
{
    float center[3], half[3], margin = placed->margin + bend * bounds->sway;
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = 0.5f * (bounds->box.max[axis] + bounds->box.min[axis]);
        half[axis] = 0.5f * (bounds->box.max[axis] - bounds->box.min[axis]);
    }
    for (uint32_t left = *planes; left; left &= left - 1) {
        const float *plane = placed->planes[lowest_bit(left)];
        float depth = dot3(plane, center) + plane[3];
        float reach = fabsf(plane[0]) * half[0] + fabsf(plane[1]) * half[1] + fabsf(plane[2]) * half[2] + margin;
        if (depth < -reach)
            return false;
        if (depth >= reach)
            *planes &= ~(1u << lowest_bit(left));
    }
    return true;
}

bool epi_place_view(const culling *cull, uint32_t carrier_index, bool is_inside, carrier_view *placed)
{
    const lens *view = &cull->view;
    const cargo *load = &cull->world->cargoes.at[carrier_index];
    affine frame = frame_transform(cull->world, carrier_index, &view->frame);
    vec size = vec_add(vec_abs(frame.position), vec_abs(carrier_center(cull->world, carrier_index)));
    size = vec_add(size, vec_abs(vec_of_floats(view->eye)));
    if (cull->world->state.has_pivots)
        size = vec_add(size, vec_abs(vec_of_floats(cull->world->pivots.at[carrier_index].at)));
    placed->margin = ROUNDING * ((float)(size.x + size.y + size.z) + load->radius + view->bend * load->sway);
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
    const extent whole = {carrier_box(cull->world, carrier_index), 0, load->sway};
    return clip(placed, view->bend, &whole, &placed->crossing);
}

static detail detail_at(const group_view *seen, float distance, float radius)
{
    const detail_rule *rule = &seen->cull->detail;
    return choose_detail(rule, seen->ranges,
                         distance * seen->cull->view.detail_factor / max_float(radius, LEAST_RADIUS));
}

// Whether the run lies across a change of detail that is near, compared with its own spread.
static bool has_mixed_detail(const group_view *seen, float distance, float spread, float radius)
{
    const detail_rule *rule = &seen->cull->detail;
    distance *= seen->cull->view.detail_factor;
    spread *= seen->cull->view.detail_factor;
    for (uint32_t lod = 0; lod < seen->ranges->last_lod; lod++) {
        float end = seen->ranges->lod_distances[lod] * radius;
        if (spread <= LOOSE * end)
            break;
        if (distance - spread < end && distance + spread > end * rule->fade_start)
            return true;
    }
    return false;
}

static inline void emit(const group_view *seen, uint32_t first, uint32_t count, detail chosen)
{
    if (count == 0)
        return;
    epi_span span = seen->span;
    span.first = first;
    span.count = (uint8_t)count;
    span.lod = chosen.lod;
    span.fade = chosen.fade;
    add_span(seen->cull, span);
    if (chosen.fade > 0)
        add_span(seen->cull, fading_in(span));
}

// How many of the run are in the bands that are still drawn at its nearest point, by a binary search.
static uint32_t thinned_count(const group_view *seen, const node *run, float nearest)
{
    uint32_t bands = seen->thins ? bands_seen(seen->ranges, nearest * seen->cull->view.distance_factor) : BANDS;
    if (bands == BANDS)
        return run->count;
    const uint8_t *ranks = &seen->cull->world->ranks.at[run->first];
    uint32_t kept = 0;
    for (uint32_t left = run->count; left > 0; left /= 2)
        kept += band_of(ranks[kept + left / 2]) < bands ? left - left / 2 : 0;
    return kept;
}

// `shared` is the run's level of detail, or NULL if each decor has its own.
static void cull_each(const group_view *seen, const node *run, uint32_t count, uint32_t planes, const detail *shared)
{
    const lens *view = &seen->cull->view;
    const carrier_view *placed = seen->placed;
    const matrix *matrices = &seen->cull->world->matrices.at[run->first];
    const uint8_t *ranks = &seen->cull->world->ranks.at[run->first];
    detail current = {0, 0};
    uint32_t start = 0;
    for (uint32_t i = 0; i < count; i++) {
        float center[3];
        matrix_point(&matrices[i], seen->kind->center, center);
        float distance = distance_between(center, placed->eye), radius = matrix_radius(&matrices[i], seen->kind->half);
        float reach = radius + placed->margin + view->bend * run->extent.sway;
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

static void cull_run(const group_view *seen, const node *run, uint32_t planes, float nearest)
{
    const epi_box *box = &run->extent.box;
    const float center[3] = {0.5f * (box->min[0] + box->max[0]), 0.5f * (box->min[1] + box->max[1]),
                             0.5f * (box->min[2] + box->max[2])};
    float distance = distance_between(center, seen->placed->eye), radius = run->extent.radius;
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

// Whether all beneath a node is at one level and not thinned, so that it needs no choices.
static bool is_uniform(const group_view *seen, const node *at, float nearest)
{
    float factor = seen->cull->view.detail_factor;
    return !seen->thins &&
           (factor == 0 || max_float(nearest, 0) * factor >= last_lod_distance(seen->ranges) * at->extent.radius);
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
    const group_view seen = {.cull = cull,
                             .placed = placed,
                             .kind = &world->kinds.at[of->kind],
                             .ranges = &world->kind_views.at[of->kind],
                             .span = {.pose = of->carrier, .kind = of->kind, .flags = of->flags & GROUP_MIRRORED},
                             .thins = has_view_distance(&world->kinds.at[of->kind]) && cull->view.distance_factor > 0};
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
            cull_run(&seen, at, planes, nearest);
        } else {
            for (int side = 1; side >= 0; side--, depth++) {
                waiting[depth].node = at->children[side];
                waiting[depth].planes = planes;
            }
        }
    }
}
