// Finds copies, wakes them, and lays them to rest again.
#include "core/description.h"
#include "stage/copies.h"

// A body that is further than this from where its level has it has moved, in metres or in a quaternion's components.
#define STILL 1e-5

// --- Finding ---

typedef struct search {
    const epi_level *level;
    const epi_sweep *sweep;
    epi_item_visit *visit;
    void *context;
} search;

static void try_copy(uint32_t copy, void *context)
{
    const search *find = context;
    const epi_bounds bounds = epi_copy_bounds(find->level, copy);
    if (epi_sweep_entry(find->sweep, &bounds) < INFINITY)
        find->visit(copy, find->context);
}

void epi_stage_find_copies(const epi_stage *stage, const epi_sweep *sweep, epi_item_visit *visit, void *context)
{
    if (stage->level->info.copy_count > 0)
        epi_box_index_find(epi_index_of_copies(stage), sweep, try_copy, &(search){stage->level, sweep, visit, context});
}

epi_bounds epi_stage_copy_bounds(const epi_stage *stage)
{
    return epi_box_index_bounds(epi_index_of_copies(stage));
}

typedef struct found_copy {
    double distance;
    uint32_t copy;
} found_copy;

typedef struct listing {
    const epi_level *level;
    const epi_query *query;
    epi_sweep sweep;
    GArray *found;
} listing;

static void list_copy(uint32_t copy, void *context)
{
    const listing *list = context;
    const epi_bounds bounds = epi_copy_bounds(list->level, copy);
    const double distance = list->query->type == EPI_QUERY_RAY ? epi_sweep_entry(&list->sweep, &bounds)
                                                               : sqrt(epi_bounds_square_gap(&bounds, list->sweep.from));
    if (list->query->type != EPI_QUERY_SPHERE || distance <= list->query->radius)
        g_array_append_vals(list->found, &(found_copy){distance, copy}, 1);
}

static gint nearest_first(gconstpointer a, gconstpointer b)
{
    const found_copy *first = a, *second = b;
    return first->distance != second->distance
               ? (first->distance > second->distance) - (first->distance < second->distance)
               : (first->copy > second->copy) - (first->copy < second->copy);
}

static epi_sweep sweep_in_level(const epi_stage *stage, epi_sweep sweep, bool is_box)
{
    const affine frame = affine_of_pose(&stage->pose);
    const vec half = {vec_dot(vec_abs(frame.x), sweep.half), vec_dot(vec_abs(frame.y), sweep.half),
                      vec_dot(vec_abs(frame.z), sweep.half)};
    return (epi_sweep){rigid_local_point(&frame, sweep.from), is_box ? half : sweep.half,
                       rigid_local_direction(&frame, sweep.motion)};
}

size_t epi_find_copies(const epi_stage *stage, const epi_query *query, uint32_t *copies, size_t capacity)
{
    if (!is_description(query))
        return 0;
    epi_query ours = EPI_QUERY_DEFAULTS;
    read_description(&ours, sizeof ours, query, 0);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(found_copy));
    listing list = {stage->level, &ours, {.from = vec_of(ours.point)}, found};
    if (ours.type == EPI_QUERY_RAY)
        list.sweep.motion =
            vec_scale(vec_unit(vec_of_floats(ours.direction)), fmin(ours.max_distance, 4 * EPI_MAX_NUMBER));
    else
        list.sweep.half = ours.type == EPI_QUERY_BOX ? vec_of_floats(ours.half_extents)
                                                     : (vec){ours.radius, ours.radius, ours.radius};
    if (stage->shift)
        list.sweep = sweep_in_level(stage, list.sweep, ours.type == EPI_QUERY_BOX);
    if (vec_is_finite(list.sweep.from) && vec_is_finite(list.sweep.motion))
        epi_stage_find_copies(stage, &list.sweep, list_copy, &list);
    g_array_sort(found, nearest_first);
    for (size_t i = 0; i < MIN(capacity, found->len); i++)
        copies[i] = g_array_index(found, found_copy, i).copy;
    return found->len;
}

// --- Waking ---

const epi_pose *epi_stage_rest_poses(const epi_stage *stage, uint32_t copy)
{
    const epi_rest *rest = g_hash_table_lookup(stage->copies->rests, &copy);
    return rest ? rest->poses : NULL;
}

// The game may have tinted, scorched or removed parts of a copy while it was dormant.
static void hand_on_looks(const epi_stage *stage, uint32_t copy, const epi_stage *own)
{
    const GArray *sources = epi_likeness_of_copy(stage, copy)->sources;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    epi_stage_list_parts(stage, copy, parts);
    for (guint i = 0; i < parts->len; i++) {
        const epi_part_source *source = &g_array_index(sources, epi_part_source, i);
        const epi_decor heir = epi_stage_decor(own, source->rider, source->instance);
        const epi_decor id = g_array_index(parts, epi_decor, i);
        epi_decor_desc part;
        if (epi_read_decor(stage->world, &id, 1, EPI_SPACE_BODY, &part, sizeof part) == EPI_OK) {
            epi_set_decor_tints(stage->world, &heir, part.tint, 1);
            epi_set_decor_values(stage->world, &heir, &part.value, 1);
        } else {
            epi_remove_decor(stage->world, &heir, 1);
        }
    }
}

