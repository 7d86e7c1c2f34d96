// Finding, measuring and placing one node or instance.
#include "edit/item.h"

#include "author/tree.h"
#include "gltf/change.h"
#include "gltf/json.h"
#include "level/keys.h"

enum { MOST_SAMPLES = 512 };

edit_item edit_item_of(const editor *e, uint64_t user)
{
    uint32_t node = EPI_USER_NODE(user);
    return (edit_item){node, epi_document_is_instanced(e->document, node) ? EPI_USER_INSTANCE(user) : EPI_NONE};
}

const char *edit_name(const editor *e, uint32_t node)
{
    const char *name = epi_document_node_name(e->document, node);
    return name && *name ? name : "Unnamed";
}

const json_t *edit_note(const editor *e, uint32_t node, const char *name)
{
    return json_object_get(json_object_get(epi_document_item(e->document, EPI_LIST_NODES, node), "extras"), name);
}

void edit_set_note(editor *e, uint32_t node, const char *name, json_t *value)
{
    const json_t *old = edit_note(e, node, name);
    if (old == value || json_equal(old, value)) {
        json_decref(value);
        return;
    }
    json_t *item = epi_document_edit(e->document, EPI_LIST_NODES, node);
    if (value)
        json_object_set_new(epi_json_open(item, "extras"), name, value);
    else
        json_object_del(json_object_get(item, "extras"), name);
    epi_json_drop_empty(item, "extras");
}

uint32_t edit_mesh_of(const editor *e, uint32_t node)
{
    return epi_json_whole(json_object_get(epi_document_item(e->document, EPI_LIST_NODES, node), "mesh"));
}

const epi_level_rider *edit_rider(const editor *e, uint32_t node)
{
    const epi_level_node *found = epi_level_node_at(e->level, node);
    return found && found->used ? epi_level_rider_at(e->level, found->rider) : NULL;
}

uint32_t edit_body(const editor *e, uint32_t node)
{
    const epi_level_node *found = epi_level_node_at(e->level, node);
    const epi_level_body *body = found && found->used ? epi_level_body_at(e->level, found->body) : NULL;
    return body && body->node == node ? found->body : EPI_NONE;
}

epi_decor edit_decor(const editor *e, edit_item item)
{
    if (!edit_rider(e, item.node) || (item.instance == EPI_NONE && epi_document_is_instanced(e->document, item.node)))
        return (epi_decor){0};
    uint32_t rider = epi_level_node_at(e->level, item.node)->rider;
    return epi_stage_decor(e->stage, rider, item.instance == EPI_NONE ? 0 : item.instance);
}

const epi_mesh *edit_drawn_mesh(const editor *e, uint32_t node, uint32_t *count)
{
    const epi_level_rider *rider = edit_rider(e, node);
    epi_document_instances(e->document, node, count);
    *count = epi_document_is_instanced(e->document, node) ? *count : 1;
    if (epi_level_subjects(e->level, node) & EPI_ON_COPY)
        return epi_document_mesh(e->document, edit_mesh_of(e, node), NULL);
    return rider && rider->model ? rider->model->lods[0] : NULL;
}

uint32_t edit_carrier_of(const editor *e, uint32_t node)
{
    const epi_level_rider *rider = edit_rider(e, node);
    return rider && rider->role == EPI_ROLE_SURFACE ? epi_level_body_at(e->level, rider->body)->node : node;
}

bool edit_is_within(const editor *e, uint32_t node, uint32_t ancestor)
{
    while (node != ancestor && node != EPI_NONE)
        node = epi_document_parent(e->document, node);
    return node == ancestor;
}

GArray *edit_bodies_within(const editor *e, uint32_t node)
{
    GArray *bodies = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t body = edit_body(e, g_array_index(nodes, uint32_t, i));
        if (body != EPI_NONE && epi_level_body_at(e->level, body)->piece == EPI_NONE)
            g_array_append_val(bodies, body);
    }
    return bodies;
}

epi_transform edit_world(const editor *e, edit_item item)
{
    epi_transform world = epi_document_world(e->document, item.node);
    if (item.instance == EPI_NONE)
        return world;
    uint32_t count;
    epi_transform local =
        epi_instance_transform(&epi_document_instances(e->document, item.node, &count)[item.instance]);
    return epi_transform_multiply(&world, &local);
}

bool edit_set_world(editor *e, edit_item item, const epi_transform *world, epi_error *error)
{
    if (item.instance == EPI_NONE)
        return epi_document_set_world(e->document, item.node, world, error);
    epi_transform frame = epi_document_world(e->document, item.node), local;
    if (!epi_transform_relative(&frame, world, &local))
        return EPI_FAIL(error, "\"%s\" is scaled flat; give it a scale other than 0", edit_name(e, item.node));
    uint32_t count;
    epi_instance instance = epi_document_instances(e->document, item.node, &count)[item.instance];
    epi_instance_place(&instance, &local);
    epi_document_set_instance(e->document, item.node, item.instance, &instance);
    return true;
}

static void add_point(edit_bounds *bounds, vec point)
{
    vec_store(vec_min(point, vec_of(bounds->min)), bounds->min);
    vec_store(vec_max(point, vec_of(bounds->max)), bounds->max);
}

static void add_vertices(edit_bounds *bounds, const epi_mesh *mesh, const epi_transform *world)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        add_point(bounds, edit_place_point(world, mesh->vertices[i].position));
}

static void add_corners(edit_bounds *bounds, const epi_mesh *mesh, const epi_transform *world)
{
    for (int corner = 0; corner < 8; corner++) {
        float point[3];
        for (int i = 0; i < 3; i++)
            point[i] = corner >> i & 1 ? mesh->max[i] : mesh->min[i];
        add_point(bounds, edit_place_point(world, point));
    }
}

bool edit_add_own_bounds(const editor *e, edit_item item, edit_bounds *bounds)
{
    uint32_t count;
    const epi_mesh *mesh = edit_drawn_mesh(e, item.node, &count);
    if (!mesh || count == 0)
        return false;
    if (item.instance != EPI_NONE || !epi_document_is_instanced(e->document, item.node)) {
        epi_transform world = edit_world(e, item);
        add_vertices(bounds, mesh, &world);
        return mesh->vertex_count > 0;
    }
    for (uint32_t i = 0; i < count; i += count / MOST_SAMPLES + 1) {
        epi_transform world = edit_world(e, (edit_item){item.node, i});
        add_corners(bounds, mesh, &world);
    }
    return true;
}

void edit_add_bounds(const editor *e, edit_item item, edit_bounds *bounds)
{
    bool drawn = false;
    if (item.instance != EPI_NONE) {
        drawn = edit_add_own_bounds(e, item, bounds);
    } else {
        g_autoptr(GArray) nodes = epi_document_subtree(e->document, item.node);
        for (guint i = 0; i < nodes->len; i++)
            drawn |= edit_add_own_bounds(e, EDIT_NODE(g_array_index(nodes, uint32_t, i)), bounds);
    }
    if (!drawn) {
        epi_transform world = edit_world(e, item);
        add_point(bounds, vec_of(world.position));
    }
}

vec edit_pivot(const editor *e, edit_item item)
{
    epi_transform world = edit_world(e, item);
    vec pivot = vec_of(world.position);
    if (item.instance != EPI_NONE)
        return pivot;
    edit_bounds bounds = EDIT_NO_BOUNDS;
    if (!edit_add_own_bounds(e, item, &bounds))
        edit_add_bounds(e, item, &bounds);
    return vec_min(vec_max(pivot, vec_of(bounds.min)), vec_of(bounds.max));
}
