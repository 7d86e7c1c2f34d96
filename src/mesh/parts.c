// Welding a mesh, and splitting it into parts.
#include "mesh/parts.h"

#include "mesh/sets.h"

#include <string.h>

uint32_t *epi_weld_points(const float *points, uint32_t count, size_t stride)
{
    const size_t step = stride / sizeof *points, mask = ((size_t)2 << g_bit_storage(count)) - 1;
    uint32_t *welded = g_new0(uint32_t, MAX(count, 1));
    g_autofree uint32_t *table = g_new0(uint32_t, mask + 1); // each index, plus 1
    for (uint32_t i = 0; i < count; i++) {
        const float *point = points + i * step, plain[3] = {point[0] + 0.0f, point[1] + 0.0f, point[2] + 0.0f};
        uint32_t bits[3];
        memcpy(bits, plain, sizeof bits);
        size_t slot =
            (bits[0] * 0x9e3779b97f4a7c15u + bits[1] * 0xbf58476d1ce4e5b9u + bits[2] * 0x94d049bb133111ebu) >> 32;
        for (slot &= mask; table[slot]; slot = (slot + 1) & mask) {
            const float *other = points + (table[slot] - 1) * step;
            if (other[0] == point[0] && other[1] == point[1] && other[2] == point[2])
                break;
        }
        if (!table[slot])
            table[slot] = i + 1;
        welded[i] = table[slot] - 1;
    }
    return welded;
}

uint32_t *epi_mesh_weld(const epi_mesh *mesh)
{
    return epi_weld_points((const float *)mesh->vertices, mesh->vertex_count, sizeof *mesh->vertices);
}

uint32_t *epi_label_shells(const uint32_t *welded, uint32_t point_count, const uint32_t *indices,
                           uint32_t triangle_count, uint32_t *count)
{
    g_autofree uint32_t *leaders = epi_sets_new(point_count);
    for (size_t t = 0; t < triangle_count; t++)
        for (size_t i = 1; i < 3; i++)
            epi_sets_join(leaders, welded[indices[3 * t]], welded[indices[3 * t + i]]);
    g_autofree uint32_t *numbers = g_new0(uint32_t, point_count + 1); // from 1
    uint32_t *labels = g_new0(uint32_t, triangle_count + 1);
    *count = 0;
    for (size_t t = 0; t < triangle_count; t++) {
        uint32_t *number = &numbers[epi_sets_leader(leaders, welded[indices[3 * t]])];
        *number = *number ? *number : ++*count;
        labels[t] = *number - 1;
    }
    return labels;
}

uint32_t *epi_mesh_label_shells(const epi_mesh *mesh, uint32_t *count)
{
    g_autofree uint32_t *welded = epi_mesh_weld(mesh);
    return epi_label_shells(welded, mesh->vertex_count, mesh->indices, mesh->index_count / 3, count);
}

uint32_t *epi_sort_by_label(const uint32_t *labels, uint32_t length, uint32_t count, uint32_t **starts)
{
    uint32_t *order = g_new0(uint32_t, length + 1), *ends = g_new0(uint32_t, (size_t)count + 2);
    for (uint32_t i = 0; i < length; i++)
        ends[labels[i] + 2]++;
    for (uint32_t label = 0; label < count; label++)
        ends[label + 2] += ends[label + 1];
    for (uint32_t i = 0; i < length; i++)
        order[ends[labels[i] + 1]++] = i;
    *starts = ends;
    return order;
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
            uint32_t a = epi_sets_leader(leaders, t), b = epi_sets_leader(leaders, (uint32_t)(first - keys) / 3);
            leaders[MAX(a, b)] = MIN(a, b);
        }
    }

    uint32_t *parts = g_new0(uint32_t, triangle_count + 1);
    *count = 0;
    for (uint32_t t = 0; t < triangle_count; t++)
        parts[t] = leaders[t] == t ? (*count)++ : parts[epi_sets_leader(leaders, t)];
    return parts;
}

// `places` holds, for each vertex, one more than the count of vertices taken before it was last taken.
static epi_mesh *select_triangles(const epi_mesh *mesh, const uint32_t *triangles, uint32_t count, uint32_t *places,
                                  uint32_t *taken)
{
    epi_mesh *part = g_new(epi_mesh, 1);
    *part = (epi_mesh){.vertices = g_new(epi_vertex, 3 * (size_t)count + 1),
                       .indices = g_new(uint32_t, 3 * (size_t)count + 1),
                       .sections = g_new(epi_section, MIN(count, mesh->section_count) + 1)};
    const uint32_t base = *taken;
    uint32_t section_base = base;
    for (uint32_t t = 0; t < count; t++) {
        const epi_material *material = epi_mesh_material(mesh, triangles[t]);
        if (t == 0 || part->sections[part->section_count - 1].material != material) {
            part->sections[part->section_count++] = (epi_section){part->index_count, 0, material};
            section_base = *taken;
        }
        part->sections[part->section_count - 1].index_count += 3;
        for (size_t i = 0; i < 3; i++) {
            const uint32_t index = mesh->indices[3 * (size_t)triangles[t] + i];
            if (places[index] <= section_base) {
                part->vertices[part->vertex_count++] = mesh->vertices[index];
                places[index] = ++*taken;
            }
            part->indices[part->index_count++] = places[index] - 1 - base;
        }
    }
    part->vertices = g_renew(epi_vertex, part->vertices, MAX(part->vertex_count, 1));
    epi_mesh_update_bounds(part);
    return part;
}

GPtrArray *epi_mesh_split(const epi_mesh *mesh, const uint32_t *labels, uint32_t count)
{
    GPtrArray *meshes = g_ptr_array_new_full(count, (GDestroyNotify)epi_mesh_free);
    g_autofree uint32_t *starts = NULL, *places = g_new0(uint32_t, mesh->vertex_count + 1);
    g_autofree uint32_t *order = epi_sort_by_label(labels, mesh->index_count / 3, count, &starts);
    for (uint32_t i = 0, taken = 0; i < count; i++)
        g_ptr_array_add(meshes, select_triangles(mesh, order + starts[i], starts[i + 1] - starts[i], places, &taken));
    return meshes;
}

GPtrArray *epi_mesh_split_shells(const epi_mesh *mesh)
{
    uint32_t count;
    g_autofree uint32_t *labels = epi_mesh_label_shells(mesh, &count);
    return epi_mesh_split(mesh, labels, count);
}

GPtrArray *epi_mesh_split_connected(const epi_mesh *mesh)
{
    uint32_t count;
    g_autofree uint32_t *parts = number_parts(mesh, &count);
    return epi_mesh_split(mesh, parts, count);
}

GPtrArray *epi_mesh_split_by_material(const epi_mesh *mesh)
{
    uint32_t count;
    g_autofree uint32_t *parts = number_materials(mesh, &count);
    return epi_mesh_split(mesh, parts, count);
}
