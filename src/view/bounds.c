// Boxes around decor, in world space.
#include "view/bounds.h"

#include "math/box.h"

GArray *view_cull(const epi_world *world, const epi_view *what)
{
    size_t count = 0;
    epi_cull(world, what, NULL, 0, &count);
    GArray *spans = g_array_sized_new(false, false, sizeof(epi_span), (guint)count);
    bool culled = epi_cull(world, what, (epi_span *)spans->data, count, &count) == EPI_OK;
    return g_array_set_size(spans, culled ? (guint)count : 0);
}

GArray *view_cull_decor(const epi_world *world, const epi_view *what)
{
    GArray *spans = view_cull(world, what);
    for (guint i = spans->len; i-- > 0;) {
        if (EPI_IS_NULL(epi_record_decor(world, g_array_index(spans, epi_span, i).first)))
            g_array_remove_index_fast(spans, i);
    }
    return spans;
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

epi_box view_span_bounds(const epi_world *world, const epi_frame *frame, const epi_span *span, float bend)
{
    float matrices[EPI_MAX_SPAN][12];
    epi_record records[EPI_MAX_SPAN];
    epi_read_matrices(world, frame, span, 1, matrices[0]);
    epi_read_records(world, (epi_range){span->first, span->count}, records);
    epi_kind_desc kind = view_span_kind(world, span);
    vec center = box_center(&kind.bounds), half = box_half(&kind.bounds);
    vec reach = vec_add(half, vec_abs(vec_sub(vec_of_floats(kind.anchor), center)));

    epi_box box = EMPTY_BOX;
    for (int k = 0; k < span->count; k++) {
        affine place = affine_of_matrix(matrices[k]);
        vec arm = affine_extents(&place, reach);
        double sway = bend * (records[k].carried_sway + records[k].sway * vec_dot(arm, arm));
        epi_box own =
            box_around(affine_point(&place, center), vec_add(affine_extents(&place, half), (vec){sway, sway, sway}));
        box_add_box(&box, &own);
    }
    return box;
}

bool view_world_bounds(const epi_world *world, double min[3], double max[3])
{
    epi_view everything = EPI_VIEW_DEFAULTS;
    everything.distance_scale = 0;
    g_autoptr(GArray) spans = view_cull_decor(world, &everything);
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
