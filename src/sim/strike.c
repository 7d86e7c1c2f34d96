// Pushes, shots and blasts.
#include "sim/break/break.h"
#include "sim/copies.h"

#define RAY_LENGTH 1e6
#define KNOCK_SPEED 4.0
#define HARDEST_KNOCK 150.0
#define SHUDDER_SPEED 1.5

void sim_push(sim *s, sim_id id, const float impulse[3], const double at[3])
{
    const sim_body *body = sim_find(s, id);
    if (body && vec_is_finite(vec_of_floats(impulse)) && (!at || vec_is_finite(vec_of(at))))
        sim_push_body(s, body, vec_of_floats(impulse), at ? vec_of(at) : sim_center_of(body));
}

bool sim_cast_ray(sim *s, const double from[3], const float direction[3], double max_distance, sim_hit *hit)
{
    const vec along = vec_of_floats(direction);
    if (!vec_is_finite(vec_of(from)) || !vec_is_finite(along) || vec_length(along) == 0 || !(max_distance > 0))
        return false;
    const double length = fmin(max_distance, RAY_LENGTH);
    physics_hit found;
    if (!sim_trace(s, vec_of(from), vec_step(vec_of(from), vec_unit(along), length), &found))
        return false;
    *hit = (sim_hit){.body = physics_body_user(found.body), .distance = found.fraction * length};
    vec_store(vec_of(found.point), hit->point);
    vec_store_canonical(vec_of(found.normal), hit->normal);
    return true;
}

bool sim_shoot(sim *s, const double from[3], const float direction[3], float impulse, sim_hit *hit)
{
    sim_hit found;
    if (!isfinite(impulse) || !sim_cast_ray(s, from, direction, RAY_LENGTH, &found))
        return false;
    if (hit)
        *hit = found;
    if (found.body != SIM_NO_BODY)
        sim_deliver(s, sim_find(s, found.body),
                    &(sim_blow){SIM_SHOT, vec_of(found.point), vec_unit(vec_of_floats(direction)), .impulse = impulse});
    return true;
}

bool sim_knock(sim *s, const double from[3], const float direction[3], sim_hit *hit)
{
    sim_hit found;
    if (!sim_cast_ray(s, from, direction, RAY_LENGTH, &found))
        return false;
    if (hit)
        *hit = found;
    const sim_body *body = sim_find(s, found.body);
    if (!body)
        return true;
    const vec along = vec_unit(vec_of_floats(direction));
    const double impulse = fmin(body->mass.mass * KNOCK_SPEED, HARDEST_KNOCK);
    sim_push_body(s, body, vec_scale(along, impulse), vec_of(found.point));
    const bool gives = body->motion == EPI_MOTION_DYNAMIC && impulse / body->mass.mass >= SHUDDER_SPEED;
    const vec lag = vec_unit(vec_step((vec){0, -0.5, 0}, along, -1));
    for (guint i = 0; !gives && body->joints && i < body->joints->len; i++) {
        const sim_joint *joint = body->joints->pdata[i];
        const sim_body *other = sim_find(s, joint->bodies[joint->bodies[0] == body->id]);
        if (joint->physics && other)
            sim_push_body(s, other, vec_scale(lag, fmin(other->mass.mass * SHUDDER_SPEED, HARDEST_KNOCK)),
                          sim_center_of(other));
    }
    return true;
}

static void blast_bodies(sim *s, const sim_burst *burst, const GArray *ids)
{
    const vec source = vec_of(burst->at);
    for (guint i = 0; i < ids->len; i++) {
        sim_body *body = sim_find(s, g_array_index(ids, sim_id, i));
        epi_gap gap;
        if (!body || epi_measure_gap(s->world, body->core, burst->at, &gap) != EPI_OK ||
            !(gap.distance < burst->radius))
            continue;
        const vec nearest = vec_of(gap.point);
        sim_deliver(s, body,
                    &(sim_blow){SIM_BLAST, nearest, sim_away_from(source, nearest, body), source,
                                burst->impulse * (1 - gap.distance / burst->radius)});
    }
}

// One at a time and the nearest first, so that the budget goes to those that the blast fells.
static void blast_copies(sim *s, const sim_burst *burst, const GArray *copies)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(sim_id));
    for (guint i = 0; i < copies->len; i++) {
        sim_site *site = sim_wake(s, g_array_index(copies, uint32_t, i));
        if (!site)
            continue;
        g_array_set_size(ids, 0);
        for (uint32_t k = 0; k < epi_level_about(site->level)->body_count; k++)
            if (sim_find(s, sim_id_in(site, k)))
                g_array_append_vals(ids, &(sim_id){sim_id_in(site, k)}, 1);
        blast_bodies(s, burst, ids);
        sim_leave_site(s, site);
    }
}

void sim_blast(sim *s, const double at[3], float radius, float impulse)
{
    const vec source = vec_of(at), extent = {radius, radius, radius};
    if (!vec_is_finite(source) || !isfinite(radius) || !isfinite(impulse) || radius <= 0)
        return;
    const sim_burst burst = {{at[0], at[1], at[2]}, radius, impulse};
    g_array_append_val(s->effects.blasts, burst);
    if (!sim_clear(s, at, radius / 2, NULL))
        sim_warn(s, "a blast of %g m reaches too much cover, and leaves it", radius);

    // Listed before any breaks, so that no piece is struck again.
    g_autoptr(GArray) dormant = sim_list_dormant(s, source, radius);
    g_autoptr(GArray) ids = sim_find_in_box(s, vec_sub(source, extent), vec_add(source, extent));
    blast_bodies(s, &burst, ids);
    blast_copies(s, &burst, dormant);
}
