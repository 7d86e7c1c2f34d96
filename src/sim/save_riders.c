// Writes the wreck's riders, each beneath what now carries it, with `nearest` settled, and its phase and rank.
#include "author/tree.h"
#include "gltf/art.h"
#include "gltf/instances.h"
#include "gltf/json.h"
#include "sim/wreck.h"

// The node that a decor must lie beneath.
static uint32_t link_of(const sim_wreck *wreck, const epi_level_rider *rider, const epi_decor_desc *decor)
{
    const sim_id body = sim_id_of(wreck->s, decor->body);
    epi_decor_desc parent;
    if (epi_read_decor(wreck->s->world, &decor->parent, 1, EPI_SPACE_BODY, &parent, sizeof parent) == EPI_OK)
        return epi_stage_is_share(wreck->s->stage, parent.kind) ? wreck->share_nodes[parent.kind.index]
                                                                : sim_wreck_node(wreck, EPI_USER_NODE(parent.user));
    return body != SIM_NO_BODY ? wreck->nodes[body] : sim_wreck_home(wreck, rider->node);
}

// Whether it is where the file had it, beneath a node that has taken it along.
static bool is_undisturbed(const sim_wreck *wreck, const epi_level_rider *rider)
{
    if (rider->nearest)
        return false;
    epi_decor_desc parent;
    if (rider->rider != EPI_NONE)
        return sim_read_instance(wreck->site, rider->rider, 0, &parent);
    const sim_body *body = sim_find(wreck->s, sim_id_in(wreck->site, rider->body));
    return rider->body == EPI_NONE || (body && !body->solid.owns_points);
}

static bool read_survivor(const sim_wreck *wreck, uint32_t rider, uint32_t instance, epi_decor_desc *decor)
{
    return sim_read_instance(wreck->site, rider, instance, decor) && !decor->falling;
}

static bool write_plain(sim_wreck *wreck, uint32_t index, const epi_level_rider *rider)
{
    const uint32_t node = sim_wreck_node(wreck, rider->node);
    epi_decor_desc decor;
    if (!read_survivor(wreck, index, 0, &decor)) {
        g_array_append_vals(wreck->doomed, &node, 1);
        return true;
    }
    if (rider->role == EPI_ROLE_DECOR) {
        epi_document_set_number(wreck->document, node, EPI_KEY_PHASE, decor.phase);
        epi_document_set_number(wreck->document, node, EPI_KEY_RANK, decor.rank);
    }
    if (rider->nearest)
        epi_document_set_choice(wreck->document, node, EPI_KEY_ATTACH, "parent");
    return is_undisturbed(wreck, rider) ||
           sim_wreck_place(wreck, node, link_of(wreck, rider, &decor), &decor.transform);
}

// Its node is already in place.
static bool write_carried(sim_wreck *wreck, uint32_t index, const epi_level_rider *rider)
{
    const uint32_t node = sim_wreck_node(wreck, rider->node);
    const sim_body *body =
        sim_find(wreck->s, sim_id_in(wreck->site, epi_level_node_at(wreck->site->level, rider->node)->body));
    epi_decor_desc marker;
    if (!body || !read_survivor(wreck, index, 0, &marker))
        return true;
    epi_document_set_choice(wreck->document, node, EPI_KEY_ATTACH, "parent");
    const epi_transform world = epi_document_world(wreck->document, node);
    return sim_wreck_place(wreck, node, link_of(wreck, rider, &marker), &world);
}

uint32_t sim_wreck_add_twin(sim_wreck *wreck, uint32_t original, uint32_t mesh, uint32_t parent)
{
    static const char *const EXTENSIONS[] = {"MSFT_lod", "KHR_node_visibility"};
    epi_document *document = wreck->document;
    g_autofree char *name = g_strdup(epi_document_node_name(document, original));
    const uint32_t node = epi_document_add_node(document, parent, name);
    epi_document_set_mesh(document, node, mesh);
    json_auto_t *copy = json_deep_copy(epi_document_item(document, EPI_LIST_NODES, original));
    json_auto_t *extensions = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(EXTENSIONS); i++)
        json_object_set(extensions, EXTENSIONS[i], json_object_get(json_object_get(copy, "extensions"), EXTENSIONS[i]));
    json_t *twin = epi_document_edit(document, EPI_LIST_NODES, node);
    json_object_set(twin, "extras", json_object_get(copy, "extras"));
    if (json_object_size(extensions) > 0)
        json_object_set(twin, "extensions", extensions);
    return node;
}

// For some of a rider's instances.
static uint32_t add_twin(sim_wreck *wreck, const epi_level_rider *rider, uint32_t parent)
{
    const uint32_t node = sim_wreck_add_twin(wreck, sim_wreck_node(wreck, rider->node), rider->model->mesh, parent);
    if (rider->nearest)
        epi_document_set_choice(wreck->document, node, EPI_KEY_ATTACH, "parent");
    return node;
}

typedef struct twin {
    uint32_t node;
    epi_transform world;
} twin;

static bool fit_instance(const twin *group, const epi_decor_desc *decor, epi_instance *instance)
{
    epi_transform local;
    return epi_transform_relative(&group->world, &decor->transform, &local) && epi_instance_place(instance, &local);
}

// The twin stands where the rider's own node would, had it moved with this instance. Seen from there the
// instance has no shear, and nor do those that moved with it.
static bool start_twin(sim_wreck *wreck, const epi_level_rider *rider, const epi_decor_desc *decor,
                       const epi_instance *instance, twin *group)
{
    const epi_transform local = epi_instance_transform(instance);
    epi_transform inverse;
    group->node = add_twin(wreck, rider, link_of(wreck, rider, decor));
    group->world = EPI_TRANSFORM_IDENTITY;
    if (epi_transform_relative(&local, &EPI_TRANSFORM_IDENTITY, &inverse))
        group->world = epi_transform_multiply(&decor->transform, &inverse);
    else
        memcpy(group->world.position, decor->transform.position, sizeof group->world.position);
    return epi_document_set_world(wreck->document, group->node, &group->world, wreck->error);
}

