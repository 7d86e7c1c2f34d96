// Readies a mesh for being worked on, by longest-edge bisection if it is coarse.
#include "edit/ground/draft.h"

#include "gltf/art.h"
#include "gltf/change.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "mesh/builder.h"
#include "mesh/triangle.h"

// A mesh with fewer triangles is divided into some tens of thousands, with edges no shorter than this many metres.
enum { COARSE_TRIANGLES = 2000, EDGES_ACROSS = 80, DEEPEST = 20 };
#define SHORTEST_EDGE 0.35

typedef struct division {
    epi_builder *builder;
    const epi_material *material;
    const epi_transform *world;
    double longest;
} division;

static epi_vertex midway(const epi_vertex *a, const epi_vertex *b)
{
    epi_vertex middle;
    for (int i = 0; i < 4; i++) {
        middle.position[i % 3] = (a->position[i % 3] + b->position[i % 3]) / 2;
        middle.normal[i % 3] = (a->normal[i % 3] + b->normal[i % 3]) / 2;
        middle.uv[i % 2] = (a->uv[i % 2] + b->uv[i % 2]) / 2;
        middle.color[i] = (a->color[i] + b->color[i]) / 2;
    }
    return middle;
}

// An edge is halved by its length alone, so its two triangles agree and leave no crack.
static void divide(const division *d, const epi_vertex *const corners[3], int depth)
{
    int first = -1;
    double most = d->longest;
    for (int i = 0; i < 3 && depth < DEEPEST; i++) {
        const double length = vec_distance(edit_place_point(d->world, corners[i]->position),
                                           edit_place_point(d->world, corners[(i + 1) % 3]->position));
        first = length > most ? i : first;
        most = fmax(most, length);
    }
    if (first < 0) {
        epi_builder_add(d->builder, d->material, corners[0], corners[1], corners[2]);
        return;
    }
    const epi_vertex *a = corners[first], *b = corners[(first + 1) % 3], *c = corners[(first + 2) % 3],
                     middle = midway(a, b);
    divide(d, (const epi_vertex *const[]){a, &middle, c}, depth + 1);
    divide(d, (const epi_vertex *const[]){&middle, b, c}, depth + 1);
}

static epi_mesh *divided(const epi_mesh *mesh, const epi_transform *world)
{
    const double across = vec_distance(edit_place_point(world, mesh->min), edit_place_point(world, mesh->max));
    division d = {epi_builder_new(), NULL, world, fmax(across / EDGES_ACROSS, SHORTEST_EDGE)};
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        d.material = epi_mesh_material(mesh, t);
        divide(&d,
               (const epi_vertex *const[]){epi_mesh_corner(mesh, t, 0), epi_mesh_corner(mesh, t, 1),
                                           epi_mesh_corner(mesh, t, 2)},
               0);
    }
    return epi_builder_finish(d.builder);
}

static guint hash_position(const void *key)
{
    uint32_t bits[3];
    memcpy(bits, key, sizeof bits);
    return (bits[0] >> 8) * 73856093u ^ (bits[1] >> 8) * 19349663u ^ (bits[2] >> 8) * 83492791u;
}

static gboolean is_same_position(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(float[3])) == 0;
}

bool edit_begin_draft(editor *e, uint32_t node, edit_draft *draft, epi_error *error)
{
    const epi_level_rider *rider = edit_rider(e, node);
    if (!rider || rider->role != EPI_ROLE_SURFACE)
        return EPI_FAIL(error, "\"%s\" is not a body; select it, and press Make Ground", edit_name(e, node));
    *draft =
        (edit_draft){e, node, edit_carrier_of(e, node), edit_mesh_of(e, node), .world = edit_world(e, EDIT_NODE(node))};
    if (!(draft->mesh = epi_document_mesh(e->document, draft->index, error)))
        return false;
    // Dividing would lose the masks of one that has some.
    const bool is_coarse =
        draft->mesh->index_count < 3 * COARSE_TRIANGLES && epi_count_color_sets(e->document, draft->index) < 2;
    if (is_coarse || !epi_mesh_is_plain(e->document, draft->index)) {
        g_autoptr(epi_mesh) finer = is_coarse ? divided(draft->mesh, &draft->world) : NULL;
        draft->index = epi_document_add_mesh(e->document, finer ? finer : draft->mesh, edit_name(e, node));
        if (!(draft->mesh = epi_document_mesh(e->document, draft->index, error)))
            return false;
    }
    draft->points = g_new(vec, draft->mesh->vertex_count);
    draft->vertices = g_hash_table_new(hash_position, is_same_position);
    for (uint32_t i = draft->mesh->vertex_count; i-- > 0;) {
        epi_vertex *vertex = &draft->mesh->vertices[i];
        draft->points[i] = edit_place_point(&draft->world, vertex->position);
        g_hash_table_insert(draft->vertices, vertex->position, vertex);
    }
    return true;
}

void edit_clear_draft(edit_draft *draft)
{
    g_free(draft->points);
    g_clear_pointer(&draft->vertices, g_hash_table_unref);
}

uint32_t edit_draft_vertex(const edit_draft *draft, const float position[3])
{
    const epi_vertex *vertex = g_hash_table_lookup(draft->vertices, position);
    return vertex ? (uint32_t)(vertex - draft->mesh->vertices) : EPI_NONE;
}

void edit_fork_draft(edit_draft *draft)
{
    epi_document *document = draft->editor->document;
    draft->index = epi_document_append(document, EPI_LIST_MESHES,
                                       json_deep_copy(epi_document_item(document, EPI_LIST_MESHES, draft->index)));
    epi_document_set_mesh(document, draft->node, draft->index);
    // Coarser meshes would be made again after every stroke.
    epi_document_set_choice(document, draft->node, EPI_KEY_LOD, "none");
}
