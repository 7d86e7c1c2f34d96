// Play: a simulation of its own beside the level that is edited, so stopping has nothing to put back.
#include "workbench.h"

static bool play_start(workbench *w)
{
    epi_error error;
    w->sim = sim_create(w->editor->level, NULL, &error);
    return workbench_check(w, w->sim != NULL, &error);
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
    .start = play_start,
    .press = play_press,
};
