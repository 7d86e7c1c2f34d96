// Plants in a level, as the programs draw them: far away, in their own shade, and in the wind.
#include "gl/studio.h"

#include "../mesh/plants.h"
#include "gltf/art.h"
#include "gltf/change.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "sim/sim.h"
#include "support/picture.h"
#include "view/picture.h"
#include "view/view.h"

enum { SIZE = 240 };

static const epi_material paint = {.color = {1, 1, 1, 1}, .double_sided = true, .unlit = true};
static const vec black = {0, 0, 0}, red = {1, 0, 0}, green = {0, 1, 0};

typedef struct plot {
    epi_document *document;
    epi_level *level;
    epi_world *world;
    epi_stage *stage;
    view *view;
    canvas canvas;
    view_frame frame;
    epi_image picture;
} plot;

static plot open_plot(float wind)
{
    plot p = {.document = epi_document_new(NULL), .frame = {CAMERA_DEFAULTS, SIZE, SIZE, .alpha = 1}};
    epi_document_set_number(p.document, EPI_NONE, EPI_KEY_WIND_STRENGTH, wind);
    epi_document_set_vector(p.document, EPI_NONE, EPI_KEY_WIND_DIRECTION, (float[]){1, 0, 0});
    return p;
}

static void close_plot(plot *p)
{
    view_destroy(p->view);
    epi_destroy_stage(p->stage);
    epi_destroy_world(p->world);
    epi_destroy_level(p->level);
    epi_document_unref(p->document);
    canvas_free(&p->canvas);
    free(p->picture.rgba);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plot, close_plot)

// Takes the mesh.
static uint32_t plant(plot *p, uint32_t parent, epi_mesh *mesh)
{
    uint32_t node = epi_document_add_node(p->document, parent, NULL);
    epi_document_set_mesh(p->document, node, epi_document_add_mesh(p->document, mesh, NULL));
    epi_mesh_free(mesh);
    return node;
}

static void show(plot *p, epi_quality quality)
{
    p->level = epi_document_level(p->document, NULL);
    require(p->level && epi_create_world(NULL, &p->world) == EPI_OK);
    if (epi_level_about(p->level)->warning_count > 0)
        fail_msg("%s", epi_level_warning_at(p->level, 0)->message);
    p->stage = epi_create_stage(p->level, p->world, NULL);
    p->view = view_create(quality, NULL);
    require(p->stage && p->view);
    view_show_stage(p->view, p->stage);
}

static epi_draw_stats draw(plot *p, vec eye, vec target)
{
    vec_store(eye, p->frame.camera.eye);
    camera_look_at(&p->frame.camera, VEC_ARRAY(target));
    for (float done = 0; done < 1;)
        done = view_bake(p->view, &p->frame, 1);
    free(p->picture.rgba);
    require(canvas_bind(&p->canvas, p->frame.width, p->frame.height, 0, NULL) && view_draw(p->view, &p->frame, NULL) &&
            picture_capture(p->frame.width, p->frame.height, &p->picture, NULL));
    return view_read_stats(p->view);
}

static const uint8_t *pixel_showing(const plot *p, vec point)
{
    double at[2];
    require(camera_project(&p->frame.camera, p->frame.width, p->frame.height, VEC_ARRAY(point), at));
    return &p->picture.rgba[4 * ((size_t)at[1] * p->picture.width + (size_t)at[0])];
}

// The pixels of pure red or green, and their mean place in metres from the middle, at this distance.
typedef struct patch {
    int count;
    double x, y;
} patch;

