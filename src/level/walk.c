// Makes a level from a document, in one walk down its scene.
#include "gltf/accessor.h"
#include "level/cover.h"
#include "level/prefabs.h"

#include <cglm/cglm.h>

typedef struct mesh_keys {
    epi_settings settings;
    uint64_t given;
    unsigned subjects; // of all the nodes that use the mesh
} mesh_keys;

typedef struct walk {
    epi_build build;
    epi_node_data scene; // the parent of the roots
    epi_settings defaults;
    GPtrArray *mesh_settings; // of mesh_keys, read when a mesh is first used
} walk;

bool epi_build_search(epi_build *build, const epi_reader *at, size_t steps)
{
    build->searched += steps;
    return build->searched <= EPI_MAX_SEARCH ||
           EPI_REFUSE(at,
                      "links, joints and colliders have by now looked through more than the limit of %u bodies and "
                      "triangles; use smaller groups, and share meshes at the same scale",
                      EPI_MAX_SEARCH);
}

bool epi_is_in_range(const epi_transform *transform)
{
    bool sound = true;
    for (int i = 0; i < 9; i++)
        sound &=
            fabsf(transform->basis[i]) <= (float)EPI_MAX_NUMBER && fabs(transform->position[i % 3]) <= EPI_MAX_NUMBER;
    return sound;
}

epi_pose epi_node_pose(const json_t *item, const epi_transform *world)
{
    const json_t *scale = json_object_get(item, "matrix") ? NULL : json_object_get(item, "scale");
    epi_transform unmirrored = *world;
    for (size_t axis = 0; axis < 3; axis++)
        if (json_number_value(json_array_get(scale, axis)) < 0)
            glm_vec3_negate(&unmirrored.basis[3 * axis]);
    return epi_transform_to_pose(&unmirrored);
}

static void warn_of_misplaced_keys(const epi_reader *reader, const epi_settings *settings, uint64_t keys,
                                   unsigned subjects)
{
    static const struct {
        unsigned subjects;
        const char *words;
    } targets[] = {{EPI_ON_SCENE, "the scene"},
                   {EPI_ON_JOINT | EPI_ON_DECOR, "decor, a marker, a carried body or a joint"},
                   {EPI_ON_KINEMATIC, "decor, a marker or a kinematic body"},
                   {EPI_ON_DECOR, "decor, which is a node with a mesh that is not a body's"},
                   {EPI_ON_COVER, "a mesh node with epi_cover"},
                   {EPI_ON_BODY, "a body (see epi_body)"},
                   {EPI_ON_JOINT, "a body with epi_joint"},
                   {EPI_ON_BODY_CHILD, "a node beneath a body"},
                   {EPI_ON_EMPTY, "an empty node"},
                   {0, "a node"}};
    for (epi_key key = 0; keys >> key; key++) {
        const epi_key_info *info = epi_key_about(key);
        bool is_off = (info->type == EPI_KEY_TYPE_BOOLEAN || key == EPI_KEY_BREAK) && settings->of[key].number == 0;
        if (!(keys >> key & 1) || (info->subjects & subjects) || is_off)
            continue;
        size_t target = 0;
        while ((targets[target].subjects & info->subjects) != targets[target].subjects)
            target++;
        epi_reader_warn(reader, NULL, "%s does not apply here, and does nothing; it is for %s", info->name,
                        targets[target].words);
    }
}

static const epi_settings *settings_of_mesh(walk *state, uint32_t mesh)
{
    if (mesh == EPI_NONE)
        return &state->defaults;
    if (!state->mesh_settings->pdata[mesh]) {
        epi_reader reader = epi_reader_at(&state->build.reader, EPI_LIST_MESHES, mesh);
        if (!json_object_get(reader.item, "extras"))
            return &state->defaults;
        mesh_keys *keys = state->mesh_settings->pdata[mesh] = g_new0(mesh_keys, 1);
        keys->settings = state->defaults;
        keys->given = epi_read_settings(&reader, &keys->settings);
    }
    return &((mesh_keys *)state->mesh_settings->pdata[mesh])->settings;
}

// A mesh may serve a body and decor alike, so its key is misplaced only if it applies to none of its nodes.
static void check_mesh_keys(const walk *state)
{
    for (uint32_t i = 0; i < state->mesh_settings->len; i++) {
        const mesh_keys *keys = state->mesh_settings->pdata[i];
        epi_reader mesh = epi_reader_at(&state->build.reader, EPI_LIST_MESHES, i);
        if (keys && keys->subjects)
            warn_of_misplaced_keys(&mesh, &keys->settings, keys->given, keys->subjects);
    }
}

