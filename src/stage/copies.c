// Places dormant copies, each as the static decor of its prefab's likeness.
#include "stage/copies.h"

#include "mesh/random.h"

// The core packs only the first decor that a cell gets, so a batch takes whole cells, until it has this many parts.
#define BATCH_SIZE 16384u
#define CELL_SIZE 64.0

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
            part.parent = g_array_index(likeness->parts, epi_decor_desc, place).id = epi_stand_in(place);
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

static bool are_alike(const epi_likeness *one, const epi_likeness *other)
{
    bool alike = one->parts->len == other->parts->len;
    for (guint i = 0; alike && i < one->parts->len; i++) {
        const epi_decor_desc *a = &g_array_index(one->parts, epi_decor_desc, i);
        const epi_decor_desc *b = &g_array_index(other->parts, epi_decor_desc, i);
        alike = EPI_SAME(a->kind, b->kind) && EPI_SAME(a->parent, b->parent) &&
                epi_is_same_transform(&a->transform, &b->transform) && a->phase == b->phase && a->rank == b->rank &&
                memcmp(a->tint, b->tint, sizeof a->tint) == 0 && a->hidden == b->hidden;
    }
    return alike;
}

// --- One copy ---

static epi_transform transform_in_world(const epi_stage *stage, uint32_t copy)
{
    const epi_transform transform = epi_copy_transform(stage->level, copy);
    return epi_shifted(stage->shift, &transform);
}

const epi_likeness *epi_likeness_of_copy(const epi_stage *stage, uint32_t copy)
{
    return likeness_at(stage->copies, epi_group_of_copy(stage->level, copy)->prefab);
}

static epi_placed_group *placed_group_of(const epi_stage *stage, const epi_copy_group *group)
{
    return group_at(stage->copies, (uint32_t)(group - epi_copy_group_at(stage->level, 0)));
}

void epi_keep_parts(epi_stage *stage, uint32_t copy, const epi_decor *ids)
{
    const epi_copy_group *group = epi_group_of_copy(stage->level, copy);
    const epi_placed_group *placed = placed_group_of(stage, group);
    const guint count = likeness_at(stage->copies, group->prefab)->parts->len;
    bool are_in_a_row = true;
    for (guint i = 0; i < count; i++)
        are_in_a_row &= ids[i].index == ids[0].index + i && ids[i].generation == ids[0].generation;
    if (count > 0)
        g_array_index(placed->firsts, epi_decor, copy - group->first) = ids[0];
    if (are_in_a_row)
        return;
    epi_id_list *list = g_malloc(sizeof *list + count * sizeof *ids);
    list->instance = copy - group->first;
    memcpy(list->ids, ids, count * sizeof *ids);
    g_hash_table_add(placed->apart, list);
}

// Appends the ids of a copy's parts. False if it has none.
static bool list_parts(const epi_placed_group *placed, uint32_t instance, guint count, GArray *ids)
{
    epi_decor *first = instance < placed->firsts->len ? &g_array_index(placed->firsts, epi_decor, instance) : NULL;
    if (!first || EPI_IS_NULL(*first))
        return false;
    const epi_id_list *list = g_hash_table_lookup(placed->apart, &instance);
    for (guint i = 0; i < count; i++)
        g_array_append_vals(ids, list ? &list->ids[i] : &(epi_decor){first->index + i, first->generation}, 1);
    return true;
}

// The same, and forgets them.
static bool take_parts(const epi_placed_group *placed, uint32_t instance, guint count, GArray *ids)
{
    if (!list_parts(placed, instance, count, ids))
        return false;
    g_hash_table_remove(placed->apart, &instance);
    g_array_index(placed->firsts, epi_decor, instance) = (epi_decor){0};
    return true;
}

void epi_stage_list_parts(const epi_stage *stage, uint32_t copy, GArray *ids)
{
    const epi_copy_group *group = epi_group_of_copy(stage->level, copy);
    list_parts(placed_group_of(stage, group), copy - group->first, epi_likeness_of_copy(stage, copy)->parts->len, ids);
}

void epi_remove_parts(epi_stage *stage, uint32_t copy)
{
    const epi_copy_group *group = epi_group_of_copy(stage->level, copy);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    take_parts(placed_group_of(stage, group), copy - group->first,
               likeness_at(stage->copies, group->prefab)->parts->len, ids);
    epi_remove_living_decor(stage->world, (epi_decor *)ids->data, ids->len);
}

