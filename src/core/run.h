// Putting decor into runs and taking it out. Room for the nodes and records must be made first.
#ifndef EPI_CORE_RUN_H
#define EPI_CORE_RUN_H

#include "records.h"

// The most runs that placing `incoming` decor can add to a group that holds `count`.
size_t epi_most_new_runs(uint32_t count, uint32_t incoming);

// Places the items of the batch that `order` names, and reorders it.
void epi_place_in_group(epi_world *world, uint32_t group_index, sort_point *order, uint32_t count);

// Takes a decor out of its run. Its slot is left for the caller to place again or to free.
void epi_lift(epi_world *world, uint32_t slot_index);

// The same for all the decor of a run, which is then gone.
void epi_lift_run(epi_world *world, uint32_t index);

// A copy of a decor, bound for the group that it is in.
staged epi_copy_decor(const epi_world *world, uint32_t slot_index);

// Widens the bounds around a decor after its sway changed.
void epi_refresh_decor(epi_world *world, uint32_t slot_index);

static inline const group_summary *summary_of(const epi_world *world, uint32_t slot_index)
{
    return &world->summaries.at[world->nodes.at[run_of(world, slot_index)].group];
}

static inline const kind_entry *kind_of_group(const epi_world *world, uint32_t group_index)
{
    return &world->kinds.at[world->summaries.at[group_index].kind];
}

static inline const kind_entry *kind_of(const epi_world *world, uint32_t slot_index)
{
    return &world->kinds.at[summary_of(world, slot_index)->kind];
}

#endif
