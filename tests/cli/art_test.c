// Published models, from beside the checkout: cutting every tree, and drawing a large level made of them.
#include "support/test.h"

#include "../mesh/measures.h"
#include "author/import.h"
#include "author/rig.h"
#include "author/save.h"
#include "gltf/art.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "mesh/cut.h"
#include "support/files.h"
#include "support/picture.h"
#include "support/program.h"

static const char *const trees[] = {"kaykit-hexagon/decoration/nature/tree_single_A.gltf",
                                    "kaykit-hexagon/decoration/nature/tree_single_B.gltf",
                                    "kaykit-hexagon/decoration/nature/trees_A_medium.gltf",
                                    "pmndrs-market-draco/low-poly-tree/model.gltf",
                                    "pmndrs-market-draco/palm-detailed-long/model.gltf",
                                    "pmndrs-market-draco/palm-short/model.gltf",
                                    "quaternius-stylized-nature/BirchTree_1.gltf",
                                    "quaternius-stylized-nature/BirchTree_2.gltf",
                                    "quaternius-stylized-nature/DeadTree_1.gltf",
                                    "quaternius-stylized-nature/MapleTree_1.gltf",
                                    "quaternius-ultimate-nature/CommonTree_1.glb",
                                    "quaternius-ultimate-nature/PalmTree_1.glb",
                                    "quaternius-ultimate-nature/PalmTree_2.glb",
                                    "quaternius-ultimate-nature/PalmTree_3.glb",
                                    "quaternius-ultimate-nature/PineTree_1.glb",
                                    "quaternius-ultimate-nature/Willow_1.glb"};

static const char *art_path(const char *name)
{
    g_autofree char *path = g_build_filename("gltf/art", name, NULL);
    return shared_path(path);
}

static uint32_t import_model(epi_document *document, const char *name)
{
    epi_error error;
    g_autoptr(epi_document) model = epi_document_open(art_path(name), NULL, &error);
    uint32_t mesh = model ? epi_document_import_mesh(document, model, name, &error) : EPI_NONE;
    if (mesh == EPI_NONE)
        fail_msg("%s", error.message);
    return mesh;
}

static double area_in_plane(const epi_mesh *mesh, const epi_plane *plane)
{
    double area = 0;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        double off = 0;
        for (size_t i = 0; i < 3; i++)
            off += fabs(epi_plane_distance(plane, epi_mesh_corner(mesh, t, i)->position));
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        area += off < 1e-5 ? vec_length(epi_triangle_cross(&triangle)) / 2 : 0;
    }
    return area;
}

TEST(every_tree_is_cut_and_capped_at_every_height)
{
    shared_path("gltf/art");
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.make_lods = false;
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
        g_autoptr(epi_document) document = epi_document_new(&desc);
        const epi_mesh *tree = epi_document_model(document, import_model(document, trees[i]), NULL)->lods[0];
        for (int tenth = 1; tenth <= 8; tenth++) {
            float point[3] = {0, tree->min[1] + (tree->max[1] - tree->min[1]) * (float)tenth / 10, 0};
            epi_plane plane = epi_plane_through(point, (float[3]){0.1f, 1, 0.05f});
            epi_mesh *pieces[2];
            require(epi_mesh_cut(tree, &plane, NULL, pieces) == EPI_CUT_IN_TWO);
            g_autoptr(epi_mesh) stump = pieces[0];
            g_autoptr(epi_mesh) top = pieces[1];
            double caps[2] = {area_in_plane(stump, &plane), area_in_plane(top, &plane)};
            if (tenth <= 5 && !(caps[0] > 0 && caps[1] > 0))
                fail_msg("%s has no cap at %d tenths of its height", trees[i], tenth);
            assert_near(area_of(stump) + area_of(top) - caps[0] - caps[1], area_of(tree), 1e-4 * area_of(tree));
            if (is_closed(tree)) {
                assert_true(is_closed(stump) && is_closed(top));
                assert_near(signed_volume(stump) + signed_volume(top), signed_volume(tree), 1e-3 * signed_volume(tree));
            }
        }
    }
}

static uint32_t add_body(epi_document *document, uint32_t parent, const char *name, uint32_t mesh, const char *motion,
                         vec at)
{
    uint32_t node = epi_document_add_node(document, parent, name);
    epi_document_set_trs(document, node, &(epi_trs){{at.x, at.y, at.z}, {0, 0, 0, 1}, {1, 1, 1}});
    epi_document_set_mesh(document, node, mesh);
    epi_document_set_choice(document, node, EPI_KEY_BODY, motion);
    return node;
}