// glTF ignores the transform of a skinned mesh's node. In its rest pose, the mesh is where its first joint puts it.
static void follow_skin(epi_build *build, const epi_reader *node, epi_transform *world)
{
    epi_reader skin = epi_reader_at(node, EPI_LIST_SKINS, epi_json_whole(json_object_get(node->item, "skin")));
    const json_t *joints = json_object_get(skin.item, "joints");
    bool whole = json_array_size(joints) > 0;
    for (size_t i = 0; whole && i < json_array_size(joints); i++) // a skin goes with any joint that is deleted
        whole = epi_document_item(node->document, EPI_LIST_NODES, epi_json_whole(json_array_get(joints, i)));
    epi_accessor binds;
    if (!whole || !epi_build_search(build, node, json_array_size(joints)) ||
        !epi_open_attribute(&skin, skin.item, "inverseBindMatrices", 16, 16, &binds))
        return;
    float bind[16] = {1, [5] = 1, [10] = 1, [15] = 1};
    if (binds.count && !epi_accessor_floats(&binds, 0, bind))
        epi_reader_fail(&skin, "its first inverse bind matrix holds a number that is NaN, infinite or too large");
    *world = (epi_transform){.position = {bind[12], bind[13], bind[14]}};
    for (int i = 0; i < 9; i++)
        world->basis[i] = bind[i / 3 * 4 + i % 3];
    for (uint32_t at = epi_json_whole(json_array_get(joints, 0)); at != EPI_NONE && epi_build_search(build, node, 10);
         at = epi_document_parent(node->document, at)) {
        epi_transform local = epi_document_local(node->document, at);
        *world = epi_transform_multiply(&local, world);
    }
    const epi_transform top = epi_document_world(node->document, build->extract->top), in_scene = *world;
    if (build->extract->top != EPI_NONE && epi_transform_relative(&top, &in_scene, world))
        *world = epi_transform_multiply(&build->extract->transform, world);
}

static bool inherit(epi_build *build, epi_visit *visit)
{
    epi_node_data *data = visit->data;
    const epi_node_data *parent = visit->parent;
    const bool is_top = visit->reader.index == build->extract->top;
    epi_transform local = is_top ? build->extract->transform : epi_read_node_transform(&visit->reader);
    data->node.world = data->frame = epi_transform_multiply(&parent->frame, &local);
    if (visit->model)
        follow_skin(build, &visit->reader, &data->node.world);
    if (!epi_is_in_range(&data->frame) || !epi_is_in_range(&data->node.world))
        return EPI_REFUSE(&visit->reader, "with its parents', its position or scale is beyond the limit of %g",
                          EPI_MAX_NUMBER);
    data->node.used = true;
    data->node.body = parent->node.body;
    data->owner = parent->owner;
    data->ridden = parent->ridden;
    data->piece = parent->piece;
    data->scope = epi_setting_whole(&visit->settings, EPI_KEY_SHEAR) ? parent->scope : visit->reader.index;
    data->first_body = build->level->bodies->len;
    data->first_rider = build->level->riders->len;
    const json_t *visibility = epi_json_extension(visit->reader.item, "KHR_node_visibility");
    // A prefab is hidden only for programs that know no prefabs.
    data->hidden = !is_top && (parent->hidden || !epi_field_boolean(&visit->reader, visibility, "visible", true));
    data->subjects |= (parent->node.body != EPI_NONE ? EPI_ON_BODY_CHILD : 0) | (visit->model ? EPI_ON_MESH : 0);
    return epi_reader_ok(&visit->reader);
}

