// Nearest points and heights, from a BVH.
#include "edit/ground/surface.h"

#include "math/triangle.h"
#include "mesh/bvh.h"
#include "mesh/triangle.h"

struct edit_surface {
    vec origin; // of the mesh, which would lose precision far from the world's
    epi_mesh *mesh;
    epi_bvh tree;
};

edit_surface *edit_surface_of(const editor *e, uint32_t node)
{
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    const vec origin = vec_of(epi_document_world(e->document, node).position);
    g_autoptr(GPtrArray) meshes = g_ptr_array_new();
    g_autoptr(GArray) matrices = g_array_new(FALSE, FALSE, sizeof(float[16]));
    for (uint32_t i = 0; i < (body ? body->surface_count : 1); i++) {
        const uint32_t part = body ? epi_level_rider_at(e->level, body->surfaces[i])->node : node;
        const epi_mesh *mesh = epi_document_mesh(e->document, edit_mesh_of(e, part), NULL);
        if (!mesh || mesh->index_count == 0)
            continue;
        epi_transform world = epi_document_world(e->document, part);
        vec_store(vec_sub(vec_of(world.position), origin), world.position);
        float matrix[16];
        epi_transform_to_matrix(&world, matrix);
        g_array_append_vals(matrices, matrix, 1);
        g_ptr_array_add(meshes, (void *)mesh);
    }
    epi_mesh *whole = meshes->len > 0
                          ? epi_mesh_merge((const epi_mesh *const *)meshes->pdata, (float *)matrices->data, meshes->len)
                          : NULL;
    return whole ? g_memdup2(&(edit_surface){origin, whole, epi_bvh_of(whole)}, sizeof(edit_surface)) : NULL;
}

uint32_t edit_node_under(const editor *e, uint32_t node)
{
    do
        node = epi_document_parent(e->document, node);
    while (node != EPI_NONE && edit_body(e, node) == EPI_NONE &&
           (edit_mesh_of(e, node) == EPI_NONE || epi_document_is_instanced(e->document, node)));
    return edit_carrier_of(e, node);
}

edit_surface *edit_surface_under(const editor *e, uint32_t node)
{
    const uint32_t under = edit_node_under(e, node);
    return under == EPI_NONE ? NULL : edit_surface_of(e, under);
}

void edit_free_surface(edit_surface *surface)
{
    epi_bvh_clear(&surface->tree);
    epi_mesh_free(surface->mesh);
    g_free(surface);
}

// Recurses as deep as the tree, which is balanced. `least` is the square of a distance.
static void find_nearest(const epi_bvh *tree, size_t node, vec point, double *least, edit_spot *spot)
{
    if (node >= tree->count) {
        const epi_triangle triangle = epi_mesh_triangle(tree->mesh, tree->triangles[node - tree->count]);
        const vec *c = triangle.corners;
        const vec to =
            closest_on_triangle(vec_sub(c[0], point), vec_sub(c[1], point), vec_sub(c[2], point), &(unsigned){0});
        if (vec_dot(to, to) < *least) {
            *least = vec_dot(to, to);
            *spot = (edit_spot){vec_add(point, to), epi_triangle_cross(&triangle)};
        }
        return;
    }
    const double gaps[2] = {epi_bounds_square_gap(&tree->boxes[2 * node], point),
                            epi_bounds_square_gap(&tree->boxes[2 * node + 1], point)};
    for (size_t i = 0, child = gaps[1] < gaps[0]; i < 2; i++, child = 1 - child)
        if (gaps[child] < *least)
            find_nearest(tree, 2 * node + child, point, least, spot);
}

edit_spot edit_nearest_on(const edit_surface *surface, vec point)
{
    edit_spot spot = {0};
    find_nearest(&surface->tree, 1, vec_sub(point, surface->origin), &(double){INFINITY}, &spot);
    return (edit_spot){vec_add(spot.point, surface->origin),
                       vec_length(spot.normal) > 0 ? vec_unit(spot.normal) : (vec){0, 1, 0}};
}

// Likewise. Returns the smaller rise, up or down.
static double find_rise(const epi_bvh *tree, size_t node, vec point, double best)
{
    const epi_bounds *box = &tree->boxes[node];
    if (point.x < box->min.x || point.x > box->max.x || point.z < box->min.z || point.z > box->max.z)
        return best;
    if (node < tree->count)
        return find_rise(tree, 2 * node + 1, point, find_rise(tree, 2 * node, point, best));
    const epi_triangle triangle = epi_mesh_triangle(tree->mesh, tree->triangles[node - tree->count]);
    const vec above = {point.x, box->max.y + 1, point.z};
    const double rise = above.y - epi_triangle_raycast(&triangle, above, (vec){0, -1, 0}) - point.y;
    return epi_triangle_cross(&triangle).y > 0 && fabs(rise) < fabs(best) ? rise : best;
}

double edit_height_on(const edit_surface *surface, vec point)
{
    const double rise = find_rise(&surface->tree, 1, vec_sub(point, surface->origin), INFINITY);
    return isfinite(rise) ? point.y + rise : NAN;
}