void epi_describe_copy(const epi_stage *stage, uint32_t copy, uint32_t first, epi_decor_desc *parts)
{
    const epi_copy_group *group = epi_group_of_copy(stage->level, copy);
    const GArray *patterns = likeness_at(stage->copies, group->prefab)->parts;
    const epi_transform transform = transform_in_world(stage, copy);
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

typedef struct newcomer {
    uint32_t cell, copy;
} newcomer;

// A hash, since two cells that share one only share a batch.
static newcomer newcomer_of(const epi_stage *stage, uint32_t copy)
{
    const epi_transform transform = transform_in_world(stage, copy);
    float cell[3];
    for (int i = 0; i < 3; i++)
        cell[i] = (float)floor(transform.position[i] / CELL_SIZE + 0.5);
    epi_random random = epi_random_at(cell);
    return (newcomer){(uint32_t)epi_random_bits(&random), copy};
}

static gint by_cell(gconstpointer a, gconstpointer b)
{
    const newcomer *first = a, *second = b;
    return (first->cell > second->cell) - (first->cell < second->cell);
}

static bool add_copies(epi_stage *stage, GArray *newcomers, epi_error *error)
{
    g_array_sort(newcomers, by_cell);
    const newcomer *copies = (const newcomer *)newcomers->data;
    const size_t count = newcomers->len;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(epi_decor_desc));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    for (size_t first = 0, end = 0; first < count; g_array_set_size(parts, 0)) {
        for (; end < count && (parts->len < BATCH_SIZE || copies[end].cell == copies[end - 1].cell); end++) {
            const guint place = parts->len;
            g_array_set_size(parts, place + epi_likeness_of_copy(stage, copies[end].copy)->parts->len);
            if (parts->len > place)
                epi_describe_copy(stage, copies[end].copy, place, &g_array_index(parts, epi_decor_desc, place));
        }
        epi_decor *id = (epi_decor *)g_array_set_size(ids, parts->len)->data;
        if (parts->len > 0 &&
            !epi_stage_check(stage, epi_add_decor(stage->world, (epi_decor_desc *)parts->data, parts->len, id), error))
            return false;
        for (; first < end; first++) {
            epi_keep_parts(stage, copies[first].copy, id);
            id += epi_likeness_of_copy(stage, copies[first].copy)->parts->len;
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
        if (take_parts(placed, instance, part_count, stale) && instance < group->count)
            g_array_append_vals(missing, (newcomer[]){newcomer_of(stage, group->first + instance)}, 1);
    }
    for (uint32_t instance = placed->source.count; instance < group->count; instance++)
        g_array_append_vals(missing, (newcomer[]){newcomer_of(stage, group->first + instance)}, 1);
    g_array_set_size(placed->firsts, group->count);
    placed->source = *group;
}

static bool renew_copies(epi_stage *stage, epi_error *error)
{
    g_autoptr(GArray) stale = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(newcomer));
    for (uint32_t i = 0; i < stage->copies->groups->len; i++)
        catch_up(stage, i, stale, missing);
    epi_remove_living_decor(stage->world, (epi_decor *)stale->data, stale->len);
    return add_copies(stage, missing, error);
}

bool epi_catch_up_copies(epi_stage *stage, epi_error *error)
{
    epi_box_index_clear(stage->copies->index);
    return renew_copies(stage, error);
}

static bool is_same_group(const epi_copy_group *a, const epi_copy_group *b)
{
    return a->instances == b->instances && epi_is_same_transform(&a->world, &b->world) && a->phase == b->phase &&
           a->rank == b->rank && memcmp(a->tint, b->tint, sizeof a->tint) == 0 && a->hidden == b->hidden;
}

// With no decor yet, unless it can take that of the former group at its node.
static epi_placed_group start_group(const epi_stage *stage, const epi_copy_group *group, const epi_copies *former,
                                    GHashTable *by_node)
{
    const epi_likeness *likeness = likeness_at(stage->copies, group->prefab);
    epi_placed_group *was = g_hash_table_lookup(by_node, &group->node);
    if (was && is_same_group(group, &was->source) && are_alike(likeness, likeness_at(former, was->source.prefab)))
        return (epi_placed_group){was->source, g_steal_pointer(&was->firsts), g_steal_pointer(&was->apart), was->seen};
    return (epi_placed_group){.firsts = g_array_new(FALSE, TRUE, sizeof(epi_decor)),
                              .apart = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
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
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    for (uint32_t i = 0; copies && i < copies->groups->len; i++) {
        const epi_placed_group *placed = group_at(copies, i);
        for (uint32_t k = 0; placed->firsts && k < placed->firsts->len; k++)
            take_parts(placed, k, likeness_at(copies, placed->source.prefab)->parts->len, ids);
    }
    epi_remove_living_decor(world, (epi_decor *)ids->data, ids->len);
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
    const bool is_first = !former;
    remove_copies(stage->world, former);
    epi_free_copies(former);
    if (ok && is_first) // now, while the memory that it works in is still free
        epi_index_of_copies(stage);
    return ok && renew_copies(stage, error);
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
    for (uint32_t i = 0; i < copies->groups->len; i++) {
        g_clear_pointer(&group_at(copies, i)->firsts, g_array_unref);
        g_clear_pointer(&group_at(copies, i)->apart, g_hash_table_unref);
    }
    g_hash_table_unref(copies->awake);
    g_hash_table_unref(copies->rests);
    g_array_unref(copies->likenesses);
    g_array_unref(copies->groups);
    epi_box_index_clear(copies->index);
    g_free(copies->index);
    g_free(copies);
}
