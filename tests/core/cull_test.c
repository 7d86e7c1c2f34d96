// Culling, levels of detail and thinning.
#include "fixture.h"

TEST(decor_is_visible_in_the_first_frame_after_its_body_moved_100_metres)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_body early = add_box(world, pose_xyz(0, 0, -5), 1, 1, 1), bare = add_box(world, pose_xyz(0, 0, -5), 1, 1, 1);
    epi_decor first = add_decor(world, kind, early, 0, 1, -5);
    epi_view here = camera_view(0, 0, 0, 50), there = camera_view(100, 0, 0, 50);
    assert_true(is_drawn(world, &here, first));

    epi_decor second = add_decor(world, kind, bare, 0, 1, -5);
    move_body(world, early, pose_xyz(100, 0, -5));
    move_body(world, bare, pose_xyz(100, 0, -5));
    assert_true(is_drawn(world, &there, first) && is_drawn(world, &there, second));
    assert_false(is_drawn(world, &here, first) || is_drawn(world, &here, second));
    epi_destroy_world(world);
}

// A reed 2 m high at scale 1, `outside` metres from a view's edge.
static bool is_reed_drawn(float scale, float outside, float bend)
{
    epi_world *world = new_world();
    epi_kind_desc reed = EPI_KIND_DEFAULTS;
    reed.bounds.max[1] = 2;
    reed.sway = 1;
    epi_decor_desc desc = decor_desc(add_kind(world, reed), NO_BODY, -outside, 0, 0);
    desc.transform.basis[4] = scale;
    epi_decor decor;
    ok(epi_add_decor(world, &desc, 1, &decor));
    epi_view view = EPI_VIEW_DEFAULTS;
    view.plane_count = 1;
    view.planes[0][0] = 1;
    view.bend = bend;
    bool drawn = is_drawn(world, &view, decor);
    epi_destroy_world(world);
    return drawn;
}

TEST(a_reed_that_wind_can_bend_into_view_is_drawn)
{
    assert_true(is_reed_drawn(1, 0.39f, 0.2f));
    assert_false(is_reed_drawn(1, 1.1f, 0.2f));
    assert_true(is_reed_drawn(3, 1.1f, 0.2f));
    assert_false(is_reed_drawn(3, 2.9f, 0.2f));
    assert_true(is_reed_drawn(3, 2.9f, 0.5f));
}

TEST(a_tree_behind_the_camera_is_in_the_lights_list_alone)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor behind = add_decor(world, kind, NO_BODY, 0, 0, 10), ahead = add_decor(world, kind, NO_BODY, 0, 0, -10);
    epi_view camera = camera_view(0, 1, 0, 50), light = EPI_VIEW_DEFAULTS;
    epi_set_view_planes(&light, (float[16]){[0] = 0.05f, [5] = 0.05f, [10] = -0.02f, [14] = 0.5f, [15] = 1}, 0);
    spans before = cull(world, &camera);
    assert_true(is_drawn(world, &light, behind) && is_drawn(world, &light, ahead));
    assert_true(!is_drawn(world, &camera, behind) && is_drawn(world, &camera, ahead));
    spans after = cull(world, &camera);
    assert_int_equal(before.count, after.count);
    assert_memory_equal(before.at, after.at, after.count * sizeof *after.at);
    free(before.at);
    free(after.at);
    epi_destroy_world(world);
}

// For a camera_view at (0, 2, 0).
static bool is_in_view(point p, double far_distance)
{
    double half_width = -p.v[2] / sqrt(3);
    return -p.v[2] > 0.1 && -p.v[2] < far_distance && fabs(p.v[0]) < half_width && fabs(p.v[1] - 2) < half_width;
}

static void check_lawn(const epi_world *world, const epi_decor *tufts, size_t count)
{
    epi_view view = camera_view(0, 2, 0, 90);
    view.parts = 3;
    int *times_drawn = allocate(stats_of(world).decor, sizeof *times_drawn);
    size_t kept = 0, in_view = 0;
    for (view.part = 0; view.part < view.parts; view.part++) {
        spans seen = cull(world, &view);
        for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
            for (uint32_t i = 0; i < span->count; i++)
                times_drawn[epi_record_decor(world, span->first + i).index]++;
        }
        kept += seen.records;
        free(seen.at);
    }
    for (size_t i = 0; i < count; i++) {
        bool must = is_in_view(placement_now(world, tufts[i]).corners[0], 90);
        assert_in_range(times_drawn[tufts[i].index], must, 1);
        in_view += must;
    }
    assert_in_range(kept, in_view, in_view * 3 / 2);
    assert_true(in_view > count / 20);
    free(times_drawn);
}

