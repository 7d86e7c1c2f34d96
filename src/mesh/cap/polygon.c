// Filling a polygon with triangles: holes are bridged to the outside, and ears are then clipped one by one.
#include "mesh/cap/polygon.h"

#include <math.h>

typedef struct corner {
    epi_point2 at;
    uint32_t index;
    struct corner *previous, *next;
    bool clipped;
} corner;

double epi_ring_area(const epi_point2 *points, epi_ring ring)
{
    const epi_point2 *p = &points[ring.first];
    double twice = 0;
    for (uint32_t i = 2; i < ring.count; i++)
        twice += (p[i - 1].x - p[0].x) * (p[i].y - p[0].y) - (p[i - 1].y - p[0].y) * (p[i].x - p[0].x);
    return twice / 2;
}

// Where the line through two points is at height y.
static double crossing_x(epi_point2 a, epi_point2 b, double y)
{
    return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
}

bool epi_ring_contains(const epi_point2 *points, epi_ring ring, epi_point2 point)
{
    bool inside = false;
    for (uint32_t i = 0; i < ring.count; i++) {
        epi_point2 a = points[ring.first + i], b = points[ring.first + (i + 1) % ring.count];
        if ((a.y > point.y) != (b.y > point.y) && crossing_x(a, b, point.y) > point.x)
            inside = !inside;
    }
    return inside;
}

