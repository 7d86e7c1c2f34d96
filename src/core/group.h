// Groups: the decor on one carrier that is of one kind and draws alike.
#ifndef EPI_CORE_GROUP_H
#define EPI_CORE_GROUP_H

#include "tree.h"

// Finds or makes a group, and touches it. `flags` may have GROUP_MIRRORED and GROUP_HIDDEN.
epi_status epi_find_group(epi_world *world, uint32_t carrier_index, uint32_t kind, uint32_t flags, uint32_t *index);

// Asks for the memory that staging plain decor for this carrier will read. It need not exist.
void epi_prefetch_group(const epi_world *world, uint32_t carrier_index, uint32_t kind);

// Ends every call that touched a group, whether it succeeded or not: frees the groups, cells and
// clouds that are empty, and brings the others' summaries up to date.
void epi_settle_groups(epi_world *world);

static inline void touch_group(epi_world *world, uint32_t index)
{
    group *touched = &world->groups.at[index];
    if (touched->next_touched == NONE) {
        touched->next_touched = world->first_touched == NONE ? index : world->first_touched;
        world->first_touched = index;
    }
}

// The touched groups, from world->first_touched on, newest first.
static inline uint32_t next_touched(const epi_world *world, uint32_t index)
{
    uint32_t next = world->groups.at[index].next_touched;
    return next == index ? NONE : next;
}

// A walk over all the decor on a carrier.
typedef struct carrier_walk {
    uint32_t next_group, run, offset;
} carrier_walk;

static inline carrier_walk start_carrier_walk(const epi_world *world, uint32_t carrier_index)
{
    return (carrier_walk){world->carriers.at[carrier_index].first_group, NONE, 0};
}

// The next slot, or NONE. Groups may be added meanwhile, but no decor may move.
uint32_t epi_next_on_carrier(const epi_world *world, carrier_walk *walk);

#endif