TEST(a_lawn_is_culled_in_parts_whether_static_on_one_body_or_added_singly)
{
    enum { TUFTS = 100000 };
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts);
    for (int way = 0; way < 3; way++) {
        epi_world *world = new_world();
        epi_kind kind = add_kind(world, tuft_desc());
        epi_body body = way == 0 ? NO_BODY : add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
        for (size_t added = 0, step = way == 2 ? 1 : TUFTS; added < TUFTS; added += step)
            add_lawn(world, kind, body, step, 100, tufts + added);
        if (way > 0)
            move_body(world, body, (epi_pose){{3, 0, -7}, {0, 0.6f, 0, 0.8f}});
        check_lawn(world, tufts, TUFTS);
        epi_destroy_world(world);
    }
    free(tufts);
}

// Its tufts are points, so each is in view or not. Those within a hair of a limit may go either way.
TEST(a_strict_view_keeps_only_the_tufts_of_a_lawn_that_are_seen)
{
    enum { TUFTS = 40000 };
    epi_world *world = new_world();
    epi_kind_desc tuft = EPI_KIND_DEFAULTS;
    tuft.view_distance = 60;
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts);
    add_lawn(world, add_kind(world, tuft), NO_BODY, TUFTS, 100, tufts);
    size_t seen = 0;
    for (int i = 0; i < TUFTS; i++) {
        const point at = placement_now(world, tufts[i]).corners[0];
        const double distance = hypot(hypot(at.v[0], at.v[2]), at.v[1] - 2);
        seen += is_in_view(at, 90) && distance < record_for(world, tufts[i]).view_distance;
    }
    epi_view view = camera_view(0, 2, 0, 90);
    spans loose = cull(world, &view);
    view.is_strict = 1;
    spans strict = cull(world, &view);
    assert_in_range(strict.records, seen, seen + seen / 200);
    assert_true(seen > 500 && loose.records > seen + seen / 20);
    free(loose.at);
    free(strict.at);
    free(tufts);
    epi_destroy_world(world);
}

// Bodies a metre apart along x, each with a reed that leans 6 m either way in a bend of 3. A few are odd ones.
enum { POSTS = 1000, LEAPER = 300, TALL = 500, HIDDEN = 650, GONE = 800 };

static void plant_posts(epi_world *world, epi_decor reeds[POSTS])
{
    epi_kind_desc reed = EPI_KIND_DEFAULTS;
    reed.bounds.max[1] = 2;
    reed.sway = 1;
    epi_kind kind = add_kind(world, reed);
    for (int i = 0; i < POSTS; i++) {
        epi_decor_desc desc = decor_desc(kind, add_box(world, pose_xyz(i, 0, 0), 1, 1, 1), i, 0, 0);
        desc.transform.basis[4] = i == TALL ? 50 : 1;
        desc.hidden = i == HIDDEN;
        ok(epi_add_decor(world, &desc, 1, &reeds[i]));
    }
    ok(epi_remove_decor(world, &reeds[GONE], 1));
    for (int step = 0; step < 2; step++) {
        ok(epi_begin_step(world, 1));
        move_body(world, read_decor(world, reeds[LEAPER]).body, pose_xyz(step == 0 ? LEAPER - 200 : LEAPER, 0, 0));
    }
}

// The view holds all past `edge`, or with a `side` of -1 all before it.
static void check_posts(const epi_world *world, const epi_decor reeds[POSTS], float alpha, float edge, float side)
{
    epi_view view = EPI_VIEW_DEFAULTS;
    view.frame = (epi_frame){{7, 0, 0}, alpha};
    view.plane_count = 1;
    view.planes[0][0] = side;
    view.planes[0][3] = side * (7 - edge);
    view.bend = 3;
    int times_drawn[POSTS] = {0};
    spans seen = cull(world, &view);
    for (size_t i = 0; i < seen.count; i++)
        times_drawn[epi_record_decor(world, seen.at[i].first).index] += seen.at[i].count;
    for (int i = 0; i < POSTS; i++) {
        double x = i == LEAPER ? LEAPER - 200.0 * (1 - alpha) : i, lean = i == TALL ? 300 : 6;
        double depth = side * (x - edge) + lean;
        double slack = x > 50 ? 2 : 0; // far from the eye, a reed is judged by a sphere about its foot
        bool exists = i != HIDDEN && i != GONE;
        assert_in_range(times_drawn[reeds[i].index], exists && depth > 0, exists && depth > -slack);
    }
    free(seen.at);
}

