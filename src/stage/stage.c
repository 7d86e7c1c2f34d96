// A stage's life, its look-ups and its table of kinds.
#include "core/numbers.h"
#include "stage/copies.h"

static void free_entry(void *memory)
{
    epi_kind_entry *entry = memory;
    if (entry) {
        g_bytes_unref(entry->key);
        epi_model_free(entry->model);
        g_clear_pointer(&entry->meshes, g_ptr_array_unref);
    }
    g_free(entry);
}

bool epi_stage_check(const epi_stage *stage, epi_status status, epi_error *error)
{
    return status == EPI_OK ||
           EPI_FAIL(error, "%s: cannot place it in the world: %s", stage->level->info.name, epi_status_text(status));
}

// --- Kinds ---

static epi_kind_entry *add_kind(epi_stage *stage, const epi_kind_data *data, epi_error *error)
{
    epi_kind id;
    if (!epi_stage_check(stage, epi_add_kind(stage->world, &data->desc, &id), error))
        return NULL;
    if (id.index >= stage->kinds->len)
        g_ptr_array_set_size(stage->kinds, (int)id.index + 1);
    epi_kind_entry *entry = stage->kinds->pdata[id.index] = g_new0(epi_kind_entry, 1);
    entry->kind = (epi_stage_kind){id, data->role, data->model};
    entry->division = data->division;
    stage->root->kind_revision++;
    return entry;
}

epi_kind_entry *epi_stage_add_own_kind(epi_stage *stage, const epi_kind_data *data, epi_model *model, epi_error *error)
{
    epi_kind_entry *entry = add_kind(stage, data, error);
    if (!entry) {
        epi_model_free(model);
        return NULL;
    }
    entry->model = model;
    entry->kind.model = &model->shown;
    entry->users = 1;
    return entry;
}

epi_kind_entry *epi_stage_entry(const epi_stage *stage, epi_kind kind)
{
    epi_kind_entry *entry = kind.index < stage->kinds->len ? stage->kinds->pdata[kind.index] : NULL;
    return entry && EPI_SAME(entry->kind.id, kind) ? entry : NULL;
}

bool epi_stage_take_kind(epi_stage *stage, GBytes *key, epi_kind *kind, epi_error *error)
{
    epi_kind_entry *entry = g_hash_table_lookup(stage->kinds_by_key, key);
    if (!entry) {
        entry = add_kind(stage, g_bytes_get_data(key, NULL), error);
        if (!entry)
            return false;
        entry->key = g_bytes_ref(key);
        g_hash_table_insert(stage->kinds_by_key, key, entry);
    }
    entry->users++;
    *kind = entry->kind.id;
    return true;
}

void epi_stage_release_kind(epi_stage *stage, epi_kind kind)
{
    epi_kind_entry *entry = epi_stage_entry(stage, kind);
    if (!entry || --entry->users > 0 || epi_remove_kind(stage->world, kind) != EPI_OK)
        return;
    if (entry->key)
        g_hash_table_remove(stage->kinds_by_key, entry->key);
    g_clear_pointer(&stage->kinds->pdata[kind.index], free_entry);
    stage->root->kind_revision++;
}

const epi_stage_kind *epi_stage_kind_at(const epi_stage *stage, uint32_t index)
{
    return index < stage->kinds->len ? stage->kinds->pdata[index] : NULL;
}

uint32_t epi_stage_kind_limit(const epi_stage *stage)
{
    return stage->kinds->len;
}

uint64_t epi_stage_kind_revision(const epi_stage *stage)
{
    return stage->root->kind_revision;
}

// A piece of a body keeps the shade of the body's leaves, and ends in an impostor as the body did. Splinters are too
// many.
static epi_model *model_of_surface(const epi_stage *stage, const epi_mesh *mesh, uint32_t node)
{
    const epi_level_node *source = epi_level_node_at(stage->level, node);
    const epi_level_body *body = source ? epi_level_body_at(stage->level, source->body) : NULL;
    epi_model *model = NULL;
    epi_level_model piece = {.lods = {mesh}};
    for (uint32_t i = 0; body && i < body->surface_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(stage->level, body->surfaces[i]);
        affine frame = affine_of_transform(&rider->transform);
        epi_model_descend_from(&piece, rider->model, &frame);
        if (!model && epi_model_of(rider->model)->look.crown)
            model = epi_model_of_part(rider->model, &mesh, 1, &frame);
    }
    if (!model)
        model = epi_assets_plain_model(stage->level->document->assets, mesh);
    bool splinters = body && (body->break_mode == EPI_BREAK_SHATTER || body->break_mode == EPI_BREAK_CHIP);
    model->shown.wants_impostor =
        piece.wants_impostor && !(splinters && piece.kind_diameter < piece.whole_diameter / 2);
    model->shown.whole_diameter = piece.whole_diameter;
    model->shown.kind_diameter = piece.kind_diameter;
    return model;
}

