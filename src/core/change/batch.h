// The one way that decor gets a place: adding, moving, hiding, linking and breaking all queue decor for its
// destination, where it is pending, and then commit. Queueing may fail but changes nothing that the host can see.
// Every batch ends with epi_end_batch.
#ifndef EPI_CORE_CHANGE_BATCH_H
#define EPI_CORE_CHANGE_BATCH_H

#include "core/change/carrier.h"
#include "core/order.h"
#include "core/store/run.h"

typedef struct destination {
    uint32_t carrier; // or STATIC
    uint32_t kind;
    bool hidden;
    bool is_local; // the transform is in the carrier's frame already, not in world space
    affine transform;
} destination;

// Makes room for this many in all. Queueing grows the batch anyway, but in many steps.
epi_status epi_expect_batch(epi_world *world, size_t count);

// Takes all but the matrix and the group from `item`. A batch is all new decor, or has none.
epi_status epi_queue_new(epi_world *world, const pending *item, const destination *to);
epi_status epi_queue(epi_world *world, const pending *item, const destination *to);

// Where a decor is now.
destination epi_destination_of(const epi_world *world, uint32_t slot_index);

// Queues a decor for another carrier, or STATIC, at the same place in the world.
epi_status epi_queue_link(epi_world *world, uint32_t slot_index, uint32_t carrier_index);

// Makes room, and then moves everything. The batch stays readable.
epi_status epi_commit_batch(epi_world *world);

// The same for new decor, in two steps, between which each item must be given a slot. Only the first can fail.
epi_status epi_prepare_new_batch(epi_world *world);
void epi_place_batch(epi_world *world);

// Does all three, for new decor.
epi_status epi_add_queued(epi_world *world);

// Returns `status`. Whatever was queued and not committed is forgotten.
epi_status epi_end_batch(epi_world *world, epi_status status);

// Until it is committed, a batch lends the memory of its order for sorting as many entries by key.
static inline keyed *batch_keys(epi_world *world)
{
    _Static_assert(sizeof(sort_point) == 2 * sizeof(keyed), "sorting by key needs room for twice the entries");
    return world->batch_order.raw.memory;
}

#endif
