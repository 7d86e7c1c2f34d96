// What a rule of cover gives, on each type of surface.
#include "meadow.h"

#define PI 3.14159265358979

static epi_part part_of(epi_part_type type)
{
    static const float corners[] = {0, 0, 0, 6, 0, 0, 0, 6, 0, 0, 0, 6};
    epi_part part = EPI_PART_DEFAULTS;
    part.type = type;
    part.radius = part.half_extents[0] = 3;
    part.half_height = part.half_extents[1] = 2;
    part.half_extents[2] = 1;
    part.points = corners;
    part.point_count = 4;
    return part;
}

// Level squares of 8 m at these heights, each as a grid of so many quads a side.
static epi_body add_floors(epi_world *world, const float *heights, uint32_t count, uint32_t quads)
{
    const uint32_t side = quads + 1;
    epi_part mesh = EPI_PART_DEFAULTS;
    float *points = allocate((size_t)count * side * side * 3, sizeof *points);
    uint32_t *indices = allocate((size_t)count * side * side * 6, sizeof *indices);
    for (uint32_t at = 0; at < count * side * side; at++) {
        const uint32_t column = at % side, row = at / side % side;
        memcpy(&points[3 * (size_t)at],
               (float[]){8.0f * (float)column / (float)quads - 4, heights[at / side / side],
                         8.0f * (float)row / (float)quads - 4},
               sizeof(float[3]));
        if (column == quads || row == quads)
            continue;
        memcpy(&indices[3 * (size_t)mesh.triangle_count],
               (uint32_t[]){at, at + side, at + 1, at + 1, at + side, at + side + 1}, sizeof(uint32_t[6]));
        mesh.triangle_count += 2;
    }
    mesh.type = EPI_PART_MESH;
    mesh.points = points;
    mesh.point_count = count * side * side;
    mesh.indices = indices;
    const epi_body body = add_shaped_body(world, &mesh, 1, pose_xyz(0, 0, 0));
    free(points);
    free(indices);
    return body;
}

TEST(every_convex_part_gets_its_density_all_over_with_plants_along_its_normals)
{
    const double areas[] = {
        [EPI_PART_SPHERE] = 36 * PI, [EPI_PART_CAPSULE] = 60 * PI, [EPI_PART_CYLINDER] = 42 * PI,
        [EPI_PART_BOX] = 88,         [EPI_PART_PLANE] = 400 * PI,  [EPI_PART_HULL] = 54 + 18 * sqrt(3)};
    for (epi_part_type type = EPI_PART_SPHERE; type <= EPI_PART_HULL; type++) {
        epi_world *world = new_world();
        epi_part part = part_of(type);
        memcpy(part.rotation, random_pose(0).rotation, sizeof part.rotation);
        const epi_body body = add_shaped_body(world, &part, 1, random_pose(0));
        epi_cover_desc desc = cover_desc(world, body, 50);
        desc.align = 1;
        add_cover(world, &desc);
        plants found = find_plants(world, 0, 0, 0, 20);
        assert_near((double)found.count / (50 * areas[type]), 1, 0.03);
        for (const epi_plant *at = found.at; at < found.at + found.count; at += 7) {
            epi_gap gap;
            ok(epi_measure_gap(world, body, transform_point(&at->transform, (point){{0, 0.1, 0}}).v, &gap));
            assert_near(gap.distance, 0.1, 1e-3);
        }
        free(found.at);
        epi_destroy_world(world);
    }
}

TEST(nothing_grows_where_one_part_is_inside_another)
{
    epi_world *world = new_world();
    epi_part balls[2] = {part_of(EPI_PART_SPHERE), part_of(EPI_PART_SPHERE)};
    balls[1].position[0] = 3;
    const epi_cover_desc desc = cover_desc(world, add_shaped_body(world, balls, 2, pose_xyz(0, 0, 0)), 50);
    add_cover(world, &desc);
    assert_near((double)count_plants(world, 0, 0, 0, 9) / (50 * 54 * PI), 1, 0.03);
    epi_destroy_world(world);
}

TEST(plants_depend_on_the_surface_and_the_seed_but_not_on_its_triangles)
{
    uint64_t digests[3];
    for (uint32_t i = 0; i < 3; i++) {
        epi_world *world = new_world();
        epi_cover_desc desc = cover_desc(world, add_floors(world, (float[]){0}, 1, i == 0 ? 1 : 64), 20);
        desc.seed = i / 2;
        add_cover(world, &desc);
        digests[i] = digest_of_plants(world, 9);
        epi_destroy_world(world);
    }
    assert_true(digests[0] == digests[1] && digests[1] != digests[2]);
}

