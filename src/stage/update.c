// Brings a stage from one level of a document to a newer one, changing only what differs.
#include "mesh/random.h"
#include "stage/copies.h"

#include <math.h>

// What a stage was. What is kept moves out of it, and what is left is then removed.
typedef struct former {
    const epi_level *level;
    epi_body *bodies;
    epi_placed_rider *riders;
    uint64_t *sums; // see sum_bodies
} former;

static const epi_level_node *former_node(const former *old, uint32_t node)
{
    const epi_level_node *found = epi_level_node_at(old->level, node);
    return found && found->used ? found : NULL;
}

static bool are_near(const float *a, const float *b, size_t count)
{
    bool near = true;
    for (size_t i = 0; i < count; i++)
        near &= fabsf(a[i] - b[i]) <= 2e-6f * fmaxf(1, fabsf(a[i]));
    return near;
}

// Equal points are at the same address, since the two levels share their geometry.
static bool is_same_part(const epi_part *a, const epi_part *b)
{
    return a->type == b->type && a->points == b->points && are_near(a->position, b->position, 3) &&
           are_near(a->rotation, b->rotation, 4) && are_near(a->half_extents, b->half_extents, 3) &&
           are_near(&a->radius, &b->radius, 1) && are_near(&a->half_height, &b->half_height, 1);
}

static bool is_same_pose(const epi_pose *a, const epi_pose *b)
{
    bool same = true;
    for (int i = 0; i < 4; i++)
        same &= a->rotation[i] == b->rotation[i] && a->position[i % 3] == b->position[i % 3];
    return same;
}

// The former level's body that this one can go on as, or EPI_NONE.
static uint32_t match_body(const former *old, const epi_level *level, const epi_level_body *body)
{
    const epi_level_node *node = former_node(old, body->node);
    const epi_level_body *was = node ? epi_level_body_at(old->level, node->body) : NULL;
    if (!was || was->node != body->node || was->collider_count != body->collider_count || body->piece != EPI_NONE ||
        EPI_IS_NULL(old->bodies[node->body]))
        return EPI_NONE;
    for (uint32_t i = 0; i < body->collider_count; i++)
        if (!is_same_part(epi_level_collider_at(old->level, was->first_collider + i)->part,
                          epi_level_collider_at(level, body->first_collider + i)->part))
            return EPI_NONE;
    return node->body;
}

static bool keep_bodies(epi_stage *stage, const former *old, bool *kept, epi_error *error)
{
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(epi_move));
    for (uint32_t i = 0; i < stage->level->info.body_count; i++) {
        const epi_level_body *body = epi_level_body_at(stage->level, i);
        uint32_t was = match_body(old, stage->level, body);
        if (was == EPI_NONE)
            continue;
        kept[was] = true;
        stage->bodies[i] = old->bodies[was];
        if (!is_same_pose(&body->pose, &epi_level_body_at(old->level, was)->pose))
            g_array_append_vals(moves, &(epi_move){stage->bodies[i], body->pose}, 1);
    }
    return moves->len == 0 ||
           epi_stage_check(stage, epi_teleport_bodies(stage->world, (epi_move *)moves->data, moves->len), error);
}

// Running sums of a hash of each body's id and pose: two ranges with the same sum offer `nearest` the same choice.
static uint64_t *sum_bodies(const epi_level *level, const epi_body *ids)
{
    uint64_t *sums = g_new0(uint64_t, level->info.body_count + 1);
    for (uint32_t i = 0; i < level->info.body_count; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        uint64_t words[7] = {(uint64_t)ids[i].index << 32 | ids[i].generation, body->rider != EPI_NONE};
        memcpy(&words[2], body->pose.position, sizeof body->pose.position);
        memcpy(&words[5], body->pose.rotation, sizeof body->pose.rotation);
        epi_random hash = {0};
        for (size_t k = 0; k < G_N_ELEMENTS(words); k++)
            hash.state = epi_random_bits(&hash) ^ words[k];
        sums[i + 1] = sums[i] + (EPI_IS_NULL(ids[i]) ? 0 : epi_random_bits(&hash));
    }
    return sums;
}