// A field, and platforms that hang over it until they drop.
static void write_field(const char *path)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    const epi_material soil = {.color = {0.12f, 0.1f, 0.05f, 1}};
    g_autoptr(epi_mesh) field = epi_mesh_box((const float[3]){70, 0.5f, 70}, &soil);
    add_body(document, EPI_NONE, "Field", epi_document_add_mesh(document, field, NULL), "static", (vec){0, -0.5, 0});
    uint32_t platforms = epi_document_add_node(document, EPI_NONE, "Platforms");
    uint32_t mesh = import_model(document, "kenney-platformer/platform-grass-large-round.glb");
    for (int i = -1; i <= 1; i++)
        add_body(document, platforms, "Platform", mesh, "dynamic", (vec){6 * i, 3, 62});
    require(epi_document_save(document, path, NULL));
}

static void scatter(const char *level, const char *model, const char *on, const char *count, const char *view_distance,
                    const char *tint)
{
    g_auto(test_run) run =
        EPIPHYTE("scatter", level, "--model", art_path(model), "--on", on, "--count", count, "--seed", count, "--slope",
                 "0,10", "--scale", "0.7,1.2", "--view-distance", view_distance, "--tint", tint, "-o", level);
    assert_exit(run, 0);
}

static test_picture draw(const char *level, const char *steps, const char *name)
{
    g_auto(test_run) run = EPIPHYTE("render", level, "-o", scratch_path(name), "--steps", steps, "--size", "480x270",
                                    "--quality", "low", "--eye", "0,5,73", "--target", "0,2,62", "--json");
    assert_exit(run, 0);
    assert_true(json_integer_value(json_object_get(run.json, "drawn")) > 1500); // 600 flowers, and the grass in reach
    assert_in_range(json_integer_value(json_object_get(run.json, "draw_calls")), 1, 80);
    return read_picture(scratch_path(name));
}

// The mean row of the pure red pixels, which are the flowers on the platforms.
static double red_row(const test_picture *picture)
{
    double rows = 0, count = 0;
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            const uint8_t *pixel = pixel_at(picture, x, y);
            bool red = pixel[0] > 100 && pixel[1] < 40 && pixel[2] < 40;
            rows += red ? y : 0;
            count += red;
        }
    }
    assert_true(count > 50);
    return rows / count;
}

TEST(a_hundred_thousand_instances_load_and_those_on_bodies_move)
{
    shared_path("gltf/art");
    const char *level = scratch_path("field.glb");
    write_field(level);
    scatter(level, "quaternius-stylized-nature/Flower_2.gltf", "Platforms", "600", "100", "ff0000");
    scatter(level, "quaternius-ultimate-nature/PalmTree_1.glb", "Field", "41", "200", "ffffff");
    scatter(level, "quaternius-ultimate-nature/PineTree_1.glb", "Field", "59", "200", "ffffff");
    scatter(level, "pmndrs-market-draco/formation-rock/model.gltf", "Field", "100", "60", "ffffff");
    scatter(level, "kaykit-hexagon/decoration/nature/rock_single_C.gltf", "Field", "2000", "40", "ffffff");
    scatter(level, "quaternius-stylized-nature/Grass_Small.gltf", "Field", "100000", "40", "ffffff");

    g_auto(test_run) check = EPIPHYTE("check", level, "--json");
    assert_exit(check, 0);
    assert_int_equal(json_integer_value(json_object_get(check.json, "decor")), 102800);
    assert_int_equal(json_array_size(json_object_get(check.json, "warnings")), 0);

    g_auto(test_picture) hanging = draw(level, "0", "hanging.png");
    g_auto(test_picture) landed = draw(level, "120", "landed.png");
    assert_true(red_row(&landed) > red_row(&hanging) + 40);
}

// Weightless platforms in rows, 9 m apart, which all rise, turn and slowly tip.
static void write_islands(const char *path, int side)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    uint32_t islands = epi_document_add_node(document, EPI_NONE, "Islands");
    uint32_t mesh = import_model(document, "kenney-platformer/platform-grass-large-round.glb");
    for (int i = 0; i < side * side; i++) {
        const int row = i / side, column = i % side;
        const vec at = {9 * (column - side / 2.0), 0, -9 * row};
        const epi_level_body drifting = {.motion = EPI_MOTION_DYNAMIC,
                                         .density = 600,
                                         .strength = 100,
                                         .impact_speed = INFINITY,
                                         .cells = 8,
                                         .velocity = {0, 1.5f + sinf((float)i) / 4, 0},
                                         .spin = {cosf((float)i) / 8, 1, 0}};
        epi_document_set_body(document, add_body(document, islands, "Island", mesh, "dynamic", at), &drifting);
    }
    require(epi_document_save(document, path, NULL));
}

