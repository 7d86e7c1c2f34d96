// A body's life outside breaks: its record, its mass, and its place in the physics engine.
#include "mesh/fracture/fit.h"
#include "sim/mass.h"
#include "sim/state.h"

#define MOST_CORNERS 128
#define MOST_STAND_INS 24
#define MOST_LEAFY_STAND_INS 8 // for a piece of a tree, where more would only follow twigs that its leaves hide

sim_body *sim_find(const sim *s, sim_id id)
{
    sim_body *body = id < s->bodies->len ? s->bodies->pdata[id] : NULL;
    return body && body->physics ? body : NULL;
}

sim_id sim_id_limit(const sim *s)
{
    return s->bodies->len;
}

sim_id sim_id_of(const sim *s, epi_body body)
{
    const sim_id id = body.index < s->ids->len ? g_array_index(s->ids, sim_id, body.index) : SIM_NO_BODY;
    const sim_body *found = id < s->bodies->len ? s->bodies->pdata[id] : NULL;
    return found && !EPI_IS_NULL(body) && EPI_SAME(found->core, body) ? id : SIM_NO_BODY;
}

static void list_id(physics_body *body, void *ids)
{
    const sim_id id = physics_body_user(body);
    if (id != SIM_NO_BODY)
        g_array_append_val((GArray *)ids, id);
}

static gint in_order(gconstpointer a, gconstpointer b)
{
    return (*(const sim_id *)a > *(const sim_id *)b) - (*(const sim_id *)a < *(const sim_id *)b);
}

GArray *sim_find_in_box(const sim *s, vec min, vec max)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(sim_id));
    physics_find_in_box(s->physics, VEC_ARRAY(min), VEC_ARRAY(max), list_id, ids);
    g_array_sort(ids, in_order);
    return ids;
}

epi_pose sim_body_pose(const sim_body *body)
{
    return from_physics_pose(physics_body_pose(body->physics));
}

epi_level_break sim_break_mode(const sim_body *body)
{
    const epi_level_break mode = body->source->break_mode;
    if (mode == EPI_BREAK_CHIP && body->motion != EPI_MOTION_STATIC)
        return EPI_BREAK_SHATTER;
    return mode == EPI_BREAK_PIECES && body->cut_from != SIM_NO_BODY ? EPI_BREAK_CUT : mode;
}

bool sim_read_body(const sim *s, sim_id id, sim_body_info *info)
{
    const sim_body *body = sim_find(s, id);
    if (!body)
        return false;
    const physics_state state = physics_read_body(body->physics);
    epi_body_state core;
    epi_read_body(s->world, body->core, &core, sizeof core);
    *info = (sim_body_info){.id = id,
                            .name = body->name,
                            .node = body->source->node,
                            .copy = body->site->copy,
                            .motion = body->motion,
                            .asleep = state.asleep && body->motion != EPI_MOTION_STATIC,
                            .breakable = sim_break_mode(body) != EPI_BREAK_NONE,
                            .body = body->core,
                            .pose = core.pose,
                            .mass = (float)fmin(body->mass.mass, G_MAXFLOAT),
                            .colliders = body->solid.parts,
                            .collider_count = body->solid.count};
    vec_store(pose_world_point(&core.pose, vec_of(body->mass.center)), info->center);
    vec_store_canonical(vec_of(state.velocity), info->velocity);
    vec_store_canonical(vec_of(state.spin), info->spin);
    return true;
}

void sim_give_solid(sim_body *body, sim_solid *solid)
{
    sim_solid_clear(&body->solid);
    body->solid = *solid;
    *solid = (sim_solid){0};
    g_autofree physics_collider *colliders = sim_solid_colliders(&body->solid, body->site->level);
    body->mass = sim_measure(colliders, body->solid.count);
    vec_store(sim_solid_size(&body->solid), body->size);
}

static sim_body *new_body(sim *s, sim_site *site, const epi_level_body *source, sim_solid *solid)
{
    sim_body *body = g_new(sim_body, 1);
    *body = (sim_body){.id = s->bodies->len,
                       .site = site,
                       .source = source,
                       .cut_from = SIM_NO_BODY,
                       .born = s->stats.step,
                       .fraction = 1,
                       .carrier = SIM_NO_BODY};
    sim_give_solid(body, solid);
    g_ptr_array_add(s->bodies, body);
    return body;
}

