// Writes the wreck's bodies and joints. What survives keeps its node, so all that the document holds
// besides is saved too. Bodies are lifted out of each other, since those that they lay in may have moved
// or broken.
#include "sim/save.h"

#include "author/rig.h"
#include "author/save.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "gltf/json.h"
#include "sim/wreck.h"

uint32_t sim_wreck_home(const sim_wreck *wreck, uint32_t node)
{
    const epi_level *level = wreck->site->level;
    uint32_t home = epi_level_link_parent(level, node);
    for (uint32_t above = home; above != EPI_NONE; above = epi_level_node_at(level, above)->parent) {
        const epi_level_node *ancestor = epi_level_node_at(level, above);
        if (ancestor->body != EPI_NONE || ancestor->rider != EPI_NONE)
            home = epi_level_link_parent(level, above);
    }
    return sim_wreck_node(wreck, home);
}

bool sim_wreck_place(sim_wreck *wreck, uint32_t node, uint32_t parent, const epi_transform *world)
{
    const bool stays = epi_document_link_parent(wreck->document, node) == parent;
    return (stays || epi_document_reparent(wreck->document, node, parent, wreck->error)) &&
           epi_document_set_world(wreck->document, node, world, wreck->error);
}

void sim_wreck_copy_keys(sim_wreck *wreck, uint32_t from, uint32_t to)
{
    const json_t *node = epi_document_item(wreck->document, EPI_LIST_NODES, from);
    const json_t *mesh =
        epi_document_item(wreck->document, EPI_LIST_MESHES, epi_json_whole(json_object_get(node, "mesh")));
    json_auto_t *own = json_deep_copy(json_object_get(node, "extras"));
    json_auto_t *inherited = json_deep_copy(json_object_get(mesh, "extras"));
    json_t *item = epi_document_edit(wreck->document, EPI_LIST_NODES, to), *extras = epi_json_open(item, "extras");
    json_object_update_missing(extras, own);
    json_object_update_missing(extras, inherited);
    json_object_del(extras, "MSFT_screencoverage");
    epi_json_drop_empty(item, "extras");
}

// From the node's mesh too, where it would come back from.
static void erase_key(epi_document *document, uint32_t node, epi_key key)
{
    epi_key_value value = {0};
    if (epi_document_key(document, node, key, &value, NULL) && value.given)
        epi_document_set_key(document, node, key, NULL);
    if (!epi_document_key(document, node, key, &value, NULL) || !value.given)
        return;
    const json_t *mesh = json_object_get(epi_document_item(document, EPI_LIST_NODES, node), "mesh");
    json_t *item = epi_document_edit(document, EPI_LIST_MESHES, (uint32_t)json_number_value(mesh));
    json_object_del(json_object_get(item, "extras"), epi_key_about(key)->name);
}

static void write_state(const sim_wreck *wreck, const sim_body *body)
{
    sim_body_info info;
    sim_read_body(wreck->s, body->id, &info);
    const uint32_t node = wreck->nodes[body->id];
    epi_level_body saved = *body->source;
    saved.pose = info.pose;
    saved.break_mode = body->is_rubble ? EPI_BREAK_CHIP : sim_break_mode(body);
    saved.asleep = info.asleep && body->motion == EPI_MOTION_DYNAMIC;
    for (int i = 0; i < 3; i++) {
        saved.velocity[i] = body->carrier == SIM_NO_BODY ? info.velocity[i] : 0;
        saved.spin[i] = body->carrier == SIM_NO_BODY ? info.spin[i] : 0;
    }
    saved.motion = body->motion;
    if (body->solid.owns_points) {
        const epi_key_info *range = epi_key_about(EPI_KEY_MASS);
        saved.has_center = saved.has_inertia = false;
        saved.has_mass = body->cut_from != SIM_NO_BODY || body->source->has_mass || body->motion != EPI_MOTION_STATIC;
        saved.mass = body->motion == EPI_MOTION_STATIC ? (float)CLAMP(info.mass, range->min, range->max) : info.mass;
    }
    epi_document_set_body(wreck->document, node, &saved);
    epi_document_set_key(wreck->document, node, EPI_KEY_ASLEEP, &(epi_key_value){.given = saved.asleep, .number = 1});
}

