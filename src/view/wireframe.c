// Boxes, circles and colliders, as lines in a sketch.
#include "view/sketch.h"

#include "gltf/transform.h"
#include "math/frame.h"
#include "mesh/hull.h"

#include <cglm/cglm.h>

enum { SEGMENTS = 32, PLANE_METRES = 20, MOST_CORNERS = 128 };

// Lines in a frame.
typedef struct tracer {
    sketch *sketch;
    sketch_pen pen;
    epi_transform frame;
} tracer;

static void trace(const tracer *t, const float a[3], const float b[3])
{
    vec from = transform_point(&t->frame, vec_of_floats(a)), to = transform_point(&t->frame, vec_of_floats(b));
    sketch_line(t->sketch, t->pen, VEC_ARRAY(from), VEC_ARRAY(to));
}

// Starts at center + x, and turns towards y.
static void trace_arc(const tracer *t, const vec3 center, const vec3 x, const vec3 y, int segments)
{
    vec3 last = {0}, next;
    for (int k = 0; k <= segments; k++) {
        float angle = 2 * GLM_PIf * (float)k / SEGMENTS;
        for (int i = 0; i < 3; i++)
            next[i] = center[i] + cosf(angle) * x[i] + sinf(angle) * y[i];
        if (k > 0)
            trace(t, last, next);
        glm_vec3_copy(next, last);
    }
}

void sketch_box(sketch *s, sketch_pen pen, const epi_box *box, const epi_transform *transform)
{
    const tracer t = {s, pen, *transform};
    vec3 corners[8];
    for (int k = 0; k < 8; k++)
        for (int i = 0; i < 3; i++)
            corners[k][i] = k >> i & 1 ? box->max[i] : box->min[i];
    for (int k = 0; k < 8; k++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (k & bit)
                trace(&t, corners[k - bit], corners[k]);
}

void sketch_circle(sketch *s, sketch_pen pen, const double center[3], const float normal[3], float radius)
{
    tracer t = {s, pen, EPI_TRANSFORM_IDENTITY};
    memcpy(t.frame.position, center, sizeof t.frame.position);
    vec3 n, x, y;
    glm_vec3_normalize_to((float *)normal, n);
    glm_vec3_crossn(n, fabsf(n[0]) < 0.9f ? GLM_XUP : GLM_YUP, x);
    glm_vec3_scale(x, radius, x);
    glm_vec3_cross(n, x, y);
    trace_arc(&t, GLM_VEC3_ZERO, x, y, SEGMENTS);
}

// A cylinder, or with caps a capsule.
static void trace_round(const tracer *t, float radius, float half_height, bool caps)
{
    const vec3 x = {radius, 0, 0}, z = {0, 0, radius};
    for (int end = -1; end <= 1; end += 2) {
        float sign = (float)end;
        const vec3 center = {0, sign * half_height, 0}, outward = {0, sign * radius, 0};
        trace_arc(t, center, x, z, SEGMENTS);
        trace(t, (vec3){sign * radius, -half_height, 0}, (vec3){sign * radius, half_height, 0});
        trace(t, (vec3){0, -half_height, sign * radius}, (vec3){0, half_height, sign * radius});
        if (caps) {
            trace_arc(t, center, x, outward, SEGMENTS / 2);
            trace_arc(t, center, z, outward, SEGMENTS / 2);
        }
    }
}

static void trace_plane(const tracer *t)
{
    for (int k = -PLANE_METRES; k <= PLANE_METRES; k += 2) {
        trace(t, (vec3){(float)k, 0, -PLANE_METRES}, (vec3){(float)k, 0, PLANE_METRES});
        trace(t, (vec3){-PLANE_METRES, 0, (float)k}, (vec3){PLANE_METRES, 0, (float)k});
    }
}

// In a closed mesh each edge comes both ways, so one will do.
static void trace_triangles(const tracer *t, const float *points, const uint32_t *indices, size_t count, bool closed)
{
    for (size_t k = 0; k < 3 * count; k++) {
        size_t from = indices[k], to = indices[k % 3 == 2 ? k - 2 : k + 1];
        if (from < to || !closed)
            trace(t, &points[3 * from], &points[3 * to]);
    }
}

// A level's hulls are points alone, where a sim's have their triangles too.
static void trace_hull(const tracer *t, const epi_part *part)
{
    if (part->triangle_count > 0) {
        trace_triangles(t, part->points, part->indices, part->triangle_count, true);
        return;
    }
    g_autoptr(epi_hull) hull = epi_hull_new(part->points, part->point_count, sizeof(float[3]), MOST_CORNERS);
    if (hull)
        trace_triangles(t, hull->points, hull->indices, hull->triangle_count, true);
}

void sketch_part(sketch *s, sketch_pen pen, const epi_part *part, const epi_pose *pose)
{
    const float *p = part->position, *q = part->rotation, *half = part->half_extents;
    epi_transform body = epi_transform_of_pose(pose);
    epi_transform local = epi_transform_of_pose(&(epi_pose){{p[0], p[1], p[2]}, {q[0], q[1], q[2], q[3]}});
    const tracer t = {s, pen, epi_transform_multiply(&body, &local)};
    switch (part->type) {
    case EPI_PART_SPHERE:
        trace_round(&t, part->radius, 0, true);
        break;
    case EPI_PART_CAPSULE:
    case EPI_PART_CYLINDER:
        trace_round(&t, part->radius, part->half_height, part->type == EPI_PART_CAPSULE);
        break;
    case EPI_PART_BOX:
        sketch_box(s, pen, &(epi_box){{-half[0], -half[1], -half[2]}, {half[0], half[1], half[2]}}, &t.frame);
        break;
    case EPI_PART_PLANE:
        trace_plane(&t);
        break;
    case EPI_PART_HULL:
        trace_hull(&t, part);
        break;
    case EPI_PART_HEIGHTS: // which no level has
        break;
    case EPI_PART_MESH:
        trace_triangles(&t, part->points, part->indices, part->triangle_count, false);
        break;
    }
}