static test_picture draw_islands(const char *level, const char *steps, const char *height, const char *name)
{
    g_autofree char *eye = g_strdup_printf("0,%s,9", height), *target = g_strdup_printf("0,%s,-60", height);
    g_auto(test_run) run = EPIPHYTE("render", level, "-o", scratch_path(name), "--steps", steps, "--size", "960x540",
                                    "--quality", "low", "--eye", eye, "--target", target, "--json");
    assert_exit(run, 0);
    assert_in_range(json_integer_value(json_object_get(run.json, "drawn")), 500, 5000);
    assert_in_range(json_integer_value(json_object_get(run.json, "draw_calls")), 8, 80);
    return read_picture(scratch_path(name));
}

TEST(eight_kinds_ride_each_of_thousands_of_moving_bodies)
{
#ifdef EPI_SANITIZED
    skip(); // it takes minutes there, and runs no code that the test above does not
#endif
    shared_path("gltf/art");
    const char *level = scratch_path("islands.glb");
    write_islands(level, 48);
    scatter(level, "quaternius-stylized-nature/Flower_2.gltf", "Islands", "20001", "60", "ff0000");
    scatter(level, "quaternius-stylized-nature/Grass_Small.gltf", "Islands", "80000", "50", "ffffff");
    scatter(level, "quaternius-stylized-nature/Bush.gltf", "Islands", "6000", "120", "ffffff");
    scatter(level, "quaternius-ultimate-nature/PalmTree_1.glb", "Islands", "4000", "250", "ffffff");
    scatter(level, "quaternius-ultimate-nature/Rock_Moss_1.glb", "Islands", "7000", "100", "ffffff");
    scatter(level, "quaternius-ultimate-nature/Plant_1.glb", "Islands", "8000", "80", "ffffff");
    scatter(level, "kenney-platformer/grass.glb", "Islands", "15000", "60", "ffffff");
    scatter(level, "kaykit-hexagon/decoration/props/barrel.gltf", "Islands", "9000", "60", "ffffff");

    g_auto(test_picture) before = draw_islands(level, "0", "3", "before.png");
    g_auto(test_picture) risen = draw_islands(level, "60", "3", "risen.png");
    g_auto(test_picture) followed = draw_islands(level, "60", "4.5", "followed.png");
    assert_true(red_row(&risen) < red_row(&before) - 50);
    assert_near(red_row(&followed), red_row(&before), 25);
}

// Seen from below, the trunk of the palm hides a leaf in some of its impostor's views. The maple is wide.
TEST(a_tree_whose_height_is_under_3_5_percent_of_the_view_is_a_quad_in_each_pass)
{
    const char *names[] = {"pmndrs-market-draco/palm-short/model.gltf", "quaternius-stylized-nature/MapleTree_1.gltf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(epi_document) document = epi_document_new(NULL);
        const uint32_t mesh = import_model(document, names[i]);
        epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, "Tree"), mesh);
        require(epi_document_save(document, scratch_path("tree.glb"), NULL));
        const epi_mesh *tree = epi_document_mesh(document, mesh, NULL);
        g_autofree char *eye = g_strdup_printf("0,0,%d", (int)ceil((tree->max[1] - tree->min[1]) / (2 * 0.035)));
        g_auto(test_run) run = EPIPHYTE("render", scratch_path("tree.glb"), "-o", scratch_path("tree.png"), "--size",
                                        "32x32", "--fov", "90", "--eye", eye, "--target", "0,0,0", "--json");
        assert_exit(run, 0);
        assert_in_range(json_integer_value(json_object_get(run.json, "triangles")), 2, 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tree_is_cut_and_capped_at_every_height),
        cmocka_unit_test(a_tree_whose_height_is_under_3_5_percent_of_the_view_is_a_quad_in_each_pass),
        cmocka_unit_test(a_hundred_thousand_instances_load_and_those_on_bodies_move),
        cmocka_unit_test(eight_kinds_ride_each_of_thousands_of_moving_bodies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
