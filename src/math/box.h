// Axis-aligned boxes.
#ifndef EPI_MATH_BOX_H
#define EPI_MATH_BOX_H

#include "math/affine.h"

#include <float.h>

#define EMPTY_BOX ((epi_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})

static inline void box_add_point(epi_box *box, const float point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = min_float(box->min[axis], point[axis]);
        box->max[axis] = max_float(box->max[axis], point[axis]);
    }
}

static inline void box_add_box(epi_box *box, const epi_box *other)
{
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = min_float(box->min[axis], other->min[axis]);
        box->max[axis] = max_float(box->max[axis], other->max[axis]);
    }
}

static inline bool is_empty_box(const epi_box *box)
{
    return box->min[0] > box->max[0] || box->min[1] > box->max[1] || box->min[2] > box->max[2];
}

// Empty if they do not meet.
static inline epi_box box_overlap(const epi_box *a, const epi_box *b)
{
    epi_box both;
    for (int axis = 0; axis < 3; axis++) {
        both.min[axis] = max_float(a->min[axis], b->min[axis]);
        both.max[axis] = min_float(a->max[axis], b->max[axis]);
    }
    return both;
}

static inline vec box_center(const epi_box *box)
{
    return vec_scale(vec_add(vec_of_floats(box->min), vec_of_floats(box->max)), 0.5);
}

static inline vec box_half(const epi_box *box)
{
    return vec_scale(vec_sub(vec_of_floats(box->max), vec_of_floats(box->min)), 0.5);
}

// Widened by what rounding to floats could take away.
static inline epi_box box_around(vec center, vec half)
{
    half = vec_add(half, vec_scale(vec_add(vec_abs(center), half), FLT_EPSILON));
    epi_box box;
    vec_store_floats(vec_sub(center, half), box.min);
    vec_store_floats(vec_add(center, half), box.max);
    return box;
}

static inline epi_box box_transformed(const epi_box *box, const affine *transform)
{
    return box_around(affine_point(transform, box_center(box)), affine_extents(transform, box_half(box)));
}

static inline vec box_closest(const epi_box *box, vec p)
{
    return (vec){clamp(p.x, box->min[0], box->max[0]), clamp(p.y, box->min[1], box->max[1]),
                 clamp(p.z, box->min[2], box->max[2])};
}

// How far a point is within the box. Negative outside it.
static inline double box_depth(const epi_box *box, vec p)
{
    return -vec_most(vec_max(vec_sub(vec_of_floats(box->min), p), vec_sub(p, vec_of_floats(box->max))));
}

static inline double box_distance_squared(const epi_box *box, vec p)
{
    vec offset = vec_sub(p, box_closest(box, p));
    return vec_dot(offset, offset);
}

#endif
