// Each instruction set against the portable reference.
#include "core/store/pose.h"
#include "fixture.h"

// Odd, for the kernels that work in pairs or eights, and with enough decor for output to be streamed.
#define BODIES 601
#define TUFTS 40001

typedef struct scene {
    epi_world *world;
    epi_move moves[BODIES];
} scene;

static scene *new_scene(epi_simd simd)
{
    scene *made = allocate(1, sizeof *made);
    made->world = new_simd_world(simd);
    seed_random(7);
    for (int i = 0; i < BODIES; i++)
        made->moves[i] = (epi_move){add_box(made->world, pose_xyz(0, 0, 0), 1, 1, 1), random_pose(40)};
    epi_decor_desc *descs = allocate(TUFTS, sizeof *descs);
    epi_kind_desc tuft = tuft_desc();
    tuft.view_distance = 70;
    tuft.lod_count = 2;
    tuft.lod_sizes[0] = 0.02f;
    epi_kind kind = add_kind(made->world, tuft);
    for (int i = 0; i < TUFTS; i++) {
        descs[i] = decor_desc(kind, made->moves[i % BODIES].body, 0, 0, 0);
        descs[i].transform = random_transform(1);
    }
    ok(epi_add_decor(made->world, descs, TUFTS, NULL));
    for (int i = 0; i < BODIES; i += 3)
        ok(epi_set_body_pivots(made->world, &made->moves[i].body, (float[]){1, (float)i / 100, -2}, 1));
    ok(epi_move_bodies(made->world, made->moves, BODIES));
    let_rest(made->world);
    for (int i = 0; i < BODIES; i++)
        made->moves[i].pose = random_pose(40);
    ok(epi_move_bodies(made->world, made->moves + 100, BODIES - 100));
    free(descs);
    return made;
}

static void free_scene(scene *used)
{
    epi_destroy_world(used->world);
    free(used);
}

typedef struct output {
    float matrices[TUFTS * 12 + 4];
    epi_draw_pose poses[BODIES];
    spans seen;
} output;

// An offset of one float keeps the matrices from being aligned, and one of four changes their alignment.
static output *draw(epi_simd simd, float alpha, int offset)
{
    scene *drawn = new_scene(simd);
    output *out = allocate(1, sizeof *out);
    epi_view camera = camera_view(1, 2, 30, 50), everything = EPI_VIEW_DEFAULTS;
    camera.frame.alpha = alpha;
    camera.lod_fade = 0.2f;
    everything.distance_scale = 0;
    spans all = cull(drawn->world, &everything);
    assert_int_equal(all.records, TUFTS);
    ok(epi_read_matrices(drawn->world, &camera.frame, all.at, all.count, out->matrices + offset));
    ok(epi_read_poses(drawn->world, &camera.frame, (epi_range){0, BODIES}, out->poses));
    out->seen = cull(drawn->world, &camera);
    free(all.at);
    free_scene(drawn);
    return out;
}

static void compare_with_reference(epi_simd simd, float alpha)
{
    output *reference = draw(EPI_SIMD_PORTABLE, alpha, 0);
    assert_in_range(reference->seen.records, 1000, TUFTS / 2);
    for (int offset = 0; offset < 5; offset += 1 + 2 * offset) {
        output *out = draw(simd, alpha, offset);
        for (int i = 0; i < TUFTS * 12; i++)
            assert_near(out->matrices[i + offset], reference->matrices[i], 2e-5);
        assert_memory_equal(out->poses, reference->poses, sizeof out->poses);
        assert_int_equal(out->seen.count, reference->seen.count);
        assert_memory_equal(out->seen.at, reference->seen.at, out->seen.count * sizeof(epi_span));
        free(out->seen.at);
        free(out);
    }
    free(reference->seen.at);
    free(reference);
}

static void compare_or_skip(epi_simd simd)
{
    if (!has_simd(simd))
        skip();
    compare_with_reference(simd, 1);
    compare_with_reference(simd, 0.7f);
}

TEST(sse2_draws_what_the_reference_draws)
{
    compare_or_skip(EPI_SIMD_SSE2);
}

TEST(avx2_draws_what_the_reference_draws)
{
    compare_or_skip(EPI_SIMD_AVX2);
}

