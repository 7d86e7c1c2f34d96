// Growing cover around viewers, and drawing it.
#include "meadow.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#elif !defined(__wasm__)
#include <pthread.h>
#endif

typedef struct half_of_jobs {
    void (*job)(void *context, size_t index);
    void *context;
    size_t first, count;
} half_of_jobs;

static void *run_half(void *argument)
{
    const half_of_jobs *half = argument;
    for (size_t i = half->first; i < half->count; i += 2)
        half->job(half->context, i);
    return NULL;
}

#ifdef _WIN32
static DWORD WINAPI run_half_on_windows(void *argument)
{
    return run_half(argument) != NULL;
}
#endif

static void run_on_two_threads(void *user, size_t count, void (*job)(void *context, size_t index), void *context)
{
    half_of_jobs halves[2] = {{job, context, 0, count}, {job, context, 1, count}};
#ifdef _WIN32
    HANDLE other = CreateThread(NULL, 0, run_half_on_windows, &halves[1], 0, NULL);
    run_half(&halves[0]);
    require(other && WaitForSingleObject(other, INFINITE) == WAIT_OBJECT_0 && CloseHandle(other));
#elif defined(__wasm__) // no threads, but the jobs still run out of order
    run_half(&halves[1]);
    run_half(&halves[0]);
#else
    pthread_t other;
    require(pthread_create(&other, NULL, run_half, &halves[1]) == 0);
    run_half(&halves[0]);
    pthread_join(other, NULL);
#endif
    *(size_t *)user += count;
}

// Three kinds on steep hills, with all that a rule can vary.
static meadow *new_mixed_meadow(epi_world *world)
{
    meadow *field = new_meadow(world, 4);
    epi_cover_desc *desc = &field->desc;
    for (desc->kind_count = 1; desc->kind_count < 3; desc->kind_count++) {
        epi_kind_desc flower = tuft_desc();
        flower.view_distance = 9.0f * (float)desc->kind_count;
        flower.lod_count = 2;
        flower.lod_sizes[0] = 0.05f;
        desc->kinds[desc->kind_count] = add_kind(world, flower);
    }
    desc->scale[1] = 2;
    desc->slope[1] = 35;
    desc->align = desc->clumping = 0.5f;
    desc->tints[0][0] = 0;
    add_cover(world, desc);
    return field;
}

TEST(the_same_plants_grow_for_any_path_budget_threads_and_instruction_set)
{
    uint64_t first = 0;
    size_t jobs = 0, count = 0;
    for (uint32_t trial = 0; trial < 12; trial++) {
        const epi_simd simd = (epi_simd)(trial % 3);
        if (!has_simd(simd))
            continue;
        meadow *field = new_mixed_meadow(new_simd_world(simd));
        epi_growth growth = EPI_GROWTH_DEFAULTS;
        growth.run_jobs = trial % 2 ? run_on_two_threads : NULL;
        growth.user = &jobs;
        float grown_to = 0;
        for (uint32_t step = 0; step < 10 * trial || grown_to < INFINITY; step++) {
            double viewers[2][3] = {{0, 0, 0}, {random_between(-70, 70), 0, random_between(-70, 70)}};
            const bool wanders = step + 1 < 10 * trial;
            growth.viewers = viewers[wanders && trial % 4];
            growth.viewer_count = wanders && trial % 4 == 0 ? 2 : 1;
            growth.budget = 1 + random_below(trial * 2000 + 300);
            ok(epi_grow_cover(field->world, &growth, &grown_to));
            grown_to = wanders ? 0 : grown_to;
        }
        const uint64_t digest = digest_of_drawn(field->world, 0, 0, 19, &count);
        first = trial == 0 ? digest : first;
        assert_true(digest == first);
        free_meadow(field);
    }
    assert_true(count > 10000 && jobs > 1000);
}

// A level's cover, and saved bytes, are only good while this holds.
TEST(plants_are_where_they_were_in_earlier_releases)
{
    epi_world *world = new_world();
    epi_cover_desc desc = cover_desc(world, add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), 20);
    desc.seed = 7;
    desc.scale[1] = 2;
    desc.align = desc.clumping = 0.5f;
    add_cover(world, &desc);
    assert_int_equal(digest_of_plants(world, 9), 0x1a5f66ca16475edd);
    epi_destroy_world(world);
}

