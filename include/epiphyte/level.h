// Reads a glTF level as plain, checked data, and places it in a core world. No physics engine and
// no graphics API is involved: the host makes its own bodies and draws the meshes as it likes.
//
// The structs below are read through pointers that last as long as their level, and may gain
// fields at the end. Files are untrusted input: anything wrong with one is an error or a warning.
#ifndef EPIPHYTE_LEVEL_H
#define EPIPHYTE_LEVEL_H

#include "epiphyte.h"
#include "error.h"
#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

// An index that refers to nothing.
#define EPI_NONE UINT32_MAX

// --- Loading ---

typedef struct epi_level epi_level;

typedef struct epi_level_desc {
    uint32_t size;
    bool allow_outside; // read buffers and images from outside the level's own folder too
    bool load_images;   // false: materials have no images, for a host that draws nothing
    bool make_lods;     // simplify the meshes that bring no levels of detail of their own
    const char *name;   // for a level in memory: what messages call it
    const char *folder; // for a level in memory: where its other files are. NULL: it may read none
} epi_level_desc;

static inline epi_level_desc epi_level_defaults(void)
{
    epi_level_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.load_images = desc.make_lods = true;
    return desc;
}
#define EPI_LEVEL_DEFAULTS epi_level_defaults()
EPI_API void epi_init_level_desc(epi_level_desc *desc, size_t size);

// Both read .gltf and .glb, and return NULL on failure. `desc` may be NULL, and `bytes` is copied.
EPI_API epi_level *epi_load_level(const char *path, const epi_level_desc *desc, epi_error *error);
EPI_API epi_level *epi_load_level_memory(const void *bytes, size_t size, const epi_level_desc *desc, epi_error *error);
EPI_API void epi_destroy_level(epi_level *level);

// --- What a level holds ---

typedef struct epi_level_wind {
    float direction[3]; // that it blows towards; unit length
    float strength;     // 0: calm, 1: a strong wind
    float gusts;        // 0: steady, 1: all of it comes in gusts
    float gust_speed;   // m/s at which gusts travel
    float gust_size;    // metres from one gust to the next
} epi_level_wind;

typedef struct epi_level_info {
    const char *name; // the path, or the description's name
    uint32_t node_count, body_count, collider_count, joint_count, rider_count, warning_count;
    const epi_level_wind *wind;
    uint32_t copy_count; // of prefabs. The other counts leave out all that prefabs and their copies hold
} epi_level_info;

EPI_API const epi_level_info *epi_level_about(const epi_level *level);

typedef struct epi_level_warning {
    const char *message; // one line, which names the file and the place
    uint32_t node;       // or EPI_NONE
} epi_level_warning;

// One for each node of the file, at its glTF index.
typedef struct epi_level_node {
    const char *name; // empty if it has none
    uint32_t parent;  // EPI_NONE for a root
    uint32_t body;    // the body that it is or lies beneath, or EPI_NONE
    uint32_t rider;   // the decor, marker or surface that it is, or EPI_NONE
    bool used;        // false outside the default scene and under epi_ignore, where the rest is unset
    epi_transform world;
} epi_level_node;

typedef enum epi_level_motion { EPI_MOTION_STATIC, EPI_MOTION_KINEMATIC, EPI_MOTION_DYNAMIC } epi_level_motion;

typedef enum epi_level_break {
    EPI_BREAK_NONE,
    EPI_BREAK_CUT,
    EPI_BREAK_SHATTER,
    EPI_BREAK_PIECES,
    EPI_BREAK_VANISH,
    EPI_BREAK_CHIP
} epi_level_break;

