// A few hulls that follow a concave mesh: an approximate convex decomposition.
#ifndef EPI_MESH_FRACTURE_FIT_H
#define EPI_MESH_FRACTURE_FIT_H

#include "mesh/hull.h"

#define EPI_MOST_FITTED 32
#define EPI_FITTED_AIR 0.002 // m³ in a hull that nobody would notice

// Up to `most` hulls, in an array that frees them. It stops early once none holds more than `tolerable_air`, a
// volume, or more than a little of its own. Each point is three floats, `stride` bytes apart.
GPtrArray *epi_fit_hulls(const float *points, uint32_t point_count, size_t stride, const uint32_t *indices,
                         uint32_t triangle_count, uint32_t most, double tolerable_air);

static inline GPtrArray *epi_fit_mesh(const epi_mesh *mesh, uint32_t most, double tolerable_air)
{
    return epi_fit_hulls((const float *)mesh->vertices, mesh->vertex_count, sizeof *mesh->vertices, mesh->indices,
                         mesh->index_count / 3, most, tolerable_air);
}

#endif
