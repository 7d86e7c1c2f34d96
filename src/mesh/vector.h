// Vectors of doubles, which cglm lacks. Products of any floats fit in them, so geometry here never overflows.
#ifndef EPI_MESH_VECTOR_H
#define EPI_MESH_VECTOR_H

#include <math.h>

typedef struct d3 {
    double x, y, z;
} d3;

static inline d3 d3_load(const float v[3])
{
    return (d3){v[0], v[1], v[2]};
}

// Never stores -0, so that equal vectors have equal bytes.
static inline void d3_store(d3 a, float v[3])
{
    v[0] = (float)a.x + 0.0f;
    v[1] = (float)a.y + 0.0f;
    v[2] = (float)a.z + 0.0f;
}

static inline d3 d3_add(d3 a, d3 b)
{
    return (d3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline d3 d3_sub(d3 a, d3 b)
{
    return (d3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline d3 d3_scale(d3 a, double factor)
{
    return (d3){a.x * factor, a.y * factor, a.z * factor};
}

// a + b * factor
static inline d3 d3_step(d3 a, d3 b, double factor)
{
    return d3_add(a, d3_scale(b, factor));
}

static inline d3 d3_mix(d3 a, d3 b, double share)
{
    return d3_step(a, d3_sub(b, a), share);
}

static inline d3 d3_min(d3 a, d3 b)
{
    return (d3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline d3 d3_max(d3 a, d3 b)
{
    return (d3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline double d3_dot(d3 a, d3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline d3 d3_cross(d3 a, d3 b)
{
    return (d3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double d3_length(d3 a)
{
    return sqrt(d3_dot(a, a));
}

static inline double d3_distance(d3 a, d3 b)
{
    return d3_length(d3_sub(a, b));
}

// +Y for a vector with no direction.
static inline d3 d3_unit(d3 a)
{
    double length = d3_length(a);
    return length > 0 && isfinite(length) ? d3_scale(a, 1 / length) : (d3){0, 1, 0};
}

// Some unit vector at a right angle to a unit vector.
static inline d3 d3_across(d3 a)
{
    return d3_unit(d3_cross(a, fabs(a.x) < 0.6 ? (d3){1, 0, 0} : (d3){0, 1, 0}));
}

// A column-major matrix times a point.
static inline d3 d3_transform(const double m[16], d3 p)
{
    return (d3){m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12], m[1] * p.x + m[5] * p.y + m[9] * p.z + m[13],
                m[2] * p.x + m[6] * p.y + m[10] * p.z + m[14]};
}

#endif