// The order of the writes depends on where the output lies in its page.
static void write_all_over_a_page(epi_simd simd)
{
    enum { PAGE_FLOATS = 1024, FLOATS = TUFTS * 12 };
    scene *drawn = new_scene(simd);
    epi_view everything = EPI_VIEW_DEFAULTS;
    everything.distance_scale = 0;
    spans all = cull(drawn->world, &everything);
    float *expected = allocate(FLOATS, sizeof(float)), *next = expected;
    for (const epi_span *span = all.at; span < all.at + all.count; next += 12 * (size_t)span++->count)
        ok(epi_read_matrices(drawn->world, &everything.frame, span, 1, next));
    for (size_t offset = 4; offset < PAGE_FLOATS; offset += 28) {
        float *room = allocate(offset + FLOATS + 1, sizeof(float));
        ok(epi_read_matrices(drawn->world, &everything.frame, all.at, all.count, room + offset));
        assert_memory_equal(room + offset, expected, FLOATS * sizeof(float));
        assert_true(room[offset - 1] == 0 && room[offset + FLOATS] == 0);
        free(room);
    }
    free(expected);
    free(all.at);
    free_scene(drawn);
}

TEST(matrices_are_the_same_wherever_they_are_written)
{
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++)
        write_all_over_a_page(simd);
}

enum { ROW = 27, SPOILINGS = 18 };

// Bodies with what their poses should be.
typedef struct row {
    epi_world *world;
    epi_move moves[ROW];
    epi_pose poses[ROW], previous[ROW];
} row;

static void start_row(row *bodies, epi_simd simd)
{
    bodies->world = new_simd_world(simd);
    for (int i = 0; i < ROW; i++) {
        bodies->poses[i] = bodies->previous[i] = random_pose(40);
        bodies->moves[i] = (epi_move){add_box(bodies->world, bodies->poses[i], 1, 1, 1), random_pose(40)};
    }
}

static void check_row(const row *bodies)
{
    epi_draw_pose halfway[ROW];
    ok(epi_read_poses(bodies->world, &(epi_frame){.alpha = 0.5f}, (epi_range){0, ROW}, halfway));
    validate(bodies->world);
    for (int i = 0; i < ROW; i++) {
        assert_near(halfway[i].position[0], (bodies->poses[i].position[0] + bodies->previous[i].position[0]) / 2, 1e-5);
        epi_body_state state;
        ok(epi_read_body(bodies->world, bodies->moves[i].body, &state, sizeof state));
        assert_memory_equal(&state.pose, &bodies->poses[i], sizeof state.pose);
        assert_memory_equal(&state.previous, &bodies->previous[i], sizeof state.pose);
    }
}

static epi_status spoil(epi_move *move, int way)
{
    const double bad_numbers[] = {NAN, -INFINITY, 2e12};
    if (way < 9)
        move->pose.position[way % 3] = bad_numbers[way / 3];
    else if (way < 13)
        move->pose.rotation[way - 9] = way % 2 ? NAN : 2;
    else if (way == 13)
        memset(move->pose.rotation, 0, sizeof move->pose.rotation);
    else if (way < 16)
        move->body = way == 14 ? NO_BODY : (epi_body){ROW, 1};
    else
        move->body.generation += (uint32_t)way - 15;
    return way < 14 ? EPI_BAD_NUMBER : EPI_STALE_ID;
}

TEST(every_instruction_set_refuses_whole_a_batch_with_one_bad_move)
{
    const epi_frame frame = {.alpha = 1};
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        row bodies;
        start_row(&bodies, simd);
        epi_clear_changes(bodies.world, &frame);
        for (int trial = 0; trial < SPOILINGS * ROW; trial++) {
            epi_move moves[ROW];
            memcpy(moves, bodies.moves, sizeof moves);
            epi_status expected = spoil(&moves[trial % ROW], trial / ROW);
            assert_int_equal(epi_move_bodies(bodies.world, moves, ROW), expected);
            assert_blamed(bodies.world, "moves", trial % ROW);
            check_row(&bodies);
        }
        ok(epi_move_bodies(bodies.world, &bodies.moves[ROW - 1], 1));
        epi_range changed = {0, 0};
        assert_true(epi_next_changed_poses(bodies.world, &frame, &changed));
        assert_true(changed.first == ROW - 1 && changed.count == 1);
        epi_destroy_world(bodies.world);
    }
}