// Positive if c is to the left of the line from a to b.
static double turn(epi_point2 a, epi_point2 b, epi_point2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static double distance_squared(epi_point2 a, epi_point2 b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// Points along a straight edge differ from it by rounding, and do not count as corners.
static double straightness(const corner *tip)
{
    return 1e-5 * distance_squared(tip->previous->at, tip->next->at);
}

static double bend(const corner *tip)
{
    return turn(tip->previous->at, tip->at, tip->next->at);
}

static bool is_convex(const corner *tip)
{
    return bend(tip) > straightness(tip);
}

// Whether a line from the corner to the point starts out inside the polygon.
static bool opens_towards(const corner *from, epi_point2 point)
{
    bool left_of_previous = turn(from->previous->at, from->at, point) >= 0;
    bool left_of_next = turn(from->at, from->next->at, point) >= 0;
    return bend(from) > 0 ? left_of_previous && left_of_next : left_of_previous || left_of_next;
}

static void connect(corner *from, corner *to)
{
    from->next = to;
    to->previous = from;
}

// Returns the rightmost corner.
static corner *link_ring(const epi_point2 *points, epi_ring ring, corner *corners)
{
    g_assert(ring.count >= 3);
    corner *rightmost = corners;
    for (uint32_t i = 0; i < ring.count; i++) {
        corners[i].at = points[ring.first + i];
        corners[i].index = ring.first + i;
        connect(&corners[i], &corners[(i + 1) % ring.count]);
        if (corners[i].at.x > rightmost->at.x)
            rightmost = &corners[i];
    }
    return rightmost;
}

// A corner that can be seen from a hole's rightmost point. A ray to the right meets some edge; that edge's far end is
// in sight unless other corners are in the way, and then the one of those that is closest to the ray is.
static corner *find_landing(corner *outer, epi_point2 from)
{
    corner *landing = outer, *c = outer;
    epi_point2 hit = {INFINITY, from.y};
    do {
        if (c->at.y <= from.y && c->next->at.y >= from.y && c->at.y != c->next->at.y) {
            double x = crossing_x(c->at, c->next->at, from.y);
            if (x >= from.x && x < hit.x) {
                hit.x = x;
                landing = c->at.x > c->next->at.x ? c : c->next;
            }
        }
    } while ((c = c->next) != outer);
    if (isinf(hit.x))
        return landing;

    epi_point2 far = landing->at;
    double side = far.y < from.y ? -1 : 1, best_slope = INFINITY;
    do {
        bool in_the_way = c->at.x >= from.x && side * (c->at.y - from.y) >= 0 && side * turn(hit, far, c->at) >= 0 &&
                          side * turn(far, from, c->at) >= 0;
        if (!in_the_way || !opens_towards(c, from))
            continue;
        double slope = c->at.y == from.y ? 0 : fabs(c->at.y - from.y) / (c->at.x - from.x);
        if (slope < best_slope || (slope == best_slope && c->at.x < landing->at.x)) {
            best_slope = slope;
            landing = c;
        }
    } while ((c = c->next) != outer);
    return landing;
}

// Makes one ring of two, by an edge there and an edge back. `spare` is room for the two corners that it doubles.
static void bridge(corner *landing, corner *hole, corner spare[2])
{
    spare[0] = *hole;
    spare[1] = *landing;
    connect(hole->previous, &spare[0]);
    connect(&spare[0], &spare[1]);
    connect(&spare[1], landing->next);
    connect(landing, hole);
}

// The first of the obstacles, which go from right to left, that is not to the right of x.
static uint32_t first_obstacle(const GPtrArray *obstacles, double x)
{
    uint32_t low = 0, high = obstacles->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (((const corner *)obstacles->pdata[middle])->at.x > x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(const corner *tip, const GPtrArray *obstacles, int64_t *effort)
{
    if (!is_convex(tip))
        return false;
    epi_point2 a = tip->previous->at, b = tip->at, c = tip->next->at;
    double slack = straightness(tip), margin = 1e-5 * sqrt(distance_squared(a, c));
    double left = fmin(a.x, fmin(b.x, c.x)) - margin, right = fmax(a.x, fmax(b.x, c.x)) + margin;
    for (uint32_t i = first_obstacle(obstacles, right); i < obstacles->len; i++, --*effort) {
        const corner *other = obstacles->pdata[i];
        epi_point2 p = other->at;
        if (p.x < left)
            break;
        if (!other->clipped && turn(c, a, p) >= -slack && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
            distance_squared(p, a) > 0 && distance_squared(p, b) > 0 && distance_squared(p, c) > 0)
            return false;
    }
    return true;
}

// The nearest ear either way round a ring of `count` corners, or if there is none the corner whose clipping does
// least harm.
static corner *find_ear(corner *start, uint32_t count, const GPtrArray *obstacles, int64_t *effort)
{
    corner *flattest = start, *ahead = start, *behind = start->previous;
    for (uint32_t i = 0; i < count; i++) {
        corner *tip = i % 2 ? behind : ahead;
        if (--*effort < 0 || is_ear(tip, obstacles, effort))
            return tip;
        if (fabs(bend(tip)) < fabs(bend(flattest)))
            flattest = tip;
        if (i % 2)
            behind = behind->previous;
        else
            ahead = ahead->next;
    }
    return flattest;
}

static int rightmost_first(const void *left, const void *right)
{
    const corner *a = *(corner *const *)left, *b = *(corner *const *)right;
    return (a->at.x < b->at.x) - (a->at.x > b->at.x);
}

static GArray *clip_ears(corner *corners, uint32_t count, int64_t *effort)
{
    // If any corner is inside an ear, then one that is not convex is.
    g_autoptr(GPtrArray) obstacles = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++)
        if (!is_convex(&corners[i]))
            g_ptr_array_add(obstacles, &corners[i]);
    g_ptr_array_sort(obstacles, rightmost_first);

    GArray *triangles = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (corner *start = corners; count >= 3; count--) {
        corner *tip = find_ear(start, count, obstacles, effort);
        uint32_t triangle[3] = {tip->previous->index, tip->index, tip->next->index};
        g_array_append_vals(triangles, triangle, 3);
        connect(tip->previous, tip->next);
        // Skipping a corner avoids fans of slivers, which later cuts would multiply.
        start = tip->next->next;
        tip->clipped = true;
    }
    return triangles;
}

GArray *epi_fill_polygon(const epi_point2 *points, const epi_ring *rings, uint32_t ring_count, int64_t *effort)
{
    uint32_t count = rings[0].count;
    for (uint32_t i = 1; i < ring_count; i++)
        count += rings[i].count + 2;
    g_autofree corner *corners = g_new0(corner, count);
    corner *outer = link_ring(points, rings[0], corners), *unused = corners + rings[0].count;

    g_autoptr(GPtrArray) holes = g_ptr_array_new();
    for (uint32_t i = 1; i < ring_count; i++) {
        g_ptr_array_add(holes, link_ring(points, rings[i], unused));
        unused += rings[i].count;
    }
    g_ptr_array_sort(holes, rightmost_first);
    for (uint32_t i = 0; i < holes->len; i++, unused += 2) {
        corner *hole = holes->pdata[i];
        *effort -= count;
        bridge(*effort > 0 ? find_landing(outer, hole->at) : outer, hole, unused);
    }
    return clip_ears(corners, count, effort);
}
