// Quickhull, stopped early: it adds the point that stands out furthest until it has enough corners.
#include "mesh/quickhull.h"

#include <float.h>
#include <string.h>

#define MOST_CORNERS 64
#define MOST_FACES (2 * MOST_CORNERS)

typedef struct face {
    vec normal;
    double offset, height; // of its furthest point
    size_t first;          // in the pool, of the points above it
    uint32_t count, furthest;
    uint8_t corners[3];
} face;

typedef struct polytope {
    const float *points;
    size_t step;
    uint32_t *loose; // points that are yet to be given to a face
    uint32_t *pool;
    size_t pool_count, pool_room;
    double rounding;
    vec corners[MOST_CORNERS];
    face faces[MOST_FACES];
    int corner_count, face_count;
} polytope;

static vec point_at(const polytope *p, size_t index)
{
    return vec_of_floats(p->points + index * p->step);
}

static void add_face(polytope *p, int a, int b, int c)
{
    const vec normal =
        vec_unit(vec_cross(vec_sub(p->corners[b], p->corners[a]), vec_sub(p->corners[c], p->corners[a])));
    p->faces[p->face_count++] =
        (face){normal, vec_dot(normal, p->corners[a]), .corners = {(uint8_t)a, (uint8_t)b, (uint8_t)c}};
}

// Gives each loose point to the first face that it is above, of those from `first` on. It goes a face at a time and
// writes each point to both lists, since a branch on which side it lies would be mispredicted.
static void assign(polytope *p, uint32_t count, int first)
{
    if (p->pool_count + count >= p->pool_room) {
        p->pool_room = 2 * (p->pool_count + count) + 1;
        p->pool = g_renew(uint32_t, p->pool, p->pool_room);
    }
    for (face *f = &p->faces[first]; f < &p->faces[p->face_count]; f++) {
        uint32_t *loose = p->loose, *above = p->pool + p->pool_count, taken = 0, furthest = 0;
        const double least = f->offset + p->rounding;
        double most = least;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t index = loose[i];
            const double reach = vec_dot(f->normal, point_at(p, index));
            loose[i - taken] = above[taken] = index;
            taken += reach > least;
            furthest = reach > most ? index : furthest;
            most = reach > most ? reach : most;
        }
        f->height = taken > 0 ? most - f->offset : 0;
        f->first = p->pool_count;
        f->count = taken;
        f->furthest = furthest;
        p->pool_count += taken;
        count -= taken;
    }
}

// The point furthest from a point, a line along `axis`, or a plane across it.
static vec furthest(const polytope *p, size_t count, vec origin, int dimensions, vec axis, double *distance)
{
    size_t best = 0;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const vec offset = vec_sub(point_at(p, i), origin);
        const double along = vec_dot(offset, axis);
        const double square = dimensions == 2 ? along * along : vec_dot(offset, offset) - along * along;
        best = square > most ? i : best;
        most = square > most ? square : most;
    }
    *distance = sqrt(most);
    return point_at(p, best);
}

static bool start_tetrahedron(polytope *p, size_t count)
{
    vec *c = p->corners;
    double length, width, height;
    c[0] = furthest(p, count, point_at(p, 0), 0, (vec){0}, &length);
    c[1] = furthest(p, count, c[0], 0, (vec){0}, &length);
    c[2] = furthest(p, count, c[0], 1, vec_unit(vec_sub(c[1], c[0])), &width);
    const vec normal = vec_unit(vec_cross(vec_sub(c[1], c[0]), vec_sub(c[2], c[0])));
    c[3] = furthest(p, count, c[0], 2, normal, &height);
    p->rounding = 4 * FLT_EPSILON * (vec_length(c[0]) + length);
    if (!(fmin(width, height) > 16 * p->rounding))
        return false;
    const int left = vec_dot(vec_sub(c[3], c[0]), normal) > 0 ? 1 : 2, right = 3 - left;
    p->corner_count = 4;
    add_face(p, 0, right, left);
    add_face(p, 0, left, 3);
    add_face(p, left, right, 3);
    add_face(p, right, 0, 3);
    for (uint32_t i = 0; i < count; i++)
        p->loose[i] = i;
    assign(p, (uint32_t)count, 0);
    return true;
}

