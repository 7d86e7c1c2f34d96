// Takes a crater out of a static body, which lives on.
#include "mesh/fracture/crater.h"
#include "sim/break/break.h"
#include "sim/break/fracture.h"
#include "sim/mass.h"

// A crater's volume grows with the impulse, from this radius at the body's strength.
#define SMALLEST_CRATER 0.3
#define LARGEST_CRATER 3.0

static double crater_radius(const sim_body *body, const sim_blow *blow)
{
    const double excess = blow->impulse / fmax(body->source->strength, 1);
    return fmin(SMALLEST_CRATER * cbrt(fmax(excess, 1)), LARGEST_CRATER);
}

// With no hit, it is the point that is nearest to a spot above the body's middle.
static vec crater_center(const sim *s, const sim_body *body, const sim_blow *blow)
{
    const vec up = vec_unrotate(sim_body_pose(body).rotation, (vec){0, 1, 0});
    const double height = sim_solid_reach(&body->solid, up) - vec_dot(vec_of(body->mass.center), up);
    epi_gap gap;
    const bool found =
        blow->cause == SIM_ASKED &&
        epi_measure_gap(s->world, body->core, VEC_ARRAY(vec_step(blow->at, (vec){0, 1, 0}, height)), &gap) == EPI_OK;
    return found ? vec_of(gap.point) : blow->at;
}

// A level that was saved after earlier chips may have those among its bodies.
static uint32_t count_earlier_chips(const sim_body *body)
{
    g_autofree char *prefix = g_strconcat(body->name, "/", NULL);
    const epi_level *level = body->site->level;
    uint32_t count = 0;
    for (uint32_t i = 0; i < epi_level_about(level)->body_count; i++) {
        const char *name = epi_level_node_at(level, epi_level_body_at(level, i)->node)->name;
        if (g_str_has_prefix(name, prefix))
            count = MAX(count, 1 + (uint32_t)MIN(g_ascii_strtoull(name + strlen(prefix), NULL, 10), INT32_MAX));
    }
    return count;
}

static double volume_of(const sim_body *body, const sim_solid *solid)
{
    g_autofree physics_collider *colliders = sim_solid_colliders(solid, body->site->level);
    return sim_measure(colliders, solid->count).mass;
}

// The chips have the body's density, since a mass that came from a mere sheet of terrain says nothing of them.
// A part that the crater has parted from the rest stays if it stands on the ground.
static void settle_pieces(sim *s, const sim_body *body, const sim_solid *remains, const GPtrArray *pieces,
                          double radius)
{
    if (body->source->has_mass)
        sim_share_mass(body, pieces, volume_of(body, remains));
    for (guint i = 0; i < pieces->len; i++) {
        sim_body *piece = pieces->pdata[i];
        if (!body->source->has_mass)
            sim_weigh(piece, piece->mass.mass * body->source->density);
        const bool is_chip = vec_most(vec_of(piece->size)) < 2 * EPI_CRATER_REACH * radius;
        piece->is_rubble = is_chip;
        if (!is_chip && sim_is_grounded(s, body, &piece->solid))
            piece->motion = EPI_MOTION_STATIC;
    }
}

// How far from a point of the world they reach, which for a part that the crater has cut off is beyond it.
static double reach_of(const sim_body *body, const GPtrArray *pieces, vec from)
{
    const epi_pose pose = sim_body_pose(body);
    const vec local = pose_local_point(&pose, from);
    double reach = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const sim_solid *solid = &((const sim_body *)pieces->pdata[i])->solid;
        for (const epi_part *part = solid->parts; part < solid->parts + solid->count; part++)
            for (size_t k = 0; k < part->point_count; k++)
                reach = fmax(reach, vec_distance(vec_of_floats(part->points + 3 * k), local));
    }
    return reach;
}

static GArray *take_out(sim *s, sim_body *body, GArray *solids, epi_chip chip)
{
    sim_solid *remains = &g_array_index(solids, sim_solid, 0);
    const epi_status status = epi_add_shape(s->world, remains->parts, remains->count, &chip.shape);
    if (status != EPI_OK)
        return sim_refuse(s, body, true, epi_status_text(status));
    if (body->pieces_named == 0)
        body->pieces_named = count_earlier_chips(body);
    g_autoptr(GPtrArray) pieces = sim_make_pieces(s, body, remains + 1, solids->len - 1);
    GArray *ids = NULL;
    if (pieces) {
        const bool is_cut_off = sim_rests_on_ground(s, body) && !sim_is_grounded(s, body, remains);
        settle_pieces(s, body, remains, pieces, chip.radius / EPI_CRATER_REACH);
        chip.radius = (float)fmax(chip.radius, reach_of(body, pieces, vec_of(chip.center)));
        const vec reach = {chip.radius, chip.radius, chip.radius};
        const epi_bounds near = {vec_sub(vec_of(chip.center), reach), vec_add(vec_of(chip.center), reach)};
        GArray *dependants = sim_list_dependants(s, body, is_cut_off ? NULL : &near);
        ids = sim_replace_part(s, body, remains, pieces, chip);
        if (is_cut_off)
            sim_loosen(s, body);
        sim_drop_unsupported(s, dependants);
    }
    epi_remove_shape(s->world, chip.shape);
    return ids;
}

GArray *sim_chip(sim *s, sim_body *body, const sim_blow *blow)
{
    const bool asked = blow->cause == SIM_ASKED;
    const epi_pose pose = sim_body_pose(body);
    const vec center = crater_center(s, body, blow);
    const double radius = crater_radius(body, blow);
    if (vec_most(vec_of(body->size)) < 2 * radius)
        return sim_shatter(s, body, blow, body->source->cells);
    if (!sim_fits_budget(s, body, 1 + body->source->cells, asked))
        return NULL;
    sim_load_matter(body);
    g_autoptr(GArray) solids = sim_solid_chip(&body->solid, pose_local_point(&pose, center), radius,
                                              body->source->cells, (uint64_t)body->id << 32 | body->pieces_named);
    if (solids->len < 2)
        return sim_refuse(s, body, asked, "it has nothing there to chip");
    if (!sim_fits_budget(s, body, solids->len, asked))
        return NULL;
    epi_chip chip = EPI_CHIP_DEFAULTS;
    chip.body = body->core;
    vec_store(center, chip.center);
    chip.radius = (float)(EPI_CRATER_REACH * radius);
    return take_out(s, body, solids, chip);
}