TEST(plants_grow_nearest_first_and_within_the_budget)
{
    meadow *field = new_meadow(new_world(), 0);
    add_cover(field->world, &field->desc);
    int calls = 0;
    for (float grown_to = 0; grown_to < INFINITY; calls++) {
        const uint32_t before = stats_of(field->world).plants;
        const float reached = grow_at(field->world, 5, 0, 5, 2000);
        assert_true(reached >= grown_to && stats_of(field->world).plants - before <= 2000);
        grown_to = reached;
        size_t within, beyond;
        digest_of_drawn(field->world, 5, 5, fminf(grown_to, 24), &within);
        digest_of_drawn(field->world, 5, 5, fminf(grown_to, 24) + 5, &beyond);
        assert_int_equal(within, count_plants(field->world, 5, 0, 5, fminf(grown_to, 24)));
        assert_int_equal(beyond, stats_of(field->world).plants);
    }
    assert_in_range(calls, 15, 30);
    grow_at(field->world, 500, 0, 0, 0);
    assert_int_equal(stats_of(field->world).plants, 0);
    free_meadow(field);
}

// Keeps a renderer's copy of the records by the changed ranges, and returns how many those held.
static size_t upload_records(epi_world *world, epi_record *copy, uint32_t capacity)
{
    require(stats_of(world).records <= capacity);
    size_t uploaded = 0;
    for (epi_range range = {0, 0}; epi_next_changed_records(world, &range); uploaded += range.count)
        ok(epi_read_records(world, range, copy + range.first));
    epi_clear_changes(world, &(epi_frame){.alpha = 1});
    return uploaded;
}

static bool is_in_view(const epi_view *view, const epi_record *record, const epi_draw_pose *pose)
{
    const placement drawn = drawn_placement(record, pose, (double[]){0, 0, 0});
    const point middle = placement_point(&drawn, (point){{0, 0.25, 0}});
    bool is_inside =
        point_distance(middle, (point){{view->eye[0], view->eye[1], view->eye[2]}}) < record->view_distance;
    for (const float(*plane)[4] = view->planes; plane < view->planes + view->plane_count; plane++)
        is_inside = is_inside &&
                    (*plane)[0] * middle.v[0] + (*plane)[1] * middle.v[1] + (*plane)[2] * middle.v[2] + (*plane)[3] > 0;
    return is_inside;
}

// Gives how many plants are in view, and how many are listed.
static void check_cull(const epi_world *world, epi_view view, const epi_record *copy, size_t sums[2])
{
    const uint32_t records = stats_of(world).records;
    uint8_t *listed = allocate(records, 1);
    for (view.part = 0; view.part < view.parts; view.part++) {
        spans seen = cull(world, &view);
        for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
            epi_record fresh[EPI_MAX_SPAN];
            uint32_t pose;
            require(span->count > 0 && span->count <= EPI_MAX_SPAN);
            ok(epi_read_records(world, (epi_range){span->first, span->count}, fresh));
            ok(epi_read_record_poses(world, (epi_range){span->first, 1}, &pose));
            assert_memory_equal(fresh, copy + span->first, span->count * sizeof *fresh);
            assert_int_equal(pose, span->pose);
            for (uint32_t i = 0; i < span->count; i++)
                listed[span->first + i]++;
        }
        free(seen.at);
    }
    epi_draw_pose pose;
    ok(epi_read_poses(world, &view.frame, (epi_range){0, 1}, &pose));
    for (uint32_t i = 0; i < records; i++) {
        epi_record record;
        ok(epi_read_records(world, (epi_range){i, 1}, &record));
        const bool must = record.view_distance > 0 && is_in_view(&view, &record, &pose);
        assert_in_range(listed[i], must, 1);
        sums[0] += must;
        sums[1] += listed[i];
    }
    free(listed);
}

TEST(a_renderer_draws_all_in_view_from_changed_ranges_while_the_ground_moves_and_decor_is_added)
{
    enum { MOST_RECORDS = 200000 };
    meadow *field = new_mixed_meadow(new_world());
    epi_world *world = field->world;
    epi_record *copy = allocate(MOST_RECORDS, sizeof *copy);
    const epi_kind stone = add_kind(world, tuft_desc());
    size_t sums[2] = {0, 0};
    for (int frame = 0; frame < 30; frame++) {
        ok(epi_begin_step(world, 1));
        const float turn = (float)frame / 100;
        move_body(world, field->desc.body, (epi_pose){{frame, 0, 0}, {0, sinf(turn), 0, cosf(turn)}});
        add_lawn(world, stone, NO_BODY, 1500, 50, NULL);
        if (frame == 20) {
            epi_kind_desc kind;
            ok(epi_read_kind(world, field->desc.kinds[0], &kind, sizeof kind));
            kind.view_distance = 25;
            ok(epi_update_kinds(world, field->desc.kinds, &kind, 1));
        }
        epi_view view = camera_view(0, 3, frame, 100);
        view.parts = 1 + (uint32_t)frame % 3;
        view.frame.alpha = 0.5f;
        grow_at(world, 0, 5, frame, UINT32_MAX);
        upload_records(world, copy, MOST_RECORDS);
        check_cull(world, view, copy, sums);
    }
    assert_in_range(sums[0], 10000, sums[1]);
    free(copy);
    free_meadow(field);
}

