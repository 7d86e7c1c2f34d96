// Rigid bodies, joints and queries: all that the project asks of a physics engine. It knows no decor.
// Units are SI, quaternions are xyzw, and every number passed in must be finite unless it says otherwise.
#ifndef EPI_PHYSICS_PHYSICS_H
#define EPI_PHYSICS_PHYSICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct physics physics;
typedef struct physics_body physics_body;
typedef struct physics_joint physics_joint;

typedef struct physics_pose {
    double position[3];
    float rotation[4];
} physics_pose;

// --- The world ---

typedef enum physics_broadphase { PHYSICS_TREE, PHYSICS_SWEEP16, PHYSICS_SWEEP32 } physics_broadphase;

#define PHYSICS_SWEEP16_BODIES 32767u
#define PHYSICS_MAX_SPEED 1000.0 // m/s
#define PHYSICS_MAX_SPIN 100.0   // rad/s

typedef struct physics_desc {
    physics_broadphase broadphase;
    uint32_t capacity;     // bodies. The sweeps allocate for all of them at once
    double min[3], max[3]; // the sweeps are fast within this box, and still right outside it
    double gravity[3];
} physics_desc;

// For the whole process. Bullet cannot go on without memory, so `end` must not return.
void physics_on_no_memory(void (*end)(void));

// NULL if the broadphase cannot have that capacity.
physics *physics_create(const physics_desc *desc);
void physics_destroy(physics *world);

// Two bodies met in a step.
typedef struct physics_impact {
    physics_body *a, *b;
    double point[3];
    double normal[3]; // from b towards a
    double speed;     // of their approach along the normal
    double impulse;
} physics_impact;

// The arrays last until the next step. Removing a body does not take it out of them.
typedef struct physics_changes {
    physics_body *const *moved;
    const physics_impact *impacts; // at most one for each pair of colliders
    size_t moved_count, impact_count;
} physics_changes;

physics_changes physics_step(physics *world, double seconds);

// --- Colliders ---

// Round shapes lie along Y, and a plane is the half-space y <= 0. On a dynamic body, a mesh collides as its hull.
typedef enum physics_shape {
    PHYSICS_SPHERE,
    PHYSICS_CAPSULE,
    PHYSICS_CYLINDER,
    PHYSICS_BOX,
    PHYSICS_PLANE,
    PHYSICS_HULL,
    PHYSICS_MESH
} physics_shape;

// Of two materials' rules, the one listed first here is used. If neither has one, values are averaged.
typedef enum physics_combine {
    PHYSICS_NO_RULE,
    PHYSICS_AVERAGE,
    PHYSICS_MINIMUM,
    PHYSICS_MAXIMUM,
    PHYSICS_MULTIPLY
} physics_combine;

typedef struct physics_material {
    float static_friction, dynamic_friction, restitution;
    physics_combine friction_combine, restitution_combine;
    // A bit for each system. It meets a collider that is in none that it `avoids`, and in one that it meets
    // `only`, unless that is zero. Both must agree.
    uint64_t systems, avoids, only;
} physics_material;

typedef struct physics_collider {
    physics_shape shape;
    physics_pose pose; // in the body's frame
    float radius, half_height, half_extents[3];
    const float *points;     // xyz, of a hull or mesh
    const uint32_t *indices; // the triangles of a mesh, or of a hull's surface, which may be left out
    uint32_t point_count, triangle_count;
    physics_material material;
} physics_collider;

// How a body's mass lies, in its frame. A moment may be INFINITY.
typedef struct physics_mass {
    double mass, center[3];
    double inertia[3]; // principal moments
    float axes[4];     // turns the principal axes into the body's frame
} physics_mass;

// --- Bodies ---

typedef enum physics_motion { PHYSICS_STATIC, PHYSICS_KINEMATIC, PHYSICS_DYNAMIC } physics_motion;

typedef struct physics_body_desc {
    physics_motion motion;
    physics_pose pose;
    const physics_collider *colliders; // copied
    size_t collider_count;
    physics_mass mass;           // a kinematic body turns about its centre, and uses no more of it
    double velocity[3], spin[3]; // of the centre of mass, in world space. A kinematic body keeps them
    double gravity_factor;
    bool asleep;
    uint32_t user;
    // Bodies with the same family, unless it is 0, are kin: the pieces of one break. Kin that start deep inside
    // each other pass through each other until they are apart.
    uint32_t family;
    bool is_firm; // not even its kin pass through it
} physics_body_desc;

// NULL if the world is at its capacity.
physics_body *physics_add_body(physics *world, const physics_body_desc *desc);

// Remove its joints first. Sets down what it carried, and wakes what it touched.
void physics_remove_body(physics *world, physics_body *body);
// The same, but wakes nothing: for one that will be back before anything moves against it.
void physics_withdraw_body(physics *world, physics_body *body);

