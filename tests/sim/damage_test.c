// Damage that is local: shattering, chipping, houses of open shells, and what loses its support.
#include "gltf/change.h"
#include "mesh/measures.h"
#include "mesh/query.h"
#include "sim/models.h"
#include "sim/save.h"
#include "sim/scene.h"
#include "support/files.h"

#define BEFORE_FIRST ((sim_body_info){.id = SIM_NO_BODY})

static bool next_piece(const scene *s, const char *prefix, sim_body_info *piece)
{
    for (sim_id id = piece->id + 1; id < sim_id_limit(s->sim); id++)
        if (sim_read_body(s->sim, id, piece) && g_str_has_prefix(piece->name, prefix))
            return true;
    return false;
}

static uint32_t add_breakable(scene *s, const char *name, const char *mode, epi_mesh *mesh)
{
    const uint32_t node = add_mesh(s, EPI_NONE, name, "static", (vec){0}, mesh);
    CHOOSE(s, node, BREAK, mode);
    return node;
}

static uint32_t add_cliff(scene *s)
{
    add_ground(s);
    return add_breakable(s, "Cliff", "chip", box_between((vec){-10, 0, -5}, (vec){10, 8, 0}));
}

static double depth_at(const scene *s, double x, double y)
{
    sim_hit hit;
    require(sim_cast_ray(s->sim, (double[3]){x, y, 9}, (float[3]){0, 0, -1}, 20, &hit));
    return -hit.point[2];
}

TEST(cells_fill_the_body_and_are_smallest_at_the_hit)
{
    for (int cells = 8; cells <= 64; cells *= 2) {
        g_auto(scene) s = new_scene();
        add_ground(&s);
        SET(&s, add_breakable(&s, "Wall", "shatter", box_between((vec){-4, 0, -0.2}, (vec){4, 3, 0.2})), CELLS, cells);
        start(&s);
        act(&s, "'do': 'shoot', 'from': [3, 2, 9], 'direction': [0, 0, -1], 'impulse': 300");
        double volumes[2] = {0, 0};
        int counts[2] = {0, 0};
        for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "Wall/", &piece);) {
            g_autoptr(epi_mesh) drawn = drawn_mesh(&s, piece.id);
            const bool is_near = vec_distance(vec_of(piece.center), (vec){3, 2, 0}) < 1.5;
            assert_true(is_closed(drawn));
            volumes[is_near] += signed_volume(drawn);
            counts[is_near]++;
        }
        assert_int_equal(counts[0] + counts[1], cells);
        assert_near(volumes[0] + volumes[1], 8 * 3 * 0.4, 1e-3);
        assert_true(volumes[0] / counts[0] > 4 * volumes[1] / counts[1]);
    }
}

TEST(a_cliff_loses_a_chip_and_keeps_its_name_and_its_other_decor)
{
    g_auto(scene) s = new_scene();
    const uint32_t cliff = add_cliff(&s);
    SET(&s, add_tuft(&s, cliff, "Near", (vec){2, 4, 0.05}), REACH, 0.01);
    add_tuft(&s, cliff, "Far", (vec){-5, 4, 0.05});
    start(&s);
    const sim_body_info before = body_named(&s, "Cliff");
    act(&s, "'do': 'shoot', 'from': [2, 4, 9], 'direction': [0, 0, -1], 'impulse': 800");
    const sim_body_info after = body_named(&s, "Cliff");
    assert_true(after.id == before.id && EPI_SAME(after.body, before.body) && after.motion == EPI_MOTION_STATIC);
    assert_string_equal(carrier_of(&s, "Far", 0), "Cliff");
    assert_true(g_str_has_prefix(carrier_of(&s, "Near", 0), "Cliff/"));
    double volume = surface_volume(&s, after.id);
    for (sim_body_info chip = BEFORE_FIRST; next_piece(&s, "Cliff/", &chip);) {
        assert_int_equal(chip.motion, EPI_MOTION_DYNAMIC);
        assert_true(vec_distance(vec_of(chip.center), (vec){2, 4, 0}) < 0.8);
        volume += surface_volume(&s, chip.id);
    }
    assert_near(volume, 20 * 8 * 5, 0.01);
    for (sim_id id = 2; id < sim_id_limit(s.sim); id++)
        sim_remove(s.sim, id);
    assert_near(depth_at(&s, 2, 4), 0.55, 0.1);
    assert_near(depth_at(&s, 4, 4), 0, 1e-4);
}

