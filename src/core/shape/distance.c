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

static void read_corners(const geometry_part *part, size_t triangle, vec origin, vec corners[3])
{
    for (size_t i = 0; i < 3; i++)
        corners[i] = vec_sub(vec_of_floats(&part->hull.points[3 * (size_t)part->indices[3 * triangle + i]]), origin);
}

static bool offset_to_mesh(const geometry_part *part, vec p, double limit, vec *offset)
{
    bool found = false;
    bvh_walk walk;
    epi_start_bvh_walk(&walk, part->triangles, p);
    for (uint32_t triangle; (triangle = epi_next_in_bvh(&walk, limit)) != NONE;) {
        vec corners[3];
        read_corners(part, triangle, p, corners);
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
    case EPI_PART_HEIGHTS:
        return epi_offset_to_heights(part->field, p, limit, offset);
    }
    return false;
}

double epi_part_gap(const geometry_part *part, vec point, double limit, gjk_cache *cache, vec *closest)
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
        return epi_part_gap(shape->parts, point, limit, cache, closest);
    double best = INFINITY;
    bvh_walk walk;
    epi_start_bvh_walk(&walk, shape->tree, point);
    for (uint32_t index; best > 0 && (index = epi_next_in_bvh(&walk, limit)) != NONE;) {
        double gap = epi_part_gap(&shape->parts[index], point, limit, NULL, closest);
        if (gap < INFINITY)
            best = limit = gap;
    }
    return best;
}

// --- Inside ---

typedef struct enclosure {
    const geometry *shape;
    vec point;
    const geometry_part *mesh;
    vec local;
    int winding;
} enclosure;

// Counts the triangles over the point by the way that they face (a winding number).
static bool count_crossing(void *context, uint32_t triangle)
{
    enclosure *test = context;
    vec corners[3];
    read_corners(test->mesh, triangle, test->local, corners);
    double height = 0;
    int sides = 0;
    for (size_t i = 0; i < 3; i++) {
        // An edge right over the point belongs to only one of its two triangles.
        const vec a = corners[(i + 1) % 3], b = corners[(i + 2) % 3];
        const double area = a.z * b.x - a.x * b.z, tied = a.x != b.x ? b.x - a.x : b.z - a.z;
        sides += (area != 0 ? area : tied) > 0 ? 1 : -1;
        height += area * corners[i].y;
    }
    test->winding += sides == 3 && height > 0 ? 1 : sides == -3 && height < 0 ? -1 : 0;
    return true;
}

static bool is_outside_part(void *context, uint32_t index)
{
    enclosure *test = context;
    const geometry_part *part = &test->shape->parts[index];
    vec unused;
    if (part->type != EPI_PART_MESH)
        return epi_part_gap(part, test->point, 0, NULL, &unused) > 0;
    *test = (enclosure){test->shape, test->point, part, rigid_local_point(&part->frame, test->point), 0};
    epi_box above = box_around(test->local, (vec){0, 0, 0});
    above.max[1] = FLT_MAX;
    epi_visit_bvh(part->triangles, &above, count_crossing, test);
    return test->winding == 0;
}

bool epi_is_enclosed(const geometry *shape, vec point)
{
    const epi_box spot = box_around(point, (vec){0, 0, 0});
    return !epi_visit_bvh(shape->tree, &spot, is_outside_part, &(enclosure){.shape = shape, .point = point});
}
