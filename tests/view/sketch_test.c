// Lines, triangles and text over a picture.
#include "gl/studio.h"

#include "view/picture.h"
#include "view/sketch.h"

static const epi_material blue = {.color = {0, 0, 1, 1}, .unlit = true};

// Draws the sketch over a blue card, 4 m square at the origin, and destroys it.
static void draw_over_card(studio *s, sketch *k)
{
    add_decor(s, decor_at(add_kind(s, card(s, 4, 4, &blue), NULL), NO_BODY, 0, 0, 0));
    prepare(s);
    assert_true(epi_draw(s->renderer, &s->scene, NULL));
    sketch_draw_world(k, &s->camera, STUDIO_SIZE, STUDIO_SIZE);
    sketch_draw_screen(k, STUDIO_SIZE, STUDIO_SIZE);
    assert_true(picture_capture(STUDIO_SIZE, STUDIO_SIZE, &s->picture, NULL));
    sketch_destroy(k);
}

TEST(a_line_behind_a_card_is_hidden_faint_or_shown_as_its_pen_says)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    sketch *k = sketch_create(NULL);
    const int expected[] = {[SKETCH_TESTED] = 0, [SKETCH_ON_TOP] = 255, [SKETCH_XRAY] = 85};
    for (int depth = 0; depth < 3; depth++)
        sketch_line(k, (sketch_pen){0xff0000ff, depth, 3}, (double[]){-4, depth - 1, -1}, (double[]){4, depth - 1, -1});
    draw_over_card(&s, k);
    for (int depth = 0; depth < 3; depth++) {
        assert_near(pixel_of(&s, 0, depth - 1, -1)[0], expected[depth], 1);
        assert_int_equal(pixel_of(&s, 0, depth - 1, -1)[3], 255);
        assert_int_equal(pixel_of(&s, 3.5, depth - 1, -1)[0], 255);
    }
}

TEST(a_line_from_behind_the_camera_keeps_its_course_and_width)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    sketch *k = sketch_create(NULL);
    sketch_line(k, (sketch_pen){0xff0000ff, SKETCH_TESTED, 4}, (double[]){0, -1, 50}, (double[]){0, -1, 0});
    draw_over_card(&s, k);
    assert_int_equal(pixel_of(&s, 0, -1, 7)[0], 255);
    assert_near(count_pixels(&s, 0), 4 * STUDIO_SIZE / 2.0 * (1 - 0.1 / tan(s.camera.fov / 2.0)), 5);
}

TEST(a_translucent_triangle_on_a_surface_tints_it)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    sketch *k = sketch_create(NULL);
    sketch_triangle(k, (sketch_pen){.color = 0x00ff0040}, (double[]){-1, -1, 0}, (double[]){0, 1, 0},
                    (double[]){1, -1, 0});
    draw_over_card(&s, k);
    assert_near(pixel_of(&s, 0, 0, 0)[1], 64, 1);
    assert_near(pixel_of(&s, 0, 0, 0)[2], 191, 1);
}

TEST(a_collider_is_drawn_at_its_bodys_pose)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    sketch *k = sketch_create(NULL);
    epi_part capsule = EPI_PART_DEFAULTS;
    capsule.type = EPI_PART_CAPSULE;
    capsule.radius = capsule.half_height = capsule.position[1] = 1;
    sketch_part(k, (sketch_pen){0xff0000ff, SKETCH_ON_TOP, 3}, &capsule,
                &(epi_pose){{0, 3, 0}, {0, 0, sqrtf(0.5f), sqrtf(0.5f)}});
    draw_over_card(&s, k);
    assert_int_equal(pixel_of(&s, -3, 3, 0)[0], 255);
    assert_int_equal(pixel_of(&s, -1, 4, 0)[0], 255);
    assert_int_equal(pixel_of(&s, 1.6, 3, 0)[0], 0);
}

TEST(a_hull_of_bare_points_is_drawn_by_its_edges)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    sketch *k = sketch_create(NULL);
    epi_part hull = EPI_PART_DEFAULTS;
    hull.type = EPI_PART_HULL;
    hull.points = (const float[]){-4, 0, 0, 4, 0, 0, 0, 4, 0, 0, 1, -1};
    hull.point_count = 4;
    sketch_part(k, (sketch_pen){0xff0000ff, SKETCH_ON_TOP, 3}, &hull, &(epi_pose){.rotation = {0, 0, 0, 1}});
    draw_over_card(&s, k);
    assert_int_equal(pixel_of(&s, 2, 2, 0)[0], 255);
    assert_int_equal(pixel_of(&s, 4, 4, 0)[0], 0);
}

TEST(text_stays_text_and_keeps_to_its_corner)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    sketch *k = sketch_create(NULL);
    sketch_text(k, (sketch_label){STUDIO_SIZE, STUDIO_SIZE, {1, 1}, .wrap = 70, .color = 0xff0000ff},
                "<b>Föhre</b> \xff %s");
    sketch_text(k, (sketch_label){0}, "");
    draw_over_card(&s, k);
    assert_in_range(count_pixels(&s, 0), 80, 800);
    for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++)
        if (i % STUDIO_SIZE < STUDIO_SIZE - 70 || i / STUDIO_SIZE < STUDIO_SIZE - 70)
            assert_int_equal(s.picture.rgba[4 * i], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_behind_a_card_is_hidden_faint_or_shown_as_its_pen_says),
        cmocka_unit_test(a_line_from_behind_the_camera_keeps_its_course_and_width),
        cmocka_unit_test(a_translucent_triangle_on_a_surface_tints_it),
        cmocka_unit_test(a_collider_is_drawn_at_its_bodys_pose),
        cmocka_unit_test(a_hull_of_bare_points_is_drawn_by_its_edges),
        cmocka_unit_test(text_stays_text_and_keeps_to_its_corner),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
