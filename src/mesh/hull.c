// Convex hulls, by qhull.
#include "mesh/hull.h"

#include "math/vector.h"
#include "mesh/quickhull.h"

#include <float.h>
#include <libqhull_r/qhull_ra.h>

// A frame in which the points are about as wide as they are long and high, which suits qhull however thin they are.
typedef struct frame {
    int dimensions;
    size_t ends[2]; // two points that are far apart
    vec origin, axes[3];
    double extents[3];
} frame;

// The point furthest from the space that the frame spans so far, and its offset from that space.
static size_t find_furthest(const frame *space, const vec *points, size_t count, vec *offset)
{
    size_t furthest = 0;
    *offset = (vec){0};
    for (size_t i = 0; i < count; i++) {
        vec rest = vec_sub(points[i], space->origin);
        for (int axis = 0; axis < space->dimensions; axis++)
            rest = vec_step(rest, space->axes[axis], -vec_dot(rest, space->axes[axis]));
        if (vec_dot(rest, rest) > vec_dot(*offset, *offset)) {
            *offset = rest;
            furthest = i;
        }
    }
    return furthest;
}

static frame fit_frame(const vec *points, size_t count)
{
    frame space = {.origin = points[0]};
    vec offset;
    space.ends[0] = find_furthest(&space, points, count, &offset);
    space.origin = points[space.ends[0]];
    double rounding = 2 * FLT_EPSILON * (vec_length(space.origin) + vec_length(offset));
    for (; space.dimensions < 3; space.dimensions++) {
        size_t furthest = find_furthest(&space, points, count, &offset);
        if (!(vec_length(offset) > rounding))
            break;
        if (space.dimensions == 0)
            space.ends[1] = furthest;
        space.axes[space.dimensions] = vec_unit(offset);
        space.extents[space.dimensions] = vec_length(offset);
    }
    // Right-handed, so that triangles keep their winding.
    space.axes[2] = vec_cross(space.axes[0], space.axes[1]);
    return space;
}

// Appends each facet as a fan of indices into qhull's input, counter-clockwise from outside.
static void read_facets(qhT *qh, GArray *triangles)
{
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        setT *corners = qh_facet3vertex(qh, facet);
        int count = qh_setsize(qh, corners);
        for (int i = 2; i < count; i++) {
            int fan[3] = {0, i, i - 1};
            for (int k = 0; k < 3; k++) {
                const vertexT *corner = corners->e[fan[k]].p;
                uint32_t index = (uint32_t)qh_pointid(qh, corner->point);
                g_array_append_val(triangles, index);
            }
        }
        qh_settempfree(qh, &corners);
    }
}

// Without a place to jump to, an error inside qhull would end the process.
static bool try_read_facets(qhT *qh, GArray *triangles)
{
    if (setjmp(qh->errexit)) {
        g_array_set_size(triangles, 0);
        return false;
    }
    qh->NOerrexit = False;
    read_facets(qh, triangles);
    qh->NOerrexit = True;
    return true;
}

static bool run_qhull(double *coordinates, size_t count, const char *options, GArray *triangles)
{
    // qhull insists on a stream for its warnings. This one keeps a few bytes in memory and drops the rest.
    FILE *sink = fmemopen(NULL, 64, "w+");
    if (!sink)
        return false;
    g_autofree qhT *qh = g_new(qhT, 1);
    g_autofree char *command = g_strconcat("qhull Pp ", options, NULL);
    qh_zero(qh, sink);
    bool done =
        qh_new_qhull(qh, 3, (int)count, coordinates, False, command, NULL, sink) == 0 && try_read_facets(qh, triangles);
    int long_blocks, long_bytes;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &long_blocks, &long_bytes);
    fclose(sink);
    return done;
}

