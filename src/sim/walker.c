// The walking character: a capsule that is swept up, along and down in each step.
#include "sim/state.h"

#define STEP_HEIGHT 0.4
#define SKIN 0.01
#define FLOOR_NORMAL_Y 0.64 // slopes up to 50 degrees
#define JUMP_SPEED 5.0
#define FASTEST_FALL 55.0
#define GROUND_ACCELERATION 60.0
#define AIR_ACCELERATION 15.0
#define PUSH_FORCE 600.0

typedef struct stride {
    physics_capsule capsule;
    physics_hit wall, floor; // their bodies are NULL where none was met
} stride;

// Moves as far as it can, to within its skin of what it meets. Returns false if it met nothing.
static bool advance(const sim *s, physics_capsule *capsule, d3 *motion, physics_hit *hit)
{
    const d3 from = d3_of(capsule->center);
    const double length = d3_length(*motion);
    const d3 direction = d3_unit(*motion);
    if (length < 1e-6 || !physics_sweep(s->physics, capsule, D3_ARRAY(d3_step(from, direction, length + SKIN)), hit)) {
        d3_put(d3_add(from, *motion), capsule->center);
        return false;
    }
    const double gone = fmax(hit->fraction * (length + SKIN) - SKIN, 0);
    d3_put(d3_step(from, direction, gone), capsule->center);
    *motion = d3_scale(direction, length - gone);
    return true;
}

// The capsule meets the edge of a step at a slant, so the surface just past that edge decides.
static bool is_floor(const sim *s, const physics_hit *hit)
{
    if (hit->normal[1] >= FLOOR_NORMAL_Y)
        return true;
    const d3 inward = d3_unit((d3){-hit->normal[0], 0, -hit->normal[2]});
    const d3 past = d3_step(d3_of(hit->point), inward, 0.03), up = {0, 0.06, 0};
    physics_hit top;
    return physics_cast_ray(s->physics, D3_ARRAY(d3_add(past, up)), D3_ARRAY(d3_sub(past, up)), &top) &&
           top.normal[1] >= FLOOR_NORMAL_Y;
}

static void slide(const sim *s, stride *move, d3 motion)
{
    physics_hit hit;
    for (int i = 0; i < 4 && advance(s, &move->capsule, &motion, &hit); i++) {
        d3 normal = d3_of(hit.normal);
        // What is too steep to stand on is a wall, or walking at it would climb it.
        if (normal.y < FLOOR_NORMAL_Y) {
            move->wall = hit;
            if (motion.y >= 0 && hypot(normal.x, normal.z) > 0.1)
                normal = d3_unit((d3){normal.x, 0, normal.z});
        }
        motion = d3_step(d3_flatten(motion, normal), normal, 1e-4);
    }
}

// Goes down by at most `depth` on to a floor. With none there, it stays where it is.
static bool land(const sim *s, stride *move, double depth, double highest)
{
    physics_capsule lowered = move->capsule;
    physics_hit hit;
    if (!advance(s, &lowered, &(d3){0, -depth, 0}, &hit) || hit.point[1] > highest || !is_floor(s, &hit))
        return false;
    move->capsule = lowered;
    move->floor = hit;
    return true;
}

static void walk_on_ground(const sim *s, stride *move, d3 motion)
{
    const double start = move->capsule.center[1], highest = start - SIM_WALKER_HEIGHT / 2 + STEP_HEIGHT;
    physics_hit ceiling;
    stride raised = *move;
    advance(s, &raised.capsule, &(d3){0, STEP_HEIGHT, 0}, &ceiling);
    slide(s, &raised, motion);
    if (land(s, &raised, raised.capsule.center[1] - start + STEP_HEIGHT, highest)) {
        *move = raised;
        return;
    }
    slide(s, move, motion);
    land(s, move, STEP_HEIGHT, INFINITY);
}

// Returns the vertical speed that is left.
static double fly(const sim *s, stride *move, d3 motion, double rise)
{
    physics_hit ceiling;
    slide(s, move, motion);
    d3 vertical = {0, rise * SIM_STEP_SECONDS, 0};
    if (rise > 0)
        return advance(s, &move->capsule, &vertical, &ceiling) ? 0 : rise;
    if (land(s, move, -vertical.y, INFINITY))
        return 0;
    const double before = move->capsule.center[1];
    slide(s, move, vertical);
    // Wedged between slopes too steep to stand on, it must still be able to jump out.
    if (before - move->capsule.center[1] < -vertical.y / 20)
        move->floor = move->wall;
    return move->floor.body ? 0 : rise;
}

static void nudge(sim *s, const physics_hit *wall, d3 velocity)
{
    const sim_body *body = sim_find(s, physics_body_user(wall->body));
    const d3 inward = d3_scale(d3_of(wall->normal), -1);
    const double closing = d3_dot(d3_sub(velocity, d3_of(physics_read_body(wall->body).velocity)), inward);
    const double impulse = fmin(body->mass.mass * closing / 4, PUSH_FORCE * SIM_STEP_SECONDS);
    if (closing > 0)
        physics_push(wall->body, D3_ARRAY(d3_scale(inward, impulse)), wall->point);
}

// How far the floor takes it along in a step.
static d3 drift(const physics_hit *floor)
{
    const physics_state state = physics_read_body(floor->body);
    const d3 arm = d3_sub(d3_of(floor->point), d3_of(state.center));
    const d3 velocity = d3_add(d3_of(state.velocity), d3_cross(d3_of(state.spin), arm));
    return d3_scale((d3){velocity.x, 0, velocity.z}, SIM_STEP_SECONDS);
}

void sim_walk(sim *s, sim_walker *walker, const float wish[3], bool jump)
{
    const d3 middle = {0, SIM_WALKER_HEIGHT / 2, 0}, wanted = {wish[0], 0, wish[2]};
    memcpy(walker->previous_feet, walker->feet, sizeof walker->feet);
    if (!d3_is_finite(wanted) || !d3_is_finite(d3_of(walker->feet)))
        return;
    stride move = {.capsule = {.radius = SIM_WALKER_RADIUS, .half_height = middle.y - SIM_WALKER_RADIUS}};
    d3_put(d3_add(d3_of(walker->feet), middle), move.capsule.center);
    for (int i = 0; i < 4 && physics_separate(s->physics, &move.capsule); i++)
        continue;

    d3 velocity = {walker->velocity[0], 0, walker->velocity[2]};
    const double most = (walker->on_ground ? GROUND_ACCELERATION : AIR_ACCELERATION) * SIM_STEP_SECONDS;
    velocity = d3_mix(velocity, wanted, fmin(most / fmax(d3_distance(velocity, wanted), 1e-9), 1));
    const d3 motion = d3_scale(velocity, SIM_STEP_SECONDS);
    if (walker->on_ground && !jump) {
        walk_on_ground(s, &move, motion);
    } else {
        const double rise = walker->on_ground ? JUMP_SPEED : walker->velocity[1];
        velocity.y = fly(s, &move, motion, fmax(rise - SIM_GRAVITY * SIM_STEP_SECONDS, -FASTEST_FALL));
    }
    if (move.wall.body)
        nudge(s, &move.wall, (d3){velocity.x, 0, velocity.z});
    if (move.floor.body)
        slide(s, &move, drift(&move.floor));

    walker->on_ground = move.floor.body != NULL;
    d3_store(velocity, walker->velocity);
    d3_put(d3_sub(d3_of(move.capsule.center), middle), walker->feet);
}
