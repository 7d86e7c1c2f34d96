// Chips, pivots, and pieces with no shape.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): how POSIX asks for fileno

#include "fixture.h"

#include <stdio.h>
#include <unistd.h>

enum { TUFTS = 100000 };

// A cliff whose top is the square of 100 m at y = 0, about to lose the last metre of its length.
typedef struct cliff {
    epi_world *world;
    epi_decor tufts[TUFTS];
    epi_body slab;
    epi_chip chip;
} cliff;

static cliff *new_cliff(void)
{
    cliff *c = allocate(1, sizeof *c);
    c->world = new_world();
    c->chip = EPI_CHIP_DEFAULTS;
    c->chip.body = add_box(c->world, pose_xyz(0, -1, 0), 50, 1, 50);
    c->chip.shape = add_box_shape(c->world, (float[]){-0.5f, 0, 0}, (float[]){49.5f, 1, 50});
    c->chip.center[0] = 49.5;
    c->chip.radius = 3;
    c->slab = add_box(c->world, pose_xyz(49.5, -1, 0), 0.5f, 1, 1);
    c->chip.pieces = &c->slab;
    c->chip.piece_count = 1;
    add_lawn(c->world, add_kind(c->world, tuft_desc()), c->chip.body, TUFTS, 50, c->tufts);
    return c;
}

static void free_cliff(cliff *c)
{
    validate(c->world);
    epi_destroy_world(c->world);
    free(c);
}

TEST(a_chip_takes_the_decor_on_it_and_touches_no_other)
{
    cliff *c = new_cliff();
    point *places = allocate(TUFTS, sizeof *places);
    for (int i = 0; i < TUFTS; i++)
        places[i] = placement_now(c->world, c->tufts[i]).corners[0];
    take_changes(c->world, (epi_frame){.alpha = 1});
    ok(epi_chip_bodies(c->world, &c->chip, 1));

    size_t carried = 0, deleted = 0, events;
    for (int i = 0; i < TUFTS; i++) {
        double to_body = fmax(places[i].v[0] - 49, 0);
        double to_slab = hypot(fmax(49 - places[i].v[0], 0), fmax(fabs(places[i].v[2]) - 1, 0));
        bool is_near = point_distance(places[i], point_of(c->chip.center)) <= 3.25;
        bool is_deleted = is_near && fmin(to_body, to_slab) > 0.25,
             is_carried = is_near && !is_deleted && to_slab < to_body;
        assert_int_equal(epi_has_decor(c->world, c->tufts[i]), !is_deleted);
        if (!is_deleted)
            assert_same(read_decor(c->world, c->tufts[i]).body, is_carried ? c->slab : c->chip.body);
        carried += is_carried;
        deleted += is_deleted;
    }
    epi_events(c->world, &events);
    assert_true(carried > 10 && deleted > 10 && events == carried + deleted);
    assert_in_range(take_changes(c->world, (epi_frame){.alpha = 1}).records, carried, 5 * events);

    epi_gap gap;
    ok(epi_measure_gap(c->world, c->chip.body, (double[]){50, 0, 0}, &gap));
    assert_near(gap.distance, 1, 1e-6);
    free(places);
    free_cliff(c);
}

TEST(a_chip_that_runs_out_of_events_changes_nothing)
{
    cliff *c = new_cliff();
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.decor = TUFTS;
    capacity.events = 30;
    capacity.fixed = true;
    ok(epi_reserve(c->world, &capacity));
    assert_full(c->world, epi_chip_bodies(c->world, &c->chip, 1), "events");
    epi_body_state body;
    epi_gap gap;
    ok(epi_read_body(c->world, c->chip.body, &body, sizeof body));
    ok(epi_measure_gap(c->world, c->chip.body, (double[]){50, 0, 0}, &gap));
    assert_true(body.decor_count == TUFTS && gap.distance == 0);
    free_cliff(c);
}

