// When copies wake, and when they go dormant again.
#include "sim/copies.h"

#define CONTACT_MARGIN 0.1 // metres around a moving body, within which the engine may make contacts
#define SETTLING 0.03      // metres that a loose part may sink or slide once it is woken, and still be in its place
#define MOST_RESTS_IN_A_STEP 16
#define FIRST_STRETCH 32.0 // metres of a ray that are searched for copies; each later stretch is twice as long

typedef struct sim_forest {
    GHashTable *sites;   // by their copies
    GQueue idle;         // those that may go dormant, from the one that was reached longest ago
    uint32_t promised;   // room in the budget, for the pieces of a break
    GHashTable *refused; // the copies that have been counted as such
    sim_barrier *barrier;
    physics_target **targets; // for each prefab; NULL until a ray needs it
} sim_forest;

sim_site *sim_site_of(const sim *s, uint32_t copy)
{
    return g_hash_table_lookup(s->forest->sites, &copy);
}

static gint by_first_id(gconstpointer a, gconstpointer b)
{
    const sim_site *first = *(sim_site *const *)a, *second = *(sim_site *const *)b;
    return first->first != second->first ? (first->first > second->first) - (first->first < second->first)
                                         : (first->copy + 1 > second->copy + 1) - (first->copy + 1 < second->copy + 1);
}

GPtrArray *sim_list_sites(const sim *s)
{
    GPtrArray *sites = g_ptr_array_new();
    g_ptr_array_add(sites, (gpointer)&s->own);
    GHashTableIter each;
    g_hash_table_iter_init(&each, s->forest->sites);
    for (gpointer site; g_hash_table_iter_next(&each, NULL, &site);)
        g_ptr_array_add(sites, site);
    g_ptr_array_sort(sites, by_first_id);
    return sites;
}

// --- Resting ---

void sim_reach_site(sim *s, sim_site *site)
{
    site->reached = s->stats.step;
    if (!site->turn.data)
        return;
    g_queue_unlink(&s->forest->idle, &site->turn);
    g_queue_push_tail_link(&s->forest->idle, &site->turn);
}

// It goes before those that are still in reach, so that the queue stays in order.
void sim_leave_site(sim *s, sim_site *site)
{
    if (!site->turn.data)
        return;
    site->reached = s->stats.step - 1;
    g_queue_unlink(&s->forest->idle, &site->turn);
    GList *before = s->forest->idle.tail;
    while (before && ((const sim_site *)before->data)->reached == s->stats.step)
        before = before->prev;
    g_queue_insert_after_link(&s->forest->idle, before, &site->turn);
}

static bool is_in_place(const sim_body *body, const epi_bounds *bounds)
{
    const epi_pose pose = sim_body_pose(body);
    const affine frame = affine_of_pose(&pose);
    const epi_bounds now = epi_body_bounds(body->site->level, body->id - body->site->first, &frame);
    if (epi_bounds_exceed(&now, bounds))
        return false;
    const vec center = vec_of(body->mass.center);
    return body->joints ||
           vec_distance(pose_world_point(&pose, center), pose_world_point(&body->source->pose, center)) <= SETTLING;
}

bool sim_is_whole(const sim *s, const sim_site *site)
{
    const epi_bounds bounds = epi_copy_bounds(s->level, site->copy);
    bool whole = !site->is_damaged;
    for (uint32_t i = 0; whole && i < epi_level_about(site->level)->body_count; i++) {
        const sim_body *body = sim_find(s, sim_id_in(site, i));
        whole = !body || body->motion != EPI_MOTION_DYNAMIC || is_in_place(body, &bounds);
    }
    return whole;
}

static bool is_still(const sim *s, const sim_site *site)
{
    bool still = true;
    for (uint32_t i = 0; i < epi_level_about(site->level)->body_count; i++) {
        const sim_body *body = sim_find(s, sim_id_in(site, i));
        still = still && (!body || (physics_read_body(body->physics).asleep && body->id != s->held));
    }
    return still;
}