TEST(rows_of_bodies_are_culled_tightly_with_every_instruction_set_though_some_leap_or_lean_far)
{
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        epi_world *world = new_simd_world(simd);
        epi_decor reeds[POSTS];
        plant_posts(world, reeds);
        for (int trial = 0; trial < 4 * 160; trial++) {
            int edge = trial / 4 * 7 - 50;
            check_posts(world, reeds, trial & 1 ? 1 : 0.25f, (float)edge + 0.5f, trial & 2 ? 1 : -1);
        }
        epi_destroy_world(world);
    }
}

// The sizes of a ball of radius 1 at 10 m and at 40 m.
static epi_kind add_detailed_kind(epi_world *world)
{
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.bounds = (epi_box){{0, -1, 0}, {0, 1, 0}};
    desc.lod_count = 3;
    desc.lod_sizes[0] = sqrtf(3) / 10;
    desc.lod_sizes[1] = sqrtf(3) / 40;
    return add_kind(world, desc);
}

TEST(scattered_trees_each_get_the_level_for_their_size_on_screen)
{
    epi_world *world = new_world();
    add_lawn(world, add_detailed_kind(world), NO_BODY, 60, 31, NULL);
    epi_view view = camera_view(0, 0, 25, 100);
    view.plane_count = 0;
    for (view.lod_bias = 0; view.lod_bias < 2; view.lod_bias++) {
        spans seen = cull(world, &view);
        assert_int_equal(seen.records, 60);
        for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
            for (uint32_t i = 0; i < span->count; i++) {
                point at = placement_now(world, epi_record_decor(world, span->first + i)).corners[0];
                double distance = point_distance(at, (point){{0, 0, 25}});
                assert_int_equal(span->lod, distance >= 40 ? 2 : (distance >= 10) + view.lod_bias);
            }
        }
        free(seen.at);
    }
    epi_destroy_world(world);
}

TEST(in_a_strict_view_each_tree_of_a_distant_copse_gets_the_level_for_its_own_size)
{
    enum { TREES = 20 };
    epi_world *world = new_world();
    const epi_kind kind = add_detailed_kind(world);
    const epi_body ground = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    for (int i = 0; i < TREES; i++) {
        epi_decor_desc desc = decor_desc(kind, ground, 0, 0, 0.2 * i - 2);
        desc.transform.basis[4] = i % 2 ? 1 : 0.5f;
        epi_decor tree;
        ok(epi_add_decor(world, &desc, 1, &tree));
    }
    for (int away = 4; away < 50; away++) {
        epi_view view = camera_view(0, 0, away + 0.1, 100);
        view.is_strict = 1;
        spans seen = cull(world, &view);
        assert_int_equal(seen.records, TREES);
        for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
            for (uint32_t i = 0; i < span->count; i++) {
                const epi_decor_desc tree = read_decor(world, epi_record_decor(world, span->first + i));
                const double radii = (away + 0.1 - tree.transform.position[2]) / tree.transform.basis[4];
                assert_int_equal(span->lod, (radii >= 10) + (radii >= 40));
            }
        }
        free(seen.at);
    }
    epi_destroy_world(world);
}

