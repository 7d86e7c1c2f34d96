// Reads a level's riders: decor, markers, surfaces and carried bodies, and what each one rides.
#include "level/level_data.h"

#include <math.h>

static void describe_levels(const epi_level_model *model, epi_kind_desc *desc)
{
    desc->lod_count = model->lod_count;
    memcpy(desc->lod_sizes, model->lod_sizes, sizeof desc->lod_sizes);
}

// The anchor comes from the finest level alone, and the bounds hold them all.
static void describe_model(const epi_level_model *model, epi_kind_desc *desc)
{
    const epi_mesh *finest = model->lods[0];
    desc->has_anchor = true;
    for (int i = 0; i < 3; i++) {
        desc->anchor[i] = CLAMP(0, finest->min[i], finest->max[i]);
        desc->bounds.min[i] = finest->min[i];
        desc->bounds.max[i] = finest->max[i];
        for (uint32_t lod = 1; lod < model->lod_count; lod++) {
            desc->bounds.min[i] = fminf(desc->bounds.min[i], model->lods[lod]->min[i]);
            desc->bounds.max[i] = fmaxf(desc->bounds.max[i], model->lods[lod]->max[i]);
        }
    }
    describe_levels(model, desc);
}

void epi_describe_kind(epi_level_role role, const epi_level_model *model, epi_kind_data *kind)
{
    const epi_kind_desc defaults = EPI_KIND_DEFAULTS;
    memset(kind, 0, sizeof *kind);
    kind->desc.size = defaults.size;
    kind->desc.reach = defaults.reach;
    kind->desc.thinning = defaults.thinning;
    kind->desc.lod_count = defaults.lod_count;
    kind->desc.marker = !model;
    kind->role = role;
    kind->model = model;
    if (model)
        describe_model(model, &kind->desc);
}

GBytes *epi_intern_kind(epi_level *level, const epi_kind_data *kind)
{
    g_autoptr(GBytes) key = g_bytes_new(kind, sizeof *kind);
    GBytes *known = g_hash_table_lookup(level->kinds, key);
    if (!known)
        g_hash_table_add(level->kinds, known = g_bytes_ref(key));
    return known;
}

// A kind's bytes are its key, so it is taken out while they change. They stay where they are, since riders point to
// them.
void epi_update_kind_levels(epi_level *level)
{
    g_autoptr(GList) keys = g_hash_table_get_keys(level->kinds);
    g_hash_table_steal_all(level->kinds);
    for (GList *key = keys; key; key = key->next) {
        epi_kind_data *kind = (epi_kind_data *)g_bytes_get_data(key->data, NULL);
        if (kind->model)
            describe_levels(kind->model, &kind->desc);
        g_hash_table_add(level->kinds, key->data);
    }
}

GBytes *epi_find_kind(epi_build *build, const epi_settings *settings, const epi_rider_data *data)
{
    const epi_level_rider *rider = &data->rider;
    epi_kind_data kind;
    epi_describe_kind(rider->role, rider->model, &kind);
    if (rider->role != EPI_ROLE_SURFACE) {
        kind.desc.reach = epi_setting(settings, EPI_KEY_REACH);
        kind.desc.orphan = epi_setting_whole(settings, EPI_KEY_ORPHAN);
    }
    if (rider->role == EPI_ROLE_DECOR) {
        kind.desc.view_distance = epi_setting(settings, EPI_KEY_VIEW_DISTANCE);
        if (settings->of[EPI_KEY_DIVIDE].given)
            kind.division = epi_setting_whole(settings, EPI_KEY_DIVIDE) ? EPI_DIVIDE_ALWAYS : EPI_DIVIDE_NEVER;
    }
    if (rider->model) {
        kind.desc.sway = epi_setting(settings, EPI_KEY_SWAY);
        if (data->chose_anchor)
            memcpy(kind.desc.anchor, settings->of[EPI_KEY_ANCHOR].vector, sizeof kind.desc.anchor);
        else if (epi_mesh_is_quantized(build->level->document, rider->model->mesh))
            epi_find_foot(build, data, kind.desc.anchor); // quantising moves the origin to a corner or the centre
    }
    return epi_intern_kind(build->level, &kind);
}

