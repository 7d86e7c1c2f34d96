// Replaces a body by its pieces in both worlds, and hands on all that rode it.
#include "sim/break/break.h"
#include "sim/copies.h"

static bool is_level_body(const sim_body *body)
{
    return body->cut_from == SIM_NO_BODY;
}

static void remove_surfaces(sim *s, const sim_body *body)
{
    if (!EPI_IS_NULL(body->surface))
        epi_stage_remove_surface(body->site->stage, body->surface);
    for (uint32_t i = 0; !body->solid.owns_points && i < body->source->surface_count; i++) {
        const epi_decor surface = epi_stage_decor(body->site->stage, body->source->surfaces[i], 0);
        epi_decor_desc link;
        // That of a carried body may be falling with its marker instead.
        if (epi_read_decor(s->world, &surface, 1, EPI_SPACE_BODY, &link, sizeof link) == EPI_OK &&
            EPI_SAME(link.body, body->core))
            epi_stage_remove_surface(body->site->stage, surface);
    }
}

// Cut pieces take their velocities about their common centre, which keeps momentum even where the
// level put the parent's centre of mass elsewhere.
static sim_velocity velocity_to_hand_on(const sim_body *body, const GPtrArray *arrivals)
{
    const physics_state state = physics_read_body(body->physics);
    sim_velocity velocity = {vec_of(state.center), vec_of(state.velocity), vec_of(state.spin)};
    vec moment = {0, 0, 0};
    double mass = 0;
    for (guint i = 0; i < arrivals->len; i++) {
        const sim_body *piece = arrivals->pdata[i];
        if (is_level_body(piece))
            return velocity;
        moment = vec_step(moment, vec_of(piece->mass.center), piece->mass.mass);
        mass += piece->mass.mass;
    }
    const epi_pose pose = from_physics_pose(state.pose);
    if (mass > 0)
        velocity.at = pose_world_point(&pose, vec_scale(moment, 1 / mass));
    return velocity;
}

static void record_break(sim *s, sim_event_type type, sim_id broken, const GArray *pieces)
{
    if (!s->history)
        return;
    const sim_event event = {s->stats.step, type, broken, .first_piece = s->broken_pieces->len,
                             .piece_count = pieces->len};
    g_array_append_val(s->history, event);
    g_array_append_vals(s->broken_pieces, pieces->data, pieces->len);
}

// Records the core's events, and returns those of carried bodies' markers.
static GArray *take_events(sim *s)
{
    GArray *carried = g_array_new(FALSE, FALSE, sizeof(epi_event));
    size_t count;
    const epi_event *events = epi_events(s->world, &count);
    for (size_t i = 0; i < count; i++) {
        const epi_event *event = &events[i];
        const epi_stage_kind *kind = epi_stage_kind_at(s->stage, event->kind.index);
        if (kind && kind->role == EPI_ROLE_CARRIED)
            g_array_append_vals(carried, event, 1);
        if (!s->history)
            continue;
        const sim_event entry = {s->stats.step, event->type == EPI_EVENT_ORPHANED ? SIM_ORPHANED : SIM_REATTACHED,
                                 sim_id_of(s, event->to), .node = EPI_USER_NODE(event->user),
                                 .instance = EPI_USER_INSTANCE(event->user)};
        g_array_append_val(s->history, entry);
    }
    epi_clear_events(s->world);
    return carried;
}

// With no rigid body, its surfaces drop and fade with its marker.
static void let_fall(sim *s, const sim_body *body, epi_decor marker)
{
    for (uint32_t i = 0; i < body->source->surface_count; i++)
        epi_attach_to_decor(s->world, epi_stage_decor(body->site->stage, body->source->surfaces[i], 0), marker);
}

static void hand_on_carried(sim *s, const sim_site *site, const GArray *events, GQueue *doomed)
{
    for (guint i = 0; i < events->len; i++) {
        const epi_event *event = &g_array_index(events, epi_event, i);
        sim_body *body = sim_find(s, sim_id_in(site, epi_level_node_at(site->level, EPI_USER_NODE(event->user))->body));
        if (!body)
            continue;
        sim_update_carrier(s, body);
        if (event->type != EPI_EVENT_ORPHANED || event->policy == EPI_ORPHAN_STAY)
            continue;
        if (event->policy == EPI_ORPHAN_FALL)
            let_fall(s, body, event->decor);
        g_queue_push_tail(doomed, body);
    }
}

static void leave_physics(sim *s, sim_body *body)
{
    if (s->held == body->id)
        sim_release(s);
    sim_disconnect_joints(s, body);
    physics_remove_body(s->physics, g_steal_pointer(&body->physics));
    s->stats.bodies--;
    s->stats.breaks++;
}

static void remove_marker(sim *s, const sim_body *body)
{
    const epi_decor marker = sim_carried_marker(body);
    epi_decor_desc link;
    if (epi_read_decor(s->world, &marker, 1, EPI_SPACE_BODY, &link, sizeof link) == EPI_OK && !link.falling)
        epi_remove_decor(s->world, &marker, 1);
}

