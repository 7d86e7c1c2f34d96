// Failing allocations, reserved and fixed memory, and snapshots.
#include "fixture.h"

#define TUFTS 700

typedef struct heap {
    size_t calls, failing_call; // counted from 1
    size_t bytes;
} heap;

static void *resize(void *user, void *memory, size_t old_size, size_t new_size)
{
    heap *counted = user;
    if (++counted->calls == counted->failing_call)
        return NULL;
    counted->bytes += new_size - old_size;
    return realloc(memory, new_size);
}

static void release(void *user, void *memory, size_t size)
{
    ((heap *)user)->bytes -= size;
    free(memory);
}

static epi_status create_on(heap *counted, epi_world **world)
{
    epi_world_desc desc = EPI_WORLD_DEFAULTS;
    desc.allocator = (epi_allocator){resize, release, counted};
    return epi_create_world(&desc, world);
}

static uint64_t hash(uint64_t sum, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = sum * 1099511628211u + ((const uint8_t *)data)[i];
    return sum;
}

// All that a host can see of a world, but its use of memory.
static uint64_t fingerprint(const epi_world *world)
{
    epi_decor decor[2 * TUFTS];
    epi_stats stats = stats_of(world);
    uint64_t sum = hash(0, &stats, offsetof(epi_stats, poses));
    size_t count = epi_list_decor(world, NO_BODY, decor, COUNT(decor));
    require(count <= COUNT(decor));
    for (size_t i = 0; i < count; i++) {
        epi_decor_desc desc;
        ok(epi_read_decor(world, &decor[i], 1, EPI_SPACE_WORLD, &desc, sizeof desc));
        sum = hash(sum, &desc, sizeof desc);
    }
    const epi_event *events = epi_events(world, &count);
    sum = hash(sum, events, count * sizeof *events);
    epi_view everything = EPI_VIEW_DEFAULTS;
    epi_span seen[2 * TUFTS];
    ok(epi_cull(world, &everything, seen, COUNT(seen), &count));
    return hash(sum, seen, count * sizeof *seen);
}

// A run of calls that allocate, any of which may be made to fail once.
typedef struct story {
    heap counted;
    epi_world *world;
    epi_snapshot *snapshot;
    epi_kind kinds[3];
    epi_body bodies[40];
    epi_decor tufts[TUFTS];
    int failures;
} story;

#define ATTEMPT(s, call)                                                                                \
    do {                                                                                                \
        uint64_t before = (s)->counted.calls < (s)->counted.failing_call ? fingerprint((s)->world) : 0; \
        epi_status status = (call);                                                                     \
        if (status != EPI_OK) {                                                                         \
            assert_int_equal(status, EPI_NO_MEMORY);                                                    \
            assert_int_equal(fingerprint((s)->world), before);                                          \
            (s)->failures++;                                                                            \
            ok(call);                                                                                   \
        }                                                                                               \
    } while (0)

static void build(story *s)
{
    seed_random(3);
    for (int i = 0; i < 3; i++) {
        epi_kind_desc kind = tuft_desc();
        kind.orphan = (epi_orphan_policy)i;
        ATTEMPT(s, epi_add_kind(s->world, &kind, &s->kinds[i]));
    }
    epi_part ball = EPI_PART_DEFAULTS;
    ball.radius = 30;
    epi_body_desc bodies[COUNT(s->bodies)] = {EPI_BODY_DEFAULTS};
    ATTEMPT(s, epi_add_shape(s->world, &ball, 1, &bodies[0].shape));
    for (size_t i = 0; i < COUNT(bodies); i++) {
        bodies[i] = bodies[0];
        bodies[i].pose = random_pose(60);
    }
    ATTEMPT(s, epi_add_bodies(s->world, bodies, COUNT(bodies), s->bodies));
    ok(epi_remove_shape(s->world, bodies[0].shape));

    epi_decor_desc *descs = allocate(TUFTS, sizeof *descs);
    for (uint32_t i = 0; i < TUFTS; i++) {
        descs[i] = decor_desc(s->kinds[i % 3], i % 2 ? s->bodies[0] : NO_BODY, 0, 0, 0);
        descs[i].transform = random_transform(70);
        descs[i].id = (epi_decor){i, 2};
        descs[i].parent = i % 25 == 24 ? descs[i - 1].id : descs[i].parent;
    }
    ATTEMPT(s, epi_add_decor(s->world, descs, 100, s->tufts));
    ATTEMPT(s, epi_add_decor(s->world, descs + 100, TUFTS - 100, s->tufts + 100));
    free(descs);
}

