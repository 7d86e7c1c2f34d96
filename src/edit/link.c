// Links, which are the node hierarchy and epi_attach.
#include "edit/link.h"

#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/pick.h"
#include "edit/selection.h"
#include "level/keys.h"

static uint32_t body_node(const editor *e, uint32_t body)
{
    return epi_level_body_at(e->level, body)->node;
}

// --- Targets ---

static uint32_t find_leader(uint32_t *leaders, uint32_t body)
{
    while (leaders[body] != body)
        body = leaders[body] = leaders[leaders[body]];
    return body;
}

// Lists the bodies that joints connect to this one, directly or through others, and itself.
static void list_jointed(const editor *e, uint32_t body, GArray *bodies)
{
    uint32_t count = epi_level_about(e->level)->body_count;
    g_autofree uint32_t *leaders = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        leaders[i] = i;
    const epi_level_joint *joint;
    for (uint32_t i = 0; (joint = epi_level_joint_at(e->level, i)); i++) {
        if (joint->bodies[0] != EPI_NONE && joint->bodies[1] != EPI_NONE)
            leaders[find_leader(leaders, joint->bodies[0])] = find_leader(leaders, joint->bodies[1]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (find_leader(leaders, i) == find_leader(leaders, body) && epi_level_body_at(e->level, i)->piece == EPI_NONE)
            g_array_append_val(bodies, i);
    }
}

static uint32_t ancestor_of_bodies(const editor *e, const GArray *bodies)
{
    uint32_t ancestor = body_node(e, g_array_index(bodies, uint32_t, 0));
    for (guint i = 1; i < bodies->len; i++)
        ancestor = edit_common_ancestor(e, ancestor, body_node(e, g_array_index(bodies, uint32_t, i)));
    return ancestor;
}

static bool holds_only(const editor *e, uint32_t node, const GArray *bodies)
{
    if (node == EPI_NONE)
        return false;
    g_autoptr(GArray) within = edit_bodies_within(e, node);
    return within->len == bodies->len;
}

static void aim_at_object(const editor *e, edit_target *target)
{
    uint32_t ancestor = ancestor_of_bodies(e, target->bodies);
    if (edit_body(e, ancestor) != EPI_NONE) {
        uint32_t parent = epi_document_link_parent(e->document, ancestor);
        bool is_wrapped = holds_only(e, parent, target->bodies) && !edit_rider(e, parent);
        target->node = is_wrapped ? parent : ancestor;
        g_array_unref(target->bodies);
        target->bodies = edit_bodies_within(e, ancestor);
    } else if (holds_only(e, ancestor, target->bodies)) {
        target->node = ancestor;
    } else {
        target->ungrouped = true;
    }
}

edit_target edit_find_target(const editor *e, uint32_t node, bool exact)
{
    const epi_level_rider *rider = edit_rider(e, node);
    uint32_t body = rider && rider->role == EPI_ROLE_SURFACE ? rider->body : edit_body(e, node);
    if (body == EPI_NONE && !rider)
        return (edit_target){node, edit_bodies_within(e, node), false};
    edit_target target = {node, g_array_new(FALSE, FALSE, sizeof(uint32_t)), false};
    if (body == EPI_NONE)
        return target;
    target.node = body_node(e, body);
    if (!exact)
        list_jointed(e, body, target.bodies);
    if (target.bodies->len > 1)
        aim_at_object(e, &target);
    else
        g_array_set_size(target.bodies, 0);
    return target;
}

void edit_clear_target(edit_target *target)
{
    g_clear_pointer(&target->bodies, g_array_unref);
}

// Gives jointed bodies that are loose among others a parent of their own, so that `nearest` sees them alone.
static bool group_object(editor *e, edit_target *target, epi_error *error)
{
    vec origin = vec_of(epi_level_node_at(e->level, target->node)->world.position);
    g_autofree char *name = g_strconcat(edit_name(e, target->node), " Group", NULL);
    target->node = edit_add_node_at(e, ancestor_of_bodies(e, target->bodies), name, origin, error);
    bool ok = target->node != EPI_NONE;
    // A parent precedes its children, which come along with it.
    for (guint i = 0; ok && i < target->bodies->len; i++) {
        uint32_t node = body_node(e, g_array_index(target->bodies, uint32_t, i));
        ok = edit_is_within(e, node, target->node) || epi_document_reparent(e->document, node, target->node, error);
    }
    return ok;
}

// --- Linking ---

static void set_attach(editor *e, uint32_t node, const char *choice)
{
    // Taking the key from the node may lay bare its mesh's.
    epi_key_value inherited;
    epi_document_set_key(e->document, node, EPI_KEY_ATTACH, NULL);
    if (choice || (epi_document_key(e->document, node, EPI_KEY_ATTACH, &inherited, NULL) && inherited.given))
        epi_document_set_choice(e->document, node, EPI_KEY_ATTACH, choice ? choice : "parent");
}

// The node's epi_attach under the target; NULL for none.
static const char *attach_mode(const editor *e, uint32_t node, const edit_target *target)
{
    const char *nearest = target->bodies && target->bodies->len > 0 ? "nearest" : NULL;
    if (target->node == EPI_NONE)
        return NULL;
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    if (body && body->motion == EPI_MOTION_KINEMATIC)
        return nearest ? nearest : "parent";
    g_autoptr(GArray) own_bodies = edit_bodies_within(e, node);
    return own_bodies->len == 0 ? nearest : NULL;
}

// Turns each run of selected instances into a node of their own.
static GArray *nodes_to_link(editor *e)
{
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < items->len; i += MAX(indices->len, 1)) {
        uint32_t node = g_array_index(items, edit_item, i).node;
        if (edit_instance_run(items, i, indices) > 0)
            node = edit_extract_instances(e, node, indices);
        g_array_append_val(nodes, EDIT_NODE(node));
    }
    return nodes;
}