TEST(a_saved_cliff_keeps_its_crater_and_chips_on_under_new_names)
{
    g_auto(scene) s = new_scene();
    add_cliff(&s);
    start(&s);
    act(&s, "'do': 'shoot', 'from': [2, 4, 9], 'direction': [0, 0, -1], 'impulse': 800");
    run(&s, 120);
    epi_error error;
    require(sim_save(s.sim, scratch_path("cliff.glb"), &error));
    g_auto(scene) saved = open_scene(scratch_path("cliff.glb"));
    start(&saved);
    assert_near(depth_at(&saved, 2, 4), depth_at(&s, 2, 4), 1e-3);
    act(&saved, "'do': 'shoot', 'from': [-4, 4, 9], 'direction': [0, 0, -1], 'impulse': 800");
    assert_true(has_body(&saved, "Cliff") && has_body(&saved, "Cliff/15"));
}

static void add_quarry(scene *s)
{
    add_breakable(s, "Quarry", "chip", box_between((vec){-20, -3, -20}, (vec){20, 0, 20}));
}

TEST(ground_that_is_shot_again_and_again_stays_whole_and_simple_and_holds_its_chips)
{
    g_auto(scene) s = new_scene();
    add_quarry(&s);
    start(&s);
    for (int i = 0; i < 12; i++) {
        act(&s, "'do': 'shoot', 'from': [%g, 9, %g], 'direction': [0, -1, 0], 'impulse': 800", 0.7 * (i % 4), 0.23 * i);
        run(&s, 2);
    }
    run(&s, 60);
    g_autoptr(epi_mesh) drawn = drawn_mesh(&s, body_named(&s, "Quarry").id);
    assert_in_range(drawn->index_count / 3, 100, 3000);
    double volume = signed_volume(drawn);
    for (sim_body_info chip = BEFORE_FIRST; next_piece(&s, "Quarry/", &chip);) {
        assert_true(chip.center[1] > -1.2);
        volume += surface_volume(&s, chip.id);
    }
    assert_near(volume, 40 * 3 * 40, 0.02);
}

TEST(blasts_do_not_grind_the_chips_of_earlier_ones)
{
    g_auto(scene) s = new_scene();
    add_quarry(&s);
    start(&s);
    for (int i = 0; i < 4; i++)
        act(&s, "'do': 'blast', 'at': [%d, 0.2, 0], 'radius': 5, 'impulse': 3000", i);
    assert_true(has_body(&s, "Quarry/0") && has_body(&s, "Quarry/31"));
    assert_in_range(sim_id_limit(s.sim), 33, 48);

    epi_error error;
    require(sim_save(s.sim, scratch_path("quarry.glb"), &error));
    g_auto(scene) saved = open_scene(scratch_path("quarry.glb"));
    start(&saved);
    for (int i = 0; i < 3; i++)
        act(&saved, "'do': 'blast', 'at': [1, 0.2, 0], 'radius': 5, 'impulse': 3000");
    assert_in_range(sim_read_stats(saved.sim).bodies, 33, 10 * 48);
}

TEST(ground_does_not_hang_from_a_post_but_a_pillar_falls_off_its_foot)
{
    g_auto(scene) s = new_scene();
    add_quarry(&s);
    add_box(&s, EPI_NONE, "Post", "static", (vec){0, 1, 0}, (vec){0.2, 2, 0.2});
    add_breakable(&s, "Pillar", "chip", box_between((vec){9.9, 0, -0.1}, (vec){10.1, 5, 0.1}));
    start(&s);
    act(&s, "'do': 'blast', 'at': [0, 0.1, 0.2], 'radius': 5, 'impulse': 9000");
    act(&s, "'do': 'shoot', 'from': [10, 0.1, 9], 'direction': [0, 0, -1], 'impulse': 800");
    assert_int_equal(body_named(&s, "Quarry").motion, EPI_MOTION_STATIC);
    assert_int_equal(body_named(&s, "Pillar").motion, EPI_MOTION_DYNAMIC);
}

