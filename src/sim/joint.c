// The level's joints, and where they go when a body breaks.
#include "mesh/sets.h"
#include "sim/state.h"

#define TANGLE_DEPTH 0.005
#define FITTED_TANGLE_GAP 0.02 // fitted leaves are too thin to be deep in each other, even where they cross
// A joint snaps when a hard limit is passed by so many metres: at once, or for half a second on end.
#define TEARING_STRETCH 1.0
#define STRAINING_STRETCH 0.25
#define STRAINING_STEPS 30

static void list_joint(sim *s, sim_id id, sim_joint *joint)
{
    sim_body *body = id != SIM_NO_BODY ? s->bodies->pdata[id] : NULL;
    if (!body)
        return;
    if (!body->joints)
        body->joints = g_ptr_array_new();
    g_ptr_array_add(body->joints, joint);
}

void sim_create_joints(sim *s, sim_site *site)
{
    const uint32_t count = epi_level_about(site->level)->joint_count;
    site->joints = g_new0(sim_joint, count);
    for (uint32_t i = 0; i < count; i++) {
        sim_joint *joint = &site->joints[i];
        joint->site = site;
        joint->source = epi_level_joint_at(site->level, i);
        for (int end = 0; end < 2; end++) {
            joint->bodies[end] = sim_id_in(site, joint->source->bodies[end]);
            joint->frames[end] = joint->source->frames[end];
        }
        list_joint(s, joint->bodies[0], joint);
        if (joint->bodies[1] != joint->bodies[0])
            list_joint(s, joint->bodies[1], joint);
    }
}

static void connect_joint(sim *s, sim_joint *joint)
{
    const epi_level_joint *source = joint->source;
    physics_joint_desc desc = {
        .limit_count = source->limit_count, .drive_count = source->drive_count, .collide = source->collide};
    for (int end = 0; end < 2; end++) {
        const sim_body *body = sim_find(s, joint->bodies[end]);
        if (!body && joint->bodies[end] != SIM_NO_BODY)
            return;
        desc.bodies[end] = body ? body->physics : NULL;
        desc.frames[end] = to_physics_pose(joint->frames[end].position, joint->frames[end].rotation);
    }
    g_autofree physics_limit *limits = g_new(physics_limit, source->limit_count);
    g_autofree physics_drive *drives = g_new(physics_drive, source->drive_count);
    for (uint32_t i = 0; i < source->limit_count; i++) {
        const epi_level_limit *limit = &source->limits[i];
        const bool angular = limit->axes > 7;
        limits[i] = (physics_limit){angular,          (uint8_t)(limit->axes >> (angular ? 3 : 0)),
                                    limit->min,       limit->max,
                                    limit->stiffness, limit->damping};
    }
    for (uint32_t i = 0; i < source->drive_count; i++) {
        const epi_level_drive *drive = &source->drives[i];
        drives[i] = (physics_drive){drive->axis >= 3, drive->acceleration, (uint8_t)(drive->axis % 3),
                                    drive->position,  drive->velocity,     drive->stiffness,
                                    drive->damping,   drive->max_force};
    }
    desc.limits = limits;
    desc.drives = drives;
    joint->physics = physics_add_joint(s->physics, &desc);
    s->stats.joints += joint->physics != NULL;
    joint->least_stretch = joint->physics ? (float)physics_joint_stretch(joint->physics) : 0;
}

void sim_connect_joints(sim *s, const sim_body *body)
{
    for (guint i = 0; body->joints && i < body->joints->len; i++) {
        sim_joint *joint = body->joints->pdata[i];
        if (!joint->physics && !joint->dropped)
            connect_joint(s, joint);
    }
}

typedef struct tangle_search {
    const sim *s;
    const sim_body *body;
    uint32_t *linked; // the sets of its level's bodies that joints link, however indirectly
} tangle_search;

static bool is_fellow(const physics_body *candidate, const void *context)
{
    const tangle_search *search = context;
    const sim_body *body = search->body, *other = sim_find(search->s, physics_body_user(candidate));
    if (!other || other->site != body->site || other->id <= body->id || other->motion != EPI_MOTION_DYNAMIC ||
        epi_sets_leader(search->linked, other->id - body->site->first) !=
            epi_sets_leader(search->linked, body->id - body->site->first))
        return false;
    // A joint of their own says whether they collide.
    for (guint i = 0; i < body->joints->len; i++) {
        const sim_joint *joint = body->joints->pdata[i];
        if (joint->bodies[0] == other->id || joint->bodies[1] == other->id)
            return false;
    }
    return true;
}