// A wall of `count` decor of many sizes, which reaches out of the view on both sides.
static void check_wall(epi_simd simd, size_t count, uint32_t bias)
{
    epi_world *world = new_simd_world(simd);
    const epi_kind kind = add_detailed_kind(world);
    const epi_body wall = add_box(world, pose_xyz(0, 0, -12), 1, 1, 1);
    epi_decor_desc descs[EPI_MAX_SPAN];
    epi_decor ids[EPI_MAX_SPAN];
    for (size_t i = 0; i < count; i++) {
        descs[i] = decor_desc(kind, wall, 24.0 * (double)i / (double)(count - 1) - 12, 0, -12);
        descs[i].space = EPI_SPACE_WORLD;
        descs[i].transform.basis[4] = 0.2f + 0.3f * (float)(i % 5);
    }
    ok(epi_add_decor(world, descs, count, ids));
    epi_view view = camera_view(0, 0, 0, 100);
    view.lod_fade = 0.3f;
    view.lod_bias = bias;
    spans seen = cull(world, &view);
    for (size_t i = 0; i < count; i++) {
        const double x = fabs(descs[i].transform.position[0]), radius = descs[i].transform.basis[4];
        const double radii = hypot(x, 12) / radius, end = radii < 10 ? 10 : 40, outside = x * sqrt(0.75) - 6;
        const uint32_t lod = radii >= 40 ? 2 : (radii >= 10) + bias;
        const double fade = lod < 2 ? fmax(256 * (radii / end - 0.7) / 0.3, 0) : 0;
        size_t times = 0;
        for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
            for (uint32_t record = span->first; record < span->first + span->count; record++) {
                if (!EPI_SAME(epi_record_decor(world, record), ids[i]))
                    continue;
                assert_int_equal(span->lod, lod + times++);
                assert_near(span->fade, fade, 1);
            }
        }
        assert_int_equal(times, outside > radius ? 0 : 1 + (fade >= 1));
    }
    free(seen.at);
    epi_destroy_world(world);
}

TEST(on_a_large_body_close_by_each_decor_is_cut_off_and_given_its_level_and_fade_by_itself)
{
    const size_t counts[] = {3, 8, 9, 16, 17, 63, 64};
    for (epi_simd simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2 && has_simd(simd); simd++) {
        for (size_t i = 0; i < 2 * COUNT(counts); i++)
            check_wall(simd, counts[i / 2], i % 2);
    }
}

TEST(between_two_levels_decor_comes_in_both_with_a_fade)
{
    epi_world *world = new_world();
    add_decor(world, add_detailed_kind(world), NO_BODY, 0, 0, -9.5);
    epi_view view = camera_view(0, 0, 0, 100);
    view.lod_fade = 0.2f;
    spans seen = cull(world, &view);
    require(seen.count == 2);
    assert_true(seen.at[0].lod == 0 && seen.at[1].lod == 1 && seen.at[1].flags == EPI_SPAN_FADING_IN);
    assert_near(seen.at[0].fade, 192, 1);
    assert_int_equal(seen.at[0].fade, seen.at[1].fade);
    free(seen.at);
    epi_destroy_world(world);
}

TEST(decor_thins_out_evenly_towards_its_view_distance)
{
    enum { TUFTS = 60000 };
    epi_world *world = new_world();
    epi_kind_desc desc = tuft_desc();
    desc.view_distance = 40;
    add_lawn(world, add_kind(world, desc), NO_BODY, TUFTS, 50, NULL);
    epi_view view = camera_view(0, 0.25, 0, 100);
    view.plane_count = 0;
    spans seen = cull(world, &view);
    bool *is_kept = allocate(TUFTS, sizeof *is_kept);
    for (const epi_span *span = seen.at; span < seen.at + seen.count; span++)
        memset(is_kept + span->first, true, span->count);

    // A record's own distance is fixed, so what is shown from afar is shown from nearer too.
    double shown[8] = {0}, all[8] = {0};
    for (uint32_t i = 0; i < TUFTS; i++) {
        epi_record record;
        ok(epi_read_records(world, (epi_range){i, 1}, &record));
        double distance = point_distance(placement_now(world, epi_record_decor(world, i)).corners[0], (point){{0}});
        assert_true(is_kept[i] || distance >= record.view_distance - 1e-3);
        all[(int)distance / 10]++;
        shown[(int)distance / 10] += distance < record.view_distance;
    }
    assert_near(shown[1] / all[1], 1, 0);
    assert_near(shown[2] / all[2], 0.75, 0.05);
    assert_near(shown[3] / all[3], 0.25, 0.05);
    assert_true(seen.records < 1.4 * (shown[0] + shown[1] + shown[2] + shown[3]));
    free(is_kept);
    free(seen.at);
    epi_destroy_world(world);
}

// Each tuft's own view distance, by its user value.
static void read_distances(const epi_world *world, float *distances)
{
    for (uint32_t i = 0; i < stats_of(world).records; i++) {
        epi_decor decor = epi_record_decor(world, i);
        epi_record record;
        ok(epi_read_records(world, (epi_range){i, 1}, &record));
        if (!EPI_IS_NULL(decor))
            distances[read_decor(world, decor).user] = record.view_distance;
    }
}

