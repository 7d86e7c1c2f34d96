// The Gilbert-Johnson-Keerthi distance, which needs no faces and so accepts any cloud of points.
#include "core/shape/convex.h"

#include "math/triangle.h"

#include <float.h>

#define MAX_ITERATIONS 100

// Distances are final when known to this fraction of themselves, and count as zero below this in metres.
#define PRECISION 1e-10

typedef struct simplex {
    vec corners[4];
    uint32_t indices[4];
    unsigned count;
} simplex;

// The last corner is the newest, so the answer is on one of its three faces, or inside.
static vec closest_on_tetrahedron(const vec points[4], unsigned *corners)
{
    vec closest = {0, 0, 0};
    double best = INFINITY;
    *corners = 15;
    for (unsigned i = 0; i < 3; i++) {
        unsigned j = (i + 1) % 3, opposite = (i + 2) % 3;
        vec normal = vec_cross(vec_sub(points[i], points[3]), vec_sub(points[j], points[3]));
        vec inward = vec_sub(points[opposite], points[3]);
        double depth = vec_dot(normal, inward);
        bool is_flat = depth * depth <= 1e-20 * vec_dot(normal, normal) * vec_dot(inward, inward);
        if (!is_flat && depth * vec_dot(normal, points[3]) <= 0)
            continue;
        unsigned used = 0;
        vec on_face = closest_on_triangle(points[i], points[j], points[3], &used);
        if (vec_dot(on_face, on_face) < best) {
            best = vec_dot(on_face, on_face);
            closest = on_face;
            *corners = (used & 1) << i | (used >> 1 & 1) << j | (used >> 2) << 3;
        }
    }
    return closest;
}

// Finds the simplex's nearest point to the origin, and drops the corners that it does not need.
static vec reduce(simplex *shape)
{
    const vec *points = shape->corners;
    unsigned used = 1;
    vec closest = shape->count == 1   ? points[0]
                  : shape->count == 2 ? closest_on_segment(points[0], points[1], &used)
                  : shape->count == 3 ? closest_on_triangle(points[0], points[1], points[2], &used)
                                      : closest_on_tetrahedron(points, &used);
    unsigned kept = 0;
    for (unsigned i = 0; i < shape->count; i++) {
        shape->corners[kept] = points[i];
        shape->indices[kept] = shape->indices[i];
        kept += used >> i & 1;
    }
    shape->count = kept;
    return closest;
}

static vec corner_of(const hull *shape, uint32_t index)
{
    return vec_of_floats(&shape->points[3 * (size_t)index]);
}

static uint32_t lowest_along(const hull *shape, vec direction)
{
    uint32_t lowest = 0;
    double best = INFINITY;
    for (uint32_t i = 0; i < shape->count; i++) {
        double height = vec_dot(corner_of(shape, i), direction);
        lowest = height < best ? i : lowest;
        best = height < best ? height : best;
    }
    return lowest;
}

static void add_corner(simplex *found, const hull *shape, uint32_t index, vec point)
{
    found->corners[found->count] = vec_sub(corner_of(shape, index), point);
    found->indices[found->count++] = index;
}

static bool is_known_further(const gjk_cache *cache, vec point, double limit)
{
    float x = (float)point.x, y = (float)point.y, z = (float)point.z;
    float most = (float)limit + 4 * FLT_EPSILON * (fabsf(x) + fabsf(y) + fabsf(z));
    int further = 0;
#pragma GCC unroll 1 // so that it is vectorised instead
    for (int i = 0; i < HULL_PLANES; i++)
        further |= cache->x[i] * x + cache->y[i] * y + cache->z[i] * z - cache->offset[i] > most;
    return further;
}

static void remember_plane(gjk_cache *cache, vec inward, vec corner)
{
    vec normal = vec_scale(inward, -1 / vec_length(inward));
    uint32_t i = cache->planes_learnt++ % HULL_PLANES;
    cache->x[i] = (float)normal.x;
    cache->y[i] = (float)normal.y;
    cache->z[i] = (float)normal.z;
    double offset = vec_dot(normal, corner);
    cache->offset[i] = (float)(offset + 4 * FLT_EPSILON * fabs(offset));
}

