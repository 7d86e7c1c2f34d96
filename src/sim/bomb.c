// Thrown bombs. They fly along rays and have no rigid body, so the budget never refuses one.
#include "mesh/primitives.h"
#include "sim/copies.h"

#define BOMB_RADIUS 0.12f
#define FUSE_STEPS 180

static const epi_material IRON = {.color = {0.03f, 0.03f, 0.035f, 1}};

void sim_throw_bomb(sim *s, const double from[3], const float velocity[3], float radius, float impulse)
{
    sim_bomb bomb = {.position = vec_of(from),
                     .velocity = vec_of_floats(velocity),
                     .radius = radius,
                     .impulse = impulse,
                     .fuse = FUSE_STEPS};
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    vec_store(bomb.position, desc.pose.position);
    desc.user = EPI_NONE;
    if (!vec_is_finite(bomb.velocity) || epi_add_body(s->world, &desc, &bomb.core) != EPI_OK)
        return;
    if (!s->bomb_mesh)
        s->bomb_mesh = epi_mesh_sphere(BOMB_RADIUS, 12, &IRON);
    bomb.ball = epi_stage_add_surface(s->stage, bomb.core, s->bomb_mesh, EPI_NONE, NULL);
    g_array_append_val(s->bombs, bomb);
}

// False once it must go off.
static bool fly(sim *s, sim_bomb *bomb)
{
    bomb->velocity.y -= SIM_GRAVITY * SIM_STEP_SECONDS;
    const vec to = vec_step(bomb->position, bomb->velocity, SIM_STEP_SECONDS);
    physics_hit hit;
    if (sim_trace(s, bomb->position, to, &hit)) {
        bomb->position = vec_step(vec_of(hit.point), vec_of(hit.normal), BOMB_RADIUS);
        return false;
    }
    bomb->position = to;
    epi_move_bodies(s->world, &(epi_move){bomb->core, {{to.x, to.y, to.z}, {0, 0, 0, 1}}}, 1);
    return --bomb->fuse > 0;
}

void sim_step_bombs(sim *s)
{
    for (guint i = s->bombs->len; i-- > 0;) {
        if (fly(s, &g_array_index(s->bombs, sim_bomb, i)))
            continue;
        const sim_bomb bomb = g_array_index(s->bombs, sim_bomb, i);
        g_array_remove_index(s->bombs, i);
        if (!EPI_IS_NULL(bomb.ball))
            epi_stage_remove_surface(s->stage, bomb.ball);
        epi_remove_bodies(s->world, &bomb.core, 1);
        sim_blast(s, VEC_ARRAY(bomb.position), bomb.radius, bomb.impulse);
    }
}
