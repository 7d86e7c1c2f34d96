// The ways that a body breaks: which pieces it makes, and whether they fit the budget.
#include "sim/break/break.h"

#include "sim/break/fracture.h"
#include "sim/copies.h"

#define SMALLEST_PIECE 0.2 // metres: a piece shorter than this on all its axes breaks no further
// Collisions break a body's pieces down to about its weight over this many times its cells, and no further.
#define FINEST_RUBBLE 4

bool sim_fits_budget(sim *s, sim_body *body, guint arrivals, bool asked)
{
    sim_reach_site(s, body->site);
    if (sim_promise_room(s, arrivals > 0 ? arrivals - 1 : 0))
        return true;
    const bool counts = asked || !body->was_refused;
    s->refused_breaks += counts;
    if (counts && !s->first_refusal)
        s->first_refusal = sim_format_warning(
            s, "\"%s\" stays whole: its break would make %" G_GUINT64_FORMAT " bodies, over the budget of %u",
            body->name, (uint64_t)s->stats.bodies - 1 + arrivals, s->stats.max_bodies);
    body->was_refused = true;
    return false;
}

GArray *sim_refuse(sim *s, const sim_body *body, bool asked, const char *reason)
{
    sim_promise_room(s, 0);
    if (asked)
        sim_warn(s, "\"%s\" stays whole: %s", body->name, reason);
    return NULL;
}

// --- Pieces made at run time ---

void sim_load_matter(sim_body *body)
{
    sim_solid_load_matter(&body->solid, body->site->level, body->id - body->site->first);
}

// All or none.
static epi_status add_core_bodies(sim *s, const sim_body *parent, const sim_solid *solids, guint count,
                                  epi_body *bodies)
{
    epi_body_state state;
    epi_status status = epi_read_body(s->world, parent->core, &state, sizeof state);
    g_autofree epi_body_desc *descs = g_new(epi_body_desc, count);
    for (guint i = 0; i < count; i++) {
        descs[i] = EPI_BODY_DEFAULTS;
        descs[i].pose = state.pose;
        descs[i].user = parent->source->node;
        if (status == EPI_OK)
            status = epi_add_shape(s->world, solids[i].parts, solids[i].count, &descs[i].shape);
    }
    if (status == EPI_OK)
        status = epi_add_bodies(s->world, descs, count, bodies);
    for (guint i = 0; i < count; i++)
        epi_remove_shape(s->world, descs[i].shape);
    return status;
}

void sim_show_surface(sim *s, sim_body *body)
{
    epi_error error;
    if (!body->solid.surface)
        return;
    body->surface =
        epi_stage_add_surface(body->site->stage, body->core, body->solid.surface, body->source->node, &error);
    if (EPI_IS_NULL(body->surface))
        sim_warn(s, "\"%s\" is not drawn: %s", body->name, error.message);
}

GPtrArray *sim_make_pieces(sim *s, sim_body *parent, sim_solid *solids, guint count)
{
    g_autofree epi_body *cores = g_new(epi_body, count);
    const epi_status status = add_core_bodies(s, parent, solids, count, cores);
    if (status != EPI_OK) {
        sim_refuse(s, parent, true, epi_status_text(status));
        return NULL;
    }
    GPtrArray *pieces = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        sim_body *piece = sim_new_piece(s, parent, &solids[i]);
        piece->core = cores[i];
        sim_show_surface(s, piece);
        g_ptr_array_add(pieces, piece);
    }
    return pieces;
}

void sim_share_mass(const sim_body *parent, const GPtrArray *pieces, double volume)
{
    for (guint i = 0; i < pieces->len; i++)
        volume += ((const sim_body *)pieces->pdata[i])->mass.mass;
    for (guint i = 0; i < pieces->len; i++) {
        sim_body *piece = pieces->pdata[i];
        piece->fraction = parent->fraction * piece->mass.mass / volume;
        sim_weigh(piece, parent->mass.mass * piece->mass.mass / volume);
    }
}

static bool is_divisible(sim *s, const sim_body *body, bool asked)
{
    const bool is_crumb = body->cut_from != SIM_NO_BODY && vec_most(vec_of(body->size)) < SMALLEST_PIECE;
    if (is_crumb)
        sim_refuse(s, body, asked, "a piece under " G_STRINGIFY(SMALLEST_PIECE) " m long breaks no further");
    else if (body->solid.count == 0)
        sim_refuse(s, body, asked, "it has no collider to cut");
    return !is_crumb && body->solid.count > 0;
}

// `hit` is where pieces are knocked out even if they touch the ground, or NULL.
static GArray *replace_by_solids(sim *s, sim_body *body, GArray *solids, const vec *hit, bool asked)
{
    if (!sim_fits_budget(s, body, solids->len, asked))
        return NULL;
    g_autoptr(GPtrArray) pieces = sim_make_pieces(s, body, (sim_solid *)solids->data, solids->len);
    if (!pieces)
        return NULL;
    sim_share_mass(body, pieces, 0);
    if (body->motion == EPI_MOTION_STATIC)
        sim_root_pieces(s, body, pieces, hit);
    // Pieces that are fitted anew lose only air, which must orphan nothing. With no shape, any piece is in reach.
    if (body->solid.fitting)
        epi_set_body_shapes(s->world, &body->core, &(epi_shape){0}, 1);
    return sim_replace(s, body, pieces, pieces->len);
}

