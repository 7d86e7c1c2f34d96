// Reads a level's prefabs and copies.
#include "level/prefabs.h"

#include "core/description.h"
#include "mesh/random.h"
#include "mesh/sets.h"

#define MOST_NAMES_LISTED 12
// Of a prefab's size: how far a copy's jointed parts may have sagged when it goes dormant.
#define GIVE 0.15

// --- In the walk ---

void epi_visit_prefab(epi_build *build, epi_visit *visit)
{
    g_array_append_vals(build->level->prefabs, &(epi_prefab){.node = visit->reader.index}, 1);
}

// Whether nothing above a node can move it.
static bool stands_still(const epi_level *level, const epi_node_data *node)
{
    for (uint32_t rider = node->ridden; rider != EPI_NONE; rider = epi_level_rider_at(level, rider)->rider)
        if (epi_level_rider_at(level, rider)->nearest)
            return false;
    return node->node.body == EPI_NONE || epi_level_body_at(level, node->node.body)->motion == EPI_MOTION_STATIC;
}

void epi_visit_copy(epi_build *build, epi_visit *visit)
{
    epi_level *level = build->level;
    epi_node_data *node = visit->data;
    node->subjects |= EPI_ON_COPY;
    node->body_end = node->first_body;
    node->rider_end = node->first_rider;
    if (level->top != EPI_NONE || node->piece != EPI_NONE) {
        epi_reader_warn(&visit->reader, NULL, "a copy within a %s is left out; put the prefab's own nodes there",
                        level->top != EPI_NONE ? "prefab" : "piece");
        return;
    }
    const epi_key_value *keys = visit->settings.of;
    epi_instance_set *instances = epi_document_slot(level->document, EPI_LIST_NODES, visit->reader.index)->instances;
    epi_copy_group group = {.node = visit->reader.index,
                            .instances = instances ? g_rc_box_acquire(instances) : NULL,
                            .world = node->frame,
                            .phase = keys[EPI_KEY_PHASE].given ? (float)keys[EPI_KEY_PHASE].number : -1,
                            .rank = keys[EPI_KEY_RANK].given ? (float)keys[EPI_KEY_RANK].number : -1,
                            .hidden = node->hidden || epi_document_is_concealed(level->document, visit->reader.index),
                            .is_rooted = stands_still(level, node)};
    for (int i = 0; i < 3; i++)
        group.tint[i] = keys[EPI_KEY_TINT].given ? (uint8_t)lroundf(keys[EPI_KEY_TINT].vector[i] * 255) : 255;
    g_array_append_val(level->copy_groups, group);
}

// --- After the walk ---

epi_bounds epi_body_bounds(const epi_level *level, uint32_t body, const affine *frame)
{
    const epi_level_body *owner = epi_level_body_at(level, body);
    epi_bounds bounds = EPI_NO_BOUNDS;
    for (uint32_t i = 0; i < owner->collider_count; i++) {
        const epi_part *part = epi_level_collider_at(level, owner->first_collider + i)->part;
        const affine local = rigid_of(vec_of_floats(part->position), part->rotation);
        const affine place = affine_multiply(frame, &local);
        for (size_t k = 0; k < part->point_count; k++) {
            const vec point = affine_point(&place, vec_of_floats(part->points + 3 * k));
            bounds = epi_bounds_merge(bounds, (epi_bounds){point, point});
        }
        const double radius = part->type == EPI_PART_PLANE ? EPI_MAX_NUMBER : part->radius;
        const vec round = {radius, radius + part->half_height, radius};
        const vec half = affine_extents(&place, vec_add(vec_of_floats(part->half_extents), round));
        if (part->point_count == 0)
            bounds =
                epi_bounds_merge(bounds, (epi_bounds){vec_sub(place.position, half), vec_add(place.position, half)});
    }
    return bounds;
}

static bool drives_itself(const epi_level_joint *joint)
{
    bool drives = false;
    for (uint32_t i = 0; i < joint->drive_count; i++)
        drives |= joint->drives[i].velocity != 0;
    return drives;
}

