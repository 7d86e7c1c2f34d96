// The gap from a point to each type of part. It is plain double arithmetic on every processor, so
// that links do not depend on the instruction set.
#include "core/bits.h"
#include "core/shape/convex.h"
#include "core/shape/geometry.h"
#include "math/triangle.h"

// Each of these gives the offset from a point to the part, in the part's frame.

static vec offset_to_capsule(const geometry_part *part, vec p)
{
    vec to_axis = {-p.x, clamp(p.y, -part->half_height, part->half_height) - p.y, -p.z};
    double distance = vec_length(to_axis);
    return vec_scale(to_axis, distance > part->radius ? 1 - part->radius / distance : 0);
}

static vec offset_to_cylinder(const geometry_part *part, vec p)
{
    double from_axis = sqrt(p.x * p.x + p.z * p.z);
    double inward = from_axis > part->radius ? part->radius / from_axis - 1 : 0;
    return (vec){p.x * inward, clamp(p.y, -part->half_height, part->half_height) - p.y, p.z * inward};
}

static bool offset_to_mesh(const geometry_part *part, vec p, double limit, vec *offset)
{
    bool found = false;
    bvh_walk walk;
    epi_start_bvh_walk(&walk, part->triangles, p);
    for (uint32_t triangle; (triangle = epi_next_in_bvh(&walk, limit)) != NONE;) {
        vec corners[3];
        for (size_t i = 0; i < 3; i++)
            corners[i] =
                vec_sub(vec_of_floats(&part->hull.points[3 * (size_t)part->indices[3 * (size_t)triangle + i]]), p);
        unsigned unused;
        vec closest = closest_on_triangle(corners[0], corners[1], corners[2], &unused);
        if (vec_length(closest) <= limit) {
            limit = vec_length(closest);
            *offset = closest;
            found = true;
        }
    }
    return found;
}

// May return false for a part that is further than `limit`.
static bool offset_to_part(const geometry_part *part, vec p, double limit, gjk_cache *cache, vec *offset)
{
    switch (part->type) {
    case EPI_PART_SPHERE:
    case EPI_PART_CAPSULE:
        *offset = offset_to_capsule(part, p);
        return true;
    case EPI_PART_CYLINDER:
        *offset = offset_to_cylinder(part, p);
        return true;
    case EPI_PART_BOX:
        *offset = vec_sub(box_closest(&part->box, p), p);
        return true;
    case EPI_PART_PLANE:
        *offset = (vec){0, p.y > 0 ? -p.y : 0, 0};
        return true;
    case EPI_PART_HULL:
        return epi_offset_to_hull(&part->hull, p, limit, cache, offset);
    case EPI_PART_MESH:
        return offset_to_mesh(part, p, limit, offset);
    }
    return false;
}

static double gap_to_part(const geometry_part *part, vec point, double limit, gjk_cache *cache, vec *closest)
{
    vec offset;
    if (!offset_to_part(part, part->is_placed ? rigid_local_point(&part->frame, point) : point, limit, cache, &offset))
        return INFINITY;
    double gap = vec_length(offset);
    if (gap > limit)
        return INFINITY;
    *closest = vec_add(point, part->is_placed ? affine_direction(&part->frame, offset) : offset);
    return gap;
}

double epi_geometry_gap(const geometry *shape, vec point, double limit, gjk_cache *cache, vec *closest)
{
    if (shape->part_count == 1)
        return gap_to_part(shape->parts, point, limit, cache, closest);
    double best = INFINITY;
    bvh_walk walk;
    epi_start_bvh_walk(&walk, shape->tree, point);
    for (uint32_t index; best > 0 && (index = epi_next_in_bvh(&walk, limit)) != NONE;) {
        double gap = gap_to_part(&shape->parts[index], point, limit, NULL, closest);
        if (gap < INFINITY)
            best = limit = gap;
    }
    return best;
}
