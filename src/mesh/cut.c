// Cutting a mesh by planes: dividing its triangles, and collecting the rim that the cap closes.
#include "mesh/cut.h"

#include "mesh/cap/cap.h"
#include "mesh/triangle.h"

// One side of a cut.
typedef struct side {
    const epi_mesh *mesh;
    const double *distances; // of its vertices from the plane
    double sign;             // -1 behind the plane, 1 in front
    vec outward;             // where the cap faces
    epi_builder *builder;
    GArray *rim; // epi_rim_edge
} side;

// What is left of a triangle.
typedef struct remnant {
    epi_vertex corners[4];
    bool on_plane[4];
    int count;
} remnant;

// Always measured from the end behind the plane, so that all triangles on an edge get the very same position.
static epi_vertex crossing(const side *cut, uint32_t behind, uint32_t in_front)
{
    const epi_vertex *a = &cut->mesh->vertices[behind], *b = &cut->mesh->vertices[in_front];
    double fraction = cut->distances[behind] / (cut->distances[behind] - cut->distances[in_front]);
    epi_vertex vertex;
    vec_store_canonical(vec_mix(vec_of_floats(a->position), vec_of_floats(b->position), fraction), vertex.position);
    vec_store_canonical(vec_unit(vec_mix(vec_of_floats(a->normal), vec_of_floats(b->normal), fraction)), vertex.normal);
    for (int i = 0; i < 2; i++)
        vertex.uv[i] = (float)(a->uv[i] + ((double)b->uv[i] - a->uv[i]) * fraction);
    for (int i = 0; i < 4; i++)
        vertex.color[i] = (float)(a->color[i] + ((double)b->color[i] - a->color[i]) * fraction);
    return vertex;
}

static void add_corner(remnant *rest, epi_vertex corner, bool on_plane)
{
    rest->corners[rest->count] = corner;
    rest->on_plane[rest->count++] = on_plane;
}

static bool has_part(const side *cut, uint32_t triangle)
{
    bool flush = true;
    for (size_t i = 0; i < 3; i++) {
        double distance = cut->distances[cut->mesh->indices[3 * (size_t)triangle + i]];
        if (cut->sign * distance > 0)
            return true;
        flush = flush && distance == 0;
    }
    if (!flush)
        return false;
    // A face in the plane belongs to the solid that it bounds.
    epi_triangle corners = epi_mesh_triangle(cut->mesh, triangle);
    return vec_dot(epi_triangle_cross(&corners), cut->outward) > 0;
}

static bool same_place(const epi_vertex *a, const epi_vertex *b)
{
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] && a->position[2] == b->position[2];
}

static void keep_triangle(side *cut, uint32_t triangle)
{
    const uint32_t *indices = &cut->mesh->indices[3 * (size_t)triangle];
    remnant rest = {.count = 0};
    for (int i = 0; i < 3; i++) {
        uint32_t from = indices[i], to = indices[(i + 1) % 3];
        double start = cut->distances[from], end = cut->distances[to];
        if (cut->sign * start >= 0)
            add_corner(&rest, cut->mesh->vertices[from], start == 0);
        if (start < 0 && end > 0)
            add_corner(&rest, crossing(cut, from, to), true);
        else if (start > 0 && end < 0)
            add_corner(&rest, crossing(cut, to, from), true);
    }

    const epi_material *material = epi_mesh_material(cut->mesh, triangle);
    for (int i = 2; i < rest.count; i++) {
        const epi_vertex *a = &rest.corners[0], *b = &rest.corners[i - 1], *c = &rest.corners[i];
        if (!same_place(a, b) && !same_place(b, c) && !same_place(c, a))
            epi_builder_add(cut->builder, material, a, b, c);
    }
    for (int i = 0; i < rest.count; i++) {
        int next = (i + 1) % rest.count;
        if (rest.on_plane[i] && rest.on_plane[next]) {
            epi_rim_edge edge = {{rest.corners[next], rest.corners[i]}, material};
            g_array_append_val(cut->rim, edge);
        }
    }
}

// NULL if no triangle is on this side.
static epi_mesh *keep_side(const epi_mesh *mesh, const epi_plane *plane, const double *distances, double sign)
{
    g_autoptr(GArray) rim = g_array_new(FALSE, FALSE, sizeof(epi_rim_edge));
    side cut = {mesh, distances, sign, vec_unit(vec_scale(vec_of_floats(plane->normal), -sign)), epi_builder_new(),
                rim};
    for (uint32_t t = 0; t < mesh->index_count / 3; t++)
        if (has_part(&cut, t))
            keep_triangle(&cut, t);
    epi_add_caps(cut.builder, (const epi_rim_edge *)rim->data, rim->len, cut.outward);
    g_autoptr(epi_mesh) piece = epi_builder_finish(cut.builder);
    return piece->index_count ? g_steal_pointer(&piece) : NULL;
}

static epi_cut_result divide(const epi_mesh *mesh, const epi_plane *plane, double *distances)
{
    return epi_plane_divide(plane, (const float *)mesh->vertices, mesh->vertex_count, sizeof *mesh->vertices,
                            distances);
}

epi_cut_result epi_mesh_cut(const epi_mesh *mesh, const epi_plane *plane, epi_mesh *pieces[2])
{
    pieces[0] = pieces[1] = NULL;
    g_autofree double *distances = g_new(double, mesh->vertex_count);
    epi_cut_result result = divide(mesh, plane, distances);
    if (result != EPI_CUT_IN_TWO)
        return result;

    g_autoptr(epi_mesh) behind = keep_side(mesh, plane, distances, -1);
    g_autoptr(epi_mesh) in_front = keep_side(mesh, plane, distances, 1);
    if (!behind || !in_front)
        return in_front ? EPI_CUT_ALL_IN_FRONT : EPI_CUT_ALL_BEHIND;
    pieces[0] = g_steal_pointer(&behind);
    pieces[1] = g_steal_pointer(&in_front);
    return EPI_CUT_IN_TWO;
}

epi_mesh *epi_mesh_clip(const epi_mesh *mesh, const epi_plane *planes, size_t count)
{
    epi_mesh *rest = mesh->index_count ? epi_mesh_copy(mesh) : NULL;
    for (size_t i = 0; i < count && rest; i++) {
        if (epi_plane_clears(&planes[i], rest->min, rest->max))
            continue;
        g_autofree double *distances = g_new(double, rest->vertex_count);
        epi_cut_result result = divide(rest, &planes[i], distances);
        if (result == EPI_CUT_ALL_BEHIND)
            continue;
        g_autoptr(epi_mesh) whole = rest;
        rest = result == EPI_CUT_IN_TWO ? keep_side(whole, &planes[i], distances, -1) : NULL;
    }
    return rest;
}
