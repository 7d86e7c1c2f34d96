// Cutting a convex hull by planes.
#include "mesh/hull.h"

#include "math/vector.h"

#define POINT_SIZE (3 * sizeof(float))

static void add_crossing(GArray *points, const epi_hull *hull, const double *distances, size_t from, size_t to)
{
    if (!(distances[from] < 0 && distances[to] > 0))
        return;
    double fraction = distances[from] / (distances[from] - distances[to]);
    float crossing[3];
    vec_store_canonical(vec_mix(vec_of_floats(&hull->points[3 * from]), vec_of_floats(&hull->points[3 * to]), fraction),
                        crossing);
    g_array_append_vals(points, crossing, 1);
}

// `sign` is -1 for what is behind the plane, and 1 for what is in front.
static epi_hull *keep_side(const epi_hull *hull, const double *distances, double sign)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, POINT_SIZE);
    for (size_t i = 0; i < hull->point_count; i++)
        if (sign * distances[i] >= 0)
            g_array_append_vals(points, &hull->points[3 * i], 1);
    // Each edge is there in both directions, and counts in the one that goes from behind to in front.
    for (size_t t = 0; t < hull->triangle_count; t++)
        for (size_t i = 0; i < 3; i++)
            add_crossing(points, hull, distances, hull->indices[3 * t + i], hull->indices[3 * t + (i + 1) % 3]);
    if (hull->point_count == 2) {
        add_crossing(points, hull, distances, 0, 1);
        add_crossing(points, hull, distances, 1, 0);
    }
    return epi_hull_new((const float *)points->data, points->len, POINT_SIZE, 0);
}

epi_cut_result epi_hull_cut(const epi_hull *hull, const epi_plane *plane, epi_hull *pieces[2])
{
    g_autofree double *distances = g_new(double, hull->point_count);
    epi_cut_result result = epi_plane_divide(plane, hull->points, hull->point_count, POINT_SIZE, distances);
    pieces[0] = result == EPI_CUT_IN_TWO ? keep_side(hull, distances, -1) : NULL;
    pieces[1] = result == EPI_CUT_IN_TWO ? keep_side(hull, distances, 1) : NULL;
    return result;
}

static void find_bounds(const epi_hull *hull, float min[3], float max[3])
{
    vec low = {INFINITY, INFINITY, INFINITY}, high = vec_scale(low, -1);
    for (size_t i = 0; hull && i < hull->point_count; i++) {
        low = vec_min(low, vec_of_floats(&hull->points[3 * i]));
        high = vec_max(high, vec_of_floats(&hull->points[3 * i]));
    }
    vec_store_canonical(low, min);
    vec_store_canonical(high, max);
}

epi_hull *epi_hull_clip(const epi_hull *hull, const epi_plane *planes, size_t count)
{
    epi_hull *rest = epi_hull_new(hull->points, hull->point_count, POINT_SIZE, 0);
    float min[3], max[3];
    find_bounds(rest, min, max);
    for (size_t i = 0; i < count && rest; i++) {
        if (epi_plane_clears(&planes[i], min, max))
            continue;
        g_autofree double *distances = g_new(double, rest->point_count);
        epi_cut_result result = epi_plane_divide(&planes[i], rest->points, rest->point_count, POINT_SIZE, distances);
        if (result == EPI_CUT_ALL_BEHIND)
            continue;
        g_autoptr(epi_hull) whole = rest;
        rest = result == EPI_CUT_IN_TWO ? keep_side(whole, distances, -1) : NULL;
        find_bounds(rest, min, max);
    }
    return rest;
}
