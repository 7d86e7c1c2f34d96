// Culls one group's tree in its carrier's frame, and chooses each run's level of detail and length.
#include "cull.h"

#include "extent.h"
#include "pose.h"
#include "tree.h"

// A run is judged as one, unless its decor is spread over more than this share of the distance that
// matters. Then each decor is judged by itself.
#define LOOSE 0.25f

typedef struct group_view {
    culling *cull;
    const kind_entry *kind;
    epi_span span; // what all its spans share
    float planes[EPI_MAX_PLANES][4];
    float eye[3];
    float margin;        // for rounding
    float view_distance; // infinite if there is none
    uint32_t lod_count;  // 1 if the view wants the finest
} group_view;

typedef struct detail {
    uint8_t lod, fade;
} detail;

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
static bool clip(const group_view *seen, const extent *bounds, uint32_t *planes)
{
    float center[3], half[3], margin = seen->margin + seen->cull->view->bend * bounds->sway;
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = 0.5f * (bounds->box.max[axis] + bounds->box.min[axis]);
        half[axis] = 0.5f * (bounds->box.max[axis] - bounds->box.min[axis]);
    }
    for (uint32_t left = *planes; left; left &= left - 1) {
        const float *plane = seen->planes[lowest_bit(left)];
        float depth = dot3(plane, center) + plane[3];
        float reach = fabsf(plane[0]) * half[0] + fabsf(plane[1]) * half[1] + fabsf(plane[2]) * half[2] + margin;
        if (depth < -reach)
            return false;
        if (depth >= reach)
            *planes &= ~(1u << lowest_bit(left));
    }
    return true;
}

static detail choose_detail(const group_view *seen, float distance, float radius)
{
    const epi_view *view = seen->cull->view;
    float unit = radius * view->lod_scale;
    uint32_t lod = 0, last = seen->lod_count - 1;
    while (lod < last && distance >= seen->kind->lod_distances[lod] * unit)
        lod++;
    uint32_t biased = lod + min_count(view->lod_bias, last - lod);
    if (biased == last)
        return (detail){(uint8_t)last, 0};
    float end = seen->kind->lod_distances[lod] * unit, start = end * (1 - view->lod_fade);
    float fade = distance > start ? min_float(256 * (distance - start) / (end - start), 255) : 0;
    return (detail){(uint8_t)biased, (uint8_t)(fade > 0 ? fade : 0)};
}

