// Boxes around decor, in world space.
#include "view/bounds.h"

#include <cglm/cglm.h>

GArray *view_cull(const epi_world *world, const epi_view *what)
{
    size_t count = 0;
    epi_cull(world, what, NULL, 0, &count);
    GArray *spans = g_array_sized_new(false, false, sizeof(epi_span), (guint)count);
    bool culled = epi_cull(world, what, (epi_span *)spans->data, count, &count) == EPI_OK;
    return g_array_set_size(spans, culled ? (guint)count : 0);
}

static epi_decor_desc first_decor(const epi_world *world, const epi_span *span)
{
    epi_decor decor = epi_record_decor(world, span->first);
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    epi_read_decor(world, &decor, 1, EPI_SPACE_WORLD, &desc, sizeof desc);
    return desc;
}

epi_kind_desc view_span_kind(const epi_world *world, const epi_span *span)
{
    epi_kind_desc kind = EPI_KIND_DEFAULTS;
    epi_read_kind(world, first_decor(world, span).kind, &kind, sizeof kind);
    return kind;
}

// The half extents of a box with these, once a 3x4 matrix has turned it.
static void turn_extents(const float matrix[12], const float extents[3], vec3 turned)
{
    for (int i = 0; i < 3; i++)
        turned[i] =
            fabsf(matrix[i]) * extents[0] + fabsf(matrix[3 + i]) * extents[1] + fabsf(matrix[6 + i]) * extents[2];
}

epi_box view_span_bounds(const epi_world *world, const epi_frame *frame, const epi_span *span, float bend)
{
    float matrices[EPI_MAX_SPAN][12];
    epi_record records[EPI_MAX_SPAN];
    epi_read_matrices(world, frame, span, 1, matrices[0]);
    epi_read_records(world, (epi_range){span->first, span->count}, records);
    epi_kind_desc kind = view_span_kind(world, span);
    vec3 center, extents, reach;
    for (int i = 0; i < 3; i++) {
        center[i] = (kind.bounds.min[i] + kind.bounds.max[i]) / 2;
        extents[i] = kind.bounds.max[i] - center[i];
        reach[i] = extents[i] + fabsf(kind.anchor[i] - center[i]);
    }

    epi_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int k = 0; k < span->count; k++) {
        const float *m = matrices[k];
        vec3 half, arm;
        turn_extents(m, extents, half);
        turn_extents(m, reach, arm);
        float sway = bend * (records[k].carried_sway + records[k].sway * glm_vec3_norm2(arm));
        for (int i = 0; i < 3; i++) {
            float middle = m[i] * center[0] + m[3 + i] * center[1] + m[6 + i] * center[2] + m[9 + i];
            box.min[i] = fminf(box.min[i], middle - half[i] - sway);
            box.max[i] = fmaxf(box.max[i], middle + half[i] + sway);
        }
    }
    return box;
}

bool view_world_bounds(const epi_world *world, double min[3], double max[3])
{
    epi_view everything = EPI_VIEW_DEFAULTS;
    everything.distance_scale = 0;
    g_autoptr(GArray) spans = view_cull(world, &everything);
    if (spans->len == 0)
        return false;

    // Measured from one of the decor, since the level may be far from the origin.
    epi_frame frame = {.alpha = 1};
    epi_decor_desc first = first_decor(world, &g_array_index(spans, epi_span, 0));
    for (int i = 0; i < 3; i++) {
        frame.origin[i] = first.transform.position[i];
        min[i] = INFINITY;
        max[i] = -INFINITY;
    }
    for (guint s = 0; s < spans->len; s++) {
        epi_box box = view_span_bounds(world, &frame, &g_array_index(spans, epi_span, s), 0);
        for (int i = 0; i < 3; i++) {
            min[i] = fmin(min[i], frame.origin[i] + box.min[i]);
            max[i] = fmax(max[i], frame.origin[i] + box.max[i]);
        }
    }
    return isfinite(min[0] + min[1] + min[2] + max[0] + max[1] + max[2]);
}
