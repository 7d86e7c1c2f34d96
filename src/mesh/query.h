// Rays and distances against a mesh, in its own frame. Triangles count from both sides.
#ifndef EPI_MESH_QUERY_H
#define EPI_MESH_QUERY_H

#include "mesh/bvh.h"

typedef struct epi_mesh_hit {
    float distance;
    float point[3];
    float normal[3]; // of the triangle, turned towards the ray's origin
    uint32_t triangle;
} epi_mesh_hit;

// The first hit within `max_distance`. Both distances are in lengths of `direction`, so a ray that was taken into a
// scaled frame keeps its measure.
bool epi_mesh_raycast(const epi_mesh *mesh, const float origin[3], const float direction[3], float max_distance,
                      epi_mesh_hit *hit);

// The contact point of two meshes in one frame: the middle of where their surfaces cross or touch, or else halfway
// between their closest points. Returns the distance between the surfaces; INFINITY if either has no triangles.
float epi_mesh_contact_point(const epi_mesh *a, const epi_mesh *b, float point[3]);

// Whether their surfaces come nearer than `gap`.
bool epi_meshes_touch(const epi_bvh *a, const epi_bvh *b, double gap);

#endif
