// Pushes, shots and blasts.
#include "sim/state.h"

#define RAY_LENGTH 1e6
#define KNOCK_SPEED 4.0
#define HARDEST_KNOCK 150.0
#define SHUDDER_SPEED 1.5
#define SLOWEST_TOPPLE 0.6 // rad/s

// An impulse at a point of a body. A blast's spreads out from its source, and a shot's keeps its direction.
typedef struct strike {
    sim_id id;
    vec at, direction;
    double impulse;
    const vec *source;
} strike;

static void push(sim *s, const sim_body *body, vec impulse, vec at)
{
    physics_push(body->physics, VEC_ARRAY(impulse), VEC_ARRAY(at));
    sim_add_jolt(s, body, impulse);
}

static vec center_of(const sim_body *body)
{
    const physics_state state = physics_read_body(body->physics);
    if (body->motion != EPI_MOTION_STATIC)
        return vec_of(state.center);
    const epi_pose pose = from_physics_pose(state.pose);
    return pose_world_point(&pose, vec_of(body->mass.center));
}

void sim_push(sim *s, sim_id id, const float impulse[3], const double at[3])
{
    const sim_body *body = sim_find(s, id);
    if (body && vec_is_finite(vec_of_floats(impulse)) && (!at || vec_is_finite(vec_of(at))))
        push(s, body, vec_of_floats(impulse), at ? vec_of(at) : center_of(body));
}

// How far a piece's cut face reaches from its centre, in a direction along that face. All in its frame.
static double foot_reach(const sim_body *piece, vec up, vec forward)
{
    const double bottom = -sim_solid_reach(&piece->solid, vec_scale(up, -1));
    double reach = 0;
    for (uint32_t i = 0; i < piece->solid.count; i++) {
        const epi_part *part = &piece->solid.parts[i];
        for (size_t j = 0; j < part->point_count; j++) {
            const vec point =
                vec_add(vec_of_floats(part->position), vec_rotate(part->rotation, vec_of_floats(part->points + 3 * j)));
            if (vec_dot(point, up) < bottom + 0.01)
                reach = fmax(reach, vec_dot(vec_sub(point, vec_of(piece->mass.center)), forward));
        }
    }
    return reach;
}

// A tree's top is far too heavy for a shot to tip over, and would stand on its stump. So it is turned about the
// far edge of the cut with twice the energy that lifts its centre over that edge. Where the stump is not rooted,
// it gets the same angular momentum as spin alone, which keeps the pieces' momentum.
static void topple(const sim_body *top, vec up, vec direction, bool rooted)
{
    const physics_state state = physics_read_body(top->physics);
    const float *rotation = state.pose.rotation;
    const vec along = vec_flatten(direction, up), forward = vec_length(along) > 0.05 ? vec_unit(along) : vec_across(up);
    const vec axis = vec_cross(up, forward), local_up = vec_unrotate(rotation, up);
    const double height =
        vec_dot(vec_of(top->mass.center), local_up) + sim_solid_reach(&top->solid, vec_scale(local_up, -1));
    const double edge = foot_reach(top, local_up, vec_unrotate(rotation, forward));

    const vec principal = vec_unrotate(top->mass.axes, vec_unrotate(rotation, axis));
    const vec squares = {principal.x * principal.x, principal.y * principal.y, principal.z * principal.z};
    const double about_center = vec_dot(vec_of(top->mass.inertia), squares) / top->mass.mass;
    const double about_edge = about_center + height * height + edge * edge;
    const double rate = fmax(sqrt(4 * SIM_GRAVITY * (hypot(height, edge) - height) / about_edge), SLOWEST_TOPPLE);

    vec velocity = vec_of(state.velocity);
    if (rooted)
        velocity =
            vec_step(vec_step(velocity, forward, fmax(rate * height - vec_dot(velocity, forward), 0)), up, rate * edge);
    const vec spin = vec_step(vec_of(state.spin), axis, rooted ? rate : rate * about_edge / about_center);
    physics_set_velocity(top->physics, VEC_ARRAY(velocity), VEC_ARRAY(spin));
}

static vec away_from(vec source, vec at, const sim_body *body)
{
    return vec_unit(vec_sub(vec_distance(at, source) > 1e-4 ? at : center_of(body), source));
}

// The pieces that can move share the impulse by their mass and their nearness, so that they fly apart.
static void push_pieces(sim *s, const GArray *ids, const strike *hit, double size, const sim_body *toppling)
{
    g_autofree epi_gap *gaps = g_new0(epi_gap, ids->len);
    g_autofree double *weights = g_new0(double, ids->len);
    double total = 0;
    for (guint i = 0; i < ids->len; i++) {
        const sim_body *piece = sim_find(s, g_array_index(ids, sim_id, i));
        if (!piece || piece->motion != EPI_MOTION_DYNAMIC)
            continue;
        if (epi_measure_gap(s->world, piece->core, VEC_ARRAY(hit->at), &gaps[i]) == EPI_OK &&
            isfinite(gaps[i].distance))
            total += weights[i] = piece->mass.mass / (gaps[i].distance + size / 4 + 1e-3);
    }
    for (guint i = 0; i < ids->len; i++) {
        const sim_body *piece = sim_find(s, g_array_index(ids, sim_id, i));
        if (!piece || weights[i] == 0)
            continue;
        const vec at = vec_of(gaps[i].point),
                  direction = hit->source ? away_from(*hit->source, at, piece) : hit->direction;
        push(s, piece, vec_scale(direction, hit->impulse * weights[i] / total),
             piece == toppling ? center_of(piece) : at);
    }
}

