// What is grown of a bed: a tree of plots (an octree) that is open only near viewers, with tiles as its leaves. It is a
// cache, which snapshots leave out, so a rollback loses only the plants that differ.
#ifndef EPI_CORE_COVER_PATCH_H
#define EPI_CORE_COVER_PATCH_H

#include "core/cover/places.h"

enum {
    PATCH_TILE = 1,
    PATCH_OPEN = 2,     // a plot has its children, and a tile its plants
    PATCH_WHOLE = 4,    // and so has all beneath it
    PATCH_OUTDATED = 8, // a tile's plants must be grown again
};

typedef struct patch {
    uint32_t next, first_child;
    uint32_t bed;
    uint8_t flags, facing, sheet;
    epi_box box, origins;               // around its places, and around a tile's plants; in its body's frame
    uint32_t first, count;              // of a tile's plants, in the pool
    uint16_t ends[EPI_MAX_COVER_KINDS]; // of each of its rule's kinds among those
    plot cells;
} patch;

typedef struct bed_cache {
    bool has_root;
    bool is_urgent; // it stands in for plants that were in view, so it is grown outside the budget
    uint32_t root;
} bed_cache;

// A patch that waits to be opened.
typedef struct wish {
    float distance; // negative if it is urgent
    uint32_t patch;
} wish;

// With a job system, so many tiles are grown at once.
#define TILES_IN_A_ROUND 64u

// Bare tiles and plots take patches too.
static inline size_t reserved_patches(const epi_capacity *capacity)
{
    return capacity->plants > 0 ? capacity->plants / 32 + 4 * (size_t)capacity->covers + 1024 : 0;
}

static inline tile tile_of_patch(const patch *leaf)
{
    tile found = tile_in(leaf->cells, leaf->facing);
    found.sheet = leaf->sheet;
    return found;
}

// The furthest that any of a rule's plants is seen, and reaches from its origin.
typedef struct plant_limits {
    float view_distance, radius;
} plant_limits;

static inline float plant_radius(const rule *of, const kind_entry *kind)
{
    const double furthest = vec_length(vec_add(vec_abs(vec_of_floats(kind->center)), vec_of_floats(kind->half)));
    return of->offset + of->stretch * (float)fmax(furthest, vec_length(vec_of_floats(kind->desc.anchor)));
}

plant_limits epi_limits_of_plants(const epi_world *world, const rule *of);

// Frees all beneath a patch, or its plants.
void epi_close_patch(epi_world *world, uint32_t index);
void epi_drop_patches(epi_world *world, uint32_t bed_index);

// Has the bed's tiles in these cells grown again, and with `has_moved` measures where they are afresh.
void epi_outdate_plot(epi_world *world, uint32_t bed_index, plot cells, bool has_moved);
void epi_outdate_kind(epi_world *world, uint32_t kind);

bool epi_is_grown(const epi_world *world, uint32_t bed_index, tile wanted);

// Outdates what a row of the world's state stands for, if that is about to become as it is in `saved`. The row may be
// past the end of either.
void epi_outdate_for_restore(epi_world *world, const epi_world *saved, table_name name, uint32_t row);

#endif