void sim_weigh(sim_body *body, double mass)
{
    for (int i = 0; i < 3; i++)
        body->mass.inertia[i] *= mass / body->mass.mass;
    body->mass.mass = mass;
}

// In the file, a moment of zero stands for infinity.
static void take_given_mass(sim_body *body, const epi_level_body *source)
{
    sim_weigh(body, source->mass > 0 ? source->mass : body->mass.mass * source->density);
    if (source->has_center)
        vec_store(vec_of_floats(source->center), body->mass.center);
    if (!source->has_inertia)
        return;
    memcpy(body->mass.axes, source->inertia_rotation, sizeof body->mass.axes);
    for (int i = 0; i < 3; i++)
        body->mass.inertia[i] = source->inertia[i] > 0 ? source->inertia[i] : INFINITY;
}

sim_body *sim_new_level_body(sim *s, sim_site *site, uint32_t index)
{
    const epi_level_body *source = epi_level_body_at(site->level, index);
    sim_solid solid = sim_solid_of_level(site->level, index);
    sim_body *body = new_body(s, site, source, &solid);
    body->name = g_strdup(epi_level_node_at(site->level, source->node)->name);
    body->motion = source->motion;
    take_given_mass(body, source);
    if (source->piece != EPI_NONE && source->piece != index) {
        sim_body *piece = s->bodies->pdata[sim_id_in(site, source->piece)];
        if (!piece->within)
            piece->within = g_ptr_array_new();
        g_ptr_array_add(piece->within, body);
    }
    return body;
}

sim_body *sim_new_piece(sim *s, sim_body *parent, sim_solid *solid)
{
    sim_body *body = new_body(s, parent->site, parent->source, solid);
    body->name = g_strdup_printf("%s/%u", parent->name, parent->pieces_named++);
    body->cut_from = parent->id;
    g_array_append_val(body->site->pieces, body->id);
    body->is_rubble = parent->source->break_mode == EPI_BREAK_CHIP;
    body->motion = EPI_MOTION_DYNAMIC;
    return body;
}

// Simple hulls stand in, in the physics engine alone, for colliders that it handles badly. A hull costs time for
// each corner. Moving triangles have no inside to be pushed out of, and sink into other triangles.
static bool needs_stand_in(const sim_body *body, const physics_collider *collider)
{
    return collider->shape == PHYSICS_MESH ? body->motion == EPI_MOTION_DYNAMIC
                                           : collider->shape == PHYSICS_HULL && collider->point_count > MOST_CORNERS;
}

static GPtrArray *make_stand_ins(const sim_solid *solid, const physics_collider *collider)
{
    if (collider->shape == PHYSICS_MESH)
        return epi_fit_hulls(collider->points, collider->point_count, sizeof(float[3]), collider->indices,
                             collider->triangle_count,
                             solid->owns_points && solid->matter.leaves ? MOST_LEAFY_STAND_INS : MOST_STAND_INS,
                             solid->owns_points ? EPI_FITTED_AIR : 0);
    GPtrArray *hulls = g_ptr_array_new_with_free_func((GDestroyNotify)epi_hull_free);
    g_ptr_array_add(hulls, epi_hull_new(collider->points, collider->point_count, sizeof(float[3]), MOST_CORNERS));
    return hulls;
}

// `held` keeps the hulls that the list then points into.
static void add_stand_in(const sim_body *body, const physics_collider *collider, GArray *list, GPtrArray *held)
{
    const bool shared = !body->solid.owns_points;
    GPtrArray *hulls = shared ? g_hash_table_lookup(body->site->stand_ins, collider->points) : NULL;
    if (!hulls) {
        hulls = make_stand_ins(&body->solid, collider);
        if (shared)
            g_hash_table_insert(body->site->stand_ins, (gpointer)collider->points, hulls);
        else
            g_ptr_array_add(held, hulls);
    }
    for (guint i = 0; i < hulls->len; i++) {
        const epi_hull *hull = hulls->pdata[i];
        const physics_collider simple = {PHYSICS_HULL,
                                         collider->pose,
                                         .points = hull->points,
                                         .indices = hull->indices,
                                         .point_count = hull->point_count,
                                         .triangle_count = hull->triangle_count,
                                         .material = collider->material};
        g_array_append_val(list, simple);
    }
}

