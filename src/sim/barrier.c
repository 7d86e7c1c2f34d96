// Keeps the copies that the budget leaves dormant solid, at the cost of one body in the engine however many they are.
#include "sim/copies.h"

typedef struct stake {
    uint32_t copy, reached;
    epi_level *level;
} stake;

struct sim_barrier {
    GTree *stakes; // by their copies, so that the engine has them in the same order in every run
    physics_body *body;
    bool is_stale;
    uint32_t pruned; // the step
};

static gint by_copy(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void free_stake(gpointer memory)
{
    epi_destroy_level(((stake *)memory)->level);
    g_free(memory);
}

sim_barrier *sim_create_barrier(void)
{
    sim_barrier *barrier = g_new0(sim_barrier, 1);
    barrier->stakes = g_tree_new_full(by_copy, NULL, NULL, free_stake);
    return barrier;
}

void sim_free_barrier(sim_barrier *barrier)
{
    g_tree_unref(barrier->stakes);
    g_free(barrier);
}

void sim_barrier_add(const sim *s, sim_barrier *barrier, uint32_t copy)
{
    stake *held = g_tree_lookup(barrier->stakes, &copy);
    if (held) {
        held->reached = s->stats.step;
        return;
    }
    stake *added = g_new(stake, 1);
    *added = (stake){copy, s->stats.step, epi_make_copy_level(s->level, copy, NULL)};
    g_tree_insert(barrier->stakes, &added->copy, added);
    barrier->is_stale = true;
}

void sim_barrier_remove(sim_barrier *barrier, uint32_t copy)
{
    barrier->is_stale |= g_tree_remove(barrier->stakes, &copy);
}

void sim_gather_colliders(const epi_level *level, const epi_pose *poses, GArray *colliders)
{
    for (uint32_t i = 0; i < epi_level_about(level)->body_count; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        const epi_pose *pose = poses ? &poses[i] : &body->pose;
        g_auto(sim_solid) solid = sim_solid_of_level(level, i);
        g_autofree physics_collider *own = sim_solid_colliders(&solid, level);
        for (uint32_t k = 0; body->piece == EPI_NONE && k < solid.count; k++) {
            vec_store(pose_world_point(pose, vec_of(own[k].pose.position)), own[k].pose.position);
            multiply_rotations(pose->rotation, solid.parts[k].rotation, own[k].pose.rotation);
            g_array_append_val(colliders, own[k]);
        }
    }
}

static void prune(const sim *s, sim_barrier *barrier)
{
    g_autoptr(GArray) idle = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (GTreeNode *at = g_tree_node_first(barrier->stakes); at; at = g_tree_node_next(at)) {
        const stake *held = g_tree_node_value(at);
        if (s->stats.step - held->reached > SIM_IDLE_STEPS)
            g_array_append_vals(idle, &held->copy, 1);
    }
    for (guint i = 0; i < idle->len; i++)
        sim_barrier_remove(barrier, g_array_index(idle, uint32_t, i));
    barrier->pruned = s->stats.step;
}

void sim_barrier_update(sim *s, sim_barrier *barrier)
{
    if (s->stats.step - barrier->pruned > SIM_IDLE_STEPS)
        prune(s, barrier);
    if (!barrier->is_stale)
        return;
    if (barrier->body)
        physics_withdraw_body(s->physics, barrier->body);
    g_autoptr(GArray) colliders = g_array_new(FALSE, FALSE, sizeof(physics_collider));
    for (GTreeNode *at = g_tree_node_first(barrier->stakes); at; at = g_tree_node_next(at)) {
        const stake *held = g_tree_node_value(at);
        if (held->level)
            sim_gather_colliders(held->level, epi_stage_rest_poses(s->stage, held->copy), colliders);
    }
    const physics_body_desc desc = {PHYSICS_STATIC, .pose.rotation[3] = 1, .colliders = (void *)colliders->data,
                                    .collider_count = colliders->len, .user = SIM_NO_BODY};
    barrier->body = colliders->len > 0 ? physics_add_body(s->physics, &desc) : NULL;
    barrier->is_stale = false;
}
