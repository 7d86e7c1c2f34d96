// Affine transforms and poses in double precision: all that decides a link or keeps a transform.
#ifndef EPI_MATH_AFFINE_H
#define EPI_MATH_AFFINE_H

#include "math/vector.h"

#include <epiphyte/epiphyte.h>

typedef struct affine {
    vec x, y, z, position;
} affine;

#define AFFINE_IDENTITY ((affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline vec affine_direction(const affine *m, vec v)
{
    return vec_add(vec_add(vec_scale(m->x, v.x), vec_scale(m->y, v.y)), vec_scale(m->z, v.z));
}

static inline vec affine_point(const affine *m, vec p)
{
    return vec_add(affine_direction(m, p), m->position);
}

static inline affine affine_multiply(const affine *a, const affine *b)
{
    return (affine){affine_direction(a, b->x), affine_direction(a, b->y), affine_direction(a, b->z),
                    affine_point(a, b->position)};
}

static inline double affine_determinant(const affine *m)
{
    return vec_dot(m->x, vec_cross(m->y, m->z));
}

// False for a transform that flattens space.
static inline bool affine_invert(const affine *m, affine *inverse)
{
    double determinant = affine_determinant(m);
    if (!(fabs(determinant) > 1e-9 * vec_length(m->x) * vec_length(m->y) * vec_length(m->z)))
        return false;
    vec a = vec_scale(vec_cross(m->y, m->z), 1 / determinant);
    vec b = vec_scale(vec_cross(m->z, m->x), 1 / determinant);
    vec c = vec_scale(vec_cross(m->x, m->y), 1 / determinant);
    *inverse = (affine){{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {0, 0, 0}};
    inverse->position = vec_scale(affine_direction(inverse, m->position), -1);
    return true;
}

// The half-extents of the box around a transformed one.
static inline vec affine_extents(const affine *m, vec half)
{
    affine absolute = {vec_abs(m->x), vec_abs(m->y), vec_abs(m->z), {0, 0, 0}};
    return affine_direction(&absolute, half);
}

// These three take a transform with no scale, and go from world space into its frame.
static inline vec rigid_local_direction(const affine *frame, vec v)
{
    return (vec){vec_dot(frame->x, v), vec_dot(frame->y, v), vec_dot(frame->z, v)};
}

static inline vec rigid_local_point(const affine *frame, vec p)
{
    return rigid_local_direction(frame, vec_sub(p, frame->position));
}

static inline affine rigid_local(const affine *frame, const affine *m)
{
    return (affine){rigid_local_direction(frame, m->x), rigid_local_direction(frame, m->y),
                    rigid_local_direction(frame, m->z), rigid_local_point(frame, m->position)};
}

// Dividing by the norm makes the axes orthonormal although the quaternion was rounded to floats.
static inline affine rigid_of(vec position, const float q[4])
{
    double x = q[0], y = q[1], z = q[2], w = q[3];
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (affine){{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                    {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                    {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
                    position};
}

// The first after the second, with unit length.
static inline void multiply_rotations(const float a[4], const float b[4], float product[4])
{
    vec u = vec_of_floats(a), v = vec_of_floats(b);
    vec axis = vec_add(vec_add(vec_scale(v, a[3]), vec_scale(u, b[3])), vec_cross(u, v));
    double w = (double)a[3] * b[3] - vec_dot(u, v), length = sqrt(vec_dot(axis, axis) + w * w);
    vec_store_floats(vec_scale(axis, 1 / length), product);
    product[3] = (float)(w / length);
}

static inline affine affine_of_pose(const epi_pose *pose)
{
    return rigid_of(vec_of(pose->position), pose->rotation);
}

static inline affine affine_of_matrix(const float m[12])
{
    return (affine){vec_of_floats(m), vec_of_floats(m + 3), vec_of_floats(m + 6), vec_of_floats(m + 9)};
}

static inline void affine_store_matrix(const affine *m, float out[12])
{
    vec_store_floats(m->x, out);
    vec_store_floats(m->y, out + 3);
    vec_store_floats(m->z, out + 6);
    vec_store_floats(m->position, out + 9);
}

static inline affine affine_of_transform(const epi_transform *t)
{
    return (affine){vec_of_floats(t->basis), vec_of_floats(t->basis + 3), vec_of_floats(t->basis + 6),
                    vec_of(t->position)};
}

static inline void affine_store_transform(const affine *m, epi_transform *t)
{
    vec_store_floats(m->x, t->basis);
    vec_store_floats(m->y, t->basis + 3);
    vec_store_floats(m->z, t->basis + 6);
    vec_store(m->position, t->position);
}

#endif