static void visit_node(walk *state, uint32_t index)
{
    epi_build *build = &state->build;
    epi_visit visit;
    visit.reader = epi_reader_at(&build->reader, EPI_LIST_NODES, index);
    visit.data = epi_node_data_at(build->level, index);
    uint32_t parent = visit.data->node.parent;
    visit.parent = parent == EPI_NONE ? &state->scene : epi_node_data_at(build->level, parent);
    if (!visit.parent->node.used || visit.data->is_lod || (visit.parent->subjects & EPI_ON_COPY))
        return;
    uint32_t mesh = epi_field_index(&visit.reader, visit.reader.item, "mesh", EPI_LIST_MESHES);
    visit.settings = *settings_of_mesh(state, mesh);
    uint64_t own_keys = epi_read_settings(&visit.reader, &visit.settings);
    own_keys |= epi_take_keys(build->level, index, &visit.settings);
    if (epi_setting_whole(&visit.settings, EPI_KEY_IGNORE))
        return;
    // A copy's own mesh, children and other keys only stand in for it, as those of a duplicate of its prefab do.
    if (visit.settings.of[EPI_KEY_COPY].given) {
        visit.model = NULL;
        if (inherit(build, &visit))
            epi_visit_copy(build, &visit);
        return;
    }
    if (epi_setting_whole(&visit.settings, EPI_KEY_PREFAB) && build->extract->top == EPI_NONE) {
        epi_visit_prefab(build, &visit);
        return;
    }
    epi_model_options options = {epi_setting_whole(&visit.settings, EPI_KEY_LOD),
                                 !epi_setting_whole(&visit.settings, EPI_KEY_VERTEX_COLORS)};
    visit.model = mesh == EPI_NONE ? NULL : epi_asset_model(&visit.reader, mesh, options);
    if (visit.model && visit.model->lods[0]->index_count == 0)
        visit.model = NULL;
    if (!inherit(build, &visit))
        return;
    epi_visit_body(build, &visit);
    epi_visit_collider(build, &visit);
    epi_visit_joint(build, &visit);
    epi_visit_rider(build, &visit);
    if (mesh == EPI_NONE && !(visit.data->subjects & (EPI_ON_BODY | EPI_ON_COLLIDER)))
        visit.data->subjects |= EPI_ON_EMPTY | (visit.settings.of[EPI_KEY_KEEP_OUT].given ? EPI_ON_KEEP_OUT : 0);
    if (mesh == EPI_NONE)
        own_keys &= ~epi_pass_keys(build, &visit, own_keys);
    visit.data->body_end = build->level->bodies->len;
    visit.data->rider_end = build->level->riders->len;
    warn_of_misplaced_keys(&visit.reader, &visit.settings, own_keys, visit.data->subjects);
    if (mesh != EPI_NONE && state->mesh_settings->pdata[mesh])
        ((mesh_keys *)state->mesh_settings->pdata[mesh])->subjects |= visit.data->subjects;
}

// A prefab has rows for its own nodes alone, so that waking a copy costs the same in a level of any size.
static void place_nodes(epi_level *level, const GArray *order)
{
    uint32_t(*pairs)[2] = g_malloc_n(order->len, sizeof *pairs);
    g_ptr_array_add(level->memory, pairs);
    level->places = g_hash_table_new(g_int_hash, g_int_equal);
    for (uint32_t i = 0; i < order->len; i++) {
        pairs[i][0] = g_array_index(order, uint32_t, i);
        pairs[i][1] = i + 1;
        g_hash_table_insert(level->places, &pairs[i][0], &pairs[i][1]);
    }
    g_array_set_size(level->nodes, order->len + 1);
    g_array_index(level->nodes, epi_node_data, 0).node =
        (epi_level_node){"", EPI_NONE, EPI_NONE, EPI_NONE, .world = EPI_TRANSFORM_IDENTITY};
}

static void list_nodes(epi_level *level, const GArray *order)
{
    const epi_document *document = level->document;
    const uint32_t count = level->info.node_count = epi_document_count(document, EPI_LIST_NODES);
    if (level->top == EPI_NONE)
        g_array_set_size(level->nodes, count);
    else
        place_nodes(level, order);
    for (uint32_t row = 0; row < (level->places ? order->len : count); row++) {
        const uint32_t i = level->places ? g_array_index(order, uint32_t, row) : row;
        const char *name = epi_document_node_name(document, i);
        epi_node_data *data = epi_node_data_at(level, i);
        data->node = (epi_level_node){*name ? g_string_chunk_insert(level->names, name) : "",
                                      i == level->top ? EPI_NONE : epi_document_parent(document, i), EPI_NONE, EPI_NONE,
                                      .world = EPI_TRANSFORM_IDENTITY};
        data->subjects = EPI_ON_NODE;
        const json_t *ids =
            json_object_get(epi_json_extension(epi_document_item(document, EPI_LIST_NODES, i), "MSFT_lod"), "ids");
        for (size_t k = 0; k < json_array_size(ids); k++) {
            uint32_t coarser = epi_json_whole(json_array_get(ids, k));
            if (coarser < count && coarser != i)
                epi_node_data_at(level, coarser)->is_lod = true;
        }
    }
    for (unsigned i = 0; i < level->adopted->len; i++)
        epi_node_data_at(level, g_array_index(level->adopted, uint32_t, i))->is_adopted = true;
}