// The plane is in the body's frame.
static GArray *cut(sim *s, sim_body *body, epi_plane plane, bool asked)
{
    if (!is_divisible(s, body, asked) || !sim_fits_budget(s, body, 2, asked))
        return NULL;
    sim_load_matter(body);
    g_autoptr(GArray) solids = sim_solid_cut(&body->solid, &plane);
    if (solids->len < 2)
        return sim_refuse(s, body, asked, "the plane does not divide its colliders");
    return replace_by_solids(s, body, solids, NULL, asked);
}

GArray *sim_shatter(sim *s, sim_body *body, const sim_blow *blow, uint32_t cells)
{
    const bool asked = blow->cause == SIM_ASKED;
    if (!is_divisible(s, body, asked) || !sim_fits_budget(s, body, cells, asked))
        return NULL;
    sim_load_matter(body);
    const epi_pose pose = sim_body_pose(body);
    const vec hit = pose_local_point(&pose, blow->at);
    g_autoptr(GArray) solids = sim_solid_shatter(&body->solid, cells, asked ? NULL : &hit, body->id);
    if (solids->len < 2)
        return sim_refuse(s, body, asked, "its colliders make no cells");
    return replace_by_solids(s, body, solids, asked ? NULL : &blow->at, asked);
}

// Each piece lands as fast as its parent did, so without an end to it one fall would grind a crate to dust.
// Likewise, each blast in a quarry would shatter all the chips of those before it.
static uint32_t cells_for(const sim_body *body, const sim_blow *blow)
{
    if (body->is_rubble && (blow->cause == SIM_COLLISION || blow->cause == SIM_BLAST))
        return 0;
    const double cells = body->source->cells;
    return (uint32_t)(blow->cause == SIM_COLLISION ? fmin(FINEST_RUBBLE * cells * body->fraction, cells) : cells);
}

// --- Authored pieces ---

static GArray *reveal_pieces(sim *s, sim_body *body, bool asked)
{
    const epi_level_body *source = body->source;
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new();
    for (uint32_t i = 0; i < source->piece_count; i++)
        g_ptr_array_add(arrivals, s->bodies->pdata[sim_id_in(body->site, source->pieces[i])]);
    for (uint32_t i = 0; i < source->piece_count; i++) {
        const sim_body *piece = arrivals->pdata[i];
        if (piece->within)
            g_ptr_array_extend(arrivals, piece->within, NULL, NULL);
    }
    epi_error error;
    if (!sim_fits_budget(s, body, arrivals->len, asked))
        return NULL;
    if (!epi_stage_pieces(body->site->stage, body->id - body->site->first, &error))
        return sim_refuse(s, body, true, error.message);
    for (guint i = 0; i < arrivals->len; i++) {
        sim_body *arrival = arrivals->pdata[i];
        arrival->core = epi_stage_body(body->site->stage, arrival->id - body->site->first);
    }
    return sim_replace(s, body, arrivals, source->piece_count);
}

// --- Actions ---

static GArray *vanish(sim *s, sim_body *body)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return sim_replace(s, body, none, 0);
}

GArray *sim_break_by(sim *s, sim_body *body, const sim_blow *blow)
{
    const bool asked = blow->cause == SIM_ASKED;
    const uint32_t cells = cells_for(body, blow);
    if (cells < 2)
        return NULL;
    switch (sim_break_mode(body)) {
    case EPI_BREAK_CUT:
        return cut(s, body, sim_aim_cut(s, body, blow->at), asked);
    case EPI_BREAK_SHATTER:
        return sim_shatter(s, body, blow, cells);
    case EPI_BREAK_CHIP:
        return sim_chip(s, body, blow);
    case EPI_BREAK_PIECES:
        return reveal_pieces(s, body, asked);
    case EPI_BREAK_VANISH:
        return vanish(s, body);
    default:
        return sim_refuse(s, body, asked, "it is unbreakable; give it epi_break");
    }
}

bool sim_cut(sim *s, sim_id id, const double at[3], const float normal[3])
{
    sim_body *body = sim_find(s, id);
    if (!body || !vec_is_finite(vec_of(at)) || !vec_is_finite(vec_of_floats(normal)) ||
        vec_length(vec_of_floats(normal)) == 0)
        return false;
    const epi_pose pose = sim_body_pose(body);
    const vec local = vec_unrotate(pose.rotation, vec_unit(vec_of_floats(normal)));
    const epi_plane plane = sim_plane_at(local, vec_dot(pose_local_point(&pose, vec_of(at)), local));
    g_autoptr(GArray) pieces = cut(s, body, plane, true);
    return pieces != NULL;
}

bool sim_break(sim *s, sim_id id)
{
    sim_body *body = sim_find(s, id);
    if (!body)
        return false;
    const epi_pose pose = sim_body_pose(body);
    g_autoptr(GArray) pieces =
        sim_break_by(s, body, &(sim_blow){SIM_ASKED, .at = pose_world_point(&pose, vec_of(body->mass.center))});
    return pieces != NULL;
}

bool sim_remove(sim *s, sim_id id)
{
    sim_body *body = sim_find(s, id);
    g_autoptr(GArray) pieces = body ? vanish(s, body) : NULL;
    return pieces != NULL;
}