TEST(shelves_close_above_one_another_are_each_covered_and_drawn)
{
    epi_world *world = new_world();
    const epi_cover_desc desc = cover_desc(world, add_floors(world, (float[]){0, 0.25f, 0.5f, 0.5f, 0.75f}, 5, 3), 40);
    add_cover(world, &desc);
    const size_t count = count_plants(world, 0, 0, 0, 9);
    assert_near((double)count / (4 * 64 * 40), 1, 0.03); // two of them are one
    grow_at(world, 0, 0, 0, UINT32_MAX);
    assert_int_equal(stats_of(world).plants, count);
    validate(world);
    epi_destroy_world(world);
}

TEST(slope_and_height_go_by_the_rules_own_up)
{
    epi_world *world = new_world();
    const epi_part ball = part_of(EPI_PART_SPHERE);
    epi_cover_desc desc = cover_desc(world, add_shaped_body(world, &ball, 1, pose_xyz(0, 0, 0)), 200);
    memcpy(desc.up, (float[]){0, 0, -2}, sizeof desc.up);
    desc.slope[0] = 60;
    desc.slope[1] = 170;
    desc.height[0] = -2;
    add_cover(world, &desc);
    plants found = find_plants(world, 0, 0, 0, 9);
    assert_near((double)found.count / (200 * 2 * PI * 3 * 3.5), 1, 0.03); // a zone of a sphere
    for (const epi_plant *at = found.at; at < found.at + found.count; at++) {
        assert_near(at->transform.position[2], 0.25, 1.751);
        assert_near(at->transform.basis[5], -1, 1e-5);
    }
    free(found.at);
    epi_destroy_world(world);
}

TEST(kinds_scales_turns_and_tints_vary_as_they_are_told)
{
    meadow *field = new_meadow(new_world(), 0);
    epi_cover_desc *desc = &field->desc;
    desc->kind_count = 3;
    desc->kinds[1] = add_kind(field->world, tuft_desc());
    desc->kinds[2] = add_kind(field->world, tuft_desc());
    memcpy(desc->weights, (float[]){3, 0, 1}, sizeof(float[3]));
    memcpy(desc->scale, (float[]){0.5f, 2}, sizeof desc->scale);
    memcpy(desc->tints, (uint8_t[]){200, 0, 7, 100, 255, 7}, sizeof desc->tints);
    desc->turn = 0.25f;
    add_cover(field->world, desc);
    plants found = find_plants(field->world, 0, 0, 0, 20);
    double kinds[3] = {0, 0, 0}, scale = 0, widest = 0;
    for (const epi_plant *at = found.at; at < found.at + found.count; at++) {
        const float *basis = at->transform.basis;
        kinds[at->kind.index] += 1 / (double)found.count;
        scale += basis[4] / (double)found.count;
        widest = fmax(widest, fabsf(atan2f(basis[2], basis[0])));
        assert_near(hypotf(basis[0], basis[2]), basis[4], 1e-4);
        assert_near(basis[0] * basis[8] - basis[2] * basis[6], basis[4] * basis[4], 1e-3);
    }
    assert_true(fabs(kinds[0] - 0.75) < 0.01 && kinds[1] == 0);
    assert_near(scale, 1.25, 0.01);
    assert_near(widest, PI / 4, 0.01);
    for (size_t i = 0; i < 100; i++) {
        epi_decor decor;
        ok(epi_make_plant_decor(field->world, &found.at[i], &decor));
        const epi_decor_desc made = read_decor(field->world, decor);
        assert_near((200 - made.tint[0]) / 100.0, made.tint[1] / 255.0, 0.02);
        assert_int_equal(made.tint[2], 7);
    }
    free(found.at);
    free_meadow(field);
}

// That all of the first are among the second, to the bit.
static void assert_among(plants few, plants many)
{
    const epi_plant *other = many.at;
    for (const epi_plant *at = few.at; at < few.at + few.count; at++) {
        while (other < many.at + many.count && (other->tile != at->tile || other->place != at->place))
            other++;
        require(other < many.at + many.count);
        assert_memory_equal(other->transform.position, at->transform.position, sizeof at->transform.position);
        assert_memory_equal(other->transform.basis, at->transform.basis, sizeof at->transform.basis);
    }
}

