// Volume, centre and inertia, as sums over the tetrahedra between a surface and one point.
#include "mesh/mass.h"

#include "math/vector.h"

// Adds the inertia of a point mass.
static void add_inertia(double inertia[9], vec offset, double mass)
{
    double r[3] = {offset.x, offset.y, offset.z};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inertia[3 * column + row] += mass * ((row == column ? vec_dot(offset, offset) : 0) - r[row] * r[column]);
}

static epi_mass empty_at(vec center)
{
    return (epi_mass){.center = {center.x, center.y, center.z}};
}

static epi_mass measure(const float *points, size_t point_count, const uint32_t *indices, size_t triangle_count)
{
    vec low = point_count ? vec_of_floats(points) : (vec){0}, high = low;
    for (size_t i = 1; i < point_count; i++) {
        low = vec_min(low, vec_of_floats(&points[3 * i]));
        high = vec_max(high, vec_of_floats(&points[3 * i]));
    }
    vec apex = vec_mix(low, high, 0.5), moment = {0};
    double volume = 0, inertia[9] = {0};
    for (size_t t = 0; t < triangle_count; t++) {
        vec corners[3];
        for (size_t i = 0; i < 3; i++)
            corners[i] = vec_sub(vec_of_floats(&points[3 * (size_t)indices[3 * t + i]]), apex);
        double part = vec_dot(corners[0], vec_cross(corners[1], corners[2])) / 6;
        vec sum = vec_add(vec_add(corners[0], corners[1]), corners[2]);
        volume += part;
        moment = vec_step(moment, sum, part / 4);
        // A tetrahedron has the second moments of twentieths of its mass at its corners and at their sum.
        for (size_t i = 0; i < 3; i++)
            add_inertia(inertia, corners[i], part / 20);
        add_inertia(inertia, sum, part / 20);
    }
    if (!(fabs(volume) > 1e-12 * pow(vec_distance(low, high), 3)))
        return empty_at(apex);

    vec offset = vec_scale(moment, 1 / volume);
    add_inertia(inertia, offset, -volume);
    // The sums of a very open mesh can put the centre anywhere.
    epi_mass mass = empty_at(vec_min(vec_max(vec_add(apex, offset), low), high));
    mass.volume = fabs(volume);
    for (int i = 0; i < 9; i++)
        mass.inertia[i] = volume < 0 ? -inertia[i] : inertia[i];
    return mass;
}

epi_mass epi_mesh_mass(const epi_mesh *mesh)
{
    g_autofree float *points = epi_mesh_points(mesh);
    return measure(points, mesh->vertex_count, mesh->indices, mesh->index_count / 3);
}

epi_mass epi_hull_mass(const epi_hull *hull)
{
    return measure(hull->points, hull->point_count, hull->indices, hull->triangle_count);
}
