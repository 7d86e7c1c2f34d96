// Bodies and joints.
#include "edit/rig.h"

#include "author/rig.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/selection.h"

bool edit_has_key(const editor *e, uint32_t node, epi_key key)
{
    epi_key_value value;
    return epi_document_key(e->document, node, key, &value, NULL) && value.given;
}

bool edit_check_key_gone(const editor *e, uint32_t node, epi_key key, epi_error *error)
{
    return !edit_has_key(e, node, key) ||
           EPI_FAIL(error, "\"%s\" has %s from its mesh's extras; give it another value, or take it out of the model",
                    edit_name(e, node), epi_key_about(key)->name);
}

static void clear_keys(editor *e, uint32_t node, const epi_key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (edit_has_key(e, node, keys[i]))
            epi_document_set_key(e->document, node, keys[i], NULL);
    }
}

// --- Joints ---

const epi_level_joint *edit_joint(const editor *e, uint32_t node)
{
    uint32_t body = edit_body(e, node);
    bool is_held = body != EPI_NONE && epi_level_body_at(e->level, body)->motion == EPI_MOTION_DYNAMIC;
    const epi_level_joint *joint, *found = NULL;
    for (uint32_t i = 0; (joint = epi_level_joint_at(e->level, i)); i++) {
        if (joint->node == node)
            return joint;
        bool is_childs = edit_has_key(e, joint->node, EPI_KEY_JOINT);
        if (is_held && !is_childs && (joint->bodies[1] == body || (joint->bodies[0] == body && !found)))
            found = joint;
    }
    return found;
}

static bool clear_joint(editor *e, uint32_t node)
{
    static const epi_key keys[] = {EPI_KEY_JOINT, EPI_KEY_STIFFNESS, EPI_KEY_DAMPING};
    const epi_level_joint *joint = edit_joint(e, node);
    if (joint && !edit_has_key(e, joint->node, EPI_KEY_JOINT))
        epi_document_set_joint(e->document, joint->node, EPI_NONE, NULL);
    bool had_key = edit_has_key(e, node, EPI_KEY_JOINT);
    clear_keys(e, node, keys, G_N_ELEMENTS(keys));
    return joint || had_key;
}

// --- Bodies ---

void edit_fit_collider(editor *e, uint32_t node)
{
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    const json_t *item = epi_document_item(e->document, EPI_LIST_NODES, node);
    const bool has_default = !body || (edit_has_key(e, node, EPI_KEY_BODY) && !json_object_get(item, "extensions") &&
                                       body->collider_count == 1 && body->surface_count == 1);
    if (has_default && !edit_has_key(e, node, EPI_KEY_COLLIDER))
        epi_document_set_choice(e->document, node, EPI_KEY_COLLIDER, "fit");
}

bool edit_set_motion(editor *e, uint32_t node, epi_level_motion motion, epi_error *error)
{
    static const epi_key rider_keys[] = {EPI_KEY_VIEW_DISTANCE, EPI_KEY_SURFACE, EPI_KEY_DIVIDE};
    static const epi_key carried_keys[] = {EPI_KEY_ATTACH, EPI_KEY_ORPHAN};
    const epi_level_body *old = epi_level_body_at(e->level, edit_body(e, node));
    if (epi_document_is_instanced(e->document, node))
        return EPI_FAIL(error, "\"%s\" is a set of instances, which cannot be a body; place the model singly",
                        edit_name(e, node));
    if (old && !edit_has_key(e, node, EPI_KEY_BODY)) {
        epi_level_body body = *old;
        body.motion = motion;
        epi_document_set_body(e->document, node, &body);
    } else {
        epi_document_set_number(e->document, node, EPI_KEY_BODY, motion);
    }
    if (motion != EPI_MOTION_STATIC)
        edit_fit_collider(e, node);
    clear_keys(e, node, rider_keys, G_N_ELEMENTS(rider_keys));
    if (motion != EPI_MOTION_KINEMATIC)
        clear_keys(e, node, carried_keys, G_N_ELEMENTS(carried_keys));
    if (motion != EPI_MOTION_DYNAMIC && edit_has_key(e, node, EPI_KEY_JOINT))
        clear_joint(e, node);
    return true;
}

void edit_clear_colliders(editor *e, uint32_t node)
{
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    for (uint32_t i = 0; body && i < body->collider_count; i++)
        epi_document_remove_collider(e->document, epi_level_collider_at(e->level, body->first_collider + i)->node);
}

