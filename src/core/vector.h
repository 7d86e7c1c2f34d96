// Double-precision vectors and affine transforms: all that decides a link or keeps a transform.
#ifndef EPI_CORE_VECTOR_H
#define EPI_CORE_VECTOR_H

#include <epiphyte/epiphyte.h>

#include <math.h>

// Inputs past these are refused, so that no product of them overflows a float.
#define MAX_POSITION 1e12
#define MAX_LENGTH 1e9f
#define MIN_ROTATION_NORM 0.81f
#define MAX_ROTATION_NORM 1.21f

typedef struct vec {
    double x, y, z;
} vec;

typedef struct affine {
    vec x, y, z, position;
} affine;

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

// Every check is written so that NaN fails it.
static inline bool vec_within(vec v, double limit)
{
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

static inline bool is_position(const double p[3])
{
    return vec_within(vec_of(p), MAX_POSITION);
}

static inline bool is_offset(const float v[3])
{
    return vec_within(vec_of_floats(v), MAX_LENGTH);
}

static inline bool is_length(float length)
{
    return length >= 0 && length <= MAX_LENGTH;
}

static inline bool is_share(float share)
{
    return share >= 0 && share <= 1;
}

static inline float rotation_norm(const float q[4])
{
    return (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3]);
}

static inline bool is_rotation(const float q[4])
{
    return rotation_norm(q) >= MIN_ROTATION_NORM && rotation_norm(q) <= MAX_ROTATION_NORM;
}

static inline bool is_pose(const epi_pose *pose)
{
    return is_position(pose->position) && is_rotation(pose->rotation);
}

static inline bool is_transform(const affine *m)
{
    return vec_within(m->x, MAX_LENGTH) && vec_within(m->y, MAX_LENGTH) && vec_within(m->z, MAX_LENGTH) &&
           vec_within(m->position, MAX_POSITION);
}

static inline bool is_frame(const epi_frame *frame)
{
    return is_position(frame->origin) && is_share(frame->alpha);
}

#endif
