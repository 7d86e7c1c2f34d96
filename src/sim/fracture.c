// Divides a solid's colliders and surface by a plane, or into Voronoi cells.
#include "mesh/cut.h"
#include "mesh/parts.h"
#include "mesh/primitives.h"
#include "mesh/voronoi.h"
#include "sim/solid.h"

#include <cglm/mat4.h>
#include <cglm/quat.h>

#define ROUND_SEGMENTS 24

// A collider in a form that can be cut, in the body's frame: one of the two is set.
typedef struct stock {
    epi_hull *hull;
    epi_mesh *mesh;
} stock;

static epi_mesh *part_mesh(const epi_part *part)
{
    switch (part->type) {
    case EPI_PART_SPHERE:
        return epi_mesh_sphere(part->radius, ROUND_SEGMENTS, NULL);
    case EPI_PART_CAPSULE:
        return epi_mesh_capsule(part->radius, part->radius, part->half_height, ROUND_SEGMENTS, NULL);
    case EPI_PART_CYLINDER:
        return epi_mesh_cylinder(part->radius, part->radius, part->half_height, ROUND_SEGMENTS, NULL);
    case EPI_PART_BOX:
        return epi_mesh_box(part->half_extents, NULL);
    default:
        return epi_mesh_from_triangles(part->points, part->indices, part->triangle_count, NULL);
    }
}

static epi_hull *placed_hull(const epi_part *part)
{
    g_autofree float *points = g_new(float, 3 * (size_t)part->point_count);
    for (size_t i = 0; i < part->point_count; i++)
        vec_store_canonical(
            vec_add(vec_of_floats(part->position), vec_rotate(part->rotation, vec_of_floats(part->points + 3 * i))),
            points + 3 * i);
    return epi_hull_new(points, part->point_count, 3 * sizeof(float), 0);
}

static stock make_stock(const epi_part *part)
{
    if (part->type == EPI_PART_HULL)
        return (stock){placed_hull(part), NULL};
    versor rotation;
    mat4 matrix;
    memcpy(rotation, part->rotation, sizeof rotation);
    glm_quat_mat4(rotation, matrix);
    memcpy(matrix[3], part->position, sizeof part->position);
    g_autoptr(epi_mesh) mesh = part_mesh(part);
    epi_mesh_transform(mesh, (const float *)matrix);
    if (part->type == EPI_PART_MESH)
        return (stock){NULL, g_steal_pointer(&mesh)};
    return (stock){epi_hull_of_mesh(mesh, 0), NULL};
}

static void clear_stock(gpointer data)
{
    stock *item = data;
    epi_hull_free(item->hull);
    epi_mesh_free(item->mesh);
}

// A copy of the part, points and all. The solid has room for it.
static void add_part(sim_solid *solid, epi_part part, uint32_t source)
{
    part.points = g_memdup2(part.points, 3 * sizeof(float) * part.point_count);
    part.indices = g_memdup2(part.indices, 3 * sizeof(uint32_t) * part.triangle_count);
    solid->sources[solid->count] = source;
    solid->parts[solid->count++] = part;
}

static void add_mesh(sim_solid *solid, const epi_mesh *mesh, uint32_t source)
{
    g_autofree uint32_t *numbers = epi_mesh_weld(mesh);
    g_autofree float *points = epi_mesh_points(mesh);
    g_autofree uint32_t *indices = g_new(uint32_t, mesh->index_count);
    epi_part part = EPI_PART_DEFAULTS;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (numbers[i] == i)
            memmove(points + 3 * (size_t)part.point_count, points + 3 * (size_t)i, 3 * sizeof(float));
        numbers[i] = numbers[i] == i ? part.point_count++ : numbers[numbers[i]];
    }
    for (uint32_t i = 0; i < mesh->index_count; i++)
        indices[i] = numbers[mesh->indices[i]];
    part.type = EPI_PART_MESH;
    part.points = points;
    part.indices = indices;
    part.triangle_count = mesh->index_count / 3;
    add_part(solid, part, source);
}

// Takes the stock, which may be empty.
static void add_stock(sim_solid *solid, stock item, uint32_t source)
{
    if (item.mesh && item.mesh->index_count > 0)
        add_mesh(solid, item.mesh, source);
    if (item.hull) {
        epi_part part = EPI_PART_DEFAULTS;
        part.type = EPI_PART_HULL;
        part.points = item.hull->points;
        part.indices = item.hull->indices;
        part.point_count = item.hull->point_count;
        part.triangle_count = item.hull->triangle_count;
        add_part(solid, part, source);
    }
    clear_stock(&item);
}

static sim_solid empty_solid(uint32_t room)
{
    return (sim_solid){0, g_new(epi_part, room), g_new(uint32_t, room), true, NULL};
}

static void clear_solid(gpointer solid)
{
    sim_solid_clear(solid);
}

