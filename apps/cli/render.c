// `epiphyte render`: runs a level and draws it to PNG files, with no display.
#include "commands.h"
#include "level/level.h"
#include "math/frame.h"
#include "math/vector.h"
#include "options.h"
#include "output.h"
#include "run.h"
#include "view/offscreen.h"
#include "view/picture.h"
#include "view/view.h"

#include <epoxy/gl.h>
#include <inttypes.h>
#include <math.h>

enum { LARGEST_SIDE = 8192 };

typedef struct request {
    const char *level, *output, *camera_node;
    run_options run;
    uint32_t steps, size[2], frames, every;
    double eye[3], target[3], fov;
    bool has_eye, has_target, whole, as_window, json;
    int quality; // counted from low
    unsigned overlays;
} request;

typedef struct job {
    const request *request;
    level_run run;
    offscreen *context;
    view *view;
    camera camera;
} job;

static uint32_t last_step(const request *r)
{
    return r->steps + (r->frames > 0 ? (r->frames - 1) * r->every : 0);
}

// --- The camera ---

// False if no node has this name. One with a mesh does not count: the eye would be inside it.
static bool look_from_node(job *j, const char *name, bool cameras_only)
{
    for (uint32_t i = 0; i < epi_level_about(j->run.level)->node_count; i++) {
        const epi_level_node *node = epi_level_node_at(j->run.level, i);
        const epi_level_rider *rider = epi_level_rider_at(j->run.level, node->rider);
        const json_t *item = epi_document_item(epi_level_document(j->run.level), EPI_LIST_NODES, i);
        bool suits = cameras_only ? json_object_get(item, "camera") != NULL : !(rider && rider->model);
        if (node->used && strcmp(node->name, name) == 0 && suits) {
            double ahead[3];
            vec_store(transform_point(&node->world, (vec){0, 0, -1}), ahead);
            memcpy(j->camera.eye, node->world.position, sizeof j->camera.eye);
            camera_look_at(&j->camera, ahead);
            return true;
        }
    }
    return false;
}

// Whichever of the eye and the target is not given comes from framing the level.
static void frame_level(job *j)
{
    const request *r = j->request;
    double min[3], max[3], target[3];
    if (!view_world_bounds(sim_world(j->run.sim), min, max))
        for (int i = 0; i < 3; i++)
            min[i] = -(max[i] = 1);
    camera_turn(&j->camera, 0.45f, -0.38f);
    camera_frame(&j->camera, min, max, (float)r->size[0] / (float)r->size[1]);
    for (int i = 0; i < 3; i++)
        target[i] = r->has_target ? r->target[i] : (min[i] + max[i]) / 2;
    if (r->has_eye) {
        memcpy(j->camera.eye, r->eye, sizeof r->eye);
        double distance = vec_distance(vec_of(target), vec_of(r->eye));
        camera_turn(&j->camera, -j->camera.yaw, 0);
        j->camera.near = (float)CLAMP(distance / 50, 0.001, fmax(CAMERA_DEFAULTS.near, distance / 2000));
        j->camera.far += (float)distance;
    }
    camera_look_at(&j->camera, target);
}

static int aim_camera(job *j)
{
    const request *r = j->request;
    j->camera = CAMERA_DEFAULTS;
    j->camera.fov = (float)(r->fov * G_PI / 180);
    if (r->camera_node && !look_from_node(j, r->camera_node, false))
        return failure("%s: --camera: no camera or empty node is named \"%s\"; name one of the level's, or give --eye "
                       "and --target",
                       r->level, r->camera_node);
    if (!r->camera_node && (r->has_eye || r->has_target || r->whole || !look_from_node(j, "Start", true)))
        frame_level(j);
    return EXIT_DONE;
}

// --- Drawing ---

static uint32_t current_step(const job *j)
{
    return sim_read_stats(j->run.sim).step;
}

static int run_until(job *j, uint32_t step)
{
    int status = EXIT_DONE;
    while (status == EXIT_DONE && current_step(j) < step) {
        status = step_run(&j->run);
        view_follow_sim(j->view, NULL);
        print_progress("Rendering", (double)current_step(j) / (last_step(j->request) + 1.0));
    }
    return status;
}

static int draw(job *j)
{
    const request *r = j->request;
    view_frame frame = {j->camera,
                        (int)r->size[0],
                        (int)r->size[1],
                        1,
                        current_step(j) / 60.0,
                        .overlays = r->overlays,
                        .supersamples = !r->as_window};
    for (float done = 0; done < 1;)
        print_progress("Baking impostors", done = view_bake(j->view, &frame, 0.1));
    epi_error error;
    return view_draw(j->view, &frame, &error) ? EXIT_DONE : failure("%s: %s", r->level, error.message);
}

// Uploads and culls as a draw does, but spends no time on pixels.
static int rehearse(job *j)
{
    glEnable(GL_RASTERIZER_DISCARD);
    int status = draw(j);
    glDisable(GL_RASTERIZER_DISCARD);
    return status;
}

// Frame 7 of grove.png is grove-0007.png.
static char *frame_path(const request *r, uint32_t frame)
{
    if (r->frames == 0)
        return g_strdup(r->output);
    size_t stem = strlen(r->output);
    if (stem >= 4 && g_ascii_strcasecmp(r->output + stem - 4, ".png") == 0)
        stem -= 4;
    return g_strdup_printf("%.*s-%04u.png", (int)stem, r->output, frame);
}