static uint64_t sum_within(const epi_level *level, const uint64_t *sums, uint32_t scope)
{
    epi_range range = epi_bodies_within(level, scope);
    return sums[range.first + range.count] - sums[range.first];
}

static bool is_same_link(const epi_stage *stage, const former *old, const uint64_t *sums, const uint32_t *matches,
                         const epi_rider_data *now, const epi_rider_data *was)
{
    const epi_level_rider *rider = &now->rider;
    if (rider->nearest != was->rider.nearest || epi_may_carry(stage->level, now) || epi_may_carry(old->level, was) ||
        (rider->body == EPI_NONE) != (was->rider.body == EPI_NONE) ||
        (rider->rider == EPI_NONE) != (was->rider.rider == EPI_NONE))
        return false;
    if (rider->nearest &&
        (sum_within(stage->level, sums, now->scope) != sum_within(old->level, old->sums, was->scope) ||
         !epi_is_same_transform(&now->world, &was->world)))
        return false;
    if (rider->body != EPI_NONE)
        return EPI_SAME(stage->bodies[rider->body], old->bodies[was->rider.body]) &&
               epi_transform_near(&rider->transform, &was->rider.transform);
    if (rider->rider == EPI_NONE)
        return epi_is_same_transform(&now->world, &was->world);
    epi_transform local, former_local;
    return matches[rider->rider] == was->rider.rider &&
           epi_transform_relative(&epi_rider_data_at(stage->level, rider->rider)->world, &now->world, &local) &&
           epi_transform_relative(&epi_rider_data_at(old->level, was->rider.rider)->world, &was->world,
                                  &former_local) &&
           epi_transform_near(&local, &former_local);
}

// The former level's rider at the same node that looks the same, or EPI_NONE.
static uint32_t find_rider(const former *old, const epi_rider_data *now)
{
    const epi_level_node *node = former_node(old, now->rider.node);
    if (!node)
        return EPI_NONE;
    const epi_level_body *body = epi_level_body_at(old->level, node->body);
    uint32_t index = now->rider.role == EPI_ROLE_CARRIED && body ? body->rider : node->rider;
    if (index == EPI_NONE || EPI_IS_NULL(old->riders[index].kind))
        return EPI_NONE;
    const epi_rider_data *was = epi_rider_data_at(old->level, index);
    bool same = was->rider.node == now->rider.node && was->instances == now->instances &&
                was->rider.hidden == now->rider.hidden && was->phase == now->phase &&
                was->seed_node == now->seed_node && was->rank == now->rank &&
                memcmp(was->tint, now->tint, sizeof now->tint) == 0 && g_bytes_equal(was->kind, now->kind);
    return same ? index : EPI_NONE;
}

