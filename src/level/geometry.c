// What is worked out from meshes for physics, shared by a document's levels.
#include "level/geometry.h"

#include "mesh/fracture/fit.h"
#include "mesh/fracture/matter.h"
#include "mesh/primitives.h"
#include "mesh/query.h"

#define ROUND_SEGMENTS 24
#define HULLS_FOR_LEAVES 4

typedef enum purpose { FOR_MESHES, FOR_SOLID, FOR_CONTACT } purpose;

static GBytes *make_key(purpose use, const void *first, size_t first_size, const void *second, size_t second_size)
{
    GByteArray *key = g_byte_array_append(g_byte_array_new(), &(uint8_t){(uint8_t)use}, 1);
    g_byte_array_append(key, first, (unsigned)first_size);
    return g_byte_array_free_to_bytes(g_byte_array_append(key, second, (unsigned)second_size));
}

// Takes the key. False if the entry is new, and has yet to be filled.
static bool find(epi_level *level, GBytes *key, epi_geometry **geometry)
{
    GHashTable *cache = epi_assets_geometry(level->document->assets);
    *geometry = g_hash_table_lookup(cache, key);
    bool found = *geometry != NULL;
    if (found) {
        g_bytes_unref(key);
    } else {
        *geometry = g_new0(epi_geometry, 1);
        (*geometry)->key = key;
        g_hash_table_insert(cache, key, *geometry);
    }
    (*geometry)->users += g_hash_table_add(level->geometry, *geometry) ? 1 : 0;
    return found;
}

void epi_level_release_geometry(epi_level *level)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, level->geometry);
    for (void *entry; g_hash_table_iter_next(&each, &entry, NULL);) {
        epi_geometry *geometry = entry;
        if (--geometry->users > 0)
            continue;
        if (geometry->key)
            g_hash_table_remove(epi_assets_geometry(level->document->assets), geometry->key);
        g_bytes_unref(geometry->key);
        g_clear_pointer(&geometry->hulls, g_ptr_array_unref);
        g_free(geometry->points);
        g_free(geometry->indices);
        g_free(geometry);
    }
}

// Leaves are fitted only where there is nothing else. The mass is that of the solid, not of the air in its hulls.
static void fit_hulls(const epi_mesh *mesh, epi_geometry *geometry)
{
    g_auto(epi_matter) matter = epi_matter_of(mesh, false);
    geometry->hulls = matter.solid ? epi_fit_mesh(matter.solid, EPI_MOST_FITTED, EPI_FITTED_AIR)
                                   : epi_fit_mesh(mesh, HULLS_FOR_LEAVES, EPI_FITTED_AIR);
    geometry->mass = matter.solid ? epi_mesh_mass(matter.solid) : (epi_mass){0};
}

static bool fill(epi_build *build, const epi_reader *at, const epi_mesh *mesh, epi_fitting form, epi_geometry *geometry)
{
    if (!mesh)
        return EPI_REFUSE(at, "there is not enough memory for its collider");
    for (int i = 0; i < 3; i++) {
        if (!(mesh->min[i] >= -EPI_MAX_NUMBER && mesh->max[i] <= EPI_MAX_NUMBER))
            return EPI_REFUSE(at, "with its scale, its collider is larger than the limit of %g m", EPI_MAX_NUMBER);
        geometry->half_extents[i] = (mesh->max[i] - mesh->min[i]) / 2;
    }
    if (form == EPI_FITTED_HULLS) {
        fit_hulls(mesh, geometry);
    } else if (form == EPI_FITTED_HULL) {
        epi_hull *hull = epi_hull_of_mesh(mesh, 0);
        if (!hull)
            return EPI_REFUSE(at, "its collider has no hull");
        geometry->mass = epi_hull_mass(hull);
        g_ptr_array_add(geometry->hulls = g_ptr_array_new_with_free_func((GDestroyNotify)epi_hull_free), hull);
    } else {
        geometry->mass = epi_mesh_mass(mesh);
        geometry->point_count = mesh->vertex_count;
        geometry->points = epi_mesh_points(mesh);
        geometry->triangle_count = mesh->index_count / 3;
        geometry->indices = g_memdup2(mesh->indices, mesh->index_count * sizeof(uint32_t));
    }
    build->collider_bytes += ((size_t)geometry->point_count + geometry->triangle_count) * 12;
    for (guint i = 0; geometry->hulls && i < geometry->hulls->len; i++)
        build->collider_bytes += (size_t)((const epi_hull *)geometry->hulls->pdata[i])->point_count * 12;
    if (build->collider_bytes > EPI_MAX_COLLIDER_BYTES)
        return EPI_REFUSE(at, "it takes the colliders over the limit of %zu MiB; each scale of a mesh is a copy of it",
                          EPI_MAX_COLLIDER_BYTES / EPI_MEBIBYTE);
    return true;
}

