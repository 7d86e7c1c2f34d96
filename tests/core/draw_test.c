// What a host's own renderer gets from the core: batches, instances, sway and motion vectors.
#include "fixture.h"

#include <epiphyte/draw.h>

static bool is_in_batch(const epi_span *span, const epi_batch *batch)
{
    return span->kind == batch->kind && span->lod == batch->lod &&
           (span->flags & EPI_SPAN_MIRRORED) == (unsigned)batch->mirrored;
}

static int64_t order_of(const epi_batch *batch)
{
    return 100 * (int64_t)batch->kind + 10 * batch->lod + batch->mirrored;
}

// Span i starts at record 64 * i, so each can be told from the others after sorting.
static void check_batches(size_t count, uint32_t kinds)
{
    epi_span *given = allocate(count, sizeof *given), *sorted = allocate(count, sizeof *sorted);
    size_t total = 0, counted, first_span = 0, first_instance = 0;
    for (size_t i = 0; i < count; i++) {
        given[i] = (epi_span){.first = 64 * (uint32_t)i, .pose = random_below(1 << 24), .kind = random_below(kinds)};
        given[i].count = (uint8_t)(1 + random_below(EPI_MAX_SPAN));
        given[i].lod = (uint8_t)random_below(EPI_MAX_LODS);
        given[i].fade = random_below(50) ? 0 : (uint8_t)(1 + random_below(255));
        given[i].flags = (uint8_t)random_below(given[i].fade ? 4 : 2);
        total += given[i].count;
        sorted[i] = given[i];
    }
    epi_batch *batches = allocate(count, sizeof *batches);
    const size_t batch_count = epi_batch_spans(sorted, count, batches, count, &counted);
    assert_int_equal(counted, total);
    assert_int_equal(epi_batch_spans(sorted, count, NULL, 0, NULL), batch_count);
    epi_draw_instance *instances = allocate(total, sizeof *instances);
    ok(epi_read_instances(sorted, count, instances));

    for (const epi_batch *batch = batches; batch != batches + batch_count; batch++) {
        assert_true(batch == batches || order_of(batch - 1) < order_of(batch));
        assert_true(batch->spans.first == first_span && batch->instances.first == first_instance);
        bool fades = false;
        for (uint32_t s = 0; s < batch->spans.count; s++) {
            const epi_span *span = &sorted[first_span++];
            assert_true(is_in_batch(span, batch));
            assert_memory_equal(span, &given[span->first / 64], sizeof *span);
            given[span->first / 64].count = 0; // so that a second copy would fail
            fades |= span->fade > 0;
            for (uint32_t k = 0; k < span->count; k++) {
                const epi_draw_instance it = instances[first_instance++];
                assert_true(it.record == span->first + k && (it.pose_and_fade & 0xffffff) == span->pose);
                assert_int_equal(it.pose_and_fade >> 24 & 1, span->flags >> 1);
                assert_int_equal(it.pose_and_fade >> 25, span->fade / 2);
            }
        }
        assert_true(batch->fades == fades && batch->instances.first + batch->instances.count == first_instance);
    }
    assert_int_equal(first_span, count);
    free(given);
    free(sorted);
    free(batches);
    free(instances);
}

TEST(every_span_is_in_the_one_batch_of_its_mesh_and_every_record_is_an_instance)
{
    seed_random(18);
    const size_t counts[] = {0, 1, 24, 25, 300, 20000};
    const uint32_t kinds[] = {1, 3, 17, 5000, INT32_MAX};
    for (size_t c = 0; c < COUNT(counts); c++)
        for (size_t k = 0; k < COUNT(kinds); k++)
            check_batches(counts[c], kinds[k]);

    epi_draw_instance untouched = {7, 7};
    const epi_span two[2] = {{.count = 1}, {.pose = 1 << 24, .count = 1}};
    assert_int_equal(epi_read_instances(two, 2, &untouched), EPI_BAD_NUMBER);
    assert_int_equal(untouched.record, 7);
}