// Bodies, colliders, joints and riders are listed depth first, so a parent precedes its children.
typedef struct epi_level_body {
    uint32_t node;
    epi_level_motion motion;
    epi_pose pose; // its node's frame, without scale
    uint32_t first_collider, collider_count;
    uint32_t surface_count, piece_count;
    const uint32_t *surfaces; // riders
    const uint32_t *pieces;   // bodies: its authored pieces
    uint32_t piece;           // the authored piece that it is or lies within, or EPI_NONE. Until that
                              // piece's break, it does not exist
    uint32_t rider;           // for a kinematic body that is carried, or EPI_NONE

    float mass;                             // kg: as given, or else its density times its colliders' volume
    float center[3];                        // of mass, in its frame: as given, or else its colliders' centre
    bool has_mass, has_center, has_inertia; // whether the file gave them
    bool asleep;                            // at the start
    float inertia[3], inertia_rotation[4];  // principal moments (0: infinite) and their axes
    float velocity[3], spin[3];             // m/s and rad/s, in world space
    float gravity_factor;

    epi_level_break break_mode;
    float strength;     // N·s
    float impact_speed; // m/s; INFINITY if no collision breaks it
    float density;      // kg/m³
    uint32_t cells;
    const epi_material *interior; // of its cut faces; NULL: they take a colour of their rim
} epi_level_body;

// How two materials' values become one. Where they disagree, the rule listed first wins.
typedef enum epi_level_combine {
    EPI_COMBINE_AVERAGE,
    EPI_COMBINE_MINIMUM,
    EPI_COMBINE_MAXIMUM,
    EPI_COMBINE_MULTIPLY,
    EPI_COMBINE_UNSET
} epi_level_combine;

typedef struct epi_level_collider {
    uint32_t node, body;
    const epi_part *part; // in the body's frame, with scale baked in. Equal shapes share their points
    float static_friction, dynamic_friction, restitution;
    epi_level_combine friction_combine, restitution_combine;
    // A bit for each collision system. Two colliders meet if each one's `systems` has a bit in the
    // other's `meets` and none in its `ignores`.
    uint64_t systems, meets, ignores;
} epi_level_collider;

// Axes 0 to 2 are along the joint's x, y and z, and 3 to 5 are around them.
typedef struct epi_level_limit {
    uint32_t axes;   // a bit for each axis; all along, or all around. Several limit one distance or cone
    float min, max;  // metres or radians; infinite where there is none
    float stiffness; // of the spring that pushes back past the limit. INFINITY: it is hard
    float damping;
} epi_level_limit;

// Pushes with stiffness * (position - x) + damping * (velocity - v).
typedef struct epi_level_drive {
    uint32_t axis;
    bool acceleration; // the push is an acceleration, not a force
    float position, velocity, stiffness, damping;
    float max_force; // may be INFINITY
} epi_level_drive;

// Limits and drives are on the second frame as seen from the first.
typedef struct epi_level_joint {
    uint32_t node;
    uint32_t bodies[2]; // EPI_NONE is the world. It exists once both bodies do
    epi_pose frames[2]; // each in its body's frame
    uint32_t limit_count, drive_count;
    const epi_level_limit *limits;
    const epi_level_drive *drives;
    bool collide; // whether its two bodies collide
    float reach;
} epi_level_joint;

// A mesh and its coarser levels of detail.
typedef struct epi_level_model {
    uint32_t mesh; // its glTF index, or EPI_NONE
    uint32_t lod_count;
    const epi_mesh *lods[EPI_MAX_LODS];
    float lod_sizes[EPI_MAX_LODS - 1];             // as in epi_kind_desc
    const epi_companion *companions[EPI_MAX_LODS]; // of those meshes
    bool wants_impostor;                           // epi_bake_impostor is worth calling
    // Of a broken piece, and otherwise 0: the diameters of the model that it came from, and of its kind's bounds, which
    // for a share of a crown are still the crown's. The smaller a piece is, the smaller is its impostor's atlas.
    float whole_diameter, kind_diameter;
} epi_level_model;

typedef enum epi_level_role {
    EPI_ROLE_DECOR,
    EPI_ROLE_MARKER,
    EPI_ROLE_SURFACE, // a body's own mesh, which the core carries as it does decor
    EPI_ROLE_CARRIED  // the marker that a carried body follows
} epi_level_role;

