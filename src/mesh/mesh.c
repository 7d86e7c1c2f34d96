// Making, copying and combining meshes.
#include "mesh/mesh.h"

#include "math/box.h"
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

vec epi_mesh_foot(const epi_mesh *mesh, int up)
{
    epi_box sole = EMPTY_BOX;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (mesh->vertices[i].position[up] <= mesh->min[up] + (mesh->max[up] - mesh->min[up]) / 50)
            box_add_point(&sole, mesh->vertices[i].position);
    sole.max[up] = sole.min[up];
    return box_center(&sole);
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

// A section on its way into a merged mesh.
typedef struct excerpt {
    const epi_mesh *mesh;
    const epi_section *section;
    uint32_t rank; // of its material, in the order that they first came
} excerpt;

static int by_rank(const void *left, const void *right)
{
    const excerpt *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

// `places` holds, for each vertex of the source, one more than where it was last put.
static void append_excerpt(epi_mesh *to, const excerpt *from, uint32_t *places)
{
    const uint32_t first = to->vertex_count, *indices = from->mesh->indices + from->section->first_index;
    if (to->section_count == 0 || to->sections[to->section_count - 1].material != from->section->material)
        to->sections[to->section_count++] = (epi_section){to->index_count, 0, from->section->material};
    for (uint32_t i = 0; i < from->section->index_count; i++) {
        if (places[indices[i]] <= first) {
            to->vertices[to->vertex_count++] = from->mesh->vertices[indices[i]];
            places[indices[i]] = to->vertex_count;
        }
        to->indices[to->index_count++] = places[indices[i]] - 1;
    }
    to->sections[to->section_count - 1].index_count += from->section->index_count;
}

static epi_mesh *concatenate(const epi_mesh *const *meshes, size_t count)
{
    g_autoptr(GArray) excerpts = g_array_new(FALSE, FALSE, sizeof(excerpt));
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    size_t room = 1, index_count = 1, most_vertices = 1;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; meshes[i] && k < meshes[i]->section_count; k++) {
            const epi_section *section = &meshes[i]->sections[k];
            if (section->index_count == 0)
                continue;
            uint32_t rank = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, section->material));
            if (rank == 0) // NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's tables hold numbers as pointers
                g_hash_table_insert(firsts, (void *)section->material, GUINT_TO_POINTER(rank = excerpts->len + 1));
            g_array_append_vals(excerpts, &(excerpt){meshes[i], section, rank}, 1);
            room += MIN(section->index_count, meshes[i]->vertex_count);
            index_count += section->index_count;
            most_vertices = MAX(most_vertices, meshes[i]->vertex_count);
        }
    }
    g_array_sort(excerpts, by_rank); // which is stable
    epi_mesh *mesh = g_new(epi_mesh, 1);
    *mesh = (epi_mesh){.vertices = g_new(epi_vertex, room),
                       .indices = g_new(uint32_t, index_count),
                       .sections = g_new(epi_section, g_hash_table_size(firsts) + 1)};
    g_autofree uint32_t *places = g_new0(uint32_t, most_vertices);
    for (guint i = 0; i < excerpts->len; i++)
        append_excerpt(mesh, &g_array_index(excerpts, excerpt, i), places);
    mesh->vertices = g_renew(epi_vertex, mesh->vertices, MAX(mesh->vertex_count, 1));
    epi_mesh_update_bounds(mesh);
    return mesh;
}

epi_mesh *epi_mesh_merge(const epi_mesh *const *meshes, const float *matrices, size_t count)
{
    if (!matrices)
        return concatenate(meshes, count);
    g_autoptr(GPtrArray) placed = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(placed, epi_mesh_copy(meshes[i]));
        epi_mesh_transform(placed->pdata[i], &matrices[16 * i]);
    }
    return concatenate((const epi_mesh *const *)placed->pdata, count);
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
