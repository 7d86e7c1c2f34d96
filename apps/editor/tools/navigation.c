// Orbit, pan, zoom, fly and frame.
#include "navigation.h"

#include "edit/selection.h"
#include "view/view.h"

#define RADIANS_PER_PIXEL 0.006
#define ZOOM_PER_CLICK 0.85
#define NEAREST_FOCUS 0.05
#define FARTHEST_FOCUS 1e6

static vec3s forward_of(const workbench *w)
{
    vec3s forward;
    camera_axes(&w->lens.camera, NULL, NULL, forward.raw);
    return forward;
}

static void shift_eye(workbench *w, vec3s direction, double distance)
{
    vec eye = edit_along(vec_of(w->lens.camera.eye), direction, distance);
    vec_store(eye, w->lens.camera.eye);
}

static void set_focus(workbench *w, double focus)
{
    w->focus = CLAMP(focus, NEAREST_FOCUS, FARTHEST_FOCUS);
    w->lens.camera.flat = w->lens.camera.flat > 0 ? (float)w->focus : 0;
    w->lens.camera.near = (float)fmax(w->focus / 200, 0.01);
    w->lens.camera.far = (float)fmax(w->focus * 20, 2000);
}

void navigate_look(workbench *w, double x, double y)
{
    w->lens.camera.flat = 0;
    camera_turn(&w->lens.camera, (float)(-x * RADIANS_PER_PIXEL / 2), (float)(-y * RADIANS_PER_PIXEL / 2));
}

void navigate_orbit(workbench *w, double x, double y)
{
    shift_eye(w, forward_of(w), w->focus);
    navigate_look(w, 2 * x, 2 * y);
    shift_eye(w, forward_of(w), -w->focus);
}

void navigate_pan(workbench *w, double x, double y)
{
    vec3s right, up, forward;
    camera_axes(&w->lens.camera, right.raw, up.raw, forward.raw);
    double size = edit_pixel_size(&w->lens, edit_along(vec_of(w->lens.camera.eye), forward, w->focus));
    shift_eye(w, right, -x * size);
    shift_eye(w, up, y * size);
}

void navigate_zoom(workbench *w, double clicks)
{
    edit_ray ray = workbench_ray(w);
    edit_hit hit;
    if (w->lens.camera.flat > 0) {
        const double scale = pow(ZOOM_PER_CLICK, clicks);
        vec_store(vec_mix(ray.from, vec_of(w->lens.camera.eye), scale), w->lens.camera.eye);
        w->lens.camera.flat = (float)CLAMP(w->lens.camera.flat * scale, NEAREST_FOCUS, FARTHEST_FOCUS);
        return;
    }
    // Something much farther than the focus is only the backdrop, and would make the step a leap.
    if (edit_pick(w->editor, ray, EDIT_SURFACES, &hit) && hit.distance < 2 * w->focus)
        set_focus(w, hit.distance * glms_vec3_dot(ray.direction, forward_of(w)));
    double before = w->focus;
    set_focus(w, before * pow(ZOOM_PER_CLICK, clicks));
    shift_eye(w, ray.direction, (before - w->focus) / glms_vec3_dot(ray.direction, forward_of(w)));
}

void navigate_fly(workbench *w, const float wish[3], double seconds)
{
    vec3s right, forward;
    camera_axes(&w->lens.camera, right.raw, NULL, forward.raw);
    double distance = fmax(w->focus / 2, 3) * seconds;
    shift_eye(w, right, wish[0] * distance);
    shift_eye(w, (vec3s){{0, 1, 0}}, wish[1] * distance);
    shift_eye(w, forward, wish[2] * distance);
}

void navigate_face(workbench *w, navigation_side side)
{
    static const float angles[][2] = {
        [SIDE_TOP] = {0, -(float)G_PI_2}, [SIDE_FRONT] = {0, 0}, [SIDE_RIGHT] = {(float)G_PI_2, 0}};
    camera *c = &w->lens.camera;
    edit_hit hit;
    if (edit_pick(w->editor, edit_pixel_ray(&w->lens, w->lens.width / 2.0, w->lens.height / 2.0), EDIT_SURFACES, &hit))
        w->focus = hit.distance;
    shift_eye(w, forward_of(w), w->focus);
    set_focus(w, c->flat > 0 ? c->flat : w->focus);
    c->yaw = side == SIDE_PERSPECTIVE ? c->yaw : angles[side][0];
    c->pitch = side == SIDE_PERSPECTIVE ? -0.5f : angles[side][1];
    c->flat = side == SIDE_PERSPECTIVE ? 0 : (float)w->focus;
    shift_eye(w, forward_of(w), -w->focus);
}

static void frame_bounds(workbench *w, edit_bounds bounds)
{
    for (int i = 0; i < 3; i++) {
        double margin = fmax((bounds.max[i] - bounds.min[i]) * 0.03, 0.1);
        bounds.min[i] -= margin;
        bounds.max[i] += margin;
    }
    set_focus(w, camera_frame(&w->lens.camera, bounds.min, bounds.max, (float)w->lens.width / (float)w->lens.height));
}

void navigate_frame(workbench *w, bool everything)
{
    edit_bounds bounds;
    if (!everything && w->editor->selection->len > 0)
        bounds = edit_selection_bounds(w->editor);
    else if (!view_world_bounds(w->editor->world, bounds.min, bounds.max))
        bounds = (edit_bounds){{-2.5, 0, -2.5}, {2.5, 3, 2.5}};
    frame_bounds(w, bounds);
}

void navigate_home(workbench *w)
{
    const editor *e = w->editor;
    const epi_level_rider *rider;
    w->lens.camera.flat = 0;
    for (uint32_t i = 0; (rider = epi_level_rider_at(e->level, i)); i++) {
        if (!json_object_get(epi_document_item(e->document, EPI_LIST_NODES, rider->node), "camera"))
            continue;
        const epi_transform *world = &epi_level_node_at(e->level, rider->node)->world;
        memcpy(w->lens.camera.eye, world->position, sizeof world->position);
        camera_look_at(&w->lens.camera, VEC_ARRAY(edit_place_point(world, (const float[]){0, 0, -1})));
        set_focus(w, 10);
        return;
    }
    w->lens.camera.yaw = 0.5f;
    w->lens.camera.pitch = -0.35f;
    navigate_frame(w, true);
}
