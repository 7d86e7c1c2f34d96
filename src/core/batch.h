// The one way that decor gets a place: adding, moving, hiding, linking and breaking all stage decor
// for its destination and then commit. Staging may fail but changes nothing that the host can see.
// Every batch ends with epi_end_batch.
#ifndef EPI_CORE_BATCH_H
#define EPI_CORE_BATCH_H

#include "carrier.h"
#include "order.h"
#include "run.h"

typedef struct destination {
    uint32_t carrier; // or STATIC
    uint32_t kind;
    bool hidden;
    bool is_local; // the transform is in the carrier's frame already, not in world space
    affine transform;
} destination;

// Makes room for this many in all. Staging grows the batch anyway, but in many steps.
epi_status epi_expect_batch(epi_world *world, size_t count);

// Takes the slot, user value and style from `item`. A batch is all new decor, or has none.
epi_status epi_stage(epi_world *world, const staged *item, const destination *to);

// Where a decor is now.
destination epi_destination_of(const epi_world *world, uint32_t slot_index);

// Stages a decor for another carrier, or STATIC, at the same place in the world.
epi_status epi_stage_link(epi_world *world, uint32_t slot_index, uint32_t carrier_index);

// Makes room, and then moves everything. The batch stays readable, with new decor's slots filled in.
epi_status epi_commit_batch(epi_world *world);

// Returns `status`. Whatever was staged and not committed is forgotten.
epi_status epi_end_batch(epi_world *world, epi_status status);

// Until it is committed, a batch lends the memory of its order for sorting as many entries by key.
static inline keyed *batch_keys(epi_world *world)
{
    _Static_assert(sizeof(sort_point) == 2 * sizeof(keyed), "sorting by key needs room for twice the entries");
    return world->batch_order.raw.memory;
}

// What a rider of this group's decor must ride too.
static inline uint32_t carrier_for_riders(const epi_world *world, const group_summary *summary)
{
    return world->carriers.at[summary->carrier].type == CARRIER_CELL ? STATIC : summary->carrier;
}

static inline affine local_transform(const epi_world *world, uint32_t slot_index)
{
    return affine_of_matrix(world->matrices.at[record_of(world, slot_index)].m);
}

static inline affine world_transform(const epi_world *world, uint32_t slot_index)
{
    affine frame = carrier_transform(world, summary_of(world, slot_index)->carrier);
    affine local = local_transform(world, slot_index);
    return affine_multiply(&frame, &local);
}

static inline vec world_anchor(const epi_world *world, uint32_t slot_index)
{
    affine transform = world_transform(world, slot_index);
    return affine_point(&transform, vec_of_floats(kind_of(world, slot_index)->desc.anchor));
}

#endif
