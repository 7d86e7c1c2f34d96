// A kind as the core keeps it, and how its decor thins out.
#ifndef EPI_CORE_STORE_KIND_H
#define EPI_CORE_STORE_KIND_H

#include "core/store/world.h"
#include "math/vector.h"

#include <math.h>

typedef struct kind_entry {
    uint32_t group_count;
    uint32_t generation;
    uint32_t rule_count; // of cover
    epi_kind_desc desc;
    float center[3], half[3]; // of the bounds
    float anchor_extents[3];  // the bounds' furthest corner, from the anchor
    uint8_t outdated;         // within epi_update_kinds, what of its groups must be made again
} kind_entry;

// Stands for no limit where infinity would make a NaN, and is beyond all that a view can measure.
#define ENDLESS 1e30f

// All that culling reads of a kind.
typedef struct kind_view {
    float view_distance;                                    // or ENDLESS
    float thinning_start, thinning_length, bands_per_metre; // the last is negative
    uint32_t last_lod;
    uint8_t last_tails[2][4]; // the last four bytes of an epi_span at that level: plain, and mirrored
    uint32_t unused;          // brings this to a cache line
    // Where each level ends, in bounding radii at a lod_scale of 1. Infinite from the last on.
    float lod_distances[EPI_MAX_LODS];
} kind_view;

// Each decor has a rank, and the higher that is, the sooner it thins out. The ranks fall into bands, and a run is in
// the order of those, so a distant run is drawn by its start. More bands would keep fewer decor that the shader then
// shrinks to nothing, but an edit moves one record in each band after its own.
#define RANKS 256u
#define BANDS 10u

static inline uint32_t band_of(uint8_t rank)
{
    return rank * BANDS / RANKS;
}

// How many bands may be seen at this distance, which is already divided by the view's distance_scale.
static inline size_t bands_seen(const kind_view *kind, float distance)
{
    float within = min_float(max_float(distance, kind->thinning_start) - kind->thinning_start, kind->thinning_length);
    return BANDS + (size_t)(ptrdiff_t)(within * kind->bands_per_metre);
}

// The furthest at which all of them may.
static inline float whole_distance(const kind_view *kind)
{
    return kind->thinning_start - 1 / kind->bands_per_metre;
}

// Where its last level starts, as in lod_distances.
static inline float last_lod_distance(const kind_view *kind)
{
    return kind->last_lod > 0 ? kind->lod_distances[kind->last_lod - 1] : 0;
}

static inline bool has_view_distance(const kind_entry *kind)
{
    return kind->desc.view_distance > 0 && kind->desc.view_distance < ENDLESS;
}

static inline float view_distance_at(const kind_entry *kind, uint8_t rank)
{
    return kind->desc.view_distance * (1 - kind->desc.thinning * (float)rank / RANKS);
}

static inline bool are_same_point(const float a[3], const float b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

// Whether the same decor would have the same records and bounds with either.
static inline bool give_same_records(const epi_kind_desc *a, const epi_kind_desc *b)
{
    return are_same_point(a->bounds.min, b->bounds.min) && are_same_point(a->bounds.max, b->bounds.max) &&
           are_same_point(a->anchor, b->anchor) && a->sway == b->sway && a->view_distance == b->view_distance &&
           a->thinning == b->thinning;
}

static inline bool has_kind(const epi_world *world, epi_kind id)
{
    return id.index < table_length(world, TABLE_KINDS) && is_alive(world->kinds.at[id.index].generation, id.generation);
}

static inline epi_kind kind_id(const epi_world *world, uint32_t index)
{
    return (epi_kind){index, world->kinds.at[index].generation};
}

static inline kind_entry *edit_kind(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_KINDS, index);
    return &world->kinds.edit[index];
}

#endif