static bool relink(editor *e, const char *label, edit_target *target, epi_error *error)
{
    if (e->selection->len == 0)
        return EPI_FAIL(error, "Select what to link first");
    edit_begin(e, label);
    g_autoptr(GArray) nodes = nodes_to_link(e);
    bool ok = !target->ungrouped || group_object(e, target, error);
    for (guint i = 0; ok && i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, edit_item, i).node;
        const epi_level_rider *rider = edit_rider(e, node);
        bool is_bare_marker = rider && rider->role == EPI_ROLE_MARKER;
        const char *mode = attach_mode(e, node, target);
        ok = epi_document_reparent(e->document, node, target->node, error);
        // An empty node is a marker only while it has the key.
        if (ok)
            set_attach(e, node, !mode && is_bare_marker ? "parent" : mode);
    }
    edit_select(e, (edit_item *)nodes->data, nodes->len, EDIT_REPLACE);
    return edit_finish(e, ok, error);
}

bool edit_link(editor *e, uint32_t node, bool exact, epi_error *error)
{
    if (epi_document_is_instanced(e->document, node))
        return EPI_FAIL(error, "\"%s\" is a set of instances, which nothing can ride; link to what it stands on",
                        edit_name(e, node));
    if (epi_level_subjects(e->level, node) & EPI_ON_COPY)
        return EPI_FAIL(error, "\"%s\" is a copy, which nothing can ride; edit its prefab, or unpack it",
                        edit_name(e, node));
    g_auto(edit_target) target = edit_find_target(e, node, exact);
    return relink(e, "Link", &target, error);
}

bool edit_unlink(editor *e, epi_error *error)
{
    return relink(e, "Unlink", &(edit_target){.node = EPI_NONE}, error);
}

// --- Rides ---

vec edit_anchor(const editor *e, const epi_decor_desc *decor)
{
    epi_kind_desc kind = EPI_KIND_DEFAULTS;
    epi_read_kind(e->world, decor->kind, &kind, sizeof kind);
    return edit_place_point(&decor->transform, kind.anchor);
}

static GArray *selected_decor(const editor *e, guint limit)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    for (guint i = 0; i < e->selection->len && found->len < limit; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        const epi_level_rider *rider = edit_rider(e, item.node);
        if (!rider || rider->role == EPI_ROLE_SURFACE)
            continue;
        uint32_t count = item.instance == EPI_NONE ? rider->count : 1;
        for (uint32_t j = 0; j < count && found->len < limit; j += count / limit + 1) {
            epi_decor decor = edit_decor(e, (edit_item){item.node, item.instance == EPI_NONE ? j : item.instance});
            if (!EPI_IS_NULL(decor))
                g_array_append_val(found, decor);
        }
    }
    return found;
}

static GArray *candidates_of(const editor *e, const edit_target *target)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(epi_body));
    for (guint i = 0; i < target->bodies->len; i++) {
        epi_body id = epi_stage_body(e->stage, g_array_index(target->bodies, uint32_t, i));
        g_array_append_val(ids, id);
    }
    if (ids->len == 0) {
        uint32_t body = edit_body(e, target->node);
        epi_body id = body != EPI_NONE ? epi_stage_body(e->stage, body)
                                       : edit_read_decor(e, edit_decor(e, EDIT_NODE(target->node))).body;
        g_array_append_val(ids, id);
    }
    return ids;
}

// What rides the nearest body gets a new one only when its drag ends. NULL for anything else.
static GArray *choices_in_drag(const editor *e, uint32_t node)
{
    if (!e->open || !edit_rider(e, node) || !edit_rider(e, node)->nearest)
        return NULL;
    const uint32_t parent = epi_document_link_parent(e->document, node);
    g_auto(edit_target) target = {parent, edit_bodies_within(e, parent), false};
    return target.bodies->len > 0 ? candidates_of(e, &target) : NULL;
}

GArray *edit_list_rides(const editor *e, const edit_target *target, guint limit)
{
    g_autoptr(GArray) selected = selected_decor(e, limit);
    g_autoptr(GArray) aimed_at = target ? candidates_of(e, target) : NULL;
    GArray *rides = g_array_new(FALSE, FALSE, sizeof(edit_ride));
    for (guint i = 0; i < selected->len; i++) {
        epi_decor_desc decor = edit_read_decor(e, g_array_index(selected, epi_decor, i));
        g_autoptr(GArray) candidates = aimed_at ? g_array_ref(aimed_at) : choices_in_drag(e, EPI_USER_NODE(decor.user));
        vec anchor = edit_anchor(e, &decor);
        epi_gap gap;
        epi_body_state body;
        epi_status status = candidates ? epi_find_nearest(e->world, VEC_ARRAY(anchor), 1, (epi_body *)candidates->data,
                                                          candidates->len, &gap)
                                       : epi_measure_gap(e->world, decor.body, VEC_ARRAY(anchor), &gap);
        if (status != EPI_OK || !isfinite(gap.distance) ||
            epi_read_body(e->world, gap.body, &body, sizeof body) != EPI_OK)
            continue;
        edit_ride ride = {anchor, vec_of(gap.point), EPI_USER_NODE(body.user)};
        g_array_append_val(rides, ride);
    }
    return rides;
}
