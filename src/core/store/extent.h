// How much space a decor takes, and how far it can sway.
#ifndef EPI_CORE_STORE_EXTENT_H
#define EPI_CORE_STORE_EXTENT_H

#include "core/store/kind.h"
#include "math/box.h"

// A decor's transform in its carrier's frame: three axes, and the position.
typedef struct matrix {
    float m[12];
} matrix;

// What is known of some decor without looking at each.
typedef struct extent {
    epi_box box;  // holds their bounds and anchors, in the carrier's frame
    float radius; // the largest bounding radius
    float sway;   // the largest sway weight
} extent;

#define EMPTY_EXTENT ((extent){EMPTY_BOX, 0, 0})

static inline float dot3(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void matrix_point(const matrix *transform, const float point[3], float out[3])
{
    const float *m = transform->m;
    for (int row = 0; row < 3; row++)
        out[row] = m[row] * point[0] + m[3 + row] * point[1] + m[6 + row] * point[2] + m[9 + row];
}

// From the centre of a transformed box to its furthest corner: exact without shear, and never less.
static inline float matrix_radius(const matrix *transform, const float half[3])
{
    const float *x = transform->m, *y = x + 3, *z = x + 6;
    float straight = dot3(x, x) * half[0] * half[0] + dot3(y, y) * half[1] * half[1] + dot3(z, z) * half[2] * half[2];
    float sheared = fabsf(dot3(x, y)) * half[0] * half[1] + fabsf(dot3(y, z)) * half[1] * half[2] +
                    fabsf(dot3(z, x)) * half[2] * half[0];
    return sqrtf(straight + 2 * sheared);
}

// The furthest that a vertex of swaying decor is from its anchor. Its weight there is this times
// the kind's sway, and falls with the square of the distance towards the anchor.
static inline float sway_length(const kind_entry *kind, const matrix *transform)
{
    return kind->desc.sway > 0 ? matrix_radius(transform, kind->anchor_extents) : 0;
}

static inline void extent_add(extent *whole, const extent *part)
{
    box_add_box(&whole->box, &part->box);
    whole->radius = max_float(whole->radius, part->radius);
    whole->sway = max_float(whole->sway, part->sway);
}

static inline void extent_add_decor(extent *whole, const kind_entry *kind, const matrix *transform, float carried_sway)
{
    whole->radius = max_float(whole->radius, matrix_radius(transform, kind->half));
    whole->sway = max_float(whole->sway, carried_sway + kind->desc.sway * sway_length(kind, transform));
    const float *m = transform->m;
    float point[3];
    matrix_point(transform, kind->center, point);
    for (int row = 0; row < 3; row++) {
        float half =
            fabsf(m[row]) * kind->half[0] + fabsf(m[3 + row]) * kind->half[1] + fabsf(m[6 + row]) * kind->half[2];
        whole->box.min[row] = min_float(whole->box.min[row], point[row] - half);
        whole->box.max[row] = max_float(whole->box.max[row], point[row] + half);
    }
    if (kind->desc.has_anchor) { // only a chosen anchor can be outside the bounds
        matrix_point(transform, kind->desc.anchor, point);
        box_add_point(&whole->box, point);
    }
}

#endif