epi_stage *epi_wake_copy(epi_stage *stage, uint32_t copy, epi_error *error)
{
    if (copy >= stage->level->info.copy_count) {
        epi_set_error(error, "%s: cannot wake copy %u, since it has %u", stage->level->info.name, copy,
                      stage->level->info.copy_count);
        return NULL;
    }
    const epi_awake_copy *known = g_hash_table_lookup(stage->copies->awake, &copy);
    if (known)
        return known->stage;
    const epi_copy_look look = epi_copy_look_of(stage->level, copy);
    g_autoptr(epi_level) level = epi_make_copy_level(stage->level, copy, error);
    epi_stage *own = level ? epi_create_inner_stage(stage, level, &look, error) : NULL;
    if (!own)
        return NULL;
    const epi_pose *poses = epi_stage_rest_poses(stage, copy);
    for (uint32_t i = 0; poses && i < level->info.body_count; i++)
        if (!EPI_IS_NULL(own->bodies[i]))
            epi_teleport_bodies(stage->world, &(epi_move){own->bodies[i], poses[i]}, 1);
    g_hash_table_remove(stage->copies->rests, &copy);
    g_hash_table_add(stage->copies->awake,
                     g_memdup2(&(epi_awake_copy){copy, g_steal_pointer(&level), own}, sizeof(epi_awake_copy)));
    hand_on_looks(stage, copy, own);
    epi_remove_parts(stage, copy);
    return own;
}

// --- Resting ---

static bool has_moved(const epi_pose *now, const epi_pose *was)
{
    double apart = 0, opposed = 0;
    for (int i = 0; i < 4; i++) {
        apart = fmax(apart, fabsf(now->rotation[i] - was->rotation[i]));
        opposed = fmax(opposed, fabsf(now->rotation[i] + was->rotation[i]));
    }
    return fmin(apart, opposed) > STILL || vec_distance(vec_of(now->position), vec_of(was->position)) > STILL;
}

// False if a body is gone or out of bounds, or a piece has appeared.
static bool read_poses(const epi_stage *own, const epi_bounds *bounds, epi_pose *poses, bool *moved)
{
    for (uint32_t i = 0; i < own->level->info.body_count; i++) {
        const epi_level_body *body = epi_level_body_at(own->level, i);
        const epi_pose first = epi_shifted_pose(own->shift, &body->pose);
        epi_body_state state = {.pose = first};
        if (body->piece != EPI_NONE ? !EPI_IS_NULL(own->bodies[i])
                                    : epi_read_body(own->world, own->bodies[i], &state, sizeof state) != EPI_OK)
            return false;
        poses[i] = state.pose;
        if (!has_moved(&state.pose, &first))
            continue;
        *moved = true;
        const epi_transform in_world = epi_transform_of_pose(&state.pose);
        const epi_transform in_level = epi_transform_in_pose(&own->pose, &in_world);
        const affine frame = affine_of_transform(&in_level);
        const epi_bounds now = epi_body_bounds(own->level, i, &frame);
        if (epi_bounds_exceed(&now, bounds))
            return false;
    }
    return true;
}

// Gives the parts the places, tints and values that they have on the copy's stage. False if one is gone or divided.
static bool read_parts(const epi_stage *own, const epi_likeness *likeness, epi_decor_desc *parts)
{
    for (guint i = 0; i < likeness->parts->len; i++) {
        const epi_part_source *source = &g_array_index(likeness->sources, epi_part_source, i);
        const epi_decor id = epi_stage_decor(own, source->rider, source->instance);
        epi_decor_desc now;
        if (epi_read_decor(own->world, &id, 1, EPI_SPACE_WORLD, &now, sizeof now) != EPI_OK || now.falling ||
            !EPI_SAME(now.kind, parts[i].kind))
            return false;
        parts[i].transform = now.transform;
        parts[i].value = now.value;
        memcpy(parts[i].tint, now.tint, sizeof now.tint);
    }
    return true;
}

bool epi_rest_copy(epi_stage *stage, uint32_t copy)
{
    const epi_awake_copy *awake = stage->copies ? g_hash_table_lookup(stage->copies->awake, &copy) : NULL;
    if (!awake)
        return false;
    const epi_likeness *likeness = epi_likeness_of_copy(stage, copy);
    const epi_bounds bounds = epi_copy_bounds(stage->level, copy);
    g_autofree epi_rest *rest = g_malloc(sizeof *rest + awake->level->info.body_count * sizeof(epi_pose));
    g_autofree epi_decor_desc *parts = g_new(epi_decor_desc, likeness->parts->len);
    g_autofree epi_decor *ids = g_new(epi_decor, likeness->parts->len);
    epi_describe_copy(stage, copy, 0, parts);
    bool moved = false;
    if (!read_poses(awake->stage, &bounds, rest->poses, &moved) || !read_parts(awake->stage, likeness, parts) ||
        (parts && epi_add_decor(stage->world, parts, likeness->parts->len, ids) != EPI_OK))
        return false;
    epi_keep_parts(stage, copy, ids);
    rest->copy = copy;
    if (moved)
        g_hash_table_add(stage->copies->rests, g_steal_pointer(&rest));
    epi_empty_stage(awake->stage);
    g_hash_table_remove(stage->copies->awake, &copy);
    return true;
}