// Left alone, each of its bodies must stay about where it is.
static bool is_rooted(const epi_level *level)
{
    const uint32_t world = level->bodies->len;
    g_autofree uint32_t *sets = epi_sets_new(world + 1);
    bool has_static = world == 0;
    for (uint32_t i = 0; i < level->joints->len; i++) {
        const epi_level_joint *joint = epi_level_joint_at(level, i);
        epi_sets_join(sets, MIN(joint->bodies[0], world), MIN(joint->bodies[1], world));
        if (drives_itself(joint))
            return false;
    }
    for (uint32_t i = 0; i < world; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        has_static |= body->motion == EPI_MOTION_STATIC && body->piece == EPI_NONE;
        if (body->motion != EPI_MOTION_DYNAMIC || body->asleep)
            epi_sets_join(sets, i, world);
    }
    for (uint32_t i = 0; i < world; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        const bool moves = vec_length(vec_of_floats(body->velocity)) + vec_length(vec_of_floats(body->spin)) > 0;
        if (body->piece == EPI_NONE && (moves || epi_sets_leader(sets, i) != epi_sets_leader(sets, world)))
            return false;
    }
    return has_static;
}

static void measure(epi_prefab *prefab)
{
    const epi_level *level = prefab->level;
    epi_bounds bounds = EPI_NO_BOUNDS;
    bool gives = false;
    for (uint32_t i = 0; i < level->bodies->len; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        const affine frame = affine_of_pose(&body->pose);
        if (body->piece != EPI_NONE)
            continue;
        prefab->body_count++;
        gives |= body->motion == EPI_MOTION_DYNAMIC;
        bounds = epi_bounds_merge(bounds, epi_body_bounds(level, i, &frame));
    }
    bounds = bounds.min.x <= bounds.max.x ? bounds : (epi_bounds){0};
    const double room = vec_most(vec_sub(bounds.max, bounds.min)) * (gives ? GIVE : 1e-4);
    prefab->bounds =
        (epi_bounds){vec_step(bounds.min, (vec){1, 1, 1}, -room), vec_step(bounds.max, (vec){1, 1, 1}, room)};
    prefab->is_rooted = is_rooted(level);
}

static void make_prefab(epi_build *build, epi_prefab *prefab)
{
    epi_level *level = build->level;
    epi_outcome *outcome = build->reader.outcome;
    prefab->level = epi_make_inner_level(
        level->document, &(epi_extract){prefab->node, .transform = EPI_TRANSFORM_IDENTITY}, outcome->error);
    outcome->failed = !prefab->level;
    if (!prefab->level)
        return;
    prefab->level->wind = level->wind;
    for (uint32_t i = 0; i < prefab->level->info.warning_count; i++) {
        epi_level_warning warning = *epi_level_warning_at(prefab->level, i);
        warning.message = g_strdup(warning.message);
        g_array_append_val(level->warnings.list, warning);
    }
    measure(prefab);
}

char *epi_fold_prefab_name(const char *name)
{
    return g_strstrip(g_utf8_casefold(name, -1));
}

static void refuse_name(const epi_level *level, const epi_reader *at, const char *name)
{
    const char *known[MOST_NAMES_LISTED + 1] = {0};
    for (uint32_t i = 0; i < MIN(level->prefabs->len, MOST_NAMES_LISTED); i++)
        known[i] = epi_level_node_at(level, epi_prefab_at(level, i)->node)->name;
    g_autofree char *choices = known[0] ? epi_list_choices(known) : NULL;
    epi_reader_fail(at, "epi_copy is \"%.80s\", but no node of the scene with epi_prefab has that name; %s%.400s", name,
                    choices ? "use " : "mark one", choices ? choices : "");
}

// `by_name` has the prefabs under their folded names. An exact match settles a tie.
static uint32_t find_prefab(const epi_level *level, GHashTable *by_name, const epi_reader *at)
{
    epi_key_value key;
    epi_document_key(level->document, at->index, EPI_KEY_COPY, &key, NULL);
    g_autofree char *folded = epi_fold_prefab_name(key.name);
    const GArray *alike = g_hash_table_lookup(by_name, folded);
    uint32_t found = 0, matches = 0;
    for (guint i = 0; alike && i < alike->len; i++) {
        const uint32_t index = g_array_index(alike, uint32_t, i);
        if (alike->len == 1 ||
            g_str_equal(epi_level_node_at(level, epi_prefab_at(level, index)->node)->name, key.name)) {
            found = index;
            matches++;
        }
    }
    if (!alike)
        refuse_name(level, at, key.name);
    else if (matches != 1)
        epi_reader_fail(at, "epi_copy is \"%.80s\", but %u prefabs have that name; rename them", key.name, alike->len);
    return found;
}

