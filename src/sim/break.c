// The ways that a body breaks: which pieces it makes, whether they fit the budget, and which stay rooted.
#include "sim/convex.h"
#include "sim/state.h"

#define SMALLEST_PIECE 0.2 // metres: a piece shorter than this on all its axes breaks no further
#define ROOT_GAP 0.01
#define THINNEST_SLICE 0.05
#define HIGHEST_LIFT 0.8

epi_level_break sim_break_mode(const sim_body *body)
{
    const bool authored_pieces_are_gone = body->cut_from != SIM_NO_BODY && body->source->break_mode == EPI_BREAK_PIECES;
    return authored_pieces_are_gone ? EPI_BREAK_CUT : body->source->break_mode;
}

static bool fits_budget(sim *s, sim_body *body, guint arrivals, bool asked)
{
    const uint64_t after = (uint64_t)s->stats.bodies - 1 + arrivals;
    if (after <= s->stats.max_bodies)
        return true;
    if (asked || !body->warned_of_budget)
        sim_warn(s,
                 "\"%s\" stays whole: its break would make %" G_GUINT64_FORMAT " bodies, over the budget of %u; "
                 "raise --max-bodies",
                 body->name, after, s->stats.max_bodies);
    body->warned_of_budget = true;
    return false;
}

// --- Pieces made at run time ---

typedef struct root_search {
    const sim *s;
    const sim_body *parent;
} root_search;

static bool gives_root(const physics_body *candidate, const void *context)
{
    const root_search *search = context;
    const sim_body *body = sim_find(search->s, physics_body_user(candidate));
    return body != search->parent && body->motion == EPI_MOTION_STATIC && sim_break_mode(body) == EPI_BREAK_NONE;
}

static bool takes_root(sim *s, const sim_body *parent, const physics_collider *collider)
{
    const physics_pose pose = physics_body_pose(parent->physics);
    const root_search search = {s, parent};
    const bool is_mesh = collider->shape == PHYSICS_MESH;
    g_autoptr(epi_hull) outer =
        is_mesh ? epi_hull_new(collider->points, collider->point_count, 3 * sizeof(float), 0) : NULL;
    const physics_collider whole = outer ? sim_hull_collider(outer, collider) : *collider;
    const bool near = physics_is_near(s->physics, &whole, &pose, ROOT_GAP, gives_root, &search);
    if (!near || !is_mesh)
        return near;
    // The support may be only in one of the mesh's hollows.
    g_autoptr(GPtrArray) hulls = sim_stand_in(collider);
    for (guint i = 0; i < hulls->len; i++) {
        const physics_collider part = sim_hull_collider(hulls->pdata[i], collider);
        if (physics_is_near(s->physics, &part, &pose, ROOT_GAP, gives_root, &search))
            return true;
    }
    return false;
}

static bool is_supported(sim *s, const sim_body *parent, const sim_solid *piece)
{
    g_autofree physics_collider *colliders = sim_solid_colliders(piece, s->level);
    for (uint32_t i = 0; i < piece->count; i++)
        if (takes_root(s, parent, &colliders[i]))
            return true;
    return false;
}

// Of pieces that reach equally low, the lowest is the one whose centre is.
static void root_pieces(sim *s, const sim_body *parent, const GPtrArray *pieces)
{
    const vec down = vec_unrotate(sim_body_pose(parent).rotation, (vec){0, -1, 0});
    sim_body *lowest = NULL;
    double deepest = -INFINITY;
    bool any = false;
    for (guint i = 0; i < pieces->len; i++) {
        sim_body *piece = pieces->pdata[i];
        if (is_supported(s, parent, &piece->solid)) {
            piece->motion = EPI_MOTION_STATIC;
            any = true;
        }
        const double depth = sim_solid_reach(&piece->solid, down) + 1e-3 * vec_dot(vec_of(piece->mass.center), down);
        if (!lowest || depth > deepest) {
            lowest = piece;
            deepest = depth;
        }
    }
    if (!any && lowest)
        lowest->motion = EPI_MOTION_STATIC;
}

static void share_mass(const sim_body *parent, const GPtrArray *pieces)
{
    double volume = 0;
    for (guint i = 0; i < pieces->len; i++)
        volume += ((const sim_body *)pieces->pdata[i])->mass.mass;
    const double density = parent->mass.mass / volume;
    for (guint i = 0; i < pieces->len; i++) {
        sim_body *piece = pieces->pdata[i];
        sim_weigh(piece, piece->mass.mass * density);
    }
}