// Its stage is already gone, and its level with it.
static void close_site(sim *s, sim_site *site, uint32_t body_count, uint32_t joint_count)
{
    for (uint32_t i = 0; i < joint_count; i++) {
        s->stats.joints -= site->joints[i].physics != NULL;
        physics_remove_joint(s->physics, site->joints[i].physics);
    }
    for (sim_id id = site->first; id < site->first + body_count; id++) {
        sim_body *body = g_steal_pointer(&s->bodies->pdata[id]);
        if (body->physics)
            physics_withdraw_body(s->physics, body->physics);
        s->stats.bodies -= body->physics != NULL;
        sim_free_body(body);
    }
    g_queue_unlink(&s->forest->idle, &site->turn);
    g_hash_table_remove(s->forest->sites, &site->copy);
    s->stats.dormant++;
}

// The first in the queue leaves it, or goes to its end. False if it has not been left alone for so many steps.
static bool try_next(sim *s, uint32_t idle_steps)
{
    sim_site *site = g_queue_peek_head(&s->forest->idle);
    if (!site || s->stats.step - site->reached < idle_steps)
        return false;
    const epi_level_info about = *epi_level_about(site->level);
    const bool still = !site->is_damaged && is_still(s, site);
    site->is_damaged |= still && !sim_is_whole(s, site);
    if (site->is_damaged)
        g_queue_pop_head_link(&s->forest->idle)->data = NULL;
    else if (still && epi_rest_copy(s->stage, site->copy))
        close_site(s, site, about.body_count, about.joint_count);
    else
        sim_reach_site(s, site);
    return true;
}

static bool make_room(sim *s, uint64_t bodies)
{
    while (s->stats.bodies + bodies > s->stats.max_bodies)
        if (!try_next(s, 1))
            return false;
    return true;
}

bool sim_promise_room(sim *s, uint32_t bodies)
{
    const bool has_room = make_room(s, bodies);
    s->forest->promised = has_room ? bodies : 0;
    return has_room;
}

// --- Waking ---

static sim_site *open_copy(sim *s, uint32_t copy, epi_error *error)
{
    epi_stage *stage = epi_wake_copy(s->stage, copy, error);
    if (!stage)
        return NULL;
    const bool is_rooted = epi_group_of_copy(s->level, copy)->is_rooted;
    sim_site *site = g_new(sim_site, 1);
    sim_open_site(s, site, stage, copy);
    sim_place_site(s, site, is_rooted);
    g_hash_table_insert(s->forest->sites, &site->copy, site);
    site->turn.data = is_rooted ? site : NULL;
    if (is_rooted)
        g_queue_push_tail_link(&s->forest->idle, &site->turn);
    s->stats.dormant--;
    return site;
}

// The barrier is then out of date.
static sim_site *wake(sim *s, uint32_t copy)
{
    sim_site *site = sim_site_of(s, copy);
    if (site) {
        sim_reach_site(s, site);
        return site;
    }
    const epi_prefab *prefab = epi_prefab_of_copy(s->level, copy);
    epi_error error;
    const bool has_room = make_room(s, (uint64_t)prefab->body_count + s->forest->promised);
    site = has_room ? open_copy(s, copy, &error) : NULL;
    if (site)
        sim_barrier_remove(s->forest->barrier, copy);
    if (site || !g_hash_table_add(s->forest->refused, g_memdup2(&copy, sizeof copy)))
        return site;
    const char *name = epi_level_node_at(s->level, prefab->node)->name;
    s->refused_wakings += !has_room;
    if (has_room)
        sim_warn(s, "a copy of \"%s\" stays dormant: %s", name, error.message);
    else if (!s->first_refusal)
        s->first_refusal = sim_format_warning(
            s, "a copy of \"%s\" stays dormant, solid and unbreakable: the budget of %u bodies is full", name,
            s->stats.max_bodies);
    return NULL;
}

sim_site *sim_wake(sim *s, uint32_t copy)
{
    sim_site *site = wake(s, copy);
    sim_barrier_update(s, s->forest->barrier);
    return site;
}

typedef struct search {
    sim *s;
    GArray *dormant;
} search;

