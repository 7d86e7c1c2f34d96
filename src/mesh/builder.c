// Building a mesh one triangle at a time.
#include "mesh/builder.h"

#include "mesh/triangle.h"

#include <meshoptimizer.h>

typedef struct batch {
    const epi_material *material;
    GArray *corners; // epi_vertex, three to a triangle
} batch;

struct epi_builder {
    GPtrArray *batches;
    GHashTable *by_material;
    batch *last;
};

epi_builder *epi_builder_new(void)
{
    epi_builder *builder = g_new0(epi_builder, 1);
    builder->batches = g_ptr_array_new_with_free_func(g_free);
    builder->by_material = g_hash_table_new(NULL, NULL);
    return builder;
}

static batch *find_batch(epi_builder *builder, const epi_material *material)
{
    batch *found = g_hash_table_lookup(builder->by_material, material);
    if (!found) {
        found = g_new(batch, 1);
        *found = (batch){material, g_array_new(FALSE, FALSE, sizeof(epi_vertex))};
        g_ptr_array_add(builder->batches, found);
        g_hash_table_insert(builder->by_material, (void *)material, found);
    }
    return found;
}

void epi_builder_add(epi_builder *builder, const epi_material *material, const epi_vertex *a, const epi_vertex *b,
                     const epi_vertex *c)
{
    material = material ? material : &epi_plain_material;
    if (!builder->last || builder->last->material != material)
        builder->last = find_batch(builder, material);
    epi_vertex corners[3] = {*a, *b, *c};
    g_array_append_vals(builder->last->corners, corners, 3);
}

void epi_builder_add_flat(epi_builder *builder, const epi_material *material, const epi_vertex *a, const epi_vertex *b,
                          const epi_vertex *c)
{
    epi_triangle triangle = {{vec_of_floats(a->position), vec_of_floats(b->position), vec_of_floats(c->position)}};
    vec normal = vec_unit(epi_triangle_cross(&triangle));
    epi_vertex corners[3] = {*a, *b, *c};
    for (int i = 0; i < 3; i++)
        vec_store_canonical(normal, corners[i].normal);
    epi_builder_add(builder, material, &corners[0], &corners[1], &corners[2]);
}

void epi_builder_add_from(epi_builder *builder, const epi_mesh *mesh, uint32_t triangle)
{
    epi_builder_add(builder, epi_mesh_material(mesh, triangle), epi_mesh_corner(mesh, triangle, 0),
                    epi_mesh_corner(mesh, triangle, 1), epi_mesh_corner(mesh, triangle, 2));
}

// Sections share no vertices, so each can be written or drawn alone.
static void append_section(epi_mesh *mesh, const batch *source)
{
    const GArray *corners = source->corners;
    uint32_t *indices = &mesh->indices[mesh->index_count];
    size_t unique =
        meshopt_generateVertexRemap(indices, NULL, corners->len, corners->data, corners->len, sizeof(epi_vertex));
    for (uint32_t i = 0; i < corners->len; i++) {
        indices[i] += mesh->vertex_count;
        mesh->vertices[indices[i]] = g_array_index(corners, epi_vertex, i);
    }
    mesh->sections[mesh->section_count++] = (epi_section){mesh->index_count, corners->len, source->material};
    mesh->vertex_count += (uint32_t)unique;
    mesh->index_count += corners->len;
}

epi_mesh *epi_builder_finish(epi_builder *builder)
{
    batch **batches = (batch **)builder->batches->pdata;
    size_t corner_count = 0;
    for (uint32_t i = 0; i < builder->batches->len; i++)
        corner_count += batches[i]->corners->len;

    epi_mesh *mesh = g_new0(epi_mesh, 1);
    mesh->vertices = g_new(epi_vertex, corner_count + 1);
    mesh->indices = g_new(uint32_t, corner_count + 1);
    mesh->sections = g_new(epi_section, builder->batches->len + 1);
    for (uint32_t i = 0; i < builder->batches->len; i++) {
        append_section(mesh, batches[i]);
        g_array_unref(batches[i]->corners);
    }
    mesh->vertices = g_renew(epi_vertex, mesh->vertices, MAX(mesh->vertex_count, 1));
    epi_mesh_update_bounds(mesh);

    g_ptr_array_unref(builder->batches);
    g_hash_table_unref(builder->by_material);
    g_free(builder);
    return mesh;
}
