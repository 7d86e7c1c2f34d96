// The walking character: a capsule that is swept up, along and down in each step.
#include "sim/copies.h"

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
static bool advance(const sim *s, physics_capsule *capsule, vec *motion, physics_hit *hit)
{
    const vec from = vec_of(capsule->center);
    const double length = vec_length(*motion);
    const vec direction = vec_unit(*motion);
    if (length < 1e-6 ||
        !physics_sweep(s->physics, capsule, VEC_ARRAY(vec_step(from, direction, length + SKIN)), hit)) {
        vec_store(vec_add(from, *motion), capsule->center);
        return false;
    }
    const double gone = fmax(hit->fraction * (length + SKIN) - SKIN, 0);
    vec_store(vec_step(from, direction, gone), capsule->center);
    *motion = vec_scale(direction, length - gone);
    return true;
}

// The capsule meets the edge of a step at a slant, so the surface just past that edge decides.
static bool is_floor(const sim *s, const physics_hit *hit)
{
    if (hit->normal[1] >= FLOOR_NORMAL_Y)
        return true;
    const vec inward = vec_unit((vec){-hit->normal[0], 0, -hit->normal[2]});
    const vec past = vec_step(vec_of(hit->point), inward, 0.03), up = {0, 0.06, 0};
    physics_hit top;
    return physics_cast_ray(s->physics, VEC_ARRAY(vec_add(past, up)), VEC_ARRAY(vec_sub(past, up)), &top) &&
           top.normal[1] >= FLOOR_NORMAL_Y;
}

static void slide(const sim *s, stride *move, vec motion)
{
    physics_hit hit;
    for (int i = 0; i < 4 && advance(s, &move->capsule, &motion, &hit); i++) {
        vec normal = vec_of(hit.normal);
        // What is too steep to stand on is a wall, or walking at it would climb it.
        if (normal.y < FLOOR_NORMAL_Y) {
            move->wall = hit;
            if (motion.y >= 0 && hypot(normal.x, normal.z) > 0.1)
                normal = vec_unit((vec){normal.x, 0, normal.z});
        }
        motion = vec_step(vec_flatten(motion, normal), normal, 1e-4);
    }
}

// Goes down by at most `depth` on to a floor. With none there, it stays where it is.
static bool land(const sim *s, stride *move, double depth, double highest)
{
    physics_capsule lowered = move->capsule;
    physics_hit hit;
    if (!advance(s, &lowered, &(vec){0, -depth, 0}, &hit) || hit.point[1] > highest || !is_floor(s, &hit))
        return false;
    move->capsule = lowered;
    move->floor = hit;
    return true;
}

static void walk_on_ground(const sim *s, stride *move, vec motion)
{
    const double start = move->capsule.center[1], highest = start - SIM_WALKER_HEIGHT / 2 + STEP_HEIGHT;
    physics_hit ceiling;
    stride raised = *move;
    advance(s, &raised.capsule, &(vec){0, STEP_HEIGHT, 0}, &ceiling);
    slide(s, &raised, motion);
    if (land(s, &raised, raised.capsule.center[1] - start + STEP_HEIGHT, highest)) {
        *move = raised;
        return;
    }
    slide(s, move, motion);
    land(s, move, STEP_HEIGHT, INFINITY);
}

// Returns the vertical speed that is left.
static double fly(const sim *s, stride *move, vec motion, double rise)
{
    physics_hit ceiling;
    slide(s, move, motion);
    vec vertical = {0, rise * SIM_STEP_SECONDS, 0};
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

static void nudge(sim *s, const physics_hit *wall, vec velocity)
{
    const sim_body *body = sim_find(s, physics_body_user(wall->body));
    if (!body)
        return;
    const vec inward = vec_scale(vec_of(wall->normal), -1);
    const double closing = vec_dot(vec_sub(velocity, vec_of(physics_read_body(wall->body).velocity)), inward);
    const double impulse = fmin(body->mass.mass * closing / 4, PUSH_FORCE * SIM_STEP_SECONDS);
    if (closing > 0)
        physics_push(wall->body, VEC_ARRAY(vec_scale(inward, impulse)), wall->point);
}

// How far the floor takes it along in a step.
static vec drift(const physics_hit *floor)
{
    const physics_state state = physics_read_body(floor->body);
    const vec arm = vec_sub(vec_of(floor->point), vec_of(state.center));
    const vec velocity = vec_add(vec_of(state.velocity), vec_cross(vec_of(state.spin), arm));
    return vec_scale((vec){velocity.x, 0, velocity.z}, SIM_STEP_SECONDS);
}

void sim_walk(sim *s, sim_walker *walker, const float wish[3], bool jump)
{
    const vec middle = {0, SIM_WALKER_HEIGHT / 2, 0}, wanted = {wish[0], 0, wish[2]};
    memcpy(walker->previous_feet, walker->feet, sizeof walker->feet);
    if (!vec_is_finite(wanted) || !vec_is_finite(vec_of(walker->feet)))
        return;
    stride move = {.capsule = {.radius = SIM_WALKER_RADIUS, .half_height = middle.y - SIM_WALKER_RADIUS}};
    vec_store(vec_add(vec_of(walker->feet), middle), move.capsule.center);
    const double speed = vec_length(vec_of_floats(walker->velocity)) + JUMP_SPEED;
    const vec reach = vec_step(middle, (vec){1, 1, 1}, 2 * STEP_HEIGHT + speed * SIM_STEP_SECONDS);
    const vec center = vec_of(move.capsule.center);
    sim_wake_within(s, &(epi_bounds){vec_sub(center, reach), vec_add(center, reach)}, true);
    for (int i = 0; i < 4 && physics_separate(s->physics, &move.capsule); i++)
        continue;

    vec velocity = {walker->velocity[0], 0, walker->velocity[2]};
    const double most = (walker->on_ground ? GROUND_ACCELERATION : AIR_ACCELERATION) * SIM_STEP_SECONDS;
    velocity = vec_mix(velocity, wanted, fmin(most / fmax(vec_distance(velocity, wanted), 1e-9), 1));
    const vec motion = vec_scale(velocity, SIM_STEP_SECONDS);
    if (walker->on_ground && !jump) {
        walk_on_ground(s, &move, motion);
    } else {
        const double rise = walker->on_ground ? JUMP_SPEED : walker->velocity[1];
        velocity.y = fly(s, &move, motion, fmax(rise - SIM_GRAVITY * SIM_STEP_SECONDS, -FASTEST_FALL));
    }
    if (move.wall.body)
        nudge(s, &move.wall, (vec){velocity.x, 0, velocity.z});
    if (move.floor.body)
        slide(s, &move, drift(&move.floor));

    walker->on_ground = move.floor.body != NULL;
    vec_store_canonical(velocity, walker->velocity);
    vec_store(vec_sub(vec_of(move.capsule.center), middle), walker->feet);
}
