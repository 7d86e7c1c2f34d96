// Worlds too large for the model: a deep index, tall trees, and a record table with little room. They are validated,
// and culls and queries are checked by brute force.
#include "sight.h"

enum { KINDS = 12, BODIES = 1500, DECOR = 24000, SPREAD = 120 };

typedef struct crowd {
    epi_world *world;
    epi_kind kinds[KINDS];
    epi_body bodies[BODIES];
    epi_decor decor[DECOR]; // with stale ones where there is room for more
} crowd;

static void add_body(crowd *c, uint32_t which)
{
    // One in five is in the same place, so that only their ids tell them apart in the index.
    c->bodies[which] = add_box(c->world, which % 5 == 4 ? pose_xyz(7, 7, 7) : random_pose(SPREAD), 1, 1, 1);
    ok(epi_set_body_pivots(c->world, &c->bodies[which], (float[]){(float)(which % 3), 0, 0}, 1));
}

// A few bodies and kinds have most of it.
static void refill(crowd *c)
{
    epi_decor_desc *descs = allocate(DECOR, sizeof *descs);
    epi_decor *added = allocate(DECOR, sizeof *added);
    size_t count = 0;
    for (uint32_t i = 0; i < DECOR; i++) {
        if (epi_has_decor(c->world, c->decor[i]))
            continue;
        uint32_t body = random_below(1 + random_below(random_below(2) ? BODIES : 30));
        bool is_static = random_below(4) == 0;
        descs[count] =
            decor_desc(c->kinds[random_below(1 + random_below(KINDS))], is_static ? NO_BODY : c->bodies[body], 0, 0, 0);
        descs[count].transform = random_transform(is_static ? SPREAD : body % 10 == 0 ? 30.0f : 1.0f);
        descs[count].transform.position[0] += body % 7 == 0 ? 40 : 0;
        descs[count].space = EPI_SPACE_BODY;
        descs[count++].user = i;
    }
    for (size_t done = 0, batch; done < count; done += batch) {
        batch = 1 + random_below((uint32_t)(count - done));
        ok(epi_add_decor(c->world, descs + done, batch, added + done));
    }
    for (size_t i = 0; i < count; i++)
        c->decor[descs[i].user] = added[i];
    free(descs);
    free(added);
}

static void thin_out(crowd *c, uint32_t percent)
{
    for (uint32_t i = 0; i < DECOR; i++) {
        if (epi_has_decor(c->world, c->decor[i]) && random_below(100) < percent)
            ok(epi_remove_decor(c->world, &c->decor[i], 1));
    }
}

static void stir(crowd *c)
{
    ok(epi_begin_step(c->world, 1 / 60.0f));
    for (uint32_t moves = random_below(BODIES); moves > 0; moves--)
        move_body(c->world, c->bodies[random_below(BODIES)], random_pose(SPREAD));
    for (int i = 0; i < 10; i++) {
        uint32_t which = random_below(BODIES - 3);
        if (i % 2)
            ok(epi_remove_bodies(c->world, &c->bodies[which], 1));
        else
            ok(epi_break_body(c->world, c->bodies[which], &c->bodies[which + 1], 3));
        epi_clear_events(c->world);
        add_body(c, which);
    }
}

static size_t check(crowd *c, mirror *copies)
{
    static epi_hit hits[DECOR];
    validate(c->world);
    epi_query query = random_query(SPREAD / 2.0f);
    check_query(c->world, &query, hits, DECOR);
    return check_drawing(c->world, copies, random_view(SPREAD));
}

static void churn(bool is_fixed)
{
    crowd *c = allocate(2, sizeof *c), *saved = c + 1;
    c->world = new_world();
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.decor = DECOR;
    capacity.bodies = capacity.shapes = BODIES;
    capacity.runs = DECOR;
    capacity.fixed = true;
    if (is_fixed)
        ok(epi_reserve(c->world, &capacity));
    for (int i = 0; i < KINDS; i++) {
        epi_kind_desc desc = tuft_desc();
        desc.orphan = (epi_orphan_policy)(i % 3);
        desc.reach = i % 2 ? 999 : 0;
        desc.sway = 0.5f;
        add_random_ranges(&desc);
        c->kinds[i] = add_kind(c->world, desc);
    }
    for (uint32_t i = 0; i < BODIES; i++)
        add_body(c, i);

    mirror copies = {0};
    epi_snapshot *snapshot = NULL;
    size_t in_view = 0;
    for (int round = 0; round < 12; round++) {
        refill(c);
        if (round % 2)
            let_rest(c->world);
        in_view += check(c, &copies);
        if (round % 3 == 0) {
            ok(epi_take_snapshot(c->world, &snapshot));
            *saved = *c;
        }
        stir(c);
        thin_out(c, round % 4 == 3 ? 95 : 30);
        if (round % 5 == 3)
            epi_trim(c->world);
        in_view += check(c, &copies);
        if (round % 3 == 2) {
            ok(epi_restore_snapshot(c->world, snapshot));
            *c = *saved;
            in_view += check(c, &copies);
        }
    }
    assert_true(in_view > DECOR);
    free_mirror(&copies);
    epi_destroy_snapshot(snapshot);
    epi_destroy_world(c->world);
    free(c);
}

