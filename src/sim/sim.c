// Makes a running level, and steps it.
#include "sim/break/break.h"
#include "sim/copies.h"

#define DEFAULT_BUDGET 262144u
#define SWEEP16_DEFAULT_BUDGET 16384u
#define SWEEP32_BODIES 2097152u
#define TREE_BODIES 0x10000000u
#define MOST_WARNINGS 256
#define SWEEP_ROOM 100.0
#define LOST_DEPTH 5000.0
// New pieces are still in the collision that made them, and touch each other at different speeds.
#define SETTLING_STEPS 30u

static bool choose_budget(const sim_options *options, uint32_t *budget, epi_error *error)
{
    const bool sweep16 = options->broadphase == SIM_SWEEP16;
    *budget = options->max_bodies ? options->max_bodies : sweep16 ? SWEEP16_DEFAULT_BUDGET : DEFAULT_BUDGET;
    if (sweep16 && *budget > PHYSICS_SWEEP16_BODIES)
        return EPI_FAIL(error,
                        "a budget of %u bodies is over the %u that sweep16 can hold; lower --max-bodies, or use "
                        "--broadphase tree or sweep32",
                        *budget, PHYSICS_SWEEP16_BODIES);
    if (options->broadphase == SIM_SWEEP32 && *budget > SWEEP32_BODIES)
        return EPI_FAIL(error,
                        "a budget of %u bodies is over the %u that sweep32 can hold; lower --max-bodies, or use "
                        "--broadphase tree",
                        *budget, SWEEP32_BODIES);
    return true;
}

static bool fits_budget(const epi_level *level, uint32_t budget, epi_error *error)
{
    const epi_level_info *about = epi_level_about(level);
    uint32_t count = epi_count_unrooted_bodies(level);
    for (uint32_t i = 0; i < about->body_count; i++)
        count += epi_level_body_at(level, i)->piece == EPI_NONE;
    return count <= budget || EPI_FAIL(error, "%s: the level has %u bodies, over the budget of %u; raise --max-bodies",
                                       about->name, count, budget);
}

static void create_physics(sim *s, sim_broadphase broadphase)
{
    static const physics_broadphase BROADPHASES[] = {
        [SIM_TREE] = PHYSICS_TREE, [SIM_SWEEP16] = PHYSICS_SWEEP16, [SIM_SWEEP32] = PHYSICS_SWEEP32};
    vec min = {0, 0, 0}, max = min;
    bool has_ground = false;
    for (guint i = 0; i < s->bodies->len; i++) {
        const sim_body *body = s->bodies->pdata[i];
        const vec at = vec_of(body->source->pose.position), ones = {1, 1, 1};
        const double radius = vec_length(vec_of(body->size)) + SWEEP_ROOM;
        min = vec_min(i > 0 ? min : at, vec_step(at, ones, -radius));
        max = vec_max(i > 0 ? max : at, vec_step(at, ones, radius));
        has_ground |= body->motion == EPI_MOTION_STATIC;
    }
    const bool has_copies = epi_level_about(s->level)->copy_count > 0;
    if (has_copies) {
        const epi_bounds all = epi_stage_copy_bounds(s->stage);
        min = vec_min(s->bodies->len > 0 ? min : all.min, vec_step(all.min, (vec){1, 1, 1}, -SWEEP_ROOM));
        max = vec_max(s->bodies->len > 0 ? max : all.max, vec_step(all.max, (vec){1, 1, 1}, SWEEP_ROOM));
    }
    // The barrier of copies.h takes one place in the engine.
    if (has_copies && broadphase == SIM_SWEEP16)
        s->stats.max_bodies = MIN(s->stats.max_bodies, PHYSICS_SWEEP16_BODIES - 1);
    physics_desc desc = {BROADPHASES[broadphase], MIN(s->stats.max_bodies, TREE_BODIES) + has_copies,
                         .gravity = {0, -9.81, 0}};
    vec_store(min, desc.min);
    vec_store(vec_add(max, (vec){1, 1, 1}), desc.max);
    s->physics = physics_create(&desc);
    s->lost_below = has_ground ? min.y - LOST_DEPTH : -INFINITY;
}

void sim_open_site(sim *s, sim_site *site, epi_stage *stage, uint32_t copy)
{
    *site = (sim_site){epi_stage_level(stage),
                       stage,
                       sim_id_limit(s),
                       g_array_new(FALSE, FALSE, sizeof(sim_id)),
                       .stand_ins = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                       .copy = copy,
                       .reached = s->stats.step};
    for (uint32_t i = 0; i < epi_level_about(site->level)->body_count; i++)
        sim_new_level_body(s, site, i);
}