TEST(a_sheet_of_terrain_outweighs_its_chips)
{
    g_auto(scene) s = new_scene();
    const float corners[] = {-9, 0, -9, 9, 0, -9, -9, 0, 9, 9, 0, 9};
    add_breakable(&s, "Field", "chip", epi_mesh_from_triangles(corners, (uint32_t[]){0, 2, 1, 1, 2, 3}, 2, NULL));
    start(&s);
    act(&s, "'do': 'blast', 'at': [1, 0.1, 2], 'radius': 5, 'impulse': 9000");
    const sim_body_info field = body_named(&s, "Field");
    assert_near(field.mass / surface_volume(&s, field.id), 600, 6);
}

TEST(cut_faces_take_the_interior_material)
{
    g_auto(scene) s = new_scene();
    const uint32_t post = add_breakable(&s, "Post", "cut", box_of(0.5f, 2, 0.5f));
    static const epi_material red = {.color = {1, 0, 0, 1}};
    add_mesh(&s, EPI_NONE, "Swatch", NULL, (vec){9, 0, 0}, epi_mesh_box((float[3]){1, 1, 1}, &red));
    const uint32_t material = epi_document_count(s.document, EPI_LIST_MATERIALS) - 1;
    json_object_set_new(epi_document_edit(s.document, EPI_LIST_MATERIALS, material), "name", json_string("Sap"));
    epi_document_set_key(s.document, post, EPI_KEY_INTERIOR, &(epi_key_value){.given = true, .name = "Sap"});
    start(&s);
    act(&s, "'do': 'break', 'body': 'Post'");
    g_autoptr(epi_mesh) top = drawn_mesh(&s, body_named(&s, "Post/1").id);
    for (uint32_t t = 0; t < top->index_count / 3; t++)
        assert_int_equal(epi_mesh_material(top, t)->color[1] == 0, epi_mesh_corner(top, t, 0)->normal[1] < -0.99);

    epi_error error;
    epi_document_set_key(s.document, post, EPI_KEY_INTERIOR, &(epi_key_value){.given = true, .name = "Resin"});
    assert_null(epi_document_level(s.document, &error));
    assert_true(strstr(error.message, "\"Resin\"") && strstr(error.message, "Sap"));
}

TEST(a_kit_house_weighs_what_its_walls_do_and_shatters_into_solids_that_come_down)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t house = add_breakable(&s, "House", "shatter", kit_house());
    CHOOSE(&s, house, COLLIDER, "fit");
    SET(&s, house, CELLS, 32);
    start(&s);
    const double walls = 4 * 6 * 3 * 0.2, roof = 2 * 6.4 * hypot(3.2, 1.6) * 0.12;
    assert_near(body_named(&s, "House").mass, 600 * (walls + roof), 600);
    act(&s, "'do': 'break', 'body': 'House'");
    for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "House/", &piece);) {
        g_autoptr(epi_mesh) drawn = drawn_mesh(&s, piece.id);
        assert_int_equal(piece.motion == EPI_MOTION_STATIC, drawn->min[1] < 0.01);
        // From any side, the first face that is met looks towards the eye.
        for (int i = 0; i < 6; i++) {
            float from[3], towards[3] = {0.01f, 0.02f, 0.03f};
            towards[i / 2] = i % 2 ? 1 : -1;
            vec_store_floats(vec_step(vec_of(piece.center), vec_of_floats(towards), -20), from);
            epi_mesh_hit hit;
            if (!epi_mesh_raycast(drawn, from, towards, 40, &hit))
                continue;
            const epi_triangle face = epi_mesh_triangle(drawn, hit.triangle);
            assert_true(vec_dot(epi_triangle_cross(&face), vec_of_floats(towards)) < 0);
        }
    }
}