static bool move_level_body(sim_wreck *wreck, const sim_body *body)
{
    const epi_level_body *source = body->source;
    const epi_pose pose = sim_body_pose(body);
    const epi_transform frame = epi_transform_of_pose(&pose);
    const epi_transform *was = &epi_level_node_at(wreck->site->level, source->node)->world;
    const epi_transform scale = epi_transform_in_pose(&source->pose, was),
                        world = epi_transform_multiply(&frame, &scale);
    const uint32_t home = sim_wreck_home(wreck, source->node);
    const uint32_t node = wreck->nodes[body->id], parent = epi_level_link_parent(wreck->site->level, source->node);
    const bool untouched = body->motion == EPI_MOTION_STATIC && sim_wreck_node(wreck, parent) == home;
    if (!untouched && !sim_wreck_place(wreck, node, home, &world))
        return false;
    if (sim_id_in(body->site, source->piece) == body->id) {
        erase_key(wreck->document, node, EPI_KEY_PIECE);
        epi_document_set_visible(wreck->document, node, true);
    }
    if (body->motion != EPI_MOTION_STATIC)
        write_state(wreck, body);
    return true;
}

// To a new surface, from its body.
static void hand_down_keys(epi_document *document, uint32_t surface)
{
    static const epi_key KEYS[] = {EPI_KEY_SWAY, EPI_KEY_PHASE, EPI_KEY_LOD, EPI_KEY_VERTEX_COLORS};
    const uint32_t body = epi_document_parent(document, surface);
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        epi_key_value value;
        epi_document_key(document, body, KEYS[i], &value, NULL);
        epi_document_set_key(document, surface, KEYS[i], &value);
        epi_document_set_key(document, body, KEYS[i], NULL);
    }
}

// A mesh on a node with neither motion nor a collider of its own would be decor, or have a collider fitted to it.
// One beside epi_collider would have that in place of the colliders that are written.
static void add_surface(const sim_wreck *wreck, uint32_t node, const sim_body *body)
{
    epi_document *document = wreck->document;
    static const char *const FITTINGS[] = {
        [EPI_FITTED_HULL] = "hull", [EPI_FITTED_HULLS] = "fit", [EPI_FITTED_MESH] = "mesh"};
    if (body->solid.fitting)
        epi_document_set_choice(document, node, EPI_KEY_COLLIDER, FITTINGS[body->solid.fitting]);
    if (body->solid.fitting || !epi_json_extension(epi_document_item(document, EPI_LIST_NODES, node), EPI_PHYSICS)) {
        node = epi_document_add_node(document, node, "Surface");
        hand_down_keys(document, node);
        epi_document_set_number(document, node, EPI_KEY_SURFACE, 1);
    }
    epi_document_set_mesh(document, node, epi_document_add_mesh(document, body->solid.surface, body->name));
    epi_decor_desc drawn;
    if (epi_read_decor(wreck->s->world, &body->surface, 1, EPI_SPACE_BODY, &drawn, sizeof drawn) == EPI_OK)
        epi_document_set_tint(document, node, drawn.tint);
}

// Of a body that lives on in a new shape. Its keys for a mesh are written anew, or not at all.
static void keep_extras(sim_wreck *wreck, uint32_t from, uint32_t to)
{
    static const epi_key DROPPED[] = {EPI_KEY_BODY,   EPI_KEY_SURFACE, EPI_KEY_TINT,
                                      EPI_KEY_ANCHOR, EPI_KEY_PIECE,   EPI_KEY_JOINT};
    sim_wreck_copy_keys(wreck, from, to);
    for (size_t i = 0; i < G_N_ELEMENTS(DROPPED); i++)
        epi_document_set_key(wreck->document, to, DROPPED[i], NULL);
}

