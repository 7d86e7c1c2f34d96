// Voronoi cells, for the rock that the benchmark breaks.
#include "voronoi.h"

#include "math/vector.h"

// Each site is the one of so many random points that is furthest from the earlier sites.
#define CANDIDATES 4

// One of the tetrahedra that fill the hulls.
typedef struct wedge {
    vec corners[4];
} wedge;

// `totals` has the volume of each wedge and all before it.
static void add_wedges(GArray *wedges, GArray *totals, const epi_hull *hull)
{
    double total = totals->len ? g_array_index(totals, double, totals->len - 1) : 0;
    vec center = {0};
    for (size_t i = 0; i < hull->point_count; i++)
        center = vec_step(center, vec_of_floats(&hull->points[3 * i]), 1.0 / hull->point_count);
    for (size_t t = 0; t < MAX(hull->triangle_count, 1); t++) {
        wedge next = {.corners = {center}};
        vec edges[3];
        for (size_t i = 0; i < 3; i++) {
            size_t point = hull->triangle_count ? hull->indices[3 * t + i] : (i == 0 ? 0 : hull->point_count - 1);
            next.corners[i + 1] = vec_of_floats(&hull->points[3 * point]);
            edges[i] = vec_sub(next.corners[i + 1], center);
        }
        // The last term gives flat hulls and lines some weight.
        total += fabs(vec_dot(edges[0], vec_cross(edges[1], edges[2]))) + 1e-6 * pow(vec_length(edges[0]), 3);
        g_array_append_val(totals, total);
        g_array_append_val(wedges, next);
    }
}

static vec draw_point(const GArray *wedges, const GArray *totals, epi_random *random)
{
    size_t chosen = epi_random_weighted(random, (const double *)totals->data, totals->len);
    // Even within the tetrahedron, but for its outermost tenth.
    const vec *corners = g_array_index(wedges, wedge, chosen).corners;
    vec on_edge = vec_mix(corners[2], corners[3], epi_random_unit(random));
    vec on_face = vec_mix(corners[1], on_edge, sqrt(epi_random_unit(random)));
    return vec_mix(corners[0], on_face, 0.9 * cbrt(epi_random_unit(random)));
}

void voronoi_sites(const epi_hull *const *hulls, size_t hull_count, epi_random *random, float *sites, uint32_t count)
{
    g_autoptr(GArray) wedges = g_array_new(FALSE, FALSE, sizeof(wedge));
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < hull_count; i++)
        add_wedges(wedges, totals, hulls[i]);

    for (size_t i = 0; i < count; i++) {
        double best_room = -1;
        for (int attempt = 0; attempt < CANDIDATES; attempt++) {
            vec candidate = draw_point(wedges, totals, random);
            double room = INFINITY;
            for (size_t k = 0; k < i; k++)
                room = fmin(room, vec_distance(candidate, vec_of_floats(&sites[3 * k])));
            if (room > best_room) {
                best_room = room;
                vec_store_canonical(candidate, &sites[3 * i]);
            }
        }
    }
}

static int nearest_first(const void *left, const void *right, void *site)
{
    double a = epi_plane_distance(left, site), b = epi_plane_distance(right, site);
    return (a < b) - (a > b);
}

size_t voronoi_cell(const float *sites, uint32_t count, uint32_t cell, epi_plane *planes)
{
    const float *site = &sites[3 * (size_t)cell];
    int found = 0;
    for (size_t i = 0; i < count; i++) {
        vec own = vec_of_floats(site), other = vec_of_floats(&sites[3 * i]);
        if (vec_distance(own, other) == 0)
            continue;
        epi_plane *plane = &planes[found++];
        vec_store_canonical(vec_unit(vec_sub(other, own)), plane->normal);
        plane->offset = (float)vec_dot(vec_of_floats(plane->normal), vec_scale(vec_add(own, other), 0.5));
    }
    g_qsort_with_data(planes, found, sizeof *planes, nearest_first, (void *)site);
    return (size_t)found;
}