// Removes the decor of the instances that were edited, and lists those that need new decor.
static bool catch_up(epi_stage *stage, uint32_t rider, GArray *jobs, epi_error *error)
{
    epi_placed_rider *placed = &stage->riders[rider];
    const epi_instance_set *set = epi_rider_data_at(stage->level, rider)->instances;
    if (!set || (placed->seen == set->touched->len && placed->count == set->count))
        return true;
    epi_job job = {.rider = rider, .instances = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_array_append_val(jobs, job);
    g_autoptr(GArray) stale = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    for (; placed->seen < set->touched->len; placed->seen++) {
        uint32_t index = g_array_index(set->touched, uint32_t, placed->seen);
        if (index >= placed->count || EPI_IS_NULL(placed->decor[index]))
            continue;
        g_array_append_val(stale, placed->decor[index]);
        placed->decor[index] = (epi_decor){0};
        if (index < set->count)
            g_array_append_val(job.instances, index);
    }
    for (uint32_t index = placed->count; index < set->count; index++)
        g_array_append_val(job.instances, index);
    return epi_stage_check(stage, epi_remove_decor(stage->world, (epi_decor *)stale->data, stale->len), error) &&
           epi_stage_reserve(stage, placed, set->count, error);
}

static bool keep_riders(epi_stage *stage, const former *old, GArray *jobs, epi_error *error)
{
    g_autofree uint64_t *sums = sum_bodies(stage->level, stage->bodies);
    g_autofree uint32_t *matches = g_new(uint32_t, stage->rider_count + 1);
    for (uint32_t i = 0; i < stage->rider_count; i++) {
        const epi_rider_data *now = epi_rider_data_at(stage->level, i);
        matches[i] = EPI_NONE;
        if (now->rider.piece != EPI_NONE)
            continue;
        uint32_t was = find_rider(old, now);
        if (was == EPI_NONE || !is_same_link(stage, old, sums, matches, now, epi_rider_data_at(old->level, was))) {
            g_array_append_vals(jobs, &(epi_job){.rider = i}, 1);
            continue;
        }
        matches[i] = was;
        stage->riders[i] = old->riders[was];
        old->riders[was] = (epi_placed_rider){0};
        if (!catch_up(stage, i, jobs, error))
            return false;
    }
    return true;
}

static bool update_instances(epi_stage *stage, epi_error *error)
{
    g_autoptr(GArray) jobs = epi_new_jobs();
    for (unsigned i = 0; i < stage->level->instanced->len; i++) {
        uint32_t rider = g_array_index(stage->level->instanced, uint32_t, i);
        if (!EPI_IS_NULL(stage->riders[rider].kind) && !catch_up(stage, rider, jobs, error))
            return false;
    }
    return epi_catch_up_copies(stage, error) && epi_place_riders(stage, jobs, NULL, error) &&
           epi_join_surfaces(stage, epi_bodies_within(stage->level, EPI_NONE), error);
}

bool epi_stage_update(epi_stage *stage, const epi_level *newer, epi_error *error)
{
    if (newer == stage->level)
        return update_instances(stage, error);
    const epi_level_info *info = &stage->level->info;
    for (uint32_t i = 0; i < info->body_count; i++)
        if (!epi_leave_surface(stage, i, error))
            return false;
    g_autofree epi_body *bodies = stage->bodies;
    g_autofree epi_placed_rider *riders = stage->riders;
    g_autofree uint64_t *sums = sum_bodies(stage->level, bodies);
    g_autofree bool *kept = g_new0(bool, info->body_count + 1);
    g_autoptr(GArray) jobs = epi_new_jobs();
    former old = {stage->level, bodies, riders, sums};
    stage->level = newer;
    stage->bodies = g_new0(epi_body, newer->info.body_count + 1);
    stage->riders = g_new0(epi_placed_rider, newer->info.rider_count + 1);
    stage->rider_count = newer->info.rider_count;
    bool ok = keep_bodies(stage, &old, kept, error) &&
              epi_place_bodies(stage, epi_bodies_within(newer, EPI_NONE), EPI_NONE, NULL, error) &&
              keep_riders(stage, &old, jobs, error);
    for (uint32_t i = info->rider_count; i-- > 0;)
        if (riders[i].count > 0)
            epi_stage_remove_rider_decor(stage, &riders[i]);
    for (uint32_t i = 0; i < info->body_count; i++)
        if (!kept[i] && !EPI_IS_NULL(bodies[i]))
            epi_break_body(stage->world, bodies[i], NULL, 0);
    ok = ok && epi_place_riders(stage, jobs, NULL, error) &&
         epi_join_surfaces(stage, epi_bodies_within(newer, EPI_NONE), error) &&
         epi_place_covers(stage, EPI_NONE, error) && epi_place_copies(stage, error);

    // Last, so that a kind whose only rider moved keeps its id, and the renderer its mesh.
    for (uint32_t i = 0; i < info->rider_count; i++) {
        epi_stage_release_kind(stage, riders[i].kind);
        epi_stage_release_kind(stage, riders[i].kind_on_surface);
        g_free(riders[i].decor);
    }
    return ok;
}
