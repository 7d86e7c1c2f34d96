// Draws a level, at rest or running, with its overlays.
#include "view/view.h"

#include "math/vector.h"
#include "stage/stage.h"
#include "view/bakery.h"
#include "view/daylight.h"
#include "view/effects.h"
#include "view/offscreen.h"
#include "view/overlay.h"

#include <epiphyte/cover.h>
#include <epoxy/gl.h>
#include <math.h>

// Floats this far from the origin are still finer than 0.1 mm.
static const double origin_leash = 512;
static const double overlay_reach = 40;

// Looking for models that need impostors is a cull of its own, so it is done in one frame of so many.
enum { SAMPLES = 4, FRAMES_BETWEEN_ORDERS = 30 };

typedef struct known_kind {
    epi_kind id;
    const epi_impostor *impostor;
} known_kind;

struct view {
    epi_renderer *renderer;
    sketch *sketch;
    canvas multisampled, resolved;
    double origin[3];

    epi_stage *stage;
    sim *sim;
    effects *effects;
    double min[3], max[3]; // around the level, when it was first shown
    GArray *kinds;         // of known_kind, at its index: those whose models the renderer has
    uint64_t kind_revision;
    bool kinds_known;

    bakery *bakery;
    unsigned bakes_known, frames;
    bool awaits_impostors; // some kind may still need one
};

view *view_create(epi_quality quality, epi_error *error)
{
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    desc.quality = quality;
    view *v = g_new0(view, 1);
    v->kinds = g_array_new(false, true, sizeof(known_kind));
    v->renderer = epi_create_renderer(&desc, error);
    v->sketch = v->renderer ? sketch_create(error) : NULL;
    if (v->sketch)
        return v;
    view_destroy(v);
    return NULL;
}

void view_destroy(view *v)
{
    if (!v)
        return;
    if (v->renderer) {
        canvas_free(&v->multisampled);
        canvas_free(&v->resolved);
    }
    sketch_destroy(v->sketch);
    epi_destroy_renderer(v->renderer);
    bakery_destroy(v->bakery);
    effects_destroy(v->effects);
    g_array_unref(v->kinds);
    g_free(v);
}

epi_quality view_quality(const view *v)
{
    return epi_renderer_quality(v->renderer);
}

const char *view_quality_name(epi_quality quality)
{
    static const char *const names[] = {"auto", "low", "medium", "high"};
    return names[quality];
}

sketch *view_sketch(view *v)
{
    return v->sketch;
}

epi_draw_stats view_read_stats(const view *v)
{
    epi_draw_stats stats;
    epi_read_draw_stats(v->renderer, &stats, sizeof stats);
    return stats;
}

// --- What is shown ---

void view_show_stage(view *v, epi_stage *stage)
{
    v->stage = stage;
    v->sim = NULL;
    g_clear_pointer(&v->effects, effects_destroy);
    g_array_set_size(v->kinds, 0);
    v->kinds_known = false;
    epi_set_renderer_world(v->renderer, stage ? epi_stage_world(stage) : NULL);
    v->frames = 0;
    if (v->bakery)
        bakery_drop_pieces(v->bakery, NULL);
    epi_document *document = stage ? epi_level_document(epi_stage_level(stage)) : NULL;
    if (!bakery_serves(v->bakery, document)) {
        bakery_destroy(v->bakery);
        v->bakery = document ? bakery_create(document, view_quality(v)) : NULL;
    }
    if (!stage || !view_world_bounds(epi_stage_world(stage), v->min, v->max))
        for (int i = 0; i < 3; i++)
            v->min[i] = v->max[i] = 0;
}

void view_show_sim(view *v, sim *s)
{
    view_show_stage(v, s ? sim_stage(s) : NULL);
    v->sim = s;
    v->effects = effects_create();
}

static double sim_clock(const sim *s, float alpha)
{
    return (sim_read_stats(s).step + (double)alpha - 1) * SIM_STEP_SECONDS;
}

void view_follow_sim(view *v, const double feet[3])
{
    if (!v->sim)
        return;
    sim_effects news = sim_take_effects(v->sim);
    effects_add(v->effects, &news, feet, sim_clock(v->sim, 1));
}

static epi_kind drawn_kind(const epi_stage *stage, uint32_t index)
{
    const epi_stage_kind *kind = epi_stage_kind_at(stage, index);
    return kind && kind->model ? kind->id : (epi_kind){0};
}

