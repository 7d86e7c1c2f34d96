// The geometry of the gizmos.
#include "edit/gizmo.h"

#include <cglm/vec2.h>

#define GRAB_PIXELS 9.0f
#define LEAST_SCALE 0.01f
enum { RING_SEGMENTS = 48 };

gizmo gizmo_make(gizmo_mode mode, vec pivot, const epi_transform *frame)
{
    epi_pose pose = mode == GIZMO_SCALE ? epi_transform_to_pose(frame) : EPI_POSE_IDENTITY;
    epi_transform turned = epi_transform_of_pose(&pose);
    gizmo g = {.mode = mode, .pivot = pivot};
    for (int i = 0; i < 3; i++)
        g.axes[i] = edit_vector_of(&turned.basis[3 * i]);
    return g;
}

float gizmo_size(const gizmo *g, const edit_lens *lens)
{
    return GIZMO_ARM * lens->scale * edit_pixel_size(lens, g->pivot);
}

vec gizmo_ring_point(const gizmo *g, int axis, float angle, float radius)
{
    vec point = edit_along(g->pivot, g->axes[(axis + 1) % 3], radius * cosf(angle));
    return edit_along(point, g->axes[(axis + 2) % 3], radius * sinf(angle));
}

// --- What is under the pointer ---

static float pixels_to_segment(const edit_lens *lens, vec a, vec b, const double pixel[2])
{
    double start[2], end[2];
    if (!edit_project(lens, a, start) || !edit_project(lens, b, end))
        return INFINITY;
    vec2 run = {(float)(end[0] - start[0]), (float)(end[1] - start[1])};
    vec2 offset = {(float)(pixel[0] - start[0]), (float)(pixel[1] - start[1])};
    glm_vec2_scale(run, glm_clamp_zo(glm_vec2_dot(offset, run) / fmaxf(glm_vec2_norm2(run), 1e-6f)), run);
    return glm_vec2_distance(offset, run) / lens->scale;
}

// Also gives the angle of the ring's nearest point.
static float pixels_to_ring(const gizmo *g, const edit_lens *lens, int axis, const double pixel[2], float *angle)
{
    float size = gizmo_size(g, lens), step = 2 * GLM_PIf / RING_SEGMENTS, best = INFINITY;
    vec3s away = glms_vec3_normalize(edit_between(vec_of(lens->camera.eye), g->pivot));
    for (int i = 0; i < RING_SEGMENTS; i++) {
        vec a = gizmo_ring_point(g, axis, step * (float)i, size);
        vec b = gizmo_ring_point(g, axis, step * (float)(i + 1), size);
        // Where two arcs overlap on screen, the nearer one is meant.
        float behind = fmaxf(glms_vec3_dot(edit_between(g->pivot, a), away) / size, 0);
        float distance = pixels_to_segment(lens, a, b, pixel) + 3 * behind;
        if (distance < best) {
            best = distance;
            *angle = step * ((float)i + 0.5f);
        }
    }
    return best;
}

static bool is_on_square(const gizmo *g, const edit_lens *lens, int axis, const double pixel[2])
{
    vec point;
    if (!edit_meet_plane(edit_pixel_ray(lens, pixel[0], pixel[1]), g->pivot, g->axes[axis], &point))
        return false;
    for (int i = 1; i < 3; i++) {
        float fraction = glms_vec3_dot(edit_between(g->pivot, point), g->axes[(axis + i) % 3]) / gizmo_size(g, lens);
        if (fraction < GIZMO_PLANE_FROM || fraction > GIZMO_PLANE_TO)
            return false;
    }
    return true;
}

int gizmo_handle_at(const gizmo *g, const edit_lens *lens, const double pixel[2])
{
    if (g->mode != GIZMO_ROTATE && pixels_to_segment(lens, g->pivot, g->pivot, pixel) <= GIZMO_CENTER_RADIUS + 2)
        return GIZMO_CENTER;
    int handle = GIZMO_NONE;
    float best = GRAB_PIXELS, angle;
    for (int axis = 0; axis < 3; axis++) {
        if (g->mode == GIZMO_MOVE && is_on_square(g, lens, axis, pixel))
            return GIZMO_PLANE + axis;
        vec tip = edit_along(g->pivot, g->axes[axis], gizmo_size(g, lens));
        float distance = g->mode == GIZMO_ROTATE ? pixels_to_ring(g, lens, axis, pixel, &angle)
                                                 : pixels_to_segment(lens, g->pivot, tip, pixel);
        if (distance < best) {
            best = distance;
            handle = axis;
        }
    }
    return handle;
}

// --- Dragging ---

static double snapped(double value, float step)
{
    return step > 0 ? round(value / step) * step : value;
}

// Where both pixels' rays meet the plane through the pivot, relative to the pivot.
static bool meet_both(const gizmo *g, const edit_lens *lens, vec3s normal, const double from[2], const double to[2],
                      vec3s offsets[2])
{
    for (int i = 0; i < 2; i++) {
        const double *pixel = i == 0 ? from : to;
        vec point;
        if (!edit_meet_plane(edit_pixel_ray(lens, pixel[0], pixel[1]), g->pivot, normal, &point))
            return false;
        offsets[i] = edit_between(g->pivot, point);
    }
    return true;
}

