// Which static bodies and pieces are held up, and the fall of those that no longer are.
#include "sim/break/break.h"
#include "sim/copies.h"

#define CONTACT_GAP 0.01
#define KNOCKED_OUT 0.04   // of a body's size: pieces that are this near the hit do not stay
#define DEEPEST_FLOOR 1000 // metres below a piece, within which it has somewhere to land
// A structure of more bodies than this is taken to stand, which bounds the search for its ground.
#define LARGEST_STRUCTURE 4096
// Metres across. A wider body may have a whole forest on it, which a search for its ground must not wake.
#define WIDEST_PROP 20.0

static bool is_ground(const sim_body *body)
{
    const epi_level_break mode = sim_break_mode(body);
    return body->motion == EPI_MOTION_STATIC && (mode == EPI_BREAK_NONE || mode == EPI_BREAK_CHIP);
}

static bool is_static(const sim_body *body)
{
    return body->motion == EPI_MOTION_STATIC;
}

// --- Contact ---

typedef struct search {
    const sim *s;
    const sim_body *own;
    bool (*wanted)(const sim_body *body); // or else `other` alone
    const sim_body *other;
    double least_span;
} search;

// Seen from above.
static double span_of(const sim_body *body)
{
    const physics_state state = physics_read_body(body->physics);
    return hypot(state.max[0] - state.min[0], state.max[2] - state.min[2]);
}

static bool accepts(const physics_body *candidate, const void *context)
{
    const search *among = context;
    const sim_body *body = sim_find(among->s, physics_body_user(candidate));
    if (!body || (among->least_span > 0 && span_of(body) < among->least_span))
        return false;
    return among->wanted ? body != among->own && among->wanted(body) : body == among->other;
}

// The solid is in the place of the search's own body.
static bool touches(const sim_solid *solid, search among)
{
    const physics_pose pose = physics_body_pose(among.own->physics);
    g_autofree physics_collider *colliders = sim_solid_colliders(solid, among.own->site->level);
    for (uint32_t i = 0; i < solid->count; i++)
        if (physics_is_near(among.s->physics, &colliders[i], &pose, CONTACT_GAP, accepts, &among))
            return true;
    return false;
}

bool sim_is_grounded(sim *s, const sim_body *body, const sim_solid *solid)
{
    return touches(solid, (search){s, body, .wanted = is_ground});
}

// The smaller is tested against the larger, which may be a whole terrain.
static bool are_in_contact(const sim *s, const sim_body *a, const sim_body *b)
{
    const bool is_smaller = vec_length(vec_of(a->size)) <= vec_length(vec_of(b->size));
    return touches(is_smaller ? &a->solid : &b->solid, (search){s, is_smaller ? a : b, .other = is_smaller ? b : a});
}

static epi_bounds surroundings_of(const sim_body *body)
{
    const physics_state state = physics_read_body(body->physics);
    const vec gap = {CONTACT_GAP, CONTACT_GAP, CONTACT_GAP};
    return (epi_bounds){vec_sub(vec_of(state.min), gap), vec_add(vec_of(state.max), gap)};
}

bool sim_rests_on_ground(sim *s, const sim_body *body)
{
    const epi_bounds around = surroundings_of(body);
    sim_wake_beneath(s, &around);
    return touches(&body->solid, (search){s, body, .wanted = is_ground, .least_span = span_of(body) / 2});
}

// The ids of the breakable static bodies in a box that touch it. They are reached, so that no later waking frees them.
static GArray *list_neighbours(sim *s, const sim_body *body, const epi_bounds *box, GHashTable *left_out)
{
    GArray *ids = sim_find_in_box(s, box->min, box->max);
    guint kept = 0;
    for (guint i = 0; i < ids->len; i++) {
        const sim_body *other = sim_find(s, g_array_index(ids, sim_id, i));
        if (other != body && is_static(other) && !is_ground(other) &&
            !(left_out && g_hash_table_contains(left_out, other)) && are_in_contact(s, body, other)) {
            sim_reach_site(s, other->site);
            g_array_index(ids, sim_id, kept++) = other->id;
        }
    }
    return g_array_set_size(ids, kept);
}

// --- Pieces ---

// Beneath a ground that is a mere sheet, from where it would fall for ever.
static bool is_buried(const sim *s, const sim_body *parent, const sim_body *piece)
{
    const epi_pose pose = sim_body_pose(parent);
    const vec center = pose_world_point(&pose, vec_of(piece->mass.center));
    const vec top = {center.x, physics_read_body(parent->physics).max[1], center.z};
    const vec depths = vec_step(center, (vec){0, -1, 0}, DEEPEST_FLOOR);
    const search ground = {s, parent, .wanted = is_ground};
    return physics_ray_meets(s->physics, VEC_ARRAY(center), VEC_ARRAY(top), accepts, &ground) &&
           !physics_ray_meets(s->physics, VEC_ARRAY(center), VEC_ARRAY(depths), accepts, &ground);
}

// Of pieces that reach equally low, the lowest is the one whose centre is. One that something holds comes first.
static sim_body *choose_anchor(const sim *s, const sim_body *parent, const GPtrArray *pieces)
{
    const vec down = vec_unrotate(sim_body_pose(parent).rotation, (vec){0, -1, 0});
    sim_body *lowest[2] = {NULL, NULL};
    double deepest[2] = {-INFINITY, -INFINITY};
    for (guint i = 0; i < pieces->len; i++) {
        sim_body *piece = pieces->pdata[i];
        const double depth = sim_solid_reach(&piece->solid, down) + 1e-3 * vec_dot(vec_of(piece->mass.center), down);
        const bool is_held = touches(&piece->solid, (search){s, parent, .wanted = is_static});
        if (!lowest[is_held] || depth > deepest[is_held]) {
            lowest[is_held] = piece;
            deepest[is_held] = depth;
        }
    }
    return lowest[true] ? lowest[true] : lowest[false];
}