static bool regroup(sim_wreck *wreck, uint32_t index, const epi_level_rider *rider, const epi_instance *instances)
{
    g_autoptr(GHashTable) twins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < rider->count; i++) {
        epi_decor_desc decor;
        if (!read_survivor(wreck, index, i, &decor))
            continue;
        const gpointer carrier = wreck->nodes + MIN(sim_id_of(wreck->s, decor.body), sim_id_limit(wreck->s));
        twin *group = g_hash_table_lookup(twins, carrier);
        epi_instance instance = instances[i];
        if (!group || !fit_instance(group, &decor, &instance)) {
            group = g_new(twin, 1);
            g_hash_table_insert(twins, carrier, group);
            if (!start_twin(wreck, rider, &decor, &instances[i], group))
                return false;
            fit_instance(group, &decor, &instance);
        }
        instance.phase = decor.phase;
        instance.rank = decor.rank;
        instance.row = EPI_NONE;
        epi_document_add_instances(wreck->document, group->node, &instance, 1);
    }
    return true;
}

void sim_wreck_retire(sim_wreck *wreck, uint32_t node)
{
    g_autoptr(GArray) children = epi_document_children(wreck->document, node);
    if (children->len == 0) {
        g_array_append_val(wreck->doomed, node);
        return;
    }
    epi_document_set_mesh(wreck->document, node, EPI_NONE);
    for (epi_key key = EPI_KEY_ATTACH; key <= EPI_KEY_COVER_STATE; key++)
        epi_document_set_key(wreck->document, node, key, NULL);
}

static bool write_instanced(sim_wreck *wreck, uint32_t index, const epi_level_rider *rider)
{
    const uint32_t node = sim_wreck_node(wreck, rider->node);
    uint32_t count;
    const epi_instance *stored = epi_document_instances(wreck->document, node, &count);
    g_autofree epi_instance *instances = g_memdup2(stored, count * sizeof *stored);
    if (!is_undisturbed(wreck, rider)) {
        const bool written = regroup(wreck, index, rider, instances);
        sim_wreck_retire(wreck, node);
        return written;
    }
    epi_decor_desc decor;
    for (uint32_t i = 0; i < count && sim_read_instance(wreck->site, index, i, &decor); i++) {
        if (instances[i].phase == decor.phase && instances[i].rank == decor.rank)
            continue;
        instances[i].phase = decor.phase;
        instances[i].rank = decor.rank;
        epi_document_set_instance(wreck->document, node, i, &instances[i]);
    }
    return true;
}

// A node of its own, with the crown's settings and its own mesh. It sways about the crown's anchor, and must go on
// by its parts however few and small they are.
static bool write_share(sim_wreck *wreck, const epi_decor_desc *share)
{
    const sim *s = wreck->s;
    epi_document *document = wreck->document;
    const epi_level_node *source = epi_level_node_at(wreck->site->level, EPI_USER_NODE(share->user));
    const epi_level_rider *rider = epi_level_rider_at(wreck->site->level, source->rider);
    const uint32_t node = wreck->share_nodes[share->kind.index] = add_twin(wreck, rider, link_of(wreck, rider, share));
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    json_object_del(json_object_get(item, "extensions"), "MSFT_lod");
    epi_json_drop_empty(item, "extensions");
    sim_wreck_copy_keys(wreck, sim_wreck_node(wreck, rider->node), node);
    const epi_mesh *mesh = epi_stage_kind_at(s->stage, share->kind.index)->model->lods[0];
    epi_document_set_mesh(document, node, epi_document_add_mesh(document, mesh, source->name));
    epi_document_set_vector(document, node, EPI_KEY_ANCHOR, rider->kind->anchor);
    epi_document_set_tint(document, node, share->tint);
    epi_document_set_number(document, node, EPI_KEY_DIVIDE, 1);
    epi_document_set_number(document, node, EPI_KEY_PHASE, share->phase);
    epi_document_set_number(document, node, EPI_KEY_RANK, share->rank);
    return epi_document_set_world(document, node, &share->transform, wreck->error);
}

static bool has_appeared(const sim_wreck *wreck, const epi_level_rider *rider)
{
    const sim_id piece = sim_id_in(wreck->site, rider->piece);
    return piece == SIM_NO_BODY || !wreck->s->bodies->pdata[piece] || sim_find(wreck->s, piece);
}

bool sim_wreck_riders(sim_wreck *wreck)
{
    const epi_level *level = wreck->site->level;
    const uint32_t count = epi_level_about(level)->rider_count;
    g_autoptr(GArray) shares = epi_stage_list_shares(wreck->site->stage);
    bool written = true;
    for (guint i = 0; written && i < shares->len; i++) {
        const epi_decor_desc *share = &g_array_index(shares, epi_decor_desc, i);
        written = share->falling || write_share(wreck, share);
    }
    for (uint32_t i = 0; written && i < count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(level, i);
        if (has_appeared(wreck, rider) && (rider->role == EPI_ROLE_DECOR || rider->role == EPI_ROLE_MARKER))
            written = epi_document_is_instanced(wreck->document, sim_wreck_node(wreck, rider->node))
                          ? write_instanced(wreck, i, rider)
                          : write_plain(wreck, i, rider);
    }
    for (uint32_t i = 0; written && i < count; i++)
        if (epi_level_rider_at(level, i)->role == EPI_ROLE_CARRIED)
            written = write_carried(wreck, i, epi_level_rider_at(level, i));
    return written;
}
