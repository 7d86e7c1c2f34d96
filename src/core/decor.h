// The ids of decor.
#ifndef EPI_CORE_DECOR_H
#define EPI_CORE_DECOR_H

#include "world.h"

epi_status epi_check_decor(const epi_world *world, const epi_decor *decor, size_t count);

static inline epi_decor decor_id(const epi_world *world, uint32_t slot_index)
{
    return slot_index == NONE ? (epi_decor){0, 0} : (epi_decor){slot_index, world->slots.at[slot_index].generation};
}

static inline epi_kind kind_id(const epi_world *world, uint32_t index)
{
    return (epi_kind){index, world->kinds.at[index].generation};
}

#endif
