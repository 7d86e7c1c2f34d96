// Levels of detail that an artist made, through placing, painting and `scatter`.
#include "edit/workshop.h"

#include "author/named_levels.h"
#include "author/save.h"
#include "author/tree.h"
#include "edit/palette/source.h"
#include "gltf/art.h"
#include "level/keys.h"
#include "mesh/primitives.h"
#include "support/program.h"

static const epi_material moss = {.color = {0.1f, 0.4f, 0.1f, 1}};
static const uint32_t segments[] = {32, 12, 5};

static uint32_t add_ball(epi_document *document, int level)
{
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(0.5f, segments[level], &moss);
    return epi_document_add_mesh(document, ball, NULL);
}

static const char *saved(const epi_document *document)
{
    must(epi_document_save(document, scratch_path("Ball.glb"), &why));
    return scratch_path("Ball.glb");
}

// In a row and out of order, and one of them a group. Beside them is a node that only looks like a level.
static const char *named_levels(int style)
{
    static const char *const styles[][3] = {
        {"Ball_LOD0", "Ball_LOD1", "Ball_lod2"},         {"Ball", "Ball_LOD1", "Ball_LOD2"},
        {"Ball.LOD0", "Ball-lod_1", "Ball LOD02"},       {"LOD0", "LOD1", "LOD2"},
        {"Ball_LOD0.002", "Ball_LOD1.001", "Ball_LOD2"}, {"Ball.001", "Ball_LOD1.001", "Ball_LOD2.001"},
        {"Ball.004", "Ball.004_LOD1", "Ball.004_LOD2"}};
    const char *const *names = styles[style];
    g_autoptr(epi_document) document = epi_document_new(NULL);
    for (int level = 2; level >= 0; level--) {
        uint32_t node = epi_document_add_node(document, EPI_NONE, names[level]);
        epi_document_set_trs(document, node, &(epi_trs){{3 * level, 0.5, 0}, {0, 0, 0, 1}, {1, 1, 1}});
        epi_document_set_mesh(document, level == 1 ? epi_document_add_node(document, node, "Skin") : node,
                              add_ball(document, level));
    }
    epi_document_add_node(document, EPI_NONE, "Socket_LOD1");
    return saved(document);
}

static const char *extension_levels(void)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    uint32_t node = epi_document_add_node(document, EPI_NONE, "Ball");
    epi_document_set_mesh(document, node, add_ball(document, 0));
    epi_document_set_lods(document, node, (uint32_t[]){add_ball(document, 1), add_ball(document, 2)},
                          (float[]){0.3f, 0.1f}, 2);
    return saved(document);
}

// Returns how many riders are mossy. Each must have just the artist's levels, all in one place.
static int check_balls(const epi_level *level, bool has_sizes)
{
    int count = 0;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(level, i)); i++) {
        const epi_level_model *model = rider->model;
        if (!model || model->lods[0]->sections[0].material->color[1] != moss.color[1])
            continue;
        count++;
        assert_int_equal(model->lod_count, 3);
        assert_false(model->wants_impostor);
        for (int k = 0; k < 3; k++) {
            g_autoptr(epi_mesh) ball = epi_mesh_sphere(0.5f, segments[k], &moss);
            assert_int_equal(model->lods[k]->index_count, ball->index_count);
            assert_near(model->lods[k]->max[0], model->lods[0]->max[0], 0.15);
        }
        // A ball of 12 segments is 1.7% of its width off, which is a pixel or two at about 15% of the view.
        assert_near(model->lod_sizes[0], has_sizes ? 0.3 : 0.15, has_sizes ? 1e-4 : 0.14);
        assert_true(model->lod_sizes[1] < model->lod_sizes[0]);
    }
    return count;
}

TEST(what_is_placed_or_painted_keeps_its_artists_levels)
{
    for (int by_extension = 0; by_extension < 2; by_extension++) {
        g_autoptr(editor) e = rigged_palm();
        const edit_model *model = import(e, by_extension ? extension_levels() : named_levels(0));
        edit_brush brush = edit_default_brush();
        brush.one_surface = false;
        brush.scatter.density = 40;
        sweep(e, &brush, model, false, ray_down(1.5, -1.6), ray_down(1.5, 1.6));
        int painted = check_balls(e->level, by_extension);
        assert_true(painted >= 2);
        place(e, model, 8, 0, 8);
        uint32_t meshes = epi_document_count(e->document, EPI_LIST_MESHES);
        place(e, model, 6, 0, 8);
        assert_int_equal(epi_document_count(e->document, EPI_LIST_MESHES), meshes);

        g_autoptr(GBytes) bytes = encoded(e);
        epi_level *reopened = epi_load_level_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL, &why);
        must(reopened);
        assert_int_equal(check_balls(reopened, by_extension), painted + 2);
        epi_destroy_level(reopened);
    }
}

