// A game's frame, against a loop written for that scene alone.
#include "frame.h"

#include <cglm/cglm.h>

enum { BODIES = 16000, DECOR_EACH = 64 };

static void add_kinds(bench_scene *s, epi_kind *kinds)
{
    epi_kind_desc kind = EPI_KIND_DEFAULTS;
    kind.bounds = (epi_box){{-0.1f, 0, -0.1f}, {0.1f, 0.3f, 0.1f}};
    kind.view_distance = 250;
    kind.sway = 0.5f;
    kind.lod_count = 3;
    kind.lod_sizes[0] = 0.05f;
    kind.lod_sizes[1] = 0.01f;
    for (uint32_t i = 0; i < s->shape.kinds; i++)
        expect_ok(epi_add_kind(s->world, &kind, &kinds[i]));
}

static void populate(game *g, epi_random *random)
{
    bench_scene *s = g->scene;
    const float half = g->shape.field_size / 2;
    epi_kind kinds[DECOR_EACH];
    add_kinds(s, kinds);
    g_autofree epi_decor_desc *descs = g_new(epi_decor_desc, s->decor_count);
    for (size_t b = 0; b < BODIES; b++) {
        epi_body_desc body = EPI_BODY_DEFAULTS;
        for (int axis = 0; axis < 3; axis++)
            body.pose.position[axis] =
                axis == 1 ? epi_random_between(random, 0, 4) : epi_random_between(random, -half, half);
        s->moves[b].pose = g->hand.poses[0][b] = g->hand.poses[1][b] = body.pose;
        expect_ok(epi_add_body(s->world, &body, &s->moves[b].body));
        for (size_t i = 0; i < DECOR_EACH; i++) {
            epi_decor_desc *desc = &descs[b * DECOR_EACH + i];
            *desc = EPI_DECOR_DEFAULTS;
            desc->kind = kinds[i % s->shape.kinds];
            desc->body = s->moves[b].body;
            for (int axis = 0; axis < 3; axis++)
                desc->transform.position[axis] = epi_random_between(random, 0, g->shape.body_size);
            size_t group = b * s->shape.kinds + i % s->shape.kinds;
            g->hand.groups[group].count++;
            g->hand.radii[group] = 0.2f;
        }
    }
    add_scene_decor(s, descs);
}

static game new_game(game_shape shape)
{
    size_t groups = (size_t)BODIES * shape.kinds;
    game g = {.shape = shape,
              .scene = new_empty_scene((scene_shape){.bodies = BODIES, .decor_each = DECOR_EACH, .kinds = shape.kinds}),
              .drawn = g_new(epi_draw_pose, BODIES),
              .sorted_moves = g_new(epi_move, BODIES),
              .hand = {.poses = {g_new(epi_pose, BODIES), g_new(epi_pose, BODIES)},
                       .drawn = g_new(epi_draw_pose, BODIES),
                       .groups = g_new0(epi_span, groups),
                       .spans = g_new(epi_span, groups + 1),
                       .radii = g_new(float, groups)}};
    epi_random random = {5};
    populate(&g, &random);
    shuffle_moves(g.scene, &random);
    return g;
}