epi_decor epi_stage_add_surface(epi_stage *stage, epi_body body, const epi_mesh *mesh, uint32_t node, epi_error *error)
{
    epi_model *model = model_of_surface(stage, mesh, node);
    epi_kind_data data;
    epi_describe_kind(EPI_ROLE_SURFACE, &model->shown, &data);
    epi_kind_entry *entry = epi_stage_add_own_kind(stage, &data, model, error);
    epi_decor surface = {0};
    if (!entry)
        return surface;
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    desc.space = EPI_SPACE_BODY;
    desc.kind = entry->kind.id;
    desc.body = body;
    desc.user = node;
    const epi_level_node *source = epi_level_node_at(stage->level, node);
    if (source && source->rider != EPI_NONE)
        memcpy(desc.tint, epi_rider_data_at(stage->level, source->rider)->tint, sizeof desc.tint);
    for (int i = 0; i < 3; i++)
        desc.tint[i] = epi_multiply_tints(desc.tint[i], stage->look.tint[i]);
    if (!epi_stage_check(stage, epi_add_decor(stage->world, &desc, 1, &surface), error))
        epi_stage_release_kind(stage, desc.kind);
    return surface;
}

void epi_stage_remove_surface(epi_stage *stage, epi_decor surface)
{
    epi_decor_desc desc;
    if (epi_read_decor(stage->world, &surface, 1, EPI_SPACE_BODY, &desc, sizeof desc) != EPI_OK)
        return;
    const epi_level_node *node = epi_level_node_at(stage->level, EPI_USER_NODE(desc.user));
    if (node && node->body != EPI_NONE)
        epi_leave_surface(stage, node->body, NULL);
    epi_remove_decor(stage->world, &surface, 1);
    epi_stage_release_kind(stage, desc.kind);
}

// --- Life ---

void epi_remove_living_decor(epi_world *world, epi_decor *decor, size_t count)
{
    size_t living = 0;
    for (size_t i = 0; i < count; i++)
        if (epi_has_decor(world, decor[i]))
            decor[living++] = decor[i];
    epi_remove_decor(world, decor, living);
}

void epi_stage_remove_rider_decor(epi_stage *stage, epi_placed_rider *placed)
{
    epi_remove_living_decor(stage->world, placed->decor, placed->count);
    placed->count = 0;
}

static bool place_range(epi_stage *stage, epi_range bodies, epi_range riders, uint32_t piece, const epi_shift *shift,
                        epi_error *error)
{
    g_autoptr(GArray) jobs = epi_new_jobs();
    for (uint32_t i = riders.first; i < riders.first + riders.count; i++)
        if (epi_level_rider_at(stage->level, i)->piece == piece)
            g_array_append_vals(jobs, &(epi_job){.rider = i}, 1);
    if (epi_place_bodies(stage, bodies, piece, shift, error) && epi_place_riders(stage, jobs, shift, error) &&
        epi_join_surfaces(stage, bodies, error) && epi_place_covers(stage, piece, error))
        return true;
    for (unsigned i = jobs->len; i-- > 0;) {
        epi_placed_rider *placed = &stage->riders[g_array_index(jobs, epi_job, i).rider];
        epi_stage_remove_rider_decor(stage, placed);
        epi_stage_release_kind(stage, placed->kind);
        epi_stage_release_kind(stage, placed->kind_on_surface);
        placed->kind = placed->kind_on_surface = (epi_kind){0};
    }
    for (uint32_t i = bodies.first; i < bodies.first + bodies.count; i++) {
        epi_remove_bodies(stage->world, &stage->bodies[i], 1);
        stage->bodies[i] = (epi_body){0};
    }
    return false;
}

static void free_stage(epi_stage *stage)
{
    epi_remove_covers(stage);
    epi_free_copies(stage->copies);
    for (uint32_t i = 0; i < stage->rider_count; i++)
        g_free(stage->riders[i].decor);
    g_free(stage->riders);
    g_free(stage->bodies);
    g_hash_table_unref(stage->kinds_by_key);
    g_ptr_array_unref(stage->kinds);
    g_array_unref(stage->shares);
    if (stage->sibling_count) {
        --*stage->sibling_count;
        g_rc_box_release(stage->sibling_count);
    }
    g_free(stage);
}

// With nothing placed. It has the kinds of `kin`, or with NULL its own.
static epi_stage *new_stage(const epi_level *level, epi_world *world, const epi_stage *kin)
{
    epi_stage *stage = g_new(epi_stage, 1);
    *stage = (epi_stage){.root = stage,
                         .look.tint = {255, 255, 255},
                         .level = level,
                         .world = world,
                         .pose = EPI_POSE_IDENTITY,
                         .bodies = g_new0(epi_body, level->info.body_count + 1),
                         .riders = g_new0(epi_placed_rider, level->info.rider_count + 1),
                         .rider_count = level->info.rider_count,
                         .kinds = kin ? g_ptr_array_ref(kin->kinds) : g_ptr_array_new_with_free_func(free_entry),
                         .shares = g_array_new(FALSE, FALSE, sizeof(epi_kind)),
                         .kinds_by_key =
                             kin ? g_hash_table_ref(kin->kinds_by_key) : g_hash_table_new(g_bytes_hash, g_bytes_equal)};
    return stage;
}

