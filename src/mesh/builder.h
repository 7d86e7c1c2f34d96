// Building a mesh one triangle at a time.
#ifndef EPI_MESH_BUILDER_H
#define EPI_MESH_BUILDER_H

#include "mesh/mesh.h"

typedef struct epi_builder epi_builder;

epi_builder *epi_builder_new(void);

// The corners go counter-clockwise from outside. Materials may come in any order.
void epi_builder_add(epi_builder *builder, const epi_material *material, const epi_vertex *a, const epi_vertex *b,
                     const epi_vertex *c);
// The same, with the triangle's own normal in place of its corners'.
void epi_builder_add_flat(epi_builder *builder, const epi_material *material, const epi_vertex *a, const epi_vertex *b,
                          const epi_vertex *c);
// Adds triangle number `triangle` of a mesh as it is.
void epi_builder_add_from(epi_builder *builder, const epi_mesh *mesh, uint32_t triangle);

// Frees the builder and gives the mesh, which may be empty. Equal vertices are shared, and each material has one
// section, in the order that they first came.
epi_mesh *epi_builder_finish(epi_builder *builder);

#endif