static float *stretch_points(const float *points, size_t count, const affine *stretch)
{
    float *result = g_new(float, 3 * count);
    for (size_t i = 0; i < count; i++)
        vec_store_floats(affine_direction(stretch, vec_of_floats(points + 3 * i)), result + 3 * i);
    return result;
}

static uint32_t *stretch_triangles(const uint32_t *indices, size_t count, const affine *stretch)
{
    uint32_t *result = g_new(uint32_t, 3 * count);
    const bool is_mirrored = affine_determinant(stretch) < 0;
    for (size_t i = 0; i < 3 * count; i++)
        result[i] = indices[is_mirrored ? i + 2 - 2 * (i % 3) : i];
    return result;
}

// A hull is still one after any linear map, so a copy needs no fitting. NULL unless the prefab's node has geometry.
static const epi_geometry *stretch_from_prefab(epi_build *build, uint32_t node)
{
    const epi_level *prefab = build->extract->prefab;
    const epi_geometry *pattern = prefab ? epi_node_data_at(prefab, node)->geometry : NULL;
    if (!pattern)
        return NULL;
    const uint32_t body = epi_level_node_at(prefab, node)->body;
    epi_transform map = epi_transform_of_pose(&epi_level_body_at(prefab, body)->pose);
    map = epi_transform_multiply(&build->extract->transform, &map);
    map = epi_transform_in_pose(&epi_level_body_at(build->level, body)->pose, &map);
    const affine stretch = affine_of_transform(&map);

    epi_geometry *geometry = g_new(epi_geometry, 1);
    *geometry = (epi_geometry){.users = 1,
                               .points = stretch_points(pattern->points, pattern->point_count, &stretch),
                               .indices = stretch_triangles(pattern->indices, pattern->triangle_count, &stretch),
                               .point_count = pattern->point_count,
                               .triangle_count = pattern->triangle_count,
                               .mass.volume = pattern->mass.volume * fabs(affine_determinant(&stretch))};
    g_hash_table_add(build->level->geometry, geometry);
    vec_store(affine_direction(&stretch, vec_of(pattern->mass.center)), geometry->mass.center);
    vec_store_floats(affine_extents(&stretch, vec_of_floats(pattern->half_extents)), geometry->half_extents);
    geometry->hulls = pattern->hulls ? g_ptr_array_new_with_free_func((GDestroyNotify)epi_hull_free) : NULL;
    for (guint i = 0; pattern->hulls && i < pattern->hulls->len; i++) {
        epi_hull *hull = g_memdup2(pattern->hulls->pdata[i], sizeof *hull);
        hull->points = stretch_points(hull->points, hull->point_count, &stretch);
        hull->indices = stretch_triangles(hull->indices, hull->triangle_count, &stretch);
        g_ptr_array_add(geometry->hulls, hull);
    }
    return geometry;
}

