// Gaps and the choice of the nearest body.
#include "fixture.h"

TEST(nearest_agrees_with_brute_force_on_random_compounds)
{
    enum { BODIES = 24, POINTS = 200 };
    compound *shapes = allocate(BODIES, sizeof *shapes);
    for (uint64_t seed = 0; seed < 30; seed++) {
        epi_world *world = new_world();
        seed_random(seed);
        epi_body bodies[BODIES];
        epi_pose poses[BODIES];
        for (int i = 0; i < BODIES; i++) {
            random_compound(&shapes[i]);
            poses[i] = random_pose(5);
            bodies[i] = add_shaped_body(world, shapes[i].parts, shapes[i].count, poses[i]);
        }
        for (int p = 0; p < POINTS; p++) {
            point from = pose_point(&poses[p % BODIES], point_of(random_pose(1.5f).position));
            int best = 0;
            double gaps[BODIES];
            for (int i = 0; i < BODIES; i++) {
                epi_gap gap;
                ok(epi_measure_gap(world, bodies[i], from.v, &gap));
                gaps[i] = reference_gap(&shapes[i], &poses[i], from);
                assert_near(gap.distance, gaps[i], 1e-7);
                assert_near(point_distance(point_of(gap.point), from), gaps[i], 1e-7);
                best = gaps[i] < gaps[best] ? i : best;
            }
            epi_gap nearest;
            ok(epi_find_nearest(world, from.v, 1, bodies, BODIES, &nearest));
            assert_same(nearest.body, bodies[best]);
        }
        epi_destroy_world(world);
    }
    free(shapes);
}

TEST(what_a_search_learns_of_its_hulls_changes_no_answer)
{
    enum { BODIES = 100, POINTS = 20000 };
    epi_world *world = new_world();
    epi_body bodies[BODIES];
    for (int i = 0; i < BODIES; i++) {
        float corners[3 * 14];
        for (size_t k = 0; k < COUNT(corners); k++) // some are flat, and some have many corners in one plane
            corners[k] = i % 10 == 0 && k % 3 == 0 ? 0
                         : i % 3 == 0              ? (float)random_below(3) - 1
                                                   : random_between(-1, 1);
        epi_part part = EPI_PART_DEFAULTS;
        part.type = EPI_PART_HULL;
        part.points = corners;
        part.point_count = 14;
        bodies[i] = add_shaped_body(world, &part, 1, random_pose(5));
    }
    double(*points)[3] = allocate(POINTS, sizeof *points);
    epi_gap *gaps = allocate(POINTS, sizeof *gaps);
    for (int i = 0; i < POINTS; i++)
        memcpy(points[i], random_pose(5).position, sizeof *points);
    ok(epi_find_nearest(world, points[0], POINTS, bodies, BODIES, gaps));
    for (int i = 0; i < POINTS; i += 5) {
        epi_gap best = {.distance = INFINITY}, gap;
        for (int k = 0; k < BODIES; k++) {
            ok(epi_measure_gap(world, bodies[k], points[i], &gap));
            best = gap.distance < best.distance ? gap : best;
        }
        assert_same(gaps[i].body, best.body);
        assert_near(point_distance(point_of(gaps[i].point), point_of(best.point)), 0, 1e-6);
    }
    free(points);
    free(gaps);
    epi_destroy_world(world);
}

enum { BALLS = 600, SEEKERS = 12000 };

// Dense at the middle and sparse further out, so that gaps change abruptly.
static point uneven_point(void)
{
    float spread = random_between(0, 1);
    return point_of(random_pose(40 * spread * spread).position);
}

static void assert_nearest(const epi_body *balls, const point *centers, point from, epi_body chosen)
{
    int best = 0;
    for (int i = 1; i < BALLS; i++)
        best = point_distance(centers[i], from) < point_distance(centers[best], from) ? i : best;
    assert_same(chosen, balls[best]);
}

TEST(finding_linking_and_breaking_choose_the_nearest_where_gaps_change_abruptly)
{
    epi_world *world = new_world();
    seed_random(11);
    epi_body balls[BALLS], whole = add_box(world, (epi_pose){{3, -2, 1}, {0, 0.6f, 0, 0.8f}}, 1, 1, 1);
    point centers[BALLS], *points = allocate(SEEKERS, sizeof *points);
    epi_part dot = EPI_PART_DEFAULTS;
    dot.radius = 0;
    for (int i = 0; i < BALLS; i++) {
        centers[i] = uneven_point();
        balls[i] = add_shaped_body(world, &dot, 1, pose_xyz(centers[i].v[0], centers[i].v[1], centers[i].v[2]));
    }
    epi_kind_desc speck = EPI_KIND_DEFAULTS;
    speck.reach = 1000;
    epi_kind kind = add_kind(world, speck);
    epi_decor_desc *descs = allocate(SEEKERS, sizeof *descs);
    for (int i = 0; i < SEEKERS; i++) {
        points[i] = uneven_point();
        descs[i] = decor_desc(kind, i % 2 ? whole : NO_BODY, points[i].v[0], points[i].v[1], points[i].v[2]);
    }
    epi_gap *gaps = allocate(SEEKERS, sizeof *gaps);
    epi_decor *broken = allocate(SEEKERS, sizeof *broken), *linked = allocate(SEEKERS, sizeof *linked);
    ok(epi_find_nearest(world, points->v, SEEKERS, balls, BALLS, gaps));
    ok(epi_add_decor(world, descs, SEEKERS, linked));
    ok(epi_attach_nearest(world, linked, SEEKERS, balls, BALLS));
    ok(epi_add_decor(world, descs, SEEKERS, broken));
    ok(epi_break_body(world, whole, balls, BALLS));
    for (int i = 0; i < SEEKERS; i++) {
        assert_nearest(balls, centers, points[i], gaps[i].body);
        assert_same(read_decor(world, linked[i]).body, gaps[i].body);
        assert_same(read_decor(world, broken[i]).body, i % 2 ? gaps[i].body : NO_BODY);
    }
    free(points);
    free(descs);
    free(gaps);
    free(broken);
    free(linked);
    epi_destroy_world(world);
}