// All or none.
static epi_status add_core_bodies(sim *s, const sim_body *parent, const GArray *solids, epi_body *bodies)
{
    epi_body_state state;
    epi_status status = epi_read_body(s->world, parent->core, &state, sizeof state);
    g_autofree epi_body_desc *descs = g_new(epi_body_desc, solids->len);
    for (guint i = 0; i < solids->len; i++) {
        const sim_solid *solid = &g_array_index(solids, sim_solid, i);
        descs[i] = EPI_BODY_DEFAULTS;
        descs[i].pose = state.pose;
        descs[i].user = parent->source->node;
        if (status == EPI_OK)
            status = epi_add_shape(s->world, solid->parts, solid->count, &descs[i].shape);
    }
    if (status == EPI_OK)
        status = epi_add_bodies(s->world, descs, solids->len, bodies);
    for (guint i = 0; i < solids->len; i++)
        epi_remove_shape(s->world, descs[i].shape);
    return status;
}

static GArray *replace_by_solids(sim *s, sim_body *body, GArray *solids)
{
    g_autofree epi_body *cores = g_new(epi_body, solids->len);
    const epi_status status = add_core_bodies(s, body, solids, cores);
    if (status != EPI_OK) {
        sim_warn(s, "\"%s\" stays whole: %s", body->name, epi_status_text(status));
        return NULL;
    }
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    for (guint i = 0; i < solids->len; i++) {
        sim_body *piece = sim_new_piece(s, body, &g_array_index(solids, sim_solid, i), i);
        piece->core = cores[i];
        g_ptr_array_add(pieces, piece);
        epi_error error;
        if (!piece->solid.surface)
            continue;
        piece->surface = epi_stage_add_surface(s->stage, piece->core, piece->solid.surface, body->source->node, &error);
        if (EPI_IS_NULL(piece->surface))
            sim_warn(s, "\"%s\" is not drawn: %s", piece->name, error.message);
    }
    share_mass(body, pieces);
    if (body->motion == EPI_MOTION_STATIC)
        root_pieces(s, body, pieces);
    return sim_replace(s, body, pieces, pieces->len);
}

static GArray *refuse(sim *s, const sim_body *body, bool asked, const char *reason)
{
    if (asked)
        sim_warn(s, "\"%s\" stays whole: %s", body->name, reason);
    return NULL;
}

// Cuts by a plane in the body's frame, or with none, shatters.
static GArray *divide(sim *s, sim_body *body, const epi_plane *plane, bool asked)
{
    const bool is_piece = body->cut_from != SIM_NO_BODY;
    if (is_piece && fmax(fmax(body->size[0], body->size[1]), body->size[2]) < SMALLEST_PIECE)
        return refuse(s, body, asked, "a piece under " G_STRINGIFY(SMALLEST_PIECE) " m long breaks no further");
    if (body->solid.count == 0)
        return refuse(s, body, asked, "it has no collider to cut");
    if (!plane && !fits_budget(s, body, body->source->cells, asked))
        return NULL;
    g_autoptr(epi_mesh) merged = is_piece ? NULL : sim_level_surface(s->level, body->id);
    const epi_mesh *surface = is_piece ? body->solid.surface : merged;
    g_autoptr(GArray) solids = plane ? sim_solid_cut(&body->solid, surface, plane)
                                     : sim_solid_shatter(&body->solid, surface, body->source->cells, body->id);
    if (solids->len < 2)
        return refuse(s, body, asked,
                      plane ? "the plane does not divide its colliders" : "its colliders make no cells");
    return fits_budget(s, body, solids->len, asked) ? replace_by_solids(s, body, solids) : NULL;
}

static epi_plane plane_at(vec normal, double offset)
{
    epi_plane plane = {.offset = (float)CLAMP(offset, -G_MAXFLOAT, G_MAXFLOAT)};
    vec_store_canonical(normal, plane.normal);
    return plane;
}

// --- Where a cut goes ---

// Whether it is a tree whose crown is wider than it is tall: rooted, top-heavy, and on a narrow foot.
static bool is_squat_tree(const sim_body *body, double longest)
{
    const vec up = vec_unrotate(sim_body_pose(body).rotation, (vec){0, 1, 0});
    const double height = sim_solid_width(&body->solid, up), bottom = sim_solid_reach(&body->solid, up) - height;
    if (body->motion != EPI_MOTION_STATIC || height < longest / 2 ||
        vec_dot(vec_of(body->mass.center), up) - bottom < 0.55 * height)
        return false;
    const epi_plane ankle = plane_at(up, bottom + height / 20);
    g_autoptr(GArray) halves = sim_solid_cut(&body->solid, NULL, &ankle);
    return halves->len == 2 && vec_length(sim_solid_size(&g_array_index(halves, sim_solid, 0))) < longest / 2;
}

// Where two moments are alike, as in a cube, their axes point wherever rounding left them.
static bool is_slender_along(const physics_mass *mass, int axis)
{
    return mass->inertia[axis] < 0.9 * fmin(mass->inertia[(axis + 1) % 3], mass->inertia[(axis + 2) % 3]);
}