TEST(a_house_that_chips_keeps_a_thin_roof)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    g_autoptr(epi_mesh) roof = house_part(4);
    const float corners[] = {-3, 0, 3, 3, 0, 3, 3, 3, 3, -3, 3, 3, 3, 0, -3, -3, 0, -3, -3, 3, -3, 3, 3, -3};
    g_autoptr(epi_mesh) walls =
        epi_mesh_from_triangles(corners, (uint32_t[]){0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7}, 4, NULL);
    add_breakable(&s, "House", "chip", epi_mesh_merge((const epi_mesh *[]){roof, walls}, NULL, 2));
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 1, 9], 'direction': [0, 0, -1], 'impulse': 300");
    assert_true(has_body(&s, "House/0"));
    assert_true(surface_volume(&s, body_named(&s, "House").id) < 0.12 * (2 * 6 * 3 + 6.4 * hypot(3.2, 1.6)));
}

TEST(caps_cover_each_point_once_where_walls_run_into_each_other)
{
    g_auto(scene) s = new_scene();
    CHOOSE(&s, add_breakable(&s, "House", "cut", kit_house()), COLLIDER, "fit");
    start(&s);
    act(&s, "'do': 'cut', 'body': 'House', 'at': [0, 1, 0], 'normal': [0, 1, 0]");
    g_autoptr(epi_mesh) base = drawn_mesh(&s, body_named(&s, "House/0").id);
    double area = 0;
    for (uint32_t t = 0; t < base->index_count / 3; t++) {
        const epi_triangle face = epi_mesh_triangle(base, t);
        area += fmax(epi_triangle_cross(&face).y / 2, 0);
    }
    assert_near(area, 6 * 6 - 5.6 * 5.6, 1e-3);
}

static void add_split_house(scene *s)
{
    add_ground(s);
    for (int i = 0; i < HOUSE_PARTS; i++) {
        g_autofree char *name = g_strdup_printf("%s %d", i < 4 ? "Wall" : "Roof", i);
        CHOOSE(s, add_breakable(s, name, "shatter", house_part(i)), COLLIDER, "fit");
    }
}

TEST(the_pieces_at_the_hit_fly_out_of_a_wall_that_stays)
{
    g_auto(scene) s = new_scene();
    add_split_house(&s);
    start(&s);
    act(&s, "'do': 'shoot', 'from': [1, 1.5, 9], 'direction': [0, 0, -1], 'impulse': 300");
    run(&s, 90);
    int flown = 0, rooted = 0;
    for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "Wall 1/", &piece);) {
        flown += fabs(piece.center[2] - 2.9) > 0.5;
        rooted += piece.motion == EPI_MOTION_STATIC;
    }
    assert_true(flown > 0 && rooted > 0);
    assert_int_equal(body_named(&s, "Roof 5").motion, EPI_MOTION_STATIC);
}

TEST(splinters_fly_out_of_a_heavy_block_that_keeps_its_momentum)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t block = add_box(&s, EPI_NONE, "Block", "dynamic", (vec){0, 0.75, 0}, (vec){1.5, 1.5, 1.5});
    CHOOSE(&s, block, BREAK, "shatter");
    SET(&s, block, CELLS, 24);
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 1, 9], 'direction': [0, 0, -1], 'impulse': 300");
    vec momentum = {0};
    for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "Block/", &piece);)
        momentum = vec_step(momentum, vec_of_floats(piece.velocity), piece.mass);
    assert_near(vec_distance(momentum, (vec){0, 0, -300}), 0, 0.01);
    run(&s, 90);
    int flown = 0;
    for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "Block/", &piece);)
        flown += piece.center[2] > 1.25;
    assert_in_range(flown, 1, 12);
}