TEST(a_hull_of_grid_points_measures_as_the_box_that_it_is)
{
    epi_world *world = new_world();
    float points[27][3];
    for (int i = 0; i < 27; i++) {
        for (int axis = 0, digits = i; axis < 3; axis++, digits /= 3)
            points[i][axis] = (float)(digits % 3 - 1);
    }
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_HULL;
    part.points = points[0];
    part.point_count = 27;
    epi_body hull = add_shaped_body(world, &part, 1, pose_xyz(0, 0, 0));
    // Points on faces, edges and diagonals make every simplex that can be degenerate so.
    for (int i = 0; i < 5000; i++) {
        double from[3], outside = 0;
        for (int axis = 0; axis < 3; axis++) {
            from[axis] = 0.5 * random_below(9) - 2;
            outside = hypot(outside, fmax(fabs(from[axis]) - 1, 0));
        }
        epi_gap gap;
        ok(epi_measure_gap(world, hull, from, &gap));
        assert_near(gap.distance, outside, 1e-9);
    }
    epi_destroy_world(world);
}

TEST(a_tie_goes_to_the_body_listed_first)
{
    epi_world *world = new_world();
    epi_body left = add_box(world, pose_xyz(-1.3, 0, 0), 1, 1, 1);
    epi_body right = add_box(world, (epi_pose){{1.3, 0, 0}, {0, 0.70710678f, 0, 0.70710678f}}, 1, 1, 1);
    epi_decor tuft = add_decor(world, add_kind(world, tuft_desc()), NO_BODY, 0, 0.2, 0);
    ok(epi_attach_nearest(world, &tuft, 1, (epi_body[]){left, right}, 2));
    assert_same(read_decor(world, tuft).body, left);
    ok(epi_attach_nearest(world, &tuft, 1, (epi_body[]){right, left}, 2));
    assert_same(read_decor(world, tuft).body, right);
    epi_destroy_world(world);
}

// The tiles overlap, and their tops are so nearly level that one may tie with a second, and that with a third.
TEST(of_all_that_tie_with_the_nearest_the_first_is_chosen_whatever_else_is_searched_for)
{
    enum { TILES = 64, POINTS = 5000 };
    epi_world *world = new_world();
    epi_body tiles[TILES];
    for (int i = 0; i < TILES; i++)
        tiles[i] =
            add_box(world, pose_xyz(random_between(0, 3), random_between(0, 3e-6f), random_between(0, 3)), 1, 0.5f, 1);
    double(*points)[3] = allocate(POINTS, sizeof *points);
    epi_gap *gaps = allocate(POINTS, sizeof *gaps);
    for (int i = 0; i < POINTS; i++)
        memcpy(points[i], (double[]){random_between(0, 3), i % 2 ? 0.52 : 0.500002, random_between(0, 3)},
               sizeof *points);
    ok(epi_find_nearest(world, points[0], POINTS, tiles, TILES, gaps));
    for (int i = 0; i < POINTS; i++) {
        epi_gap each[TILES];
        double least = INFINITY;
        for (int k = 0; k < TILES; k++) {
            ok(epi_measure_gap(world, tiles[k], points[i], &each[k]));
            least = fmin(least, each[k].distance);
        }
        int first = 0;
        while (first + 1 < TILES && each[first].distance > least + 1e-6)
            first++;
        assert_same(gaps[i].body, tiles[first]);
    }
    free(points);
    free(gaps);
    epi_destroy_world(world);
}

TEST(impossible_parts_are_refused)
{
    epi_world *world = new_world();
    epi_shape shape;
    epi_part part = EPI_PART_DEFAULTS;
    part.radius = -1;
    assert_int_equal(epi_add_shape(world, &part, 1, &shape), EPI_BAD_NUMBER);
    part.radius = 1;
    part.rotation[3] = 0;
    assert_int_equal(epi_add_shape(world, &part, 1, &shape), EPI_BAD_NUMBER);
    part.rotation[3] = 1;
    part.type = EPI_PART_MESH;
    assert_int_equal(epi_add_shape(world, &part, 1, &shape), EPI_BAD_ARGUMENT);
    part.points = (float[]){0, 0, 0};
    part.indices = (uint32_t[]){0, 0, 1};
    part.point_count = part.triangle_count = 1;
    assert_int_equal(epi_add_shape(world, &part, 1, &shape), EPI_BAD_NUMBER);
    assert_int_equal(epi_add_shape(world, &(epi_part){0}, 1, &shape), EPI_BAD_ARGUMENT);
    assert_int_equal(stats_of(world).shapes, 0);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_agrees_with_brute_force_on_random_compounds),
        cmocka_unit_test(what_a_search_learns_of_its_hulls_changes_no_answer),
        cmocka_unit_test(finding_linking_and_breaking_choose_the_nearest_where_gaps_change_abruptly),
        cmocka_unit_test(a_hull_of_grid_points_measures_as_the_box_that_it_is),
        cmocka_unit_test(a_tie_goes_to_the_body_listed_first),
        cmocka_unit_test(of_all_that_tie_with_the_nearest_the_first_is_chosen_whatever_else_is_searched_for),
        cmocka_unit_test(impossible_parts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
