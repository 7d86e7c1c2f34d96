// Plain references for what the mesh tests and the cutter's fuzzer check.
#ifndef EPI_TESTS_MESH_MEASURES_H
#define EPI_TESTS_MESH_MEASURES_H

#include "mesh/parts.h"
#include "mesh/primitives.h"
#include "mesh/random.h"
#include "mesh/triangle.h"

static inline double signed_volume(const epi_mesh *mesh)
{
    double volume = 0;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        volume += vec_dot(triangle.corners[0], epi_triangle_cross(&triangle)) / 6;
    }
    return volume;
}

static inline double area_of(const epi_mesh *mesh)
{
    double area = 0;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        area += vec_length(epi_triangle_cross(&triangle)) / 2;
    }
    return area;
}

// Whether each edge is walked as often one way as the other: only then do the edges' hashes cancel.
static inline bool is_closed(const epi_mesh *mesh)
{
    g_autofree uint32_t *welded = epi_mesh_weld(mesh);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        uint64_t from = welded[mesh->indices[i]], to = welded[mesh->indices[i - i % 3 + (i + 1) % 3]];
        sum += epi_random_bits(&(epi_random){from << 32 | to}) - epi_random_bits(&(epi_random){to << 32 | from});
    }
    return sum == 0;
}

static inline epi_mesh *moved(epi_mesh *mesh, float x, float y, float z)
{
    epi_mesh_transform(mesh, (const float[16]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1});
    return mesh;
}

static inline epi_mesh *inside_out(epi_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        uint32_t first = mesh->indices[i];
        mesh->indices[i] = mesh->indices[i + 1];
        mesh->indices[i + 1] = first;
    }
    return mesh;
}

// Frees both.
static inline epi_mesh *joined(epi_mesh *a, epi_mesh *b)
{
    epi_mesh *both = epi_mesh_merge((const epi_mesh *const[]){a, b}, NULL, 2);
    epi_mesh_free(a);
    epi_mesh_free(b);
    return both;
}

static inline epi_mesh *box_of(float half_x, float half_y, float half_z)
{
    return epi_mesh_box((const float[3]){half_x, half_y, half_z}, NULL);
}

#endif
