// Play: a simulation of its own beside the level that is edited, so stopping has nothing to put back.
#include "edit/visibility.h"
#include "workbench.h"

// The state is the level that is played, in which nothing is hidden.
static bool play_start(workbench *w)
{
    epi_error error;
    g_autoptr(epi_level) level = edit_whole_level(w->editor, &error);
    w->sim = level ? sim_create(level, NULL, &error) : NULL;
    if (!workbench_check(w, w->sim != NULL, &error))
        return false;
    *(epi_level **)w->state = g_steal_pointer(&level);
    w->scene_revision++;
    return true;
}

static void play_stop(workbench *w, void *state)
{
    g_clear_pointer(&w->sim, sim_destroy);
    epi_destroy_level(*(epi_level **)state);
    w->scene_revision++;
}

static void play_press(workbench *w)
{
    edit_ray ray = workbench_ray(w);
    sim_hit hit;
    sim_body_info body;
    if (!sim_cast_ray(w->sim, VEC_ARRAY(ray.from), ray.direction.raw, w->lens.camera.far, &hit) ||
        !sim_read_body(w->sim, hit.body, &body)) {
        workbench_say(w, "There is no body there");
        return;
    }
    if (w->pointer.shift) {
        g_autofree char *name = g_strdup(body.name);
        sim_shoot(w->sim, VEC_ARRAY(ray.from), ray.direction.raw, w->options.shot, NULL);
        workbench_say(w, sim_read_body(w->sim, hit.body, &body) ? "Shot %s" : "Shot %s, and it broke", name);
        return;
    }
    sim_knock(w->sim, VEC_ARRAY(ray.from), ray.direction.raw, NULL);
    workbench_say(w, "Hit %s", body.name);
}

const tool play_tool = {
    .hint = "Playing. Click to hit, Shift+click to shoot, Esc to stop",
    .state_size = sizeof(epi_level *),
    .start = play_start,
    .stop = play_stop,
    .press = play_press,
};
