// A whole frame through the renderer, against instanced drawing as it is usually written.
#include "instancing.h"

#include "mesh/primitives.h"
#include "view/offscreen.h"

enum { WIDTH = 1280, HEIGHT = 720 };

typedef struct stand {
    bench_scene *scene;
    bool waits; // for the GPU, at the end of each frame
    offscreen *context;
    epi_mesh *mesh;
    epi_renderer *renderer;
    epi_scene picture;
    instancer matrices, poses;
} stand;

static void set_model(stand *s, const epi_material *material)
{
    epi_remove_model(s->renderer, s->scene->first_kind);
    g_clear_pointer(&s->mesh, epi_mesh_free);
    s->mesh = epi_mesh_cylinder(0.15f, 0, 0.25f, 4, material);
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = s->mesh;
    epi_error error = {""};
    expect(epi_set_model(s->renderer, s->scene->first_kind, &model, &error), error.message);
}

static stand set_up(bool waits)
{
    epi_error error = {""};
    stand s = {.scene = new_scene(FIRST_SCENE),
               .waits = waits,
               .context = offscreen_create(WIDTH, HEIGHT, &error),
               .picture = EPI_SCENE_DEFAULTS};
    expect(s.context, error.message);
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    desc.quality = EPI_QUALITY_LOW; // one pass, as the rivals have
    s.renderer = epi_create_renderer(&desc, &error);
    expect(s.renderer, error.message);
    epi_set_renderer_world(s.renderer, s.scene->world);
    set_model(&s, NULL);

    bench_camera camera = look_down_on(s.scene);
    memcpy(s.picture.view, camera.view, sizeof camera.view);
    memcpy(s.picture.projection, camera.projection, sizeof camera.projection);
    s.picture.sky = false;
    s.matrices = make_instancer(WORLD_MATRICES, s.scene, s.mesh, &s.picture);
    s.poses = make_instancer(POSE_BUFFER, s.scene, s.mesh, &s.picture);
    return s;
}