// Whether the run lies across a change of detail that is near, compared with its own spread.
static bool has_mixed_detail(const group_view *seen, float distance, float spread, float radius)
{
    const epi_view *view = seen->cull->view;
    for (uint32_t lod = 0; lod + 1 < seen->lod_count; lod++) {
        float end = seen->kind->lod_distances[lod] * radius * view->lod_scale;
        if (spread <= LOOSE * end)
            break;
        if (distance - spread < end && distance + spread > end * (1 - view->lod_fade))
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
    if (chosen.fade > 0) {
        span.lod++;
        span.flags |= EPI_SPAN_FADING_IN;
        add_span(seen->cull, span);
    }
}

// How many of the run are still drawn at its nearest point.
static uint32_t thinned_count(const group_view *seen, const node *run, float nearest)
{
    float thinning = seen->kind->desc.thinning * seen->view_distance, left = seen->view_distance - nearest;
    if (seen->view_distance == INFINITY || left >= thinning)
        return run->count;
    return min_count(run->count, (uint32_t)(RUN_SIZE * left / thinning) + 1);
}

// `shared` is the run's level of detail, or NULL if each decor has its own.
static void cull_each(const group_view *seen, const node *run, uint32_t count, uint32_t planes, const detail *shared)
{
    const epi_view *view = seen->cull->view;
    const matrix *matrices = &seen->cull->world->matrices.at[run->first];
    detail current = {0, 0};
    uint32_t start = 0;
    for (uint32_t i = 0; i < count; i++) {
        float center[3];
        matrix_point(&matrices[i], seen->kind->center, center);
        float distance = distance_between(center, seen->eye), radius = matrix_radius(&matrices[i], seen->kind->half);
        float reach = radius + seen->margin + view->bend * run->extent.sway;
        bool visible = seen->view_distance == INFINITY ||
                       distance - seen->margin < view_distance_at(seen->kind, i) * view->distance_scale;
        for (uint32_t left = planes; left; left &= left - 1)
            visible &= dot3(seen->planes[lowest_bit(left)], center) + seen->planes[lowest_bit(left)][3] >= -reach;
        detail chosen = shared ? *shared : choose_detail(seen, distance, radius);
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
    float distance = distance_between(center, seen->eye), radius = run->extent.radius;
    float spread = run->count > 1 ? distance_between(center, box->max) - radius : 0;
    uint32_t count = thinned_count(seen, run, nearest);
    detail chosen = choose_detail(seen, distance, radius);
    bool is_cut_off = planes || distance + spread > seen->view_distance;
    if (has_mixed_detail(seen, distance, spread, radius))
        cull_each(seen, run, count, planes, NULL);
    else if (is_cut_off && 2 * spread > LOOSE * distance)
        cull_each(seen, run, count, planes, &chosen);
    else
        emit(seen, run->first, count, chosen);
}

// Whether all beneath a node is at the coarsest level and not thinned, so that it needs no choices.
static bool is_uniform(const group_view *seen, const node *at, float nearest)
{
    if (seen->view_distance < INFINITY)
        return false;
    return seen->lod_count == 1 ||
           nearest >= seen->kind->lod_distances[seen->lod_count - 2] * at->extent.radius * seen->cull->view->lod_scale;
}

static void emit_all_runs(const group_view *seen, const node *at)
{
    const node *nodes = seen->cull->world->nodes.at, *waiting[MAX_TREE_HEIGHT];
    for (uint32_t depth = 0;; at = waiting[--depth]) {
        for (; at->height > 0; at = &nodes[at->children[0]])
            waiting[depth++] = &nodes[at->children[1]];
        emit(seen, at->first, at->count, (detail){(uint8_t)(seen->lod_count - 1), 0});
        if (depth == 0)
            return;
    }
}

static void cull_tree(const group_view *seen, uint32_t root, uint32_t root_planes)
{
    const node *nodes = seen->cull->world->nodes.at;
    struct {
        uint32_t node, planes;
    } waiting[MAX_TREE_HEIGHT];
    waiting[0].node = root;
    waiting[0].planes = root_planes;
    for (uint32_t depth = 1; depth > 0;) {
        const node *at = &nodes[waiting[--depth].node];
        uint32_t planes = waiting[depth].planes;
        float nearest = distance_to_box(&at->extent.box, seen->eye) - seen->margin;
        if (!(nearest < seen->view_distance) || (planes && !clip(seen, &at->extent, &planes)))
            continue;
        if (!planes && is_uniform(seen, at, nearest)) {
            emit_all_runs(seen, at);
        } else if (at->height == 0) {
            cull_run(seen, at, planes, nearest);
        } else {
            for (int side = 1; side >= 0; side--, depth++) {
                waiting[depth].node = at->children[side];
                waiting[depth].planes = planes;
            }
        }
    }
}

void epi_cull_group(culling *cull, uint32_t group_index)
{
    const epi_world *world = cull->world;
    const epi_view *view = cull->view;
    const group_summary *summary = &world->summaries.at[group_index];
    if (summary->flags & (GROUP_HIDDEN | GROUP_MARKER | GROUP_FREE))
        return;
    float radius = summary->radius + view->bend * summary->sway;
    affine frame = frame_transform(world, summary->carrier, &view->frame);

    group_view seen; // not cleared, since most of its planes are never used
    seen.cull = cull;
    seen.kind = &world->kinds.at[summary->kind];
    seen.span = (epi_span){.pose = summary->carrier, .kind = summary->kind, .flags = summary->flags & GROUP_MIRRORED};
    seen.lod_count = view->lod_scale > 0 ? seen.kind->desc.lod_count : 1;
    bool is_limited = has_view_distance(seen.kind) && view->distance_scale > 0;
    seen.view_distance = is_limited ? seen.kind->desc.view_distance * view->distance_scale : INFINITY;
    vec away = vec_abs(frame.position);
    seen.margin = ROUNDING * (radius + (float)(away.x + away.y + away.z));
    vec_store_floats(rigid_local_point(&frame, vec_of_floats(view->eye)), seen.eye);

    uint32_t crossing = 0;
    for (uint32_t i = 0; i < cull->plane_count; i++) {
        vec normal = vec_of_floats(cull->planes[i]);
        double depth = vec_dot(normal, frame.position) + cull->planes[i][3];
        if (depth < radius + seen.margin) {
            vec_store_floats(rigid_local_direction(&frame, normal), seen.planes[crossing]);
            seen.planes[crossing++][3] = (float)depth;
        }
    }
    cull_tree(&seen, world->groups.at[group_index].root, (1u << crossing) - 1);
}
