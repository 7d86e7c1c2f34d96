// The geometry of one triangle.
#include "mesh/triangle.h"

// Whether a point lies over the triangle. The slack keeps rays from slipping between neighbours.
static bool covers(const epi_triangle *triangle, d3 normal, d3 point)
{
    double slack = -1e-9 * d3_dot(normal, normal);
    for (int i = 0; i < 3; i++) {
        d3 from = triangle->corners[i], to = triangle->corners[(i + 1) % 3];
        if (!(d3_dot(d3_cross(d3_sub(to, from), d3_sub(point, from)), normal) >= slack))
            return false;
    }
    return true;
}

double epi_triangle_raycast(const epi_triangle *triangle, d3 origin, d3 direction)
{
    d3 normal = epi_triangle_cross(triangle);
    double approach = d3_dot(normal, direction);
    if (approach == 0)
        return INFINITY;
    double distance = d3_dot(normal, d3_sub(triangle->corners[0], origin)) / approach;
    return distance >= 0 && covers(triangle, normal, d3_step(origin, direction, distance)) ? distance : INFINITY;
}

d3 epi_segment_closest_point(d3 from, d3 to, d3 point)
{
    d3 along = d3_sub(to, from);
    double square = d3_dot(along, along);
    double share = square > 0 ? d3_dot(d3_sub(point, from), along) / square : 0;
    return d3_step(from, along, CLAMP(share, 0, 1));
}

d3 epi_triangle_closest_point(const epi_triangle *triangle, d3 point)
{
    const d3 *corners = triangle->corners;
    d3 normal = epi_triangle_cross(triangle);
    double square = d3_dot(normal, normal);
    if (square > 0 && covers(triangle, normal, point))
        return d3_step(point, normal, d3_dot(normal, d3_sub(corners[0], point)) / square);

    d3 best = corners[0];
    for (int i = 0; i < 3; i++) {
        d3 candidate = epi_segment_closest_point(corners[i], corners[(i + 1) % 3], point);
        if (d3_distance(candidate, point) < d3_distance(best, point))
            best = candidate;
    }
    return best;
}
