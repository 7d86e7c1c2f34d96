// Edits of a document's hierarchy. A parent of EPI_NONE is the scene.
#ifndef EPI_LEVEL_NODES_H
#define EPI_LEVEL_NODES_H

#include "level/document.h"

// `name` may be NULL.
uint32_t epi_document_add_node(epi_document *document, uint32_t parent, const char *name);
void epi_document_rename(epi_document *document, uint32_t node, const char *name);

// EPI_NONE takes the mesh away, and its instances with it.
void epi_document_set_mesh(epi_document *document, uint32_t node, uint32_t mesh);

// Sets KHR_node_visibility.
void epi_document_set_visible(epi_document *document, uint32_t node, bool visible);

void epi_document_set_trs(epi_document *document, uint32_t node, const epi_trs *trs);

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

// Copies a subtree beside itself, sharing its meshes. Joints within it join the copies.
uint32_t epi_document_duplicate(epi_document *document, uint32_t node);

// Copies the other document's scene, with its meshes, materials, images, physics and keys, beneath a
// new node that it returns. What this document already has from an earlier import is shared.
// Animations and skins stay behind. EPI_NONE means failure.
uint32_t epi_document_import(epi_document *document, epi_document *other, uint32_t parent, const char *name,
                             epi_error *error);

// Adds all that the other document's scene draws as one mesh, with node transforms baked in, ready
// to be instanced. EPI_NONE means failure.
uint32_t epi_document_import_mesh(epi_document *document, epi_document *other, const char *name, epi_error *error);

#endif