// The normal of the plane that a handle is dragged in. That of an arrow holds its axis and faces the eye.
static vec3s drag_plane(const gizmo *g, const edit_lens *lens, int handle)
{
    vec3s away = glms_vec3_normalize(edit_between(vec_of(lens->camera.eye), g->pivot));
    if (handle == GIZMO_CENTER)
        return away;
    if (handle >= GIZMO_PLANE)
        return g->axes[handle - GIZMO_PLANE];
    return glms_vec3_normalize(glms_vec3_muladds(g->axes[handle], -glms_vec3_dot(away, g->axes[handle]), away));
}

static bool drag_move(const gizmo *g, const edit_lens *lens, int handle, const double from[2], const double to[2],
                      float snap, gizmo_result *result)
{
    vec3s offsets[2];
    if (!meet_both(g, lens, drag_plane(g, lens, handle), from, to, offsets))
        return false;
    double pivot[3], shift[3] = {0};
    vec_store(g->pivot, pivot);
    for (int axis = 0; axis < 3; axis++) {
        bool moves = handle < GIZMO_PLANE ? axis == handle : axis != handle - GIZMO_PLANE;
        double start = pivot[axis];
        if (moves)
            shift[axis] = snapped(start + offsets[1].raw[axis] - offsets[0].raw[axis], snap) - start;
    }
    result->change = edit_translation(vec_of(shift));
    result->amount = (float)vec_length(vec_of(shift));
    return true;
}

// Completes a change whose basis is set, so that it leaves the pivot where it is.
static void keep_pivot(const gizmo *g, epi_transform *change)
{
    vec_store(vec_sub(g->pivot, transform_point(change, g->pivot)), change->position);
}

// A ring seen edge on is turned by pulling along it, as its plane gives no steady angle.
static float pulled_angle(const gizmo *g, const edit_lens *lens, int axis, const double from[2], const double to[2])
{
    float angle = 0;
    pixels_to_ring(g, lens, axis, from, &angle);
    vec3s right, up, tangent = edit_between(g->pivot, gizmo_ring_point(g, axis, angle + GLM_PI_2f, 1));
    camera_axes(&lens->camera, right.raw, up.raw, NULL);
    vec2 along = {glms_vec3_dot(tangent, right), -glms_vec3_dot(tangent, up)};
    glm_vec2_normalize(along);
    return glm_vec2_dot(along, (vec2){(float)(to[0] - from[0]), (float)(to[1] - from[1])}) / (GIZMO_ARM * lens->scale);
}

static void drag_rotate(const gizmo *g, const edit_lens *lens, int axis, const double from[2], const double to[2],
                        float snap, gizmo_result *result)
{
    vec3s normal = g->axes[axis], offsets[2];
    bool faces_eye = fabsf(glms_vec3_dot(drag_plane(g, lens, GIZMO_CENTER), normal)) > 0.2f;
    float angle = faces_eye && meet_both(g, lens, normal, from, to, offsets)
                      ? atan2f(glms_vec3_dot(glms_vec3_cross(offsets[0], offsets[1]), normal),
                               glms_vec3_dot(offsets[0], offsets[1]))
                      : pulled_angle(g, lens, axis, from, to);
    result->amount = (float)snapped(glm_deg(angle), snap);
    float half = glm_rad(result->amount) / 2, sine = sinf(half);
    epi_pose turn = {.rotation = {normal.x * sine, normal.y * sine, normal.z * sine, cosf(half)}};
    result->change = epi_transform_of_pose(&turn);
    keep_pivot(g, &result->change);
}

static bool drag_scale(const gizmo *g, const edit_lens *lens, int handle, const double from[2], const double to[2],
                       float snap, gizmo_result *result)
{
    float factor = exp2f((float)(to[0] - from[0] - to[1] + from[1]) / (GIZMO_ARM * lens->scale));
    if (handle != GIZMO_CENTER) {
        vec3s offsets[2];
        if (!meet_both(g, lens, drag_plane(g, lens, handle), from, to, offsets))
            return false;
        factor = 1 + glms_vec3_dot(glms_vec3_sub(offsets[1], offsets[0]), g->axes[handle]) / gizmo_size(g, lens);
    }
    result->amount = glm_clamp((float)snapped(factor, snap), fmaxf(snap, LEAST_SCALE), 1 / LEAST_SCALE);
    result->change = EPI_TRANSFORM_IDENTITY;
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) {
            float fraction = handle == GIZMO_CENTER ? (float)(row == column)
                                                    : g->axes[handle].raw[row] * g->axes[handle].raw[column];
            result->change.basis[3 * column + row] += (result->amount - 1) * fraction;
        }
    }
    keep_pivot(g, &result->change);
    return true;
}

bool gizmo_drag(const gizmo *g, const edit_lens *lens, int handle, const double from[2], const double to[2], float snap,
                gizmo_result *result)
{
    if (g->mode == GIZMO_MOVE)
        return drag_move(g, lens, handle, from, to, snap, result);
    if (g->mode == GIZMO_SCALE)
        return drag_scale(g, lens, handle, from, to, snap, result);
    drag_rotate(g, lens, handle, from, to, snap, result);
    return true;
}
