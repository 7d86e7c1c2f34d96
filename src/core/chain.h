// Decor that rides other decor. Its record is relative to the carrier like any other, so a chain
// costs nothing in a frame, and this side table is only read when something is edited or breaks.
#ifndef EPI_CORE_CHAIN_H
#define EPI_CORE_CHAIN_H

#include "world.h"

// NULL for decor that neither rides nor is ridden.
static inline chain *chain_of(const epi_world *world, uint32_t slot_index)
{
    uint32_t index = world->maps[MAP_CHAINS].count ? epi_map_get(&world->maps[MAP_CHAINS], slot_index) : NONE;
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

// Only changes the links: both must be on the same carrier already.
void epi_set_parent(epi_world *world, uint32_t slot_index, uint32_t parent);

// Its riders keep the sway that they had until epi_share_sway, so that cutting many links of one
// chain does not walk it once for each.
void epi_clear_parent(epi_world *world, uint32_t slot_index);

// Walks `root` and all that rides it, parents first, and then gives NONE.
uint32_t epi_next_rider(const epi_world *world, uint32_t root, uint32_t slot_index);

// Whether `slot_index` is `root` or rides it, however indirectly.
bool epi_rides(const epi_world *world, uint32_t slot_index, uint32_t root);

// Works out again what sway the riders of `root` are carried by, after it moved or lost its parent.
void epi_share_sway(epi_world *world, uint32_t root);

// The groups must be settled afterwards.
void epi_erase_with_riders(epi_world *world, uint32_t root);

#endif