static patch find_patch(const plot *p, int channel, double distance)
{
    patch found = {0};
    for (uint32_t y = 0; y < p->picture.height; y++) {
        for (uint32_t x = 0; x < p->picture.width; x++) {
            const uint8_t *pixel = p->picture.rgba + 4 * (y * p->picture.width + x);
            if (pixel[channel] > 180 && pixel[1 - channel] < 128 && pixel[2] < 100)
                found = (patch){found.count + 1, found.x + x + 0.5, found.y + y + 0.5};
        }
    }
    require(found.count > 0);
    double metres = 2 * distance * tan(p->frame.camera.fov / 2.0) / p->picture.height;
    return (patch){found.count, (found.x / found.count - p->picture.width / 2.0) * metres,
                   (p->picture.height / 2.0 - found.y / found.count) * metres};
}

// --- Far away ---

static double distance_for(const plot *p, double size)
{
    const epi_mesh *mesh = epi_level_rider_at(p->level, 0)->model->lods[0];
    return vec_distance(vec_of_floats(mesh->min), vec_of_floats(mesh->max)) /
           (2 * size * tan(p->frame.camera.fov / 2.0));
}

TEST(a_tree_under_3_5_percent_of_the_view_costs_at_most_32_triangles_over_all_passes)
{
    for (int i = 0; i < 6; i++) {
        g_auto(plot) p = open_plot(0.3f);
        plant(&p, EPI_NONE, i % 2 ? card_tree() : lumpy_tree());
        show(&p, (epi_quality)(EPI_QUALITY_LOW + i / 2));
        assert_true(draw(&p, (vec){0, 2, distance_for(&p, 0.9)}, (vec){0, 2, 0}).triangles > 500);
        // From medium up, also at the diameter of one of that height which is as wide as it is tall.
        for (int wide = 0; wide <= (i >= 2); wide++) {
            epi_draw_stats far = draw(&p, (vec){0, 2, distance_for(&p, wide ? 0.06 : 0.034)}, (vec){0, 2, 0});
            assert_int_equal(far.drawn, 1);
            assert_in_range(far.triangles, 2, 32);
        }
    }
}

TEST(a_tree_that_is_wider_than_it_is_tall_meets_that_target_by_its_height)
{
    for (int quality = EPI_QUALITY_MEDIUM; quality <= EPI_QUALITY_HIGH; quality++) {
        g_auto(plot) p = open_plot(0.3f);
        epi_mesh *tree = card_tree();
        epi_mesh_transform(tree, (const float[16]){3, [5] = 1, [10] = 3, [15] = 1});
        const double height = tree->max[1] - tree->min[1];
        plant(&p, EPI_NONE, tree);
        show(&p, (epi_quality)quality);
        const double distance = height / (2 * 0.035 * tan(p.frame.camera.fov / 2.0));
        assert_true(distance < distance_for(&p, 0.08));
        assert_in_range(draw(&p, (vec){0, 2, distance}, (vec){0, 2, 0}).triangles, 2, 32);
    }
}

TEST(a_model_is_not_baked_for_one_distant_tree_behind_a_crowd_of_near_ones)
{
    for (int distant = 1; distant <= 21; distant += 20) {
        g_auto(plot) p = open_plot(0);
        g_autoptr(epi_mesh) tree = loose_leaves(200, 0.1, &paint);
        const uint32_t mesh = epi_document_add_mesh(p.document, tree, NULL);
        for (int i = 0; i < 200 + distant; i++) {
            uint32_t node = epi_document_add_node(p.document, EPI_NONE, NULL);
            epi_document_set_mesh(p.document, node, mesh);
            epi_document_set_trs(p.document, node, &(epi_trs){{0, 0, i < 200 ? -5 : -300}, {0, 0, 0, 1}, {1, 1, 1}});
        }
        show(&p, EPI_QUALITY_LOW);
        vec_store((vec){0, 2, 0}, p.frame.camera.eye);
        camera_look_at(&p.frame.camera, (double[]){0, 2, -10});
        view_bake(p.view, &p.frame, 0);
        assert_int_equal(view_is_baking(p.view), distant > 1);
    }
}

