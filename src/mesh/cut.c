// Cutting a mesh by planes: dividing its triangles, and collecting the rim that the cap closes.
#include "mesh/cut.h"

#include "mesh/cap/cap.h"
#include "mesh/triangle.h"

#include <string.h>

#define REMEMBERED_EDGES 256

// One side of a cut.
typedef struct side {
    const epi_mesh *mesh;
    const double *distances; // of its vertices from the plane
    double sign;             // -1 behind the plane, 1 in front
    vec outward;             // where the cap faces
    epi_mesh kept;           // has all the mesh's vertices, then the crossings
    GArray *rim;             // epi_rim_edge
    struct {
        uint32_t behind, in_front, vertex;
    } crossings[REMEMBERED_EDGES]; // so that the two triangles on an edge mostly share one
} side;

// What is left of a triangle.
typedef struct remnant {
    uint32_t corners[4];
    bool on_plane[4];
    int count;
} remnant;

epi_vertex epi_vertex_between(const epi_vertex *a, const epi_vertex *b, double fraction)
{
    epi_vertex vertex;
    vec_store_canonical(vec_mix(vec_of_floats(a->position), vec_of_floats(b->position), fraction), vertex.position);
    vec_store_canonical(vec_unit(vec_mix(vec_of_floats(a->normal), vec_of_floats(b->normal), fraction)), vertex.normal);
    for (int i = 0; i < 2; i++)
        vertex.uv[i] = (float)(a->uv[i] + ((double)b->uv[i] - a->uv[i]) * fraction);
    for (int i = 0; i < 4; i++)
        vertex.color[i] = (float)(a->color[i] + ((double)b->color[i] - a->color[i]) * fraction);
    return vertex;
}

// Always measured from the end behind the plane, so that all triangles on an edge get the very same position.
static epi_vertex crossing(const side *cut, uint32_t behind, uint32_t in_front)
{
    return epi_vertex_between(&cut->mesh->vertices[behind], &cut->mesh->vertices[in_front],
                              cut->distances[behind] / (cut->distances[behind] - cut->distances[in_front]));
}

static uint32_t add_crossing(side *cut, uint32_t behind, uint32_t in_front)
{
    const uint32_t slot = (behind * 31 + in_front) % REMEMBERED_EDGES;
    if (cut->crossings[slot].behind != behind || cut->crossings[slot].in_front != in_front) {
        cut->crossings[slot].behind = behind;
        cut->crossings[slot].in_front = in_front;
        cut->crossings[slot].vertex = cut->kept.vertex_count;
        cut->kept.vertices[cut->kept.vertex_count++] = crossing(cut, behind, in_front);
    }
    return cut->crossings[slot].vertex;
}

static void add_corner(remnant *rest, uint32_t corner, bool on_plane)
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

static void keep_triangle(side *cut, const uint32_t indices[3], const epi_material *material)
{
    remnant rest = {.count = 0};
    for (int i = 0; i < 3; i++) {
        uint32_t from = indices[i], to = indices[(i + 1) % 3];
        double start = cut->distances[from], end = cut->distances[to];
        if (cut->sign * start >= 0)
            add_corner(&rest, from, start == 0);
        if (start < 0 && end > 0)
            add_corner(&rest, add_crossing(cut, from, to), true);
        else if (start > 0 && end < 0)
            add_corner(&rest, add_crossing(cut, to, from), true);
    }

    const epi_vertex *vertices = cut->kept.vertices;
    for (int i = 2; i < rest.count; i++) {
        const uint32_t fan[3] = {rest.corners[0], rest.corners[i - 1], rest.corners[i]};
        const epi_vertex *a = &vertices[fan[0]], *b = &vertices[fan[1]], *c = &vertices[fan[2]];
        for (int k = 0; k < 3 && !same_place(a, b) && !same_place(b, c) && !same_place(c, a); k++)
            cut->kept.indices[cut->kept.index_count++] = fan[k];
    }
    for (int i = 0; i < rest.count; i++) {
        int next = (i + 1) % rest.count;
        if (rest.on_plane[i] && rest.on_plane[next]) {
            epi_rim_edge edge = {{vertices[rest.corners[next]], vertices[rest.corners[i]]}, material};
            g_array_append_val(cut->rim, edge);
        }
    }
}

