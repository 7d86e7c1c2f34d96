// Subtracts from each triangle of a plane those before it that it overlaps.
#include "mesh/cap/overlap.h"

#include "mesh/builder.h"
#include "mesh/bvh.h"
#include "mesh/parts.h"
#include "mesh/plane.h"
#include "mesh/triangle.h"

#define MOST_CORNERS 16
#define EFFORT 4000000 // pairs of triangles

typedef struct face {
    epi_triangle triangle;
    epi_bounds bounds;
    vec inward[3]; // across each edge
    uint32_t number;
    bool is_reversed;
} face;

typedef struct polygon {
    vec corners[MOST_CORNERS];
    int count;
} polygon;

typedef struct trimming {
    const epi_mesh *mesh;
    double slack;
    int effort;
    uint32_t *replaced; // 1 for each triangle that is
    epi_builder *rest;  // of those
} trimming;

static double depth_in(const face *other, int edge, vec point)
{
    return vec_dot(vec_sub(point, other->triangle.corners[edge]), other->inward[edge]);
}

static bool is_beyond_an_edge(const face *other, const vec *corners, int count, double slack)
{
    for (int edge = 0; edge < 3; edge++) {
        bool beyond = true;
        for (int i = 0; beyond && i < count; i++)
            beyond = depth_in(other, edge, corners[i]) < slack;
        if (beyond)
            return true;
    }
    return false;
}

static bool overlap(const face *a, const face *b, double slack)
{
    return a->is_reversed == b->is_reversed && vec_most(epi_bounds_apart(&a->bounds, &b->bounds)) <= slack &&
           !is_beyond_an_edge(a, b->triangle.corners, 3, slack) && !is_beyond_an_edge(b, a->triangle.corners, 3, slack);
}

static void add_corner(polygon *to, vec corner)
{
    if (to->count < MOST_CORNERS)
        to->corners[to->count++] = corner;
}

static void subtract(polygon rest, const face *other, GArray *outside)
{
    for (int edge = 0; edge < 3 && rest.count >= 3; edge++) {
        polygon sides[2] = {{.count = 0}, {.count = 0}};
        for (int i = 0; i < rest.count; i++) {
            const vec from = rest.corners[i], to = rest.corners[(i + 1) % rest.count];
            const double start = depth_in(other, edge, from), end = depth_in(other, edge, to);
            add_corner(&sides[start > 0], from);
            for (int side = 0; side < 2 && (start > 0) != (end > 0); side++)
                add_corner(&sides[side], vec_mix(from, to, start / (start - end)));
        }
        if (sides[0].count >= 3)
            g_array_append_val(outside, sides[0]);
        rest = sides[1];
    }
}

static epi_vertex vertex_at(const epi_mesh *mesh, const face *within, vec point)
{
    epi_vertex vertex = *epi_mesh_corner(mesh, within->number, 0);
    const epi_vertex first = vertex;
    for (int corner = 1; corner < 3; corner++) {
        const int edge = (corner + 1) % 3;
        const double weight = depth_in(within, edge, point) / depth_in(within, edge, within->triangle.corners[corner]);
        for (int i = 0; i < 2; i++)
            vertex.uv[i] += (float)clamp(weight, 0, 1) *
                            (epi_mesh_corner(mesh, within->number, (size_t)corner)->uv[i] - first.uv[i]);
    }
    vec_store_canonical(point, vertex.position);
    return vertex;
}

static void replace(trimming *job, const face *old, const GArray *polygons)
{
    job->rest = job->rest ? job->rest : epi_builder_new();
    job->replaced[old->number] = 1;
    for (guint i = 0; i < polygons->len; i++) {
        const polygon *left = &g_array_index(polygons, polygon, i);
        for (int k = 2; k < left->count; k++) {
            const epi_triangle fan = {{left->corners[0], left->corners[k - 1], left->corners[k]}};
            if (vec_length(epi_triangle_cross(&fan)) < job->slack * job->slack)
                continue;
            epi_vertex corners[3];
            for (int c = 0; c < 3; c++)
                corners[c] = vertex_at(job->mesh, old, fan.corners[c]);
            epi_builder_add(job->rest, epi_mesh_material(job->mesh, old->number), corners, corners + 1, corners + 2);
        }
    }
}

static void trim_face(trimming *job, const face *faces, guint index)
{
    const face *own = &faces[index];
    g_autoptr(GArray) left = NULL;
    for (guint k = 0; k < index && job->effort-- > 0; k++) {
        if (!overlap(own, &faces[k], job->slack))
            continue;
        const vec *c = own->triangle.corners;
        if (!left)
            left =
                g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(polygon)), &(polygon){{c[0], c[1], c[2]}, 3}, 1);
        for (guint i = left->len; i-- > 0; job->effort--) {
            const polygon next = g_array_index(left, polygon, i);
            if (is_beyond_an_edge(&faces[k], next.corners, next.count, job->slack))
                continue;
            g_array_remove_index_fast(left, i);
            subtract(next, &faces[k], left);
        }
    }
    if (left)
        replace(job, own, left);
}

static void list_faces(const trimming *job, const epi_plane *plane, bool *flush, GArray *faces)
{
    const epi_mesh *mesh = job->mesh;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        flush[i] = fabs(epi_plane_distance(plane, mesh->vertices[i].position)) < job->slack;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        const uint32_t *indices = &mesh->indices[3 * (size_t)t];
        if (!flush[indices[0]] || !flush[indices[1]] || !flush[indices[2]] || job->replaced[t])
            continue;
        face next = {epi_mesh_triangle(mesh, t), EPI_NO_BOUNDS, .number = t};
        const vec *c = next.triangle.corners, cross = epi_triangle_cross(&next.triangle);
        next.is_reversed = vec_dot(cross, vec_of_floats(plane->normal)) < 0;
        for (int i = 0; i < 3; i++) {
            next.bounds = epi_bounds_merge(next.bounds, (epi_bounds){c[i], c[i]});
            next.inward[i] = vec_unit(vec_cross(cross, vec_sub(c[(i + 1) % 3], c[i])));
        }
        if (vec_length(cross) > job->slack * vec_distance(next.bounds.min, next.bounds.max))
            g_array_append_val(faces, next);
    }
}

epi_mesh *epi_trim_caps(const epi_mesh *mesh, GArray *planes)
{
    const double far = vec_length(vec_max(vec_abs(vec_of_floats(mesh->min)), vec_abs(vec_of_floats(mesh->max))));
    g_autofree uint32_t *replaced = g_new0(uint32_t, mesh->index_count / 3 + 1);
    g_autofree bool *flush = g_new0(bool, mesh->vertex_count + 1);
    g_autoptr(GArray) faces = g_array_new(FALSE, FALSE, sizeof(face));
    trimming job = {mesh, 1e-5 * far, EFFORT, replaced, NULL};
    for (guint i = planes->len; i-- > 0;) {
        g_array_set_size(faces, 0);
        list_faces(&job, &g_array_index(planes, epi_plane, i), flush, faces);
        for (guint k = 1; k < faces->len; k++)
            trim_face(&job, (const face *)faces->data, k);
        if (faces->len == 0)
            g_array_remove_index(planes, i);
    }
    if (!job.rest)
        return NULL;
    g_autoptr(epi_mesh) rest = epi_builder_finish(job.rest);
    g_autoptr(GPtrArray) sorted = epi_mesh_split(mesh, replaced, 2);
    return epi_mesh_merge((const epi_mesh *[]){sorted->pdata[0], rest}, NULL, 2);
}
