// The merge command.
#include "edit/merge.h"

#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/prefab/opening.h"
#include "edit/rig.h"
#include "edit/selection.h"
#include "gltf/art.h"

typedef struct merging {
    GArray *parts;  // the nodes whose meshes are merged
    GArray *riders; // the topmost nodes that are kept
} merging;

// What was hung on a part or painted on it is none, nor is a light or a camera.
static bool is_rider(const editor *e, uint32_t node)
{
    const epi_level_rider *rider = edit_rider(e, node);
    if (epi_document_is_instanced(e->document, node) || (rider ? !rider->model : edit_mesh_of(e, node) != EPI_NONE))
        return true;
    if (!rider || rider->role == EPI_ROLE_SURFACE || edit_is_selected(e, EDIT_NODE(node)) ||
        edit_note(e, node, EDIT_PART))
        return false;
    return edit_has_key(e, node, EPI_KEY_ATTACH) || edit_rider(e, epi_document_link_parent(e->document, node));
}

static void sort_nodes(const editor *e, const GArray *roots, merging *m)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < roots->len; i++)
        g_array_append_val(queue, g_array_index(roots, edit_item, i).node);
    for (guint i = 0; i < queue->len; i++) {
        const uint32_t node = g_array_index(queue, uint32_t, i);
        if (is_rider(e, node)) {
            g_array_append_val(m->riders, node);
            continue;
        }
        if (edit_rider(e, node) && edit_rider(e, node)->piece == EPI_NONE)
            g_array_append_val(m->parts, node);
        g_autoptr(GArray) children = epi_document_children(e->document, node);
        g_array_append_vals(queue, children->data, children->len);
    }
}

static uint32_t add_mesh(editor *e, const GArray *parts, vec origin, const char *name)
{
    g_autofree const epi_mesh **meshes = g_new(const epi_mesh *, parts->len);
    g_autofree float *matrices = g_new(float, 16 * (size_t)parts->len);
    for (size_t i = 0; i < parts->len; i++) {
        epi_transform world = epi_document_world(e->document, g_array_index(parts, uint32_t, i));
        vec_store(vec_sub(vec_of(world.position), origin), world.position);
        epi_transform_to_matrix(&world, matrices + 16 * i);
        meshes[i] = edit_rider(e, g_array_index(parts, uint32_t, i))->model->lods[0];
    }
    g_autoptr(epi_mesh) whole = epi_mesh_merge(meshes, matrices, parts->len);
    return whole ? epi_document_add_mesh(e->document, whole, name) : EPI_NONE;
}

static void make_body(editor *e, uint32_t node, const GArray *parts)
{
    static const epi_key kept[] = {EPI_KEY_BREAK,   EPI_KEY_STRENGTH, EPI_KEY_IMPACT_SPEED,
                                   EPI_KEY_DENSITY, EPI_KEY_CELLS,    EPI_KEY_INTERIOR};
    const epi_level_body *first = NULL;
    for (guint i = 0; !first && i < parts->len; i++)
        first = epi_level_body_at(e->level, edit_body(e, edit_carrier_of(e, g_array_index(parts, uint32_t, i))));
    epi_document_set_number(e->document, node, EPI_KEY_BODY, first ? first->motion : EPI_MOTION_STATIC);
    epi_document_set_choice(e->document, node, EPI_KEY_COLLIDER, "fit");
    for (size_t i = 0; first && i < G_N_ELEMENTS(kept); i++) {
        epi_key_value value;
        if (epi_document_key(e->document, first->node, kept[i], &value, NULL))
            epi_document_set_key(e->document, node, kept[i], &value);
    }
}

bool edit_merge(editor *e, epi_error *error)
{
    // The top of a prefab that is being edited must stay.
    if (e->selection->len == 1 && edit_opened_name(e, g_array_index(e->selection, edit_item, 0).node))
        edit_select_children(e);
    g_autoptr(GArray) roots = edit_selected_roots(e);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) riders = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    sort_nodes(e, roots, &(merging){parts, riders});
    if (parts->len < 2)
        return EPI_FAIL(error, "Select two or more meshes to merge, or the group that they are in");
    const uint32_t first = g_array_index(roots, edit_item, 0).node;
    uint32_t parent = epi_document_link_parent(e->document, first);
    for (guint i = 1; i < roots->len; i++)
        parent = edit_common_ancestor(e, parent,
                                      epi_document_link_parent(e->document, g_array_index(roots, edit_item, i).node));
    const vec origin = vec_of(epi_document_world(e->document, first).position);
    g_autofree char *name = g_strdup(edit_name(e, first));

    edit_begin(e, "Merge");
    const uint32_t node = edit_add_node_at(e, parent, name, origin, error), mesh = add_mesh(e, parts, origin, name);
    bool ok = node != EPI_NONE && (mesh != EPI_NONE || EPI_FAIL(error, "That is too much for one mesh"));
    if (!ok)
        return edit_finish(e, false, error);
    epi_document_set_mesh(e->document, node, mesh);
    make_body(e, node, parts);
    for (guint i = 0; ok && i < riders->len; i++)
        ok = epi_document_reparent(e->document, g_array_index(riders, uint32_t, i), node, error);
    for (guint i = 0; i < roots->len; i++)
        if (!edit_is_within(e, g_array_index(roots, edit_item, i).node, node))
            epi_document_delete(e->document, g_array_index(roots, edit_item, i).node);
    epi_document_rename(e->document, node, name);
    edit_select_node(e, node);
    return edit_finish(e, ok, error);
}