// Tells each node what lies beneath it.
static void gather(epi_level *level, const GArray *order)
{
    for (unsigned i = order->len; i-- > 0;) {
        const epi_node_data *data = epi_node_data_at(level, g_array_index(order, uint32_t, i));
        if (!data->node.used || data->node.parent == EPI_NONE)
            continue;
        epi_node_data *parent = epi_node_data_at(level, data->node.parent);
        parent->body_end = MAX(parent->body_end, data->body_end);
        parent->rider_end = MAX(parent->rider_end, data->rider_end);
        parent->has_moving |= data->has_moving;
        parent->has_carried |= data->has_carried;
    }
}

static void read_wind(walk *state)
{
    epi_level *level = state->build.level;
    epi_reader scene = epi_reader_at(&state->build.reader, EPI_LIST_SCENES, epi_document_scene(level->document));
    epi_settings settings = state->defaults;
    warn_of_misplaced_keys(&scene, &settings, epi_read_settings(&scene, &settings), EPI_ON_SCENE);
    level->wind = (epi_level_wind){.direction = {0.8f, 0, 0.6f},
                                   .strength = epi_setting(&settings, EPI_KEY_WIND_STRENGTH),
                                   .gusts = epi_setting(&settings, EPI_KEY_WIND_GUSTS),
                                   .gust_speed = epi_setting(&settings, EPI_KEY_WIND_GUST_SPEED),
                                   .gust_size = epi_setting(&settings, EPI_KEY_WIND_GUST_SIZE)};
    epi_key_value *direction = &settings.of[EPI_KEY_WIND_DIRECTION];
    if (direction->given && glm_vec3_norm(direction->vector) < 1e-6f)
        epi_reader_fail(&scene, "epi_wind_direction is zero; for calm, set epi_wind_strength to 0");
    else if (direction->given)
        glm_vec3_normalize_to(direction->vector, level->wind.direction);
}

static epi_level *new_level(epi_document *document, uint32_t top, GArray *adopted)
{
    epi_level *level = g_new(epi_level, 1);
    *level =
        (epi_level){.holders = 1,
                    .document = epi_document_ref(document),
                    .top = top,
                    .adopted = g_array_ref(adopted),
                    .prefabs = g_array_new(FALSE, FALSE, sizeof(epi_prefab)),
                    .copy_groups = g_array_new(FALSE, FALSE, sizeof(epi_copy_group)),
                    .instanced = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                    .nodes = g_array_new(FALSE, TRUE, sizeof(epi_node_data)),
                    .bodies = g_array_new(FALSE, FALSE, sizeof(epi_body_data)),
                    .colliders = g_array_new(FALSE, FALSE, sizeof(epi_collider_data)),
                    .joints = g_array_new(FALSE, FALSE, sizeof(epi_level_joint)),
                    .riders = g_array_new(FALSE, FALSE, sizeof(epi_rider_data)),
                    .covers = g_array_new(FALSE, FALSE, sizeof(epi_level_cover)),
                    .names = g_string_chunk_new(top == EPI_NONE ? 4096 : 128),
                    .kinds = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                    .geometry = g_hash_table_new(NULL, NULL),
                    .memory = g_ptr_array_new_with_free_func(g_free)};
    epi_warnings_init(&level->warnings);
    return level;
}

static void sum_up(epi_level *level)
{
    const GArray *earlier = level->document->warnings.list;
    for (unsigned i = level->top == EPI_NONE ? earlier->len : 0; i-- > 0;) {
        epi_level_warning warning = g_array_index(earlier, epi_level_warning, i);
        warning.message = g_strdup(warning.message);
        g_array_prepend_val(level->warnings.list, warning);
    }
    level->info = (epi_level_info){.name = g_string_chunk_insert(level->names, level->document->name),
                                   .node_count = level->info.node_count,
                                   .body_count = level->bodies->len,
                                   .collider_count = level->colliders->len,
                                   .joint_count = level->joints->len,
                                   .rider_count = level->riders->len,
                                   .warning_count = level->warnings.list->len,
                                   .wind = &level->wind};
    epi_number_copies(level);
}