// Returns the ids of the pieces, and gives their core bodies.
static GArray *place_arrivals(sim *s, const GPtrArray *arrivals, guint piece_count, const sim_velocity *velocity,
                              epi_body *pieces)
{
    GArray *ids = g_array_sized_new(FALSE, FALSE, sizeof(sim_id), piece_count);
    sim_promise_room(s, 0);
    for (guint i = 0; i < arrivals->len; i++) {
        sim_body *arrival = arrivals->pdata[i];
        sim_place_body(s, arrival, arrival->motion == EPI_MOTION_DYNAMIC ? velocity : &(sim_velocity){0}, false);
        if (i < piece_count) {
            pieces[i] = arrival->core;
            g_array_append_val(ids, arrival->id);
        }
    }
    return ids;
}

// Once the core has applied the break rule.
static void link_arrivals(sim *s, const sim_body *body, const GPtrArray *arrivals, epi_status status, GQueue *doomed)
{
    if (status != EPI_OK)
        sim_warn(s, "the decor of \"%s\" is left where it was: %s", body->name, epi_status_text(status));
    g_autoptr(GArray) carried = take_events(s);
    hand_on_carried(s, body->site, carried, doomed);
    for (guint i = 0; i < arrivals->len; i++) {
        sim_connect_joints(s, arrivals->pdata[i]);
        sim_update_carrier(s, arrivals->pdata[i]);
    }
}

static GArray *replace(sim *s, sim_body *body, const GPtrArray *arrivals, guint piece_count, GQueue *doomed)
{
    const sim_velocity velocity = velocity_to_hand_on(body, arrivals);
    remove_surfaces(s, body);
    remove_marker(s, body);
    leave_physics(s, body); // first, so that the engine never holds more than the budget

    g_autofree epi_body *pieces = g_new(epi_body, piece_count);
    GArray *ids = place_arrivals(s, arrivals, piece_count, &velocity, pieces);
    sim_hand_on_joints(s, body, pieces, piece_count);
    epi_error error;
    if (!epi_stage_divide(body->site->stage, body->core, pieces, piece_count, &error))
        sim_warn(s, "the foliage of \"%s\" is not divided: %s", body->name, error.message);
    record_break(s, SIM_BROKE, body->id, ids);
    link_arrivals(s, body, arrivals, epi_break_body(s->world, body->core, pieces, piece_count), doomed);
    s->bodies->pdata[body->id] = NULL;
    sim_free_body(body);
    return ids;
}

// A carried body that is orphaned may carry others, to any depth, so they wait in a queue.
static void remove_doomed(sim *s, GQueue *doomed)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    while (!g_queue_is_empty(doomed))
        g_array_unref(replace(s, g_queue_pop_head(doomed), none, 0, doomed));
}

GArray *sim_replace(sim *s, sim_body *body, const GPtrArray *arrivals, guint piece_count)
{
    GQueue doomed = G_QUEUE_INIT;
    body->site->is_damaged = true;
    GArray *dependants = sim_list_dependants(s, body, NULL);
    GArray *ids = replace(s, body, arrivals, piece_count, &doomed);
    remove_doomed(s, &doomed);
    sim_drop_unsupported(s, dependants);
    return ids;
}

GArray *sim_replace_part(sim *s, sim_body *body, sim_solid *remains, const GPtrArray *pieces, epi_chip chip)
{
    GQueue doomed = G_QUEUE_INIT;
    const double mass = body->mass.mass;
    remove_surfaces(s, body);
    body->surface = (epi_decor){0};
    sim_give_solid(body, remains);
    double lost = 0;
    for (guint i = 0; i < pieces->len; i++)
        lost += ((const sim_body *)pieces->pdata[i])->mass.mass;
    // By its new volume where it can be, since a sheet of terrain weighed less than its first chip.
    sim_weigh(body, body->source->has_mass ? fmax(mass - lost, 1e-6 * mass) : body->mass.mass * body->source->density);
    s->stats.breaks++;

    // What is left of the body is the first piece for its joints, as it is for its decor.
    g_autofree epi_body *cores = g_new(epi_body, pieces->len + 1);
    cores[0] = body->core;
    GArray *ids = place_arrivals(s, pieces, pieces->len, &(sim_velocity){0}, cores + 1);
    chip.pieces = cores + 1;
    chip.piece_count = pieces->len;
    const epi_status status = epi_chip_bodies(s->world, &chip, 1);
    sim_disconnect_joints(s, body);
    sim_hand_on_joints(s, body, cores, pieces->len + 1);
    sim_renew_body(s, body);
    sim_show_surface(s, body);
    record_break(s, SIM_CHIPPED, body->id, ids);
    link_arrivals(s, body, pieces, status, &doomed);
    remove_doomed(s, &doomed);
    return ids;
}
