// A decor's id, and the way from it to all that is known of the decor.
#ifndef EPI_CORE_STORE_DECOR_H
#define EPI_CORE_STORE_DECOR_H

#include "core/failure.h"
#include "core/store/group.h"

#define PLACE_PENDING 0x80000000u

typedef struct slot {
    uint32_t place; // run * RUN_SIZE + offset, with PLACE_PENDING while the call under way has claimed it
    uint32_t generation;
} slot;

typedef struct style {
    uint8_t tint[3], phase;
} style;

static inline bool has_decor(const epi_world *world, epi_decor id)
{
    return id.index < table_length(world, TABLE_SLOTS) && is_alive(world->slots.at[id.index].generation, id.generation);
}

static inline epi_decor decor_id(const epi_world *world, uint32_t slot_index)
{
    return slot_index == NONE ? (epi_decor){0, 0} : (epi_decor){slot_index, world->slots.at[slot_index].generation};
}

// Checks the ids in the host's parameter named `decor`.
epi_status epi_check_decor(epi_world *world, const epi_decor *decor, size_t count);

static inline epi_status enter_with_decor(epi_world *world, const epi_decor *decor, size_t count, bool has_arguments)
{
    TRY(enter(world, has_arguments && (count == 0 || decor)));
    return epi_check_decor(world, decor, count);
}

static inline slot *edit_slot(epi_world *world, uint32_t slot_index)
{
    stamp_row(world, TABLE_SLOTS, slot_index);
    return &world->slots.edit[slot_index];
}

static inline bool is_pending(const epi_world *world, uint32_t slot_index)
{
    return world->slots.at[slot_index].place & PLACE_PENDING;
}

static inline uint32_t run_of(const epi_world *world, uint32_t slot_index)
{
    return (world->slots.at[slot_index].place & ~PLACE_PENDING) / RUN_SIZE;
}

static inline uint32_t record_of(const epi_world *world, uint32_t slot_index)
{
    return world->nodes.at[run_of(world, slot_index)].first + world->slots.at[slot_index].place % RUN_SIZE;
}

static inline group group_of(const epi_world *world, uint32_t slot_index)
{
    return world->nodes.at[run_of(world, slot_index)].group;
}

static inline const kind_entry *kind_of(const epi_world *world, uint32_t slot_index)
{
    return kind_of_group(world, group_of(world, slot_index));
}

static inline affine local_transform(const epi_world *world, uint32_t slot_index)
{
    return affine_of_matrix(world->matrices.at[record_of(world, slot_index)].m);
}

static inline affine world_transform(const epi_world *world, uint32_t slot_index)
{
    affine frame = carrier_transform(world, group_of(world, slot_index).carrier);
    affine local = local_transform(world, slot_index);
    return affine_multiply(&frame, &local);
}

static inline vec world_anchor(const epi_world *world, uint32_t slot_index)
{
    affine transform = world_transform(world, slot_index);
    return affine_point(&transform, vec_of_floats(kind_of(world, slot_index)->desc.anchor));
}

// The first run on a carrier, and the one after `run`; or NONE. None of its groups may be empty.
uint32_t epi_first_run_on(const epi_world *world, uint32_t carrier_index);
uint32_t epi_next_run_on(const epi_world *world, uint32_t run);

#endif
