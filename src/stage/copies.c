// Places dormant copies, each as the static decor of its prefab's likeness.
#include "stage/copies.h"

// Copies are added with their neighbours, so that the core packs them well in batches that take little memory.
#define BATCH_SIZE 65536u

static epi_decor stand_in(uint32_t place)
{
    return (epi_decor){place, UINT32_MAX};
}

static epi_likeness *likeness_at(const epi_copies *copies, uint32_t prefab)
{
    return &g_array_index(copies->likenesses, epi_likeness, prefab);
}

static epi_placed_group *group_at(const epi_copies *copies, uint32_t index)
{
    return &g_array_index(copies->groups, epi_placed_group, index);
}

// --- Likenesses ---

// `places` has the place of each rider's first instance.
static void add_parts(epi_likeness *likeness, uint32_t index, uint32_t *places)
{
    const epi_stage *stage = likeness->stage;
    const epi_rider_data *data = epi_rider_data_at(stage->level, index);
    places[index] = likeness->parts->len;
    for (uint32_t i = 0; i < stage->riders[index].count; i++) {
        epi_decor_desc part, parent;
        epi_read_decor(stage->world, &stage->riders[index].decor[i], 1, EPI_SPACE_WORLD, &part, sizeof part);
        if (epi_read_decor(stage->world, &part.parent, 1, EPI_SPACE_WORLD, &parent, sizeof parent) == EPI_OK) {
            const uint32_t place = places[epi_level_node_at(stage->level, EPI_USER_NODE(parent.user))->rider];
            part.parent = g_array_index(likeness->parts, epi_decor_desc, place).id = stand_in(place);
        }
        part.id = (epi_decor){0};
        part.body = (epi_body){0};
        epi_describe_look(data, epi_rider_instance(data, i), &part);
        g_array_append_val(likeness->parts, part);
        g_array_append_vals(likeness->sources, &(epi_part_source){index, i}, 1);
    }
}

// It is read off the prefab as it is really placed, so that waking can change nothing that is seen.
static bool add_likeness(epi_stage *stage, const epi_level *prefab, epi_error *error)
{
    epi_likeness likeness = {.stage = epi_create_inner_stage(stage, prefab, NULL, error)};
    if (!likeness.stage)
        return false;
    likeness.parts = g_array_new(FALSE, FALSE, sizeof(epi_decor_desc));
    likeness.sources = g_array_new(FALSE, FALSE, sizeof(epi_part_source));
    g_autofree uint32_t *places = g_new0(uint32_t, prefab->info.rider_count + 1);
    // Surfaces go first, since decor may ride one that comes later in the level.
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < prefab->info.rider_count; i++) {
            const epi_level_role role = epi_level_rider_at(prefab, i)->role;
            if (role != EPI_ROLE_CARRIED && (role == EPI_ROLE_SURFACE) == (pass == 0))
                add_parts(&likeness, i, places);
        }
    }
    epi_empty_stage(likeness.stage);
    g_array_append_val(stage->copies->likenesses, likeness);
    return true;
}

static bool is_same_transform(const epi_transform *a, const epi_transform *b)
{
    return memcmp(a, b, offsetof(epi_transform, basis) + sizeof a->basis) == 0;
}

static bool are_alike(const epi_likeness *one, const epi_likeness *other)
{
    bool alike = one->parts->len == other->parts->len;
    for (guint i = 0; alike && i < one->parts->len; i++) {
        const epi_decor_desc *a = &g_array_index(one->parts, epi_decor_desc, i);
        const epi_decor_desc *b = &g_array_index(other->parts, epi_decor_desc, i);
        alike = EPI_SAME(a->kind, b->kind) && EPI_SAME(a->parent, b->parent) &&
                is_same_transform(&a->transform, &b->transform) && a->phase == b->phase && a->rank == b->rank &&
                memcmp(a->tint, b->tint, sizeof a->tint) == 0 && a->hidden == b->hidden;
    }
    return alike;
}

// --- One copy ---

const epi_likeness *epi_likeness_of_copy(const epi_stage *stage, uint32_t copy)
{
    return likeness_at(stage->copies, epi_group_of_copy(stage->level, copy)->prefab);
}

epi_decor *epi_decor_of_copy(const epi_stage *stage, uint32_t copy)
{
    const epi_copy_group *group = epi_group_of_copy(stage->level, copy);
    const epi_placed_group *placed = group_at(stage->copies, (uint32_t)(group - epi_copy_group_at(stage->level, 0)));
    const size_t part_count = likeness_at(stage->copies, group->prefab)->parts->len;
    return part_count > 0 ? &g_array_index(placed->decor, epi_decor, (copy - group->first) * part_count) : NULL;
}