// The step before the last frame is drawn too, so that the figures are those of a running game.
static int draw_frame(job *j, uint32_t frame)
{
    const request *r = j->request;
    uint32_t step = r->steps + frame * r->every;
    bool primed = step == last_step(r) && !(frame > 0 && r->every == 1);
    int status = run_until(j, primed && step > 0 ? step - 1 : step);
    if (status == EXIT_DONE && frame == 0)
        status = aim_camera(j);
    if (status == EXIT_DONE && primed)
        status = rehearse(j);
    if (status == EXIT_DONE)
        status = run_until(j, step);
    if (status == EXIT_DONE)
        status = draw(j);

    g_autofree char *path = frame_path(r, frame);
    epi_error error;
    if (status == EXIT_DONE && !picture_save_framebuffer((int)r->size[0], (int)r->size[1], path, &error))
        return failure("%s", error.message);
    return status;
}

static int report(const job *j)
{
    const request *r = j->request;
    epi_draw_stats stats = view_read_stats(j->view);
    if (r->json)
        return print_json(json_pack("{sIsIsIsIsI}", "passes", (json_int_t)stats.passes, "draw_calls",
                                    (json_int_t)stats.draw_calls, "drawn", (json_int_t)stats.drawn, "triangles",
                                    (json_int_t)stats.triangles, "uploaded_bytes", (json_int_t)stats.uploaded_bytes));
    g_autofree char *first = frame_path(r, 0), *last = frame_path(r, MAX(r->frames, 1) - 1);
    if (r->frames > 1)
        print_line("Wrote %s to %s", first, last);
    else
        print_line("Wrote %s", first);
    print_line("Drawn by %s", (const char *)glGetString(GL_RENDERER));
    print_line("%u decor drawn; passes: %u, draw calls: %u, triangles: %" PRIu64 ", bytes uploaded: %" PRIu64,
               stats.drawn, stats.passes, stats.draw_calls, stats.triangles, stats.uploaded_bytes);
    return EXIT_DONE;
}

static int render(job *j)
{
    const request *r = j->request;
    int status = start_run(&j->run, r->level, &r->run, last_step(r));
    if (status != EXIT_DONE)
        return status;
    epi_error error;
    j->context = offscreen_create((int)r->size[0], (int)r->size[1], &error);
    j->view = j->context ? view_create((epi_quality)(EPI_QUALITY_LOW + r->quality), &error) : NULL;
    if (!j->view)
        return failure("%s", error.message);
    view_show_sim(j->view, j->run.sim);
    view_follow_sim(j->view, NULL);
    if (r->steps > 0 && (status = aim_camera(j)) == EXIT_DONE)
        view_grow_cover(j->view, j->camera.eye);

    for (uint32_t frame = 0; frame < MAX(r->frames, 1) && status == EXIT_DONE; frame++)
        status = draw_frame(j, frame);
    print_progress("Rendering", 1);
    return status == EXIT_DONE ? report(j) : status;
}

int render_command(int argc, char **argv)
{
    const double far = 1e12;
    request r = {.run = RUN_DEFAULTS, .size = {1280, 720}, .every = 2, .fov = 55, .quality = 2};
    const cli_option options[] = {
        OUTPUT_OPTION(&r.output, "Write the picture to FILE, as a PNG"),
        {"steps", "N", "Run this many steps of 1/60 s first (0)", .count = &r.steps},
        {"size", "WxH", "The picture's size in pixels (1280x720)", .size = r.size, .min = 1, .max = LARGEST_SIDE},
        {"eye", "X,Y,Z", "Where the camera is", .vector = r.eye, .given = &r.has_eye, .min = -far, .max = far},
        {"target", "X,Y,Z", "What it looks at", .vector = r.target, .given = &r.has_target, .min = -far, .max = far},
        {"camera", "NODE", "Look along the -Z of this camera or empty node", .text = &r.camera_node},
        {"whole", NULL, "Frame the whole level, even if it has a camera named Start", .flag = &r.whole},
        {"fov", "DEGREES", "The vertical field of view (55)", .number = &r.fov, .min = 1, .max = 170},
        {"quality", "low|medium|high", "Shadows, light and anti-aliasing (high)", .choice = &r.quality},
        {"no-supersampling", NULL, "Take the window's 4 samples a pixel, not 16, which is quicker",
         .flag = &r.as_window},
        {"overlay", "colliders|links|bounds", "Show any of these, with commas between", .choices = &r.overlays},
        {"frames", "N", "Write N pictures, numbered as FILE-0000.png", .count = &r.frames, .min = 1, .max = 10000},
        {"every", "N", "Steps from one of those to the next (2)", .count = &r.every, .min = 1, .max = 100000},
        RUN_OPTIONS(&r.run),
        JSON_OPTION(&r.json),
        {0}};
    const cli_usage usage = {"Runs a level and draws it, with no display.\n"
                             "It frames the level, unless the options or a camera named Start in it give the view.",
                             options, .level = &r.level};
    int status;
    if (!read_arguments(&usage, argc, argv, &status))
        return status;
    if (r.camera_node && (r.has_eye || r.has_target || r.whole))
        return wrong_usage("--camera does not go with --eye, --target or --whole; leave one out");
    if (r.has_eye && r.has_target && r.eye[0] == r.target[0] && r.eye[1] == r.target[1] && r.eye[2] == r.target[2])
        return wrong_usage("--eye and --target are the same point; move one of them");
    if (last_step(&r) < r.steps)
        return wrong_usage("--steps, --frames and --every come to more than %u steps; use fewer", UINT32_MAX);

    job j = {.request = &r};
    status = render(&j);
    view_destroy(j.view);
    offscreen_destroy(j.context);
    clear_run(&j.run);
    return status;
}
