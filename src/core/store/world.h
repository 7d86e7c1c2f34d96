// A world is a set of tables. This names them; the part that owns each defines its rows.
//
// A carrier has a pose: it is a body, a cell of static decor, or a cloud of falling orphans. Its decor is sorted
// into groups that draw alike, whose summaries lie side by side. A group is a balanced tree of boxes (a BVH) whose
// leaves are runs of up to 64 neighbours, and a run is a stretch of the record table. A decor's id names a slot,
// which says where its record is now. Everything refers to everything else by index.
#ifndef EPI_CORE_STORE_WORLD_H
#define EPI_CORE_STORE_WORLD_H

#include "core/bits.h"

#include <assert.h>
#include <epiphyte/epiphyte.h>

typedef enum table_name {
    TABLE_KINDS,
    TABLE_SHAPES,
    TABLE_CARRIERS,
    TABLE_CLOUDS,
    TABLE_CELLS, // a map from a cell's coordinates to its carrier
    TABLE_SUMMARIES,
    TABLE_NODES,
    TABLE_SLOTS,
    TABLE_RECORDS,
    TABLE_CHAINS, // a map from a slot to its chain
    TABLE_INDEX_NODES,
    TABLE_INDEX_LEAVES,
    TABLE_EVENTS,
    TABLE_RULES,
    TABLE_BEDS,
    TABLE_MARKS, // a map from a tile and its owner
    // What is grown of cover, which snapshots leave out.
    TABLE_PATCHES,
    TABLE_PLANTS,
    TABLE_SEEDLINGS,
    // Working memory, which is empty between calls, and which snapshots leave out.
    TABLE_BATCH,
    TABLE_PARENTS, // a map, for epi_add_decor
    TABLE_CANDIDATES,
    TABLE_GJK_CACHES,
    TABLE_COUNT,
    FIRST_UNSAVED_TABLE = TABLE_PATCHES,
    FIRST_WORKING_TABLE = TABLE_BATCH
} table_name;

typedef struct table {
    uint32_t length; // rows in use, with the free ones among them
    uint32_t live;
    uint32_t first_free; // most tables list their free rows through a row's first four bytes
    uint32_t generation; // that a new row's id starts from, which is past any that epi_trim dropped
} table;

typedef struct column_memory {
    void *memory;
    size_t bytes;
} column_memory;

// Read through `at`. Whoever writes through `edit` must stamp the row, or a snapshot would miss it.
#define COLUMN(type)       \
    union {                \
        column_memory raw; \
        const type(*at);   \
        type(*edit);       \
    }

#define RUN_SIZE 64u
_Static_assert(RUN_SIZE <= EPI_MAX_SPAN, "a run is drawn as one span");

// Each size up to 32, and then eight to each doubling.
#define SUMMARY_SIZE_CLASSES (32 + 8 * 27)

// What a snapshot keeps, beside the rows of the tables.
typedef struct world_state {
    table tables[TABLE_COUNT];
    // The lengths at which the first two tables close holes rather than grow, and the index takes no more. A
    // rollback keeps their capacities, so going by those would make a replay differ.
    uint32_t record_room, summary_room, leaf_room;
    uint32_t record_holes[RUN_SIZE];              // a list for each size; the last is 64 or more
    uint64_t record_hole_sizes;                   // a bit for each of those that is not empty
    uint32_t summary_holes[SUMMARY_SIZE_CLASSES]; // a list for each
    uint32_t next_to_slide;                       // the summary that tidying has reached, or NONE
    uint32_t index_root, next_to_rest, next_to_gather;
    uint32_t bodies, resting_bodies, runs;
    uint64_t decor_ever_added;
    size_t shape_bytes;
    uint32_t step;
    float step_seconds;
    bool has_pivots;
} world_state;

typedef struct plant_pool {
    uint32_t base;            // the record that its first plant is, to a host
    uint32_t first_roomy[16]; // for each size, the first shelf that may have room
} plant_pool;

struct epi_world {
    world_state state;
    epi_world_desc desc;
    epi_capacity reserved; // zeroed until epi_reserve
    epi_failure failure;
    const struct kernels *kernels;
    bool has_warned;