static GArray *new_solids(void)
{
    GArray *solids = g_array_new(FALSE, FALSE, sizeof(sim_solid));
    g_array_set_clear_func(solids, clear_solid);
    return solids;
}

static void keep_unless_empty(GArray *solids, sim_solid solid)
{
    if (solid.count == 0) {
        sim_solid_clear(&solid);
        return;
    }
    solid.parts = g_renew(epi_part, solid.parts, solid.count);
    solid.sources = g_renew(uint32_t, solid.sources, solid.count);
    g_array_append_val(solids, solid);
}

static bool is_endless(const sim_solid *solid)
{
    for (uint32_t i = 0; i < solid->count; i++)
        if (solid->parts[i].type == EPI_PART_PLANE)
            return true;
    return false;
}

GArray *sim_solid_cut(const sim_solid *solid, const epi_mesh *surface, const epi_plane *plane)
{
    GArray *solids = new_solids();
    if (is_endless(solid))
        return solids;
    sim_solid sides[2] = {empty_solid(solid->count), empty_solid(solid->count)};
    for (uint32_t i = 0; i < solid->count; i++) {
        stock whole = make_stock(&solid->parts[i]);
        epi_hull *hulls[2] = {NULL, NULL};
        epi_mesh *meshes[2] = {NULL, NULL};
        if (!whole.hull && !whole.mesh)
            continue;
        const epi_cut_result result =
            whole.hull ? epi_hull_cut(whole.hull, plane, hulls) : epi_mesh_cut(whole.mesh, plane, meshes);
        if (result != EPI_CUT_IN_TWO)
            add_part(&sides[result == EPI_CUT_ALL_IN_FRONT], solid->parts[i], solid->sources[i]);
        for (int side = 0; side < 2; side++)
            add_stock(&sides[side], (stock){hulls[side], meshes[side]}, solid->sources[i]);
        clear_stock(&whole);
    }
    if (surface && sides[0].count > 0 && sides[1].count > 0) {
        epi_mesh *halves[2];
        const epi_cut_result result = epi_mesh_cut(surface, plane, halves);
        if (result != EPI_CUT_IN_TWO)
            halves[result == EPI_CUT_ALL_IN_FRONT] = epi_mesh_copy(surface);
        sides[0].surface = halves[0];
        sides[1].surface = halves[1];
    }
    keep_unless_empty(solids, sides[0]);
    keep_unless_empty(solids, sides[1]);
    return solids;
}

// NULL if the stock is all empty.
static float *choose_sites(const GArray *stocks, uint32_t cells, uint64_t seed)
{
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    g_autoptr(GArray) wrappers = g_array_new(FALSE, FALSE, sizeof(stock));
    g_array_set_clear_func(wrappers, clear_stock);
    for (guint i = 0; i < stocks->len; i++) {
        const stock *item = &g_array_index(stocks, stock, i);
        const stock wrapper = {item->mesh ? epi_hull_of_mesh(item->mesh, 0) : NULL, NULL};
        g_array_append_val(wrappers, wrapper);
        if (item->hull || wrapper.hull)
            g_ptr_array_add(hulls, item->hull ? item->hull : wrapper.hull);
    }
    if (hulls->len == 0)
        return NULL;
    float *sites = g_new(float, 3 * (size_t)cells);
    epi_voronoi_sites((const epi_hull *const *)hulls->pdata, hulls->len, &(epi_random){seed}, sites, cells);
    return sites;
}

GArray *sim_solid_shatter(const sim_solid *solid, const epi_mesh *surface, uint32_t cells, uint64_t seed)
{
    GArray *solids = new_solids();
    if (is_endless(solid) || cells < 2)
        return solids;
    g_autoptr(GArray) stocks = g_array_new(FALSE, FALSE, sizeof(stock));
    g_array_set_clear_func(stocks, clear_stock);
    for (uint32_t i = 0; i < solid->count; i++) {
        const stock item = make_stock(&solid->parts[i]);
        g_array_append_val(stocks, item);
    }
    g_autofree float *sites = choose_sites(stocks, cells, seed);
    g_autofree epi_plane *planes = g_new(epi_plane, cells);
    for (uint32_t cell = 0; sites && cell < cells; cell++) {
        const size_t count = epi_voronoi_cell(sites, cells, cell, planes);
        sim_solid piece = empty_solid(solid->count);
        for (uint32_t i = 0; i < solid->count; i++) {
            const stock *whole = &g_array_index(stocks, stock, i);
            const stock part = {whole->hull ? epi_hull_clip(whole->hull, planes, count) : NULL,
                                whole->mesh ? epi_mesh_clip(whole->mesh, planes, count) : NULL};
            add_stock(&piece, part, solid->sources[i]);
        }
        if (surface && piece.count > 0)
            piece.surface = epi_mesh_clip(surface, planes, count);
        keep_unless_empty(solids, piece);
    }
    return solids;
}