TEST(a_span_of_plants_gives_the_matrices_that_a_query_does)
{
    meadow *field = new_mixed_meadow(new_world());
    move_body(field->world, field->desc.body, random_pose(1));
    grow_at(field->world, 0, 0, 0, UINT32_MAX);
    spans seen = cull(field->world, (epi_view[]){EPI_VIEW_DEFAULTS});
    require(seen.count > 100);
    for (size_t i = 0; i < seen.count; i += 9) {
        float matrices[EPI_MAX_SPAN][12];
        ok(epi_read_matrices(field->world, &(epi_frame){.alpha = 1}, &seen.at[i], 1, *matrices));
        const float *last = matrices[seen.at[i].count - 1];
        plants found = find_plants(field->world, last[9], last[10], last[11], 1e-4f);
        require(found.count == 1 && found.at->kind.index == seen.at[i].kind);
        for (size_t k = 0; k < 9; k++)
            assert_near(last[k], found.at->transform.basis[k], 1e-5);
        assert_true(EPI_IS_NULL(epi_record_decor(field->world, seen.at[i].first)));
        free(found.at);
    }
    free(seen.at);
    free_meadow(field);
}

static void reserve_plants(epi_world *world, uint32_t count)
{
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.kinds = capacity.shapes = capacity.bodies = capacity.covers = capacity.cells = 4;
    capacity.plants = count;
    capacity.fixed = true;
    ok(epi_reserve(world, &capacity));
}

TEST(travel_in_fixed_memory_uploads_only_what_is_new_and_never_falls_behind)
{
    epi_world *world = new_world();
    reserve_plants(world, 42000);
    meadow *field = new_meadow(world, 2);
    add_cover(world, &field->desc);
    const size_t bytes = stats_of(world).bytes;
    grow_at(world, 30, 0, 0, UINT32_MAX);
    take_changes(world, (epi_frame){.alpha = 1});
    for (int frame = 0; frame < 1500; frame++) {
        assert_true(grow_at(world, 30 * cos(frame / 60.0), 0, 30 * sin(frame / 60.0), 2000) > 21);
        assert_in_range(take_changes(world, (epi_frame){.alpha = 1}).records, 0, 2300);
    }
    assert_int_equal(stats_of(world).bytes, bytes);
    free_meadow(field);
}

TEST(with_too_little_memory_the_nearest_plants_have_it_and_then_nothing_changes)
{
    epi_world *world = new_world();
    reserve_plants(world, 8000);
    meadow *field = new_meadow(world, 0);
    add_cover(world, &field->desc);
    for (int x = 0; x < 40; x += 2) {
        grow_at(world, x, 0, 0, UINT32_MAX);
        const float grown_to = grow_at(world, x, 0, 0, UINT32_MAX);
        assert_near(grown_to, 11, 2);
        size_t count;
        digest_of_drawn(world, x, 0, grown_to - 0.01f, &count);
        assert_int_equal(count, count_plants(world, x, 0, 0, grown_to - 0.01f));
    }
    for (int i = 0; i < 4; i++)
        grow_at(world, 38, 0, 0, UINT32_MAX);
    take_changes(world, (epi_frame){.alpha = 1});
    grow_at(world, 38, 0, 0, UINT32_MAX);
    assert_int_equal(take_changes(world, (epi_frame){.alpha = 1}).records, 0);
    free_meadow(field);
}

TEST(a_trim_after_the_cover_has_gone_gives_its_memory_back)
{
    meadow *field = new_meadow(new_world(), 0);
    const size_t before = stats_of(field->world).bytes;
    const epi_cover cover = add_cover(field->world, &field->desc);
    grow_at(field->world, 0, 0, 0, UINT32_MAX);
    clear_sphere(field->world, 0, 0, 0, 30, false);
    ok(epi_remove_cover(field->world, cover));
    epi_trim(field->world);
    assert_true(stats_of(field->world).bytes <= before && stats_of(field->world).records == 0);
    assert_false(EPI_SAME(add_cover(field->world, &field->desc), cover));
    free_meadow(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_plants_grow_for_any_path_budget_threads_and_instruction_set),
        cmocka_unit_test(plants_are_where_they_were_in_earlier_releases),
        cmocka_unit_test(plants_grow_nearest_first_and_within_the_budget),
        cmocka_unit_test(a_renderer_draws_all_in_view_from_changed_ranges_while_the_ground_moves_and_decor_is_added),
        cmocka_unit_test(a_span_of_plants_gives_the_matrices_that_a_query_does),
        cmocka_unit_test(travel_in_fixed_memory_uploads_only_what_is_new_and_never_falls_behind),
        cmocka_unit_test(with_too_little_memory_the_nearest_plants_have_it_and_then_nothing_changes),
        cmocka_unit_test(a_trim_after_the_cover_has_gone_gives_its_memory_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