TEST(a_growing_crowd_loses_nothing_in_view)
{
    churn(false);
}

TEST(a_fixed_crowd_can_be_filled_again_and_again)
{
    churn(true);
}

// The summaries alone serve here, as in a game's frame.
TEST(small_bodies_keep_little_more_than_is_in_view_with_any_number_of_kinds)
{
    for (int kinds = 1; kinds <= KINDS; kinds += KINDS - 1) {
        epi_world *world = new_world();
        epi_kind_desc desc = tuft_desc();
        desc.view_distance = 150;
        epi_kind ids[KINDS];
        for (int k = 0; k < kinds; k++)
            ids[k] = add_kind(world, desc);
        for (int i = 0; i < 600; i++) {
            epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
            for (int k = 0; k < kinds; k++)
                add_lawn(world, ids[k], body, 96 / kinds, 0.5f, NULL);
            move_body(world, body, pose_xyz(random_between(-150, 150), 0, random_between(-200, 0)));
        }
        mirror copies = {0};
        epi_view view = camera_view(0, 2, 0, 500);
        size_t in_view = check_drawing(world, &copies, view);
        spans seen = cull(world, &view);
        assert_true(in_view > 3000);
        assert_in_range(seen.records, in_view, in_view * 115 / 100);
        free(seen.at);
        free_mirror(&copies);
        epi_destroy_world(world);
    }
}

// Bodies in squares of 64 that move as one, so that whole pages are in view, out of it, or across its edge. Now and
// then one strays from its square, or has its decor changed, after its page was measured.
TEST(bodies_that_travel_together_lose_nothing_in_view)
{
    enum { SQUARES = 12, TRAVELLERS = SQUARES * 64 };
    epi_world *world = new_world();
    epi_kind_desc desc = tuft_desc();
    desc.view_distance = 900;
    desc.lod_count = 2;
    desc.lod_sizes[0] = 0.01f;
    const epi_kind kinds[] = {add_kind(world, desc), add_kind(world, tuft_desc())};
    epi_body bodies[TRAVELLERS];
    for (int i = 0; i < TRAVELLERS; i++) {
        bodies[i] = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
        for (int k = 0; k < i % 3; k++)
            add_lawn(world, kinds[k], bodies[i], 5, 0.5f, NULL);
    }
    mirror copies = {0};
    size_t in_view = 0;
    for (int step = 0; step < 40; step++) {
        ok(epi_begin_step(world, 1 / 60.0f));
        double x = 0, z = 0;
        for (int i = 0; i < TRAVELLERS; i++) {
            if (i % 64 == 0) {
                x = random_between(-200, 200);
                z = random_between(-800, 50);
            }
            epi_pose pose = random_pose(random_below(300) == 0 ? 200 : 4);
            pose.position[0] += x;
            pose.position[2] += z;
            move_body(world, bodies[i], pose);
        }
        epi_view view = camera_view(0, 2, 0, 2000);
        view.lod_scale = 1.7f;
        view.frame.alpha = step % 2 ? 1 : 0.5f;
        in_view += check_drawing(world, &copies, view);
        if (step % 4 == 0)
            add_decor(world, kinds[1], bodies[random_below(TRAVELLERS)], 0, 0, random_between(-300, 0));
        validate(world);
        in_view += check_drawing(world, &copies, view);
    }
    assert_true(in_view > 100 * TRAVELLERS);
    free_mirror(&copies);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_growing_crowd_loses_nothing_in_view),
        cmocka_unit_test(a_fixed_crowd_can_be_filled_again_and_again),
        cmocka_unit_test(small_bodies_keep_little_more_than_is_in_view_with_any_number_of_kinds),
        cmocka_unit_test(bodies_that_travel_together_lose_nothing_in_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