// For one that moved in the last step: a box around its whole way. If bodies have since been added there, the second
// call takes it back to the first that it went through, as the step would have.
void physics_swept_bounds(const physics_body *body, double min[3], double max[3]);
void physics_retrace(physics *world, physics_body *body);

typedef struct physics_state {
    physics_pose pose;
    double center[3], velocity[3], spin[3];
    double min[3], max[3]; // bounds
    bool asleep;
} physics_state;

physics_state physics_read_body(const physics_body *body);
physics_pose physics_body_pose(const physics_body *body);
uint32_t physics_body_user(const physics_body *body);

// These wake a dynamic body, and do nothing to any other.
void physics_push(physics_body *body, const double impulse[3], const double at[3]);
void physics_set_velocity(physics_body *body, const double velocity[3], const double spin[3]);

// The same holds for all the kin that this body touches in the next step, so that they do not wedge it.
void physics_free_from_kin(physics_body *body);

// Fixes a kinematic body to a carrier as they now stand, and stops the two colliding. With NULL it is
// set down and stays still. The carrier must not be carried by it.
void physics_carry(physics_body *body, physics_body *carrier);

// --- Joints ---

// Limits and drives mean what they do in KHR_physics_rigid_bodies.
typedef struct physics_limit {
    bool angular;
    uint8_t axes;             // a bit for each of X, Y and Z
    float min, max;           // -INFINITY and INFINITY for none
    float stiffness, damping; // an infinite stiffness is hard
} physics_limit;

typedef struct physics_drive {
    bool angular;
    bool by_acceleration; // stiffness and damping are for each unit of the mass that is moved
    uint8_t axis;
    float position, velocity, stiffness, damping;
    float max_force; // may be INFINITY
} physics_drive;

typedef struct physics_joint_desc {
    physics_body *bodies[2]; // NULL is the world
    physics_pose frames[2];  // each in its body's frame
    const physics_limit *limits;
    const physics_drive *drives;
    size_t limit_count, drive_count;
    bool collide; // the two bodies still meet
} physics_joint_desc;

// Wakes neither body. NULL if there is nothing to do, since neither is dynamic or they are the same.
physics_joint *physics_add_joint(physics *world, const physics_joint_desc *desc);

// These wake its bodies. Removing NULL does nothing.
void physics_remove_joint(physics *world, physics_joint *joint);
void physics_move_joint(physics_joint *joint, const double first_frame_position[3]);

// By how many metres it is furthest past one of its hard limits.
double physics_joint_stretch(const physics_joint *joint);

// --- Queries ---

typedef struct physics_hit {
    physics_body *body;
    double point[3], normal[3];
    double fraction; // of the way
} physics_hit;

bool physics_cast_ray(const physics *world, const double from[3], const double to[3], physics_hit *hit);

// Colliders that are in no world, for rays alone.
typedef struct physics_target physics_target;

physics_target *physics_create_target(const physics_collider *colliders, size_t count);
void physics_destroy_target(physics_target *target);
// The fraction of the way at which a ray meets it, or INFINITY.
double physics_aim(const physics_target *target, const double from[3], const double to[3]);

// An upright capsule.
typedef struct physics_capsule {
    double center[3], radius, half_height;
} physics_capsule;

// Surfaces that the capsule is moving away from do not stop it.
bool physics_sweep(const physics *world, const physics_capsule *capsule, const double to[3], physics_hit *hit);

// Moves the capsule out of the body that it is deepest in. False if it is in none.
bool physics_separate(physics *world, physics_capsule *capsule);

typedef void physics_visit(physics_body *body, void *context);

// Visits the bodies whose bounds may meet a box, in no set order. `visit` must not change the world.
void physics_find_in_box(const physics *world, const double min[3], const double max[3], physics_visit *visit,
                         void *context);

void physics_find_carried(const physics_body *carrier, physics_visit *visit, void *context);

typedef bool physics_accept(const physics_body *body, const void *context);

// Accepts the kin of the body that is its context.
bool physics_is_kin(const physics_body *body, const void *other);

bool physics_ray_meets(const physics *world, const double from[3], const double to[3], physics_accept *accept,
                       const void *context);

// Whether a body that `accept`s is within `distance` of a collider, on a body at `pose`.
bool physics_is_near(physics *world, const physics_collider *collider, const physics_pose *pose, double distance,
                     physics_accept *accept, const void *context);

// From now on, the body passes through those that `accept`s and that it is now more than `depth` inside.
// A negative depth is a gap.
void physics_excuse_overlaps(physics *world, physics_body *body, double depth, physics_accept *accept,
                             const void *context);

#ifdef __cplusplus
}
#endif

#endif
