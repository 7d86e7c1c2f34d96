// Decor that rides other decor. Its record is relative to the carrier like any other, so a chain
// costs nothing in a frame, and this side table is only read when something is edited or breaks.
#ifndef EPI_CORE_STORE_CHAIN_H
#define EPI_CORE_STORE_CHAIN_H

#include "core/store/map.h"

// Only decor that rides other decor, or is ridden, has one. The links are slots.
typedef struct chain {
    uint32_t parent, first_rider, previous, next;
    float carried_sway;
    uint8_t carried_phase;
    bool is_outdated; // from epi_outdate_sway until epi_share_sway, within one call
} chain;

// NULL for decor that neither rides nor is ridden.
static inline const chain *chain_of(const epi_world *world, uint32_t slot_index)
{
    uint32_t index = table_live(world, TABLE_CHAINS) ? epi_map_find(world, TABLE_CHAINS, slot_index) : NONE;
    return index == NONE ? NULL : &world->chains.at[index];
}

static inline uint32_t parent_of(const epi_world *world, uint32_t slot_index)
{
    const chain *link = chain_of(world, slot_index);
    return link ? link->parent : NONE;
}

static inline uint32_t first_rider_of(const epi_world *world, uint32_t slot_index)
{
    const chain *link = chain_of(world, slot_index);
    return link ? link->first_rider : NONE;
}

epi_status epi_make_room_for_chains(epi_world *world, size_t count);

// Makes the link alone, so the rider need have no record yet.
void epi_join_parent(epi_world *world, uint32_t slot_index, uint32_t parent);

// Sets a chained decor's carried sway to its parent's weight at its anchor. True if that changed it.
bool epi_inherit_sway(epi_world *world, uint32_t slot_index);

// Does both, for the rider's own riders too. It moves nothing, so the two must be on the same carrier already.
void epi_set_parent(epi_world *world, uint32_t slot_index, uint32_t parent);

// Its riders keep the sway that they had until epi_share_sway, so that cutting many links of one
// chain does not walk it once for each.
void epi_clear_parent(epi_world *world, uint32_t slot_index);

// Walks `root` and all that rides it, parents first, and then gives NONE.
uint32_t epi_next_rider(const epi_world *world, uint32_t root, uint32_t slot_index);

// The same, but passing over the riders of `slot_index`.
uint32_t epi_next_after_riders(const epi_world *world, uint32_t root, uint32_t slot_index);

// Whether `slot_index` is `root` or rides it, however indirectly.
bool epi_rides(const epi_world *world, uint32_t slot_index, uint32_t root);

// Together these work out again what sway `root` and its riders are carried by, after it changed or lost its parent.
// Call the first for every root and then the second, and each rider is visited once however many it rides.
void epi_outdate_sway(epi_world *world, uint32_t root);
void epi_share_sway(epi_world *world, uint32_t root);

// After both of these, the world must be settled.
void epi_erase_with_riders(epi_world *world, uint32_t root);

// Erases all that a body or a cloud carries, a tree at a time.
void epi_empty_carrier(epi_world *world, uint32_t carrier_index);

#endif