void sim_place_site(sim *s, sim_site *site, bool asleep)
{
    const uint32_t count = epi_level_about(site->level)->body_count;
    for (uint32_t i = 0; i < count; i++) {
        sim_body *body = s->bodies->pdata[sim_id_in(site, i)];
        const epi_level_body *source = body->source;
        if (source->piece != EPI_NONE)
            continue;
        const sim_velocity velocity = {pose_world_point(&source->pose, vec_of(body->mass.center)),
                                       vec_of_floats(source->velocity), vec_of_floats(source->spin)};
        body->core = epi_stage_body(site->stage, i);
        sim_place_body(s, body, &velocity, asleep || source->asleep);
    }
    sim_create_joints(s, site);
    for (uint32_t i = 0; i < count; i++) {
        sim_body *body = sim_find(s, sim_id_in(site, i));
        if (body) {
            sim_connect_joints(s, body);
            sim_update_carrier(s, body);
        }
    }
    sim_excuse_tangles(s, site);
}

void sim_clear_site(sim_site *site)
{
    g_clear_pointer(&site->stand_ins, g_hash_table_unref);
    g_clear_pointer(&site->pieces, g_array_unref);
    g_free(site->joints);
}

static sim_effect_lists new_effect_lists(void)
{
    return (sim_effect_lists){g_array_new(FALSE, FALSE, sizeof(sim_jolt)),
                              g_array_new(FALSE, FALSE, sizeof(sim_burst))};
}

sim *sim_create(const epi_level *level, const sim_options *options, epi_error *error)
{
    const sim_options settings = options ? *options : (sim_options){0};
    uint32_t budget;
    if (!choose_budget(&settings, &budget, error) || !fits_budget(level, budget, error))
        return NULL;
    sim *s = g_new(sim, 1);
    *s = (sim){.level = level,
               .stats.max_bodies = budget,
               .ids_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
               .bodies = g_ptr_array_new_with_free_func(sim_free_body),
               .ids = g_array_new(FALSE, TRUE, sizeof(sim_id)),
               .moves = g_array_new(FALSE, FALSE, sizeof(epi_move)),
               .effects = new_effect_lists(),
               .taken_effects = new_effect_lists(),
               .pushers = g_array_new(FALSE, FALSE, sizeof(sim_pusher)),
               .bombs = g_array_new(FALSE, FALSE, sizeof(sim_bomb)),
               .held = SIM_NO_BODY};
    if (settings.keep_history) {
        s->history = g_array_new(FALSE, FALSE, sizeof(sim_event));
        s->broken_pieces = g_array_new(FALSE, FALSE, sizeof(sim_id));
    }
    const epi_status status = epi_create_world(NULL, &s->world);
    if (status != EPI_OK)
        epi_set_error(error, "%s: %s", epi_level_about(level)->name, epi_status_text(status));
    else
        s->stage = epi_create_stage(level, s->world, error);
    if (s->stage) {
        sim_open_site(s, &s->own, s->stage, EPI_NONE);
        create_physics(s, settings.broadphase);
        sim_place_site(s, &s->own, false);
    }
    if (s->stage && sim_start_copies(s, error))
        return s;
    sim_destroy(s);
    return NULL;
}

