// The connected shells of a mesh, such as a trunk or one leaf, and what is known of each.
#ifndef EPI_MESH_DETAIL_SHELLS_H
#define EPI_MESH_DETAIL_SHELLS_H

#include "math/box.h"
#include "mesh/mesh.h"

typedef struct epi_shell {
    epi_box box;
    vec center; // of its area
    vec facing; // the sum of its triangles' normals, each as long as its area
    double area;
    uint32_t triangles;
    const epi_material *material; // of its first triangle
} epi_shell;

typedef struct epi_shells {
    epi_shell *items;
    uint32_t count;
    uint32_t *of_vertex; // a vertex that no triangle uses has an empty shell of its own
    uint32_t *welded;    // as epi_mesh_weld gives it
} epi_shells;

// Triangles that share a position are connected; with `by_section`, only if they are in the same section.
epi_shells epi_find_shells(const epi_mesh *mesh, bool by_section);
void epi_clear_shells(epi_shells *shells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_shells, epi_clear_shells)

static inline double epi_shell_diameter(const epi_shell *shell)
{
    return 2 * vec_length(box_half(&shell->box));
}

// Whether it faces mostly one way, as a leaf does, and neither a tube nor anything closed.
static inline bool epi_shell_is_sheet(const epi_shell *shell)
{
    return vec_length(shell->facing) > 0.4 * shell->area;
}

static inline epi_box epi_mesh_bounds(const epi_mesh *mesh)
{
    return (epi_box){{mesh->min[0], mesh->min[1], mesh->min[2]}, {mesh->max[0], mesh->max[1], mesh->max[2]}};
}

#endif
