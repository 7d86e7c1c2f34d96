// Double-precision vectors. Products of any floats fit in them, so geometry never overflows.
#ifndef EPI_MATH_VECTOR_H
#define EPI_MATH_VECTOR_H

#include <math.h>
#include <stdbool.h>

typedef struct vec {
    double x, y, z;
} vec;

// Unlike fminf and fmaxf these are one instruction, since they need not care about NaN.
static inline float min_float(float a, float b)
{
    return a < b ? a : b;
}

static inline float max_float(float a, float b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    value = value < low ? low : value;
    return value > high ? high : value;
}

static inline vec vec_of(const double v[3])
{
    return (vec){v[0], v[1], v[2]};
}

static inline vec vec_of_floats(const float v[3])
{
    return (vec){v[0], v[1], v[2]};
}

static inline void vec_store(vec v, double out[3])
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline void vec_store_floats(vec v, float out[3])
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

// Never stores -0, so that equal vectors have equal bytes.
static inline void vec_store_canonical(vec v, float out[3])
{
    out[0] = (float)v.x + 0.0f;
    out[1] = (float)v.y + 0.0f;
    out[2] = (float)v.z + 0.0f;
}

// As an array that lasts to the end of the enclosing expression, for passing to a call.
#define VEC_ARRAY(v) (vec_array_of(v).values)
typedef struct vec_array {
    double values[3];
} vec_array;

static inline vec_array vec_array_of(vec v)
{
    return (vec_array){{v.x, v.y, v.z}};
}

static inline vec vec_add(vec a, vec b)
{
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec vec_sub(vec a, vec b)
{
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec vec_scale(vec v, double s)
{
    return (vec){v.x * s, v.y * s, v.z * s};
}

static inline vec vec_abs(vec v)
{
    return (vec){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline vec vec_min(vec a, vec b)
{
    return (vec){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline vec vec_max(vec a, vec b)
{
    return (vec){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

// The largest of the three.
static inline double vec_most(vec v)
{
    double most = v.x > v.y ? v.x : v.y;
    return most > v.z ? most : v.z;
}

static inline double vec_dot(vec a, vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec vec_cross(vec a, vec b)
{
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec_length(vec v)
{
    return sqrt(vec_dot(v, v));
}

static inline double vec_distance(vec a, vec b)
{
    return vec_length(vec_sub(a, b));
}

// a + b * factor
static inline vec vec_step(vec a, vec b, double factor)
{
    return vec_add(a, vec_scale(b, factor));
}

static inline vec vec_mix(vec a, vec b, double fraction)
{
    return vec_step(a, vec_sub(b, a), fraction);
}

// +Y for a vector with no direction.
static inline vec vec_unit(vec v)
{
    double length = vec_length(v);
    return length > 0 && length < INFINITY ? vec_scale(v, 1 / length) : (vec){0, 1, 0};
}

// Some unit vector at a right angle to a unit vector.
static inline vec vec_across(vec v)
{
    return vec_unit(vec_cross(v, fabs(v.x) < 0.6 ? (vec){1, 0, 0} : (vec){0, 1, 0}));
}

// The part of `v` that is at a right angle to a unit vector.
static inline vec vec_flatten(vec v, vec normal)
{
    return vec_step(v, normal, -vec_dot(v, normal));
}

static inline bool vec_is_finite(vec v)
{
    return vec_dot(v, v) < INFINITY;
}

// Every check is written so that NaN fails it.
static inline bool vec_within(vec v, double limit)
{
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

#endif