static void keep_section(side *cut, const epi_section *section)
{
    epi_mesh *kept = &cut->kept;
    const uint32_t first = kept->index_count;
    for (uint32_t i = section->first_index; i < section->first_index + section->index_count; i += 3) {
        const uint32_t *indices = &cut->mesh->indices[i];
        const double a = cut->sign * cut->distances[indices[0]], b = cut->sign * cut->distances[indices[1]],
                     c = cut->sign * cut->distances[indices[2]];
        if (a > 0 && b > 0 && c > 0) {
            memcpy(&kept->indices[kept->index_count], indices, 3 * sizeof *indices);
            kept->index_count += 3;
        } else if (!(a < 0 && b < 0 && c < 0) && has_part(cut, i / 3)) {
            keep_triangle(cut, indices, section->material);
        }
    }
    kept->sections[kept->section_count++] = (epi_section){first, kept->index_count - first, section->material};
}

typedef struct cutting {
    const epi_mesh *mesh;
    const epi_plane *plane;
    const double *distances;
    epi_mesh room; // for either side
    bool capped;
    const epi_material *interior;
} cutting;

// NULL if no triangle is on this side.
static epi_mesh *keep_side(const cutting *job, double sign)
{
    g_autoptr(GArray) rim = g_array_new(FALSE, FALSE, sizeof(epi_rim_edge));
    const vec outward = vec_unit(vec_scale(vec_of_floats(job->plane->normal), -sign));
    side cut = {job->mesh, job->distances, sign, outward, job->room, rim, {{0}}};
    for (uint32_t i = 0; i < job->mesh->section_count; i++)
        keep_section(&cut, &job->mesh->sections[i]);
    g_autoptr(epi_mesh) caps =
        job->capped ? epi_make_caps((const epi_rim_edge *)rim->data, rim->len, outward, job->interior) : NULL;
    g_autoptr(epi_mesh) piece = epi_mesh_merge((const epi_mesh *[]){&cut.kept, caps}, NULL, 2);
    return piece->index_count ? g_steal_pointer(&piece) : NULL;
}

static size_t count_crossed(const epi_mesh *mesh, const double *distances)
{
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const bool first = distances[mesh->indices[i]] < 0;
        count += first != (distances[mesh->indices[i + 1]] < 0) || first != (distances[mesh->indices[i + 2]] < 0);
    }
    return count;
}

static epi_cut_result divide(cutting job, epi_mesh *pieces[2])
{
    const epi_mesh *mesh = job.mesh;
    pieces[0] = pieces[1] = NULL;
    g_autofree double *distances = g_new(double, mesh->vertex_count);
    const epi_cut_result result = epi_plane_divide(job.plane, (const float *)mesh->vertices, mesh->vertex_count,
                                                   sizeof *mesh->vertices, distances);
    if (result != EPI_CUT_IN_TWO)
        return result;

    const size_t crossed = count_crossed(mesh, distances);
    g_autofree epi_vertex *vertices = g_new(epi_vertex, mesh->vertex_count + 2 * crossed);
    g_autofree uint32_t *indices = g_new(uint32_t, mesh->index_count + 3 * crossed + 1);
    g_autofree epi_section *sections = g_new(epi_section, mesh->section_count + 1);
    memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    job.distances = distances;
    job.room = (epi_mesh){vertices, indices, sections, .vertex_count = mesh->vertex_count};
    g_autoptr(epi_mesh) behind = keep_side(&job, -1), in_front = keep_side(&job, 1);
    if (!behind || !in_front)
        return in_front ? EPI_CUT_ALL_IN_FRONT : EPI_CUT_ALL_BEHIND;
    pieces[0] = g_steal_pointer(&behind);
    pieces[1] = g_steal_pointer(&in_front);
    return EPI_CUT_IN_TWO;
}

epi_cut_result epi_mesh_cut(const epi_mesh *mesh, const epi_plane *plane, const epi_material *interior,
                            epi_mesh *pieces[2])
{
    return divide((cutting){mesh, plane, .capped = true, .interior = interior}, pieces);
}

epi_cut_result epi_mesh_slice(const epi_mesh *mesh, const epi_plane *plane, epi_mesh *pieces[2])
{
    return divide((cutting){mesh, plane, .capped = false}, pieces);
}
