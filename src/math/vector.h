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

// Every check is written so that NaN fails it.
static inline bool vec_within(vec v, double limit)
{
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

#endif
