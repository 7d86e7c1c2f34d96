// Reads paths and areas, and cuts them into convex parts: a path into boxes and posts, and an area into trapezoids.
#include "level/keep_out.h"

#include "level/keys.h"
#include "math/triangle.h"

#include <stdlib.h>

#define HALF_HEIGHT 1000

enum { PATH, AREA };

static void clear_keep_out(void *cleared)
{
    g_array_unref(((epi_keep_out *)cleared)->points);
}

GArray *epi_list_keep_outs(const epi_level *level)
{
    const epi_document *document = epi_level_document(level);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(epi_keep_out));
    g_array_set_clear_func(all, clear_keep_out);
    for (uint32_t node = 0; node < epi_level_about(level)->node_count; node++) {
        epi_key_value shape, width;
        if (!(epi_level_subjects(level, node) & EPI_ON_KEEP_OUT) ||
            !epi_document_key(document, node, EPI_KEY_KEEP_OUT, &shape, NULL) ||
            !epi_document_key(document, node, EPI_KEY_WIDTH, &width, NULL))
            continue;
        epi_keep_out found = {node, shape.number == AREA, (float)width.number, g_array_new(FALSE, FALSE, sizeof(vec))};
        g_autoptr(GArray) children = epi_document_children(document, node);
        for (guint i = 0; i < children->len && (!found.is_area || found.points->len < EPI_MAX_AREA_CORNERS); i++) {
            const epi_level_node *child = epi_level_node_at(level, g_array_index(children, uint32_t, i));
            if (child && child->used)
                g_array_append_vals(found.points, child->world.position, 1);
        }
        g_array_append_val(all, found);
    }
    return all;
}

static vec flat(vec v)
{
    return (vec){v.x, 0, v.z};
}

static bool crosses(vec from, vec to, double z)
{
    return (from.z > z) != (to.z > z);
}

static double x_at(vec from, vec to, double z)
{
    return from.x + (to.x - from.x) * (z - from.z) / (to.z - from.z);
}

static bool holds(const epi_keep_out *shape, vec point)
{
    const vec *points = (const vec *)shape->points->data;
    const guint count = shape->points->len;
    bool inside = false;
    for (guint i = 0; shape->is_area && i < count; i++) {
        const vec from = points[i], to = points[(i + 1) % count];
        inside ^= crosses(from, to, point.z) && point.x < x_at(from, to, point.z);
    }
    for (guint i = 0; !shape->is_area && !inside && i < count; i++) {
        const vec from = flat(vec_sub(points[i], point)), to = flat(vec_sub(points[MIN(i + 1, count - 1)], point));
        inside = vec_length(closest_on_segment(from, to, &(unsigned){0})) < shape->width / 2;
    }
    return inside;
}

bool epi_is_kept_out(const GArray *keep_outs, vec point)
{
    for (guint i = 0; i < keep_outs->len; i++)
        if (holds(&g_array_index(keep_outs, epi_keep_out, i), point))
            return true;
    return false;
}

// --- Parts ---

static epi_keep_out_part *add_part(GArray *parts, epi_part_type type, vec at)
{
    epi_keep_out_part *added =
        &g_array_index(g_array_set_size(parts, parts->len + 1), epi_keep_out_part, parts->len - 1);
    added->part = EPI_PART_DEFAULTS;
    added->part.type = type;
    added->pose = (epi_pose){{at.x, at.y, at.z}, {0, 0, 0, 1}};
    return added;
}

static void add_path(GArray *parts, const epi_keep_out *path)
{
    const vec *points = (const vec *)path->points->data;
    for (guint i = 0; i < path->points->len; i++) {
        epi_part *post = &add_part(parts, EPI_PART_CAPSULE, points[i])->part;
        post->radius = path->width / 2;
        post->half_height = HALF_HEIGHT;
        if (i == 0)
            continue;
        const vec run = flat(vec_sub(points[i], points[i - 1]));
        epi_keep_out_part *box = add_part(parts, EPI_PART_BOX, vec_mix(points[i - 1], points[i], 0.5));
        vec_store_floats((vec){path->width / 2, HALF_HEIGHT, vec_length(run) / 2}, box->part.half_extents);
        box->pose.rotation[1] = (float)sin(atan2(run.x, run.z) / 2);
        box->pose.rotation[3] = (float)cos(atan2(run.x, run.z) / 2);
    }
}

// Where an edge enters and leaves a strip between two corners' values of z.
typedef struct crossing {
    double x[2];
} crossing;

static int compare_numbers(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int compare_crossings(const void *first, const void *second)
{
    const crossing *a = first, *b = second;
    return compare_numbers(&(double){a->x[0] + a->x[1]}, &(double){b->x[0] + b->x[1]});
}

static void add_strip(GArray *parts, const vec *points, guint count, const double z[2])
{
    crossing crossings[EPI_MAX_AREA_CORNERS];
    size_t found = 0;
    for (guint i = 0; i < count; i++) {
        const vec from = points[i], to = points[(i + 1) % count];
        if (crosses(from, to, (z[0] + z[1]) / 2))
            crossings[found++] = (crossing){{x_at(from, to, z[0]), x_at(from, to, z[1])}};
    }
    qsort(crossings, found, sizeof *crossings, compare_crossings);
    for (size_t i = 0; i + 1 < found; i += 2) {
        const vec origin = {crossings[i].x[0], points[0].y, z[0]};
        epi_keep_out_part *hull = add_part(parts, EPI_PART_HULL, origin);
        hull->part.point_count = 8;
        for (size_t k = 0; k < 8; k++) {
            const vec corner = {crossings[i + (k & 1)].x[k >> 1 & 1] - origin.x, k & 4 ? HALF_HEIGHT : -HALF_HEIGHT,
                                z[k >> 1 & 1] - origin.z};
            vec_store_floats(corner, hull->corners[k]);
        }
    }
}

static void add_area(GArray *parts, const epi_keep_out *area)
{
    const vec *points = (const vec *)area->points->data;
    const guint count = area->points->len;
    double z[EPI_MAX_AREA_CORNERS];
    for (guint i = 0; i < count; i++)
        z[i] = points[i].z;
    qsort(z, count, sizeof *z, compare_numbers);
    for (guint i = 0; i + 1 < count; i++)
        if (z[i + 1] - z[i] > 1e-4)
            add_strip(parts, points, count, &z[i]);
}

GArray *epi_keep_out_parts(const GArray *keep_outs)
{
    GArray *parts = g_array_new(FALSE, TRUE, sizeof(epi_keep_out_part));
    for (guint i = 0; i < keep_outs->len; i++) {
        const epi_keep_out *shape = &g_array_index(keep_outs, epi_keep_out, i);
        (shape->is_area ? add_area : add_path)(parts, shape);
    }
    return parts;
}