// It rides what `on` says that its children ride.
static uint32_t add_rider(epi_build *build, const epi_visit *visit, epi_level_role role, const epi_node_data *on)
{
    epi_level *level = build->level;
    const epi_settings *settings = &visit->settings;
    bool is_drawn = role == EPI_ROLE_DECOR || role == EPI_ROLE_SURFACE;
    epi_rider_data data = {
        .rider = {.node = visit->reader.index,
                  .role = role,
                  .model = is_drawn ? visit->model : NULL,
                  .count = 1,
                  .body = on->ridden == EPI_NONE ? on->node.body : EPI_NONE,
                  .rider = on->ridden,
                  .piece = visit->data->piece,
                  .hidden = visit->data->hidden || epi_document_is_concealed(level->document, visit->reader.index),
                  .transform = visit->data->node.world},
        .scope = visit->parent->scope,
        .phase = settings->of[EPI_KEY_PHASE].given ? epi_setting(settings, EPI_KEY_PHASE) : -1,
        .rank = settings->of[EPI_KEY_RANK].given ? epi_setting(settings, EPI_KEY_RANK) : -1,
        .seed_node = visit->reader.index,
        .chose_link = settings->of[EPI_KEY_ATTACH].given,
        .chose_anchor = settings->of[EPI_KEY_ANCHOR].given};
    epi_level_rider *rider = &data.rider;
    rider->nearest = on == visit->parent && epi_setting_whole(settings, EPI_KEY_ATTACH) == EPI_ATTACH_NEAREST;
    const epi_key_value *tint = &settings->of[EPI_KEY_TINT];
    for (int i = 0; i < 3; i++)
        data.tint[i] = tint->given ? (uint8_t)lroundf(tint->vector[i] * 255) : 255;
    epi_instance_set *instances = epi_document_slot(level->document, EPI_LIST_NODES, rider->node)->instances;
    if (instances && role == EPI_ROLE_DECOR) {
        data.instances = g_rc_box_acquire(instances);
        rider->count = instances->count;
        g_array_append_val(level->instanced, level->riders->len);
    }
    if (role == EPI_ROLE_CARRIED) // the body follows its marker exactly, so that has no scale
        rider->transform = epi_transform_of_pose(&epi_level_body_at(level, visit->data->node.body)->pose);
    data.world = rider->transform;
    data.kind = epi_find_kind(build, settings, &data);
    rider->kind = g_bytes_get_data(data.kind, NULL);
    if (rider->body != EPI_NONE)
        rider->transform = epi_transform_in_pose(&epi_level_body_at(level, rider->body)->pose, &data.world);
    if (rider->rider != EPI_NONE)
        epi_rider_data_at(level, rider->rider)->is_ridden = true;
    g_array_append_val(level->riders, data);
    return level->riders->len - 1;
}

static bool is_surface(const epi_visit *visit)
{
    if (visit->data->subjects & (EPI_ON_BODY | EPI_ON_COLLIDER))
        return true;
    if (!epi_setting_whole(&visit->settings, EPI_KEY_SURFACE))
        return false;
    if (visit->data->node.body == EPI_NONE)
        epi_reader_warn(&visit->reader, NULL, "epi_surface does nothing, since there is no body above it");
    return visit->data->node.body != EPI_NONE;
}