static bool add_piece(sim_wreck *wreck, const sim_body *body)
{
    epi_document *document = wreck->document;
    const uint32_t node = epi_document_add_node(document, sim_wreck_home(wreck, body->source->node), body->name);
    const epi_pose pose = sim_body_pose(body);
    const epi_transform world = epi_transform_of_pose(&pose);
    wreck->nodes[body->id] = node;
    if (!epi_document_set_world(document, node, &world, wreck->error))
        return false;
    if (body->cut_from == SIM_NO_BODY)
        keep_extras(wreck, sim_wreck_node(wreck, body->source->node), node);
    write_state(wreck, body);
    for (uint32_t i = 0; i < body->solid.count; i++) {
        epi_level_collider collider = *epi_level_collider_at(wreck->site->level, body->solid.sources[i]);
        collider.part = &body->solid.parts[i];
        epi_document_add_collider(document, node, &collider);
    }
    // With neither motion nor epi_break, each of its colliders would be a body of its own.
    if (body->motion == EPI_MOTION_STATIC && sim_break_mode(body) == EPI_BREAK_NONE)
        epi_document_set_choice(document, node, EPI_KEY_BODY, "static");
    if (body->solid.surface)
        add_surface(wreck, node, body);
    return true;
}

static bool write_bodies(sim_wreck *wreck)
{
    const sim_site *site = wreck->site;
    for (uint32_t i = 0; i < epi_level_about(site->level)->body_count; i++) {
        const sim_id id = sim_id_in(site, i);
        const sim_body *body = sim_find(wreck->s, id);
        wreck->nodes[id] = sim_wreck_node(wreck, epi_level_body_at(site->level, i)->node);
        const bool is_reshaped = body && body->solid.owns_points;
        if (is_reshaped || !wreck->s->bodies->pdata[id])
            g_array_append_val(wreck->doomed, wreck->nodes[id]);
        if (body && !(is_reshaped ? add_piece(wreck, body) : move_level_body(wreck, body)))
            return false;
    }
    for (guint i = 0; i < site->pieces->len; i++) {
        const sim_body *piece = sim_find(wreck->s, g_array_index(site->pieces, sim_id, i));
        if (piece && !add_piece(wreck, piece))
            return false;
    }
    return true;
}

// An authored piece that has not appeared is still there if the body that it would come from is.
static bool will_exist(const sim *s, sim_id id)
{
    while (id != SIM_NO_BODY && s->bodies->pdata[id] && !sim_find(s, id)) {
        const sim_body *body = s->bodies->pdata[id],
                       *piece = s->bodies->pdata[sim_id_in(body->site, body->source->piece)];
        const uint32_t above = epi_level_node_at(body->site->level, piece->source->node)->parent;
        id = sim_id_in(body->site, epi_level_node_at(body->site->level, above)->body);
    }
    return id == SIM_NO_BODY || s->bodies->pdata[id];
}

static const char *const FRAME_NAMES[2] = {"Joint", "Joint end"};

// One that an earlier save added, and that holds nothing but its place.
static void drop_old_frame(sim_wreck *wreck, uint32_t node, int end)
{
    static const char *const PLAIN[] = {"name", "translation", "rotation", "scale"};
    const json_t *item = epi_document_item(wreck->document, EPI_LIST_NODES, node);
    size_t members = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(PLAIN); i++)
        members += json_object_get(item, PLAIN[i]) != NULL;
    if (members == json_object_size(item) &&
        g_str_equal(epi_document_node_name(wreck->document, node), FRAME_NAMES[end]))
        g_array_append_val(wreck->doomed, node);
}

static uint32_t add_frame(sim_wreck *wreck, const sim_joint *joint, int end)
{
    const uint32_t owner = joint->bodies[end] == SIM_NO_BODY ? EPI_NONE : wreck->nodes[joint->bodies[end]];
    const epi_transform placed = epi_document_world(wreck->document, owner);
    const epi_pose pose = epi_transform_to_pose(&placed);
    const epi_transform body = epi_transform_of_pose(&pose), local = epi_transform_of_pose(&joint->frames[end]);
    const epi_transform world = epi_transform_multiply(&body, &local);
    const uint32_t node = epi_document_add_node(wreck->document, owner, FRAME_NAMES[end]);
    return epi_document_set_world(wreck->document, node, &world, wreck->error) ? node : EPI_NONE;
}