TEST(sway_needs_only_the_core_and_forgets_the_jolt_of_a_body_that_is_gone)
{
    epi_world *world = new_world();
    const epi_jolt jolt = {add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), {5, 0, 0}, 0.1f};
    epi_sway_desc desc = EPI_SWAY_DEFAULTS;
    epi_sway breeze, shaken, later;
    ok(epi_read_sway(world, &desc, &breeze));
    desc.jolts = &jolt;
    desc.jolt_count = 1;
    ok(epi_read_sway(world, &desc, &shaken));
    assert_true(breeze.bend > 0 && shaken.bend > breeze.bend);
    ok(epi_remove_bodies(world, &jolt.body, 1));
    ok(epi_read_sway(world, &desc, &later));
    assert_memory_equal(&later, &breeze, sizeof later); // NOLINT(bugprone-suspicious-memory-comparison): to the bit

    desc.wind.direction[0] = NAN;
    ok(epi_read_sway(world, &desc, &later));
    assert_true(later.bend == 0);
    desc.pusher_count = 1;
    assert_int_equal(epi_read_sway(world, &desc, &later), EPI_BAD_ARGUMENT);
    assert_int_equal(epi_read_sway(world, &(epi_sway_desc){0}, &later), EPI_BAD_ARGUMENT);
    epi_destroy_world(world);
}

// A body at 6 m/s that turns at 1.2 rad/s about its pivot, after so many steps of a 60th of a second.
static epi_pose rolling_pose(double steps)
{
    const double angle = 0.02 * steps;
    return (epi_pose){{0.1 * steps - 3 * cos(angle), -3 * sin(angle), 0},
                      {0, 0, (float)sin(angle / 2), (float)cos(angle / 2)}};
}

TEST(the_frame_before_is_found_by_an_earlier_alpha_though_steps_ran_between)
{
    for (int simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd((epi_simd)simd); simd++) {
        epi_world *world = new_simd_world((epi_simd)simd);
        epi_body body = add_box(world, rolling_pose(0), 1, 1, 1);
        ok(epi_set_body_pivots(world, &body, (const float[]){3, 0, 0}, 1));
        epi_decor decor = add_decor(world, add_kind(world, tuft_desc()), body, 0, 1, 0);
        for (int step = 1; step <= 5; step++) {
            ok(epi_begin_step(world, 1 / 60.0f));
            move_body(world, body, rolling_pose(step));
        }
        // This frame is 4.3 steps in, and the one before was 2.5 steps earlier.
        epi_frame earlier = {.alpha = 0.3f - 2.5f};
        const epi_pose then = rolling_pose(1.8);
        const point expected = pose_point(&then, (point){{3, 1, 0}});

        float matrix[12];
        matrix_for(world, &earlier, decor, matrix);
        assert_near(point_distance((point){{matrix[9], matrix[10], matrix[11]}}, expected), 0, 1e-3);
        const epi_record record = record_for(world, decor);
        epi_draw_pose pose;
        ok(epi_read_poses(world, &earlier, (epi_range){body.index, 1}, &pose));
        assert_near(point_distance(drawn_placement(&record, &pose, earlier.origin).corners[0], expected), 0, 1e-3);

        earlier.alpha = 2 * EPI_MIN_ALPHA;
        assert_int_equal(epi_read_poses(world, &earlier, (epi_range){body.index, 1}, &pose), EPI_BAD_NUMBER);
        epi_destroy_world(world);
    }
}

TEST(a_turn_is_carried_backwards_alike_whatever_the_lengths_of_its_rotations)
{
    const epi_frame earliest = {.alpha = EPI_MIN_ALPHA};
    const float lengths[] = {0.91f, 1, 1.0625f};
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
            const float length = lengths[i / 2], angle = i % 2 ? 0.002f : 0;
            epi_world *world = new_simd_world(simd);
            epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
            epi_decor decor = add_decor(world, add_kind(world, tuft_desc()), body, 1, 0, 0);
            ok(epi_begin_step(world, 0.1f));
            move_body(world, body, (epi_pose){{0}, {0, 0, length * sinf(angle / 2), length * cosf(angle / 2)}});
            float matrix[12];
            matrix_for(world, &earliest, decor, matrix);
            assert_near(matrix[10], sinf(EPI_MIN_ALPHA * angle), 1e-4);
            epi_draw_pose pose;
            ok(epi_read_poses(world, &earliest, (epi_range){body.index, 1}, &pose));
            assert_near(pose.rotation[2], sinf(EPI_MIN_ALPHA * angle / 2), 1e-4);
            epi_destroy_world(world);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_span_is_in_the_one_batch_of_its_mesh_and_every_record_is_an_instance),
        cmocka_unit_test(sway_needs_only_the_core_and_forgets_the_jolt_of_a_body_that_is_gone),
        cmocka_unit_test(the_frame_before_is_found_by_an_earlier_alpha_though_steps_ran_between),
        cmocka_unit_test(a_turn_is_carried_backwards_alike_whatever_the_lengths_of_its_rotations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