static bool is_known(const gjk_cache *cache, vec point, vec *offset)
{
    uint32_t count = cache->regions_learnt < HULL_REGIONS ? cache->regions_learnt : HULL_REGIONS;
    for (const hull_region *region = cache->regions; region < cache->regions + count; region++) {
        double height = vec_dot(region->normals[0], point) - region->offsets[0];
        if (height < 0)
            continue;
        bool is_in = true;
        for (int i = 1; i < 4; i++)
            is_in &= vec_dot(region->normals[i], point) >= region->offsets[i];
        if (is_in) {
            *offset = vec_scale(region->normals[0], region->is_within ? 0 : -height);
            return true;
        }
    }
    return false;
}

// Sets the plane through `on`, facing `toward`.
static void set_plane(hull_region *region, int index, vec normal, vec on, vec toward)
{
    region->normals[index] = vec_dot(normal, vec_sub(toward, on)) < 0 ? vec_scale(normal, -1) : normal;
    region->offsets[index] = vec_dot(region->normals[index], on);
}

// The simplex is the triangle that `point` is over, or the tetrahedron that it is in.
static void remember_region(gjk_cache *cache, const hull *shape, const simplex *found, vec point)
{
    vec corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = corner_of(shape, found->indices[i]);
    vec apex = found->count == 4 ? corner_of(shape, found->indices[3]) : point;
    vec ab = vec_sub(corners[1], corners[0]), ac = vec_sub(corners[2], corners[0]), normal = vec_cross(ab, ac);
    if (vec_dot(normal, normal) < 1e-8 * vec_dot(ab, ab) * vec_dot(ac, ac)) // too thin for its planes to be trusted
        return;
    hull_region *region = &cache->regions[cache->regions_learnt++ % HULL_REGIONS];
    region->is_within = found->count == 4;
    set_plane(region, 0, vec_scale(normal, 1 / vec_length(normal)), corners[0], apex);
    for (int i = 0; i < 3; i++) {
        vec edge = vec_sub(corners[(i + 1) % 3], corners[i]),
            up = region->is_within ? vec_sub(apex, corners[i]) : normal;
        set_plane(region, i + 1, vec_cross(edge, up), corners[i], corners[(i + 2) % 3]);
    }
}

static void remember_corners(gjk_cache *cache, const simplex *found)
{
    cache->corner_count = found->count;
    memcpy(cache->corners, found->indices, found->count * sizeof *found->indices);
}

bool epi_offset_to_hull(const hull *shape, vec point, double limit, gjk_cache *cache, vec *offset)
{
    if (cache && is_known_further(cache, point, limit))
        return false;
    if (cache && is_known(cache, point, offset))
        return true;
    simplex found;
    found.count = 0;
    for (uint32_t i = 0; cache && i < cache->corner_count; i++)
        add_corner(&found, shape, cache->corners[i], point);
    vec closest = found.count > 0 ? reduce(&found) : vec_sub(shape->center, point);
    double distance_squared = vec_dot(closest, closest);

    bool is_proved = false;
    for (int i = 0; i < MAX_ITERATIONS && distance_squared > PRECISION * PRECISION; i++) {
        // The plane through this corner has the whole hull behind it, which bounds the distance below.
        uint32_t lowest = lowest_along(shape, closest);
        double height = vec_dot(vec_sub(corner_of(shape, lowest), point), closest);
        if (height > 0 && height * height > limit * limit * distance_squared) {
            if (cache)
                remember_plane(cache, closest, corner_of(shape, lowest));
            return false;
        }
        is_proved = height >= distance_squared * (1 - PRECISION);
        if (is_proved)
            break;
        // The first corner may well be further than the centre. After it, only rounding stops progress.
        bool is_first = found.count == 0;
        add_corner(&found, shape, lowest, point);
        vec next = reduce(&found);
        if (!is_first && vec_dot(next, next) >= distance_squared)
            break;
        closest = next;
        distance_squared = vec_dot(next, next);
    }
    if (cache && (found.count == 4 || (found.count == 3 && is_proved)))
        remember_region(cache, shape, &found, point);
    if (cache && found.count < 4)
        remember_corners(cache, &found);
    *offset = distance_squared > PRECISION * PRECISION ? closest : (vec){0, 0, 0};
    return true;
}
