// Where points, which are doubles, meet directions, which are cglm's floats.
#ifndef EPI_EDIT_GEOMETRY_H
#define EPI_EDIT_GEOMETRY_H

#include "gltf/transform.h"
#include "math/frame.h"
#include "view/camera.h"

#include <cglm/struct/vec3.h>

static inline vec3s edit_vector_of(const float vector[3])
{
    return (vec3s){{vector[0], vector[1], vector[2]}};
}

static inline vec3s edit_between(vec from, vec to)
{
    vec3s offset;
    vec_store_floats(vec_sub(to, from), offset.raw);
    return offset;
}

static inline vec edit_along(vec from, vec3s direction, double distance)
{
    return vec_step(from, vec_of_floats(direction.raw), distance);
}

static inline vec edit_place_point(const epi_transform *transform, const float local[3])
{
    return transform_point(transform, vec_of_floats(local));
}

static inline epi_transform edit_translation(vec to)
{
    return (epi_transform){{to.x, to.y, to.z}, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
}

typedef struct edit_ray {
    vec from;
    vec3s direction; // unit length
} edit_ray;

// False if the ray runs along the plane or away from it.
static inline bool edit_meet_plane(edit_ray ray, vec on_plane, vec3s normal, vec *point)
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
    double origin[3];
    camera_ray_origin(&lens->camera, lens->width, lens->height, x, y, origin);
    edit_ray ray = {.from = vec_of(origin)};
    camera_ray(&lens->camera, lens->width, lens->height, x, y, ray.direction.raw);
    return ray;
}

static inline bool edit_project(const edit_lens *lens, vec point, double pixel[2])
{
    return camera_project(&lens->camera, lens->width, lens->height, VEC_ARRAY(point), pixel);
}

// The metres that one pixel covers at a point.
static inline float edit_pixel_size(const edit_lens *lens, vec point)
{
    vec3s forward;
    camera_axes(&lens->camera, NULL, NULL, forward.raw);
    float depth = glms_vec3_dot(edit_between(vec_of(lens->camera.eye), point), forward);
    return (float)camera_pixel_size(&lens->camera, lens->height, fmaxf(depth, 1e-3f));
}

#endif