// Of what is pure red, in pixels. The left edge has only sky.
static double red_coverage(const plot *p)
{
    double sum = 0;
    for (size_t i = 0; i < (size_t)p->picture.width * p->picture.height; i++) {
        const double sky = p->picture.rgba[4 * (i - i % p->picture.width) + 1], own = p->picture.rgba[4 * i + 1];
        sum += sky - own > 6 ? 1 - own / sky : 0;
    }
    return sum;
}

TEST(a_supersampled_speck_of_leaves_covers_what_the_crown_does_from_close_by)
{
    const epi_material leaf = {.color = {1, 0, 0, 1}, .double_sided = true, .unlit = true};
    for (int is_full = 0; is_full < 2; is_full++) {
        g_auto(plot) p = open_plot(0);
        epi_document_set_choice(p.document, plant(&p, EPI_NONE, loose_leaves(600, 0.04, &leaf)), EPI_KEY_LOD,
                                is_full ? "none" : "auto");
        epi_document_set_number(p.document, EPI_NONE, EPI_KEY_HAZE, 0);
        show(&p, EPI_QUALITY_MEDIUM);
        p.frame = (view_frame){CAMERA_DEFAULTS, 120, 1440, .alpha = 1, .supersamples = true};
        draw(&p, (vec){0, 0, distance_for(&p, 0.1)}, (vec){0});
        const double expected = red_coverage(&p) * 0.06 * 0.06;
        for (int i = 0; i < 3; i++) {
            draw(&p, (vec){0.13 * i, 0.07 * i, distance_for(&p, 0.006)}, (vec){0.13 * i, 0.07 * i, 0});
            assert_near(red_coverage(&p), expected, 0.15 * expected);
        }
    }
}

TEST(epi_lod_keeps_to_meshes_or_to_full_detail)
{
    for (int none = 0; none < 2; none++) {
        g_auto(plot) p = open_plot(0);
        epi_document_set_choice(p.document, plant(&p, EPI_NONE, lumpy_tree()), EPI_KEY_LOD, none ? "none" : "mesh");
        show(&p, EPI_QUALITY_LOW);
        uint64_t full = epi_level_rider_at(p.level, 0)->model->lods[0]->index_count / 3;
        assert_in_range(draw(&p, (vec){0, 2, 300}, (vec){0, 2, 0}).triangles, none ? full : 33, none ? full : full / 2);
    }
}

TEST(the_impostor_of_a_felled_tree_is_lit_and_casts_its_shadow)
{
    const epi_material soil = {.color = {0.5f, 0.4f, 0.4f, 1}};
    int shaded[2] = {0}, crown[2];
    for (int is_full = 0; is_full < 2; is_full++) {
        g_auto(plot) p = open_plot(0);
        uint32_t tree = plant(&p, EPI_NONE, lumpy_tree());
        epi_document_set_trs(p.document, tree, &(epi_trs){{0, 1.5, 0}, {0, 0.2f, 0.8f, 0.566f}, {0.25f, 0.25f, 0.25f}});
        epi_document_set_choice(p.document, tree, EPI_KEY_LOD, is_full ? "none" : "auto");
        plant(&p, EPI_NONE, epi_mesh_box((float[]){200, 0.01f, 200}, &soil));
        show(&p, EPI_QUALITY_MEDIUM);
        p.frame.height = 1080;
        assert_true((draw(&p, (vec){0, 26, 26}, (vec){0}).triangles < 100) == !is_full);
        int lit = pixel_showing(&p, (vec){3.5, 0, 0})[0], leaves = 0, sum = 0;
        for (int i = SIZE * 440; i < SIZE * 640; i++) {
            const uint8_t *pixel = p.picture.rgba + 4 * i;
            shaded[is_full] += pixel[0] >= pixel[1] && pixel[0] < lit - 30;
            leaves += pixel[1] > 1.5 * pixel[0];
            sum += pixel[1] > 1.5 * pixel[0] ? pixel[1] : 0;
        }
        crown[is_full] = sum / MAX(leaves, 1);
    }
    assert_true(shaded[1] > 100 && crown[1] > 80);
    assert_near(shaded[0], shaded[1], 0.25 * shaded[1]);
    assert_near(crown[0], crown[1], 8);
}