TEST(the_order_of_thinning_survives_edits_breaks_and_saves_and_ignores_the_phase)
{
    enum { TUFTS = 4000, SPARES = 500 };
    epi_world *world = new_world(), *loaded = new_world();
    epi_kind_desc desc = tuft_desc();
    desc.view_distance = 40;
    epi_kind kind = add_kind(world, desc);
    epi_body lawn = add_box(world, pose_xyz(0, 0, 0), 4, 0.1f, 4);
    const epi_body halves[] = {add_box(world, pose_xyz(-2, 0, 0), 2, 0.1f, 4),
                               add_box(world, pose_xyz(2, 0, 0), 2, 0.1f, 4)};
    static epi_decor tufts[TUFTS], spares[SPARES];
    static float before[TUFTS], after[TUFTS];
    static epi_decor_desc saved[TUFTS];
    add_lawn(world, kind, lawn, TUFTS, 4, tufts);
    read_distances(world, before);

    add_lawn(world, kind, lawn, SPARES, 4, spares);
    ok(epi_hide_decor(world, tufts, TUFTS / 3, true));
    ok(epi_break_body(world, lawn, halves, 2));
    ok(epi_remove_decor(world, spares, SPARES));
    ok(epi_detach(world, tufts + TUFTS / 2, TUFTS / 2));
    epi_trim(world);
    read_distances(world, after);
    assert_memory_equal(before, after, sizeof before);

    ok(epi_read_decor(world, tufts, TUFTS, EPI_SPACE_WORLD, saved, sizeof *saved));
    kind = add_kind(loaded, desc);
    int quadrants[4] = {0};
    for (int i = TUFTS; i-- > 0;) {
        saved[i].kind = kind;
        saved[i].body = NO_BODY;
        ok(epi_add_decor(loaded, &saved[i], 1, NULL));
        quadrants[(saved[i].phase < 0.5f) + 2 * (before[i] < 30)]++;
    }
    read_distances(loaded, after);
    assert_memory_equal(before, after, sizeof before);
    for (int i = 0; i < 4; i++)
        assert_in_range(quadrants[i], TUFTS / 4 - 120, TUFTS / 4 + 120);
    epi_destroy_world(world);
    epi_destroy_world(loaded);
}

TEST(mirrored_decor_is_flagged_and_a_projection_with_no_far_plane_works)
{
    epi_world *world = new_world();
    epi_decor_desc desc = decor_desc(add_kind(world, tuft_desc()), NO_BODY, 0, 0, -1e6);
    desc.transform.basis[0] = -1;
    ok(epi_add_decor(world, &desc, 1, NULL));
    add_decor(world, desc.kind, NO_BODY, 0, 0, 5);
    epi_view view = EPI_VIEW_DEFAULTS;
    epi_set_view_planes(&view, (float[16]){[0] = 1, [5] = 1, [11] = -1, [14] = 0.1f}, 0); // reversed depth
    spans seen = cull(world, &view);
    require(seen.count == 1);
    assert_int_equal(seen.at[0].flags, EPI_SPAN_MIRRORED);
    free(seen.at);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decor_is_visible_in_the_first_frame_after_its_body_moved_100_metres),
        cmocka_unit_test(a_reed_that_wind_can_bend_into_view_is_drawn),
        cmocka_unit_test(a_tree_behind_the_camera_is_in_the_lights_list_alone),
        cmocka_unit_test(a_lawn_is_culled_in_parts_whether_static_on_one_body_or_added_singly),
        cmocka_unit_test(a_strict_view_keeps_only_the_tufts_of_a_lawn_that_are_seen),
        cmocka_unit_test(rows_of_bodies_are_culled_tightly_with_every_instruction_set_though_some_leap_or_lean_far),
        cmocka_unit_test(scattered_trees_each_get_the_level_for_their_size_on_screen),
        cmocka_unit_test(in_a_strict_view_each_tree_of_a_distant_copse_gets_the_level_for_its_own_size),
        cmocka_unit_test(on_a_large_body_close_by_each_decor_is_cut_off_and_given_its_level_and_fade_by_itself),
        cmocka_unit_test(between_two_levels_decor_comes_in_both_with_a_fade),
        cmocka_unit_test(decor_thins_out_evenly_towards_its_view_distance),
        cmocka_unit_test(the_order_of_thinning_survives_edits_breaks_and_saves_and_ignores_the_phase),
        cmocka_unit_test(mirrored_decor_is_flagged_and_a_projection_with_no_far_plane_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