static bool add_model(view *v, const epi_stage_kind *kind, const epi_impostor *impostor, epi_error *error)
{
    epi_model_desc desc = EPI_MODEL_DEFAULTS;
    desc.lod_count = kind->model->lod_count;
    memcpy(desc.lods, kind->model->lods, sizeof desc.lods);
    memcpy(desc.companions, kind->model->companions, sizeof desc.companions);
    if (impostor && epi_end_in_impostor(epi_stage_world(v->stage), kind->id, impostor) == EPI_OK)
        desc.impostor = impostor;
    desc.is_constant = true;
    desc.surface = kind->role == EPI_ROLE_SURFACE;
    return epi_set_model(v->renderer, kind->id, &desc, error);
}

static bool update_models(view *v, epi_error *error)
{
    unsigned bakes = bakery_count(v->bakery);
    if (v->kinds_known && v->bakes_known == bakes && v->kind_revision == epi_stage_kind_revision(v->stage))
        return true;
    g_array_set_size(v->kinds, MAX(v->kinds->len, epi_stage_kind_limit(v->stage)));
    known_kind *known = (known_kind *)v->kinds->data;
    // All that went go first, because a new mesh may have the address of one that was freed.
    for (uint32_t i = 0; i < v->kinds->len; i++) {
        if (!EPI_IS_NULL(known[i].id) && known[i].id.generation != drawn_kind(v->stage, i).generation) {
            epi_remove_model(v->renderer, known[i].id);
            known[i] = (known_kind){0};
        }
    }
    bakery_drop_pieces(v->bakery, v->stage);
    v->awaits_impostors = false;
    for (uint32_t i = 0; i < v->kinds->len; i++) {
        const epi_stage_kind *kind = epi_stage_kind_at(v->stage, i);
        if (!kind || !kind->model)
            continue;
        const epi_impostor *impostor = bakery_find(v->bakery, kind);
        if ((EPI_IS_NULL(known[i].id) || known[i].impostor != impostor) && !add_model(v, kind, impostor, error))
            return false;
        known[i] = (known_kind){kind->id, impostor};
        v->awaits_impostors |= bakery_awaits(v->bakery, kind);
    }
    v->bakes_known = bakes;
    v->kind_revision = epi_stage_kind_revision(v->stage);
    v->kinds_known = true;
    return true;
}

// --- Drawing ---

// Moving the origin changes every pose, so it stays until the eye has gone far.
static void follow_eye(view *v, const double eye[3])
{
    for (int i = 0; i < 3; i++)
        if (!(fabs(eye[i] - v->origin[i]) <= origin_leash))
            memcpy(v->origin, eye, sizeof v->origin);
}

static double distance_outside(const view *v, const double eye[3])
{
    return vec_distance(vec_of(eye), vec_min(vec_max(vec_of(eye), vec_of(v->min)), vec_of(v->max)));
}

static epi_scene compose_scene(view *v, const view_frame *frame)
{
    const double *eye = frame->camera.eye;
    epi_scene scene = EPI_SCENE_DEFAULTS;
    follow_eye(v, eye);
    scene.frame = (epi_frame){{v->origin[0], v->origin[1], v->origin[2]}, frame->alpha};
    scene.seconds = frame->seconds;
    camera_matrices(&frame->camera, v->origin, (float)frame->width / (float)frame->height, scene.view,
                    scene.projection);

    if (v->stage)
        daylight_read(epi_level_document(epi_stage_level(v->stage)), &scene.daylight);
    // A level seen whole from afar keeps its shadows, and is not lost in haze.
    float outside = (float)distance_outside(v, eye);
    scene.daylight.haze_distance += scene.daylight.haze_distance > 0 ? 8 * outside : 0;
    scene.daylight.shadow_distance += 4 * outside;
    if (v->stage) {
        const epi_level_wind *wind = epi_level_about(epi_stage_level(v->stage))->wind;
        scene.wind = (epi_wind){{wind->direction[0], wind->direction[1], wind->direction[2]},
                                frame->is_calm ? 0 : wind->strength,
                                wind->gusts,
                                wind->gust_speed,
                                wind->gust_size};
    }
    if (v->sim)
        effects_show(v->effects, eye, sim_clock(v->sim, frame->alpha), &scene);
    return scene;
}

// With no budget, so that a leap of the camera costs one slow frame and never shows bare ground.
void view_grow_cover(view *v, const double eye[3])
{
    epi_growth growth = EPI_GROWTH_DEFAULTS;
    growth.viewers = eye;
    growth.viewer_count = 1;
    growth.lead = 0;
    growth.budget = UINT32_MAX;
    if (v->stage)
        epi_grow_cover(epi_stage_world(v->stage), &growth, NULL);
}