void epi_describe_copy(const epi_stage *stage, uint32_t copy, uint32_t first, epi_decor_desc *parts)
{
    const epi_copy_group *group = epi_group_of_copy(stage->level, copy);
    const GArray *patterns = likeness_at(stage->copies, group->prefab)->parts;
    const epi_transform transform = epi_copy_transform(stage->level, copy);
    const epi_copy_look look = epi_copy_look_of(stage->level, copy);
    for (guint i = 0; i < patterns->len; i++) {
        epi_decor_desc *part = &parts[i];
        *part = g_array_index(patterns, epi_decor_desc, i);
        part->transform = epi_transform_multiply(&transform, &part->transform);
        part->id.index += EPI_IS_NULL(part->id) ? 0 : first;
        part->parent.index += EPI_IS_NULL(part->parent) ? 0 : first;
        part->user = (uint64_t)(copy - group->first) << 32 | group->node;
        epi_vary_look(&look, part);
    }
}

static epi_bounds bounds_of(uint32_t copy, const void *level)
{
    return epi_copy_bounds(level, copy);
}

const epi_box_index *epi_index_of_copies(const epi_stage *stage)
{
    if (stage->copies->index->count == 0)
        *stage->copies->index = epi_box_index_of(stage->level->info.copy_count, bounds_of, stage->level);
    return stage->copies->index;
}

// --- Placing ---

static bool add_copies(epi_stage *stage, const uint32_t *copies, size_t count, epi_error *error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(epi_decor_desc));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    for (size_t first = 0, end = 0; first < count; g_array_set_size(parts, 0)) {
        for (; end < count && parts->len < BATCH_SIZE; end++) {
            const guint place = parts->len;
            g_array_set_size(parts, place + epi_likeness_of_copy(stage, copies[end])->parts->len);
            if (parts->len > place)
                epi_describe_copy(stage, copies[end], place, &g_array_index(parts, epi_decor_desc, place));
        }
        epi_decor *id = (epi_decor *)g_array_set_size(ids, parts->len)->data;
        if (parts->len > 0 &&
            !epi_stage_check(stage, epi_add_decor(stage->world, (epi_decor_desc *)parts->data, parts->len, id), error))
            return false;
        for (; first < end; first++) {
            epi_decor *own = epi_decor_of_copy(stage, copies[first]);
            for (guint i = 0; i < epi_likeness_of_copy(stage, copies[first])->parts->len; i++)
                own[i] = *id++;
        }
    }
    return true;
}

// Removes the decor of the instances that were edited, and lists the copies that need new decor.
static void catch_up(epi_stage *stage, uint32_t index, GArray *stale, GArray *missing)
{
    epi_placed_group *placed = group_at(stage->copies, index);
    const epi_copy_group *group = epi_copy_group_at(stage->level, index);
    const guint part_count = likeness_at(stage->copies, group->prefab)->parts->len;
    for (; group->instances && placed->seen < group->instances->touched->len; placed->seen++) {
        const uint32_t instance = g_array_index(group->instances->touched, uint32_t, placed->seen);
        epi_decor *decor = instance < placed->source.count && part_count > 0
                               ? &g_array_index(placed->decor, epi_decor, (size_t)instance * part_count)
                               : NULL;
        if (!decor || EPI_IS_NULL(*decor))
            continue;
        g_array_append_vals(stale, decor, part_count);
        memset(decor, 0, part_count * sizeof *decor);
        if (instance < group->count)
            g_array_append_vals(missing, &(uint32_t){group->first + instance}, 1);
    }
    for (uint32_t instance = placed->source.count; instance < group->count; instance++)
        g_array_append_vals(missing, &(uint32_t){group->first + instance}, 1);
    g_array_set_size(placed->decor, group->count * part_count);
    placed->source = *group;
}

bool epi_catch_up_copies(epi_stage *stage, epi_error *error)
{
    g_autoptr(GArray) stale = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < stage->copies->groups->len; i++)
        catch_up(stage, i, stale, missing);
    epi_remove_living_decor(stage->world, (epi_decor *)stale->data, stale->len);
    epi_box_index_clear(stage->copies->index);
    const bool is_all = missing->len == stage->level->info.copy_count;
    return add_copies(stage, is_all ? epi_index_of_copies(stage)->order : (uint32_t *)missing->data, missing->len,
                      error);
}