const epi_geometry *epi_geometry_of_meshes(epi_build *build, const epi_reader *at, const epi_placed_mesh *meshes,
                                           size_t count, epi_fitting form)
{
    const epi_geometry *stretched = stretch_from_prefab(build, at->index);
    if (stretched)
        return stretched;
    epi_geometry *geometry = NULL;
    if (find(build->level, make_key(FOR_MESHES, meshes, count * sizeof *meshes, &form, sizeof form), &geometry))
        return geometry;
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GArray) matrices = g_array_new(FALSE, FALSE, sizeof(float[16]));
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(sources, (void *)meshes[i].mesh);
        g_array_append_vals(matrices, meshes[i].matrix, 1);
        bytes += epi_mesh_work_bytes(meshes[i].mesh);
        if (!epi_build_search(build, at, meshes[i].mesh->index_count / 3))
            return NULL;
    }
    g_autoptr(epi_mesh) merged = NULL;
    if (epi_has_memory(bytes))
        merged = epi_mesh_merge((const epi_mesh *const *)sources->pdata, (float *)matrices->data, count);
    return fill(build, at, merged, form, geometry) ? geometry : NULL;
}

static epi_mesh *mesh_of_solid(const epi_solid *solid)
{
    float x = solid->half_extents[0], z = solid->half_extents[2];
    switch (solid->type) {
    case EPI_PART_SPHERE:
        return epi_mesh_sphere(solid->radii[0], ROUND_SEGMENTS, NULL);
    case EPI_PART_CAPSULE:
        return epi_mesh_capsule(solid->radii[0], solid->radii[1], solid->half_height, ROUND_SEGMENTS, NULL);
    case EPI_PART_CYLINDER:
        return epi_mesh_cylinder(solid->radii[0], solid->radii[1], solid->half_height, ROUND_SEGMENTS, NULL);
    case EPI_PART_PLANE:
        return epi_mesh_from_triangles((float[]){-x, 0, -z, -x, 0, z, x, 0, z, x, 0, -z},
                                       (uint32_t[]){0, 1, 2, 0, 2, 3}, 2, NULL);
    default:
        return epi_mesh_box(solid->half_extents, NULL);
    }
}

const epi_geometry *epi_geometry_of_solid(epi_build *build, const epi_reader *at, const epi_solid *solid,
                                          const float matrix[16])
{
    epi_geometry *geometry = NULL;
    if (find(build->level, make_key(FOR_SOLID, solid, sizeof *solid, matrix, sizeof(float[16])), &geometry))
        return geometry;
    g_autoptr(epi_mesh) mesh = mesh_of_solid(solid);
    if (!epi_build_search(build, at, mesh->index_count / 3))
        return NULL;
    epi_mesh_transform(mesh, matrix);
    return fill(build, at, mesh, solid->type == EPI_PART_PLANE ? EPI_FITTED_MESH : EPI_FITTED_HULL, geometry) ? geometry
                                                                                                              : NULL;
}

const epi_geometry *epi_geometry_of_contact(epi_build *build, const epi_reader *at, const epi_mesh *mesh,
                                            const epi_placed_mesh *other)
{
    epi_geometry *geometry = NULL;
    if (find(build->level,
             make_key(FOR_CONTACT, &(uintptr_t){(uintptr_t)mesh}, sizeof(uintptr_t), other, sizeof *other), &geometry))
        return geometry;
    if (!epi_build_search(build, at, ((size_t)mesh->index_count + other->mesh->index_count) / 3))
        return NULL;
    if (!epi_has_memory(epi_mesh_work_bytes(mesh) + epi_mesh_work_bytes(other->mesh))) {
        epi_reader_fail(at, "there is not enough memory to find where its joint is");
        return NULL;
    }
    g_autoptr(epi_mesh) placed = epi_mesh_copy(other->mesh);
    epi_mesh_transform(placed, other->matrix);
    geometry->gap = epi_mesh_contact_point(mesh, placed, geometry->contact_point);
    return geometry;
}
