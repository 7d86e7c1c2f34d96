// Sketches what a picture does not show: colliders, links and culling bounds.
#include "view/overlay.h"

#include "gltf/transform.h"
#include "math/frame.h"
#include "sim/sim.h"
#include "stage/stage.h"

#include <cglm/cglm.h>

// Nearest first, so that a meadow does not bury the picture.
enum { MOST_LINKS = 4000, MOST_SCENERY_LINKS = 600, MOST_BOXES = 400 };

// A body of the stage or the sim, as it is drawn in this frame.
typedef struct shown_body {
    epi_body id;
    epi_pose pose;
    double center[3];
    bool scenery; // neither moves nor breaks
} shown_body;

typedef struct shown_span {
    epi_span span;
    epi_box bounds;
    float distance;
} shown_span;

typedef struct overlay {
    sketch *sketch;
    const epi_stage *stage;
    const epi_world *world;
    const double *eye;
    epi_frame frame; // with its origin at the eye
    double reach;
    bool colliders;
    GArray *bodies; // of shown_body, at the id's index
} overlay;

// A body's colliders and its links share a colour.
static sketch_color color_of(uint32_t index)
{
    static const sketch_color palette[] = {0xffd21fff, 0x27e0ffff, 0xff4fd8ff, 0xff7a1fff,
                                           0xffffffff, 0x8f7dffff, 0xff3b3bff};
    return palette[index % G_N_ELEMENTS(palette)];
}

// --- Bodies and colliders ---

// `center` is in the body's frame. Returns whether to sketch its colliders.
static bool show_body(overlay *o, epi_body id, const double center[3], bool scenery)
{
    epi_draw_pose drawn;
    if (!epi_has_body(o->world, id) || epi_read_poses(o->world, &o->frame, (epi_range){id.index, 1}, &drawn) != EPI_OK)
        return false;
    shown_body body = {.id = id, .scenery = scenery};
    for (int i = 0; i < 3; i++)
        body.pose.position[i] = o->eye[i] + drawn.position[i];
    memcpy(body.pose.rotation, drawn.rotation, sizeof drawn.rotation);
    vec_store(pose_world_point(&body.pose, vec_of(center)), body.center);
    if (id.index >= o->bodies->len)
        g_array_set_size(o->bodies, id.index + 1);
    g_array_index(o->bodies, shown_body, id.index) = body;

    epi_gap gap;
    return o->colliders && epi_measure_gap(o->world, id, o->eye, &gap) == EPI_OK && gap.distance <= o->reach;
}

static void sketch_collider(const overlay *o, epi_body id, const epi_part *part)
{
    const shown_body *body = &g_array_index(o->bodies, shown_body, id.index);
    sketch_pen pen = {color_of(id.index), SKETCH_XRAY, 0};
    sketch_part(o->sketch, body->scenery ? (sketch_pen){0xffffff60, SKETCH_TESTED, 0} : pen, part, &body->pose);
}

static void show_level_bodies(overlay *o)
{
    const epi_level *level = epi_stage_level(o->stage);
    for (uint32_t i = 0; i < epi_level_about(level)->body_count; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        epi_body id = epi_stage_body(o->stage, i);
        const double center[3] = {body->center[0], body->center[1], body->center[2]};
        if (show_body(o, id, center, body->motion == EPI_MOTION_STATIC && body->break_mode == EPI_BREAK_NONE))
            for (uint32_t k = 0; k < body->collider_count; k++)
                sketch_collider(o, id, epi_level_collider_at(level, body->first_collider + k)->part);
    }
}

static void show_sim_bodies(overlay *o, const sim *running)
{
    for (sim_id i = 0; i < sim_id_limit(running); i++) {
        sim_body_info body;
        if (!sim_read_body(running, i, &body))
            continue;
        vec center = pose_local_point(&body.pose, vec_of(body.center));
        if (show_body(o, body.body, VEC_ARRAY(center), body.motion == EPI_MOTION_STATIC && !body.breakable))
            for (uint32_t k = 0; k < body.collider_count; k++)
                sketch_collider(o, body.body, &body.colliders[k]);
    }
}

// --- Spans, links and bounds ---

