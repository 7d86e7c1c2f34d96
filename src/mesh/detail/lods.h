// Coarser versions of a mesh, each measured for the size on screen at which it passes for the mesh.
#ifndef EPI_MESH_DETAIL_LODS_H
#define EPI_MESH_DETAIL_LODS_H

#include "mesh/detail/look.h"

// No mesh of this many triangles is worth replacing.
enum { EPI_SIMPLE_TRIANGLES = 24 };

typedef struct epi_lod {
    epi_mesh *mesh;
    epi_companion *companion;
    // It takes over from the level before when the bounds' diameter covers less than this fraction of the view's
    // height. Positive, and falling from level to level, as epi_kind_desc.lod_sizes wants.
    float size;
} epi_lod;

// Writes up to `capacity` ever coarser levels, not counting the mesh itself, and returns how many: none for a mesh
// that is simple already. They stay within the mesh's bounds. `companion` is the mesh's, from the same look.
uint32_t epi_mesh_make_lods(const epi_mesh *mesh, const epi_companion *companion, const epi_look *look, epi_lod *lods,
                            uint32_t capacity);

// Finds the sizes for coarser meshes that an artist made. One that never passes for the mesh still gets a size.
void epi_mesh_measure_lods(const epi_mesh *const *meshes, uint32_t count, float *sizes);

// Whether floats can measure it.
bool epi_mesh_is_measurable(const epi_mesh *mesh);

#endif
