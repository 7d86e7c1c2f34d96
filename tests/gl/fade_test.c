// Nothing pops: levels of detail, view distance, falling orphans and distant foliage.
#include "studio.h"

static const epi_material red = {.color = {1, 0, 0, 1}, .unlit = true}, green = {.color = {0, 1, 0, 1}, .unlit = true};

// The pixels that a square card covers, face on.
static double area_at(const studio *s, double side, double distance)
{
    return pow(side * STUDIO_SIZE / (2 * tan(s->camera.fov / 2.0) * distance), 2);
}

TEST(levels_of_detail_cross_fade_with_no_holes)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_kind kind = add_two_levels(&s, card(&s, 4, 4, &red), card(&s, 4, 4, &green), 0.25f);
    add_decor(&s, decor_at(kind, NO_BODY, 0, 0, 0));

    double coarse_fraction = 0;
    for (int step = 0; step <= 200; step++) {
        s.camera.eye[2] = 8 + 0.025 * step;
        take_picture(&s);
        int fine = count_pixels(&s, 0), coarse = count_pixels(&s, 1), side = (int)lround(sqrt(fine + coarse));
        assert_int_equal(fine + coarse, side * side);
        assert_near(side, sqrt(area_at(&s, 4, s.camera.eye[2])), 1.01);
        assert_int_equal(s.stats.drawn, 1);
        double fraction = (double)coarse / (fine + coarse);
        assert_true(fraction > coarse_fraction - 0.03 && fraction < coarse_fraction + 0.2);
        coarse_fraction = fraction;
    }
    assert_near(coarse_fraction, 1, 0);
}

TEST(decor_fades_out_before_its_view_distance)
{
    for (int grass = 0; grass < 2; grass++) {
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        epi_kind_desc desc = EPI_KIND_DEFAULTS;
        desc.view_distance = 20 / 0.6f;
        desc.sway = (float)grass;
        add_decor(&s, decor_at(add_kind(&s, card(&s, 6, 6, &red), &desc), NO_BODY, 0, 0, 0));
        double presence = 1;
        for (int step = 0; step <= 130; step++) {
            s.camera.eye[2] = 7.5 + 0.1 * step;
            take_picture(&s);
            double now = count_pixels(&s, 0) / area_at(&s, 6, s.camera.eye[2]);
            assert_near(now, presence, 0.25);
            presence = now;
        }
        assert_near(presence, 0, 0);

        s.scene.distance_scale = 0;
        take_picture(&s);
        assert_near(count_pixels(&s, 0) / area_at(&s, 6, s.camera.eye[2]), 1, 0.05);
    }
}

TEST(a_falling_orphan_drops_and_dissolves)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.orphan = EPI_ORPHAN_FALL;
    epi_body body = add_body(&s, 0, 0, 0);
    epi_decor decor = add_decor(&s, decor_at(add_kind(&s, card(&s, 4, 4, &red), &desc), body, 0, 0, 0));
    epi_break_body(s.world, body, NULL, 0);

    double presence = 1;
    for (epi_decor_desc now; epi_read_decor(s.world, &decor, 1, EPI_SPACE_WORLD, &now, sizeof now) == EPI_OK;) {
        s.camera.eye[1] = now.transform.position[1];
        take_picture(&s);
        double fraction = count_pixels(&s, 0) / area_at(&s, 4, 10);
        assert_near(fraction, presence, 0.15);
        presence = fraction;
        epi_begin_step(s.world, 1 / 30.0f);
    }
    assert_true(presence < 0.15 && s.camera.eye[1] < -5);
}

// Small leaves that cover a quarter of the image, which plain averaging would take below the cutoff.
static epi_image make_foliage(void)
{
    enum { SIZE = 256 };
    epi_image image = {SIZE, SIZE, g_malloc(4 * SIZE * SIZE)};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    memset(image.rgba, 255, 4 * SIZE * SIZE);
    for (int i = 0; i < SIZE * SIZE; i++)
        image.rgba[4 * i + 3] = g_rand_double(random) < 0.25 ? 255 : 0;
    return image;
}

TEST(alpha_tested_foliage_keeps_its_coverage_in_the_distance)
{
    epi_image image = make_foliage();
    const epi_material leaves = {.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image, .unlit = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 4, 4, &leaves), NULL), NO_BODY, 0, 0, 0));
        for (int distance = 5; distance <= 40; distance *= 2) {
            s.camera.eye[2] = distance;
            take_picture(&s);
            assert_near(count_pixels(&s, 0) / area_at(&s, 4, distance), 0.28, 0.12);
        }
    }
    g_free(image.rgba);
}

TEST(multisampling_softens_alpha_tested_edges_and_keeps_alpha_at_one)
{
    uint8_t rgba[] = {255, 255, 255, 255, 255, 255, 255, 0, 255, 255, 255, 0, 255, 255, 255, 0};
    const epi_image image = {2, 2, rgba};
    const epi_material leaf = {.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image, .unlit = true};
    for (int samples = 0; samples <= 4; samples += 4) {
        g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
        s.samples = samples;
        add_decor(&s, decor_at(add_kind(&s, card(&s, 30, 30, &leaf), NULL), NO_BODY, 4, -4, 0));
        epi_kind backdrop = add_kind(&s, card(&s, 30, 30, &red), NULL);
        add_decor(&s, decor_at(backdrop, NO_BODY, 0, 0, -1));
        take_picture(&s);
        int partial = 0;
        for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++) {
            partial += s.picture.rgba[4 * i + 1] > 20 && s.picture.rgba[4 * i + 1] < 235;
            assert_int_equal(s.picture.rgba[4 * i + 3], 255);
        }
        assert_in_range(partial, samples ? 30 : 0, samples ? 400 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_of_detail_cross_fade_with_no_holes),
        cmocka_unit_test(decor_fades_out_before_its_view_distance),
        cmocka_unit_test(a_falling_orphan_drops_and_dissolves),
        cmocka_unit_test(alpha_tested_foliage_keeps_its_coverage_in_the_distance),
        cmocka_unit_test(multisampling_softens_alpha_tested_edges_and_keeps_alpha_at_one),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
