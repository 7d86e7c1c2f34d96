// Edits of a document's hierarchy. A parent of EPI_NONE is the scene.
#ifndef EPI_GLTF_NODES_H
#define EPI_GLTF_NODES_H

#include "gltf/document.h"

// `name` may be NULL.
uint32_t epi_document_add_node(epi_document *document, uint32_t parent, const char *name);
void epi_document_rename(epi_document *document, uint32_t node, const char *name);

// EPI_NONE takes the mesh away, and its instances with it.
void epi_document_set_mesh(epi_document *document, uint32_t node, uint32_t mesh);

// Sets KHR_node_visibility.
void epi_document_set_visible(epi_document *document, uint32_t node, bool visible);

void epi_document_set_trs(epi_document *document, uint32_t node, const epi_trs *trs);

// The default scene. A document that has none gets one, of all its roots.
uint32_t epi_document_need_scene(epi_document *document);

// A new root of any scene.
uint32_t epi_document_add_root(epi_document *document, uint32_t scene, const char *name);

#endif
