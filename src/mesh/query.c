// Rays against a mesh.
#include "mesh/query.h"

#include "mesh/triangle.h"

static bool meets_bounds(const epi_mesh *mesh, const float origin[3], const float direction[3], double far)
{
    double near = 0, margin = 1e-6 * vec_distance(vec_of_floats(mesh->min), vec_of_floats(mesh->max));
    for (int axis = 0; axis < 3; axis++) {
        double low = mesh->min[axis] - margin - origin[axis], high = mesh->max[axis] + margin - origin[axis];
        if (direction[axis] != 0) {
            near = fmax(near, fmin(low / direction[axis], high / direction[axis]));
            far = fmin(far, fmax(low / direction[axis], high / direction[axis]));
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return near <= far;
}

static epi_mesh_hit make_hit(const epi_mesh *mesh, uint32_t number, vec point, vec towards, double distance)
{
    epi_triangle triangle = epi_mesh_triangle(mesh, number);
    vec normal = vec_unit(epi_triangle_cross(&triangle));
    epi_mesh_hit hit = {.distance = (float)distance, .triangle = number};
    vec_store_canonical(point, hit.point);
    vec_store_canonical(vec_scale(normal, vec_dot(normal, towards) < 0 ? -1 : 1), hit.normal);
    return hit;
}

bool epi_mesh_raycast(const epi_mesh *mesh, const float origin[3], const float direction[3], float max_distance,
                      epi_mesh_hit *hit)
{
    if (!meets_bounds(mesh, origin, direction, max_distance))
        return false;
    vec from = vec_of_floats(origin), along = vec_of_floats(direction);
    double best = INFINITY;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        double distance = epi_triangle_raycast(&triangle, from, along);
        if (distance < best && distance <= max_distance) {
            best = distance;
            *hit = make_hit(mesh, t, vec_step(from, along, distance), vec_scale(along, -1), distance);
        }
    }
    return isfinite(best);
}