typedef struct epi_level_rider {
    uint32_t node;
    epi_level_role role;
    const epi_level_model *model; // NULL unless it is decor or a surface
    const epi_kind_desc *kind;
    uint32_t count; // of instances; 1 on a plain node
    uint32_t body;  // the body that it rides directly, or EPI_NONE
    uint32_t rider; // the rider that it rides, or EPI_NONE
    uint32_t piece; // as for a body
    bool nearest;   // the stage picks a body for each instance instead
    bool hidden;
    epi_transform transform; // its node's: in the frame of `body` if it has one, or else in the world
} epi_level_rider;

// Each returns NULL for an index past the count.
EPI_API const epi_level_warning *epi_level_warning_at(const epi_level *level, uint32_t index);
EPI_API const epi_level_node *epi_level_node_at(const epi_level *level, uint32_t index);
EPI_API const epi_level_body *epi_level_body_at(const epi_level *level, uint32_t index);
EPI_API const epi_level_collider *epi_level_collider_at(const epi_level *level, uint32_t index);
EPI_API const epi_level_joint *epi_level_joint_at(const epi_level *level, uint32_t index);
EPI_API const epi_level_rider *epi_level_rider_at(const epi_level *level, uint32_t index);

// One placing of a prefab.
typedef struct epi_level_copy {
    uint32_t node, instance; // the node with epi_copy, and which of its instances
    const epi_level *prefab; // a level of its own, in the prefab's frame. Its nodes have their glTF indices
    epi_transform transform; // from that frame to the world
    double min[3], max[3];   // around its colliders, with room for its joints to give
    bool rooted;             // it may lie dormant. Wake any other at the start, and leave it awake
} epi_level_copy;

// False for an index past the count. `size` is sizeof *copy.
EPI_API bool epi_level_read_copy(const epi_level *level, uint32_t index, epi_level_copy *copy, size_t size);

// Writes a node's `extras`, or with EPI_NONE the scene's, as JSON text. Like snprintf, it returns
// the whole length and always ends the text. The length is 0 if there are none.
EPI_API size_t epi_level_extras(const epi_level *level, uint32_t node, char *text, size_t capacity);

// --- Levels of detail ---

// Gives a mesh of the host's own the levels of detail and the foliage that a level's meshes get. The mesh is the
// first level. It must outlive the model, as must the `pbr` of `companion`, which may be NULL. NULL on failure.
EPI_API epi_level_model *epi_create_model(const epi_mesh *mesh, const epi_companion *companion, epi_error *error);
EPI_API void epi_destroy_model(epi_level_model *model);

// Hears how much of a job is done, from 0 to 1, and returns false to stop it.
typedef bool epi_progress(void *user, float fraction);

// Takes a fraction of a second, or some seconds for 100,000 leaves. It only reads the model, so it can run on any
// thread while the model lasts; a broken piece's goes with its kind. NULL if it was stopped, or no impostor would look
// like the model and cost less. `progress` may be NULL.
EPI_API epi_impostor *epi_bake_impostor(const epi_level_model *model, epi_progress *progress, void *user);
EPI_API void epi_destroy_impostor(epi_impostor *impostor);

// Makes an impostor the last level of a kind, in place of any coarser meshes.
EPI_API epi_status epi_end_in_impostor(epi_world *world, epi_kind kind, const epi_impostor *impostor);

// --- The stage: a level placed in a world ---

typedef struct epi_stage epi_stage;

// Adds the level's bodies, kinds, riders and cover to the world, and resolves `nearest`. The level and the
// world must outlive the stage. On failure it returns NULL and takes out what it had added.
// A body's or a cover's user value is its node, and a decor's is its node and instance.
EPI_API epi_stage *epi_create_stage(const epi_level *level, epi_world *world, epi_error *error);

// The same, with the level's frame at a pose in the world, or with NULL at the origin. One level may be placed any
// number of times. `sibling` is NULL, or a stage of this level in this world. Siblings share their kinds, so they are
// drawn together, and any of them gives all of the kinds. They may go in any order, but must not be used on two
// threads at once.
// A level's own numbers stay in its frame, as do those of a copy that is woken: read a body's pose from its id, and
// turn its velocities, and the frame of a joint that holds to the world, by `pose`.
EPI_API epi_stage *epi_place_level(const epi_level *level, epi_world *world, const epi_pose *pose,
                                   const epi_stage *sibling, epi_error *error);

