// How a shot or a blast moves a body, or the pieces that it breaks it into.
#include "sim/break/break.h"

#define SLOWEST_TOPPLE 0.6 // rad/s
#define FOOT_DEPTH 0.01
#define FELLING_SPEED 2.5 // m/s that a cut can give to part of a static body, whose roots take the rest
#define SPLINTER_SPEED 24 // likewise for a piece that is shattered or chipped off
#define REBOUND_SPEED 6   // m/s of a splinter that comes back out of a body that can move
#define BLAST_AREA 1.0    // m² that take a blast's whole impulse
#define BLAST_WIND 40.0   // m/s, which nothing that a blast pushes can pass
#define BLAST_BREEZE 10.0 // m/s, up to which a body is pushed whatever its area
#define FLYING_SPEED 12.0 // m/s, past which pieces further from the hit share in the impulse
#define KNOCKED_OUT 1.0   // m/s, from which a piece that has a clear way out is not wedged by its neighbours

void sim_push_body(sim *s, const sim_body *body, vec impulse, vec at)
{
    physics_push(body->physics, VEC_ARRAY(impulse), VEC_ARRAY(at));
    sim_add_jolt(s, body, impulse);
}

vec sim_center_of(const sim_body *body)
{
    const physics_state state = physics_read_body(body->physics);
    if (body->motion != EPI_MOTION_STATIC)
        return vec_of(state.center);
    const epi_pose pose = from_physics_pose(state.pose);
    return pose_world_point(&pose, vec_of(body->mass.center));
}

vec sim_away_from(vec source, vec at, const sim_body *body)
{
    return vec_unit(vec_sub(vec_distance(at, source) > 1e-4 ? at : sim_center_of(body), source));
}

// A blast presses on the area that a body shows to it, so a leaf cannot take what would move a wall. What is capped
// in that way is pressed all over, and so nearer its middle.
static void push_by(sim *s, const sim_body *body, const sim_blow *blow, vec direction, double impulse, vec at)
{
    const double mass = body->mass.mass, asked = fabs(impulse);
    if (blow->cause == SIM_BLAST && body->motion == EPI_MOTION_DYNAMIC && asked > mass * BLAST_BREEZE) {
        const double area = sim_solid_area(&body->solid, vec_unrotate(sim_body_pose(body).rotation, direction));
        const double pressed = fabs(blow->impulse) * area / BLAST_AREA;
        const double most = fmax(pressed / (1 + pressed / (mass * BLAST_WIND)), mass * BLAST_BREEZE);
        const double fraction = fmin(most / asked, 1);
        impulse *= fraction;
        at = vec_mix(sim_center_of(body), at, fraction);
    }
    sim_push_body(s, body, vec_scale(direction, impulse), at);
}

// --- Toppling ---