// As when a dormant tree wakes, and its record goes from the world's frame to its body's.
TEST(an_impostor_looks_the_same_on_a_body_as_on_none)
{
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_autofree uint8_t *before = NULL;
        for (int is_body = 0; is_body < 2; is_body++) {
            g_auto(plot) p = open_plot(0);
            uint32_t tree = plant(&p, EPI_NONE, card_tree());
            epi_document_set_trs(p.document, tree, &(epi_trs){{7.3, 0, -2.2}, {0, 0.6f, 0, 0.8f}, {1, 1, 1}});
            epi_document_set_number(p.document, tree, EPI_KEY_PHASE, 0.25);
            if (is_body)
                epi_document_set_choice(p.document, tree, EPI_KEY_BODY, "static");
            show(&p, quality);
            p.frame.height = 1080;
            assert_in_range(draw(&p, (vec){7, 2, distance_for(&p, 0.05)}, (vec){7, 2, 0}).triangles, 2, 32);
            const test_picture now = {SIZE, 1080, p.picture.rgba};
            if (before)
                assert_true(changed_fraction(&(test_picture){SIZE, 1080, before}, &now, 8) * SIZE * 1080 < 5);
            else
                before = g_steal_pointer(&p.picture.rgba);
        }
    }
}

// A tree that is one surface, or a trunk whose crown is decor.
static sim *show_breakable_tree(plot *p, bool has_crown, const char *lod, epi_quality quality)
{
    const epi_material leaf = {.color = {0.2f, 0.5f, 0.1f, 1}, .double_sided = true};
    uint32_t trunk = plant(
        p, EPI_NONE, has_crown ? moved(epi_mesh_box((float[]){0.1f, 2, 0.1f}, &lit_white), 0, 2, 0) : card_tree());
    epi_document_set_choice(p->document, trunk, EPI_KEY_BODY, "static");
    epi_document_set_choice(p->document, trunk, EPI_KEY_BREAK, "cut");
    uint32_t foliage = has_crown ? plant(p, trunk, moved(loose_leaves(1000, 0.07, &leaf), 0, 1, 0)) : trunk;
    epi_document_set_choice(p->document, foliage, EPI_KEY_LOD, lod);
    show(p, quality);
    sim *running = sim_create(p->level, NULL, NULL);
    view_show_sim(p->view, running);
    return running;
}

TEST(a_cut_tree_under_3_5_percent_of_the_view_costs_at_most_32_triangles)
{
    // Through the trunk, and through the crown.
    for (int i = 0; i < 6; i++) {
        g_auto(plot) p = open_plot(0);
        sim *running = show_breakable_tree(&p, false, "auto", (epi_quality)(EPI_QUALITY_LOW + i / 2));
        assert_true(sim_cut(running, 0, (double[]){0, i % 2 ? 2.5 : 0.5, 0}, (float[]){0, 1, 0}));
        assert_in_range(draw(&p, (vec){0, 2, distance_for(&p, 0.034)}, (vec){0, 2, 0}).triangles, 4, 32);
        view_show_stage(p.view, NULL);
        sim_destroy(running);
    }
}