static GArray *colliders_to_simulate(const sim_body *body, GPtrArray *held)
{
    g_autofree physics_collider *colliders = sim_solid_colliders(&body->solid, body->site->level);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(physics_collider));
    for (uint32_t i = 0; i < body->solid.count; i++) {
        if (needs_stand_in(body, &colliders[i]))
            add_stand_in(body, &colliders[i], list, held);
        else
            g_array_append_val(list, colliders[i]);
    }
    return list;
}

void sim_place_body(sim *s, sim_body *body, const sim_velocity *velocity, bool asleep)
{
    static const physics_motion MOTIONS[] = {[EPI_MOTION_STATIC] = PHYSICS_STATIC,
                                             [EPI_MOTION_KINEMATIC] = PHYSICS_KINEMATIC,
                                             [EPI_MOTION_DYNAMIC] = PHYSICS_DYNAMIC};
    epi_body_state core;
    epi_read_body(s->world, body->core, &core, sizeof core);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GArray) colliders = colliders_to_simulate(body, held);
    physics_body_desc desc = {.motion = MOTIONS[body->motion],
                              .pose = to_physics_pose(core.pose.position, core.pose.rotation),
                              .colliders = (void *)colliders->data,
                              .collider_count = colliders->len,
                              .mass = body->mass,
                              .gravity_factor = body->source->gravity_factor,
                              .asleep = asleep,
                              .user = body->id,
                              .family = 1 + (body->cut_from == SIM_NO_BODY ? body->id : body->cut_from),
                              .is_firm = sim_break_mode(body) == EPI_BREAK_CHIP};
    const vec arm = vec_sub(pose_world_point(&core.pose, vec_of(body->mass.center)), velocity->at);
    vec_store(vec_add(velocity->linear, vec_cross(velocity->spin, arm)), desc.velocity);
    vec_store(velocity->spin, desc.spin);
    body->physics = physics_add_body(s->physics, &desc);
    // A piece keeps its parent's frame, which can be far from it, so it is drawn turning about its centre of mass.
    if (body->motion != EPI_MOTION_STATIC) {
        float pivot[3];
        vec_store_floats(vec_of(body->mass.center), pivot);
        epi_set_body_pivots(s->world, &body->core, pivot, 1);
    }

    if (s->ids->len <= body->core.index)
        g_array_set_size(s->ids, body->core.index + 1);
    g_array_index(s->ids, sim_id, body->core.index) = body->id;
    s->stats.bodies++;
}

void sim_renew_body(sim *s, sim_body *body)
{
    g_autoptr(GArray) carried = g_array_new(FALSE, FALSE, sizeof(sim_id));
    body->site->is_damaged = true;
    physics_find_carried(body->physics, list_id, carried);
    sim_disconnect_joints(s, body);
    physics_remove_body(s->physics, body->physics);
    s->stats.bodies--;
    sim_place_body(s, body, &(sim_velocity){0}, false);
    sim_connect_joints(s, body);
    for (guint i = 0; i < carried->len; i++)
        sim_update_carrier(s, sim_find(s, g_array_index(carried, sim_id, i)));
}

epi_decor sim_carried_marker(const sim_body *body)
{
    const bool carried = body->source->rider != EPI_NONE && body->cut_from == SIM_NO_BODY;
    return carried ? epi_stage_decor(body->site->stage, body->source->rider, 0) : (epi_decor){0};
}

void sim_update_carrier(sim *s, sim_body *body)
{
    const epi_decor marker = sim_carried_marker(body);
    epi_decor_desc link;
    sim_body *carrier = NULL;
    if (epi_read_decor(s->world, &marker, 1, EPI_SPACE_BODY, &link, sizeof link) == EPI_OK)
        carrier = sim_find(s, sim_id_of(s, link.body));
    for (const sim_body *above = carrier; above; above = sim_find(s, above->carrier))
        if (above == body)
            carrier = NULL;
    if (carrier || body->carrier != SIM_NO_BODY)
        physics_carry(body->physics, carrier ? carrier->physics : NULL);
    body->carrier = carrier ? carrier->id : SIM_NO_BODY;
}

void sim_free_body(gpointer data)
{
    sim_body *body = data;
    if (!body)
        return;
    sim_solid_clear(&body->solid);
    g_clear_pointer(&body->joints, g_ptr_array_unref);
    g_clear_pointer(&body->within, g_ptr_array_unref);
    g_free(body->name);
    g_free(body);
}
