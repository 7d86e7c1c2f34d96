// The sandbox: a window on a running level, and a player in it.
#include "sandbox.h"

#include "input.h"
#include "view/picture.h"

static char *describe_modes(const play_sandbox *sandbox)
{
    GString *modes = g_string_new(NULL);
    if (sandbox->session.clock.paused)
        g_string_append(modes, ", paused");
    if (sandbox->session.clock.slow)
        g_string_append(modes, ", slow motion");
    if (sandbox->player.flying)
        g_string_append(modes, ", flying");
    if (!SDL_GetRelativeMouseMode())
        g_string_append(modes, ", click to look around");
    return g_string_free(g_string_erase(modes, 0, modes->len > 0 ? 2 : 0), FALSE);
}

static void update_title(play_sandbox *sandbox)
{
    g_autofree char *file = g_path_get_basename(epi_level_about(sandbox->session.run.level)->name);
    g_autofree char *name = epi_printable(file), *modes = describe_modes(sandbox);
    g_autofree char *title = g_strdup_printf(modes[0] ? "%s - Epiphyte (%s)" : "%s - Epiphyte", name, modes);
    if (strcmp(title, SDL_GetWindowTitle(sandbox->window)) != 0)
        SDL_SetWindowTitle(sandbox->window, title);
}

static bool open_window(play_sandbox *sandbox, const uint32_t size[2])
{
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    // With no display, SDL would go on to its drivers that show nothing.
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "x11,wayland", SDL_HINT_DEFAULT);
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
    sandbox->window =
        SDL_CreateWindow("Epiphyte", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)size[0], (int)size[1],
                         SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    sandbox->context = sandbox->window ? SDL_GL_CreateContext(sandbox->window) : NULL;
    return sandbox->context != NULL;
}

bool open_sandbox(play_sandbox *sandbox, const uint32_t size[2], epi_quality quality, epi_error *error)
{
    if (!open_window(sandbox, size))
        return EPI_FAIL(error, "cannot open an OpenGL 3.3 window: %s; `epiphyte render` draws with no display",
                        SDL_GetError());
    SDL_GL_SetSwapInterval(1);
    // Otherwise an input method takes the letter keys.
    SDL_StopTextInput();
    SDL_SetRelativeMouseMode(SDL_TRUE);
    if (!(sandbox->view = view_create(quality, error)))
        return false;
    view_show_sim(sandbox->view, sandbox->session.run.sim);
    return true;
}

void close_sandbox(play_sandbox *sandbox)
{
    g_clear_pointer(&sandbox->view, view_destroy);
    g_clear_pointer(&sandbox->context, SDL_GL_DeleteContext);
    g_clear_pointer(&sandbox->window, SDL_DestroyWindow);
    SDL_Quit();
    clear_session(&sandbox->session);
    clear_hud(&sandbox->hud);
}

static void start_again(play_sandbox *sandbox, bool (*start)(play_session *, epi_error *), const char *done)
{
    epi_error error;
    if (!start(&sandbox->session, &error)) {
        g_autofree char *problem = g_strdup_printf("%s (the old level goes on)", error.message);
        hud_set_problem(&sandbox->hud, problem);
        return;
    }
    view_show_sim(sandbox->view, sandbox->session.run.sim);
    player_release(&sandbox->player, sandbox->session.run.sim);
    if (start == session_load)
        hud_set_problem(&sandbox->hud, NULL);
    hud_say(&sandbox->hud, "%s", done);
}

void sandbox_reset(play_sandbox *sandbox)
{
    start_again(sandbox, session_reset, "Reset the level");
}