static void reach_copy(uint32_t copy, void *context)
{
    const search *find = context;
    sim_site *site = sim_site_of(find->s, copy);
    if (site)
        sim_reach_site(find->s, site);
    else if (epi_prefab_of_copy(find->s->level, copy)->body_count > 0)
        g_array_append_val(find->dormant, copy);
}

// All that are awake must have been reached first, or one of those might make room for these.
static void wake_all(sim *s, const uint32_t *copies, size_t count, bool must_block)
{
    for (size_t i = 0; i < count; i++) {
        if (wake(s, copies[i]))
            continue;
        if (!must_block)
            break;
        sim_barrier_add(s, s->forest->barrier, copies[i]);
    }
    sim_barrier_update(s, s->forest->barrier);
}

void sim_wake_within(sim *s, const epi_bounds *box, bool must_block)
{
    g_autoptr(GArray) dormant = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const epi_sweep sweep = epi_sweep_of_box(box->min, box->max);
    epi_stage_find_copies(s->stage, &sweep, reach_copy, &(search){s, dormant});
    wake_all(s, (const uint32_t *)dormant->data, dormant->len, must_block);
}

typedef struct footing {
    search find;
    double floor;
} footing;

static void reach_if_beneath(uint32_t copy, void *context)
{
    footing *under = context;
    const epi_bounds bounds = epi_copy_bounds(under->find.s->level, copy);
    if ((bounds.min.y + bounds.max.y) / 2 < under->floor)
        reach_copy(copy, &under->find);
}

void sim_wake_beneath(sim *s, const epi_bounds *box)
{
    g_autoptr(GArray) dormant = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const double floor = box->min.y + CONTACT_MARGIN;
    const epi_sweep sweep = epi_sweep_of_box(box->min, (vec){box->max.x, floor, box->max.z});
    epi_stage_find_copies(s->stage, &sweep, reach_if_beneath, &(footing){{s, dormant}, floor});
    wake_all(s, (const uint32_t *)dormant->data, dormant->len, false);
}

GArray *sim_list_dormant(sim *s, vec center, float radius)
{
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store(center, query.point);
    query.radius = radius;
    const size_t count = epi_find_copies(s->stage, &query, NULL, 0);
    g_autofree uint32_t *copies = g_new(uint32_t, count);
    epi_find_copies(s->stage, &query, copies, count);
    search find = {s, g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++)
        reach_copy(copies[i], &find);
    return find.dormant;
}

void sim_follow_copies(sim *s, const physics_changes *changes)
{
    if (epi_level_about(s->level)->copy_count == 0)
        return;
    g_autoptr(GArray) dormant = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GPtrArray) hasty = g_ptr_array_new(); // the bodies that moved where the engine knew of nothing
    for (size_t i = 0; i < changes->moved_count; i++) {
        sim_site *site = sim_find(s, physics_body_user(changes->moved[i]))->site;
        site->is_damaged |= !site->turn.data;
        sim_reach_site(s, site);
        double min[3], max[3];
        physics_swept_bounds(changes->moved[i], min, max);
        epi_sweep way = epi_sweep_of_box(vec_of(min), vec_of(max));
        way.half = vec_step(way.half, (vec){1, 1, 1}, CONTACT_MARGIN);
        const guint known = dormant->len;
        epi_stage_find_copies(s->stage, &way, reach_copy, &(search){s, dormant});
        if (dormant->len > known)
            g_ptr_array_add(hasty, changes->moved[i]);
    }
    wake_all(s, (const uint32_t *)dormant->data, dormant->len, true);
    for (guint i = 0; i < hasty->len; i++)
        physics_retrace(s->physics, hasty->pdata[i]);
    for (int i = 0; i < MOST_RESTS_IN_A_STEP && try_next(s, SIM_IDLE_STEPS); i++)
        continue;
}

// --- Rays ---

typedef struct shot {
    const sim *s;
    GArray *tried; // the copies that it has woken, or failed to
    vec from, to;
    double fraction; // of the way, to the nearest dormant copy so far
    uint32_t copy;
} shot;

static const physics_target *target_of(const sim *s, uint32_t prefab)
{
    physics_target **target = &s->forest->targets[prefab];
    if (!*target) {
        g_autoptr(GArray) colliders = g_array_new(FALSE, FALSE, sizeof(physics_collider));
        sim_gather_colliders(epi_prefab_at(s->level, prefab)->level, NULL, colliders);
        *target = physics_create_target((const physics_collider *)colliders->data, colliders->len);
    }
    return *target;
}

