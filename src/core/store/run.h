// Putting decor into runs and taking it out. Room for the nodes and records must be made first.
#ifndef EPI_CORE_STORE_RUN_H
#define EPI_CORE_STORE_RUN_H

#include "core/partition.h"
#include "core/store/records.h"

// A decor on its way to a run.
typedef struct pending {
    matrix matrix;
    uint64_t user;
    style style;
    float value;
    group group;
    uint32_t slot; // new decor has its parent here instead, until it is given one
    uint8_t rank;
} pending;

// The most runs that placing `incoming` decor can add to a group, whose root is NONE if it is new.
size_t epi_most_new_runs(const epi_world *world, uint32_t root, uint32_t incoming);

// Places the items that `order` names in their group, which must exist, and reorders it.
void epi_place_in_group(epi_world *world, const pending *items, sort_point *order, uint32_t count);

// Takes a decor out of its run. Its slot is left for the caller to place again or to free.
void epi_lift(epi_world *world, uint32_t slot_index);

// The same for all the decor of a run, which is then gone.
void epi_lift_run(epi_world *world, uint32_t index);

// A copy of a decor, bound for the group that it is in.
pending epi_copy_decor(const epi_world *world, uint32_t slot_index);

// Widens the bounds around a decor after its sway changed.
void epi_refresh_decor(epi_world *world, uint32_t slot_index);

// Orders and measures every run of a group afresh, after its kind changed.
void epi_refresh_group(epi_world *world, group of);

#endif