float view_bake(view *v, const view_frame *frame, double seconds)
{
    if (!v->stage)
        return 1;
    if (bakery_progress(v->bakery) == 1 && update_models(v, NULL) && v->awaits_impostors) {
        epi_scene scene = compose_scene(v, frame);
        view_grow_cover(v, frame->camera.eye);
        bakery_order(v->bakery, v->stage, &scene, frame->camera.eye);
    }
    if (seconds > 0)
        bakery_wait(v->bakery, seconds);
    return bakery_progress(v->bakery);
}

bool view_is_baking(const view *v)
{
    return v->stage && (bakery_progress(v->bakery) < 1 || v->bakes_known != bakery_count(v->bakery));
}

static void sketch_baking(view *v, const view_frame *frame)
{
    g_autofree char *text = g_strdup_printf("Baking impostors: %d%%", (int)(100 * bakery_progress(v->bakery)));
    sketch_text(v->sketch, (sketch_label){(float)frame->width / 2, 12, {0.5f, 0}, .panel = 0x00000090}, text);
}

// The framebuffer has `scale` pixels each way for one of the frame's.
static bool draw_level(view *v, const view_frame *frame, int scale, epi_error *error)
{
    epi_scene scene = compose_scene(v, frame);
    view_grow_cover(v, frame->camera.eye);
    glViewport(0, 0, scale * frame->width, scale * frame->height);
    glDepthMask(GL_TRUE);
    glClearBufferfv(GL_DEPTH, 0, &(GLfloat){1});
    bool drawn = (!v->stage || update_models(v, error)) && epi_draw(v->renderer, &scene, error);
    if (drawn && v->stage && frame->overlays)
        overlay_sketch(v->sketch, v->stage, v->sim, frame, &scene,
                       overlay_reach + 4 * distance_outside(v, frame->camera.eye));
    sketch_draw_world(v->sketch, &frame->camera, frame->width, frame->height);
    return drawn;
}

// To the same size, or to half of it, where a linear filter takes the mean of four pixels.
static void copy_canvas(const canvas *from, GLuint to, int scale)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, from->width, from->height, 0, 0, from->width / scale, from->height / scale,
                      GL_COLOR_BUFFER_BIT, scale > 1 ? GL_LINEAR : GL_NEAREST);
}

// Four samples find a distant crown's leaves only by chance, so it speckles, and its coverage may be a quarter off.
// Drivers need not have more, so it is drawn at twice the size. Levels of detail go by the view, and stay as they are.
static int choose_scale(const view_frame *frame)
{
    enum { MOST_PIXELS = 1920 * 1080 }; // which take 330 MB
    GLint largest = 0;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &largest);
    return frame->supersamples && (int64_t)frame->width * frame->height <= MOST_PIXELS &&
                   MAX(frame->width, frame->height) <= largest / 2
               ? 2
               : 1;
}

// Samples resolve only into the same format, and a window's may be any, so they go by way of a canvas.
static bool draw_smoothly(view *v, const view_frame *frame, epi_error *error)
{
    GLint target = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &target);
    const int scale = choose_scale(frame), width = scale * frame->width, height = scale * frame->height;
    bool drawn = canvas_bind(&v->resolved, width, height, 0, error) &&
                 canvas_bind(&v->multisampled, width, height, SAMPLES, error) && draw_level(v, frame, scale, error);
    if (drawn) {
        copy_canvas(&v->multisampled, v->resolved.framebuffer, 1);
        copy_canvas(&v->resolved, (GLuint)target, scale);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)target);
    glViewport(0, 0, frame->width, frame->height);
    return drawn;
}

bool view_draw(view *v, const view_frame *given, epi_error *error)
{
    // A window that is minimised may have no pixels.
    view_frame frame = *given;
    frame.width = MAX(frame.width, 1);
    frame.height = MAX(frame.height, 1);
    if (frame.bakes && v->frames++ % FRAMES_BETWEEN_ORDERS == 0)
        view_bake(v, &frame, 0);
    if (frame.bakes && v->stage && bakery_progress(v->bakery) < 1)
        sketch_baking(v, &frame);
    bool drawn = view_quality(v) == EPI_QUALITY_LOW ? draw_level(v, &frame, 1, error) : draw_smoothly(v, &frame, error);
    sketch_draw_screen(v->sketch, frame.width, frame.height);
    return drawn;
}