    uint32_t first_touched; // the carriers that the call under way must settle
    size_t lifted;          // how many decor it has taken out of their runs
    size_t appended;        // and how many summaries it has added to the end of their table

    epi_frame drawn_frame; // at the last epi_clear_changes
    uint32_t drawn_step;

    epi_snapshot *first_snapshot;
    uint64_t clock; // goes up with each snapshot taken or restored

    uint64_t beds_ever_made;
    plant_pool pool;

    uint32_t capacities[TABLE_COUNT];
    COLUMN(uint64_t) page_stamps[FIRST_UNSAVED_TABLE], chapter_stamps[FIRST_UNSAVED_TABLE];
    COLUMN(struct map_entry) map_entries[TABLE_COUNT];
    COLUMN(uint32_t) map_buckets[TABLE_COUNT];

    COLUMN(struct kind_entry) kinds;
    COLUMN(struct kind_view) kind_views;
    COLUMN(struct shape_entry) shapes;

    COLUMN(struct carrier) carriers;
    COLUMN(struct cargo) cargoes;
    COLUMN(struct convoy) convoys;
    COLUMN(struct pose_state) pose_states;
    COLUMN(epi_pose) poses[2];
    COLUMN(struct local_point) centers, pivots;
    COLUMN(uint32_t) scratch; // as long as the carriers, and of no meaning between calls
    COLUMN(uint64_t) awake, awake_pages, changed_pose_pages;
    COLUMN(struct cloud) clouds;

    COLUMN(struct summary) summaries;
    COLUMN(struct node) nodes;
    COLUMN(struct slot) slots;
    COLUMN(struct chain) chains;

    COLUMN(struct matrix) matrices;
    COLUMN(struct style) styles;
    COLUMN(uint8_t) ranks;
    COLUMN(uint64_t) users;
    COLUMN(float) values; // NULL until one is not 0
    COLUMN(uint32_t) owners;
    COLUMN(uint64_t) changed_records, changed_record_pages;

    COLUMN(struct index_node) index_nodes;
    COLUMN(struct index_leaf) index_leaves;

    COLUMN(epi_event) events;

    COLUMN(struct rule) rules;
    COLUMN(struct bed) beds;
    COLUMN(struct marks) marks;
    COLUMN(struct bed_cache) bed_caches;
    COLUMN(struct patch) patches;
    COLUMN(struct wish) wishes;
    COLUMN(struct matrix) plant_matrices;
    COLUMN(struct style) plant_styles;
    COLUMN(uint8_t) plant_ranks;
    COLUMN(uint32_t) granule_patches;
    COLUMN(uint64_t) used_granules, changed_granules;
    COLUMN(struct seedlings) seedlings;

    COLUMN(struct pending) batch;
    COLUMN(struct sort_point) batch_order, candidate_order;
    COLUMN(uint32_t) chip_links;
    COLUMN(epi_body) pieces;
    COLUMN(struct candidate) candidates;
    COLUMN(struct bvh_node) candidate_tree;
    COLUMN(struct gjk_slot) gjk_caches;
};

static inline uint32_t table_length(const epi_world *world, table_name name)
{
    return world->state.tables[name].length;
}

static inline uint32_t table_live(const epi_world *world, table_name name)
{
    return world->state.tables[name].live;
}

// Each page, and each chapter of pages, is stamped with the time of its last write. A snapshot finds what
// changed by those.
#define PAGE_ROWS 64u
#define CHAPTER_ROWS (64 * PAGE_ROWS)

static inline uint32_t page_count(const epi_world *world, table_name name)
{
    return (table_length(world, name) + PAGE_ROWS - 1) / PAGE_ROWS;
}

static inline void stamp_row(epi_world *world, table_name name, uint32_t row)
{
    assert(row < world->capacities[name]);
    if (name < FIRST_UNSAVED_TABLE)
        world->page_stamps[name].edit[row / PAGE_ROWS] = world->chapter_stamps[name].edit[row / CHAPTER_ROWS] =
            world->clock;
}

static inline void stamp_rows(epi_world *world, table_name name, uint32_t first, uint32_t count)
{
    for (uint32_t row = first; row < first + count; row += PAGE_ROWS - row % PAGE_ROWS)
        stamp_row(world, name, row);
}

#endif
