// Height fields, against the same surface as a mesh.
#include "meadow.h"

enum { COLUMNS = 41, ROWS = 70 };

typedef struct terrain {
    uint16_t heights[COLUMNS * ROWS];
    uint8_t cells[(COLUMNS - 1) * (ROWS - 1)];
    epi_part part;
} terrain;

static void make_terrain(terrain *land, float roughness)
{
    for (size_t i = 0; i < COUNT(land->heights); i++)
        land->heights[i] = (uint16_t)(30000 + 20000 * sinf((float)i / 500) + random_between(0, roughness));
    for (size_t i = 0; i < COUNT(land->cells); i++)
        land->cells[i] =
            (uint8_t)((random_below(8) == 0 ? EPI_CELL_HOLE : 0) | (random_below(2) ? EPI_CELL_FLIPPED : 0));
    land->part = EPI_PART_DEFAULTS;
    land->part.type = EPI_PART_HEIGHTS;
    memcpy(land->part.position, (float[]){-10, -3, -20}, sizeof land->part.position);
    land->part.columns = COLUMNS;
    land->part.rows = ROWS;
    land->part.spacing[0] = 0.5f;
    land->part.spacing[1] = 0.75f;
    land->part.height_scale = 1.0f / 8192;
    land->part.short_heights = land->heights;
    land->part.cells = land->cells;
}

static epi_body add_as_mesh(epi_world *world, const terrain *land)
{
    static float points[COLUMNS * ROWS][3];
    static uint32_t indices[COLUMNS * ROWS * 2][3];
    epi_part mesh = EPI_PART_DEFAULTS;
    for (uint32_t at = 0; at < COLUMNS * ROWS; at++) {
        const uint32_t column = at % COLUMNS, row = at / COLUMNS, below = at + COLUMNS;
        memcpy(points[at],
               (float[]){(float)column * 0.5f - 10, (float)land->heights[at] / 8192 - 3, (float)row * 0.75f - 20},
               sizeof *points);
        if (column == COLUMNS - 1 || row == ROWS - 1 || land->cells[at - row] & EPI_CELL_HOLE)
            continue;
        const uint32_t pairs[2][6] = {{at, below, below + 1, at, below + 1, at + 1},
                                      {at, below, at + 1, at + 1, below, below + 1}};
        memcpy(indices[mesh.triangle_count], pairs[land->cells[at - row] == EPI_CELL_FLIPPED], sizeof *pairs);
        mesh.triangle_count += 2;
    }
    mesh.type = EPI_PART_MESH;
    mesh.points = *points;
    mesh.point_count = COLUMNS * ROWS;
    mesh.indices = *indices;
    return add_shaped_body(world, &mesh, 1, pose_xyz(0, 0, 0));
}

static void assert_same_gaps(const epi_world *world, epi_body field, epi_body mesh)
{
    for (int i = 0; i < 1000; i++) {
        const epi_pose at = random_pose(i % 10 ? 25 : 500);
        epi_gap gaps[2];
        ok(epi_measure_gap(world, field, at.position, &gaps[0]));
        ok(epi_measure_gap(world, mesh, at.position, &gaps[1]));
        assert_near(gaps[0].distance, gaps[1].distance, 1e-5);
    }
}

TEST(gaps_are_those_of_its_triangles_also_after_a_region_is_raised)
{
    static terrain land;
    make_terrain(&land, 9000);
    epi_world *world = new_world();
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    epi_body field;
    ok(epi_add_shape(world, &land.part, 1, &desc.shape));
    ok(epi_add_body(world, &desc, &field));
    assert_true(stats_of(world).bytes < 20000);
    assert_same_gaps(world, field, add_as_mesh(world, &land));

    for (size_t i = 0; i < 6; i++)
        land.heights[(31 + i / 3) * COLUMNS + 16 + i % 3] = UINT16_MAX;
    ok(epi_update_heights(world, desc.shape, 16, 31, 3, 2));
    assert_same_gaps(world, field, add_as_mesh(world, &land));
    assert_int_equal(epi_update_heights(world, desc.shape, 40, 0, 2, 1), EPI_BAD_NUMBER);
    epi_destroy_world(world);
}

TEST(cover_lies_on_its_triangles_and_is_as_dense_as_on_them)
{
    static terrain land;
    make_terrain(&land, 2000);
    epi_world *world = new_world();
    const epi_body mesh = add_as_mesh(world, &land);
    epi_cover_desc desc = cover_desc(world, mesh, 30);
    const epi_cover on_mesh = add_cover(world, &desc);
    const size_t expected = count_plants(world, 0, 0, 0, 100);
    ok(epi_remove_cover(world, on_mesh));

    ok(epi_add_shape(world, &land.part, 1, &desc.surface));
    add_cover(world, &desc);
    plants found = find_plants(world, 0, 0, 0, 100);
    assert_near((double)found.count / (double)expected, 1, 0.02);
    for (size_t i = 0; i < found.count; i++) {
        epi_gap gap;
        ok(epi_measure_gap(world, mesh, found.at[i].transform.position, &gap));
        assert_near(gap.distance, 0, 1e-5);
    }
    free(found.at);
    epi_destroy_world(world);
}

TEST(grown_plants_follow_new_heights_and_none_grows_by_one_that_is_not_a_number)
{
    meadow *field = new_meadow(new_world(), 0);
    add_cover(field->world, &field->desc);
    grow_at(field->world, 0, 0, 0, UINT32_MAX);
    for (size_t i = 0; i < 25; i++)
        field->heights[(62 + i / 5) * HILL_POINTS + 62 + i % 5] = 9;
    field->heights[64 * HILL_POINTS + 74] = NAN;
    ok(epi_update_heights(field->world, field->ground, 62, 62, 13, 5));
    assert_true(grow_at(field->world, 0, 0, 0, 0) == INFINITY);

    size_t count;
    digest_of_drawn(field->world, 10, 0, 1, &count);
    assert_int_equal(count, 0);
    epi_view view = camera_view(0, 9, 4, 6);
    spans seen = cull(field->world, &view);
    assert_true(seen.records > 150);
    free(seen.at);
    assert_near((double)count_plants(field->world, 0, 9, 0, 2), 16 * 4 * 3.14, 25);
    free_meadow(field);
}

TEST(a_height_field_is_refused_turned_or_beside_another_part_or_with_no_cells)
{
    static terrain land;
    make_terrain(&land, 0);
    epi_world *world = new_world();
    epi_shape shape;
    assert_int_equal(epi_add_shape(world, (epi_part[]){EPI_PART_DEFAULTS, land.part}, 2, &shape), EPI_BAD_ARGUMENT);
    assert_blamed(world, "parts", 1);
    land.part.rows = 1;
    assert_int_equal(epi_add_shape(world, &land.part, 1, &shape), EPI_BAD_NUMBER);
    land.part.rows = ROWS;
    land.part.rotation[1] = 0.1f;
    assert_int_equal(epi_add_shape(world, &land.part, 1, &shape), EPI_BAD_ARGUMENT);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_are_those_of_its_triangles_also_after_a_region_is_raised),
        cmocka_unit_test(cover_lies_on_its_triangles_and_is_as_dense_as_on_them),
        cmocka_unit_test(grown_plants_follow_new_heights_and_none_grows_by_one_that_is_not_a_number),
        cmocka_unit_test(a_height_field_is_refused_turned_or_beside_another_part_or_with_no_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