static void take_down(stand *s)
{
    expect(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    epi_destroy_renderer(s->renderer);
    offscreen_destroy(s->context);
    epi_mesh_free(s->mesh);
    free_scene(s->scene);
}

static void prepare_frame(void *context)
{
    stand *s = context;
    step_physics(s->scene);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glFinish();
}

// One decor comes and goes, so that the list of what is visible must be sorted and uploaded again.
static void prepare_changed_frame(void *context)
{
    stand *s = context;
    prepare_frame(s);
    expect_ok(epi_hide_decor(s->scene->world, s->scene->decor, 1, s->scene->step % 2));
}

static void draw(stand *s)
{
    epi_error error = {""};
    expect(epi_draw(s->renderer, &s->picture, &error), error.message);
}

static void our_frame(void *context)
{
    stand *s = context;
    follow(s->scene);
    draw(s);
    if (s->waits)
        glFinish();
}

static void matrix_frame(void *context)
{
    stand *s = context;
    draw_instances(&s->matrices);
    if (s->waits)
        glFinish();
}

static void pose_frame(void *context)
{
    stand *s = context;
    draw_instances(&s->poses);
    if (s->waits)
        glFinish();
}

static epi_draw_stats last_frame(const stand *s)
{
    epi_draw_stats stats;
    epi_read_draw_stats(s->renderer, &stats, sizeof stats);
    return stats;
}

static void frame_between_steps(void *context)
{
    stand *s = context;
    s->picture.frame.alpha = 0.5f;
    our_frame(s);
    s->picture.frame.alpha = 1;
}

enum { OURS, MATRICES, POSES, OURS_BLENDED, OURS_CHANGED, RUNNERS };

// Races the first so many of those.
static void race_frames(stand *s, size_t count, double *seconds)
{
    race((runner[]){[OURS] = {our_frame, prepare_frame, s, s->waits},
                    [MATRICES] = {matrix_frame, prepare_frame, s, s->waits},
                    [POSES] = {pose_frame, prepare_frame, s, s->waits},
                    [OURS_BLENDED] = {frame_between_steps, prepare_frame, s, s->waits},
                    [OURS_CHANGED] = {our_frame, prepare_changed_frame, s, s->waits}},
         count, seconds);

    prepare_frame(s);
    expect_ok(epi_hide_decor(s->scene->world, s->scene->decor, 1, false));
    our_frame(s);
    matrix_frame(s);
    expect(last_frame(s).drawn == s->scene->decor_count, "the renderer did not draw all decor");
    expect(last_frame(s).pose_bytes == s->scene->move_count * sizeof(epi_draw_pose),
           "the renderer did not upload every pose");
    read_back_matrices(&s->matrices);
    expect_same_matrices(s->scene);
}

void bench_submit(void)
{
    g_setenv("GALLIUM_NOOP", "1", TRUE);
    g_setenv("GALLIUM_THREAD", "0", TRUE);
    stand s = set_up(false);
    double seconds[RUNNERS];
    race_frames(&s, RUNNERS, seconds);
    const double rival = seconds[MATRICES];
    report_ratio("submit_speedup", seconds[OURS], rival, "poses, cull, upload and draw", "every matrix uploaded");
    report_ratio("submit_blended_speedup", seconds[OURS_BLENDED], rival, "halfway between two steps", "the same");
    report_ratio("submit_changed_speedup", seconds[OURS_CHANGED], rival, "when what is in view changes too",
                 "the same");
    report_ratio("submit_vs_pose_buffer", seconds[OURS], seconds[POSES], "the first", "a pose buffer, with no cull");

    prepare_frame(&s);
    our_frame(&s);
    report("moving_uploaded_bytes", (double)last_frame(&s).uploaded_bytes, "in %u draw call; the rival uploads %ld",
           last_frame(&s).draw_calls, (long)matrix_bytes(s.scene));
    expect_ok(epi_begin_step(s.scene->world, 1 / 60.0f));
    s.picture.seconds++;
    draw(&s);
    report("rest_uploaded_bytes", (double)last_frame(&s).uploaded_bytes, "when neither bodies nor camera moved");
    take_down(&s);
}

// The green bytes of one frame of the scene as it stands.
static guint8 *picture_of(stand *s, work_function *frame)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    frame(s);
    guint8 *pixels = g_malloc((size_t)WIDTH * HEIGHT);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_GREEN, GL_UNSIGNED_BYTE, pixels);
    return pixels;
}

// A tuft is smaller than a pixel here, so rounding decides a few of them.
static void expect_same_picture(stand *s, work_function *rival_frame)
{
    g_autofree guint8 *ours = picture_of(s, our_frame), *theirs = picture_of(s, rival_frame);
    size_t covered = 0, different = 0;
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
        covered += theirs[i] > 0;
        different += abs(ours[i] - theirs[i]) > 2;
    }
    expect(different < covered / 100, "the rival draws another picture");
}

void bench_draw(void)
{
    stand s = set_up(true);
    double seconds[RUNNERS];
    race_frames(&s, MATRICES + 1, seconds);
    report_ratio("draw_speedup", seconds[OURS], seconds[MATRICES], (const char *)glGetString(GL_RENDERER),
                 "every matrix uploaded, unlit");

    static const epi_material white = {.color = {1, 1, 1, 1}, .unlit = true};
    set_model(&s, &white);
    s.picture.daylight.haze_distance = 0;
    race_frames(&s, POSES + 1, seconds);
    expect_same_picture(&s, matrix_frame);
    expect_same_picture(&s, pose_frame);
    report_ratio("draw_alike_speedup", seconds[OURS], seconds[MATRICES], "unlit too, for the same picture", "the same");
    report_ratio("draw_alike_vs_pose_buffer", seconds[OURS], seconds[POSES], "the same", "a pose buffer");
    take_down(&s);
}