// Flat points get an apex, as number `count`, to make a pyramid of them.
static GArray *find_triangles(const frame *space, const vec *points, size_t count, uint32_t max_points)
{
    g_autofree double *coordinates = g_new0(double, 3 * (count + 1));
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < space->dimensions; axis++)
            coordinates[3 * i + (size_t)axis] =
                vec_dot(vec_sub(points[i], space->origin), space->axes[axis]) / space->extents[axis];
    coordinates[3 * count + 2] = 10;
    uint32_t apexes = space->dimensions == 2;

    // W: ignore points that barely stand out. Q9: add the furthest point first. TA: stop after so many beyond the
    // first four. QJ: jiggle the input, which always succeeds but keeps corners that are not needed.
    g_autofree char *limit = max_points && max_points < count
                                 ? g_strdup_printf("W1e-6 Q9 TA%u", MAX(max_points, 4) + apexes - 4)
                                 : g_strdup("W1e-6");
    g_autofree char *jiggled = g_strconcat("QJ ", limit, NULL);
    GArray *triangles = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!run_qhull(coordinates, count + apexes, limit, triangles))
        run_qhull(coordinates, count + apexes, jiggled, triangles);
    return triangles;
}

// Turns a pyramid into its base, facing both ways.
static void keep_base(GArray *triangles, uint32_t apex)
{
    g_autoptr(GArray) pyramid = g_array_copy(triangles);
    g_array_set_size(triangles, 0);
    for (uint32_t i = 0; i < pyramid->len; i += 3) {
        const uint32_t *t = &g_array_index(pyramid, uint32_t, i);
        uint32_t both[6] = {t[0], t[1], t[2], t[0], t[2], t[1]};
        if (t[0] != apex && t[1] != apex && t[2] != apex)
            g_array_append_vals(triangles, both, 6);
    }
}

static epi_hull *gather_corners(const vec *points, size_t count, const GArray *triangles)
{
    epi_hull *hull = g_new0(epi_hull, 1);
    hull->triangle_count = triangles->len / 3;
    hull->indices = g_new(uint32_t, triangles->len);
    hull->points = g_new(float, 3 * MIN(count, triangles->len));
    g_autofree uint32_t *numbers = g_new0(uint32_t, count); // from 1
    for (uint32_t i = 0; i < triangles->len; i++) {
        uint32_t source = g_array_index(triangles, uint32_t, i);
        if (!numbers[source]) {
            vec_store_canonical(points[source], &hull->points[3 * (size_t)hull->point_count]);
            numbers[source] = ++hull->point_count;
        }
        hull->indices[i] = numbers[source] - 1;
    }
    return hull;
}

epi_hull *epi_hull_new(const float *points, size_t count, size_t stride, uint32_t max_points)
{
    if (count == 0)
        return NULL;
    epi_hull *quick = max_points ? epi_quickhull(points, count, stride, max_points) : NULL;
    if (quick)
        return quick;
    g_autofree vec *wide = g_new(vec, count);
    for (size_t i = 0; i < count; i++)
        wide[i] = vec_of_floats(&points[i * (stride / sizeof *points)]);

    frame space = fit_frame(wide, count);
    if (space.dimensions >= 2) {
        g_autoptr(GArray) triangles = find_triangles(&space, wide, count, max_points);
        if (space.dimensions == 2)
            keep_base(triangles, (uint32_t)count);
        if (triangles->len > 0)
            return gather_corners(wide, count, triangles);
    }

    epi_hull *line = g_new0(epi_hull, 1);
    line->point_count = space.dimensions ? 2 : 1;
    line->points = g_new(float, 6);
    vec_store_canonical(wide[space.ends[0]], line->points);
    vec_store_canonical(wide[space.ends[1]], line->points + 3);
    return line;
}

epi_hull *epi_hull_of_mesh(const epi_mesh *mesh, uint32_t max_points)
{
    return epi_hull_new((const float *)mesh->vertices, mesh->vertex_count, sizeof *mesh->vertices, max_points);
}

void epi_hull_free(epi_hull *hull)
{
    if (!hull)
        return;
    g_free(hull->points);
    g_free(hull->indices);
    g_free(hull);
}
