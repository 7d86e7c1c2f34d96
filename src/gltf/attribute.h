// Rewrites one attribute of a mesh's vertices, and leaves the rest of the mesh as it is.
#ifndef EPI_GLTF_ATTRIBUTE_H
#define EPI_GLTF_ATTRIBUTE_H

#include "gltf/document.h"

// Whether its positions are plain floats, and so can be read without decoding the mesh.
bool epi_mesh_is_plain(const epi_document *document, uint32_t mesh);

// Is given the vertex's old value, or all ones if it had none.
typedef void epi_vertex_rewrite(const float position[3], float value[4], void *user);

// For such a mesh, that nothing has decoded since it was added. A primitive with no NORMAL does not gain one.
bool epi_document_rewrite_attribute(epi_document *document, uint32_t mesh, const char *name, uint32_t components,
                                    epi_vertex_rewrite *rewrite, void *user, epi_error *error);

// How many of COLOR_0, COLOR_1 and so on its first primitive has.
uint32_t epi_count_color_sets(const epi_document *document, uint32_t mesh);

#endif
