// `epiphyte play`: the sandbox's options, its loop, and what it reports at the end.
#include "author/scatter.h"
#include "commands.h"
#include "demo/demo.h"
#include "options.h"
#include "output.h"
#include "play/input.h"

typedef struct play_options {
    uint32_t size[2], frames;
    int quality; // from low, or -1
    double eye[3], target[3];
    bool has_eye, has_target, json;
} play_options;

static int report(const play_sandbox *sandbox, uint32_t frames, double seconds, bool json)
{
    const char *quality = view_quality_name(view_quality(sandbox->view));
    double rate = frames / seconds;
    if (!json) {
        print_line("%u frames at %.1f a second, with %s quality", frames, rate, quality);
        return EXIT_DONE;
    }
    sim_stats stats = sim_read_stats(sandbox->session.run.sim);
    const double *eye = sandbox->player.camera.eye;
    return print_json(json_pack("{sI sf ss sI sI sI s[fff]}", "frames", (json_int_t)frames, "frames_per_second", rate,
                                "quality", quality, "step", (json_int_t)stats.step, "bodies", (json_int_t)stats.bodies,
                                "breaks", (json_int_t)stats.breaks, "eye", eye[0], eye[1], eye[2]));
}

static void place_player(play_sandbox *sandbox, const play_options *options)
{
    player_start(&sandbox->player, sandbox->session.run.sim, (float)options->size[0] / (float)options->size[1]);
    if (options->has_eye)
        player_place(&sandbox->player, sandbox->session.run.sim, options->eye);
    if (options->has_target)
        camera_look_at(&sandbox->player.camera, options->target);
}

static int play(play_sandbox *sandbox, const play_options *options)
{
    epi_error error;
    epi_quality quality = (epi_quality)(EPI_QUALITY_LOW + options->quality);
    if (!session_load(&sandbox->session, &error) || !open_sandbox(sandbox, options->size, quality, &error))
        return failure("%s", error.message);
    place_player(sandbox, options);
    if (!sandbox->session.path)
        hud_hint(&sandbox->hud, "Left click a palm's frond to swing it.\nRight click a tree's trunk to fell it.");
    // The first frame compiles the shaders and uploads the level, so it is not timed.
    if (!sandbox_frame(sandbox, SIM_STEP_SECONDS, &error))
        return failure("%s", error.message);

    g_autoptr(GTimer) timer = g_timer_new();
    uint32_t frames = 0;
    double last = 0;
    do {
        double seconds = g_timer_elapsed(timer, NULL) - last;
        last += seconds;
        read_input(sandbox, seconds);
        if (!sandbox_frame(sandbox, seconds, &error))
            return failure("%s", error.message);
    } while (++frames != options->frames && !sandbox->quitting);
    return report(sandbox, frames, g_timer_elapsed(timer, NULL), options->json);
}

int play_command(int argc, char **argv)
{
    play_sandbox sandbox = {.session = {.options = RUN_DEFAULTS, .demo_decor = DEMO_TUFTS}};
    play_options options = {.size = {1280, 720}, .quality = -1};
    const cli_option table[] = {
        {"size", "WxH", "The window's size (1280x720)", .size = options.size, .min = 16, .max = 16384},
        {"quality", "low|medium|high", "The picture's quality (high, or low with no GPU)", .choice = &options.quality},
        {"eye", "X,Y,Z", "Start here", .vector = options.eye, .given = &options.has_eye},
        {"target", "X,Y,Z", "Start by looking at this point", .vector = options.target, .given = &options.has_target},
        {"paused", NULL, "Start paused", .flag = &sandbox.session.clock.paused},
        {"frames", "N", "Quit after this many frames", .count = &options.frames, .min = 1},
        {"decor", "N", "Tufts of grass in the demo level (200000)", .count = &sandbox.session.demo_decor,
         .max = EPI_MAX_SCATTER},
        RUN_OPTIONS(&sandbox.session.options),
        JSON_OPTION(&options.json),
        {0}};
    const cli_usage usage = {"Opens a level in the sandbox, or the demo level, and reloads it when its file changes.\n"
                             "The window lists the keys.",
                             table, &sandbox.session.path, .level_is_optional = true};
    int status;
    if (!read_arguments(&usage, argc, argv, &status))
        return status;
    status = play(&sandbox, &options);
    close_sandbox(&sandbox);
    return status;
}
