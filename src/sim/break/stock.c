// Colliders in a form that can be cut, and the way back to a solid's parts.
#include "sim/break/stock.h"

#include "mesh/cut.h"
#include "mesh/parts.h"
#include "mesh/primitives.h"

#define ROUND_SEGMENTS 24

// With positions alone, so that triangles share their corners.
static epi_mesh *bare_mesh(const float *points, uint32_t point_count, const uint32_t *indices, uint32_t triangle_count)
{
    epi_mesh *mesh = g_new(epi_mesh, 1);
    *mesh = (epi_mesh){.vertices = g_new0(epi_vertex, point_count),
                       .indices = g_memdup2(indices, triangle_count * sizeof(uint32_t[3])),
                       .sections = g_new(epi_section, 1),
                       .vertex_count = point_count,
                       .index_count = 3 * triangle_count,
                       .section_count = 1};
    mesh->sections[0] = (epi_section){0, mesh->index_count, &epi_plain_material};
    for (size_t i = 0; i < point_count; i++)
        memcpy(mesh->vertices[i].position, points + 3 * i, sizeof(float[3]));
    epi_mesh_update_bounds(mesh);
    return mesh;
}

static epi_mesh *primitive_mesh(const epi_part *part)
{
    switch (part->type) {
    case EPI_PART_SPHERE:
        return epi_mesh_sphere(part->radius, ROUND_SEGMENTS, NULL);
    case EPI_PART_CAPSULE:
        return epi_mesh_capsule(part->radius, part->radius, part->half_height, ROUND_SEGMENTS, NULL);
    case EPI_PART_CYLINDER:
        return epi_mesh_cylinder(part->radius, part->radius, part->half_height, ROUND_SEGMENTS, NULL);
    default:
        return epi_mesh_box(part->half_extents, NULL);
    }
}

// For g_free.
static float *placed_points(const epi_part *part, const float *points, size_t count)
{
    const affine place = rigid_of(vec_of_floats(part->position), part->rotation);
    float *placed = g_new(float, 3 * count);
    for (size_t i = 0; i < count; i++)
        vec_store_canonical(affine_point(&place, vec_of_floats(points + 3 * i)), placed + 3 * i);
    return placed;
}

static sim_stock make_stock(const epi_part *part, uint32_t source)
{
    sim_stock stock = {.whole = part, .source = source};
    if (part->type == EPI_PART_HULL) {
        stock.hull = g_new(epi_hull, 1);
        *stock.hull = (epi_hull){placed_points(part, part->points, part->point_count),
                                 g_memdup2(part->indices, part->triangle_count * sizeof(uint32_t[3])),
                                 part->point_count, part->triangle_count};
    } else if (part->type == EPI_PART_MESH) {
        g_autofree float *points = placed_points(part, part->points, part->point_count);
        stock.mesh = bare_mesh(points, part->point_count, part->indices, part->triangle_count);
    } else {
        g_autoptr(epi_mesh) mesh = primitive_mesh(part);
        g_autofree float *own = epi_mesh_points(mesh), *points = placed_points(part, own, mesh->vertex_count);
        stock.hull = epi_hull_new(points, mesh->vertex_count, sizeof(float[3]), 0);
    }
    return stock;
}

static void clear_stock(gpointer data)
{
    sim_stock *stock = data;
    epi_hull_free(stock->hull);
    epi_mesh_free(stock->mesh);
}

GArray *sim_new_stocks(void)
{
    GArray *stocks = g_array_new(FALSE, FALSE, sizeof(sim_stock));
    g_array_set_clear_func(stocks, clear_stock);
    return stocks;
}

GArray *sim_stocks_of(const sim_solid *solid)
{
    GArray *stocks = sim_new_stocks();
    for (uint32_t i = 0; i < solid->count; i++) {
        if (solid->parts[i].type == EPI_PART_PLANE)
            continue;
        const sim_stock stock = make_stock(&solid->parts[i], solid->sources[i]);
        g_array_append_val(stocks, stock);
    }
    return stocks;
}

