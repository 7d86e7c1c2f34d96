// The geometry of one triangle.
#include "mesh/triangle.h"

// Whether a point lies over the triangle. The slack keeps rays from slipping between neighbours.
static bool covers(const epi_triangle *triangle, vec normal, vec point)
{
    double slack = -1e-9 * vec_dot(normal, normal);
    for (int i = 0; i < 3; i++) {
        vec from = triangle->corners[i], to = triangle->corners[(i + 1) % 3];
        if (!(vec_dot(vec_cross(vec_sub(to, from), vec_sub(point, from)), normal) >= slack))
            return false;
    }
    return true;
}

double epi_triangle_raycast(const epi_triangle *triangle, vec origin, vec direction)
{
    vec normal = epi_triangle_cross(triangle);
    double approach = vec_dot(normal, direction);
    if (approach == 0)
        return INFINITY;
    double distance = vec_dot(normal, vec_sub(triangle->corners[0], origin)) / approach;
    return distance >= 0 && covers(triangle, normal, vec_step(origin, direction, distance)) ? distance : INFINITY;
}
