// Carriers: bodies, cells of static decor and clouds of falling orphans share one table of poses.
#ifndef EPI_CORE_CARRIER_H
#define EPI_CORE_CARRIER_H

#include "pose.h"

// In place of a carrier: whichever cell the decor is in.
#define STATIC NONE

// There must be room for it.
uint32_t epi_take_carrier(epi_world *world, carrier_type type, const epi_pose *pose);

// It must carry nothing.
void epi_free_carrier(epi_world *world, uint32_t index);

// A cell or cloud is freed with its last group, so a new one must be given a group or be freed.
epi_status epi_find_cell(epi_world *world, vec position, uint32_t *index);
epi_status epi_add_cloud(epi_world *world, vec position, vec velocity, uint32_t *index);

static inline bool is_body(const epi_world *world, uint32_t index)
{
    return index != STATIC && world->carriers.at[index].type == CARRIER_BODY;
}

// Null for any other carrier.
static inline epi_body body_id(const epi_world *world, uint32_t index)
{
    return is_body(world, index) ? (epi_body){index, world->pose_states.at[index].generation} : (epi_body){0, 0};
}

static inline affine carrier_transform(const epi_world *world, uint32_t index)
{
    return affine_of_pose(current_pose(world, index));
}

#endif
