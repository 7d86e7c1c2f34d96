// The connected shells of a mesh, by union-find over its vertices.
#include "mesh/detail/shells.h"

#include "mesh/parts.h"
#include "mesh/sets.h"
#include "mesh/triangle.h"

static void number_vertices(const epi_mesh *mesh, bool by_section, epi_shells *shells)
{
    g_autofree uint32_t *parents = epi_sets_new(mesh->vertex_count);
    // For each position, the vertex that was last seen there, and in which section, counted from 1.
    g_autofree uint32_t *seen = g_new0(uint32_t, mesh->vertex_count + 1);
    g_autofree uint32_t *seen_in = g_new0(uint32_t, mesh->vertex_count + 1);
    for (uint32_t s = 0; s < mesh->section_count; s++) {
        const uint32_t *indices = mesh->indices + mesh->sections[s].first_index;
        uint32_t section = by_section ? s + 1 : 1;
        for (uint32_t i = 0; i < mesh->sections[s].index_count; i++) {
            uint32_t position = shells->welded[indices[i]];
            epi_sets_join(parents, indices[i], indices[i - i % 3]);
            if (seen_in[position] == section)
                epi_sets_join(parents, indices[i], seen[position]);
            seen[position] = indices[i];
            seen_in[position] = section;
        }
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        shells->of_vertex[i] = parents[i] == i ? shells->count++ : shells->of_vertex[epi_sets_leader(parents, i)];
}

epi_shells epi_find_shells(const epi_mesh *mesh, bool by_section)
{
    epi_shells shells = {.of_vertex = g_new0(uint32_t, mesh->vertex_count + 1), .welded = epi_mesh_weld(mesh)};
    number_vertices(mesh, by_section, &shells);
    shells.items = g_new0(epi_shell, shells.count + 1);
    for (uint32_t i = 0; i < shells.count; i++)
        shells.items[i] = (epi_shell){.box = EMPTY_BOX, .material = &epi_plain_material};
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        box_add_point(&shells.items[shells.of_vertex[i]].box, mesh->vertices[i].position);
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_shell *shell = &shells.items[shells.of_vertex[mesh->indices[3 * t]]];
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        vec facing = vec_scale(epi_triangle_cross(&triangle), 0.5);
        double area = vec_length(facing);
        shell->facing = vec_add(shell->facing, facing);
        shell->center = vec_step(shell->center, epi_triangle_center(&triangle), area);
        shell->area += area;
        if (shell->triangles++ == 0)
            shell->material = epi_mesh_material(mesh, t);
    }
    for (epi_shell *shell = shells.items; shell != shells.items + shells.count; shell++)
        shell->center = shell->area > 0 ? vec_scale(shell->center, 1 / shell->area) : box_center(&shell->box);
    return shells;
}

void epi_clear_shells(epi_shells *shells)
{
    g_free(shells->items);
    g_free(shells->of_vertex);
    g_free(shells->welded);
}
