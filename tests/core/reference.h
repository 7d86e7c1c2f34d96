// Slow, plain geometry that shares no code with the core, and seeded random input.
#ifndef EPI_TESTS_CORE_REFERENCE_H
#define EPI_TESTS_CORE_REFERENCE_H

#include <epiphyte/epiphyte.h>

typedef struct point {
    double v[3];
} point;

// The images of the origin and of the three unit points.
typedef struct placement {
    point corners[4];
} placement;

point point_of(const double v[3]);
double point_distance(point a, point b);
point pose_point(const epi_pose *pose, point local);
point pose_local_point(const epi_pose *pose, point world);
point transform_point(const epi_transform *transform, point local);

placement placement_of(const epi_transform *transform);
placement placement_on(const epi_pose *pose, placement local);
placement placement_in(const epi_pose *pose, placement world);
point placement_point(const placement *frame, point local);
point placement_local_point(const placement *frame, point world);
double placement_distance(const placement *a, const placement *b);

// Where a shader would put a record.
placement drawn_placement(const epi_record *record, const epi_draw_pose *pose, const double origin[3]);

#define MOST_PARTS 3
#define MOST_POINTS 7

// Its parts point into it, so it cannot be copied.
typedef struct compound {
    epi_part parts[MOST_PARTS];
    float points[MOST_PARTS][3 * MOST_POINTS];
    uint32_t indices[MOST_PARTS][3 * MOST_POINTS];
    size_t count;
} compound;

double reference_gap(const compound *shape, const epi_pose *pose, point world);

void seed_random(uint64_t seed);
uint32_t random_below(uint32_t limit);
float random_between(float low, float high);
epi_pose random_pose(float spread);

// Turned, unevenly scaled and sheared, and mirrored one time in four.
epi_transform random_transform(float spread);

// Every type of part, and now and then one with no size, or a flat or straight hull.
void random_compound(compound *shape);

#endif