TEST(a_cut_tree_that_is_as_wide_as_it_is_tall_meets_that_target_by_its_height)
{
    g_auto(plot) p = open_plot(0);
    epi_mesh *tree = card_tree();
    epi_mesh_transform(tree, (const float[16]){1.8f, [5] = 1, [10] = 1.8f, [15] = 1});
    const double height = tree->max[1] - tree->min[1];
    uint32_t trunk = plant(&p, EPI_NONE, tree);
    epi_document_set_choice(p.document, trunk, EPI_KEY_BODY, "static");
    epi_document_set_choice(p.document, trunk, EPI_KEY_BREAK, "cut");
    show(&p, EPI_QUALITY_MEDIUM);
    sim *running = sim_create(p.level, NULL, NULL);
    view_show_sim(p.view, running);
    assert_true(sim_cut(running, 0, (double[]){0, 0.5, 0}, (float[]){0, 1, 0}));
    const double distance = height / (2 * 0.035 * tan(p.frame.camera.fov / 2.0));
    assert_in_range(draw(&p, (vec){0, 2, distance}, (vec){0, 2, 0}).triangles, 4, 32);
    view_show_stage(p.view, NULL);
    sim_destroy(running);
}

TEST(what_falls_of_a_cut_tree_ends_in_an_impostor_if_the_tree_did)
{
    for (int i = 0; i < 3; i++) {
        g_auto(plot) p = open_plot(0);
        sim *running = show_breakable_tree(&p, i == 1, i < 2 ? "auto" : "mesh", EPI_QUALITY_LOW);
        assert_true(sim_cut(running, 0, (double[]){0, 1, 0}, (float[]){0, 1, 0}));
        assert_true(draw(&p, (vec){0, 2, 5}, (vec){0, 2, 0}).triangles > 1000);
        // A trunk that is a box stays a mesh.
        assert_in_range(draw(&p, (vec){0, 2, 300}, (vec){0, 2, 0}).triangles, i < 2 ? 2 : 1000, i < 2 ? 64 : 9999);
        view_show_stage(p.view, NULL);
        sim_destroy(running);
    }
}

TEST(a_piece_that_breaks_again_gives_up_its_impostor_even_while_it_bakes)
{
    g_auto(plot) p = open_plot(0);
    sim *running = show_breakable_tree(&p, false, "auto", EPI_QUALITY_LOW);
    draw(&p, (vec){0, 2, 300}, (vec){0, 2, 0});
    for (int i = 1; i <= 20; i++) {
        sim_hit above;
        require(sim_cast_ray(running, (double[]){0, 1.9, 5}, (float[]){0, 0, -1}, 10, &above));
        assert_true(sim_cut(running, above.body, (double[]){0, 0.08 * i, 0}, (float[]){0, 1, 0}));
        view_bake(p.view, &p.frame, i % 4 ? 60 : 0);
    }
    uint64_t triangles = 0;
    for (int i = 0; i < 2; i++) // the first may only wait for a piece that has gone
        triangles = draw(&p, (vec){0, 2, 300}, (vec){0, 2, 0}).triangles;
    assert_true(draw(&p, (vec){0, 2, 5}, (vec){0, 2, 0}).triangles > triangles + 1000);
    view_show_stage(p.view, NULL);
    sim_destroy(running);
}

TEST(a_painted_patch_keeps_its_share_of_a_distant_board)
{
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_HIGH; quality++) {
        g_auto(plot) p = open_plot(0);
        plant(&p, EPI_NONE, painted_board(&paint));
        show(&p, quality);
        p.frame.height = 1080;
        for (int distance = 6; distance <= 24; distance *= 2) {
            uint64_t triangles = draw(&p, (vec){0, 0, distance}, (vec){0}).triangles;
            double middle = find_patch(&p, 0, distance).count, rest = find_patch(&p, 1, distance).count;
            assert_near(middle / (middle + rest), 0.25, 0.04);
            assert_true(distance < 24 || triangles < 288);
        }
    }
}

// --- Up close ---

