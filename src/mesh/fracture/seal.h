// Closing a shell that is open.
#ifndef EPI_MESH_FRACTURE_SEAL_H
#define EPI_MESH_FRACTURE_SEAL_H

#include "mesh/cap/outline.h"

// One shell of a mesh.
typedef struct epi_shell {
    const epi_mesh *mesh;
    const uint32_t *triangles; // its own
    uint32_t triangle_count;
    const epi_rim_edge *rim; // its open edges, each running against its triangle
    uint32_t rim_count;
} epi_shell;

// Faces that fill its holes, or NULL if those have no area. Holes in one plane may lie in each other.
epi_mesh *epi_fill_holes(const epi_shell *shell);

// A back and an edge that make a slab of it. Unless `direction` is zero, the back lies that way, and otherwise
// behind each face.
epi_mesh *epi_thicken(const epi_shell *shell, double thickness, vec direction);

#endif
