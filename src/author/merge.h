// Makes one mesh of several nodes' meshes, and levels of detail of nodes that are named as such.
#ifndef EPI_AUTHOR_MERGE_H
#define EPI_AUTHOR_MERGE_H

#include "gltf/document.h"
#include "mesh/mesh.h"

// How many levels of detail the file gives a rider, counting its own mesh.
uint32_t epi_count_authored_levels(const epi_level *level, const epi_level_rider *rider);

// All that the scene shows, in world space. Each rider gives this one of its authored levels, or the last that it has.
// NULL if that is nothing, or too much for one mesh.
epi_mesh *epi_merge_scene(const epi_level *level, uint32_t lod);

// Turns each set of siblings named NAME_LOD0, NAME_LOD1 and so on into the first, with the others as its MSFT_lod.
bool epi_document_fold_levels(epi_document *document, epi_error *error);

#endif
