// Distances here try every triangle and tetrahedron, and rotations are quaternion products.
#include "reference.h"

#include <math.h>

static point mix(point a, point b, double scale)
{
    return (point){{a.v[0] + scale * b.v[0], a.v[1] + scale * b.v[1], a.v[2] + scale * b.v[2]}};
}

static point minus(point a, point b)
{
    return mix(a, b, -1);
}

static double dot(point a, point b)
{
    return a.v[0] * b.v[0] + a.v[1] * b.v[1] + a.v[2] * b.v[2];
}

static point cross(point a, point b)
{
    point result;
    for (int i = 0; i < 3; i++)
        result.v[i] = a.v[(i + 1) % 3] * b.v[(i + 2) % 3] - a.v[(i + 2) % 3] * b.v[(i + 1) % 3];
    return result;
}

static point floats(const float v[3])
{
    return (point){{v[0], v[1], v[2]}};
}

point point_of(const double v[3])
{
    return (point){{v[0], v[1], v[2]}};
}

double point_distance(point a, point b)
{
    return sqrt(dot(minus(a, b), minus(a, b)));
}

static point turn(const float rotation[4], double way, point p)
{
    point axis = floats(rotation), inner = mix(cross(axis, p), p, way * rotation[3]);
    return mix(p, cross(axis, inner), 2 / (dot(axis, axis) + (double)rotation[3] * rotation[3]));
}

point pose_point(const epi_pose *pose, point local)
{
    return mix(point_of(pose->position), turn(pose->rotation, 1, local), 1);
}

point pose_local_point(const epi_pose *pose, point world)
{
    return turn(pose->rotation, -1, minus(world, point_of(pose->position)));
}

point transform_point(const epi_transform *transform, point local)
{
    placement frame = placement_of(transform);
    return placement_point(&frame, local);
}

placement placement_of(const epi_transform *transform)
{
    placement result = {{point_of(transform->position)}};
    for (int i = 0; i < 3; i++)
        result.corners[i + 1] = mix(result.corners[0], floats(&transform->basis[3 * i]), 1);
    return result;
}

placement placement_on(const epi_pose *pose, placement local)
{
    for (int i = 0; i < 4; i++)
        local.corners[i] = pose_point(pose, local.corners[i]);
    return local;
}

placement placement_in(const epi_pose *pose, placement world)
{
    for (int i = 0; i < 4; i++)
        world.corners[i] = pose_local_point(pose, world.corners[i]);
    return world;
}

point placement_point(const placement *frame, point local)
{
    point result = frame->corners[0];
    for (int i = 0; i < 3; i++)
        result = mix(result, minus(frame->corners[i + 1], frame->corners[0]), local.v[i]);
    return result;
}

// By Cramer's rule.
point placement_local_point(const placement *frame, point world)
{
    point axes[3], result;
    for (int i = 0; i < 3; i++)
        axes[i] = minus(frame->corners[i + 1], frame->corners[0]);
    for (int i = 0; i < 3; i++) {
        point normal = cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        result.v[i] = dot(minus(world, frame->corners[0]), normal) / dot(axes[i], normal);
    }
    return result;
}

double placement_distance(const placement *a, const placement *b)
{
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += dot(minus(a->corners[i], b->corners[i]), minus(a->corners[i], b->corners[i]));
    return sqrt(sum);
}

placement drawn_placement(const epi_record *record, const epi_draw_pose *pose, const double origin[3])
{
    epi_pose whole;
    epi_transform local;
    for (int i = 0; i < 3; i++) {
        whole.position[i] = origin[i] + pose->position[i];
        local.position[i] = record->position[i];
        local.basis[i] = record->x_axis[i];
        local.basis[3 + i] = record->y_axis[i];
        local.basis[6 + i] = record->z_axis[i];
    }
    memcpy(whole.rotation, pose->rotation, sizeof whole.rotation);
    return placement_on(&whole, placement_of(&local));
}

static double segment_gap(point a, point b, point p)
{
    point edge = minus(b, a);
    double along = dot(edge, edge) > 0 ? dot(minus(p, a), edge) / dot(edge, edge) : 0;
    return point_distance(p, mix(a, edge, fmin(fmax(along, 0), 1)));
}

static double triangle_gap(point a, point b, point c, point p)
{
    point normal = cross(minus(b, a), minus(c, a));
    if (dot(normal, normal) > 1e-18) {
        point local = placement_local_point(&(placement){{a, b, c, mix(a, normal, 1)}}, p);
        if (local.v[0] >= 0 && local.v[1] >= 0 && local.v[0] + local.v[1] <= 1)
            return fabs(dot(minus(p, a), normal)) / sqrt(dot(normal, normal));
    }
    return fmin(segment_gap(a, b, p), fmin(segment_gap(b, c, p), segment_gap(c, a, p)));
}

static bool in_tetrahedron(const placement *corners, point p)
{
    const point *c = corners->corners;
    if (fabs(dot(minus(c[3], c[0]), cross(minus(c[1], c[0]), minus(c[2], c[0])))) < 1e-12)
        return false;
    point local = placement_local_point(corners, p);
    return local.v[0] >= 0 && local.v[1] >= 0 && local.v[2] >= 0 && local.v[0] + local.v[1] + local.v[2] <= 1;
}

