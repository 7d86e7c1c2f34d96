// Adds meshes, materials and raw data to a document. Each call returns the new glTF index.
#ifndef EPI_GLTF_ART_H
#define EPI_GLTF_ART_H

#include "gltf/document.h"

typedef enum epi_component {
    EPI_COMPONENT_BYTE = 5120,
    EPI_COMPONENT_UNSIGNED_BYTE = 5121,
    EPI_COMPONENT_SHORT = 5122,
    EPI_COMPONENT_UNSIGNED_SHORT = 5123,
    EPI_COMPONENT_UNSIGNED_INT = 5125,
    EPI_COMPONENT_FLOAT = 5126
} epi_component;

// Copies `count` packed elements of 1 to 4 components.
uint32_t epi_document_add_accessor(epi_document *document, const void *data, uint32_t count, epi_component component,
                                   uint32_t components);

// A material that this document decoded, or that equals one added before, is not added again. An
// image is stored as PNG. `name` may be NULL, here and below.
uint32_t epi_document_add_material(epi_document *document, const epi_material *material, const char *name);

// Adds the materials of its sections as above. EPI_NONE if the mesh has no triangles.
uint32_t epi_document_add_mesh(epi_document *document, const epi_mesh *mesh, const char *name);

// Gives a node coarser meshes with MSFT_lod. Level i gives way to the next below sizes[i], as in
// epi_kind_desc; level 0 is the node's own mesh.
void epi_document_set_lods(epi_document *document, uint32_t node, const uint32_t *meshes, const float *sizes,
                           uint32_t count);

// Gives a node the MSFT_lod of another. False if that has none.
bool epi_document_share_lods(epi_document *document, uint32_t node, uint32_t from);

#endif
