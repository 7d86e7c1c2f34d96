// Coarser versions of a mesh, for levels of detail.
#ifndef EPI_MESH_SIMPLIFY_H
#define EPI_MESH_SIMPLIFY_H

#include "mesh/mesh.h"

typedef struct epi_lod {
    epi_mesh *mesh;
    // It takes over from the level before when the bounds' diameter covers less than this fraction of the view's
    // height. Positive, and falling from level to level, as epi_kind_desc.lod_sizes wants.
    float size;
} epi_lod;

// Writes up to `capacity` ever coarser levels, not counting the mesh itself, and returns how many: none for a mesh
// that is simple already. They stay within the mesh's bounds. Flat shading and loose leaves are coped with.
uint32_t epi_mesh_make_lods(const epi_mesh *mesh, epi_lod *lods, uint32_t capacity);

#endif
