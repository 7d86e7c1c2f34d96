// Making, copying and combining meshes.
#include "mesh/mesh.h"

#include "mesh/builder.h"
#include "mesh/triangle.h"

#include <string.h>

const epi_material epi_plain_material = {.color = {1, 1, 1, 1}};

epi_mesh *epi_mesh_new(uint32_t vertex_count, uint32_t index_count, uint32_t section_count)
{
    epi_mesh *mesh = g_new0(epi_mesh, 1);
    mesh->vertices = g_try_new0(epi_vertex, MAX(vertex_count, 1));
    mesh->indices = g_try_new0(uint32_t, MAX(index_count, 1));
    mesh->sections = g_try_new0(epi_section, MAX(section_count, 1));
    if (!mesh->vertices || !mesh->indices || !mesh->sections) {
        epi_mesh_free(mesh);
        return NULL;
    }
    mesh->vertex_count = vertex_count;
    mesh->index_count = index_count;
    mesh->section_count = section_count;
    return mesh;
}

void epi_mesh_free(epi_mesh *mesh)
{
    if (!mesh)
        return;
    g_free(mesh->vertices);
    g_free(mesh->indices);
    g_free(mesh->sections);
    g_free(mesh);
}

epi_mesh *epi_mesh_copy(const epi_mesh *mesh)
{
    epi_mesh *copy = g_memdup2(mesh, sizeof *mesh);
    copy->vertices = g_memdup2(mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
    copy->indices = g_memdup2(mesh->indices, mesh->index_count * sizeof *mesh->indices);
    copy->sections = g_memdup2(mesh->sections, mesh->section_count * sizeof *mesh->sections);
    return copy;
}

epi_mesh *epi_mesh_from_triangles(const float *points, const uint32_t *indices, uint32_t triangle_count,
                                  const epi_material *material)
{
    epi_builder *builder = epi_builder_new();
    for (size_t t = 0; t < triangle_count; t++) {
        epi_vertex corners[3];
        for (size_t i = 0; i < 3; i++) {
            corners[i] = (epi_vertex){.color = {1, 1, 1, 1}};
            memcpy(corners[i].position, &points[3 * (size_t)indices[3 * t + i]], sizeof corners[i].position);
        }
        epi_builder_add_flat(builder, material, &corners[0], &corners[1], &corners[2]);
    }
    return epi_builder_finish(builder);
}

void epi_mesh_update_bounds(epi_mesh *mesh)
{
    vec low = mesh->vertex_count ? vec_of_floats(mesh->vertices[0].position) : (vec){0}, high = low;
    for (uint32_t i = 1; i < mesh->vertex_count; i++) {
        vec position = vec_of_floats(mesh->vertices[i].position);
        low = vec_min(low, position);
        high = vec_max(high, position);
    }
    vec_store_canonical(low, mesh->min);
    vec_store_canonical(high, mesh->max);
}

static vec combine(const vec axes[3], const float v[3])
{
    return vec_step(vec_step(vec_scale(axes[0], v[0]), axes[1], v[1]), axes[2], v[2]);
}

void epi_mesh_transform(epi_mesh *mesh, const float matrix[16])
{
    vec axes[3] = {vec_of_floats(matrix), vec_of_floats(matrix + 4), vec_of_floats(matrix + 8)};
    // The cofactors turn normals as the inverse transpose does, and exist for a flattening matrix too.
    vec cofactors[3] = {vec_cross(axes[1], axes[2]), vec_cross(axes[2], axes[0]), vec_cross(axes[0], axes[1])};
    bool mirrored = vec_dot(axes[0], cofactors[0]) < 0;

    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        epi_vertex *vertex = &mesh->vertices[i];
        vec_store_canonical(vec_add(combine(axes, vertex->position), vec_of_floats(matrix + 12)), vertex->position);
        vec_store_canonical(vec_unit(vec_scale(combine(cofactors, vertex->normal), mirrored ? -1 : 1)), vertex->normal);
    }
    for (uint32_t i = 0; mirrored && i + 2 < mesh->index_count; i += 3) {
        uint32_t second = mesh->indices[i + 1];
        mesh->indices[i + 1] = mesh->indices[i + 2];
        mesh->indices[i + 2] = second;
    }
    epi_mesh_update_bounds(mesh);
}

epi_mesh *epi_mesh_merge(const epi_mesh *const *meshes, const float *matrices, size_t count)
{
    epi_builder *builder = epi_builder_new();
    for (size_t i = 0; i < count; i++) {
        g_autoptr(epi_mesh) mesh = epi_mesh_copy(meshes[i]);
        if (matrices)
            epi_mesh_transform(mesh, &matrices[16 * i]);
        for (uint32_t t = 0; t < mesh->index_count / 3; t++)
            epi_builder_add_from(builder, mesh, t);
    }
    return epi_builder_finish(builder);
}

void epi_mesh_smooth_normals(epi_mesh *mesh)
{
    g_autofree vec *sums = g_new0(vec, MAX(mesh->vertex_count, 1));
    for (size_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        vec cross = epi_triangle_cross(&triangle);
        for (size_t i = 3 * t; i < 3 * t + 3; i++)
            sums[mesh->indices[i]] = vec_add(sums[mesh->indices[i]], cross);
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        vec_store_canonical(vec_unit(sums[i]), mesh->vertices[i].normal);
}

float *epi_mesh_points(const epi_mesh *mesh)
{
    float *points = g_new(float, 3 * (size_t)mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        vec_store_canonical(vec_of_floats(mesh->vertices[i].position), &points[3 * i]);
    return points;
}

const epi_material *epi_mesh_material(const epi_mesh *mesh, uint32_t triangle)
{
    uint32_t low = 0, high = mesh->section_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (mesh->sections[middle].first_index <= 3 * triangle)
            low = middle;
        else
            high = middle;
    }
    return mesh->section_count ? mesh->sections[low].material : &epi_plain_material;
}
