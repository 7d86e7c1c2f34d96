// The lives of carriers: making, moving, settling and freeing them.
#ifndef EPI_CORE_CHANGE_CARRIER_H
#define EPI_CORE_CHANGE_CARRIER_H

#include "core/store/carrier.h"

// There must be room for it.
uint32_t epi_take_carrier(epi_world *world, carrier_type type, const epi_pose *pose);

// It must be settled, and carry no decor. Its cover goes with it.
void epi_free_carrier(epi_world *world, uint32_t index);

// Both touch a carrier that they make, so settling frees it unless it has been given decor.
epi_status epi_find_cell(epi_world *world, vec position, uint32_t *index);
epi_status epi_add_cloud(epi_world *world, vec position, vec velocity, uint32_t *index);

// Has a carrier move from one pose to the other in this step.
void epi_set_poses(epi_world *world, uint32_t index, epi_pose previous, epi_pose current);

// Ends every call that touched a carrier, whether it succeeded or not. It brings their summaries, bounds and entries
// in the index up to date, and frees the groups, cells and clouds that are empty.
void epi_settle(epi_world *world);

#endif