TEST(a_crown_is_darker_inside_and_its_leaves_differ_in_its_own_shade)
{
    const epi_material leaf = {.color = {0.2f, 0.5f, 0.1f, 1}, .double_sided = true}, slate = {.color = {0, 0, 0, 1}};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(plot) p = open_plot(0);
        plant(&p, EPI_NONE, loose_leaves(1500, 0.07, &leaf));
        plant(&p, EPI_NONE, moved(epi_mesh_box((float[]){20, 0.1f, 20}, &slate), 0, 3, 0)); // shuts out the sun
        show(&p, quality);
        const epi_level_model *model = epi_level_rider_at(p.level, 0)->model;
        for (uint32_t i = 0; i < model->lods[0]->vertex_count; i++) {
            double radius = vec_length(vec_of_floats(model->lods[0]->vertices[i].position));
            assert_in_range(model->companions[0]->foliage[i].openness, radius > 1 ? 110 : 0, radius < 0.3 ? 100 : 255);
        }
        draw(&p, (vec){0, 0, 2.2}, (vec){0});
        double sum = 0, squares = 0, count = 0;
        for (int i = 0; i < SIZE * SIZE; i++) {
            const uint8_t *pixel = p.picture.rgba + 4 * i;
            double is_leaf = pixel[1] > 1.3 * pixel[2];
            count += is_leaf;
            sum += is_leaf * pixel[1];
            squares += is_leaf * pixel[1] * pixel[1];
        }
        assert_true(count > SIZE * SIZE / 3.0 && sqrt(squares / count - sum * sum / count / count) > 10);
    }
}

// Gives the leaves of a card tree their own image as an occlusion map, whose red is dark.
static void plant_occluded_tree(plot *p, int uv_set)
{
    plant(p, EPI_NONE, card_tree());
    json_object_set_new(epi_document_edit(p->document, EPI_LIST_MATERIALS, 1), "occlusionTexture",
                        json_pack("{sisi}", "index", 0, "texCoord", uv_set));
}

TEST(at_low_an_impostor_shows_no_map_that_its_mesh_does_not)
{
    g_autofree uint8_t *plain = NULL;
    for (int is_occluded = 0; is_occluded < 2; is_occluded++) {
        g_auto(plot) p = open_plot(0);
        if (is_occluded)
            plant_occluded_tree(&p, 0);
        else
            plant(&p, EPI_NONE, card_tree());
        show(&p, EPI_QUALITY_LOW);
        assert_int_equal(draw(&p, (vec){0, 2, distance_for(&p, 0.034)}, (vec){0, 2, 0}).triangles, 2);
        plain = plain ? plain : g_memdup2(p.picture.rgba, 4 * SIZE * SIZE);
        for (int i = 0; i < 4 * SIZE * SIZE; i++)
            assert_near(p.picture.rgba[i], plain[i], 8);
    }
}

TEST(a_map_on_other_coordinates_is_left_out_with_a_warning)
{
    g_auto(plot) p = open_plot(0);
    plant_occluded_tree(&p, 1);
    p.level = epi_document_level(p.document, NULL);
    require(p.level && epi_level_about(p.level)->warning_count == 1);
    assert_non_null(strstr(epi_level_warning_at(p.level, 0)->message, "TEXCOORD_1 is left out"));
}

TEST(vertex_colours_that_are_data_do_not_tint)
{
    g_auto(plot) p = open_plot(0);
    plant(&p, EPI_NONE, moved(painted_board(&paint), -1, 0, 0));
    epi_document_set_number(p.document, plant(&p, EPI_NONE, moved(painted_board(&paint), 1, 0, 0)),
                            EPI_KEY_VERTEX_COLORS, 0);
    show(&p, EPI_QUALITY_MEDIUM);
    draw(&p, (vec){0, 0, 4}, (vec){0});
    assert_true(pixel_showing(&p, (vec){-1, 0, 0})[1] < 20 && pixel_showing(&p, (vec){1, 0, 0})[1] > 235);
}