static bool borders(const face *f, const uint64_t *edges)
{
    return (edges[f->corners[1]] >> f->corners[0] | edges[f->corners[2]] >> f->corners[1] |
            edges[f->corners[0]] >> f->corners[2]) &
           1;
}

// Moves the faces that a point sees to `seen`, and sets a bit for the end of each of their edges from a corner.
// One that it sees only by rounding, as across a cut face, must border on the others.
static int take_seen_faces(polytope *p, vec apex, face *seen, uint64_t *edges)
{
    int count = 0;
    for (bool again = true; again;) {
        const int before = count;
        bool in_doubt = false;
        for (int i = p->face_count; i-- > 0;) {
            const face *f = &p->faces[i];
            const double height = vec_dot(f->normal, apex) - f->offset;
            if (height <= 1e-3 * p->rounding)
                continue;
            if (height < p->rounding / 2 && !borders(f, edges)) {
                in_doubt = true;
                continue;
            }
            for (int k = 0; k < 3; k++)
                edges[f->corners[k]] |= (uint64_t)1 << f->corners[(k + 1) % 3];
            seen[count++] = *f;
            p->faces[i] = p->faces[--p->face_count];
        }
        again = in_doubt && count > before;
    }
    return count;
}

// Replaces the faces that a point sees by a cone from it to their horizon. False unless that is one simple loop.
static bool add_corner(polytope *p, vec apex)
{
    face seen[MOST_FACES];
    uint64_t edges[MOST_CORNERS] = {0}, on_horizon = 0;
    const int seen_count = take_seen_faces(p, apex, seen, edges);
    const int first = p->face_count, corner = p->corner_count++;
    p->corners[corner] = apex;
    for (int i = 0; i < 3 * seen_count; i++) {
        const int from = seen[i / 3].corners[i % 3], to = seen[i / 3].corners[(i + 1) % 3];
        if (edges[to] >> from & 1)
            continue;
        if (on_horizon >> from & 1 || p->face_count - first == seen_count + 2)
            return false;
        on_horizon |= (uint64_t)1 << from;
        add_face(p, from, to, corner);
    }
    uint32_t count = 0;
    for (int i = 0; i < seen_count; count += seen[i++].count)
        memcpy(p->loose + count, p->pool + seen[i].first, seen[i].count * sizeof *p->loose);
    assign(p, count, first);
    return true;
}

// NULL unless the faces make one sphere, by Euler's formula.
static epi_hull *gather(const polytope *p)
{
    epi_hull *hull = g_new(epi_hull, 1);
    *hull = (epi_hull){g_new(float, 3 * (size_t)p->corner_count), g_new(uint32_t, 3 * (size_t)p->face_count), 0,
                       (uint32_t)p->face_count};
    uint32_t numbers[MOST_CORNERS] = {0}; // from 1
    for (int i = 0; i < 3 * p->face_count; i++) {
        const int corner = p->faces[i / 3].corners[i % 3];
        if (!numbers[corner]) {
            vec_store_canonical(p->corners[corner], hull->points + 3 * (size_t)hull->point_count);
            numbers[corner] = ++hull->point_count;
        }
        hull->indices[i] = numbers[corner] - 1;
    }
    if (hull->triangle_count + 4 != 2 * hull->point_count)
        g_clear_pointer(&hull, epi_hull_free);
    return hull;
}

static bool grow(polytope *p, uint32_t max_points)
{
    while (p->corner_count < (int)max_points) {
        const face *highest = p->faces;
        for (int i = 1; i < p->face_count; i++)
            highest = p->faces[i].height > highest->height ? &p->faces[i] : highest;
        if (highest->count == 0)
            break;
        if (!add_corner(p, point_at(p, highest->furthest)) || p->face_count < 4)
            return false;
    }
    return true;
}

epi_hull *epi_quickhull(const float *points, size_t count, size_t stride, uint32_t max_points)
{
    if (count < 4 || count > UINT32_MAX || max_points > MOST_CORNERS)
        return NULL;
    polytope p; // its arrays are too large to clear for each small hull
    p.points = points;
    p.step = stride / sizeof *points;
    p.loose = g_new(uint32_t, count);
    p.pool = NULL;
    p.pool_count = p.pool_room = 0;
    p.face_count = 0;
    epi_hull *hull = start_tetrahedron(&p, count) && grow(&p, max_points) ? gather(&p) : NULL;
    g_free(p.loose);
    g_free(p.pool);
    return hull;
}