static void finish(epi_build *build)
{
    static void (*const of_copy[])(epi_build *) = {epi_finish_bodies, epi_finish_joints, epi_take_prefab_kinds, NULL};
    static void (*const of_other[])(epi_build *) = {
        epi_finish_bodies, epi_finish_joints,  epi_finish_riders,     epi_finish_plants,
        epi_finish_covers, epi_finish_prefabs, epi_warn_of_optimiser, NULL};
    for (void (*const *step)(epi_build *) = build->extract->prefab ? of_copy : of_other;
         *step && epi_reader_ok(&build->reader); step++)
        (*step)(build);
}

// Only a walk shows which bodies must adopt a child. If `adopted` is empty and some must, it starts again.
static epi_level *make_level(epi_document *document, const epi_extract *extract, GArray *adopted, epi_error *error)
{
    const bool is_scene = extract->top == EPI_NONE;
    if (is_scene && !epi_has_memory(epi_document_count(document, EPI_LIST_NODES) * (size_t)1024)) {
        epi_set_error(error, "%s: there is not enough memory for its nodes", document->name);
        return NULL;
    }
    g_autoptr(epi_level) level = new_level(document, extract->top, adopted);
    g_autoptr(GArray) order = epi_document_subtree(document, extract->top);
    g_autoptr(GPtrArray) mesh_settings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(mesh_settings, (int)epi_document_count(document, EPI_LIST_MESHES));
    g_autoptr(GArray) pending_joints = g_array_new(FALSE, FALSE, sizeof(epi_pending_joint));
    g_autofree epi_foot *feet = g_new0(epi_foot, 2 * (size_t)mesh_settings->len + 1);
    epi_outcome outcome = {.error = error};
    walk state = {.build = {level, epi_reader_of(document, &outcome), extract, pending_joints, .feet = feet},
                  .scene = {.node = {.body = EPI_NONE, .used = true},
                            .frame = EPI_TRANSFORM_IDENTITY,
                            .owner = EPI_NONE,
                            .ridden = EPI_NONE,
                            .scope = EPI_NONE,
                            .piece = EPI_NONE},
                  .mesh_settings = mesh_settings};
    epi_build *build = &state.build;
    build->reader.warnings = extract->prefab ? NULL : &level->warnings;
    epi_default_settings(&state.defaults);
    if (!epi_list_systems(document, build->systems))
        epi_reader_fail(&build->reader, "it names more than the limit of %d collision systems", EPI_MAX_SYSTEMS - 1);
    list_nodes(level, order);
    if (is_scene)
        read_wind(&state);
    for (unsigned i = 0; i < order->len && !outcome.failed; i++)
        visit_node(&state, g_array_index(order, uint32_t, i));
    if (adopted->len == 0 && !extract->prefab && !outcome.failed) {
        epi_find_adoptions(level, adopted);
        if (adopted->len > 0)
            return make_level(document, extract, adopted, error);
    }
    check_mesh_keys(&state);
    gather(level, order);
    finish(build);
    sum_up(level);
    return outcome.failed ? NULL : g_steal_pointer(&level);
}

epi_level *epi_make_inner_level(epi_document *document, const epi_extract *extract, epi_error *error)
{
    g_autoptr(GArray) adopted =
        extract->prefab ? g_array_ref(extract->prefab->adopted) : g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return make_level(document, extract, adopted, error);
}

epi_level *epi_make_level(epi_document *document, const epi_extract *extract, epi_error *error)
{
    epi_level *level = epi_make_inner_level(document, extract, error);
    if (!level)
        return NULL;
    epi_assets_finish_models(document->assets);
    epi_update_kind_levels(level);
    for (guint i = 0; i < level->prefabs->len; i++)
        epi_update_kind_levels(epi_prefab_at(level, i)->level);
    return level;
}

epi_level *epi_document_level(epi_document *document, epi_error *error)
{
    epi_level *level = document->derived;
    if (!level)
        return document->derived = epi_make_level(document, &(epi_extract){.top = EPI_NONE}, error);
    for (unsigned i = 0; i < level->instanced->len; i++) {
        epi_rider_data *data = epi_rider_data_at(level, g_array_index(level->instanced, uint32_t, i));
        data->rider.count = data->instances->count;
    }
    epi_number_copies(level);
    level->holders++;
    return level;
}