static void play(story *s)
{
    epi_transform elsewhere = random_transform(500);
    ATTEMPT(s, epi_attach_nearest(s->world, s->tufts, 300, s->bodies, 20));
    ATTEMPT(s, epi_attach_to_decor(s->world, s->tufts[400], s->tufts[1]));
    ATTEMPT(s, epi_move_decor(s->world, s->tufts[498], &elsewhere, EPI_SPACE_WORLD));
    ATTEMPT(s, epi_hide_decor(s->world, s->tufts + 100, 400, true));
    ATTEMPT(s, epi_detach(s->world, s->tufts, 50));
    for (size_t broken = 0; broken < 6; broken++) {
        ok(epi_begin_step(s->world, 0.4f));
        move_body(s->world, s->bodies[broken], random_pose(60));
        ATTEMPT(s, epi_break_body(s->world, s->bodies[broken], s->bodies + broken + 1, 30 >> 2 * broken));
    }
}

static uint64_t tell(story *s)
{
    while (create_on(&s->counted, &s->world) != EPI_OK)
        s->failures++;
    build(s);
    ATTEMPT(s, epi_take_snapshot(s->world, &s->snapshot));
    play(s);
    ATTEMPT(s, epi_take_snapshot(s->world, &s->snapshot));
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    ATTEMPT(s, epi_reserve(s->world, &capacity));
    uint64_t result = fingerprint(s->world);
    epi_destroy_snapshot(s->snapshot);
    assert_int_equal(stats_of(s->world).bytes, s->counted.bytes);
    epi_destroy_world(s->world);
    assert_int_equal(s->counted.bytes, 0);
    return result;
}

TEST(each_allocation_failing_in_turn_is_reported_changes_nothing_and_leaks_nothing)
{
    story smooth = {0};
    uint64_t expected = tell(&smooth);
    assert_true(smooth.counted.calls > 100);
    for (size_t call = 1; call <= smooth.counted.calls; call++) {
        story bumpy = {.counted.failing_call = call};
        assert_int_equal(tell(&bumpy), expected);
        assert_int_equal(bumpy.failures, 1);
    }
}

TEST(after_reserving_moves_culls_links_and_breaks_allocate_nothing)
{
    story s = {0};
    ok(create_on(&s.counted, &s.world));
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.decor = TUFTS;
    capacity.events = 4 * TUFTS;
    ok(epi_reserve(s.world, &capacity));
    size_t calls = s.counted.calls;
    build(&s);
    play(&s);
    fingerprint(s.world);
    assert_int_equal(s.counted.calls, calls + 2); // the shape, and working memory to build it
    epi_destroy_world(s.world);
}

TEST(a_large_add_or_break_gives_its_working_memory_back)
{
    enum { MANY = 50000 };
    heap counted = {0};
    epi_world *world;
    ok(create_on(&counted, &world));
    epi_body whole = add_box(world, pose_xyz(0, 0, 0), 50, 1, 50), piece = add_box(world, pose_xyz(0, 0, 0), 50, 1, 50);
    add_lawn(world, add_kind(world, tuft_desc()), whole, MANY, 50, NULL);
    assert_in_range(counted.bytes, 0, 80 * MANY);
    ok(epi_break_body(world, whole, &piece, 1));
    assert_in_range(counted.bytes, 0, (96 + sizeof(epi_event)) * MANY);
    assert_int_equal(stats_of(world).decor, MANY);
    epi_destroy_world(world);
}

