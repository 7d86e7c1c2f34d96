// Epiphyte's core: decor that rides rigid bodies and survives their destruction.
//
// Conventions
// - Metres, seconds, right-handed. Quaternions are xyzw and matrices are column-major. No axis is
//   assumed to be up, and no depth range is assumed.
// - Ids are passed by value. A zeroed id is null, and the id of something removed is refused.
// - A description starts from its EPI_*_DEFAULTS macro, which also records the struct's size. From a
//   language that cannot read a macro, call the epi_init_* function beside it, with the size of your struct.
// - A struct may gain fields at its end only where its size goes with it. The others never change.
// - A call that fails returns a status and changes nothing; epi_read_failure says more.
// - With NDEBUG nothing aborts, exits or prints. Without it the core asserts its own invariants, and warns
//   on stderr of a piece with no shape. Bad input gets a status in both.
// - Calls on a const world are safe from many threads. Any other call needs the world to itself.
// - A call that fills a list takes its capacity and returns how many there are, which may be more.
#ifndef EPIPHYTE_EPIPHYTE_H
#define EPIPHYTE_EPIPHYTE_H

#include "export.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

// --- Ids and status ---

#define EPI_VERSION "0.1.0"

// The EPI_VERSION of the library that is running.
EPI_API const char *epi_version(void);

typedef struct epi_world epi_world;

// `index` is small and unique among the living, so it suits a host's own tables. A null id has
// generation 0.
typedef struct epi_kind {
    uint32_t index, generation;
} epi_kind;

typedef struct epi_shape {
    uint32_t index, generation;
} epi_shape;

typedef struct epi_body {
    uint32_t index, generation;
} epi_body;

typedef struct epi_decor {
    uint32_t index, generation;
} epi_decor;

#define EPI_IS_NULL(id) ((id).generation == 0)
#define EPI_SAME(a, b) ((a).index == (b).index && (a).generation == (b).generation)

typedef enum epi_status {
    EPI_OK,
    EPI_BAD_ARGUMENT, // a missing pointer, an unknown enum, or a description not made by its macro
    EPI_BAD_NUMBER,   // NaN, infinite or out of range
    EPI_STALE_ID,     // null, removed, or never given out
    EPI_CYCLE,        // decor would ride itself
    EPI_IN_USE,       // a kind that still has decor or cover
    EPI_FULL,         // past the capacity of a fixed world
    EPI_NO_MEMORY
} epi_status;

// A few words for a message. Never NULL.
EPI_API const char *epi_status_text(epi_status status);

// --- The world ---