static void divide_stocks(GArray *stocks, const epi_plane *plane, bool capped, GArray *sides[2])
{
    sides[0] = sim_new_stocks();
    sides[1] = sim_new_stocks();
    for (guint i = 0; i < stocks->len; i++) {
        sim_stock *stock = &g_array_index(stocks, sim_stock, i);
        epi_hull *hulls[2] = {NULL, NULL};
        epi_mesh *meshes[2] = {NULL, NULL};
        const epi_cut_result result = stock->hull ? epi_hull_cut(stock->hull, plane, hulls)
                                      : capped    ? epi_mesh_cut(stock->mesh, plane, NULL, meshes)
                                                  : epi_mesh_slice(stock->mesh, plane, meshes);
        for (int side = 0; side < 2 && result == EPI_CUT_IN_TWO; side++)
            g_array_append_vals(sides[side], &(sim_stock){hulls[side], meshes[side], NULL, stock->source}, 1);
        if (result != EPI_CUT_IN_TWO) {
            g_array_append_vals(sides[result == EPI_CUT_ALL_IN_FRONT], stock, 1);
            *stock = (sim_stock){0};
        }
    }
    g_array_unref(stocks);
}

void sim_cut_stocks(GArray *stocks, const epi_plane *plane, GArray *sides[2])
{
    divide_stocks(stocks, plane, true, sides);
}

epi_mesh *sim_stock_mesh(const sim_stock *stock)
{
    const epi_hull *hull = stock->hull;
    if (!hull)
        return epi_mesh_copy(stock->mesh);
    const uint32_t line[3] = {0, hull->point_count - 1, 0};
    return bare_mesh(hull->points, hull->point_count, hull->triangle_count ? hull->indices : line,
                     MAX(hull->triangle_count, 1));
}

static epi_part part_of_mesh(const epi_mesh *mesh)
{
    g_autofree uint32_t *numbers = epi_mesh_weld(mesh);
    float *points = epi_mesh_points(mesh);
    uint32_t *indices = g_new(uint32_t, mesh->index_count);
    epi_part part = EPI_PART_DEFAULTS;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (numbers[i] == i)
            memmove(points + 3 * (size_t)part.point_count, points + 3 * (size_t)i, sizeof(float[3]));
        numbers[i] = numbers[i] == i ? part.point_count++ : numbers[numbers[i]];
    }
    for (uint32_t i = 0; i < mesh->index_count; i++)
        indices[i] = numbers[mesh->indices[i]];
    part.type = EPI_PART_MESH;
    part.points = g_renew(float, points, 3 * (size_t)part.point_count);
    part.indices = indices;
    part.triangle_count = mesh->index_count / 3;
    return part;
}

static epi_part part_of_stock(const sim_stock *stock)
{
    if (!stock->whole && stock->mesh)
        return part_of_mesh(stock->mesh);
    epi_part part = stock->whole ? *stock->whole : EPI_PART_DEFAULTS;
    if (!stock->whole) {
        part.type = EPI_PART_HULL;
        part.points = stock->hull->points;
        part.indices = stock->hull->indices;
        part.point_count = stock->hull->point_count;
        part.triangle_count = stock->hull->triangle_count;
    }
    part.points = g_memdup2(part.points, part.point_count * sizeof(float[3]));
    part.indices = g_memdup2(part.indices, part.triangle_count * sizeof(uint32_t[3]));
    return part;
}

void sim_add_stock(sim_solid *solid, const sim_stock *stock)
{
    solid->parts = g_renew(epi_part, solid->parts, solid->count + 1);
    solid->sources = g_renew(uint32_t, solid->sources, solid->count + 1);
    solid->sources[solid->count] = stock->source;
    solid->parts[solid->count++] = part_of_stock(stock);
}

sim_solid sim_colliders_beyond(const sim_solid *solid, const epi_plane *plane)
{
    GArray *sides[2];
    divide_stocks(sim_stocks_of(solid), plane, false, sides);
    sim_solid beyond = {.owns_points = true};
    for (guint i = 0; i < sides[1]->len; i++)
        sim_add_stock(&beyond, &g_array_index(sides[1], sim_stock, i));
    g_array_unref(sides[0]);
    g_array_unref(sides[1]);
    return beyond;
}
