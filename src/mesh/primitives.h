// Closed white meshes of simple shapes, centred on the origin, with Y as the axis of the round ones.
#ifndef EPI_MESH_PRIMITIVES_H
#define EPI_MESH_PRIMITIVES_H

#include "mesh/mesh.h"

epi_mesh *epi_mesh_box(const float half_extents[3], const epi_material *material);

// `segments` go around the axis: 3 or more.
epi_mesh *epi_mesh_sphere(float radius, uint32_t segments, const epi_material *material);
// `half_height` is from the centre to each cap's centre.
epi_mesh *epi_mesh_capsule(float bottom_radius, float top_radius, float half_height, uint32_t segments,
                           const epi_material *material);
// A radius of zero makes a cone.
epi_mesh *epi_mesh_cylinder(float bottom_radius, float top_radius, float half_height, uint32_t segments,
                            const epi_material *material);

#endif
