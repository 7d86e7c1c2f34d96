// Sites by farthest-point sampling, and planes between them by 2-means clustering.
#include "mesh/fracture/cells.h"

#include "mesh/bvh.h"
#include "mesh/triangle.h"

#define CANDIDATES 12 // for each site
#define FEWEST_CANDIDATES 512
// Cells grow in proportion to their distance from the hit, plus this fraction of the body's size.
#define HEART 0.04
#define CLUSTERING_ROUNDS 3

// A triangle, and the point that makes a tetrahedron of it.
typedef struct wedge {
    epi_triangle base;
    vec apex;
} wedge;

// `totals` has the weight of each wedge and all before it.
static void add_wedge(GArray *wedges, GArray *totals, wedge next, double weight)
{
    const double total = weight + (totals->len ? g_array_index(totals, double, totals->len - 1) : 0);
    g_array_append_val(totals, total);
    g_array_append_val(wedges, next);
}

static void add_hull(GArray *wedges, GArray *totals, const epi_hull *hull)
{
    vec center = {0};
    for (size_t i = 0; i < hull->point_count; i++)
        center = vec_step(center, vec_of_floats(&hull->points[3 * i]), 1.0 / hull->point_count);
    for (size_t t = 0; t < MAX(hull->triangle_count, 1); t++) {
        wedge next = {.apex = center};
        for (size_t i = 0; i < 3; i++) {
            size_t point = hull->triangle_count ? hull->indices[3 * t + i] : (i == 0 ? 0 : hull->point_count - 1);
            next.base.corners[i] = vec_of_floats(&hull->points[3 * point]);
        }
        const vec edge = vec_sub(next.base.corners[0], center);
        // The last term gives flat hulls and lines some weight.
        add_wedge(wedges, totals, next,
                  fabs(vec_dot(edge, epi_triangle_cross(&next.base))) + 1e-6 * pow(vec_length(edge), 3));
    }
}

static vec point_on(const epi_triangle *triangle, epi_random *random)
{
    const vec on_edge = vec_mix(triangle->corners[1], triangle->corners[2], epi_random_unit(random));
    return vec_mix(triangle->corners[0], on_edge, sqrt(epi_random_unit(random)));
}

static void draw_in_hulls(const epi_site_room *room, epi_random *random, vec *points, size_t count)
{
    g_autoptr(GArray) wedges = g_array_new(FALSE, FALSE, sizeof(wedge));
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < room->hull_count; i++)
        add_hull(wedges, totals, room->hulls[i]);
    for (size_t i = 0; i < count; i++) {
        const wedge *chosen =
            &g_array_index(wedges, wedge, epi_random_weighted(random, (const double *)totals->data, totals->len));
        const vec on_face = point_on(&chosen->base, random);
        // Not in the outermost part, where a cell would be a sliver.
        points[i] = vec_mix(chosen->apex, on_face, 0.85 * cbrt(epi_random_unit(random)));
    }
}

static void draw_on_mesh(const epi_mesh *mesh, epi_random *random, vec *points, size_t count)
{
    const size_t triangle_count = mesh->index_count / 3;
    g_autofree double *totals = g_new0(double, triangle_count + 1);
    for (size_t t = 0; t < triangle_count; t++) {
        const epi_triangle triangle = epi_mesh_triangle(mesh, t);
        totals[t] = vec_length(epi_triangle_cross(&triangle)) + (t ? totals[t - 1] : 0);
    }
    for (size_t i = 0; i < count; i++) {
        const epi_triangle triangle = epi_mesh_triangle(mesh, epi_random_weighted(random, totals, triangle_count));
        points[i] = point_on(&triangle, random);
    }
}

static double square_distance(vec a, vec b)
{
    return vec_dot(vec_sub(a, b), vec_sub(a, b));
}

void epi_choose_sites(const epi_site_room *room, const vec *hit, epi_random *random, vec *sites, uint32_t count)
{
    const size_t pool = MAX((size_t)CANDIDATES * count, FEWEST_CANDIDATES);
    g_autofree vec *points = g_new0(vec, pool);
    g_autofree double *weights = g_new0(double, pool), *nearest = g_new0(double, pool);
    if (room->mesh)
        draw_on_mesh(room->mesh, random, points, pool);
    else
        draw_in_hulls(room, random, points, pool);
    epi_bounds bounds = EPI_NO_BOUNDS;
    for (size_t i = 0; i < pool; i++)
        bounds = epi_bounds_merge(bounds, (epi_bounds){points[i], points[i]});
    size_t next = 0;
    for (size_t i = 0; i < pool; i++) {
        const double reach = hit ? vec_distance(points[i], *hit) + HEART * vec_distance(bounds.min, bounds.max) : 1;
        weights[i] = 1 / fmax(reach * reach * reach, 1e-30);
        nearest[i] = INFINITY;
        next = weights[i] > weights[next] ? i : next;
    }
    for (uint32_t site = 0; site < count; site++) {
        sites[site] = points[next];
        double most = -1;
        for (size_t i = 0; i < pool; i++) {
            const double square = square_distance(points[i], sites[site]);
            nearest[i] = MIN(nearest[i], square);
            next = nearest[i] * weights[i] > most ? i : next;
            most = MAX(most, nearest[i] * weights[i]);
        }
    }
}

static vec furthest_from(const vec *sites, uint32_t count, vec from)
{
    vec best = from;
    for (uint32_t i = 0; i < count; i++)
        best = square_distance(sites[i], from) > square_distance(best, from) ? sites[i] : best;
    return best;
}

uint32_t epi_halve_sites(vec *sites, uint32_t count, epi_plane *plane)
{
    vec means[2], normal = {0};
    means[1] = furthest_from(sites, count, sites[0]);
    means[0] = furthest_from(sites, count, means[1]);
    uint32_t behind = 0;
    for (int round = 0; round < CLUSTERING_ROUNDS; round++) {
        normal = vec_unit(vec_sub(means[1], means[0]));
        const vec middle = vec_mix(means[0], means[1], 0.5);
        vec sums[2] = {{0, 0, 0}, {0, 0, 0}};
        behind = 0;
        for (uint32_t i = 0; i < count; i++) {
            const vec site = sites[i];
            const bool in_front = vec_dot(vec_sub(site, middle), normal) > 0;
            sums[in_front] = vec_add(sums[in_front], site);
            if (!in_front) {
                sites[i] = sites[behind];
                sites[behind++] = site;
            }
        }
        if (behind == 0 || behind == count)
            return 0;
        means[0] = vec_scale(sums[0], 1.0 / behind);
        means[1] = vec_scale(sums[1], 1.0 / (count - behind));
    }
    double last = -INFINITY, first = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        last = i < behind ? fmax(last, vec_dot(sites[i], normal)) : last;
        first = i < behind ? first : fmin(first, vec_dot(sites[i], normal));
    }
    vec_store_canonical(normal, plane->normal);
    plane->offset = (float)((last + first) / 2);
    return behind;
}