// Whether its top would be left standing by a cut across this axis.
static bool is_standing(const sim_body *body, vec axis)
{
    const physics_state state = physics_read_body(body->physics);
    return sim_break_mode(body) == EPI_BREAK_CUT && axis.y > SIM_UPRIGHT && vec_length(vec_of(state.velocity)) < 1 &&
           (body->motion != EPI_MOTION_DYNAMIC || body->source->gravity_factor > 0);
}

static void deliver(sim *s, const strike *hit)
{
    sim_body *body = sim_find(s, hit->id);
    if (!body)
        return;
    if (sim_break_mode(body) == EPI_BREAK_NONE || (float)hit->impulse < body->source->strength) {
        push(s, body, vec_scale(hit->direction, hit->impulse), hit->at);
        return;
    }
    const vec up = sim_long_axis(body);
    const bool standing = is_standing(body, up), rooted = body->motion == EPI_MOTION_STATIC;
    const double size = vec_length(vec_of(body->size));
    g_autoptr(GArray) pieces = sim_break_at(s, body, hit->at, false);
    if (!pieces) {
        push(s, body, vec_scale(hit->direction, hit->impulse), hit->at);
        return;
    }
    const sim_body *top = standing ? sim_find(s, g_array_index(pieces, sim_id, 1)) : NULL;
    push_pieces(s, pieces, hit, size, top);
    if (top && top->motion == EPI_MOTION_DYNAMIC)
        topple(top, up, hit->direction, rooted);
}

bool sim_cast_ray(const sim *s, const double from[3], const float direction[3], double max_distance, sim_hit *hit)
{
    const vec along = vec_of_floats(direction);
    if (!vec_is_finite(vec_of(from)) || !vec_is_finite(along) || vec_length(along) == 0 || !(max_distance > 0))
        return false;
    const double length = fmin(max_distance, RAY_LENGTH);
    physics_hit found;
    if (!physics_cast_ray(s->physics, from, VEC_ARRAY(vec_step(vec_of(from), vec_unit(along), length)), &found))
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
    deliver(s, &(strike){found.body, vec_of(found.point), vec_unit(vec_of_floats(direction)), impulse, NULL});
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
    const vec along = vec_unit(vec_of_floats(direction));
    const double impulse = fmin(body->mass.mass * KNOCK_SPEED, HARDEST_KNOCK);
    push(s, body, vec_scale(along, impulse), vec_of(found.point));
    const bool gives = body->motion == EPI_MOTION_DYNAMIC && impulse / body->mass.mass >= SHUDDER_SPEED;
    const vec lag = vec_unit(vec_step((vec){0, -0.5, 0}, along, -1));
    for (guint i = 0; !gives && body->joints && i < body->joints->len; i++) {
        const sim_joint *joint = body->joints->pdata[i];
        const sim_body *other = sim_find(s, joint->bodies[joint->bodies[0] == body->id]);
        if (joint->physics && other)
            push(s, other, vec_scale(lag, fmin(other->mass.mass * SHUDDER_SPEED, HARDEST_KNOCK)), center_of(other));
    }
    return true;
}

static void list_strike(physics_body *body, void *strikes)
{
    g_array_append_vals(strikes, &(strike){.id = physics_body_user(body)}, 1);
}

static gint by_id(gconstpointer a, gconstpointer b)
{
    const sim_id first = ((const strike *)a)->id, second = ((const strike *)b)->id;
    return (first > second) - (first < second);
}

void sim_blast(sim *s, const double at[3], float radius, float impulse)
{
    const vec source = vec_of(at), extent = {radius, radius, radius};
    if (!vec_is_finite(source) || !isfinite(radius) || !isfinite(impulse) || radius <= 0)
        return;
    const sim_burst burst = {{at[0], at[1], at[2]}, radius, impulse};
    g_array_append_val(s->effects.blasts, burst);

    // Listed before any breaks, so that no piece is struck again, and in the same order with every broadphase.
    g_autoptr(GArray) strikes = g_array_new(FALSE, FALSE, sizeof(strike));
    physics_find_in_box(s->physics, VEC_ARRAY(vec_sub(source, extent)), VEC_ARRAY(vec_add(source, extent)), list_strike,
                        strikes);
    g_array_sort(strikes, by_id);
    for (guint i = 0; i < strikes->len; i++) {
        const sim_body *body = sim_find(s, g_array_index(strikes, strike, i).id);
        epi_gap gap;
        if (!body || epi_measure_gap(s->world, body->core, at, &gap) != EPI_OK || !(gap.distance < radius))
            continue;
        const vec nearest = vec_of(gap.point);
        deliver(s, &(strike){body->id, nearest, away_from(source, nearest, body), impulse * (1 - gap.distance / radius),
                             &source});
    }
}
