// Culling within a carrier's frame, which trees of decor and of cover share.
#ifndef EPI_CORE_SPACE_CULL_RUN_H
#define EPI_CORE_SPACE_CULL_RUN_H

#include "core/space/cull.h"

typedef struct group_view {
    culling *cull;
    const carrier_view *placed;
    const kind_entry *kind;
    const kind_view *ranges;
    epi_span span; // what all its spans share
    bool thins;    // it has a view distance, and the view heeds those
} group_view;

static inline float distance_between(const float a[3], const float b[3])
{
    const float offset[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return sqrtf(dot3(offset, offset));
}

static inline float distance_to_box(const epi_box *box, const float point[3])
{
    float closest[3];
    for (int axis = 0; axis < 3; axis++)
        closest[axis] = min_float(max_float(point[axis], box->min[axis]), box->max[axis]);
    return distance_between(closest, point);
}

// Drops from `planes` those that the extent is wholly inside. False if it is outside one.
static inline bool clip(const carrier_view *placed, float bend, const extent *bounds, uint32_t *planes)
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

static inline group_view view_of_group(culling *cull, const carrier_view *placed, uint32_t carrier_index, uint32_t kind,
                                       uint8_t flags)
{
    const epi_world *world = cull->world;
    return (group_view){.cull = cull,
                        .placed = placed,
                        .kind = &world->kinds.at[kind],
                        .ranges = &world->kind_views.at[kind],
                        .span = {.pose = carrier_index, .kind = kind, .flags = flags},
                        .thins = has_view_distance(&world->kinds.at[kind]) && cull->view.distance_factor > 0};
}

// `radius` is the largest of some decor. Until that one is at its last level, smaller ones may be at any.
static inline bool is_at_one_level(const group_view *seen, float nearest, float radius)
{
    const float factor = seen->cull->view.detail_factor;
    return factor == 0 || max_float(nearest, 0) * factor >= last_lod_distance(seen->ranges) * radius;
}

static inline void emit_span(const group_view *seen, uint32_t first, uint32_t count, detail chosen)
{
    const epi_span span = {first,      seen->span.pose, seen->span.kind, (uint8_t)count,
                           chosen.lod, chosen.fade,     seen->span.flags};
    add_span(seen->cull, span);
    if (chosen.fade > 0)
        add_span(seen->cull, fading_in(span));
}

static inline void emit(const group_view *seen, uint32_t first, uint32_t count, detail chosen)
{
    for (uint32_t done = 0; done < count; done += EPI_MAX_SPAN)
        emit_span(seen, first + done, min_count(count - done, EPI_MAX_SPAN), chosen);
}

// Records of one kind that lie in a row, in the order of their bands.
typedef struct run_view {
    const extent *extent;
    const matrix *matrices;
    const uint8_t *ranks;
    uint32_t first, count;
} run_view;

// `planes` are those that it may cross, and `nearest` is no more than its distance.
void epi_cull_run(const group_view *seen, const run_view *run, uint32_t planes, float nearest);

// Judges each decor by itself. `shared` is the level of detail of all, or NULL if each has its own.
void epi_cull_each(const group_view *seen, run_view run, uint32_t planes, const detail *shared);

#endif