TEST(painting_a_mask_adds_and_removes_plants_and_moves_none)
{
    static uint8_t texels[128][128][2];
    memset(texels, 255, sizeof texels);
    meadow *field = new_meadow(new_world(), 1);
    field->desc.mask = (epi_mask){&texels[0][0][1], 128, 128, 2, .area = {-64, -64, 64, 64}};
    const epi_cover cover = add_cover(field->world, &field->desc);
    plants full = find_plants(field->world, 0, 0, 0, 12);
    grow_at(field->world, 0, 0, 0, UINT32_MAX);

    for (size_t i = 0; i < (size_t)32 * 32; i++)
        texels[48 + i / 32][48 + i % 32][1] = i % 32 < 16 ? 0 : 128;
    ok(epi_update_mask(field->world, cover, &(epi_box){{-16, -9, -16}, {16, 9, 16}}));
    grow_at(field->world, 0, 0, 0, 0);
    plants painted = find_plants(field->world, 0, 0, 0, 12);
    assert_near((double)painted.count / (double)full.count, 0.25, 0.015);
    assert_among(painted, full);
    assert_int_equal(count_plants(field->world, -6, 0, 0, 5.4f), 0);

    size_t count;
    const uint64_t drawn = digest_of_drawn(field->world, 0, 0, 20, &count);
    grow_at(field->world, 1000, 0, 0, 0);
    grow_at(field->world, 0, 0, 0, UINT32_MAX);
    assert_true(digest_of_drawn(field->world, 0, 0, 20, &count) == drawn);
    free(full.at);
    free(painted.at);
    free_meadow(field);
}

TEST(a_mesh_is_masked_by_weights_and_by_an_image_that_repeats)
{
    epi_world *world = new_world();
    epi_cover_desc desc = cover_desc(world, add_floors(world, (float[]){0}, 1, 1), 400);
    desc.mask.weights = (float[]){0, 0, 1, 1};
    const epi_cover ramp = add_cover(world, &desc);
    assert_near((double)count_plants(world, 0, 0, 2, 2) / (double)count_plants(world, 0, 0, -2, 2), 3, 0.25);
    ok(epi_remove_cover(world, ramp));

    desc.mask =
        (epi_mask){(uint8_t[]){0, 0, 0, 0, 255, 255, 255, 255}, 8, 1, .uvs = (float[]){-1, 0, 1, 0, -1, 1, 1, 1}};
    add_cover(world, &desc);
    for (int stripe = 0; stripe < 4; stripe++)
        assert_near((double)count_plants(world, 2 * stripe - 3, 0, 0, 0.7f), stripe % 2 * 400 * PI * 0.49,
                    stripe % 2 * 50);
    desc.surface = add_box_shape(world, (float[]){0, 0, 0}, (float[]){1, 1, 1});
    assert_int_equal(epi_add_cover(world, &desc, &(epi_cover){0, 0}), EPI_BAD_ARGUMENT);
    assert_blamed(world, "mask", 0);
    epi_destroy_world(world);
}

TEST(clumps_leave_some_ground_bare_and_some_full)
{
    meadow *field = new_meadow(new_world(), 0);
    field->desc.clumping = 1;
    field->desc.clump_size = 8;
    add_cover(field->world, &field->desc);
    int bare = 0, full = 0;
    for (int i = 0; i < 400; i++) {
        const size_t count = count_plants(field->world, random_between(-60, 60), 0, random_between(-60, 60), 1);
        bare += count < 5;
        full += count > 40;
    }
    assert_true(bare > 60 && full > 100);
    free_meadow(field);
}