void sim_root_pieces(sim *s, const sim_body *parent, const GPtrArray *pieces, const vec *hit)
{
    const epi_bounds around = surroundings_of(parent);
    sim_wake_within(s, &around, false);
    sim_body *anchor = NULL; // the grounded piece that is furthest from the hit
    double furthest = -1;
    for (guint i = 0; i < pieces->len; i++) {
        sim_body *piece = pieces->pdata[i];
        const bool buried = is_buried(s, parent, piece);
        if (!buried && !sim_is_grounded(s, parent, &piece->solid))
            continue;
        epi_gap gap = {.distance = INFINITY};
        if (hit && !buried)
            epi_measure_gap(s->world, piece->core, VEC_ARRAY(*hit), &gap);
        const double reach = KNOCKED_OUT * vec_length(vec_of(parent->size));
        if (gap.distance > reach || vec_most(vec_of(piece->size)) > vec_most(vec_of(parent->size)) / 2)
            piece->motion = EPI_MOTION_STATIC;
        anchor = gap.distance > furthest ? piece : anchor;
        furthest = fmax(furthest, gap.distance);
    }
    anchor = anchor ? anchor : choose_anchor(s, parent, pieces);
    if (anchor)
        anchor->motion = EPI_MOTION_STATIC;
}

// --- Structures ---

static gint lowest_first(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    const double first = sim_center_of(a).y, second = sim_center_of(b).y;
    return (first > second) - (first < second);
}

// Wakes the copies that might hold it up, and returns whether there were any.
static bool wake_supports(sim *s, const sim_body *body, bool wakes_forests)
{
    const sim_id known = sim_id_limit(s);
    const epi_bounds around = surroundings_of(body);
    if (wakes_forests || span_of(body) <= WIDEST_PROP)
        sim_wake_within(s, &around, false);
    else
        sim_wake_beneath(s, &around);
    return sim_id_limit(s) > known;
}

// Walks from body to touching body, downwards where it can. `structure` gets those that it came to, and no others.
// Those in `standing`, which may be NULL, are known to reach the ground.
static bool reaches_ground(sim *s, sim_body *from, GHashTable *standing, bool wakes_forests, GPtrArray *structure)
{
    g_ptr_array_set_size(structure, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GSequence) frontier = g_sequence_new(NULL);
    g_hash_table_add(seen, from);
    g_sequence_append(frontier, from);
    while (!g_sequence_is_empty(frontier)) {
        sim_body *body = g_sequence_get(g_sequence_get_begin_iter(frontier));
        g_sequence_remove(g_sequence_get_begin_iter(frontier));
        g_ptr_array_add(structure, body);
        if (is_ground(body) || (standing && g_hash_table_contains(standing, body)) ||
            structure->len > LARGEST_STRUCTURE || sim_is_grounded(s, body, &body->solid) ||
            (wake_supports(s, body, wakes_forests) && sim_is_grounded(s, body, &body->solid)))
            return true;
        const epi_bounds around = surroundings_of(body);
        g_autoptr(GArray) ids = list_neighbours(s, body, &around, seen);
        for (guint i = 0; i < ids->len; i++) {
            sim_body *next = sim_find(s, g_array_index(ids, sim_id, i));
            g_hash_table_add(seen, next);
            g_sequence_insert_sorted(frontier, next, lowest_first, NULL);
        }
    }
    return false;
}

// What never reached the ground was put in the air on purpose, and stays there.
GArray *sim_list_dependants(sim *s, const sim_body *body, const epi_bounds *near)
{
    if (!is_static(body))
        return NULL;
    const epi_bounds box = near ? *near : surroundings_of(body);
    sim_wake_within(s, &box, false);
    g_autoptr(GArray) ids = list_neighbours(s, body, &box, NULL);
    g_autoptr(GPtrArray) structure = g_ptr_array_new();
    return ids->len > 0 && reaches_ground(s, sim_find(s, body->id), NULL, false, structure) ? g_steal_pointer(&ids)
                                                                                            : NULL;
}

void sim_loosen(sim *s, sim_body *body)
{
    body->motion = EPI_MOTION_DYNAMIC;
    sim_renew_body(s, body);
}

void sim_drop_unsupported(sim *s, GArray *dependants)
{
    if (!dependants)
        return;
    g_autoptr(GHashTable) standing = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dependants->len; i++) {
        sim_body *body = sim_find(s, g_array_index(dependants, sim_id, i));
        if (!body || !is_static(body))
            continue;
        g_autoptr(GPtrArray) structure = g_ptr_array_new();
        // Only what is about to fall is worth waking all that stands on it, which may yet hold it or else falls too.
        const bool stands = reaches_ground(s, body, standing, false, structure) ||
                            (s->stats.dormant > 0 && reaches_ground(s, body, standing, true, structure));
        for (guint k = 0; k < structure->len; k++) {
            if (stands)
                g_hash_table_add(standing, structure->pdata[k]);
            else
                sim_loosen(s, structure->pdata[k]);
        }
    }
    g_array_unref(dependants);
}