void sim_destroy(sim *s)
{
    if (!s)
        return;
    physics_destroy(s->physics);
    sim_free_copies(s);
    g_clear_pointer(&s->stage, epi_destroy_stage);
    g_clear_pointer(&s->world, epi_destroy_world);
    g_ptr_array_unref(s->bodies);
    g_hash_table_unref(s->ids_by_name);
    GArray *arrays[] = {s->ids,   s->moves,         s->history,        s->broken_pieces,       s->pushers,
                        s->bombs, s->effects.jolts, s->effects.blasts, s->taken_effects.jolts, s->taken_effects.blasts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(&arrays[i], g_array_unref);
    sim_clear_site(&s->own);
    g_queue_clear_full(&s->warnings, g_free);
    epi_mesh_free(s->bomb_mesh);
    g_free(s->taken_warning);
    g_free(s->first_refusal);
    g_free(s);
}

epi_stage *sim_stage(const sim *s)
{
    return s->stage;
}

epi_world *sim_world(const sim *s)
{
    return s->world;
}

sim_stats sim_read_stats(const sim *s)
{
    return s->stats;
}

bool sim_read_instance(const sim_site *site, uint32_t rider, uint32_t instance, epi_decor_desc *decor)
{
    const epi_decor id = epi_stage_decor(site->stage, rider, instance);
    return epi_read_decor(epi_stage_world(site->stage), &id, 1, EPI_SPACE_WORLD, decor, sizeof *decor) == EPI_OK &&
           !epi_stage_is_share(site->stage, decor->kind);
}

static G_GNUC_PRINTF(2, 0) char *format_warning(const sim *s, const char *format, va_list arguments)
{
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    g_autofree char *line = g_strdup_printf("%s: step %u: %s", epi_level_about(s->level)->name, s->stats.step, what);
    return epi_printable(line);
}

char *sim_format_warning(const sim *s, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = format_warning(s, format, arguments);
    va_end(arguments);
    return line;
}

void sim_warn(sim *s, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_queue_push_tail(&s->warnings, format_warning(s, format, arguments));
    va_end(arguments);
    if (s->warnings.length > MOST_WARNINGS)
        g_free(g_queue_pop_head(&s->warnings));
}

const char *sim_take_urgent_warning(sim *s)
{
    g_free(s->taken_warning);
    return s->taken_warning = g_queue_pop_head(&s->warnings);
}

const char *sim_take_warning(sim *s)
{
    if (sim_take_urgent_warning(s) || !s->first_refusal)
        return s->taken_warning;
    g_autofree char *first = g_steal_pointer(&s->first_refusal);
    GString *line = g_string_new(first);
    if (s->refused_breaks + s->refused_wakings > 1 && s->refused_breaks > 0)
        g_string_append_printf(line, ", and %u break%s refused in all", s->refused_breaks,
                               s->refused_breaks > 1 ? "s were" : " was");
    if (s->refused_breaks + s->refused_wakings > 1 && s->refused_wakings > 0)
        g_string_append_printf(line, ", and %u %s left dormant in all", s->refused_wakings,
                               s->refused_wakings > 1 ? "copies were" : "copy was");
    s->refused_breaks = s->refused_wakings = 0;
    return s->taken_warning = g_string_free(g_string_append(line, "; raise --max-bodies"), FALSE);
}

// A body that must break once the step is over.
typedef struct casualty {
    sim_id id;
    vec at;
    bool lost;
} casualty;

static void follow_physics(sim *s, const physics_changes *changes, GArray *casualties)
{
    g_array_set_size(s->moves, (guint)changes->moved_count);
    epi_move *moves = (epi_move *)(void *)s->moves->data;
    for (size_t i = 0; i < changes->moved_count; i++) {
        const sim_body *body = s->bodies->pdata[physics_body_user(changes->moved[i])];
        moves[i] = (epi_move){body->core, sim_body_pose(body)};
        if (moves[i].pose.position[1] < s->lost_below && body->cut_from != SIM_NO_BODY)
            g_array_append_vals(casualties, &(casualty){.id = body->id, .lost = true}, 1);
    }
    // One body that has left the core's range must not hold up the rest.
    if (epi_move_bodies(s->world, moves, changes->moved_count) != EPI_OK)
        for (size_t i = 0; i < changes->moved_count; i++)
            epi_move_bodies(s->world, &moves[i], 1);
    s->stats.awake = (uint32_t)changes->moved_count;
}

static bool is_settling(const sim *s, const sim_body *body, const sim_body *other)
{
    const sim_body *piece = other && other->cut_from == body->id ? other : body; // a chip does not chip its cliff
    return piece->cut_from != SIM_NO_BODY && s->stats.step - piece->born <= SETTLING_STEPS;
}

static void feel_impact(sim *s, const physics_impact *impact, GArray *casualties)
{
    const sim_body *pair[2] = {sim_find(s, physics_body_user(impact->a)), sim_find(s, physics_body_user(impact->b))};
    for (int i = 0; i < 2; i++) {
        if (!pair[i])
            continue;
        sim_add_jolt(s, pair[i], vec_scale(vec_of(impact->normal), i == 0 ? impact->impulse : -impact->impulse));
        if (impact->speed >= pair[i]->source->impact_speed && !is_settling(s, pair[i], pair[1 - i]))
            g_array_append_vals(casualties, &(casualty){pair[i]->id, vec_of(impact->point), false}, 1);
    }
}

void sim_step(sim *s)
{
    g_autoptr(GArray) casualties = g_array_new(FALSE, FALSE, sizeof(casualty));
    const gint64 start = g_get_monotonic_time();
    const physics_changes changes = physics_step(s->physics, 1.0 / 60);
    s->stats.step++;
    sim_age_effects(s);
    for (size_t i = 0; i < changes.impact_count; i++) // first, since waking copies may remove what they name
        feel_impact(s, &changes.impacts[i], casualties);
    sim_follow_copies(s, &changes);

    const gint64 stepped = g_get_monotonic_time();
    epi_begin_step(s->world, SIM_STEP_SECONDS);
    follow_physics(s, &changes, casualties);
    s->stats.physics_seconds = (double)(stepped - start) / G_USEC_PER_SEC;
    s->stats.follow_seconds = (double)(g_get_monotonic_time() - stepped) / G_USEC_PER_SEC;

    for (size_t i = 0; i < changes.moved_count; i++)
        sim_strain_joints(s, s->bodies->pdata[physics_body_user(changes.moved[i])]);
    for (guint i = 0; i < casualties->len; i++) {
        const casualty *hurt = &g_array_index(casualties, casualty, i);
        sim_body *body = sim_find(s, hurt->id);
        GArray *pieces = body && !hurt->lost ? sim_break_by(s, body, &(sim_blow){SIM_COLLISION, .at = hurt->at}) : NULL;
        g_clear_pointer(&pieces, g_array_unref);
        if (hurt->lost)
            sim_remove(s, hurt->id);
    }
    sim_step_bombs(s);
}