static bool is_same_group(const epi_copy_group *a, const epi_copy_group *b)
{
    return a->instances == b->instances && is_same_transform(&a->world, &b->world) && a->phase == b->phase &&
           a->rank == b->rank && memcmp(a->tint, b->tint, sizeof a->tint) == 0 && a->hidden == b->hidden;
}

// With no decor yet, unless it can take that of the former group at its node.
static epi_placed_group start_group(const epi_stage *stage, const epi_copy_group *group, const epi_copies *former,
                                    GHashTable *by_node)
{
    const epi_likeness *likeness = likeness_at(stage->copies, group->prefab);
    epi_placed_group *was = g_hash_table_lookup(by_node, &group->node);
    if (was && is_same_group(group, &was->source) && are_alike(likeness, likeness_at(former, was->source.prefab)))
        return (epi_placed_group){was->source, g_steal_pointer(&was->decor), was->seen};
    return (epi_placed_group){.decor = g_array_new(FALSE, TRUE, sizeof(epi_decor)),
                              .seen = group->instances ? group->instances->touched->len : 0};
}

static void free_awake(gpointer memory)
{
    epi_awake_copy *awake = memory;
    epi_free_inner_stage(awake->stage);
    epi_destroy_level(awake->level);
    g_free(awake);
}

static void remove_copies(epi_world *world, epi_copies *copies)
{
    for (uint32_t i = 0; copies && i < copies->groups->len; i++) {
        GArray *decor = group_at(copies, i)->decor;
        if (decor)
            epi_remove_living_decor(world, (epi_decor *)decor->data, decor->len);
    }
    for (uint32_t i = 0; copies && i < copies->likenesses->len; i++)
        g_clear_pointer(&likeness_at(copies, i)->stage, epi_free_inner_stage);
}

bool epi_place_copies(epi_stage *stage, epi_error *error)
{
    epi_copies *former = stage->copies, *copies = stage->copies = g_new(epi_copies, 1);
    *copies = (epi_copies){g_array_new(FALSE, FALSE, sizeof(epi_likeness)),
                           g_array_new(FALSE, FALSE, sizeof(epi_placed_group)), g_new0(epi_box_index, 1),
                           g_hash_table_new_full(g_int_hash, g_int_equal, free_awake, NULL),
                           g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL)};
    g_autoptr(GHashTable) by_node = g_hash_table_new(g_int_hash, g_int_equal);
    for (uint32_t i = 0; former && i < former->groups->len; i++)
        g_hash_table_insert(by_node, &group_at(former, i)->source.node, group_at(former, i));
    bool ok = true;
    for (uint32_t i = 0; ok && i < stage->level->prefabs->len; i++)
        ok = add_likeness(stage, epi_prefab_at(stage->level, i)->level, error);
    for (uint32_t i = 0; ok && i < stage->level->copy_groups->len; i++) {
        const epi_placed_group placed = start_group(stage, epi_copy_group_at(stage->level, i), former, by_node);
        g_array_append_val(copies->groups, placed);
    }
    remove_copies(stage->world, former);
    epi_free_copies(former);
    return ok && epi_catch_up_copies(stage, error);
}

void epi_remove_copies(epi_stage *stage)
{
    remove_copies(stage->world, stage->copies);
}

void epi_free_copies(epi_copies *copies)
{
    if (!copies)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, copies->awake);
    for (gpointer awake; g_hash_table_iter_next(&each, &awake, NULL);)
        ((epi_awake_copy *)awake)->stage->root = NULL;
    for (uint32_t i = 0; i < copies->likenesses->len; i++) {
        epi_likeness *likeness = likeness_at(copies, i);
        if (likeness->stage)
            likeness->stage->root = NULL;
        g_clear_pointer(&likeness->stage, epi_free_inner_stage);
        g_array_unref(likeness->parts);
        g_array_unref(likeness->sources);
    }
    for (uint32_t i = 0; i < copies->groups->len; i++)
        g_clear_pointer(&group_at(copies, i)->decor, g_array_unref);
    g_hash_table_unref(copies->awake);
    g_hash_table_unref(copies->rests);
    g_array_unref(copies->likenesses);
    g_array_unref(copies->groups);
    epi_box_index_clear(copies->index);
    g_free(copies->index);
    g_free(copies);
}
