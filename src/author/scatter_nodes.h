// Scattering over the nodes of a document.
#ifndef EPI_AUTHOR_SCATTER_NODES_H
#define EPI_AUTHOR_SCATTER_NODES_H

#include "author/scatter.h"
#include "gltf/instances.h"

// Meshes to scatter over.
typedef struct epi_scatter_targets {
    GArray *surfaces; // epi_scatter_surface, whose meshes last as long as the document
    GArray *carriers; // for each, the node that what lands on it goes beneath: its body, or EPI_NONE for the scene
} epi_scatter_targets;

// The bodies' surfaces at or below a node. Decor that is not instanced stands in where it is the node itself, where
// its body has no surface, and where there is nothing else.
epi_scatter_targets epi_find_scatter_targets(const epi_level *level, uint32_t node);
void epi_clear_scatter_targets(epi_scatter_targets *targets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_scatter_targets, epi_clear_scatter_targets)

// Stores an array of epi_placement as instances of a mesh, on one new node beneath each carrier that got any.
// `mesh` may be EPI_NONE, for now. `carriers` has a node for each surface. Returns the new nodes as uint32_t, or NULL
// on failure.
GArray *epi_document_add_placements(epi_document *document, const GArray *placements, const uint32_t *carriers,
                                    uint32_t mesh, const char *name, epi_error *error);

#endif