TEST(what_is_scattered_keeps_them_too)
{
    for (int i = 0; i < 8; i++) {
        const bool by_extension = i == 7;
        const char *model = by_extension ? extension_levels() : named_levels(i);
        g_auto(test_run) run = EPIPHYTE("scatter", source_path("tests/levels/palm.gltf"), "--model", model, "--on",
                                        "Palm", "--count", "600", "-o", scratch_path("palm.glb"));
        assert_exit(run, 0);
        assert_null(strstr(run.err, "level of detail"));
        epi_level *level = epi_load_level(scratch_path("palm.glb"), NULL, &why);
        must(level);
        assert_int_equal(check_balls(level, by_extension), 7);
        assert_int_equal(epi_level_about(level)->warning_count, 0);
        epi_destroy_level(level);
    }
}

static epi_document *named_balls(const char *const *names, int count)
{
    epi_document *document = epi_document_new(NULL);
    for (int i = 0; i < count; i++)
        epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, names[i]), add_ball(document, i % 3));
    return document;
}

TEST(an_ending_tells_two_sets_of_levels_apart)
{
    const char *names[] = {"Ball", "Ball_LOD1", "Ball_LOD2", "Ball.001", "Ball_LOD1.001", "Ball_LOD2.001"};
    g_autoptr(epi_document) document = named_balls(names, 6);
    must(epi_document_fold_levels(document, &why));
    g_autoptr(epi_level) level = epi_document_level(document, &why);
    must(level);
    assert_int_equal(check_balls(level, false), 2);
}

TEST(scatter_and_the_palette_warn_of_a_level_that_is_drawn_with_a_finer_one)
{
    const struct {
        const char *names[2], *warning;
    } cases[] = {{{"Ball", "LOD1"}, "\"LOD1\" is named as a level of detail"},
                 {{"Ball_LOD0", "Bal_LOD1"}, "\"Bal_LOD1\" is named as a level of detail"},
                 {{"Trunk_LOD1", "Leaves_LOD1"}, NULL},
                 {{"Trunk", "Leaves_LOD0"}, NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(epi_document) document = named_balls(cases[i].names, 2);
        g_auto(test_run) run = EPIPHYTE("scatter", source_path("tests/levels/palm.gltf"), "--model", saved(document),
                                        "--on", "Palm", "--count", "600", "-o", scratch_path("palm.glb"));
        assert_exit(run, 0);
        assert_true(cases[i].warning ? strstr(run.err, cases[i].warning) != NULL : !strstr(run.err, "level of detail"));
        g_autoptr(editor) e = edit_open(NULL, NULL, &why);
        must(e && edit_import(e, saved(document), true, &why));
        const char *shown = e->file_warning.message;
        assert_true(cases[i].warning ? strstr(shown, cases[i].warning) != NULL : !*shown);
    }
}

// Returns how many riders are mossy.
static int check_full_detail(const epi_level *level)
{
    int count = 0;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(level, i)); i++) {
        if (!rider->model || rider->model->lods[0]->sections[0].material->color[1] != moss.color[1])
            continue;
        count++;
        assert_int_equal(rider->model->lod_count, 1);
        assert_false(rider->model->wants_impostor);
    }
    return count;
}

TEST(a_model_that_asks_for_full_detail_keeps_it_when_painted_or_scattered)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    uint32_t node = epi_document_add_node(document, EPI_NONE, "Ball");
    epi_document_set_mesh(document, node, add_ball(document, 0));
    epi_document_set_choice(document, node, EPI_KEY_LOD, "none");
    const char *path = saved(document);

    g_autoptr(editor) e = rigged_palm();
    const edit_model *model = import(e, path);
    edit_brush brush = edit_default_brush();
    brush.one_surface = false;
    brush.scatter.density = 40;
    sweep(e, &brush, model, false, ray_down(1.5, -1.6), ray_down(1.5, 1.6));
    assert_true(check_full_detail(e->level) >= 2);

    g_auto(test_run) run = EPIPHYTE("scatter", source_path("tests/levels/palm.gltf"), "--model", path, "--on", "Palm",
                                    "--count", "600", "-o", scratch_path("palm.glb"));
    assert_exit(run, 0);
    epi_level *level = epi_load_level(scratch_path("palm.glb"), NULL, &why);
    must(level);
    assert_int_equal(check_full_detail(level), 7);
    epi_destroy_level(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_placed_or_painted_keeps_its_artists_levels),
        cmocka_unit_test(what_is_scattered_keeps_them_too),
        cmocka_unit_test(an_ending_tells_two_sets_of_levels_apart),
        cmocka_unit_test(scatter_and_the_palette_warn_of_a_level_that_is_drawn_with_a_finer_one),
        cmocka_unit_test(a_model_that_asks_for_full_detail_keeps_it_when_painted_or_scattered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