TEST(what_lies_beneath_a_ground_with_no_thickness_stays_there)
{
    g_auto(scene) s = new_scene();
    const float corners[] = {-99, 0, -99, 99, 0, -99, -99, 0, 99, 99, 0, 99};
    add_mesh(&s, EPI_NONE, "Ground", "static", (vec){0},
             epi_mesh_from_triangles(corners, (uint32_t[]){0, 2, 1, 1, 2, 3}, 2, NULL));
    SET(&s, add_breakable(&s, "Rock", "shatter", box_between((vec){-1, -1, -1}, (vec){1, 1, 1})), CELLS, 40);
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 0.1, 9], 'direction': [0, 0, -1], 'impulse': 900");
    run(&s, 120);
    int loose = 0, buried = 0;
    for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "Rock/", &piece);) {
        assert_true(piece.center[1] > 0 || piece.motion == EPI_MOTION_STATIC);
        loose += piece.motion == EPI_MOTION_DYNAMIC;
        buried += piece.center[1] < 0;
    }
    assert_true(loose > 0 && buried > 0);
}

TEST(a_hard_shot_throws_no_splinter_out_of_sight)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    add_breakable(&s, "Stake", "shatter", box_between((vec){-0.05, 0, -0.05}, (vec){0.05, 1, 0.05}));
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 0.8, 9], 'direction': [0, 0, -1], 'impulse': 2000");
    double fastest = 0;
    for (sim_body_info piece = BEFORE_FIRST; next_piece(&s, "Stake/", &piece);)
        fastest = fmax(fastest, vec_length(vec_of_floats(piece.velocity)));
    assert_in_range(fastest, 5, 30);
}

TEST(a_roof_falls_with_its_last_wall_and_what_was_put_in_the_air_stays)
{
    g_auto(scene) s = new_scene();
    add_split_house(&s);
    add_breakable(&s, "Isle", "shatter", box_between((vec){20, 5, 0}, (vec){22, 6, 2}));
    add_breakable(&s, "Hut", "shatter", box_between((vec){20, 6, 0}, (vec){21, 7, 1}));
    start(&s);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(body_named(&s, "Roof 4").motion, EPI_MOTION_STATIC);
        act(&s, "'do': 'remove', 'body': 'Wall %d'", (i + 2) % 4);
    }
    act(&s, "'do': 'remove', 'body': 'Isle'");
    run(&s, 180);
    assert_true(body_named(&s, "Roof 4").center[1] < 1 && body_named(&s, "Roof 5").center[1] < 1);
    assert_int_equal(body_named(&s, "Hut").motion, EPI_MOTION_STATIC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_fill_the_body_and_are_smallest_at_the_hit),
        cmocka_unit_test(a_cliff_loses_a_chip_and_keeps_its_name_and_its_other_decor),
        cmocka_unit_test(a_saved_cliff_keeps_its_crater_and_chips_on_under_new_names),
        cmocka_unit_test(ground_that_is_shot_again_and_again_stays_whole_and_simple_and_holds_its_chips),
        cmocka_unit_test(blasts_do_not_grind_the_chips_of_earlier_ones),
        cmocka_unit_test(ground_does_not_hang_from_a_post_but_a_pillar_falls_off_its_foot),
        cmocka_unit_test(a_sheet_of_terrain_outweighs_its_chips),
        cmocka_unit_test(cut_faces_take_the_interior_material),
        cmocka_unit_test(a_kit_house_weighs_what_its_walls_do_and_shatters_into_solids_that_come_down),
        cmocka_unit_test(a_house_that_chips_keeps_a_thin_roof),
        cmocka_unit_test(caps_cover_each_point_once_where_walls_run_into_each_other),
        cmocka_unit_test(the_pieces_at_the_hit_fly_out_of_a_wall_that_stays),
        cmocka_unit_test(splinters_fly_out_of_a_heavy_block_that_keeps_its_momentum),
        cmocka_unit_test(what_lies_beneath_a_ground_with_no_thickness_stays_there),
        cmocka_unit_test(a_hard_shot_throws_no_splinter_out_of_sight),
        cmocka_unit_test(a_roof_falls_with_its_last_wall_and_what_was_put_in_the_air_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