static void step(void *user)
{
    play_sandbox *sandbox = user;
    level_run *run = &sandbox->session.run;
    sim_step(run->sim);
    sim_stats stats = sim_read_stats(run->sim);
    sandbox->hud.times.stages[STAGE_PHYSICS] += stats.physics_seconds;
    sandbox->hud.times.stages[STAGE_FOLLOW] += stats.follow_seconds;

    epi_error error;
    if (!sim_script_run_due(run->script, run->sim, &error))
        hud_set_problem(&sandbox->hud, error.message);
    // In a pause the keys fly the camera, and the walker stays behind.
    player_step(&sandbox->player, run->sim, sandbox->session.clock.paused ? &(player_wish){0} : &sandbox->wish);
    view_follow_sim(sandbox->view, sandbox->player.flying ? NULL : sandbox->player.walker.feet);
}

static void save_screenshot(play_sandbox *sandbox, const view_frame *frame)
{
    char name[32];
    for (unsigned number = 1; number == 1 || g_file_test(name, G_FILE_TEST_EXISTS); number++)
        g_snprintf(name, sizeof name, "epiphyte-%03u.png", number);
    epi_error error;
    if (picture_save_framebuffer(frame->width, frame->height, name, &error)) {
        g_autofree char *path = g_canonicalize_filename(name, NULL);
        hud_say(&sandbox->hud, "Saved %s", path);
    } else {
        hud_say(&sandbox->hud, "%s", error.message);
    }
}

static void sketch_hud(play_sandbox *sandbox, const view_frame *frame)
{
    int points;
    SDL_GetWindowSize(sandbox->window, &points, NULL);
    g_autofree char *modes = describe_modes(sandbox);
    hud_state state = {input_keys, modes, NULL, frame->width, frame->height, (float)frame->width / (float)points};
    sim_hit hit;
    sim_body_info body;
    if (player_aim(&sandbox->player, sandbox->session.run.sim, &hit, &body))
        state.target = &body;
    hud_draw(&sandbox->hud, view_sketch(sandbox->view), &state);
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool draw(play_sandbox *sandbox, epi_error *error)
{
    view_frame frame = {.camera = sandbox->player.camera, .overlays = sandbox->overlays};
    step_clock_show(&sandbox->session.clock, sandbox->session.run.sim, &frame);
    SDL_GL_GetDrawableSize(sandbox->window, &frame.width, &frame.height);
    if (sandbox->wants_screenshot) {
        sandbox->wants_screenshot = false;
        if (!view_draw(sandbox->view, &frame, error))
            return false;
        save_screenshot(sandbox, &frame);
    }
    sketch_hud(sandbox, &frame);
    frame.bakes = true;
    if (!view_draw(sandbox->view, &frame, error))
        return false;
    gint64 start = g_get_monotonic_time();
    SDL_GL_SwapWindow(sandbox->window);
    sandbox->hud.times.stages[STAGE_PRESENT] += seconds_since(start);
    return true;
}

bool sandbox_frame(play_sandbox *sandbox, double seconds, epi_error *error)
{
    gint64 start = g_get_monotonic_time();
    play_session *session = &sandbox->session;
    if (watch_saw_change(&session->watch))
        start_again(sandbox, session_load, "Reloaded the level");

    step_clock_run(&session->clock, seconds, step, sandbox);
    for (unsigned i = 0; i < sandbox->steps_asked; i++)
        step(sandbox);
    if (sandbox->steps_asked > 0)
        hud_say(&sandbox->hud, "Step %u", sim_read_stats(session->run.sim).step);
    sandbox->steps_asked = 0;
    for (const char *warning; (warning = sim_take_warning(session->run.sim));)
        hud_say(&sandbox->hud, "%s", warning);

    player_move_camera(&sandbox->player, &sandbox->wish, MIN(seconds, 0.25), step_clock_alpha(&session->clock),
                       session->clock.paused);
    update_title(sandbox);
    if (SDL_GetWindowFlags(sandbox->window) & SDL_WINDOW_MINIMIZED)
        SDL_Delay(15);
    else if (!draw(sandbox, error))
        return false;
    hud_count_frame(&sandbox->hud, seconds_since(start), sandbox->view, session->run.sim);
    return true;
}
