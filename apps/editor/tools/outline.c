// Outlines, from a table of each mesh's edges that is made once.
#include "outline.h"

#include "mesh/parts.h"
#include "silhouette.h"

typedef struct edge {
    uint32_t ends[2];  // welded vertices, the lower first
    uint32_t wings[2]; // the third corner of the triangle on each side; EPI_NONE at an open edge
} edge;

static int compare_edges(const void *first, const void *second)
{
    return memcmp(((const edge *)first)->ends, ((const edge *)second)->ends, 2 * sizeof(uint32_t));
}

static GArray *find_edges(const epi_mesh *mesh)
{
    g_autofree uint32_t *welded = epi_mesh_weld(mesh);
    GArray *edges = g_array_sized_new(FALSE, FALSE, sizeof(edge), mesh->index_count);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        const uint32_t *corners = &mesh->indices[i - i % 3];
        uint32_t a = welded[corners[i % 3]], b = welded[corners[(i + 1) % 3]];
        edge side = {{MIN(a, b), MAX(a, b)}, {corners[(i + 2) % 3], EPI_NONE}};
        g_array_append_val(edges, side);
    }
    g_array_sort(edges, compare_edges);
    edge *all = (edge *)edges->data;
    guint kept = 0;
    for (guint i = 0; i < edges->len; i++) {
        if (kept > 0 && compare_edges(&all[kept - 1], &all[i]) == 0)
            all[kept - 1].wings[1] = all[i].wings[0];
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(edges, kept);
}

// Both triangles lie on one side of the plane through the edge and the eye, however they are wound.
static bool is_on_outline(const epi_mesh *mesh, const edge *side, vec3s eye)
{
    if (side->wings[1] == EPI_NONE)
        return true;
    vec3s start = edit_vector_of(mesh->vertices[side->ends[0]].position);
    vec3s run = glms_vec3_sub(edit_vector_of(mesh->vertices[side->ends[1]].position), start);
    vec3s normal = glms_vec3_cross(run, glms_vec3_sub(eye, start));
    bool above[2];
    for (int i = 0; i < 2; i++)
        above[i] =
            glms_vec3_dot(normal, glms_vec3_sub(edit_vector_of(mesh->vertices[side->wings[i]].position), start)) > 0;
    return above[0] == above[1];
}

// Many leaves, whose edges are nearly all open or on their outlines.
static bool is_tangled(const epi_mesh *mesh, const GArray *edges, vec3s eye)
{
    enum { MOST_EDGES = 300 };
    guint count = 0;
    for (guint i = 0; i < edges->len; i++)
        count += is_on_outline(mesh, &g_array_index(edges, edge, i), eye);
    for (uint32_t i = 0; i < mesh->section_count; i++)
        if (mesh->sections[i].material->alpha_cutoff > 0 && mesh->sections[i].material->image)
            return true;
    return count > MOST_EDGES && count > edges->len / 8;
}

void draw_outline(workbench *w, sketch *s, const epi_mesh *mesh, const epi_transform *world, sketch_color color)
{
    epi_transform eye = edit_translation(vec_of(w->lens.camera.eye)), local;
    if (!epi_transform_relative(world, &eye, &local))
        return;
    GArray *edges = g_hash_table_lookup(w->outlines, mesh);
    if (!edges) {
        edges = find_edges(mesh);
        g_hash_table_insert(w->outlines, (void *)mesh, edges);
    }
    vec3s local_eye = edit_between((vec){0}, vec_of(local.position));
    if (is_tangled(mesh, edges, local_eye)) {
        draw_silhouette(w, s, mesh, world, color);
        return;
    }
    for (guint i = 0; i < edges->len; i++) {
        const edge *side = &g_array_index(edges, edge, i);
        if (is_on_outline(mesh, side, local_eye))
            sketch_line(s, (sketch_pen){color, SKETCH_XRAY, 1.6f},
                        VEC_ARRAY(edit_place_point(world, mesh->vertices[side->ends[0]].position)),
                        VEC_ARRAY(edit_place_point(world, mesh->vertices[side->ends[1]].position)));
    }
}