TEST(a_fixed_world_refuses_whole_any_call_that_would_pass_its_capacity)
{
    epi_world *world = new_world();
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.kinds = capacity.bodies = capacity.cells = 1;
    capacity.decor = 100;
    capacity.events = 50;
    capacity.chained = 2;
    capacity.fixed = true;
    ok(epi_reserve(world, &capacity));
    epi_kind_desc desc = tuft_desc();
    epi_kind kind = add_kind(world, desc);
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), another;
    epi_decor tufts[99];
    add_lawn(world, kind, body, COUNT(tufts), 500, tufts);
    ok(epi_attach_to_decor(world, tufts[0], tufts[1]));

    uint64_t before = fingerprint(world);
    epi_decor_desc two[] = {decor_desc(kind, NO_BODY, 0, 0, 0), decor_desc(kind, body, 0, 0, 0)};
    epi_body_desc body_desc = EPI_BODY_DEFAULTS;
    assert_int_equal(epi_add_kind(world, &desc, &kind), EPI_FULL);
    assert_int_equal(epi_add_body(world, &body_desc, &another), EPI_FULL);
    assert_int_equal(epi_add_decor(world, two, 2, NULL), EPI_FULL);
    assert_int_equal(epi_attach_to_decor(world, tufts[2], tufts[1]), EPI_FULL);
    assert_int_equal(epi_detach(world, tufts, COUNT(tufts)), EPI_FULL);
    assert_int_equal(epi_break_body(world, body, NULL, 0), EPI_FULL);
    assert_int_equal(fingerprint(world), before);
    ok(epi_add_decor(world, two, 1, NULL));
    epi_destroy_world(world);
}

TEST(after_a_rollback_the_same_calls_give_the_same_ids_links_and_events)
{
    story s = {0};
    ok(create_on(&s.counted, &s.world));
    build(&s);
    ok(epi_take_snapshot(s.world, &s.snapshot));
    uint64_t start = fingerprint(s.world), ends[2];
    for (int run = 0; run < 2; run++) {
        seed_random(5);
        play(&s);
        add_lawn(s.world, s.kinds[0], add_box(s.world, pose_xyz(0, 0, 0), 1, 1, 1), 100, 5, NULL);
        ends[run] = fingerprint(s.world);
        size_t calls = s.counted.calls;
        ok(epi_restore_snapshot(s.world, s.snapshot));
        assert_true(s.counted.calls == calls && fingerprint(s.world) == start);
    }
    assert_true(ends[0] == ends[1] && ends[0] != start);

    epi_world *other = new_world();
    assert_int_equal(epi_restore_snapshot(other, s.snapshot), EPI_BAD_ARGUMENT);
    epi_destroy_world(other);
    epi_destroy_world(s.world);
    epi_destroy_snapshot(s.snapshot);
    assert_int_equal(s.counted.bytes, 0);
}

// The order of the records decides the order of events, and so the ids that are given out next.
static uint64_t shuffle_between(epi_world *world, const epi_body bodies[2], epi_decor *tufts, uint32_t count)
{
    seed_random(9);
    epi_decor *chosen = allocate(count, sizeof *chosen);
    for (int round = 0; round < 6; round++) {
        size_t chosen_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            chosen[chosen_count] = tufts[i];
            chosen_count += random_below(4) > 0;
        }
        ok(epi_attach(world, chosen, chosen_count, bodies[round % 2]));
    }
    free(chosen);
    uint64_t sum = 0;
    for (uint32_t record = 0, end = stats_of(world).records; record < end; record++)
        sum = hash(sum, (epi_decor[]){epi_record_decor(world, record)}, sizeof(epi_decor));
    return sum;
}

TEST(a_rollback_replays_alike_though_the_world_has_grown_since)
{
    enum { LAWN = 30000 };
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    const epi_body bodies[] = {add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), add_box(world, pose_xyz(0, 0, 0), 1, 1, 1)};
    epi_decor *tufts = allocate(LAWN, sizeof *tufts);
    add_lawn(world, kind, bodies[1], LAWN, 15, tufts);
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    uint64_t first = shuffle_between(world, bodies, tufts, LAWN);
    add_lawn(world, kind, NO_BODY, LAWN, 15, NULL);
    ok(epi_restore_snapshot(world, snapshot));
    assert_int_equal(shuffle_between(world, bodies, tufts, LAWN), first);
    free(tufts);
    epi_destroy_snapshot(snapshot);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_failing_in_turn_is_reported_changes_nothing_and_leaks_nothing),
        cmocka_unit_test(after_reserving_moves_culls_links_and_breaks_allocate_nothing),
        cmocka_unit_test(a_large_add_or_break_gives_its_working_memory_back),
        cmocka_unit_test(a_fixed_world_refuses_whole_any_call_that_would_pass_its_capacity),
        cmocka_unit_test(after_a_rollback_the_same_calls_give_the_same_ids_links_and_events),
        cmocka_unit_test(a_rollback_replays_alike_though_the_world_has_grown_since),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
