// Where points, which are doubles, meet directions, which are cglm's floats.
#ifndef EPI_EDIT_GEOMETRY_H
#define EPI_EDIT_GEOMETRY_H

#include "gltf/transform.h"
#include "view/camera.h"

#include <cglm/struct/vec3.h>

typedef struct edit_point {
    double at[3];
} edit_point;

static inline edit_point edit_point_of(const double at[3])
{
    return (edit_point){{at[0], at[1], at[2]}};
}

static inline vec3s edit_vector_of(const float vector[3])
{
    return (vec3s){{vector[0], vector[1], vector[2]}};
}

static inline vec3s edit_between(edit_point from, edit_point to)
{
    return (vec3s){{(float)(to.at[0] - from.at[0]), (float)(to.at[1] - from.at[1]), (float)(to.at[2] - from.at[2])}};
}

static inline edit_point edit_along(edit_point from, vec3s direction, double distance)
{
    for (int i = 0; i < 3; i++)
        from.at[i] += direction.raw[i] * distance;
    return from;
}

static inline edit_point edit_place_point(const epi_transform *transform, const float local[3])
{
    edit_point point = {{local[0], local[1], local[2]}};
    epi_transform_point(transform, point.at, point.at);
    return point;
}

static inline epi_transform edit_translation(edit_point to)
{
    return (epi_transform){{to.at[0], to.at[1], to.at[2]}, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
}

typedef struct edit_ray {
    edit_point from;
    vec3s direction; // unit length
} edit_ray;

// False if the ray runs along the plane or away from it.
static inline bool edit_meet_plane(edit_ray ray, edit_point on_plane, vec3s normal, edit_point *point)
{
    float approach = glms_vec3_dot(ray.direction, normal);
    if (fabsf(approach) < 1e-4f)
        return false;
    float distance = glms_vec3_dot(edit_between(ray.from, on_plane), normal) / approach;
    *point = edit_along(ray.from, ray.direction, distance);
    return distance > 0;
}

// A camera and the size of its picture.
typedef struct edit_lens {
    camera camera;
    int width, height;
    float scale; // the picture's pixels for each of the desktop's, by which handles grow on a dense screen
} edit_lens;

static inline edit_ray edit_pixel_ray(const edit_lens *lens, double x, double y)
{
    edit_ray ray = {.from = edit_point_of(lens->camera.eye)};
    camera_ray(&lens->camera, lens->width, lens->height, x, y, ray.direction.raw);
    return ray;
}

static inline bool edit_project(const edit_lens *lens, edit_point point, double pixel[2])
{
    return camera_project(&lens->camera, lens->width, lens->height, point.at, pixel);
}

// The metres that one pixel covers at a point.
static inline float edit_pixel_size(const edit_lens *lens, edit_point point)
{
    vec3s forward;
    camera_axes(&lens->camera, NULL, NULL, forward.raw);
    float depth = glms_vec3_dot(edit_between(edit_point_of(lens->camera.eye), point), forward);
    return fmaxf(depth, 1e-3f) * 2 * tanf(lens->camera.fov / 2) / (float)lens->height;
}

#endif
