// Sun, sky, haze and shadows.
#include "studio.h"

#include "mesh/primitives.h"

static const epi_material grey = {.color = {0.5f, 0.5f, 0.5f, 1}};

static void set_sun(studio *s, float x, float y, float z)
{
    memcpy(s->scene.daylight.to_sun, (float[]){x, y, z}, sizeof s->scene.daylight.to_sun);
}

static void add_ground(studio *s, const epi_material *material)
{
    const epi_mesh *slab = keep(s, epi_mesh_box((float[]){500, 1, 500}, material));
    add_decor(s, decor_at(add_kind(s, slab, NULL), NO_BODY, 0, -1, 0));
}

static epi_kind add_ball(studio *s, float radius, const epi_kind_desc *desc)
{
    return add_kind(s, keep(s, epi_mesh_sphere(radius, 24, &grey)), desc);
}

static int brightness(const studio *s, double x, double y, double z)
{
    return pixel_of(s, x, y, z)[0];
}

TEST(sunlit_ground_shows_about_its_own_colour_in_srgb)
{
    const epi_material clay = {.color = {0.5f, 0.2f, 0.05f, 1}};
    const int expected[] = {188, 124, 63};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_HIGH; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_ground(&s, &clay);
        look_from(&s, 0, 10, 10);
        take_picture(&s);
        for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++)
            for (int channel = 0; channel < 3; channel++)
                assert_near(s.picture.rgba[4 * i + channel], expected[channel], 12);
    }
}

TEST(the_side_towards_the_sun_is_brighter_and_warmer)
{
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_decor(&s, decor_at(add_ball(&s, 3, NULL), NO_BODY, 0, 0, 0));
        set_sun(&s, 1, 0, 0);
        take_picture(&s);
        const uint8_t *lit = pixel_of(&s, 2.4, 0, 1.8), *shaded = pixel_of(&s, -2.4, 0, 1.8);
        assert_true(lit[0] > shaded[0] + 50 && shaded[0] > 60);
        assert_true(lit[0] > lit[2] && shaded[0] < shaded[2]);
    }
}

TEST(a_shadow_falls_where_geometry_says_in_every_cascade)
{
    for (epi_quality quality = EPI_QUALITY_MEDIUM; quality <= EPI_QUALITY_HIGH; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_ground(&s, &grey);
        // High above the camera and behind it, so that only the sun's views hold it.
        add_decor(&s, decor_at(add_ball(&s, 1.5f, NULL), NO_BODY, 0, 200, 100));
        set_sun(&s, 0, 2, 1);
        for (int distance = 4; distance <= 40; distance *= 3) {
            look_from(&s, 0, distance, distance);
            take_picture(&s);
            assert_int_equal(s.stats.drawn, 1);
            assert_true(brightness(&s, 0.8, 0, 0) < 125);
            assert_true(brightness(&s, 2.4, 0, 0) > 185);
        }
    }
}

TEST(a_shadow_sways_with_its_caster)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    add_ground(&s, &grey);
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.sway = 1;
    desc.has_anchor = true;
    desc.anchor[1] = -6;
    add_decor(&s, decor_at(add_ball(&s, 0.7f, &desc), NO_BODY, 0, 6, 0));
    set_sun(&s, 0, 1, 0);
    look_from(&s, 0, 5, 8);
    take_picture(&s);
    assert_true(brightness(&s, 0, 0, 0) < 125);

    s.scene.wind = (epi_wind){{1, 0, 0}, 1, 0, 6, 30};
    take_picture(&s);
    assert_true(brightness(&s, 0, 0, 0) > 185);
    int darkest = 255;
    for (int x = 10; x < 40; x++)
        for (int z = -10; z <= 10; z++)
            darkest = MIN(darkest, brightness(&s, x / 10.0, 0, z / 10.0));
    assert_true(darkest < 125);
}