TEST(every_instruction_set_keeps_the_poses_of_bodies_that_sat_out_steps_through_a_refusal_and_a_rollback)
{
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        row bodies;
        start_row(&bodies, simd);
        epi_snapshot *snapshot = NULL;
        for (int steps = 1; steps <= 4; steps++) {
            for (int i = 0; i < steps; i++)
                ok(epi_begin_step(bodies.world, 0.1f));
            memcpy(bodies.previous, bodies.poses, sizeof bodies.poses);
            ok(epi_take_snapshot(bodies.world, &snapshot));
            for (int i = 0; i < ROW; i++)
                bodies.moves[i].pose = random_pose(40);
            epi_move spoilt[ROW];
            memcpy(spoilt, bodies.moves, sizeof spoilt);
            const epi_status expected = spoil(&spoilt[ROW - 1], 0);
            assert_int_equal(epi_move_bodies(bodies.world, spoilt, ROW), expected);
            check_row(&bodies);

            ok(epi_move_bodies(bodies.world, bodies.moves, ROW));
            ok(epi_restore_snapshot(bodies.world, snapshot));
            check_row(&bodies);

            ok(epi_move_bodies(bodies.world, bodies.moves, ROW));
            for (int i = 0; i < ROW; i++)
                bodies.poses[i] = bodies.moves[i].pose;
            check_row(&bodies);
        }
        epi_destroy_snapshot(snapshot);
        epi_destroy_world(bodies.world);
    }
}

TEST(every_instruction_set_refuses_a_row_of_destroyed_bodies_whatever_their_generation)
{
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        row bodies;
        start_row(&bodies, simd);
        ok(epi_break_body(bodies.world, bodies.moves[5].body, NULL, 0));
        assert_int_equal(epi_move_bodies(bodies.world, bodies.moves, ROW), EPI_STALE_ID);
        bodies.moves[5].body.generation++;
        assert_int_equal(epi_move_bodies(bodies.world, bodies.moves, ROW), EPI_STALE_ID);
        epi_destroy_world(bodies.world);
    }
}

TEST(every_instruction_set_refuses_a_row_of_ids_whose_indices_wrap_around)
{
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        row bodies;
        start_row(&bodies, simd);
        epi_move moves[ROW];
        for (uint32_t i = 0; i < ROW; i++)
            moves[i] = (epi_move){{i - 1, 1}, bodies.moves[i].pose};
        assert_int_equal(epi_move_bodies(bodies.world, moves, ROW), EPI_STALE_ID);
        assert_blamed(bodies.world, "moves", 0);
        check_row(&bodies);
        epi_destroy_world(bodies.world);
    }
}

// Half of the reports name all bodies in their order. The others skip, repeat and swap some.
static void report_some(row *bodies, bool is_tidy)
{
    epi_move moves[ROW];
    uint32_t first = is_tidy ? 0 : random_below(8), count = ROW - first;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t which = is_tidy || random_below(20) ? first + i : random_below(ROW);
        bodies->poses[which] = random_pose(40);
        moves[i] = (epi_move){bodies->moves[which].body, bodies->poses[which]};
    }
    ok(epi_move_bodies(bodies->world, moves, count));
}

TEST(every_instruction_set_keeps_the_last_pose_of_a_step_and_the_one_before_that_step)
{
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        for (int trial = 0; trial < 100; trial++) {
            row bodies;
            start_row(&bodies, simd);
            if (trial % 2) // the count of steps starts again on the way
                bodies.world->state.step = LAST_STEP - random_below(6);
            for (int step = 0; step < 6; step++) {
                ok(epi_begin_step(bodies.world, 0.1f));
                memcpy(bodies.previous, bodies.poses, sizeof bodies.poses);
                for (uint32_t reports = random_below(3); reports > 0; reports--)
                    report_some(&bodies, random_below(2));
                check_row(&bodies);
            }
            epi_destroy_world(bodies.world);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sse2_draws_what_the_reference_draws),
        cmocka_unit_test(avx2_draws_what_the_reference_draws),
        cmocka_unit_test(matrices_are_the_same_wherever_they_are_written),
        cmocka_unit_test(every_instruction_set_refuses_whole_a_batch_with_one_bad_move),
        cmocka_unit_test(
            every_instruction_set_keeps_the_poses_of_bodies_that_sat_out_steps_through_a_refusal_and_a_rollback),
        cmocka_unit_test(every_instruction_set_refuses_a_row_of_destroyed_bodies_whatever_their_generation),
        cmocka_unit_test(every_instruction_set_refuses_a_row_of_ids_whose_indices_wrap_around),
        cmocka_unit_test(every_instruction_set_keeps_the_last_pose_of_a_step_and_the_one_before_that_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
