// Makes a running level, and steps it.
#include "sim/break/break.h"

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
    uint32_t count = 0;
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
    physics_desc desc = {BROADPHASES[broadphase], MIN(s->stats.max_bodies, TREE_BODIES), .gravity = {0, -9.81, 0}};
    vec_store(min, desc.min);
    vec_store(vec_add(max, (vec){1, 1, 1}), desc.max);
    s->physics = physics_create(&desc);
    s->lost_below = has_ground ? min.y - LOST_DEPTH : -INFINITY;
}

static void place_level(sim *s, sim_broadphase broadphase)
{
    const uint32_t count = epi_level_about(s->level)->body_count;
    for (uint32_t i = 0; i < count; i++)
        sim_new_level_body(s, i);
    create_physics(s, broadphase);
    for (uint32_t i = 0; i < count; i++) {
        sim_body *body = s->bodies->pdata[i];
        const epi_level_body *source = body->source;
        if (source->piece != EPI_NONE)
            continue;
        const sim_velocity velocity = {pose_world_point(&source->pose, vec_of(body->mass.center)),
                                       vec_of_floats(source->velocity), vec_of_floats(source->spin)};
        body->core = epi_stage_body(s->stage, i);
        sim_place_body(s, body, &velocity, source->asleep);
    }
    sim_create_joints(s);
    for (uint32_t i = 0; i < count; i++) {
        sim_body *body = sim_find(s, i);
        if (body) {
            sim_connect_joints(s, body);
            sim_update_carrier(s, body);
        }
    }
    sim_excuse_tangles(s);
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
               .stand_ins = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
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
    if (!s->stage) {
        sim_destroy(s);
        return NULL;
    }
    place_level(s, settings.broadphase);
    return s;
}

void sim_destroy(sim *s)
{
    if (!s)
        return;
    physics_destroy(s->physics);
    g_clear_pointer(&s->stage, epi_destroy_stage);
    g_clear_pointer(&s->world, epi_destroy_world);
    g_ptr_array_unref(s->bodies);
    g_hash_table_unref(s->ids_by_name);
    GArray *arrays[] = {s->ids,   s->moves,         s->history,        s->broken_pieces,       s->pushers,
                        s->bombs, s->effects.jolts, s->effects.blasts, s->taken_effects.jolts, s->taken_effects.blasts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(&arrays[i], g_array_unref);
    g_hash_table_unref(s->stand_ins);
    g_queue_clear_full(&s->warnings, g_free);
    epi_mesh_free(s->bomb_mesh);
    g_free(s->taken_warning);
    g_free(s->first_refusal);
    g_free(s->joints);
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

bool sim_read_instance(const sim *s, uint32_t rider, uint32_t instance, epi_decor_desc *decor)
{
    const epi_decor id = epi_stage_decor(s->stage, rider, instance);
    return epi_read_decor(s->world, &id, 1, EPI_SPACE_WORLD, decor, sizeof *decor) == EPI_OK &&
           !epi_stage_is_share(s->stage, decor->kind);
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
    if (sim_take_urgent_warning(s) || s->refusals == 0)
        return s->taken_warning;
    g_autofree char *first = g_steal_pointer(&s->first_refusal);
    s->taken_warning = s->refusals == 1 ? g_strdup_printf("%s; raise --max-bodies", first)
                                        : g_strdup_printf("%s, and %u breaks were refused in all; raise --max-bodies",
                                                          first, s->refusals);
    s->refusals = 0;
    return s->taken_warning;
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
    const sim_body *piece = other->cut_from == body->id ? other : body; // a chip does not chip its cliff
    return piece->cut_from != SIM_NO_BODY && s->stats.step - piece->born <= SETTLING_STEPS;
}

static void feel_impact(sim *s, const physics_impact *impact, GArray *casualties)
{
    const sim_body *pair[2] = {sim_find(s, physics_body_user(impact->a)), sim_find(s, physics_body_user(impact->b))};
    for (int i = 0; i < 2; i++) {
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
    const gint64 stepped = g_get_monotonic_time();
    epi_begin_step(s->world, SIM_STEP_SECONDS);
    follow_physics(s, &changes, casualties);
    s->stats.physics_seconds = (double)(stepped - start) / G_USEC_PER_SEC;
    s->stats.follow_seconds = (double)(g_get_monotonic_time() - stepped) / G_USEC_PER_SEC;
    s->stats.step++;

    sim_age_effects(s);
    for (size_t i = 0; i < changes.moved_count; i++)
        sim_strain_joints(s, s->bodies->pdata[physics_body_user(changes.moved[i])]);
    for (size_t i = 0; i < changes.impact_count; i++)
        feel_impact(s, &changes.impacts[i], casualties);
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
