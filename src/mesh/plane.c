// The plane that meshes and hulls are cut by.
#include "mesh/plane.h"

#include "math/vector.h"

#include <float.h>

epi_plane epi_plane_through(const float point[3], const float normal[3])
{
    epi_plane plane = {{0, 0, 0}, 0};
    double length = vec_length(vec_of_floats(normal));
    if (length > 0 && isfinite(length)) {
        vec_store_canonical(vec_unit(vec_of_floats(normal)), plane.normal);
        plane.offset = (float)vec_dot(vec_of_floats(plane.normal), vec_of_floats(point));
    }
    return plane;
}

epi_cut_result epi_plane_divide(const epi_plane *plane, const float *points, size_t count, size_t stride,
                                double *distances)
{
    double rounding = 0;
    for (size_t i = 0; i < count; i++) {
        const float *point = &points[i * (stride / sizeof *points)];
        distances[i] = epi_plane_distance(plane, point);
        double size = 0;
        for (int axis = 0; axis < 3; axis++)
            size += fabs((double)plane->normal[axis] * point[axis]);
        rounding = fmax(rounding, 4 * FLT_EPSILON * size);
    }

    double behind = 0, in_front = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(distances[i]) > rounding))
            distances[i] = 0;
        behind = fmax(behind, -distances[i]);
        in_front = fmax(in_front, distances[i]);
    }
    if (fmin(behind, in_front) > 1e-3 * (behind + in_front))
        return EPI_CUT_IN_TWO;
    return in_front > behind ? EPI_CUT_ALL_IN_FRONT : EPI_CUT_ALL_BEHIND;
}