// How far from its pivot a tuft there is drawn, halfway through a step of a spin at 10 radians a second.
static double jump_of_spinning_piece(bool has_pivot)
{
    epi_world *world = new_world();
    epi_body piece = add_box(world, pose_xyz(-200, 0, 0), 1, 1, 1);
    epi_decor tuft = add_decor(world, add_kind(world, tuft_desc()), piece, 0, 0, 0);
    if (has_pivot)
        ok(epi_set_body_pivots(world, &piece, (float[]){200, 0, 0}, 1));
    const double angle = 10 / 60.0;
    ok(epi_begin_step(world, 1 / 60.0f));
    move_body(
        world, piece,
        (epi_pose){{-200 * cos(angle), -200 * sin(angle), 0}, {0, 0, (float)sin(angle / 2), (float)cos(angle / 2)}});

    const epi_frame frame = {.alpha = 0.5f};
    float matrix[12];
    matrix_for(world, &frame, tuft, matrix);
    assert_near(atan2f(matrix[1], matrix[0]), angle / 2, 1e-5);
    epi_draw_pose pose;
    epi_record record = record_for(world, tuft);
    ok(epi_read_poses(world, &frame, (epi_range){piece.index, 1}, &pose));
    point by_matrix = {{matrix[9], matrix[10], matrix[11]}};
    assert_near(point_distance(drawn_placement(&record, &pose, frame.origin).corners[0], by_matrix), 0, 1e-4);
    epi_destroy_world(world);
    return point_distance(by_matrix, (point){{0}});
}

TEST(a_piece_far_from_its_frame_turns_in_place_about_its_pivot)
{
    assert_near(jump_of_spinning_piece(true), 0, 1e-4);
    assert_near(jump_of_spinning_piece(false), 200 * (1 - cos(5 / 60.0)), 1e-3);
}

TEST(a_debug_build_warns_of_a_piece_with_no_shape)
{
#ifdef __wasm__
    skip(); // there is no file to catch stderr in
#else
    epi_world *world = new_world();
    epi_body whole = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), piece;
    epi_decor tuft = add_decor(world, add_kind(world, tuft_desc()), whole, 0, 1, 0);
    ok(epi_add_body(world, (epi_body_desc[]){EPI_BODY_DEFAULTS}, &piece));

    FILE *said = tmpfile();
    int usual = dup(STDERR_FILENO);
    require(said && usual >= 0);
    dup2(fileno(said), STDERR_FILENO);
    epi_status status = epi_break_body(world, whole, &piece, 1);
    fflush(stderr);
    dup2(usual, STDERR_FILENO);
    char line[200] = "";
    rewind(said);
    bool has_warned = fgets(line, sizeof line, said) && strstr(line, "has no shape");
#ifdef NDEBUG
    assert_false(has_warned);
#else
    assert_true(has_warned);
#endif
    assert_true(status == EPI_OK && !epi_has_decor(world, tuft));
    fclose(said);
    close(usual);
    epi_destroy_world(world);
#endif
}

TEST(where_two_chips_of_a_body_meet_decor_goes_to_the_piece_under_it_in_either_order)
{
    for (int first = 0; first < 2; first++) {
        epi_world *world = new_world();
        epi_kind kind = add_kind(world, tuft_desc());
        epi_body plank = add_box(world, pose_xyz(0, -0.5, 0), 5, 0.5f, 0.5f), blocks[2];
        for (int i = 0; i < 100; i++)
            add_decor(world, kind, plank, 0.1 * i - 4.95, 0, 0);
        epi_chip chips[2];
        for (int i = 0; i < 2; i++) {
            blocks[i] = add_box(world, pose_xyz(3.5 + i, -0.5, 0), 0.5f, 0.5f, 0.5f);
            chips[i ^ first] = (epi_chip){sizeof *chips, plank, .center = {3.5 + i, -0.5, 0}, 0.87f, &blocks[i], 1};
        }
        chips[0].shape = add_box_shape(world, (float[]){0, 0, 0}, (float[]){5, 0.5f, 0.5f});
        chips[1].shape = add_box_shape(world, (float[]){-1, 0, 0}, (float[]){4, 0.5f, 0.5f});
        ok(epi_chip_bodies(world, chips, 2));
        assert_int_equal(epi_list_decor(world, plank, NULL, 0), 80);
        assert_int_equal(epi_list_decor(world, blocks[0], NULL, 0), 10);
        assert_int_equal(epi_list_decor(world, blocks[1], NULL, 0), 10);
        epi_destroy_world(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chip_takes_the_decor_on_it_and_touches_no_other),
        cmocka_unit_test(a_chip_that_runs_out_of_events_changes_nothing),
        cmocka_unit_test(a_piece_far_from_its_frame_turns_in_place_about_its_pivot),
        cmocka_unit_test(a_debug_build_warns_of_a_piece_with_no_shape),
        cmocka_unit_test(where_two_chips_of_a_body_meet_decor_goes_to_the_piece_under_it_in_either_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
