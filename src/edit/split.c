// The split command.
#include "edit/split.h"

#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/palette.h"
#include "edit/rig.h"
#include "edit/selection.h"
#include "gltf/art.h"
#include "mesh/parts.h"

enum { MOST_PARTS = 4096 };

static const char *material_name(editor *e, const epi_mesh *part, const char *otherwise)
{
    // A material that the document decoded is found, not added.
    uint32_t material = epi_document_add_material(e->document, part->sections[0].material, NULL);
    const json_t *item = epi_document_item(e->document, EPI_LIST_MATERIALS, material);
    const char *name = json_string_value(json_object_get(item, "name"));
    return name && *name ? name : otherwise;
}

// Whether a key describes the mesh, and so moves to its parts. The others stay with the group.
static bool goes_with_mesh(epi_key key)
{
    return key != EPI_KEY_IGNORE && key != EPI_KEY_SHEAR && key != EPI_KEY_PIECE && key != EPI_KEY_ATTACH &&
           key != EPI_KEY_MASS && !(epi_key_about(key)->subjects & EPI_ON_SCENE);
}

static void hand_down_keys(editor *e, uint32_t node, const edit_item *parts, guint count)
{
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    const epi_level_rider *rider = edit_rider(e, node);
    const edit_model *model = edit_model_of(e, node);
    for (epi_key key = 0; key < EPI_KEY_COUNT; key++) {
        epi_key_value value;
        if (!goes_with_mesh(key) || !epi_document_key(e->document, node, key, &value, NULL) || !value.given)
            continue;
        // A brush's sway is for the whole plant, whose parts would each go their own way.
        const bool is_brushes = key == EPI_KEY_SWAY && model && (float)value.number == model->brush.sway;
        for (guint i = 0; i < count && !is_brushes; i++)
            epi_document_set_key(e->document, parts[i].node, key, &value);
        epi_document_set_key(e->document, node, key, NULL);
    }
    for (guint i = 0; i < count; i++) {
        if (body)
            epi_document_set_number(e->document, parts[i].node, EPI_KEY_BODY, body->motion);
        else if (rider->role == EPI_ROLE_SURFACE)
            epi_document_set_number(e->document, parts[i].node, EPI_KEY_SURFACE, 1);
    }
}

// Models are often turned and scaled by 100. That moves from the group to what is in it, so that whatever is hung on
// the group later is placed in metres. Only a root is straightened, and none that an animation might move.
static void straighten(editor *e, uint32_t group)
{
    epi_transform local = epi_document_local(e->document, group);
    if (epi_document_count(e->document, EPI_LIST_ANIMATIONS) > 0 || epi_document_parent(e->document, group) != EPI_NONE)
        return;
    g_autoptr(GArray) children = epi_document_children(e->document, group);
    g_autofree epi_transform *worlds = g_new(epi_transform, children->len);
    for (guint i = 0; i < children->len; i++)
        worlds[i] = epi_document_world(e->document, g_array_index(children, uint32_t, i));
    epi_trs plain = EPI_TRS_IDENTITY;
    memcpy(plain.translation, local.position, sizeof plain.translation);
    epi_document_set_trs(e->document, group, &plain);
    for (guint i = 0; i < children->len; i++)
        epi_document_set_world(e->document, g_array_index(children, uint32_t, i), &worlds[i], NULL);
}

// What rode a body goes on to ride the nearest of its parts.
static void hand_down_riders(editor *e, uint32_t node)
{
    uint32_t body = edit_body(e, node);
    const epi_level_rider *rider;
    for (uint32_t i = 0; body != EPI_NONE && (rider = epi_level_rider_at(e->level, i)); i++) {
        if (rider->body != body || rider->nearest || rider->role == EPI_ROLE_SURFACE)
            continue;
        // `nearest` looks beneath the rider's parent, so that must be the group.
        if (epi_document_link_parent(e->document, rider->node) != node)
            epi_document_reparent(e->document, rider->node, node, NULL);
        epi_document_set_choice(e->document, rider->node, EPI_KEY_ATTACH, "nearest");
    }
}

// Whether the body has a joint besides its own epi_joint, which each of its parts inherits.
static bool has_other_joints(const editor *e, uint32_t node)
{
    uint32_t body = edit_body(e, node);
    const epi_level_joint *joint;
    for (uint32_t i = 0; body != EPI_NONE && (joint = epi_level_joint_at(e->level, i)); i++) {
        bool is_inherited = joint->node == node && edit_has_key(e, node, EPI_KEY_JOINT);
        if (!is_inherited && (joint->bodies[0] == body || joint->bodies[1] == body))
            return true;
    }
    return false;
}

static void split_node(editor *e, uint32_t node, const GPtrArray *meshes, GArray *parts)
{
    g_autoptr(GHashTable) used = edit_used_names(e);
    guint first = parts->len;
    for (guint i = 0; i < meshes->len; i++) {
        uint32_t part = epi_document_add_node(e->document, node, NULL);
        edit_name_apart(e, used, part, material_name(e, meshes->pdata[i], edit_name(e, node)));
        g_autofree char *name = g_strdup(edit_name(e, part));
        epi_document_set_mesh(e->document, part, epi_document_add_mesh(e->document, meshes->pdata[i], name));
        g_array_append_val(parts, EDIT_NODE(part));
    }
    hand_down_keys(e, node, &g_array_index(parts, edit_item, first), meshes->len);
    hand_down_riders(e, node);
    edit_clear_body(e, node);
    epi_document_set_mesh(e->document, node, EPI_NONE);
    edit_set_note(e, node, "MSFT_screencoverage", NULL);
    straighten(e, node);
}

static bool split_selected(editor *e, edit_split_mode mode, GArray *parts, epi_error *error)
{
    for (guint i = 0; i < e->selection->len; i++) {
        uint32_t node = g_array_index(e->selection, edit_item, i).node;
        const epi_level_rider *rider = edit_rider(e, node);
        if (!rider || !rider->model || epi_document_is_instanced(e->document, node))
            continue;
        const epi_mesh *mesh = rider->model->lods[0];
        g_autoptr(GPtrArray) meshes =
            mode == EDIT_SPLIT_CONNECTED ? epi_mesh_split_connected(mesh) : epi_mesh_split_by_material(mesh);
        if (meshes->len > MOST_PARTS)
            return EPI_FAIL(error, "\"%s\" has %u parts, and the most is %d; split it by material instead",
                            edit_name(e, node), meshes->len, MOST_PARTS);
        if (meshes->len > 1 && has_other_joints(e, node))
            return EPI_FAIL(error, "\"%s\" has joints that its parts would lose; remove them first",
                            edit_name(e, node));
        if (meshes->len > 1)
            split_node(e, node, meshes, parts);
    }
    return parts->len > 0 || EPI_FAIL(error, "Select a single mesh that has more than one %s",
                                      mode == EDIT_SPLIT_CONNECTED ? "part" : "material");
}

bool edit_split(editor *e, edit_split_mode mode, epi_error *error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(edit_item));
    edit_begin(e, "Split");
    bool ok = split_selected(e, mode, parts, error);
    if (ok)
        edit_select(e, (edit_item *)parts->data, parts->len, EDIT_REPLACE);
    return edit_finish(e, ok, error);
}