// Frees the stage if that fails.
static epi_stage *place_all(epi_stage *stage, epi_error *error)
{
    const epi_level *level = stage->level;
    if ((stage->root != stage || epi_place_copies(stage, error)) &&
        place_range(stage, epi_bodies_within(level, EPI_NONE), (epi_range){0, level->info.rider_count}, EPI_NONE,
                    stage->shift, error))
        return stage;
    epi_remove_copies(stage);
    free_stage(stage);
    return NULL;
}

static bool check_placing(const epi_level *level, const epi_world *world, const epi_pose *pose,
                          const epi_stage *sibling, epi_error *error)
{
    if (pose && !is_pose(pose))
        return EPI_FAIL(error,
                        "%s: cannot place it at a pose that is not finite, or whose rotation is not of unit length",
                        level->info.name);
    return !sibling || (sibling->level == level && sibling->world == world && sibling->root == sibling) ||
           EPI_FAIL(error, "%s: cannot place it: its sibling must be a stage of the same level, in the same world",
                    level->info.name);
}

epi_stage *epi_place_level(const epi_level *level, epi_world *world, const epi_pose *pose, const epi_stage *sibling,
                           epi_error *error)
{
    if (!check_placing(level, world, pose, sibling, error))
        return NULL;
    epi_stage *stage = new_stage(level, world, sibling);
    stage->sibling_count = sibling ? g_rc_box_acquire(sibling->sibling_count) : g_rc_box_new0(guint);
    ++*stage->sibling_count;
    if (pose) {
        stage->pose = *pose;
        stage->placing = (epi_shift){EPI_POSE_IDENTITY, epi_transform_of_pose(pose)};
        stage->shift = &stage->placing;
    }
    return place_all(stage, error);
}

epi_stage *epi_create_stage(const epi_level *level, epi_world *world, epi_error *error)
{
    return epi_place_level(level, world, NULL, NULL, error);
}

epi_stage *epi_create_inner_stage(epi_stage *root, const epi_level *level, const epi_copy_look *look, epi_error *error)
{
    epi_stage *stage = new_stage(level, root->world, root);
    stage->root = root;
    if (look) {
        stage->look = *look;
        stage->shift = root->shift;
        stage->pose = root->pose;
    }
    return place_all(stage, error);
}

bool epi_stage_pieces(epi_stage *stage, uint32_t body, epi_error *error)
{
    const epi_level_body *whole = epi_level_body_at(stage->level, body);
    epi_body_state state;
    if (!epi_stage_check(stage, epi_read_body(stage->world, epi_stage_body(stage, body), &state, sizeof state),
                         error) ||
        !epi_leave_surface(stage, body, error))
        return false;
    epi_shift shift = {whole->pose, epi_transform_of_pose(&state.pose)};
    for (uint32_t i = 0; i < whole->piece_count; i++) {
        uint32_t piece = whole->pieces[i], node = epi_level_body_at(stage->level, piece)->node;
        const epi_node_data *data = epi_node_data_at(stage->level, node);
        epi_range riders = {data->first_rider, data->rider_end - data->first_rider};
        if (EPI_IS_NULL(stage->bodies[piece]) &&
            !place_range(stage, epi_bodies_within(stage->level, node), riders, piece, &shift, error))
            return false;
    }
    return true;
}

void epi_empty_stage(epi_stage *stage)
{
    for (uint32_t i = stage->rider_count; i-- > 0;)
        epi_stage_remove_rider_decor(stage, &stage->riders[i]);
    for (uint32_t i = 0; i < stage->level->info.body_count; i++)
        if (epi_has_body(stage->world, stage->bodies[i]))
            epi_remove_bodies(stage->world, &stage->bodies[i], 1);
}

void epi_release_rider_kinds(epi_stage *stage)
{
    for (uint32_t i = 0; i < stage->rider_count; i++) {
        epi_stage_release_kind(stage, stage->riders[i].kind);
        epi_stage_release_kind(stage, stage->riders[i].kind_on_surface);
    }
}

void epi_free_inner_stage(epi_stage *stage)
{
    if (stage->root)
        epi_release_rider_kinds(stage);
    free_stage(stage);
}

void epi_destroy_stage(epi_stage *stage)
{
    if (stage && stage->root == stage)
        free_stage(stage);
}

// --- Look-ups ---

const epi_level *epi_stage_level(const epi_stage *stage)
{
    return stage->level;
}

epi_world *epi_stage_world(const epi_stage *stage)
{
    return stage->world;
}

epi_body epi_stage_body(const epi_stage *stage, uint32_t body)
{
    return body < stage->level->info.body_count ? stage->bodies[body] : (epi_body){0};
}

epi_decor epi_stage_decor(const epi_stage *stage, uint32_t rider, uint32_t instance)
{
    return rider < stage->rider_count && instance < stage->riders[rider].count ? stage->riders[rider].decor[instance]
                                                                               : (epi_decor){0};
}