#define EPI_USER_NODE(user) ((uint32_t)(user))
#define EPI_USER_INSTANCE(user) ((uint32_t)((uint64_t)(user) >> 32))

// Frees the stage, and leaves the world as it is, but for the level's cover, whose masks go with the stage.
EPI_API void epi_destroy_stage(epi_stage *stage);

// Frees the stage, and takes out of the world all that it brought, wherever that is by now: its bodies with all that
// they carry, its authored pieces, decor, shares of crowns, cover and copies. Pieces that the host added are left,
// bare. The last of its siblings takes the kinds too, with any decor that still has them. It makes no events, and
// cannot fail.
EPI_API void epi_remove_stage(epi_stage *stage);

EPI_API const epi_level *epi_stage_level(const epi_stage *stage);

// The ids that a body or a rider's instance was given; null for what is not placed.
EPI_API epi_body epi_stage_body(const epi_stage *stage, uint32_t body);
EPI_API epi_decor epi_stage_decor(const epi_stage *stage, uint32_t rider, uint32_t instance);

// Places the authored pieces of a body and all that lies within them, as if they had moved with it.
// Call it before epi_break_body. Pieces that are already placed stay as they are. Call it for a body whose
// surface sways too, even with no pieces: until then, its decor rides that surface.
EPI_API bool epi_stage_pieces(epi_stage *stage, uint32_t body, epi_error *error);

// Shares a crown among a body's pieces, which have their shapes. Call it just before epi_break_body. Each loose part
// of a decor that epi_divide allows goes by the break rule. Every share is a decor of a new kind of the stage, with
// the same transform, look and user value, and one of them keeps the id. A share has its own event, whose `from` is a
// stand-in that is already gone. After a failure, some decor may be left undivided.
EPI_API bool epi_stage_divide(epi_stage *stage, epi_body body, const epi_body *pieces, size_t count, epi_error *error);

// --- Copies of prefabs ---
// Each starts dormant: static decor with no bodies, whose user value is the copy's node and instance.

// Lists the copies, dormant or not, whose bounds a query's sphere, box or ray meets. They are in order of distance from
// its point, or along its ray, and the first `capacity` are kept. Returns how many there are. On a stage that is
// turned, a box may find some that are only near it.
EPI_API size_t epi_find_copies(const epi_stage *stage, const epi_query *query, uint32_t *copies, size_t capacity);

// Replaces a copy's decor by bodies and riders that look the same, and returns the stage that they are on; NULL on
// failure. Its level has the copy's bodies, colliders and joints at their true size. Start each body asleep, at the
// pose that its id has in the world. The two belong to `stage`, whose kinds they share. Waking it again returns the
// same. Stages of one level must not wake copies on two threads at once.
EPI_API epi_stage *epi_wake_copy(epi_stage *stage, uint32_t copy, epi_error *error);

// Makes an awake copy dormant as it now stands, and removes its bodies, with all that they carry, and its stage.
// False, with nothing changed, if any part of it is broken or gone, or has left the copy's bounds.
EPI_API bool epi_rest_copy(epi_stage *stage, uint32_t copy);

// --- Kinds ---

// What to draw for a kind.
typedef struct epi_stage_kind {
    epi_kind id; // a new generation at the same index is another mesh
    epi_level_role role;
    const epi_level_model *model; // NULL for what is not drawn
} epi_stage_kind;

// By the index of a kind's id, as spans give it. NULL where the stage has no such kind.
EPI_API const epi_stage_kind *epi_stage_kind_at(const epi_stage *stage, uint32_t index);

// Every index of the stage's kinds is below this.
EPI_API uint32_t epi_stage_kind_limit(const epi_stage *stage);

#ifdef __cplusplus
}
#endif

#endif
