// Places, reparents and deletes nodes, along with any parent that only holds their shear. A parent of
// EPI_NONE is the scene.
#ifndef EPI_AUTHOR_TREE_H
#define EPI_AUTHOR_TREE_H

#include "gltf/nodes.h"

// Relative to its link parent, with a parent for any shear as below.
void epi_document_set_local(epi_document *document, uint32_t node, const epi_transform *local);

// One node cannot hold shear, so these add a parent marked epi_shear where it is needed, and take it
// away when it no longer is. They fail only under a parent that is scaled flat.
bool epi_document_set_world(epi_document *document, uint32_t node, const epi_transform *world, epi_error *error);

// Keeps the node's place in the world. Also refuses a cycle, with the reason.
bool epi_document_reparent(epi_document *document, uint32_t node, uint32_t parent, epi_error *error);

// The node's parent, passing over one that only holds its shear.
uint32_t epi_document_link_parent(const epi_document *document, uint32_t node);

// Deletes all beneath it too. Joints and animation channels that refer to those nodes are ignored
// from then on, and left out of the file.
void epi_document_delete(epi_document *document, uint32_t node);

#endif