TEST(a_crown_that_is_shared_between_pieces_keeps_its_shade)
{
    const epi_material leaf = {.color = {0.2f, 0.5f, 0.1f, 1}, .double_sided = true};
    g_auto(plot) p = open_plot(0);
    uint32_t trunk = plant(&p, EPI_NONE, epi_mesh_box((float[]){0.1f, 2, 0.1f}, &lit_white));
    epi_document_set_choice(p.document, trunk, EPI_KEY_BODY, "static");
    epi_document_set_choice(p.document, trunk, EPI_KEY_BREAK, "cut");
    epi_document_set_number(p.document, trunk, EPI_KEY_SWAY, 0.2);
    plant(&p, trunk, loose_leaves(1000, 0.07, &leaf));
    show(&p, EPI_QUALITY_MEDIUM);
    sim *running = sim_create(p.level, NULL, NULL);
    view_show_sim(p.view, running);
    assert_int_equal(draw(&p, (vec){0, 0, 3}, (vec){0}).drawn, 1);
    g_autofree uint8_t *whole = g_memdup2(p.picture.rgba, 4 * SIZE * SIZE);
    assert_true(sim_cut(running, 0, (double[]){0, 0, 0}, (float[]){0, 1, 0}));
    assert_int_equal(draw(&p, (vec){0, 0, 3}, (vec){0}).drawn, 2);
    assert_true(changed_fraction(&(test_picture){SIZE, SIZE, whole}, &(test_picture){SIZE, SIZE, p.picture.rgba}, 8) <
                0.01);
    view_show_stage(p.view, NULL);
    sim_destroy(running);
}

// --- In the wind ---

// A pole 4 m tall, of which one tenth is red.
static epi_mesh *pole(int marked)
{
    epi_builder *builder = epi_builder_new();
    for (int i = 0; i < 10; i++)
        add_card(builder, &paint, (vec){0, 0.2 + 0.4 * i, 0}, (vec){0.06, 0, 0}, (vec){0, 0.2, 0},
                 i == marked ? red : black);
    return epi_builder_finish(builder);
}

// Two low boughs, and a green tuft on each side of the pole's tip.
static epi_mesh *boughs(void)
{
    epi_builder *builder = epi_builder_new();
    for (int side = -1; side <= 1; side += 2) {
        add_card(builder, &paint, (vec){0.7 * side, 1.1, 0.01}, (vec){0.3, 0, 0}, (vec){0, 0.15, 0}, black);
        add_card(builder, &paint, (vec){0.3 * side, 3.8, 0.01}, (vec){0.1, 0, 0}, (vec){0, 0.2, 0}, green);
    }
    return epi_builder_finish(builder);
}

TEST(leaves_in_a_child_node_stay_on_a_trunk_that_is_decor_or_a_surface)
{
    for (int i = 0; i < 4; i++) {
        g_auto(plot) p = open_plot(1);
        uint32_t trunk = plant(&p, EPI_NONE, pole(9));
        epi_document_set_number(p.document, trunk, EPI_KEY_SWAY, 0.3);
        epi_document_set_number(p.document, plant(&p, trunk, boughs()), EPI_KEY_SWAY, i % 2 ? 0.3 : 0);
        if (i / 2)
            epi_document_set_choice(p.document, trunk, EPI_KEY_BODY, "static");
        show(&p, EPI_QUALITY_LOW);
        double furthest = 0;
        for (int frame = 0; frame < 12; frame++) {
            p.frame.seconds = frame / 3.0;
            draw(&p, (vec){0, 2, 6}, (vec){0, 2, 0});
            patch tip = find_patch(&p, 0, 6), tuft = find_patch(&p, 1, 6);
            assert_near(hypot(tip.x - tuft.x, tip.y - tuft.y), 0, 0.06);
            furthest = fmax(furthest, tip.x);
        }
        assert_true(furthest > 0.15);
    }
}

