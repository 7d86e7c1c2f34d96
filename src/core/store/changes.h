// Which records and poses the host's copies lack: its dirty ranges.
#ifndef EPI_CORE_STORE_CHANGES_H
#define EPI_CORE_STORE_CHANGES_H

#include "core/store/carrier.h"

// Stamps records that are written, and notes that the host lacks them.
void epi_mark_records(epi_world *world, uint32_t first, uint32_t count);

// Stamps a page of carriers, and has it searched for changed poses.
static inline void mark_pose_page(epi_world *world, uint32_t page)
{
    stamp_row(world, TABLE_CARRIERS, page * PAGE_ROWS);
    set_bit(world->changed_pose_pages.edit, page);
}

static inline void mark_pose(epi_world *world, uint32_t index)
{
    mark_pose_page(world, index / PAGE_ROWS);
    world->pose_states.edit[index].stamp |= STAMP_CHANGED;
}

// These two go around a change of the step count, as in a rollback. The first marks the poses that the host has as they
// were part of the way through a step, and the second finds those that are moving now.
void epi_forget_drawn_step(epi_world *world);
void epi_find_moving_poses(epi_world *world);

#endif
