// All the data of a world.
//
// A carrier has a pose: it is a body, a cell of static decor, or a cloud of falling orphans. Its
// decor is sorted into groups that draw alike. A group is a tree of boxes whose leaves are runs of
// up to 64 neighbours, and a run is a stretch of the record table. A decor's id names a slot, which
// says where its record is now. Everything refers to everything else by index.
#ifndef EPI_CORE_WORLD_H
#define EPI_CORE_WORLD_H

#include "description.h"
#include "geometry.h"
#include "kernels.h"
#include "map.h"

#define RUN_SIZE 64u
_Static_assert(RUN_SIZE <= EPI_MAX_SPAN, "a run is drawn as one span");

// Most tables reuse freed entries, and thread their free list through an entry's first four bytes.

typedef struct kind_entry {
    uint32_t group_count;
    uint32_t generation;
    epi_kind_desc desc;
    float center[3], half[3];              // of the bounds
    float anchor_extents[3];               // the bounds' furthest corner, from the anchor
    float lod_distances[EPI_MAX_LODS - 1]; // in bounding radii, at a lod_scale of 1
} kind_entry;

typedef struct shape_entry {
    uint32_t users; // its bodies, and the host until it gives up the id
    uint32_t generation;
    geometry *geometry; // NULL in a free entry
} shape_entry;

typedef enum carrier_type { CARRIER_FREE, CARRIER_BODY, CARRIER_CELL, CARRIER_CLOUD } carrier_type;

typedef struct carrier {
    uint32_t first_group;
    uint32_t decor_count;
    carrier_type type;
    union {
        uint32_t shape; // of a body, or NONE
        uint32_t cloud;
    };
    union {
        uint64_t user; // of a body
        uint64_t cell_key;
    };
} carrier;

typedef struct cloud {
    uint32_t carrier;
    float age;
    vec velocity;
} cloud;

typedef struct group {
    uint32_t root;
    uint32_t count;
    uint32_t previous, next; // on its carrier
    uint32_t incoming;       // staged decor that is bound for it
    uint32_t next_touched;   // NONE unless it awaits epi_settle_groups; the last one names itself
} group;

// What is known of some decor without looking at each.
typedef struct extent {
    epi_box box;  // holds their bounds and anchors, in the carrier's frame
    float radius; // the largest bounding radius
    float sway;   // the largest sway weight
} extent;

typedef struct node {
    uint32_t parent, group;
    extent extent;
    uint8_t height;          // 0 for a run
    uint8_t count, capacity; // of a run
    union {
        uint32_t first; // of a run
        uint32_t children[2];
    };
} node;

#define PLACE_STAGED 0x80000000u

typedef struct slot {
    uint32_t place; // run * RUN_SIZE + offset, with PLACE_STAGED while a batch holds it
    uint32_t generation;
} slot;

typedef struct matrix {
    float m[12];
} matrix;

typedef struct style {
    uint8_t tint[3], phase;
} style;

// Only decor that rides other decor, or is ridden, has one. The links are slots.
typedef struct chain {
    uint32_t parent, first_rider, previous, next;
    float carried_sway;
    uint8_t carried_phase;
} chain;

// A decor on its way to a run.
typedef struct staged {
    matrix matrix;
    uint64_t user;
    style style;
    uint32_t slot; // NONE for new decor, until the batch is committed
    uint32_t group;
    uint32_t parent; // for epi_add_decor's own use
} staged;

// A body that a search for the nearest may choose.
typedef struct candidate {
    affine frame; // relative to the search's origin
    const geometry *geometry;
    uint32_t listed; // its place in the host's list
    uint32_t lesson; // the one that it had last, which may since have gone to another
} candidate;

// A search remembers what it learnt of this many hulls, which it takes in turn.
#define MOST_LESSONS 64u

typedef struct lesson {
    uint32_t candidate;
    hull_memory memory;
} lesson;