static double hull_gap(const epi_part *part, point p)
{
    double gap = INFINITY;
    const float *end = part->points + 3 * part->point_count;
    for (const float *a = part->points; a < end; a += 3) {
        for (const float *b = a; b < end; b += 3) {
            for (const float *c = b; c < end; c += 3) {
                // The tetrahedra that share the first point fill the hull.
                if (in_tetrahedron(&(placement){{floats(part->points), floats(a), floats(b), floats(c)}}, p))
                    return 0;
                gap = fmin(gap, triangle_gap(floats(a), floats(b), floats(c), p));
            }
        }
    }
    return gap;
}

static double mesh_gap(const epi_part *part, point p)
{
    double gap = INFINITY;
    for (const uint32_t *index = part->indices; index < part->indices + 3 * part->triangle_count; index += 3) {
        gap = fmin(gap, triangle_gap(floats(&part->points[3 * index[0]]), floats(&part->points[3 * index[1]]),
                                     floats(&part->points[3 * index[2]]), p));
    }
    return gap;
}

static double part_gap(const epi_part *part, point p)
{
    point outside;
    switch (part->type) {
    case EPI_PART_SPHERE:
        return fmax(sqrt(dot(p, p)) - part->radius, 0);
    case EPI_PART_CAPSULE:
        return fmax(segment_gap((point){{0, -part->half_height}}, (point){{0, part->half_height}}, p) - part->radius,
                    0);
    case EPI_PART_CYLINDER:
        return hypot(fmax(hypot(p.v[0], p.v[2]) - part->radius, 0), fmax(fabs(p.v[1]) - part->half_height, 0));
    case EPI_PART_BOX:
        for (int i = 0; i < 3; i++)
            outside.v[i] = fmax(fabs(p.v[i]) - part->half_extents[i], 0);
        return sqrt(dot(outside, outside));
    case EPI_PART_PLANE:
        return fmax(p.v[1], 0);
    case EPI_PART_HULL:
        return hull_gap(part, p);
    case EPI_PART_HEIGHTS: // heights_test.c compares one with a mesh
    case EPI_PART_MESH:
        return mesh_gap(part, p);
    }
    return NAN;
}

double reference_gap(const compound *shape, const epi_pose *pose, point world)
{
    double gap = INFINITY;
    point local = pose_local_point(pose, world);
    for (const epi_part *part = shape->parts; part < shape->parts + shape->count; part++)
        gap = fmin(gap, part_gap(part, turn(part->rotation, -1, minus(local, floats(part->position)))));
    return gap;
}

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed;
}

uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

float random_between(float low, float high)
{
    return low + (high - low) * (float)random_below(1 << 24) / (1 << 24);
}

static void random_rotation(float rotation[4])
{
    float norm = 0;
    for (int i = 0; i < 4; i++) {
        rotation[i] = random_between(-1, 1);
        norm += rotation[i] * rotation[i];
    }
    for (int i = 0; i < 4; i++)
        rotation[i] /= sqrtf(norm);
}

epi_pose random_pose(float spread)
{
    epi_pose pose;
    for (int i = 0; i < 3; i++)
        pose.position[i] = random_between(-spread, spread);
    random_rotation(pose.rotation);
    return pose;
}

epi_transform random_transform(float spread)
{
    epi_pose pose = random_pose(spread);
    epi_transform transform;
    memset(&transform, 0, sizeof transform);
    memcpy(transform.position, pose.position, sizeof pose.position);
    for (int i = 0; i < 3; i++) {
        point axis = {{0}};
        axis.v[i] = random_between(0.8f, 1.25f);
        axis.v[i] *= i == 0 && random_below(4) == 0 ? -1 : 1;
        axis.v[(i + 1) % 3] = random_between(-0.2f, 0.2f);
        axis = turn(pose.rotation, 1, axis);
        for (int row = 0; row < 3; row++)
            transform.basis[3 * i + row] = (float)axis.v[row];
    }
    return transform;
}

static float random_size(void)
{
    return random_below(10) == 0 ? 0 : random_between(0.1f, 1.5f);
}

void random_compound(compound *shape)
{
    shape->count = 1 + random_below(MOST_PARTS);
    for (size_t p = 0; p < shape->count; p++) {
        epi_part *part = &shape->parts[p];
        *part = EPI_PART_DEFAULTS;
        part->type = (epi_part_type)random_below(EPI_PART_MESH + 1);
        if (part->type == EPI_PART_PLANE && random_below(4) > 0) // it would be nearest to half of everything
            part->type = EPI_PART_HULL;
        random_rotation(part->rotation);
        part->radius = random_size();
        part->half_height = random_size();
        for (int i = 0; i < 3; i++) {
            part->position[i] = random_between(-1, 1);
            part->half_extents[i] = random_size();
        }
        part->point_count = 1 + random_below(MOST_POINTS);
        part->triangle_count = 1 + random_below(MOST_POINTS);
        for (int i = 0; i < 3 * MOST_POINTS; i++) {
            shape->points[p][i] = random_between(-1, 1) * part->half_extents[i % 3];
            shape->indices[p][i] = random_below(part->point_count);
        }
        part->points = shape->points[p];
        part->indices = shape->indices[p];
    }
}