static void check_copies(const epi_reader *at, const epi_copy_group *group, const epi_prefab *prefab)
{
    const double size = vec_most(vec_max(vec_abs(prefab->bounds.min), vec_abs(prefab->bounds.max)));
    for (uint32_t i = 0; i < (group->instances ? group->instances->count : 1) && epi_reader_ok(at); i++) {
        const epi_transform world =
            epi_place_instance(&group->world, group->instances ? &group->instances->items[i] : NULL);
        const affine place = affine_of_transform(&world);
        if (affine_determinant(&place) == 0)
            epi_reader_fail(at, "copy %u is scaled flat; give it a size, or remove it", i);
        else if (size >= EPI_MAX_NUMBER)
            epi_reader_fail(at, "its prefab has a collider with no bounds, such as a plane; use a box");
        else if (!epi_is_in_range(&world) ||
                 !vec_within(affine_extents(&place, (vec){size, size, size}), EPI_MAX_NUMBER))
            epi_reader_fail(at, "the position or size of copy %u is beyond the limit of %g m", i, EPI_MAX_NUMBER);
    }
}

void epi_finish_prefabs(epi_build *build)
{
    epi_level *level = build->level;
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (uint32_t i = 0; i < level->prefabs->len && epi_reader_ok(&build->reader); i++) {
        epi_prefab *prefab = &g_array_index(level->prefabs, epi_prefab, i);
        const epi_reader at = epi_reader_at(&build->reader, EPI_LIST_NODES, prefab->node);
        if (epi_build_search(build, &at, level->info.node_count / 8))
            make_prefab(build, prefab);
        g_autofree char *name = epi_fold_prefab_name(epi_level_node_at(level, prefab->node)->name);
        if (!g_hash_table_contains(by_name, name))
            g_hash_table_insert(by_name, g_strdup(name), g_array_new(FALSE, FALSE, sizeof(uint32_t)));
        g_array_append_val(g_hash_table_lookup(by_name, name), i);
    }
    uint64_t parts = 0;
    for (uint32_t i = 0; i < level->copy_groups->len && epi_reader_ok(&build->reader); i++) {
        epi_copy_group *group = &g_array_index(level->copy_groups, epi_copy_group, i);
        const epi_reader at = epi_reader_at(&build->reader, EPI_LIST_NODES, group->node);
        group->prefab = find_prefab(level, by_name, &at);
        if (!epi_reader_ok(&at))
            return;
        const epi_prefab *prefab = epi_prefab_at(level, group->prefab);
        if (!group->is_rooted && prefab->is_rooted)
            epi_reader_warn(&at, "moving ground", "copies do not ride what moves, so these stay where they are");
        group->is_rooted = prefab->is_rooted && (group->is_rooted || prefab->body_count == 0);
        check_copies(&at, group, prefab);
        for (uint32_t k = 0; k < prefab->level->info.rider_count; k++)
            parts += (uint64_t)epi_level_rider_at(prefab->level, k)->count *
                     (group->instances ? group->instances->count : 1);
        if (parts > EPI_MAX_INSTANCES)
            epi_reader_fail(&at, "the parts of the copies are by now over the limit of %u instances",
                            EPI_MAX_INSTANCES);
    }
}

void epi_number_copies(epi_level *level)
{
    level->info.copy_count = 0;
    for (guint i = 0; i < level->copy_groups->len; i++) {
        epi_copy_group *group = &g_array_index(level->copy_groups, epi_copy_group, i);
        group->first = level->info.copy_count;
        group->count = group->instances ? group->instances->count : 1;
        level->info.copy_count += group->count;
    }
}

uint32_t epi_count_unrooted_bodies(const epi_level *level)
{
    uint64_t count = 0;
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(level, i)); i++)
        count += group->is_rooted ? 0 : (uint64_t)group->count * epi_prefab_at(level, group->prefab)->body_count;
    return (uint32_t)MIN(count, INT32_MAX);
}