void edit_clear_body(editor *e, uint32_t node)
{
    static const epi_key keys[] = {EPI_KEY_BODY,     EPI_KEY_COLLIDER,     EPI_KEY_MASS,    EPI_KEY_BREAK,
                                   EPI_KEY_STRENGTH, EPI_KEY_IMPACT_SPEED, EPI_KEY_DENSITY, EPI_KEY_CELLS,
                                   EPI_KEY_ASLEEP,   EPI_KEY_INTERIOR};
    uint32_t body = edit_body(e, node);
    if (body == EPI_NONE)
        return;
    const epi_level_joint *joint;
    for (uint32_t i = 0; (joint = epi_level_joint_at(e->level, i)); i++) {
        if (joint->bodies[0] == body || joint->bodies[1] == body)
            clear_joint(e, joint->node);
    }
    edit_clear_colliders(e, node);
    epi_document_set_body(e->document, node, NULL);
    clear_keys(e, node, keys, G_N_ELEMENTS(keys));
}

static bool is_riggable(const editor *e, uint32_t node)
{
    const epi_level_rider *rider = edit_rider(e, node);
    return edit_body(e, node) != EPI_NONE || (rider && rider->model && !epi_document_is_instanced(e->document, node));
}

GArray *edit_riggable_nodes(const editor *e)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < e->selection->len; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        if (item.instance == EPI_NONE)
            g_array_append_val(queue, item.node);
    }
    for (guint i = 0; i < queue->len; i++) {
        uint32_t node = g_array_index(queue, uint32_t, i);
        if (is_riggable(e, node)) {
            g_array_append_val(found, node);
            continue;
        }
        g_autoptr(GArray) children = epi_document_children(e->document, node);
        for (guint j = 0; j < children->len; j++) {
            uint32_t child = g_array_index(children, uint32_t, j);
            // Decor that was hung on the group is no part of it.
            if (!edit_is_selected(e, EDIT_NODE(child)) && !edit_has_key(e, child, EPI_KEY_ATTACH))
                g_array_append_val(queue, child);
        }
    }
    return found;
}

bool edit_make_bodies(editor *e, epi_level_motion motion, epi_error *error)
{
    g_autoptr(GArray) nodes = edit_riggable_nodes(e);
    if (nodes->len == 0)
        return EPI_FAIL(error, "Select a mesh to make a body of; painted instances cannot be bodies");
    edit_begin(e, "Make Body");
    bool ok = true;
    for (guint i = 0; ok && i < nodes->len; i++)
        ok = edit_set_motion(e, g_array_index(nodes, uint32_t, i), motion, error);
    return edit_finish(e, ok, error);
}

bool edit_remove_bodies(editor *e, epi_error *error)
{
    g_autoptr(GArray) nodes = edit_riggable_nodes(e);
    edit_begin(e, "Make Decor");
    bool ok = true;
    for (guint i = 0; ok && i < nodes->len; i++) {
        edit_clear_body(e, g_array_index(nodes, uint32_t, i));
        ok = edit_check_key_gone(e, g_array_index(nodes, uint32_t, i), EPI_KEY_BODY, error);
    }
    return edit_finish(e, ok, error);
}

static bool join_one(editor *e, uint32_t node, uint32_t holder, epi_error *error)
{
    clear_joint(e, node);
    if (!edit_set_motion(e, node, EPI_MOTION_DYNAMIC, error) ||
        !epi_document_reparent(e->document, node, holder, error))
        return false;
    epi_document_set_choice(e->document, node, EPI_KEY_JOINT, "spring");
    return true;
}

bool edit_join(editor *e, uint32_t node, epi_error *error)
{
    uint32_t holder = edit_carrier_of(e, node);
    if (!is_riggable(e, holder))
        return EPI_FAIL(error, "\"%s\" is neither a body nor a single mesh, so nothing can be joined to it",
                        edit_name(e, holder));
    g_autoptr(GArray) nodes = edit_riggable_nodes(e);
    g_autoptr(GArray) joined = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < nodes->len; i++) {
        if (g_array_index(nodes, uint32_t, i) != holder)
            g_array_append_val(joined, EDIT_NODE(g_array_index(nodes, uint32_t, i)));
    }
    if (joined->len == 0)
        return EPI_FAIL(error, "Select the meshes to join first, then choose the body that holds them");

    edit_begin(e, "Join");
    bool ok = edit_body(e, holder) != EPI_NONE || edit_set_motion(e, holder, EPI_MOTION_STATIC, error);
    for (guint i = 0; ok && i < joined->len; i++)
        ok = join_one(e, g_array_index(joined, edit_item, i).node, holder, error);
    edit_select(e, (edit_item *)joined->data, joined->len, EDIT_REPLACE);
    return edit_finish(e, ok, error);
}

bool edit_unjoin(editor *e, epi_error *error)
{
    edit_begin(e, "Remove Joints");
    bool any = false, ok = true;
    for (guint i = 0; ok && i < e->selection->len; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        if (item.instance == EPI_NONE && clear_joint(e, item.node)) {
            any = true;
            ok = edit_check_key_gone(e, item.node, EPI_KEY_JOINT, error);
        }
    }
    return edit_finish(e, ok && (any || EPI_FAIL(error, "Nothing that is selected has a joint")), error);
}