void sim_excuse_tangles(sim *s, const sim_site *site)
{
    const uint32_t world = epi_level_about(site->level)->body_count;
    g_autofree uint32_t *linked = epi_sets_new(world + 1);
    for (uint32_t i = 0; i < epi_level_about(site->level)->joint_count; i++) {
        const uint32_t *ends = site->joints[i].source->bodies;
        epi_sets_join(linked, MIN(ends[0], world), MIN(ends[1], world));
    }
    for (uint32_t i = 0; i < world; i++) {
        const sim_body *body = sim_find(s, sim_id_in(site, i));
        if (!body || !body->joints || body->motion != EPI_MOTION_DYNAMIC)
            continue;
        const double depth = body->solid.fitting == EPI_FITTED_HULLS ? -FITTED_TANGLE_GAP : TANGLE_DEPTH;
        physics_excuse_overlaps(s->physics, body->physics, depth, is_fellow, &(tangle_search){s, body, linked});
    }
}

void sim_disconnect_joints(sim *s, const sim_body *body)
{
    for (guint i = 0; body->joints && i < body->joints->len; i++) {
        sim_joint *joint = body->joints->pdata[i];
        s->stats.joints -= joint->physics != NULL;
        physics_remove_joint(s->physics, g_steal_pointer(&joint->physics));
    }
}

static bool hand_on_end(sim *s, sim_joint *joint, int end, const sim_body *body, const epi_body *pieces, size_t count)
{
    epi_body_state from, to;
    epi_read_body(s->world, body->core, &from, sizeof from);
    const vec_array pivot = vec_array_of(pose_world_point(&from.pose, vec_of(joint->frames[end].position)));
    epi_gap old, nearest;
    if (count == 0 || epi_measure_gap(s->world, body->core, pivot.values, &old) != EPI_OK ||
        epi_find_nearest(s->world, pivot.values, 1, pieces, count, &nearest) != EPI_OK ||
        nearest.distance > old.distance + joint->source->reach + 1e-6 ||
        epi_read_body(s->world, nearest.body, &to, sizeof to) != EPI_OK)
        return false;
    if (EPI_SAME(nearest.body, body->core))
        return true;
    const epi_transform frame = epi_transform_of_pose(&joint->frames[end]),
                        moved = reframe(&frame, &from.pose, &to.pose);
    joint->frames[end] = epi_transform_to_pose(&moved);
    joint->bodies[end] = sim_id_of(s, nearest.body);
    if (joint->bodies[end] != joint->bodies[1 - end])
        list_joint(s, joint->bodies[end], joint);
    return true;
}

void sim_hand_on_joints(sim *s, const sim_body *body, const epi_body *pieces, size_t count)
{
    for (guint i = 0; body->joints && i < body->joints->len; i++) {
        sim_joint *joint = body->joints->pdata[i];
        for (int end = 0; end < 2 && !joint->dropped; end++)
            if (joint->bodies[end] == body->id)
                joint->dropped = !hand_on_end(s, joint, end, body, pieces, count);
    }
    for (guint i = body->joints ? body->joints->len : 0; i-- > 0;) {
        const sim_joint *joint = body->joints->pdata[i];
        if (joint->bodies[0] != body->id && joint->bodies[1] != body->id)
            g_ptr_array_remove_index(body->joints, i);
    }
}

static void snap(sim *s, sim_joint *joint)
{
    physics_remove_joint(s->physics, g_steal_pointer(&joint->physics));
    joint->dropped = joint->site->is_damaged = true;
    s->stats.joints--;
    const sim_event event = {s->stats.step, SIM_SNAPPED, SIM_NO_BODY, .node = joint->source->node};
    if (s->history)
        g_array_append_val(s->history, event);
}

void sim_strain_joints(sim *s, const sim_body *body)
{
    for (guint i = 0; body->joints && i < body->joints->len; i++) {
        sim_joint *joint = body->joints->pdata[i];
        if (!joint->physics)
            continue;
        const float stretch = (float)physics_joint_stretch(joint->physics);
        joint->least_stretch = fminf(joint->least_stretch, stretch);
        const float excess = stretch - joint->least_stretch;
        if (excess <= STRAINING_STRETCH)
            joint->strained_since = 0;
        else if (joint->strained_since == 0)
            joint->strained_since = s->stats.step;
        if (excess > TEARING_STRETCH ||
            (joint->strained_since && s->stats.step - joint->strained_since >= STRAINING_STEPS))
            snap(s, joint);
    }
}
