// A BVH in Morton order, and the distance to it.
#include "mesh/bvh.h"

#include "math/morton.h"
#include "math/triangle.h"
#include "mesh/triangle.h"

#define DIGIT_BITS 6
#define SIDE_BITS 6 // of the grid that orders the triangles

static uint32_t place_in(const epi_mesh *mesh, double scale, vec point)
{
    const double last = (1 << SIDE_BITS) - 1;
    const vec at = vec_scale(vec_sub(point, vec_of_floats(mesh->min)), last * scale);
    return (uint32_t)morton_code((uint32_t)clamp(at.x, 0, last), (uint32_t)clamp(at.y, 0, last),
                                 (uint32_t)clamp(at.z, 0, last));
}

// A radix sort of the triangles' numbers by their places.
static uint32_t *sort_triangles(const epi_mesh *mesh, uint32_t count)
{
    const double scale = 1 / fmax(vec_most(vec_sub(vec_of_floats(mesh->max), vec_of_floats(mesh->min))), 1e-30);
    g_autofree uint32_t *keys = g_new(uint32_t, count);
    uint32_t *order = g_new(uint32_t, count), *spare = g_new0(uint32_t, count);
    for (uint32_t t = 0; t < count; t++) {
        const epi_triangle triangle = epi_mesh_triangle(mesh, t);
        keys[t] = place_in(mesh, scale, epi_triangle_center(&triangle));
        order[t] = t;
    }
    for (int shift = 0; shift < 3 * SIDE_BITS; shift += DIGIT_BITS) {
        uint32_t starts[(1 << DIGIT_BITS) + 1] = {0}, *from = order;
        for (uint32_t t = 0; t < count; t++)
            starts[(keys[t] >> shift) % (1 << DIGIT_BITS) + 1]++;
        for (int digit = 0; digit < 1 << DIGIT_BITS; digit++)
            starts[digit + 1] += starts[digit];
        for (uint32_t t = 0; t < count; t++)
            spare[starts[(keys[from[t]] >> shift) % (1 << DIGIT_BITS)]++] = from[t];
        order = spare;
        spare = from;
    }
    g_free(spare);
    return order;
}

epi_bvh epi_bvh_of(const epi_mesh *mesh)
{
    const uint32_t count = mesh->index_count / 3;
    const epi_bvh tree = {mesh, count, g_new0(epi_bounds, 2 * (size_t)count), sort_triangles(mesh, count)};
    for (uint32_t i = 0; i < count; i++) {
        const epi_triangle triangle = epi_mesh_triangle(mesh, tree.triangles[i]);
        const vec *c = triangle.corners;
        tree.boxes[count + i] = (epi_bounds){vec_min(c[0], vec_min(c[1], c[2])), vec_max(c[0], vec_max(c[1], c[2]))};
    }
    for (size_t i = count; i-- > 1;)
        tree.boxes[i] = epi_bounds_merge(tree.boxes[2 * i], tree.boxes[2 * i + 1]);
    return tree;
}

void epi_bvh_clear(epi_bvh *tree)
{
    g_free(tree->boxes);
    g_free(tree->triangles);
    *tree = (epi_bvh){0};
}

// In squares of distances.
static double descend(const epi_bvh *tree, size_t node, vec point, double least)
{
    if (node >= tree->count) {
        const epi_triangle triangle = epi_mesh_triangle(tree->mesh, tree->triangles[node - tree->count]);
        const vec *c = triangle.corners;
        unsigned corners;
        const vec to = closest_on_triangle(vec_sub(c[0], point), vec_sub(c[1], point), vec_sub(c[2], point), &corners);
        return MIN(least, vec_dot(to, to));
    }
    const double gaps[2] = {epi_bounds_square_gap(&tree->boxes[2 * node], point),
                            epi_bounds_square_gap(&tree->boxes[2 * node + 1], point)};
    const size_t nearer = gaps[1] < gaps[0];
    if (gaps[nearer] < least)
        least = descend(tree, 2 * node + nearer, point, least);
    return gaps[1 - nearer] < least ? descend(tree, 2 * node + 1 - nearer, point, least) : least;
}

double epi_bvh_distance(const epi_bvh *tree, vec point, double limit)
{
    const double square = limit * limit;
    const double least =
        epi_bounds_square_gap(&tree->boxes[1], point) < square ? descend(tree, 1, point, square) : square;
    return least < square ? sqrt(least) : limit;
}