static gint compare_distances(gconstpointer left, gconstpointer right)
{
    const shown_span *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

// The decor in view and within reach, nearest first.
static GArray *find_spans(const overlay *o, const view_frame *frame, const epi_scene *scene)
{
    epi_sway sway;
    epi_compute_sway(scene, &sway);
    camera near_sighted = frame->camera;
    near_sighted.far = fminf(near_sighted.far, near_sighted.near + (float)o->reach);
    mat4 turn, to_clip;
    camera_matrices(&near_sighted, o->eye, (float)frame->width / (float)frame->height, (float *)turn, (float *)to_clip);
    glm_mat4_mul(to_clip, turn, to_clip);
    epi_view what = EPI_VIEW_DEFAULTS;
    what.frame = o->frame;
    what.bend = sway.bend;
    epi_set_view_planes(&what, (float *)to_clip, -1);

    g_autoptr(GArray) spans = view_cull_decor(o->world, &what);
    GArray *shown = g_array_new(false, false, sizeof(shown_span));
    for (guint i = 0; i < spans->len; i++) {
        shown_span next = {.span = g_array_index(spans, epi_span, i)};
        const epi_stage_kind *kind = epi_stage_kind_at(o->stage, next.span.kind);
        if (!kind || kind->role != EPI_ROLE_DECOR)
            continue;
        next.bounds = view_span_bounds(o->world, &o->frame, &next.span, sway.bend);
        vec3 center;
        glm_vec3_center(next.bounds.min, next.bounds.max, center);
        next.distance = glm_vec3_norm(center);
        g_array_append_val(shown, next);
    }
    g_array_sort(shown, compare_distances);
    return shown;
}

// A link to scenery ends at its nearest point, since the centre of the ground says nothing.
static void sketch_span_links(const overlay *o, const epi_span *span, const shown_body *body)
{
    float matrices[EPI_MAX_SPAN][12];
    epi_read_matrices(o->world, &o->frame, span, 1, matrices[0]);
    epi_box bounds = view_span_kind(o->world, span).bounds;
    vec3 c;
    glm_vec3_center(bounds.min, bounds.max, c);
    for (int k = 0; k < span->count; k++) {
        const float *m = matrices[k];
        double from[3];
        for (int i = 0; i < 3; i++)
            from[i] = o->eye[i] + (m[i] * c[0] + m[3 + i] * c[1] + m[6 + i] * c[2] + m[9 + i]);
        epi_gap gap;
        if (body->scenery && epi_measure_gap(o->world, body->id, from, &gap) == EPI_OK && isfinite(gap.distance))
            sketch_line(o->sketch, (sketch_pen){0xffffffb0, SKETCH_XRAY, 0}, from, gap.point);
        else
            sketch_line(o->sketch, (sketch_pen){color_of(body->id.index), SKETCH_ON_TOP, 1.6f}, from, body->center);
    }
}

static void sketch_links(const overlay *o, const GArray *spans)
{
    int left[2] = {MOST_LINKS, MOST_SCENERY_LINKS};
    for (guint i = 0; i < spans->len; i++) {
        const epi_span *span = &g_array_index(spans, shown_span, i).span;
        if (span->pose >= o->bodies->len)
            continue;
        const shown_body *body = &g_array_index(o->bodies, shown_body, span->pose);
        if (!EPI_IS_NULL(body->id) && left[body->scenery] > 0) {
            sketch_span_links(o, span, body);
            left[body->scenery] -= span->count;
        }
    }
}

static void sketch_bounds(const overlay *o, const GArray *spans)
{
    epi_transform at_eye = EPI_TRANSFORM_IDENTITY;
    memcpy(at_eye.position, o->eye, sizeof at_eye.position);
    for (guint i = 0; i < MIN(spans->len, MOST_BOXES); i++) {
        const shown_span *shown = &g_array_index(spans, shown_span, i);
        sketch_pen pen = {(color_of(shown->span.kind) & ~255u) | 0xa0, SKETCH_TESTED, 0};
        sketch_box(o->sketch, pen, &shown->bounds, &at_eye);
    }
}

void overlay_sketch(sketch *s, const epi_stage *stage, const sim *running, const view_frame *frame,
                    const epi_scene *scene, double reach)
{
    const double *eye = frame->camera.eye;
    g_autoptr(GArray) bodies = g_array_new(false, true, sizeof(shown_body));
    overlay o = {.sketch = s,
                 .stage = stage,
                 .world = epi_stage_world(stage),
                 .eye = eye,
                 .frame = {{eye[0], eye[1], eye[2]}, frame->alpha},
                 .reach = reach,
                 .colliders = frame->overlays & VIEW_COLLIDERS,
                 .bodies = bodies};
    if (running)
        show_sim_bodies(&o, running);
    else
        show_level_bodies(&o);
    if (!(frame->overlays & (VIEW_LINKS | VIEW_BOUNDS)))
        return;
    g_autoptr(GArray) spans = find_spans(&o, frame, scene);
    if (frame->overlays & VIEW_LINKS)
        sketch_links(&o, spans);
    if (frame->overlays & VIEW_BOUNDS)
        sketch_bounds(&o, spans);
}