// Every joint is written anew and in full: epi_joint would take a bent leaf's pose as its rest pose.
static bool write_joints(sim_wreck *wreck)
{
    const sim *s = wreck->s;
    const sim_site *site = wreck->site;
    const uint32_t count = epi_level_about(site->level)->joint_count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t node = sim_wreck_node(wreck, site->joints[i].source->node);
        const json_t *rig = epi_json_extension(epi_document_item(wreck->document, EPI_LIST_NODES, node), EPI_PHYSICS);
        const uint32_t other = epi_json_whole(json_object_get(json_object_get(rig, "joint"), "connectedNode"));
        epi_document_set_joint(wreck->document, node, EPI_NONE, NULL);
        erase_key(wreck->document, node, EPI_KEY_JOINT);
        erase_key(wreck->document, node, EPI_KEY_STIFFNESS);
        erase_key(wreck->document, node, EPI_KEY_DAMPING);
        if (!(epi_level_subjects(site->level, site->joints[i].source->node) &
              (EPI_ON_DECOR | EPI_ON_MARKER | EPI_ON_KINEMATIC)))
            epi_document_set_key(wreck->document, node, EPI_KEY_REACH, NULL);
        drop_old_frame(wreck, node, 0);
        drop_old_frame(wreck, other, 1);
    }
    for (uint32_t i = 0; i < count; i++) {
        const sim_joint *joint = &site->joints[i];
        if (joint->dropped || joint->bodies[0] == joint->bodies[1] || !will_exist(s, joint->bodies[0]) ||
            !will_exist(s, joint->bodies[1]))
            continue;
        const uint32_t first = add_frame(wreck, joint, 0), second = add_frame(wreck, joint, 1);
        if (first == EPI_NONE || second == EPI_NONE)
            return false;
        epi_document_set_joint(wreck->document, first, second, joint->source);
    }
    return true;
}

bool sim_wreck_site(sim_wreck *wreck)
{
    return write_bodies(wreck) && write_joints(wreck) && sim_wreck_riders(wreck);
}

// The limits on colliders and links are found only by making one.
static bool makes_a_level(epi_document *document, const char *path, epi_error *error)
{
    epi_error why;
    g_autoptr(epi_level) level = epi_document_level(document, &why);
    return level || EPI_FAIL(error, "%s: not saved, since it could not be loaded again: %s", path, why.message);
}

bool sim_save(const sim *s, const char *path, epi_error *error)
{
    g_autofree uint32_t *nodes = g_new(uint32_t, sim_id_limit(s));
    g_autofree uint32_t *share_nodes = g_new0(uint32_t, epi_stage_kind_limit(s->stage) + 1);
    g_autoptr(GArray) doomed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    sim_wreck wreck = {s, &s->own, NULL, EPI_NONE, epi_level_document(s->level), nodes, doomed, error, share_nodes};
    epi_document_begin_change(wreck.document);
    epi_level_spell_out(s->level);
    const bool edited = sim_wreck_copies(&wreck) && sim_wreck_site(&wreck) && sim_wreck_cover(&wreck);
    for (guint i = 0; edited && i < doomed->len; i++)
        if (epi_document_item(wreck.document, EPI_LIST_NODES, g_array_index(doomed, uint32_t, i)))
            epi_document_delete(wreck.document, g_array_index(doomed, uint32_t, i));
    epi_change *change = epi_document_end_change(wreck.document);
    const bool saved =
        edited && makes_a_level(wreck.document, path, error) && epi_document_save(wreck.document, path, error);
    if (change) {
        epi_document_toggle_change(wreck.document, change);
        epi_change_free(change);
    }
    return saved;
}