static void free_game(game *g)
{
    free_scene(g->scene);
    void *arrays[] = {g->drawn,      g->sorted_moves, g->hand.poses[0], g->hand.poses[1],
                      g->hand.drawn, g->hand.groups,  g->hand.spans,    g->hand.radii};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static void step_game(void *context)
{
    game *g = context;
    float turn = (float)(++g->scene->step % 16);
    for (epi_move *move = g->scene->moves; move < g->scene->moves + BODIES; move++)
        move->pose.position[1] += turn < 8 ? 0.01 : -0.01;
    g->view = look((float[]){turn, 6, 0.375f * g->shape.field_size}, (float[]){0, 0, 0}, 1000).culling;
    g->view.frame.alpha = 0.5f;
    g->view.lod_fade = 0.1f;
    g->view.bend = 0.2f;
}

// Body by body, which is twice as fast as in the order of the moves.
static void multiply_game(void *context)
{
    game *g = context;
    bench_scene in_order = *g->scene;
    in_order.moves = g->sorted_moves;
    for (const epi_move *move = g->scene->moves; move < g->scene->moves + BODIES; move++)
        in_order.moves[move->body.index] = *move;
    follow_flat(&in_order);
}

// The matrices stand for the rest of a game's frame, which leaves nothing of either side's in the caches.
static void step_with_cold_caches(void *context)
{
    multiply_game(context);
    step_game(context);
}

static void our_frame(void *context)
{
    game *g = context;
    bench_scene *s = g->scene;
    follow(s);
    expect_ok(epi_cull(s->world, &g->view, s->spans, s->span_capacity, &s->span_count));
    for (epi_range range = {0, 0}; epi_next_changed_poses(s->world, &g->view.frame, &range);)
        expect_ok(epi_read_poses(s->world, &g->view.frame, range, g->drawn + range.first));
    epi_clear_changes(s->world, &g->view.frame);
}

// Whether the middle of a decor's bounds is inside every plane and its own view distance.
static bool is_truly_in_view(const game *g, uint32_t index)
{
    epi_record record;
    uint32_t pose;
    expect_ok(epi_read_records(g->scene->world, (epi_range){index, 1}, &record));
    expect_ok(epi_read_record_poses(g->scene->world, (epi_range){index, 1}, &pose));
    vec3 middle = {0, 0.15f, 0};
    for (int axis = 0; axis < 3; axis++)
        middle[axis] += g->hand.drawn[pose].position[axis] + record.position[axis];
    bool is_inside = glm_vec3_distance(middle, (float *)g->view.eye) < record.view_distance;
    for (int p = 0; p < 6; p++)
        is_inside = is_inside && glm_vec3_dot((float *)g->view.planes[p], middle) + g->view.planes[p][3] > 0;
    return is_inside;
}

typedef struct tally {
    double in_view, kept, kept_by_hand;
} tally;

// Runs both sides on the same steps, and stops the program if they differ or if decor in view is dropped.
static tally compare_sides(game *g)
{
    for (int step = 0; step < 2; step++) {
        step_game(g);
        our_frame(g);
        frame_by_hand(g);
    }
    for (size_t b = 0; b < BODIES; b++)
        expect(glm_vec3_distance(g->drawn[b].position, g->hand.drawn[b].position) < 1e-4f, "the rival's poses differ");

    const bench_scene *s = g->scene;
    uint32_t records = stats_of(s->world).records;
    g_autofree bool *is_kept = g_new0(bool, records);
    for (const epi_span *span = s->spans; span < s->spans + s->span_count; span++)
        memset(is_kept + span->first, true, span->count);
    tally sum = {0, 0, 0};
    for (uint32_t record = 0; record < records; record++) {
        bool in_view = is_truly_in_view(g, record);
        expect(is_kept[record] || !in_view, "decor in view was dropped");
        sum.in_view += in_view;
        sum.kept += is_kept[record];
    }
    for (size_t i = 0; i < g->hand.span_count; i++)
        sum.kept_by_hand += g->hand.spans[i].count;
    expect(fabs(sum.kept_by_hand / sum.kept - 1) < 0.15, "the rival keeps other decor than we do");
    return sum;
}

// `name` starts each key.
static void race_game(const char *name, const char *work, game_shape shape)
{
    game g = new_game(shape);
    double cold[2], warm[3];
    race((runner[]){{our_frame, step_with_cold_caches, &g, false}, {frame_by_hand, step_with_cold_caches, &g, false}},
         2, cold);
    race((runner[]){{our_frame, step_game, &g, false},
                    {frame_by_hand, step_game, &g, false},
                    {multiply_game, step_game, &g, false}},
         3, warm);
    tally sum = compare_sides(&g);

    char key[64];
    report_ratio(join_key(key, name, "vs_hand_written"), cold[0], cold[1], work, "a loop for this scene alone");
    report_ratio(join_key(key, name, "warm_vs_hand_written"), warm[0], warm[1], "with warm caches", "the same");
    report_ratio(join_key(key, name, "vs_matrices"), cold[0], warm[2], "with cold", "multiplying every matrix");
    report(join_key(key, name, "excess"), sum.kept / sum.in_view, "%.0f kept; %.0f in view, and none of those dropped",
           sum.kept, sum.in_view);
    report(join_key(key, name, "bytes_per_decor"),
           (double)stats_of(g.scene->world).bytes / (double)g.scene->decor_count, "in the core");
    free_game(&g);
}

void bench_frame(void)
{
    race_game("frame", "poses, cull and poses to upload", (game_shape){8, 1, 400});
}

void bench_frames(void)
{
    race_game("frame_1_kind", "one kind on each body", (game_shape){1, 1, 400});
    race_game("frame_20_kinds", "20 kinds", (game_shape){20, 1, 400});
    race_game("frame_4_m", "bodies of 4 m", (game_shape){8, 4, 400});
    race_game("frame_10_m", "bodies of 10 m", (game_shape){8, 10, 400});
    race_game("frame_dense", "all within 100 x 100 m", (game_shape){8, 1, 100});
}