// In its prefab's frame, so that those which the ray only passes stay dormant. One that lies otherwise than its
// prefab does counts as hit at its bounds.
static void aim_at(uint32_t copy, void *context)
{
    shot *ray = context;
    const sim *s = ray->s;
    const epi_bounds bounds = epi_copy_bounds(s->level, copy);
    double fraction = epi_sweep_entry(&(epi_sweep){ray->from, .motion = vec_sub(ray->to, ray->from)}, &bounds);
    if (fraction >= ray->fraction || sim_site_of(s, copy))
        return;
    for (guint i = 0; i < ray->tried->len; i++)
        if (g_array_index(ray->tried, uint32_t, i) == copy)
            return;
    const epi_transform transform = epi_copy_transform(s->level, copy);
    const affine place = affine_of_transform(&transform);
    affine inverse;
    if (!epi_stage_rest_poses(s->stage, copy) && affine_invert(&place, &inverse))
        fraction =
            physics_aim(target_of(s, epi_group_of_copy(s->level, copy)->prefab),
                        VEC_ARRAY(affine_point(&inverse, ray->from)), VEC_ARRAY(affine_point(&inverse, ray->to)));
    if (fraction < ray->fraction) {
        ray->fraction = fraction;
        ray->copy = copy;
    }
}

bool sim_trace(sim *s, vec from, vec to, physics_hit *hit)
{
    bool is_hit = physics_cast_ray(s->physics, VEC_ARRAY(from), VEC_ARRAY(to), hit);
    const double length = vec_distance(from, to);
    g_autoptr(GArray) tried = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    double near = 0, far = FIRST_STRETCH;
    while (s->stats.dormant > 0 && near < length * (is_hit ? hit->fraction : 1)) {
        // A little past the hit, which may be the barrier: its copy is tried again, since there may be room by now.
        const double end = fmin(far, is_hit ? hit->fraction * length + CONTACT_MARGIN : length);
        shot ray = {s, tried, from, vec_mix(from, to, end / length), 1, EPI_NONE};
        const vec start = vec_mix(from, to, near / length);
        epi_stage_find_copies(s->stage, &(epi_sweep){start, .motion = vec_sub(ray.to, start)}, aim_at, &ray);
        if (ray.copy == EPI_NONE) {
            near = far;
            far *= 2;
            continue;
        }
        g_array_append_val(tried, ray.copy);
        wake_all(s, &ray.copy, 1, true);
        is_hit = physics_cast_ray(s->physics, VEC_ARRAY(from), VEC_ARRAY(to), hit);
    }
    const sim_body *body = is_hit ? sim_find(s, physics_body_user(hit->body)) : NULL;
    if (body)
        sim_reach_site(s, body->site);
    return is_hit;
}

// --- Life ---

static void free_site(gpointer site)
{
    sim_clear_site(site);
    g_free(site);
}

bool sim_start_copies(sim *s, epi_error *error)
{
    s->forest = g_new(sim_forest, 1);
    *s->forest =
        (sim_forest){g_hash_table_new_full(g_int_hash, g_int_equal, NULL, free_site),
                     .refused = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
                     .barrier = sim_create_barrier(), .targets = g_new0(physics_target *, s->level->prefabs->len + 1)};
    s->stats.dormant = epi_level_about(s->level)->copy_count;
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(s->level, i)); i++)
        for (uint32_t k = 0; !group->is_rooted && k < group->count; k++)
            if (!open_copy(s, group->first + k, error))
                return false;
    return true;
}

void sim_free_copies(sim *s)
{
    if (!s->forest)
        return;
    for (uint32_t i = 0; i < s->level->prefabs->len; i++)
        physics_destroy_target(s->forest->targets[i]);
    g_free(s->forest->targets);
    g_hash_table_unref(s->forest->sites);
    g_hash_table_unref(s->forest->refused);
    sim_free_barrier(s->forest->barrier);
    g_free(s->forest);
}
