// The plane that meshes and hulls are cut by.
#ifndef EPI_MESH_PLANE_H
#define EPI_MESH_PLANE_H

#include <stdbool.h>
#include <stddef.h>

// The points p with dot(normal, p) = offset. Its front is where the normal, a unit vector, points.
typedef struct epi_plane {
    float normal[3];
    float offset;
} epi_plane;

// `normal` may have any length. If it is zero or not finite, the plane cuts nothing.
epi_plane epi_plane_through(const float point[3], const float normal[3]);

// Positive in front of the plane.
static inline double epi_plane_distance(const epi_plane *plane, const float point[3])
{
    return (double)plane->normal[0] * point[0] + (double)plane->normal[1] * point[1] +
           (double)plane->normal[2] * point[2] - plane->offset;
}

// Whether all of a box is behind the plane.
static inline bool epi_plane_clears(const epi_plane *plane, const float min[3], const float max[3])
{
    float foremost[3];
    for (int axis = 0; axis < 3; axis++)
        foremost[axis] = plane->normal[axis] > 0 ? max[axis] : min[axis];
    return epi_plane_distance(plane, foremost) < 0;
}

// What a cut found. Unless it is EPI_CUT_IN_TWO, there are no pieces: the plane missed or only grazed.
typedef enum epi_cut_result { EPI_CUT_ALL_BEHIND, EPI_CUT_ALL_IN_FRONT, EPI_CUT_IN_TWO } epi_cut_result;

// Says what a cut would find, and writes each point's distance from the plane: exactly 0 where rounding is all that
// parts them. The plane grazes when no more than a thousandth of the points' extent along its normal is on one side.
// Each point is three floats, `stride` bytes apart.
epi_cut_result epi_plane_divide(const epi_plane *plane, const float *points, size_t count, size_t stride,
                                double *distances);

#endif