// The axes of its frame suit most bodies. A principal axis is taken when it is clearly longer, as for a log
// that lies askew in its mesh. Between equal lengths, the more upright axis wins.
vec sim_long_axis(const sim_body *body)
{
    const epi_pose pose = sim_body_pose(body);
    vec best = {0, 1, 0};
    double longest = 0;
    for (int i = 0; i < 6; i++) {
        if (i >= 3 && !is_slender_along(&body->mass, i - 3))
            continue;
        const vec unit = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        const vec axis = i < 3 ? unit : vec_rotate(body->mass.axes, unit), in_world = vec_rotate(pose.rotation, axis);
        const double length = sim_solid_width(&body->solid, axis) * (i < 3 ? 1 : 0.85) * (1 + 1e-3 * fabs(in_world.y));
        if (length > longest) {
            longest = length;
            best = in_world;
        }
    }
    if (fabs(best.y) <= SIM_UPRIGHT && is_squat_tree(body, longest))
        return (vec){0, 1, 0};
    return best.y < -1e-6 ? vec_scale(best, -1) : best;
}

// A blast on the ground cuts at or below it, where the top would stay rooted. So the plane rises until the top is
// free. It stays where it is if that takes far, as for a pillar that also meets a ceiling.
static double clear_of_ground(sim *s, const sim_body *body, vec normal, double offset)
{
    for (double lift = 0; lift <= HIGHEST_LIFT;) {
        const epi_plane plane = plane_at(normal, offset + lift);
        g_autoptr(GArray) halves = sim_solid_cut(&body->solid, NULL, &plane);
        if (halves->len == 2 && !is_supported(s, body, &g_array_index(halves, sim_solid, 1)))
            return offset + lift;
        lift = fmax(2 * lift, THINNEST_SLICE);
    }
    return offset;
}

// At the very end of a body the plane would only graze it, so it is moved a tenth of the way in.
static GArray *cut_across(sim *s, sim_body *body, vec at, bool asked)
{
    const epi_pose pose = sim_body_pose(body);
    const vec axis = sim_long_axis(body), normal = vec_unrotate(pose.rotation, axis);
    const double top = sim_solid_reach(&body->solid, normal), length = sim_solid_width(&body->solid, normal);
    const double thinnest = fmax(fmin(THINNEST_SLICE, length / 10), length / 200);
    double offset = vec_dot(pose_local_point(&pose, at), normal);
    if (offset > top - thinnest)
        offset = top - length / 10;
    else if (offset < top - length + thinnest)
        offset = top - length + length / 10;
    if (body->motion == EPI_MOTION_STATIC && axis.y > SIM_UPRIGHT)
        offset = clear_of_ground(s, body, normal, offset);
    const epi_plane plane = plane_at(normal, offset);
    return divide(s, body, &plane, asked);
}

// --- Authored pieces ---

static GArray *reveal_pieces(sim *s, sim_body *body, bool asked)
{
    const epi_level_body *source = body->source;
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new();
    for (uint32_t i = 0; i < source->piece_count; i++)
        g_ptr_array_add(arrivals, s->bodies->pdata[source->pieces[i]]);
    for (uint32_t i = 0; i < source->piece_count; i++) {
        const sim_body *piece = arrivals->pdata[i];
        if (piece->within)
            g_ptr_array_extend(arrivals, piece->within, NULL, NULL);
    }
    epi_error error;
    if (!fits_budget(s, body, arrivals->len, asked))
        return NULL;
    if (!epi_stage_pieces(s->stage, body->id, &error))
        return refuse(s, body, true, error.message);
    for (guint i = 0; i < arrivals->len; i++) {
        sim_body *arrival = arrivals->pdata[i];
        arrival->core = epi_stage_body(s->stage, arrival->id);
    }
    return sim_replace(s, body, arrivals, source->piece_count);
}

// --- Actions ---

static GArray *vanish(sim *s, sim_body *body)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return sim_replace(s, body, none, 0);
}

GArray *sim_break_at(sim *s, sim_body *body, vec at, bool asked)
{
    switch (sim_break_mode(body)) {
    case EPI_BREAK_CUT:
        return cut_across(s, body, at, asked);
    case EPI_BREAK_SHATTER:
        return divide(s, body, NULL, asked);
    case EPI_BREAK_PIECES:
        return reveal_pieces(s, body, asked);
    case EPI_BREAK_VANISH:
        return vanish(s, body);
    default:
        return refuse(s, body, asked, "it is unbreakable; give it epi_break");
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
    const epi_plane plane = plane_at(local, vec_dot(pose_local_point(&pose, vec_of(at)), local));
    g_autoptr(GArray) pieces = divide(s, body, &plane, true);
    return pieces != NULL;
}

bool sim_break(sim *s, sim_id id)
{
    sim_body *body = sim_find(s, id);
    if (!body)
        return false;
    const epi_pose pose = sim_body_pose(body);
    g_autoptr(GArray) pieces = sim_break_at(s, body, pose_world_point(&pose, vec_of(body->mass.center)), true);
    return pieces != NULL;
}

bool sim_remove(sim *s, sim_id id)
{
    sim_body *body = sim_find(s, id);
    g_autoptr(GArray) pieces = body ? vanish(s, body) : NULL;
    return pieces != NULL;
}