TEST(a_quantised_mesh_bends_from_its_foot)
{
    g_auto(plot) p = open_plot(1);
    g_autoptr(epi_mesh) source = pole(0);
    uint32_t node = plant(&p, EPI_NONE, pole(0));
    // As a packer leaves it: in 16 bits, about its centre.
    const float unit = 2.0f / 32767;
    g_autofree int16_t *packed = g_new0(int16_t, 4 * source->vertex_count);
    for (uint32_t i = 0; i < 3 * source->vertex_count; i++)
        packed[i / 3 * 4 + i % 3] =
            (int16_t)lroundf((source->vertices[i / 3].position[i % 3] - (i % 3 == 1 ? 2.0f : 0)) / unit);
    uint32_t accessor = epi_document_add_accessor(p.document, packed, source->vertex_count, EPI_COMPONENT_SHORT, 4);
    json_object_set_new(epi_document_edit(p.document, EPI_LIST_ACCESSORS, accessor), "type", json_string("VEC3"));
    json_object_set_new(
        epi_document_edit(p.document, EPI_LIST_VIEWS, epi_document_count(p.document, EPI_LIST_VIEWS) - 1), "byteStride",
        json_integer(8));
    json_t *primitive =
        json_array_get(json_object_get(epi_document_edit(p.document, EPI_LIST_MESHES, 0), "primitives"), 0);
    json_object_set_new(json_object_get(primitive, "attributes"), "POSITION", json_integer(accessor));
    epi_document_set_trs(p.document, node, &(epi_trs){{0, 2, 0}, {0, 0, 0, 1}, {unit, unit, unit}});
    epi_document_set_number(p.document, node, EPI_KEY_SWAY, 1);
    show(&p, EPI_QUALITY_LOW);
    draw(&p, (vec){0, 2, 6}, (vec){0, 2, 0});
    assert_near(find_patch(&p, 0, 6).x, 0, 0.03);
    assert_near(find_patch(&p, 0, 6).y, -1.8, 0.05);
    assert_true(pixel_showing(&p, (vec){0, 3.8, 0})[2] > 100); // the tip has left its place to the sky
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_under_3_5_percent_of_the_view_costs_at_most_32_triangles_over_all_passes),
        cmocka_unit_test(a_tree_that_is_wider_than_it_is_tall_meets_that_target_by_its_height),
        cmocka_unit_test(a_model_is_not_baked_for_one_distant_tree_behind_a_crowd_of_near_ones),
        cmocka_unit_test(a_supersampled_speck_of_leaves_covers_what_the_crown_does_from_close_by),
        cmocka_unit_test(epi_lod_keeps_to_meshes_or_to_full_detail),
        cmocka_unit_test(the_impostor_of_a_felled_tree_is_lit_and_casts_its_shadow),
        cmocka_unit_test(an_impostor_looks_the_same_on_a_body_as_on_none),
        cmocka_unit_test(a_cut_tree_under_3_5_percent_of_the_view_costs_at_most_32_triangles),
        cmocka_unit_test(a_cut_tree_that_is_as_wide_as_it_is_tall_meets_that_target_by_its_height),
        cmocka_unit_test(what_falls_of_a_cut_tree_ends_in_an_impostor_if_the_tree_did),
        cmocka_unit_test(a_piece_that_breaks_again_gives_up_its_impostor_even_while_it_bakes),
        cmocka_unit_test(a_painted_patch_keeps_its_share_of_a_distant_board),
        cmocka_unit_test(a_crown_is_darker_inside_and_its_leaves_differ_in_its_own_shade),
        cmocka_unit_test(at_low_an_impostor_shows_no_map_that_its_mesh_does_not),
        cmocka_unit_test(a_map_on_other_coordinates_is_left_out_with_a_warning),
        cmocka_unit_test(vertex_colours_that_are_data_do_not_tint),
        cmocka_unit_test(a_crown_that_is_shared_between_pieces_keeps_its_shade),
        cmocka_unit_test(leaves_in_a_child_node_stay_on_a_trunk_that_is_decor_or_a_surface),
        cmocka_unit_test(a_quantised_mesh_bends_from_its_foot),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