// Both functions or neither. `resize` acts as realloc does: `memory` may be NULL, the result is
// aligned for any type, and NULL means failure with `memory` left as it was.
typedef struct epi_allocator {
    void *(*resize)(void *user, void *memory, size_t old_size, size_t new_size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} epi_allocator;

// Instruction sets. A world uses the best that the processor has, up to the one asked for.
typedef enum epi_simd { EPI_SIMD_PORTABLE, EPI_SIMD_SSE2, EPI_SIMD_AVX2, EPI_SIMD_BEST = 255 } epi_simd;

typedef struct epi_world_desc {
    uint32_t size;
    epi_simd simd;
    epi_allocator allocator; // zeroed: the C library's
    float gravity[3];        // pulls falling orphans, and nothing else
    float fall_seconds;      // how long they take to fade
} epi_world_desc;

static inline epi_world_desc epi_world_defaults(void)
{
    epi_world_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.simd = EPI_SIMD_BEST;
    desc.gravity[1] = -9.81f;
    desc.fall_seconds = 1.5f;
    return desc;
}
#define EPI_WORLD_DEFAULTS epi_world_defaults()
EPI_API void epi_init_world_desc(epi_world_desc *desc, size_t size);

// `desc` may be NULL for the defaults.
EPI_API epi_status epi_create_world(const epi_world_desc *desc, epi_world **world);
EPI_API void epi_destroy_world(epi_world *world);

// Where a call went wrong. The names are constant strings, and are never NULL.
typedef struct epi_failure {
    const char *list;     // the array parameter that holds the bad entry, such as "moves"; or ""
    size_t entry;         // its index in that array
    const char *capacity; // after EPI_FULL, the field of epi_capacity that is too small, such as "runs"; or ""
} epi_failure;

// Describes the last call that took this world, not const, and returned a status.
// `size` is sizeof *failure, here and wherever a call fills a struct that may gain fields.
EPI_API void epi_read_failure(const epi_world *world, epi_failure *failure, size_t size);

// Asks epi_reserve to work a capacity out from the others.
#define EPI_AUTO UINT32_MAX

typedef struct epi_capacity {
    uint32_t size;
    uint32_t kinds, shapes, bodies, decor;
    uint32_t chained; // decor that rides other decor or is ridden by it. Auto: decor / 8 + 64
    uint32_t batch;   // the most chips in one call, and the most decor, riders included, that one call adds,
                      // moves, hides, links, breaks, chips or gives another kind. Auto: decor
    uint32_t events;  // between two calls of epi_clear_events. Auto: batch
    uint32_t cells;   // 64 m cubes that hold static decor. Auto: 1024
                      // As many clouds, sets of orphans that fall alike, are reserved beside them.
                      // A fixed world that runs short of those lets more orphans share one velocity
    uint32_t runs;    // sets of up to 64 neighbours of one kind on one body or cell.
                      // A call needs room for all that it might make: at worst, one for each decor.
                      // Auto: decor / 4 + 4 * (bodies + cells)
    bool fixed;       // refuse with EPI_FULL rather than grow
    uint8_t padding[3];
    bool values;        // room for a value of the game's own in each decor
    uint32_t covers;    // on bodies and on pieces, and on broken bodies whose pieces live
    uint32_t plants;    // of cover, that are grown at one time
    uint32_t clearings; // tiles of cover, of about 150 plants each, from which any are cleared or chipped
} epi_capacity;

static inline epi_capacity epi_capacity_defaults(void)
{
    epi_capacity capacity;
    memset(&capacity, 0, sizeof capacity);
    capacity.size = sizeof capacity;
    capacity.kinds = capacity.shapes = capacity.bodies = 256;
    capacity.decor = 4096;
    capacity.chained = capacity.batch = capacity.events = capacity.cells = capacity.runs = EPI_AUTO;
    return capacity;
}
#define EPI_CAPACITY_DEFAULTS epi_capacity_defaults()
EPI_API void epi_init_capacity(epi_capacity *desc, size_t size);

// Allocates now. Within this capacity, only epi_add_shape and snapshots allocate again.
EPI_API epi_status epi_reserve(epi_world *world, const epi_capacity *capacity);

// Gives back the memory that is neither in use, nor reserved, nor needed to restore a snapshot. It takes time
// in proportion to the world and may change every record, so call it after unloading, not in each frame.
// Ids never move, so a table of them shrinks only to the highest in use.
EPI_API void epi_trim(epi_world *world);

typedef struct epi_stats {
    uint32_t kinds, shapes, bodies, decor;
    uint32_t chained, cells, runs;      // as in epi_capacity. `cells` counts the clouds too
    uint32_t records;                   // length of the record table, holes included
    uint32_t poses;                     // length of the pose table
    epi_simd simd;                      // the one in use
    size_t bytes;                       // all the heap that the world holds
    uint32_t covers, plants, clearings; // as in epi_capacity
} epi_stats;

EPI_API void epi_read_stats(const epi_world *world, epi_stats *stats, size_t size);

// --- Kinds ---

typedef struct epi_box {
    float min[3], max[3];
} epi_box;

// What happens to decor that a break leaves with no piece in reach.
typedef enum epi_orphan_policy {
    EPI_ORPHAN_DELETE,
    EPI_ORPHAN_STAY, // becomes static where it is
    EPI_ORPHAN_FALL  // drops with the velocity that it had, fades, and is then removed
} epi_orphan_policy;

#define EPI_MAX_LODS 8

typedef struct epi_kind_desc {
    uint32_t size;
    epi_box bounds;  // of the mesh
    float anchor[3]; // where gaps are measured and sway bends from, if has_anchor
    bool has_anchor; // false: the mesh's origin, clamped into its bounds
    bool marker;     // has no mesh: carried like any decor, but never in a cull's result
    float reach;     // metres that a break may add to the gap
    epi_orphan_policy orphan;
    float sway;          // 0 (rigid) to 1 (grass)
    float view_distance; // metres; INFINITY or 0 for no limit
    float thinning;      // the last fraction of the view distance, over which decor thins out
    uint32_t lod_count;  // levels of detail, 1 to EPI_MAX_LODS
    // Level i gives way to level i + 1 when the bounds' diameter covers less than this fraction of
    // the view's height. Positive and falling.
    float lod_sizes[EPI_MAX_LODS - 1];
    uint64_t user;
} epi_kind_desc;

static inline epi_kind_desc epi_kind_defaults(void)
{
    epi_kind_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.reach = 0.25f;
    desc.thinning = 0.5f;
    desc.lod_count = 1;
    return desc;
}
#define EPI_KIND_DEFAULTS epi_kind_defaults()
EPI_API void epi_init_kind_desc(epi_kind_desc *desc, size_t size);

EPI_API epi_status epi_add_kind(epi_world *world, const epi_kind_desc *desc, epi_kind *kind);
EPI_API epi_status epi_remove_kind(epi_world *world, epi_kind kind);

// Gives each kind a new description, which its decor takes on where it stands. Most changes cost a visit to each
// body and cell, and new bounds, anchor, sway, view distance or thinning rewrite the kind's records. Never allocates.
EPI_API epi_status epi_update_kinds(epi_world *world, const epi_kind *kinds, const epi_kind_desc *descs, size_t count);

// The description as it was last given, with the anchor in use filled in.
EPI_API epi_status epi_read_kind(const epi_world *world, epi_kind kind, epi_kind_desc *desc, size_t size);

// --- Shapes ---

typedef enum epi_part_type {
    EPI_PART_SPHERE,   // radius
    EPI_PART_CAPSULE,  // radius, and half_height from the centre to each cap's centre, along Y
    EPI_PART_CYLINDER, // radius and half_height, along Y
    EPI_PART_BOX,      // half_extents
    EPI_PART_PLANE,    // the half-space y <= 0
    EPI_PART_HULL,     // the convex hull of points; one point, a line or a flat one will do
    EPI_PART_MESH,     // points and indices: a surface with no inside
    EPI_PART_HEIGHTS   // a height field, which is such a surface too. It must be its shape's only part, and not turned
} epi_part_type;

// Flags for a cell of a height field.
#define EPI_CELL_HOLE 1u
#define EPI_CELL_FLIPPED 2u // its diagonal is the other one than that from its first point to its last

// One part of a shape, placed in the body's frame.
typedef struct epi_part {
    uint32_t size;
    epi_part_type type;
    float position[3], rotation[4];
    float radius, half_height, half_extents[3];
    uint32_t point_count, triangle_count;
    const float *points;     // xyz
    const uint32_t *indices; // three to a triangle

    // A height field has its points at (column * spacing[0], height * height_scale, row * spacing[1]). Its arrays go
    // row by row, and are never copied: keep them for as long as the shape or a snapshot of it lives.
    uint32_t columns, rows; // of points
    float spacing[2], height_scale;
    uint32_t cell_flags;           // of every cell, if `cells` is NULL
    const float *heights;          // the cells around one that is not finite are holes
    const uint16_t *short_heights; // instead of those
    const uint8_t *cells;          // flags, for one column and one row fewer; or NULL
} epi_part;

static inline epi_part epi_part_defaults(void)
{
    epi_part part;
    memset(&part, 0, sizeof part);
    part.size = sizeof part;
    part.rotation[3] = part.spacing[0] = part.spacing[1] = part.height_scale = 1;
    return part;
}
#define EPI_PART_DEFAULTS epi_part_defaults()
EPI_API void epi_init_part(epi_part *desc, size_t size);

// Copies the parts in as one shape, which any number of bodies can share. Shapes serve only to
// measure distance and to grow cover on.
EPI_API epi_status epi_add_shape(epi_world *world, const epi_part *parts, size_t count, epi_shape *shape);

// Gives up the id. The bodies that have the shape keep it for as long as they live.
EPI_API epi_status epi_remove_shape(epi_world *world, epi_shape shape);

// Says that the host has changed these points of a height field, or the cells between them. Cover follows the new
// surface, and decor stays. A snapshot leaves heights out, so after restoring one, put them back and call this again.
EPI_API epi_status epi_update_heights(epi_world *world, epi_shape shape, uint32_t column, uint32_t row,
                                      uint32_t columns, uint32_t rows);

// --- Bodies ---

// Any frame fixed to a body. The rotation must be within 10% of unit length.
typedef struct epi_pose {
    double position[3];
    float rotation[4];
} epi_pose;

typedef struct epi_body_desc {
    uint32_t size;
    epi_shape shape; // null: every gap to it is infinite, so as a piece it gets no decor
    epi_pose pose;
    uint64_t user;
    float pivot[3]; // see epi_set_body_pivots
    uint8_t padding[4];
} epi_body_desc;

static inline epi_body_desc epi_body_defaults(void)
{
    epi_body_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.pose.rotation[3] = 1;
    return desc;
}
#define EPI_BODY_DEFAULTS epi_body_defaults()
EPI_API void epi_init_body_desc(epi_body_desc *desc, size_t size);

EPI_API epi_status epi_add_bodies(epi_world *world, const epi_body_desc *descs, size_t count, epi_body *bodies);

static inline epi_status epi_add_body(epi_world *world, const epi_body_desc *desc, epi_body *body)
{
    return epi_add_bodies(world, desc, 1, body);
}

// Removes bodies with all that they carry, whatever its orphan policy. It makes no events and never allocates,
// so only a stale id can fail it.
EPI_API epi_status epi_remove_bodies(epi_world *world, const epi_body *bodies, size_t count);

// Gives each body another shape, or with a null one, none. No decor is touched.
EPI_API epi_status epi_set_body_shapes(epi_world *world, const epi_body *bodies, const epi_shape *shapes, size_t count);

// Gives each body a pivot (xyz, in its frame): the point that goes in a straight line between two steps, while the
// rest turns about it. It starts as the frame's origin. Where that is far from the body, give the centre of mass.
EPI_API epi_status epi_set_body_pivots(epi_world *world, const epi_body *bodies, const float *pivots, size_t count);

typedef struct epi_body_state {
    epi_pose pose;
    epi_pose previous; // at the start of this step
    uint64_t user;
    uint32_t decor_count; // all that it carries, directly or through other decor
    uint8_t padding[4];
    float pivot[3];
} epi_body_state;

EPI_API epi_status epi_read_body(const epi_world *world, epi_body body, epi_body_state *state, size_t size);
EPI_API bool epi_has_body(const epi_world *world, epi_body body);

// Starts a physics step of this length: every body's pose becomes its previous pose, with no copying,
// and falling orphans advance. A few of the bodies that have come to rest are indexed, so that culls
// and queries elsewhere pass them by.
EPI_API epi_status epi_begin_step(epi_world *world, float seconds);

typedef struct epi_move {
    epi_body body;
    epi_pose pose;
} epi_move;

// Reports the bodies that moved in this step, in one call or several. Touches no decor.
EPI_API epi_status epi_move_bodies(epi_world *world, const epi_move *moves, size_t count);

// The same, but sets the previous poses too, so that nothing is drawn on the way.
EPI_API epi_status epi_teleport_bodies(epi_world *world, const epi_move *moves, size_t count);

typedef struct epi_gap {
    epi_body body;
    double distance; // to the body's surface; 0 inside a convex part
    double point[3]; // the body's nearest point, in world space
} epi_gap;

EPI_API epi_status epi_measure_gap(const epi_world *world, epi_body body, const double point[3], epi_gap *gap);

// For each of `count` world points (xyz), the nearest of `bodies`. Gaps within a micrometre of the least
// tie, and a tie goes to the body listed first. Uses the world's working memory, so it is not a const call.
EPI_API epi_status epi_find_nearest(epi_world *world, const double *points, size_t count, const epi_body *bodies,
                                    size_t body_count, epi_gap *gaps);

// --- Decor ---

// Any affine transform: scaled, mirrored and sheared too.
typedef struct epi_transform {
    double position[3];
    float basis[9]; // the x, y and z axes
} epi_transform;

// EPI_SPACE_BODY is the frame of the body that carries the decor, and world space where none does.
typedef enum epi_space { EPI_SPACE_WORLD, EPI_SPACE_BODY } epi_space;

// All that a decor is. What epi_read_decor gives can be added back.
typedef struct epi_decor_desc {
    uint32_t size;
    epi_space space; // of the transform
    epi_transform transform;
    epi_kind kind;
    epi_body body;    // what carries it; null for static decor. Ignored on adding if it has a parent
    epi_decor parent; // the decor that it rides, or null
    // Filled by reading. On adding, a parent that equals an earlier entry's id means that entry.
    epi_decor id;
    uint64_t user;
    float phase;     // of its sway, in turns, kept to 1/256. Negative: one is chosen
    uint8_t tint[3]; // sRGB, multiplied into its colour
    bool hidden;     // left out of culling. Its riders are not
    bool falling;    // filled by reading: an orphan that is fading. It is added back as static, or not loaded
    uint8_t padding[7];
    // Its turn in thinning out, kept to 1/256: at 0 it is seen to its kind's whole view distance, and near 1 it is
    // the first to go. Negative: one is chosen.
    float rank;
    float value; // see epi_set_decor_values
} epi_decor_desc;

static inline epi_decor_desc epi_decor_defaults(void)
{
    epi_decor_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.transform.basis[0] = desc.transform.basis[4] = desc.transform.basis[8] = 1;
    desc.phase = desc.rank = -1;
    desc.tint[0] = desc.tint[1] = desc.tint[2] = 255;
    return desc;
}
#define EPI_DECOR_DEFAULTS epi_decor_defaults()
EPI_API void epi_init_decor_desc(epi_decor_desc *desc, size_t size);

// `decor` receives the ids, and may be NULL. One large call packs storage best.
EPI_API epi_status epi_add_decor(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *decor);

// Adds decor that epi_read_decor gave in another world or run, in any number of calls, with parents before their
// riders. Each `kind` and `body` must be this world's, but `id` and `parent` stay as they were saved. `loaded` is a
// table that starts zeroed and is kept between the calls: it receives each new id at its saved id's index, and a parent
// is looked for only there. Orphans that were falling are left out.
EPI_API epi_status epi_load_decor(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *loaded,
                                  size_t loaded_count);

// Removes their riders too. Never allocates.
EPI_API epi_status epi_remove_decor(epi_world *world, const epi_decor *decor, size_t count);

// Places one decor anew, at once and with no interpolation. It keeps its link, and its riders
// follow.
EPI_API epi_status epi_move_decor(epi_world *world, epi_decor decor, const epi_transform *transform, epi_space space);

EPI_API epi_status epi_hide_decor(epi_world *world, const epi_decor *decor, size_t count, bool hidden);
EPI_API epi_status epi_tint_decor(epi_world *world, const epi_decor *decor, size_t count, const uint8_t tint[3]);

// Each of these four gives every listed decor its own entry of the second array. Of one listed twice, the last counts.

// As epi_move_decor. A rider that is listed goes where its own transform says.
EPI_API epi_status epi_set_decor_transforms(epi_world *world, const epi_decor *decor, const epi_transform *transforms,
                                            size_t count, epi_space space);

// A decor keeps its id, transform, links and all else.
EPI_API epi_status epi_set_decor_kinds(epi_world *world, const epi_decor *decor, const epi_kind *kinds, size_t count);

// Three bytes for each.
EPI_API epi_status epi_set_decor_tints(epi_world *world, const epi_decor *decor, const uint8_t *tints, size_t count);

// A value is any finite number of the game's own, such as how burnt, wet or grown a decor is, for its shaders to read
// through epi_read_record_values. A world has no memory for them until one is not 0, and then 4 bytes for each decor.
EPI_API epi_status epi_set_decor_values(epi_world *world, const epi_decor *decor, const float *values, size_t count);

EPI_API epi_status epi_read_decor(const epi_world *world, const epi_decor *decor, size_t count, epi_space space,
                                  epi_decor_desc *descs, size_t size);
EPI_API bool epi_has_decor(const epi_world *world, epi_decor decor);

// Lists what one body carries, or with a null body all decor. A parent comes before its riders.
EPI_API size_t epi_list_decor(const epi_world *world, epi_body body, epi_decor *decor, size_t capacity);

// Lists the markers whose body moved or was teleported in this step, and those that are falling.
EPI_API size_t epi_list_moved_markers(const epi_world *world, epi_decor *markers, size_t capacity);

// --- Links ---

// A link keeps the decor's world transform, replaces the link that it had, and brings its riders.
EPI_API epi_status epi_attach(epi_world *world, const epi_decor *decor, size_t count, epi_body body);

// Links each decor to the body with the smallest gap to its anchor, at any distance.
EPI_API epi_status epi_attach_nearest(epi_world *world, const epi_decor *decor, size_t count, const epi_body *bodies,
                                      size_t body_count);

// `decor` then shares its parent's body, sway and fate.
EPI_API epi_status epi_attach_to_decor(epi_world *world, epi_decor decor, epi_decor parent);

// Leaves the decor static where it is.
EPI_API epi_status epi_detach(epi_world *world, const epi_decor *decor, size_t count);

// --- Breaks ---

// Replaces a body by pieces that were already added, and removes it; with no pieces it only removes
// it. Each decor goes to the nearest piece, if that gap is at most its old gap plus its kind's
// reach, and is an orphan otherwise. A piece that has not moved in this step takes on the body's
// motion over it, so that interpolation does not jump. Give each piece a shape: one with none is
// out of every decor's reach.
EPI_API epi_status epi_break_body(epi_world *world, epi_body body, const epi_body *pieces, size_t piece_count);

// A part that comes off a body which lives on.
typedef struct epi_chip {
    uint32_t size;
    epi_body body;
    epi_shape shape;  // what is left of the body; not null
    double center[3]; // with `radius`, a sphere in world space around what came off
    float radius;
    const epi_body *pieces; // what came off, already added. A crater may have none
    size_t piece_count;
} epi_chip;

static inline epi_chip epi_chip_defaults(void)
{
    epi_chip chip;
    memset(&chip, 0, sizeof chip);
    chip.size = sizeof chip;
    return chip;
}
#define EPI_CHIP_DEFAULTS epi_chip_defaults()
EPI_API void epi_init_chip(epi_chip *desc, size_t size);

// Gives each body its new shape, and applies the break rule to its decor whose anchor is within `radius`, plus the
// kind's reach, of `center`. What is left of the body counts as the first piece. Decor that stays on it has no
// event, and decor further away is not looked at. Every chip is judged against the world as it was before the call.
// Several chips of one body count as one, with all their pieces and the shape of the last.
EPI_API epi_status epi_chip_bodies(epi_world *world, const epi_chip *chips, size_t count);

typedef enum epi_event_type { EPI_EVENT_REATTACHED, EPI_EVENT_ORPHANED } epi_event_type;

// What a break or a chip did to one decor. The riders of a decor each have an event too, after its own.
typedef struct epi_event {
    epi_event_type type;
    epi_orphan_policy policy; // what was done with an orphan
    epi_decor decor;          // already stale, if it was deleted
    epi_kind kind;
    epi_body from, to; // `to` is null for an orphan
    uint64_t user;
    epi_transform transform; // in world space
    float velocity[3];       // of its anchor, over this step
} epi_event;

// Every event since epi_clear_events, oldest first. Valid until the world next changes.
EPI_API const epi_event *epi_events(const epi_world *world, size_t *count);
EPI_API void epi_clear_events(epi_world *world);

// --- Culling ---

// The moment that is drawn, and the point that output is relative to.
typedef struct epi_frame {
    double origin[3]; // keep it near the camera, and move it rarely: moving it changes every pose
    float alpha;      // 0: the previous poses, 1: the current ones
} epi_frame;

// For motion vectors, epi_read_matrices and epi_read_poses take an alpha as low as this, and carry the last step's
// motion backwards.
#define EPI_MIN_ALPHA (-16.0f)

#define EPI_MAX_PLANES 8

// Positions in a view are relative to its frame's origin.
typedef struct epi_view {
    uint32_t size;
    uint32_t plane_count; // with none, everything is in view
    epi_frame frame;
    float planes[EPI_MAX_PLANES][4]; // inside is where ax + by + cz + d >= 0
    float eye[3];                    // detail and view distance are measured from here
    float lod_scale;                 // 1 / tan(half the vertical field of view). 0: always the finest level
    float lod_fade;                  // the fraction of a level's distance over which it fades into the next
    uint32_t lod_bias;               // levels to go coarser by, for shadows
    float distance_scale;            // multiplies view distances. 0: they are ignored
    float bend;                      // the most that the host's shader moves a vertex, over its sway weight
    uint32_t part, parts;            // culls one of so many parts of the world, for a job system
    // 1 judges each decor of a field by itself where the field meets the view's edge, thins out, or is short of its
    // last level. Otherwise neighbours may share the level of the largest. The cull is slower and keeps less, which
    // pays where drawing is costly, as it is in software.
    uint32_t is_strict;
    uint8_t padding[4];
} epi_view;

static inline epi_view epi_view_defaults(void)
{
    epi_view view;
    memset(&view, 0, sizeof view);
    view.size = sizeof view;
    view.frame.alpha = 1;
    view.distance_scale = 1;
    view.parts = 1;
    return view;
}
#define EPI_VIEW_DEFAULTS epi_view_defaults()
EPI_API void epi_init_view(epi_view *desc, size_t size);

// Sets the six planes of a 4x4 view-projection matrix. `min_depth` is the low end of clip-space depth:
// -1 in OpenGL, 0 in Vulkan, Direct3D and Metal. Reversed depth and no far plane both work.
EPI_API void epi_set_view_planes(epi_view *view, const float *view_projection, float min_depth);

#define EPI_MAX_SPAN 64

#define EPI_SPAN_MIRRORED 1u  // these transforms turn triangles inside out
#define EPI_SPAN_FADING_IN 2u // see epi_span.fade

// From 1 to EPI_MAX_SPAN consecutive records that share a kind, a pose and a level of detail.
typedef struct epi_span {
    uint32_t first; // in the record table
    uint32_t pose;  // in the pose table; a body's pose is at its id's index
    uint32_t kind;  // the index of the kind's id
    uint8_t count;
    uint8_t lod;
    // 0, except between two levels, when the records come twice with the same fade: this many
    // 256ths of their pixels belong to the span marked EPI_SPAN_FADING_IN, and the rest to the other.
    uint8_t fade;
    uint8_t flags;
} epi_span;

// Lists what may be in view, in no order of kind; nothing in view is left out. `count` receives how
// many spans there are, which may be more than `capacity`. Spans last until decor next changes.
EPI_API epi_status epi_cull(const epi_world *world, const epi_view *view, epi_span *spans, size_t capacity,
                            size_t *count);

// Writes a 3x4 matrix (12 floats: three axes, then the position relative to the frame's origin) for
// each record of the spans, in order and without sway. Split the spans to split the work.
EPI_API epi_status epi_read_matrices(const epi_world *world, const epi_frame *frame, const epi_span *spans,
                                     size_t count, float *matrices);

// The decor in a record of the table; null for a hole, or a plant of cover.
EPI_API epi_decor epi_record_decor(const epi_world *world, uint32_t record);

// --- Tables for the GPU ---

// A decor relative to its pose, as four 16-byte texels. A vertex at distance d from the anchor has
// the sway weight `carried_sway + sway * d * d`, in metres.
typedef struct epi_record {
    float x_axis[3];
    uint8_t tint[3];
    uint8_t phase; // in 256ths of a turn; its parent's, while it shares that one's sway
    float y_axis[3];
    float sway;
    float z_axis[3];
    float carried_sway; // the weight of the decor that it rides, at its anchor
    float position[3];
    float view_distance; // where this one thins out, from the eye to its bounds' centre. 0: nowhere
} epi_record;

// A body, a cell of static decor or a cloud of falling orphans, as two 16-byte texels.
typedef struct epi_draw_pose {
    float position[3]; // relative to the frame's origin
    float opacity;     // 1, until falling orphans fade
    float rotation[4];
} epi_draw_pose;

typedef struct epi_range {
    uint32_t first, count;
} epi_range;

// Copy a range of either table, whose lengths are in epi_stats. `records` and `poses` may be mapped
// GPU memory: they are only written.
EPI_API epi_status epi_read_records(const epi_world *world, epi_range range, epi_record *records);
EPI_API epi_status epi_read_poses(const epi_world *world, const epi_frame *frame, epi_range range,
                                  epi_draw_pose *poses);

// Each record's place in the pose table, for a renderer that lists single records rather than spans.
// It changes only when the record does.
EPI_API epi_status epi_read_record_poses(const epi_world *world, epi_range range, uint32_t *poses);

// Each record's value, from epi_set_decor_values. A new value counts as a change of the record.
EPI_API epi_status epi_read_record_values(const epi_world *world, epi_range range, float *values);

// Step through the ranges that changed since epi_clear_changes, in rising order. Start from a
// zeroed range; false means that there are no more.
EPI_API bool epi_next_changed_records(const epi_world *world, epi_range *range);
EPI_API bool epi_next_changed_poses(const epi_world *world, const epi_frame *frame, epi_range *range);

// Says that the host's copies of both tables are up to date for this frame.
EPI_API void epi_clear_changes(epi_world *world, const epi_frame *frame);

// --- Queries ---

typedef enum epi_query_type {
    EPI_QUERY_SPHERE, // decor whose anchor is within `radius` of `point`
    EPI_QUERY_BOX,    // decor whose anchor is within `half_extents` of `point`, on the world's axes
    EPI_QUERY_RAY     // decor whose bounds the ray from `point` along `direction` meets
} epi_query_type;

// Queries use current poses and leave sway out.
typedef struct epi_query {
    uint32_t size;
    epi_query_type type;
    double point[3];
    float radius, half_extents[3];
    float direction[3], max_distance;
    epi_kind kind;   // only this kind, unless null
    bool by_bounds;  // a sphere or box finds all whose bounding sphere it touches
    bool hidden_too; // finds hidden decor as well
} epi_query;

static inline epi_query epi_query_defaults(void)
{
    epi_query query;
    memset(&query, 0, sizeof query);
    query.size = sizeof query;
    query.max_distance = 1e30f;
    return query;
}
#define EPI_QUERY_DEFAULTS epi_query_defaults()
EPI_API void epi_init_query(epi_query *desc, size_t size);

typedef struct epi_hit {
    epi_decor decor;
    float distance; // from the query's point: to the anchor, or to where a ray enters the bounds
} epi_hit;

// Keeps the nearest `capacity` hits, nearest first, so a capacity of 1 picks. `count` receives how
// many there are in all.
EPI_API epi_status epi_find_decor(const epi_world *world, const epi_query *query, epi_hit *hits, size_t capacity,
                                  size_t *count);

// Removes all that any of the queries finds, with its riders, and makes no events. `removed` receives how many decor
// went, and may be NULL. Markers go too, and hidden decor only with `hidden_too`. Never allocates.
EPI_API epi_status epi_remove_found_decor(epi_world *world, const epi_query *queries, size_t count, size_t *removed);

// --- Snapshots ---

// A world's whole state in memory, ids and events included, for rollback. It is not a file format.
typedef struct epi_snapshot epi_snapshot;

// `*snapshot` is NULL to make a new one, or an earlier snapshot of this world, into which only
// the pages that have changed since are copied. A snapshot shares shapes with its world, so even
// destroying one needs that world to itself.
EPI_API epi_status epi_take_snapshot(epi_world *world, epi_snapshot **snapshot);

// Goes back to a snapshot of this world. The same calls then give the same ids again, so forget
// those given out since. It copies only the pages, of 64 rows each, that were written since the
// snapshot was taken or last restored. Only the records and poses that differ count as changed.
// Never allocates.
EPI_API epi_status epi_restore_snapshot(epi_world *world, const epi_snapshot *snapshot);
EPI_API void epi_destroy_snapshot(epi_snapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
