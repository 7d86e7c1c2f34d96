// Makes one mesh of several nodes' meshes.
#ifndef EPI_AUTHOR_MERGE_H
#define EPI_AUTHOR_MERGE_H

#include "level/level_data.h"
#include "mesh/mesh.h"

// How many levels of detail the file gives a rider, counting its own mesh.
uint32_t epi_count_authored_levels(const epi_level *level, const epi_level_rider *rider);

// All that the scene shows, in world space. Each rider gives this one of its authored levels, or the last that it has.
// NULL if that is nothing, or too much for one mesh.
epi_mesh *epi_merge_scene(const epi_level *level, uint32_t lod);

// The same for the riders at or below `top`, which may be hidden itself, as seen from `frame`.
epi_mesh *epi_merge_riders(const epi_level *level, const epi_node_data *top, const epi_transform *frame, uint32_t lod);

#endif