void epi_release_prefabs(epi_level *level)
{
    for (uint32_t i = 0; i < level->prefabs->len; i++)
        epi_destroy_level(epi_prefab_at(level, i)->level);
    for (uint32_t i = 0; i < level->copy_groups->len; i++)
        epi_instance_set_release(epi_copy_group_at(level, i)->instances);
}

// --- One copy ---

const epi_copy_group *epi_group_of_copy(const epi_level *level, uint32_t copy)
{
    uint32_t low = 0;
    for (uint32_t high = level->copy_groups->len; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(epi_copy_group_at(level, middle)->first <= copy ? &low : &high) = middle;
    }
    return epi_copy_group_at(level, low);
}

const epi_prefab *epi_prefab_of_copy(const epi_level *level, uint32_t copy)
{
    return epi_prefab_at(level, epi_group_of_copy(level, copy)->prefab);
}

static const epi_instance *instance_of(const epi_copy_group *group, uint32_t copy)
{
    return group->instances ? &group->instances->items[copy - group->first] : NULL;
}

epi_transform epi_copy_transform(const epi_level *level, uint32_t copy)
{
    const epi_copy_group *group = epi_group_of_copy(level, copy);
    return epi_place_instance(&group->world, instance_of(group, copy));
}

epi_bounds epi_copy_bounds(const epi_level *level, uint32_t copy)
{
    const epi_bounds *own = &epi_prefab_of_copy(level, copy)->bounds;
    const epi_transform transform = epi_copy_transform(level, copy);
    const affine place = affine_of_transform(&transform);
    const vec center = affine_point(&place, vec_mix(own->min, own->max, 0.5));
    const vec half = affine_extents(&place, vec_scale(vec_sub(own->max, own->min), 0.5));
    return (epi_bounds){vec_sub(center, half), vec_add(center, half)};
}

static uint8_t in_256ths(float of_instance, float of_node, uint32_t otherwise)
{
    const float given = of_instance >= 0 ? of_instance : of_node;
    return (uint8_t)(given >= 0 ? (uint32_t)fminf(given * 256, 255) : otherwise);
}

// By its place, which outlasts a save as its node's index does not.
epi_copy_look epi_copy_look_of(const epi_level *level, uint32_t copy)
{
    const epi_copy_group *group = epi_group_of_copy(level, copy);
    epi_instance instance = EPI_INSTANCE_DEFAULTS;
    if (group->instances)
        instance = *instance_of(group, copy);
    else
        vec_store_floats(vec_of(group->world.position), instance.translation);
    epi_random random = epi_random_at(instance.translation);
    const uint32_t phase = epi_random_below(&random, 256), rank = epi_random_below(&random, 256);
    epi_copy_look look = {in_256ths(instance.phase, group->phase, phase), in_256ths(instance.rank, group->rank, rank),
                          .hidden = group->hidden};
    for (int i = 0; i < 3; i++)
        look.tint[i] = epi_multiply_tints(instance.tint[i], group->tint[i]);
    return look;
}

epi_level *epi_make_copy_level(const epi_level *level, uint32_t copy, epi_error *error)
{
    const epi_prefab *prefab = epi_prefab_of_copy(level, copy);
    const epi_extract extract = {prefab->node, epi_copy_transform(level, copy), prefab->level};
    epi_level *made = epi_make_inner_level(level->document, &extract, error);
    if (made)
        made->wind = level->wind;
    return made;
}

bool epi_level_read_copy(const epi_level *level, uint32_t index, epi_level_copy *copy, size_t size)
{
    if (index >= level->info.copy_count)
        return false;
    const epi_copy_group *group = epi_group_of_copy(level, index);
    const epi_bounds bounds = epi_copy_bounds(level, index);
    epi_level_copy whole = {group->node, index - group->first, epi_prefab_at(level, group->prefab)->level,
                            epi_copy_transform(level, index), .rooted = group->is_rooted};
    vec_store(bounds.min, whole.min);
    vec_store(bounds.max, whole.max);
    write_struct(copy, size, &whole, sizeof whole);
    return true;
}
