// Carriers: bodies, cells of static decor and clouds of falling orphans share one table.
#ifndef EPI_CORE_STORE_CARRIER_H
#define EPI_CORE_STORE_CARRIER_H

#include "core/store/pose.h"
#include "math/box.h"

// In place of a carrier: whichever cell the decor is in.
#define STATIC NONE

typedef enum carrier_type { CARRIER_FREE, CARRIER_BODY, CARRIER_CELL, CARRIER_CLOUD } carrier_type;

// What a frame seldom reads.
typedef struct carrier {
    uint32_t decor_count;
    uint32_t summary_capacity;
    uint32_t next_touched; // NONE unless it awaits settling; the last one names itself
    uint32_t leaf;         // of the index, or NONE
    union {
        uint32_t shape; // of a body, or NONE
        uint32_t cloud;
    };
    float half[3]; // of the box around its decor, whose centre is that of its sphere
    uint8_t type;
    bool has_markers;
    uint16_t widenings; // of that box since it was measured afresh
    uint32_t first_bed; // of its cover, or NONE
    union {
        uint64_t user; // of a body
        uint64_t cell_key;
    };
} carrier;

// All that a cull needs of a carrier, but for where it is. Its sphere has a centre in the carrier's own frame, so
// reporting a pose has no bounds to update.
typedef struct cargo {
    float radius;
    float offset;        // the furthest that the centre can be from the frame's origin, also between two steps
    float sway;          // the largest sway weight
    float view_distance; // the longest of its kinds'; negative if nothing on it is drawn
    // From here on, at a lod_scale of 1, all of it is at its last level. Infinite if a group needs its tree.
    float coarse_distance;
    float whole_distance;  // up to here, none of it is thinned
    uint32_t first, count; // its summaries
} cargo;

// A page of carriers that are all awake. Bodies that were made together tend to stay together, as the pieces of a break
// do, so a cull first tries to judge them as one.
typedef struct convoy {
    cargo cargo;      // holds all of theirs. It has summaries only if theirs lie in a row, and are all drawn
    bool is_measured; // since any of theirs changed. Each step sees to that
} convoy;

typedef struct cloud {
    uint32_t carrier;
    float age;
    vec velocity;
} cloud;

// As many clouds as cells.
static inline size_t reserved_carriers(const epi_capacity *capacity)
{
    return capacity->bodies + 2 * (size_t)capacity->cells;
}

static inline carrier *edit_carrier(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_CARRIERS, index);
    return &world->carriers.edit[index];
}

static inline cargo *edit_cargo(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_CARRIERS, index);
    world->convoys.edit[index / PAGE_ROWS].is_measured = false;
    return &world->cargoes.edit[index];
}

static inline vec carrier_center(const epi_world *world, uint32_t index)
{
    return vec_of_floats(world->centers.at[index].at);
}

static inline epi_box carrier_box(const epi_world *world, uint32_t index)
{
    return box_around(carrier_center(world, index), vec_of_floats(world->carriers.at[index].half));
}

// Between two steps, it is by way of the pivot that the centre is tied to the straight line of the frame's origin.
static inline float offset_of_center(const epi_world *world, uint32_t index)
{
    vec pivot = vec_of_floats(world->pivots.at[index].at);
    return (float)(vec_length(pivot) + vec_distance(pivot, carrier_center(world, index)));
}

static inline bool has_body(const epi_world *world, epi_body id)
{
    return id.index < table_length(world, TABLE_CARRIERS) &&
           is_alive(world->pose_states.at[id.index].generation, id.generation);
}

static inline bool is_body(const epi_world *world, uint32_t index)
{
    return index != STATIC && world->carriers.at[index].type == CARRIER_BODY;
}

// Null for any other carrier.
static inline epi_body body_id(const epi_world *world, uint32_t index)
{
    return is_body(world, index) ? (epi_body){index, world->pose_states.at[index].generation} : (epi_body){0, 0};
}

static inline bool have_one_pose(const epi_world *world, uint32_t first, uint32_t second)
{
    const epi_pose *a = current_pose(world, first), *b = current_pose(world, second);
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] && a->position[2] == b->position[2] &&
           a->rotation[0] == b->rotation[0] && a->rotation[1] == b->rotation[1] && a->rotation[2] == b->rotation[2] &&
           a->rotation[3] == b->rotation[3];
}

// What a rider of this carrier's decor must ride too.
static inline uint32_t carrier_for_riders(const epi_world *world, uint32_t index)
{
    return world->carriers.at[index].type == CARRIER_CELL ? STATIC : index;
}

// A carrier is awake or resting. Those that are awake are a set of bits, a word for each page, with a second set
// for the pages that may have any. The others are in the index.

static inline bool is_awake(const epi_world *world, uint32_t index)
{
    return has_bit(world->awake.at, index);
}

// The first page from `page` on that may have carriers awake, or NONE.
static inline uint32_t next_awake_page(const epi_world *world, uint32_t page)
{
    uint32_t end = page_count(world, TABLE_CARRIERS);
    page = find_bit(world->awake_pages.at, page, end, true);
    return page < end ? page : NONE;
}

// A rollback can leave bits set past the end of the table.
static inline uint64_t awake_in_page(const epi_world *world, uint32_t page)
{
    uint32_t rows = min_count(table_length(world, TABLE_CARRIERS) - page * PAGE_ROWS, PAGE_ROWS);
    return world->awake.at[page] & UINT64_MAX >> (PAGE_ROWS - rows);
}

static inline bool is_convoy(const epi_world *world, uint32_t page)
{
    return awake_in_page(world, page) == UINT64_MAX;
}

// The first carrier from `index` on that is awake, or NONE.
static inline uint32_t next_awake(const epi_world *world, uint32_t index)
{
    for (uint32_t page; (page = next_awake_page(world, index / PAGE_ROWS)) != NONE; index = (page + 1) * PAGE_ROWS) {
        uint64_t left = awake_in_page(world, page) & UINT64_MAX << (page == index / PAGE_ROWS ? index % PAGE_ROWS : 0);
        if (left)
            return page * PAGE_ROWS + lowest_bit(left);
    }
    return NONE;
}

// Has the carrier settled at the end of this call.
static inline void touch_carrier(epi_world *world, uint32_t index)
{
    if (world->carriers.at[index].next_touched == NONE) {
        edit_carrier(world, index)->next_touched = world->first_touched == NONE ? index : world->first_touched;
        world->first_touched = index;
    }
}

#endif