// In its frame, which all the pieces of a cut share, along a direction of the world.
static double foot_height(const sim_body *piece, vec up)
{
    return -sim_solid_reach(&piece->solid, vec_unrotate(sim_body_pose(piece).rotation, vec_scale(up, -1)));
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
            if (vec_dot(point, up) < bottom + FOOT_DEPTH)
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

// Whether its top would be left standing by a cut across this axis.
static bool is_standing(const sim_body *body, vec axis)
{
    const physics_state state = physics_read_body(body->physics);
    return axis.y > SIM_UPRIGHT && vec_length(vec_of(state.velocity)) < 1 &&
           (body->motion != EPI_MOTION_DYNAMIC || body->source->gravity_factor > 0);
}

// --- Pieces ---

typedef struct shard {
    const sim_body *body;
    vec nearest; // to the hit
    double gap, weight;
} shard;

static GArray *list_shards(const sim *s, const GArray *ids, vec hit)
{
    GArray *shards = g_array_new(FALSE, FALSE, sizeof(shard));
    for (guint i = 0; i < ids->len; i++) {
        const sim_body *piece = sim_find(s, g_array_index(ids, sim_id, i));
        epi_gap gap;
        if (piece && piece->motion == EPI_MOTION_DYNAMIC &&
            epi_measure_gap(s->world, piece->core, VEC_ARRAY(hit), &gap) == EPI_OK && isfinite(gap.distance))
            g_array_append_vals(shards, &(shard){piece, vec_of(gap.point), gap.distance, 0}, 1);
    }
    return shards;
}

// Gives each its fraction of the impulse, by its mass and its nearness. A slight blow on a heavy wall goes to the
// few pieces at the hit, so that they fly, and a harder one spreads.
static void weigh_shards(GArray *shards, double impulse, double size)
{
    shard *first = (shard *)shards->data, *end = first + shards->len;
    double total = 0, nearest = INFINITY;
    for (const shard *next = first; next < end; next++)
        nearest = fmin(nearest, next->gap);
    for (int halvings = 8; halvings >= 0 && !(fabs(impulse) < FLYING_SPEED * total); halvings--) {
        const double radius = ldexp(size + 1e-3, -halvings);
        total = 0;
        for (shard *next = first; next < end; next++)
            total += next->weight = next->body->mass.mass / pow(1 + pow((next->gap - nearest) / radius, 2), 2);
    }
    for (shard *next = first; next < end; next++)
        next->weight /= total;
}

// Whether the rest of the body that it came from is in its way.
static bool is_backed(const sim *s, const sim_body *piece, vec direction)
{
    const vec from = sim_center_of(piece), to = vec_step(from, direction, vec_length(vec_of(piece->size)));
    return physics_ray_meets(s->physics, VEC_ARRAY(from), VEC_ARRAY(to), physics_is_kin, piece->physics);
}

static vec direction_for(const shard *piece, const sim_blow *blow)
{
    return blow->cause == SIM_BLAST ? sim_away_from(blow->source, piece->nearest, piece->body) : blow->direction;
}

// How a body stands up to a blow. One that is heavy hardly gives way.
typedef enum footing { LIGHT, HEAVY, ROOTED } footing;

// A piece that cannot go on, as in a rock's face, is thrown back out. Returns the impulse that the other pieces of a
// heavy body must then take, to keep its momentum.
static vec fling(sim *s, const shard *piece, const sim_blow *blow, footing stand)
{
    const double mass = piece->body->mass.mass;
    const vec onward = direction_for(piece, blow), back = vec_scale(blow->direction, -1);
    const vec at = vec_mix(piece->nearest, sim_center_of(piece->body), 0.5);
    const double impulse = fmin(blow->impulse * piece->weight, stand == ROOTED ? SPLINTER_SPEED * mass : INFINITY);
    const bool is_loose = impulse > KNOCKED_OUT * mass, is_stuck = is_loose && is_backed(s, piece->body, onward);
    const bool comes_out = is_stuck && stand != LIGHT && !is_backed(s, piece->body, back);
    if (is_loose && (!is_stuck || comes_out))
        physics_free_from_kin(piece->body->physics);
    if (comes_out && stand == HEAVY) {
        const vec rebound = vec_scale(back, fmin(impulse, REBOUND_SPEED * mass));
        sim_push_body(s, piece->body, rebound, at);
        return vec_sub(vec_scale(onward, impulse), rebound);
    }
    push_by(s, piece->body, blow, is_stuck && stand == ROOTED ? back : onward, impulse, at);
    return (vec){0};
}

static void fling_all(sim *s, const GArray *shards, const sim_blow *blow, footing stand)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    vec owed = {0};
    double mass = 0;
    for (guint i = 0; i < shards->len; i++) {
        const shard *piece = &g_array_index(shards, shard, i);
        const vec recoil = fling(s, piece, blow, stand);
        owed = vec_add(owed, recoil);
        if (vec_length(recoil) == 0) {
            g_ptr_array_add(rest, (gpointer)piece->body);
            mass += piece->body->mass.mass;
        }
    }
    for (guint i = 0; vec_length(owed) > 0 && i < rest->len; i++) {
        const sim_body *piece = rest->pdata[i];
        sim_push_body(s, piece, vec_scale(owed, piece->mass.mass / mass), sim_center_of(piece));
    }
}

void sim_deliver(sim *s, sim_body *body, const sim_blow *blow)
{
    const epi_level_break mode = sim_break_mode(body);
    if (mode == EPI_BREAK_NONE || (float)blow->impulse < body->source->strength) {
        push_by(s, body, blow, blow->direction, blow->impulse, blow->at);
        return;
    }
    const vec up = mode == EPI_BREAK_CUT ? sim_long_axis(body) : (vec){0};
    const bool standing = is_standing(body, up), rooted = body->motion == EPI_MOTION_STATIC;
    const footing stand = rooted ? ROOTED : blow->impulse < KNOCKED_OUT * body->mass.mass ? HEAVY : LIGHT;
    const double size = vec_length(vec_of(body->size));
    g_autoptr(GArray) ids = sim_break_by(s, body, blow);
    if (!ids) {
        push_by(s, body, blow, blow->direction, blow->impulse, blow->at);
        return;
    }
    const sim_body *top = standing ? sim_find(s, g_array_index(ids, sim_id, 1)) : NULL;
    const double cut = top ? foot_height(top, up) : INFINITY;
    g_autoptr(GArray) shards = list_shards(s, ids, blow->at);
    weigh_shards(shards, blow->impulse, size);
    if (mode == EPI_BREAK_SHATTER || mode == EPI_BREAK_CHIP) {
        fling_all(s, shards, blow, stand);
        return;
    }
    for (guint i = 0; i < shards->len; i++) {
        const shard *piece = &g_array_index(shards, shard, i);
        const bool topples = fabs(foot_height(piece->body, up) - cut) < FOOT_DEPTH;
        const double most = rooted ? FELLING_SPEED * piece->body->mass.mass : INFINITY;
        push_by(s, piece->body, blow, direction_for(piece, blow), fmin(blow->impulse * piece->weight, most),
                topples ? sim_center_of(piece->body) : piece->nearest);
        if (topples)
            topple(piece->body, up, blow->direction, rooted);
    }
}
