// Copies nodes, within a document or from another, with all that they need.
#ifndef EPI_AUTHOR_IMPORT_H
#define EPI_AUTHOR_IMPORT_H

#include "gltf/document.h"

// Copies a subtree beside itself, sharing its meshes. Joints within it join the copies.
uint32_t epi_document_duplicate(epi_document *document, uint32_t node);

// Copies the other document's scene, with its meshes, materials, images, physics and keys, beneath a
// new node that it returns. What this document already has from an earlier import is shared.
// Animations and skins stay behind. EPI_NONE means failure.
uint32_t epi_document_import(epi_document *document, epi_document *other, uint32_t parent, const char *name,
                             epi_error *error);

// The same for the subtrees of an array of uint32_t, of which none lies beneath another. Each keeps its transform.
// Returns the copies, in a new array. Joints to other nodes stay behind.
GArray *epi_document_import_nodes(epi_document *document, const epi_document *other, const GArray *roots,
                                  uint32_t parent);

// Adds all that the other document's scene draws as one mesh, with node transforms baked in, ready
// to be instanced. EPI_NONE means failure.
uint32_t epi_document_import_mesh(epi_document *document, epi_document *other, const char *name, epi_error *error);

// Gives a node that has that mesh the coarser ones that the other document's MSFT_lod makes of its scene, or if there
// are none, its epi_lod.
bool epi_document_import_lods(epi_document *document, uint32_t node, epi_document *other, epi_error *error);

#endif