void epi_visit_rider(epi_build *build, epi_visit *visit)
{
    epi_level *level = build->level;
    epi_node_data *node = visit->data;
    const json_t *item = visit->reader.item;
    bool attached = visit->settings.of[EPI_KEY_ATTACH].given;
    bool is_physical = node->subjects & (EPI_ON_BODY | EPI_ON_COLLIDER);
    bool is_instanced = epi_document_is_instanced(level->document, visit->reader.index);
    if (attached && (node->subjects & EPI_ON_KINEMATIC)) {
        epi_body_data_at(level, node->node.body)->body.rider = add_rider(build, visit, EPI_ROLE_CARRIED, visit->parent);
        node->has_carried = true;
    }
    if (!json_object_get(item, "mesh") && epi_json_extension(item, EPI_INSTANCING))
        epi_reader_warn(&visit->reader, NULL,
                        "it has instances but no mesh, so they are left out; put them on the node with the mesh");
    if (node->subjects & EPI_ON_BODY)
        node->ridden = EPI_NONE;
    if (visit->model && is_surface(visit)) {
        if (is_instanced)
            epi_reader_fail(&visit->reader, "a body's surface cannot have instances (" EPI_INSTANCING
                                            "); put them on a child node, where they are decor. In Blender, "
                                            "export with GPU Instances off");
        node->ridden = EPI_NONE;
        node->subjects |= EPI_ON_SURFACE;
        node->node.rider = add_rider(build, visit, EPI_ROLE_SURFACE, node);
    } else if (visit->model && visit->settings.of[EPI_KEY_COVER].given && level->top != EPI_NONE) {
        node->subjects |= EPI_ON_COVER;
        epi_reader_warn(&visit->reader, NULL,
                        "cover does not grow in a prefab; scatter or paint the plants on it instead");
    } else if (visit->model && visit->settings.of[EPI_KEY_COVER].given) {
        epi_visit_cover(build, visit);
    } else if (visit->model) {
        if (visit->parent->subjects & EPI_ON_COVER)
            epi_reader_warn(&visit->reader, NULL,
                            "it stays one decor, though its parent is cover; to grow both, join them into one mesh");
        node->subjects |= EPI_ON_DECOR;
        node->node.rider = add_rider(build, visit, EPI_ROLE_DECOR, visit->parent);
        node->ridden = is_instanced ? node->ridden : node->node.rider;
    } else if (json_object_get(item, "camera") || epi_json_extension(item, "KHR_lights_punctual") ||
               (attached && !is_physical && !json_object_get(item, "mesh"))) {
        node->subjects |= EPI_ON_MARKER;
        node->node.rider = add_rider(build, visit, EPI_ROLE_MARKER, is_physical ? node : visit->parent);
        node->ridden = is_physical ? node->ridden : node->node.rider;
    }
}

// --- After the walk ---

void epi_take_prefab_kinds(epi_build *build)
{
    for (uint32_t i = 0; i < build->level->riders->len; i++) {
        epi_rider_data *data = epi_rider_data_at(build->level, i);
        const epi_rider_data *pattern = epi_rider_data_at(build->extract->prefab, i);
        data->rider.kind = pattern->rider.kind;
        data->kind = pattern->kind;
        data->kind_on_surface = pattern->kind_on_surface;
        data->phase = pattern->phase;
        data->seed_node = pattern->seed_node;
    }
    for (uint32_t i = 0; i < build->level->bodies->len; i++)
        epi_body_data_at(build->level, i)->swaying_surface =
            epi_body_data_at(build->extract->prefab, i)->swaying_surface;
}

static bool is_static(const epi_level_rider *rider)
{
    return rider->body == EPI_NONE && rider->rider == EPI_NONE;
}

static void check_group(const epi_reader *at, epi_level *level, const epi_rider_data *data)
{
    epi_node_data *group = epi_node_data_at(level, data->scope);
    if (!group->has_moving || group->warned || epi_node_data_at(level, data->rider.node)->has_moving)
        return;
    group->warned = true;
    epi_reader_warn(at, NULL,
                    "this decor is static, though its group has moving bodies; set epi_attach to nearest to make it "
                    "ride one, or to parent if it should stay");
}

void epi_finish_riders(epi_build *build)
{
    epi_level *level = build->level;
    g_autofree uint32_t *solid_before = g_new0(uint32_t, level->bodies->len + 1);
    for (uint32_t i = 0; i < level->bodies->len; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        solid_before[i + 1] = solid_before[i] + (body->collider_count > 0 && body->piece == EPI_NONE);
    }
    g_autofree bool *searched = g_new0(bool, level->info.node_count + 1);
    for (uint32_t i = 0; i < level->riders->len && epi_reader_ok(&build->reader); i++) {
        const epi_rider_data *data = epi_rider_data_at(level, i);
        const epi_level_rider *rider = &data->rider;
        epi_reader at = epi_reader_at(&build->reader, EPI_LIST_NODES, rider->node);
        if (rider->role == EPI_ROLE_DECOR && is_static(rider) && !data->chose_link && data->scope != EPI_NONE)
            check_group(&at, level, data);
        if (!rider->nearest)
            continue;
        epi_range range = epi_bodies_within(level, data->scope);
        bool *once = &searched[MIN(data->scope, level->info.node_count)];
        if (!*once || epi_may_carry(level, data))
            epi_build_search(build, &at, range.count);
        *once = true;
        if (is_static(rider) && solid_before[range.first + range.count] == solid_before[range.first])
            epi_reader_warn(&at, NULL, "epi_attach is nearest, but there is no body %s, so it stays static",
                            data->scope == EPI_NONE ? "in the level" : "at or below its parent");
    }
}