TEST(nothing_grows_inside_a_box_or_a_closed_mesh_that_stands_on_the_ground)
{
    meadow *field = new_meadow(new_world(), 0);
    epi_part solids[2] = {part_of(EPI_PART_BOX), part_of(EPI_PART_MESH)};
    memcpy(solids[0].position, (float[]){-10, 2, 0}, sizeof solids->position);
    solids[1].points = (float[]){0, 0, 0, 30, 0, 0, 0, 30, 0, 0, 0, 30};
    solids[1].indices = (uint32_t[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    solids[1].triangle_count = 4;
    const epi_cover open = add_cover(field->world, &field->desc);
    plants all = find_plants(field->world, 0, 0, 0, 40);
    size_t outside = 0;
    for (size_t i = 0; i < all.count; i++) {
        const double x = all.at[i].transform.position[0], z = all.at[i].transform.position[2];
        outside += !(fabs(x + 10) < 3 && fabs(z) < 1) && !(x > 0 && z > 0 && x + z < 29.99);
    }
    ok(epi_remove_cover(field->world, open));
    ok(epi_add_shape(field->world, solids, 2, &field->desc.keep_out));
    add_cover(field->world, &field->desc);
    assert_int_equal(count_plants(field->world, 0, 0, 0, 40), outside);
    assert_true(all.count - outside > 7000);
    free(all.at);
    free_meadow(field);
}

TEST(a_ray_picks_the_nearest_plant_which_becomes_decor_that_is_drawn_alike)
{
    meadow *field = new_meadow(new_world(), 1);
    epi_world *world = field->world;
    add_cover(world, &field->desc);
    epi_query ray = EPI_QUERY_DEFAULTS;
    ray.type = EPI_QUERY_RAY;
    memcpy(ray.point, (double[]){-9, 3, 0}, sizeof ray.point);
    memcpy(ray.direction, (float[]){9, -3, 1}, sizeof ray.direction);
    epi_plant hits[64], first;
    size_t count, drawn;
    ok(epi_find_plants(world, &ray, hits, COUNT(hits), sizeof *hits, &count));
    ok(epi_find_plants(world, &ray, &first, 1, sizeof first, &count));
    require(count > 1 && count <= COUNT(hits));
    assert_true(first.place == hits[0].place && first.distance <= hits[1].distance);

    grow_at(world, 0, 0, 0, UINT32_MAX);
    const uint64_t before = digest_of_drawn(world, 0, 0, 19, &drawn);
    epi_decor decor;
    ok(epi_make_plant_decor(world, &first, &decor));
    grow_at(world, 0, 0, 0, 0);
    assert_true(digest_of_drawn(world, 0, 0, 19, &drawn) == before);
    epi_hit hit;
    ok(epi_find_decor(world, &ray, &hit, 1, &count));
    assert_near(hit.distance, first.distance, 1e-5);
    clear_sphere(world, 0, 0, 0, 20, true);
    assert_int_equal(epi_make_plant_decor(world, &first, &decor), EPI_STALE_ID);
    free_meadow(field);
}

static void assert_refused(epi_world *world, epi_cover_desc desc, const char *field)
{
    assert_int_not_equal(epi_add_cover(world, &desc, &(epi_cover){0, 0}), EPI_OK);
    assert_blamed(world, field, 0);
}

TEST(what_is_absurd_is_refused_by_name)
{
    epi_world *world = new_world();
    const epi_cover_desc good = cover_desc(world, add_box(world, pose_xyz(0, 0, 0), 4000, 1, 4000), 16);
    epi_cover_desc bad = good;
    const float densities[] = {1e6f, 0, -1, NAN, INFINITY};
    for (size_t i = 0; i < COUNT(densities); i++) {
        bad.density = densities[i];
        assert_refused(world, bad, "density");
    }
    bad = good;
    bad.kinds[0] = add_kind(world, tuft_desc()); // with no view distance
    assert_refused(world, bad, "density");
    bad = good;
    bad.surface = add_box_shape(world, (float[]){0, 0, 0}, (float[]){1e8f, 1, 1});
    assert_refused(world, bad, "surface");
    bad = good;
    bad.slope[0] = 181;
    assert_refused(world, bad, "slope");

    const epi_cover cover = add_cover(world, &good);
    assert_int_equal(epi_remove_kind(world, good.kinds[0]), EPI_IN_USE);
    epi_clearing all = EPI_CLEARING_DEFAULTS;
    all.radius = 1e6f;
    assert_int_equal(epi_clear_cover(world, &all, 1), EPI_BAD_NUMBER);
    assert_int_equal(stats_of(world).clearings, 0);
    ok(epi_remove_bodies(world, &good.body, 1));
    assert_int_equal(epi_remove_cover(world, cover), EPI_STALE_ID);
    ok(epi_remove_kind(world, good.kinds[0]));
    validate(world);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_convex_part_gets_its_density_all_over_with_plants_along_its_normals),
        cmocka_unit_test(nothing_grows_where_one_part_is_inside_another),
        cmocka_unit_test(plants_depend_on_the_surface_and_the_seed_but_not_on_its_triangles),
        cmocka_unit_test(shelves_close_above_one_another_are_each_covered_and_drawn),
        cmocka_unit_test(slope_and_height_go_by_the_rules_own_up),
        cmocka_unit_test(kinds_scales_turns_and_tints_vary_as_they_are_told),
        cmocka_unit_test(painting_a_mask_adds_and_removes_plants_and_moves_none),
        cmocka_unit_test(a_mesh_is_masked_by_weights_and_by_an_image_that_repeats),
        cmocka_unit_test(clumps_leave_some_ground_bare_and_some_full),
        cmocka_unit_test(nothing_grows_inside_a_box_or_a_closed_mesh_that_stands_on_the_ground),
        cmocka_unit_test(a_ray_picks_the_nearest_plant_which_becomes_decor_that_is_drawn_alike),
        cmocka_unit_test(what_is_absurd_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
