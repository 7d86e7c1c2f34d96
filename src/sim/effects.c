// What a renderer shows of a step: jolts, blasts, and the bodies that push grass aside.
#include "sim/state.h"

#define FAINTEST_JOLT 0.02 // m/s
#define SLOWEST_PUSHER 0.1
#define OLDEST_EFFECT 60 // steps
#define MOST_JOLTS 65536
#define MOST_SPHERES 6

static void empty(sim_effect_lists *lists)
{
    g_array_set_size(lists->jolts, 0);
    g_array_set_size(lists->blasts, 0);
}

void sim_add_jolt(sim *s, const sim_body *body, vec impulse)
{
    const double change = fmin(vec_length(impulse) / body->mass.mass, PHYSICS_MAX_SPEED);
    if (change < FAINTEST_JOLT || s->effects.jolts->len >= MOST_JOLTS)
        return;
    sim_jolt jolt = {.body = body->core};
    vec_store_canonical(vec_scale(vec_unit(impulse), change), jolt.velocity_change);
    g_array_append_val(s->effects.jolts, jolt);
}

void sim_age_effects(sim *s)
{
    if (++s->effects_age <= OLDEST_EFFECT)
        return;
    empty(&s->effects);
    s->effects_age = 0;
}

// A long body is a row of spheres.
static void add_pushers(sim *s, const sim_body *body)
{
    const physics_state state = physics_read_body(body->physics);
    const double *size = body->size;
    const int longest = size[0] > fmax(size[1], size[2]) ? 0 : size[1] >= size[2] ? 1 : 2;
    const double width = fmax(fmax(size[(longest + 1) % 3], size[(longest + 2) % 3]), 0.01);
    const int count = (int)fmin(fmax(round(size[longest] / width), 1), MOST_SPHERES);
    const vec axis = vec_rotate(state.pose.rotation, (vec){longest == 0, longest == 1, longest == 2});
    for (int i = 0; i < count; i++) {
        const vec arm = vec_scale(axis, size[longest] * ((i + 0.5) / count - 0.5));
        const vec velocity = vec_add(vec_of(state.velocity), vec_cross(vec_of(state.spin), arm));
        if (vec_length(velocity) < SLOWEST_PUSHER)
            continue;
        sim_pusher pusher = {.radius = (float)(fmax(width, size[longest] / count) / 2)};
        vec_store(vec_add(vec_of(state.center), arm), pusher.center);
        vec_store_canonical(velocity, pusher.velocity);
        g_array_append_val(s->pushers, pusher);
    }
}

sim_effects sim_take_effects(sim *s)
{
    const sim_effect_lists taken = s->effects;
    s->effects = s->taken_effects;
    s->taken_effects = taken;
    empty(&s->effects);
    s->effects_age = 0;

    g_array_set_size(s->pushers, 0);
    for (guint i = 0; i < s->moves->len; i++) {
        const sim_body *body = sim_find(s, sim_id_of(s, g_array_index(s->moves, epi_move, i).body));
        if (body)
            add_pushers(s, body);
    }
    return (sim_effects){(void *)taken.jolts->data, (void *)taken.blasts->data, (void *)s->pushers->data,
                         taken.jolts->len,          taken.blasts->len,          s->pushers->len};
}
