// Welding a mesh, and splitting it into parts.
#include "mesh/parts.h"

#include "mesh/builder.h"

#include <meshoptimizer.h>

uint32_t *epi_mesh_weld(const epi_mesh *mesh)
{
    uint32_t count = mesh->vertex_count, seen = 0;
    uint32_t *welded = g_new0(uint32_t, MAX(count, 1));
    g_autofree uint32_t *firsts = g_new0(uint32_t, MAX(count, 1));
    g_autofree float *points = epi_mesh_points(mesh);
    meshopt_generateVertexRemap(welded, NULL, count, points, count, 3 * sizeof *points);
    for (uint32_t i = 0; i < count; i++) {
        if (welded[i] == seen)
            firsts[seen++] = i;
        welded[i] = firsts[welded[i]];
    }
    return welded;
}

// Triangles form sets, each led by its lowest member.
static uint32_t find_leader(uint32_t *leaders, uint32_t member)
{
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

// A number for each triangle, the same for those of a material.
static uint32_t *number_materials(const epi_mesh *mesh, uint32_t *count)
{
    uint32_t *numbers = g_new0(uint32_t, mesh->index_count / 3 + 1);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        const epi_material *material = epi_mesh_material(mesh, t);
        const uint32_t *first = g_hash_table_lookup(firsts, material);
        numbers[t] = first ? *first : g_hash_table_size(firsts);
        if (!first)
            g_hash_table_insert(firsts, (void *)material, &numbers[t]);
    }
    *count = g_hash_table_size(firsts);
    return numbers;
}

// A number for each triangle, the same for those that are connected.
static uint32_t *number_parts(const epi_mesh *mesh, uint32_t *count)
{
    uint32_t triangle_count = mesh->index_count / 3, material_count;
    g_autofree uint32_t *welded = epi_mesh_weld(mesh);
    g_autofree uint32_t *materials = number_materials(mesh, &material_count);
    g_autofree uint64_t *keys = g_new(uint64_t, mesh->index_count + 1);
    g_autofree uint32_t *leaders = g_new0(uint32_t, triangle_count + 1);
    g_autoptr(GHashTable) first_uses = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t t = 0; t < triangle_count; t++) {
        leaders[t] = t;
        for (uint32_t i = 3 * t; i < 3 * t + 3; i++) {
            keys[i] = (uint64_t)materials[t] * mesh->vertex_count + welded[mesh->indices[i]];
            const uint64_t *first = g_hash_table_lookup(first_uses, &keys[i]);
            if (!first) {
                g_hash_table_add(first_uses, &keys[i]);
                continue;
            }
            uint32_t a = find_leader(leaders, t), b = find_leader(leaders, (uint32_t)(first - keys) / 3);
            leaders[MAX(a, b)] = MIN(a, b);
        }
    }

    uint32_t *parts = g_new0(uint32_t, triangle_count + 1);
    *count = 0;
    for (uint32_t t = 0; t < triangle_count; t++)
        parts[t] = leaders[t] == t ? (*count)++ : parts[find_leader(leaders, t)];
    return parts;
}

static GPtrArray *split(const epi_mesh *mesh, const uint32_t *parts, uint32_t count)
{
    GPtrArray *meshes = g_ptr_array_new_full(count, (GDestroyNotify)epi_mesh_free);
    g_autoptr(GPtrArray) builders = g_ptr_array_sized_new(count);
    for (uint32_t i = 0; i < count; i++)
        g_ptr_array_add(builders, epi_builder_new());
    for (uint32_t t = 0; t < mesh->index_count / 3; t++)
        epi_builder_add_from(builders->pdata[parts[t]], mesh, t);
    for (uint32_t i = 0; i < count; i++)
        g_ptr_array_add(meshes, epi_builder_finish(builders->pdata[i]));
    return meshes;
}

GPtrArray *epi_mesh_split_connected(const epi_mesh *mesh)
{
    uint32_t count;
    g_autofree uint32_t *parts = number_parts(mesh, &count);
    return split(mesh, parts, count);
}

GPtrArray *epi_mesh_split_by_material(const epi_mesh *mesh)
{
    uint32_t count;
    g_autofree uint32_t *parts = number_materials(mesh, &count);
    return split(mesh, parts, count);
}