typedef enum table_name {
    TABLE_KINDS,
    TABLE_SHAPES,
    TABLE_CARRIERS,
    TABLE_CLOUDS,
    TABLE_GROUPS,
    TABLE_NODES,
    TABLE_SLOTS,
    TABLE_RECORDS,
    TABLE_CHAINS,
    TABLE_EVENTS,
    // Working memory, which is empty between calls.
    TABLE_BATCH,
    TABLE_CANDIDATES,
    TABLE_LESSONS,
    TABLE_COUNT
} table_name;

typedef enum map_name {
    MAP_CELLS,   // a cell's coordinates to its carrier
    MAP_GROUPS,  // carrier, kind and flags to their group
    MAP_CHAINS,  // a slot to its chain
    MAP_PARENTS, // working memory of epi_add_decor
    MAP_COUNT
} map_name;

typedef struct table {
    uint32_t length; // entries ever used
    uint32_t live;
    uint32_t first_free;
} table;

typedef struct column {
    void *memory;
    size_t bytes;
} column;

#define COLUMN(type) \
    union {          \
        column raw;  \
        type(*at);   \
    }

// What a snapshot keeps, beside the contents of the tables and maps.
typedef struct world_state {
    table tables[TABLE_COUNT];
    uint32_t holes[RUN_SIZE]; // free stretches of records, a list for each size; the last is 64 or more
    uint64_t hole_sizes;      // a bit for each list that is not empty
    // The length at which the record table is compacted, which is within its capacity. A rollback
    // keeps the capacity, so going by that would make a replay differ.
    uint32_t record_room;
    uint32_t body_count, run_count;
    size_t shape_bytes;
    uint32_t step;
    float step_seconds;
} world_state;

// What the host's copies of the record and pose tables lack.
typedef struct changes {
    uint32_t first_record, end_record; // bound the set bits of changed_records
    bool any_pose;
    epi_frame frame; // at the last epi_clear_changes
    uint32_t step;
} changes;

struct epi_world {
    world_state state;
    epi_world_desc desc;
    const kernels *kernels;
    epi_capacity reserved;
    uint32_t capacities[TABLE_COUNT];
    map maps[MAP_COUNT];
    changes changes;
    uint32_t first_touched;

    COLUMN(kind_entry) kinds;
    COLUMN(shape_entry) shapes;

    COLUMN(carrier) carriers;
    COLUMN(pose_state) pose_states;
    COLUMN(epi_pose) poses[2];
    COLUMN(uint32_t) old_stamps; // working memory of epi_move_bodies
    COLUMN(cloud) clouds;

    COLUMN(group) groups;
    COLUMN(group_summary) summaries;
    COLUMN(node) nodes;

    COLUMN(slot) slots;
    COLUMN(chain) chains;

    COLUMN(matrix) matrices;
    COLUMN(style) styles;
    COLUMN(uint64_t) users;
    COLUMN(uint32_t) owners; // a record's slot
    COLUMN(uint64_t) changed_records;

    COLUMN(epi_event) events;

    COLUMN(staged) batch;
    COLUMN(sort_point) batch_order;
    COLUMN(candidate) candidates;
    COLUMN(sort_point) candidate_order;
    COLUMN(bvh_node) candidate_tree;
    COLUMN(lesson) lessons;
};

static inline uint32_t table_length(const epi_world *world, table_name name)
{
    return world->state.tables[name].length;
}

static inline uint32_t table_live(const epi_world *world, table_name name)
{
    return world->state.tables[name].live;
}

static inline bool has_kind(const epi_world *world, epi_kind id)
{
    return id.index < table_length(world, TABLE_KINDS) && is_alive(world->kinds.at[id.index].generation, id.generation);
}

static inline bool has_shape(const epi_world *world, epi_shape id)
{
    return id.index < table_length(world, TABLE_SHAPES) &&
           is_alive(world->shapes.at[id.index].generation, id.generation);
}

static inline bool has_body(const epi_world *world, epi_body id)
{
    return id.index < table_length(world, TABLE_CARRIERS) &&
           is_alive(world->pose_states.at[id.index].generation, id.generation);
}

static inline bool has_decor(const epi_world *world, epi_decor id)
{
    return id.index < table_length(world, TABLE_SLOTS) && is_alive(world->slots.at[id.index].generation, id.generation);
}

#endif
