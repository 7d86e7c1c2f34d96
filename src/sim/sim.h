// A running level: its bodies in the physics engine, its decor in a core world, and what can be done
// to them. Points and directions are in world space, and impulses in newton seconds.
#ifndef EPI_SIM_SIM_H
#define EPI_SIM_SIM_H

#include <epiphyte/cover.h>
#include <epiphyte/level.h>
#include <glib.h>

#define SIM_STEP_SECONDS (1.0f / 60)
#define SIM_GRAVITY 9.81f

typedef struct sim sim;

// --- The simulation ---

typedef enum sim_broadphase { SIM_TREE, SIM_SWEEP16, SIM_SWEEP32 } sim_broadphase;

// Zeroed options are the defaults.
typedef struct sim_options {
    sim_broadphase broadphase;
    uint32_t max_bodies; // the budget. 0: the broadphase's default
    bool keep_history;   // remember every break and what it did to decor, for sim/report.h
} sim_options;

// Makes a stage of its own. The level must outlive the sim. `options` may be NULL.
sim *sim_create(const epi_level *level, const sim_options *options, epi_error *error);
void sim_destroy(sim *s);

// Kinds come and go in the stage as things break.
epi_stage *sim_stage(const sim *s);
epi_world *sim_world(const sim *s);

// Advances by SIM_STEP_SECONDS, and reports the bodies that moved to the core world.
void sim_step(sim *s);

typedef struct sim_stats {
    uint32_t step;                      // how many are done
    uint32_t bodies, awake, max_bodies; // `awake` counts moving bodies that are not asleep
    uint32_t joints, breaks, dormant;
    double physics_seconds, follow_seconds; // of the last step: the engine, and its poses going to the core
} sim_stats;

sim_stats sim_read_stats(const sim *s);

// The oldest warning not yet taken, or NULL. The text lasts until the next call. What the budget has
// refused comes last, as one warning with the count. The second call leaves that to add up.
const char *sim_take_warning(sim *s);
const char *sim_take_urgent_warning(sim *s);

// --- Bodies ---

// Counts from 0 in the level's order, then in the order that pieces are made and copies wake. Never used twice.
typedef uint32_t sim_id;
#define SIM_NO_BODY UINT32_MAX

typedef struct sim_body_info {
    sim_id id;
    const char *name;
    uint32_t node; // in the glTF document; a cut or shattered piece has its parent's
    uint32_t copy; // that it is a part of, or EPI_NONE
    epi_level_motion motion;
    bool asleep, breakable;
    epi_body body; // in the core world, which also has its previous pose
    epi_pose pose; // the node's frame
    double center[3];
    float mass, velocity[3], spin[3]; // at the centre of mass
    const epi_part *colliders;        // in the body's frame; a hull has its triangles too
    uint32_t collider_count;
} sim_body_info;

// One more than the largest id so far.
sim_id sim_id_limit(const sim *s);

// False if the body is gone. Pointers last for as long as the body does.
bool sim_read_body(const sim *s, sim_id id, sim_body_info *info);

// SIM_NO_BODY if it is gone or null.
sim_id sim_id_of(const sim *s, epi_body body);

typedef struct sim_hit {
    sim_id body; // SIM_NO_BODY for a copy that the budget leaves dormant
    double point[3], distance;
    float normal[3];
} sim_hit;

// The first body on a ray, which wakes if it is a dormant copy's. Other decor is never in the way. `direction` may
// have any length but zero.
bool sim_cast_ray(sim *s, const double from[3], const float direction[3], double max_distance, sim_hit *hit);

// --- Actions ---
// Each takes effect at once, and does nothing with a body that is gone or a number that is not finite.

// Breaks nothing. `at` NULL is the centre of mass.
void sim_push(sim *s, sim_id id, const float impulse[3], const double at[3]);

// Gives its impulse to the first body on the ray, breaking it if that reaches its strength. False if
// it met none. `hit` may be NULL.
bool sim_shoot(sim *s, const double from[3], const float direction[3], float impulse, sim_hit *hit);

// The impulse falls linearly with a body's gap, to zero at the radius. A light body is pushed by less.
// Cover is cleared within half of the radius.
void sim_blast(sim *s, const double at[3], float radius, float impulse);

// These ignore strength and add no impulse. False if the body stays whole, with a warning of why.
bool sim_cut(sim *s, sim_id id, const double at[3], const float normal[3]);
bool sim_break(sim *s, sim_id id);
bool sim_remove(sim *s, sim_id id);

// Clears cover for good: that of the nodes with this name, or with NULL all. False if the sphere holds too much.
bool sim_clear(sim *s, const double at[3], float radius, const char *name);

// An array of epi_plant, of those whose origins are in the sphere. NULL if it holds too many.
GArray *sim_find_plants(const sim *s, const double at[3], double radius);

// --- The player ---

// A blow of the hand on the first body on a ray: it breaks nothing, and suits the body's mass. What is
// jointed to a body too heavy to move shudders. False if it met none. `hit` may be NULL.
bool sim_knock(sim *s, const double from[3], const float direction[3], sim_hit *hit);

// A small drawn ball that blasts when it first meets a body, or after three seconds.
void sim_throw_bomb(sim *s, const double from[3], const float velocity[3], float radius, float impulse);

// Holds a dynamic body by a point of it, letting go of any other. False if it is not dynamic.
bool sim_grab(sim *s, sim_id id, const double at[3]);
// Pulls the held point towards `to` in every step from now. False if nothing is held any more.
bool sim_drag(sim *s, const double to[3]);
void sim_release(sim *s);

#define SIM_WALKER_HEIGHT 1.8f
#define SIM_WALKER_RADIUS 0.3f
#define SIM_WALKER_EYE 1.65f

// An upright capsule that slides along bodies, climbs steps and nudges what is light. It is no body,
// so shots and the budget ignore it. To place it, zero it and set both positions.
typedef struct sim_walker {
    double feet[3], previous_feet[3]; // interpolate between them to draw
    float velocity[3];
    bool on_ground;
} sim_walker;

// Moves a walker by one step; call it once after each sim_step. `wish` is the velocity that the player
// asks for, of which Y is ignored.
void sim_walk(sim *s, sim_walker *walker, const float wish[3], bool jump);

// --- What a renderer shows ---

// A body was hit or landed. For a static body, the change is what the impulse would have given it.
typedef struct sim_jolt {
    epi_body body;
    float velocity_change[3];
} sim_jolt;

typedef struct sim_burst {
    double at[3];
    float radius, impulse;
} sim_burst;

// A moving body, as a sphere that pushes grass aside.
typedef struct sim_pusher {
    double center[3];
    float radius, velocity[3];
} sim_pusher;

typedef struct sim_effects {
    const sim_jolt *jolts; // the body may have broken since
    const sim_burst *blasts;
    const sim_pusher *pushers; // as of the last step
    uint32_t jolt_count, blast_count, pusher_count;
} sim_effects;

// The jolts and blasts since the last call, from steps and actions alike. Those not taken within a
// second of steps are dropped. The arrays last until the next call on this sim that is not const.
sim_effects sim_take_effects(sim *s);

#endif