TEST(shadows_are_cast_by_a_coarser_level)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.lod_count = 2;
    desc.lod_sizes[0] = 0.04f; // the camera gives it 0.055
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lod_count = 2;
    model.lods[0] = keep(&s, epi_mesh_box((float[]){1, 1, 1}, &grey));
    model.lods[1] = card(&s, 2, 2, &grey);
    epi_kind kind = add_kind(&s, model.lods[0], &desc);
    assert_true(epi_set_model(s.renderer, kind, &model, NULL));
    add_decor(&s, decor_at(kind, NO_BODY, 0, 0, -50));
    take_picture(&s);
    assert_int_equal(s.stats.triangles, 12 + 2);

    model.casts_shadow = false;
    assert_true(epi_set_model(s.renderer, kind, &model, NULL));
    take_picture(&s);
    assert_int_equal(s.stats.triangles, 12);
}

TEST(ground_that_fills_the_view_is_not_shaded_by_its_own_coarse_level)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_HIGH);
    epi_kind kind = add_two_levels(&s, keep(&s, epi_mesh_box((float[]){100, 1, 100}, &grey)),
                                   keep(&s, epi_mesh_box((float[]){100, 2, 100}, &grey)), 0.5f);
    add_decor(&s, decor_at(kind, NO_BODY, 0, -1, 0));
    look_from(&s, 0, 10, 30);
    take_picture(&s);
    assert_true(brightness(&s, 0, 0, 0) > 180);
}

TEST(light_comes_through_a_leaf_but_not_a_board)
{
    const epi_material both_sides = {.color = {0.3f, 0.3f, 0.3f, 1}, .double_sided = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_kind_desc leaf = EPI_KIND_DEFAULTS;
        leaf.sway = 0.5f;
        const epi_mesh *mesh = card(&s, 1.5f, 1.5f, &both_sides);
        add_decor(&s, decor_at(add_kind(&s, mesh, &leaf), NO_BODY, -1, 0, 0));
        add_decor(&s, decor_at(add_kind(&s, mesh, NULL), NO_BODY, 1, 0, 0));
        set_sun(&s, 0, 0.3f, 1);
        look_from(&s, 0, 0, -10);
        take_picture(&s);
        assert_in_range(brightness(&s, 1, 0, 0), 50, 100);
        assert_true(brightness(&s, -1, 0, 0) > brightness(&s, 1, 0, 0) + 40);
    }
}

TEST(distance_fades_into_the_horizon_under_a_blue_sky)
{
    const epi_material black = {.color = {0, 0, 0, 1}};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_ground(&s, &black);
        s.scene.sky = true;
        s.scene.daylight.haze_distance = 40;
        s.camera.eye[1] = 4;
        take_picture(&s);
        assert_true(brightness(&s, 0, 0, 0) < brightness(&s, 0, 0, -30) - 50);
        assert_near(brightness(&s, 0, 0, -300), brightness(&s, 0, 6, -300), 15);
        long red = 0, blue = 0;
        for (int i = 0; i < 10 * STUDIO_SIZE; i++) {
            red += s.picture.rgba[4 * i];
            blue += s.picture.rgba[4 * i + 2];
        }
        assert_true(blue > 1.2 * (double)red);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sunlit_ground_shows_about_its_own_colour_in_srgb),
        cmocka_unit_test(the_side_towards_the_sun_is_brighter_and_warmer),
        cmocka_unit_test(a_shadow_falls_where_geometry_says_in_every_cascade),
        cmocka_unit_test(a_shadow_sways_with_its_caster),
        cmocka_unit_test(shadows_are_cast_by_a_coarser_level),
        cmocka_unit_test(ground_that_fills_the_view_is_not_shaded_by_its_own_coarse_level),
        cmocka_unit_test(light_comes_through_a_leaf_but_not_a_board),
        cmocka_unit_test(distance_fades_into_the_horizon_under_a_blue_sky),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
