// Which cloud a falling orphan joins.
#ifndef EPI_CORE_CHANGE_CLOUD_H
#define EPI_CORE_CHANGE_CLOUD_H

#include "core/store/carrier.h"

// The first of the clouds that a call which starts now may share. A fixed world has only so many, so there the calls of
// one step share theirs.
uint32_t epi_first_shared_cloud(const epi_world *world);

// Finds or makes one, for an orphan at this place in the world.
epi_status epi_find_cloud(epi_world *world, uint32_t first_shared, vec position, vec velocity, uint32_t *carrier_index);

// Over this step, of a point in a body's frame.
vec epi_velocity_at(const epi_world *world, uint32_t body, vec point);

#endif
