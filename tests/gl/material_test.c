// Masks, back faces and the maps of a material.
#include "studio.h"

static const epi_material grey = {.color = {0.3f, 0.3f, 0.3f, 1}};

static void set_sun(studio *s, float x, float y, float z)
{
    memcpy(s->scene.daylight.to_sun, (float[]){x, y, z}, sizeof s->scene.daylight.to_sun);
}

TEST(the_colour_of_clear_texels_never_shows)
{
    static uint8_t texels[128][128][4];
    for (int i = 0; i < 128 * 128; i++) // a fern: a rib, and a frond in every 16 rows
        if (abs(i % 128 - 64) < 3 || i / 128 % 16 < 6)
            memcpy(texels[i / 128][i % 128], (uint8_t[]){255, 0, 0, 255}, 4);
        else
            texels[i / 128][i % 128][1] = 255;
    const epi_image image = {128, 128, &texels[0][0][0]};
    const epi_material leaf = {.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image, .unlit = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_HIGH; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 1, 1, &leaf), NULL), NO_BODY, 0, 0, 0));
        for (int distance = 1; distance <= 16; distance *= 2) {
            look_from(&s, 0, 0, 0.6 * distance);
            take_picture(&s);
            assert_true(count_pixels(&s, 0) > 20);
            for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++)
                assert_in_range(s.picture.rgba[4 * i + 1], 0, 2);
        }
    }
}

// Eight columns, of which the fourth is red and the rest are green.
static epi_image palette(void)
{
    static uint8_t texels[512][512][4];
    for (int i = 0; i < 512 * 512; i++)
        texels[i / 512][i % 512][i % 512 / 64 == 3 ? 0 : 1] = 255;
    return (epi_image){512, 512, &texels[0][0][0]};
}

TEST(a_distant_palette_does_not_mix_its_colours)
{
    const epi_image image = palette();
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .unlit = true};
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    const epi_mesh *strip = card(&s, 8, 0.2f, &paint);
    for (int k = 0; k < 4; k++) // down the red column
        strip->vertices[k].uv[0] = 3.5f / 8;
    add_decor(&s, decor_at(add_kind(&s, strip, NULL), NO_BODY, 0, 0, 0));
    take_picture(&s);
    assert_true(count_pixels(&s, 0) > 100);
    assert_int_equal(count_pixels(&s, 1), 0);
}

// Needles that mipmaps blur away cover two thirds of the atlas on the left, and one third on the right.
TEST(distant_needles_keep_their_coverage_beside_denser_ones_in_an_atlas)
{
    static uint8_t texels[512][512][4];
    for (int i = 0; i < 512 * 512; i++) {
        const int x = i % 512, y = i / 512;
        const uint32_t chance = ((uint32_t)(x / 3 * 7919 + y / 5 * 104729) * 2654435761u >> 8) % 300;
        memcpy(texels[y][x], (uint8_t[]){255, 0, 0, chance < (x < 256 ? 200u : 100u) ? 255 : 0}, 4);
    }
    const epi_image image = {512, 512, &texels[0][0][0]};
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = 0.5f, .unlit = true};
    double covered[2];
    for (int is_solid = 0; is_solid < 2; is_solid++) {
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        const epi_mesh *needles = card(&s, 1.5f, 3, is_solid ? &unlit_white : &paint);
        for (int k = 0; k < 4; k++)
            needles->vertices[k].uv[0] = 0.55f + 0.4f * needles->vertices[k].uv[0];
        add_decor(&s, decor_at(add_kind(&s, needles, NULL), NO_BODY, 0, 0, 0));
        take_picture(&s);
        covered[is_solid] = count_pixels(&s, 0);
    }
    assert_near(covered[0] / covered[1], 1.0 / 3, 0.07);
}

TEST(small_leaves_keep_their_coverage_in_the_distance_at_any_cutoff_and_vertex_alpha)
{
    static uint8_t texels[256][256][4];
    double kept = 0;
    for (int y = 0; y < 256; y++) {
        for (int x = 0; x < 256; x++) {
            const bool is_leaf = hypot(x % 13 - 6, y % 11 - 5) < 4;
            memcpy(texels[y][x], (uint8_t[]){255, 0, 0, is_leaf ? 255 : 0}, 4);
            kept += is_leaf / 65536.0;
        }
    }
    const epi_image image = {256, 256, &texels[0][0][0]};
    const struct {
        float cutoff, alpha;
    } cases[] = {{0, 1}, {0.1f, 1}, {0.5f, 1}, {0.9f, 1}, {1, 1}, {0.1f, 0.6f}, {0.5f, 0.6f}};
    double covered[G_N_ELEMENTS(cases)];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const float cutoff = cases[i].cutoff;
        const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = cutoff, .unlit = true};
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        const epi_mesh *sprig = card(&s, 1.5f, 1.5f, i ? &paint : &unlit_white);
        for (int k = 0; k < 4; k++)
            sprig->vertices[k].color[3] = cases[i].alpha;
        add_decor(&s, decor_at(add_kind(&s, sprig, NULL), NO_BODY, 0, 0, 0));
        take_picture(&s);
        covered[i] = count_pixels(&s, 0);
        assert_near(i ? covered[i] / covered[0] / kept : 1, 1, 0.12);
    }
}

// Alpha runs from `alphas[0]` at the foot of a card to `alphas[1]` at its top. Returns the fraction that is drawn.
static double draw_fading_card(studio *s, const epi_material *paint, const float alphas[2], float side)
{
    double covered[2] = {0};
    for (int is_solid = 0; is_solid < 2; is_solid++) {
        const epi_mesh *sprig = card(s, side, side, is_solid ? &unlit_white : paint);
        for (int k = 0; k < 4; k++)
            sprig->vertices[k].color[3] = alphas[sprig->vertices[k].position[1] > 0];
        const epi_decor decor = add_decor(s, decor_at(add_kind(s, sprig, NULL), NO_BODY, 0, 0, 0));
        take_picture(s);
        for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++)
            covered[is_solid] += s->picture.rgba[4 * i + 3];
        epi_hide_decor(s->world, &decor, 1, true);
    }
    return covered[0] / covered[1];
}

TEST(up_close_the_alphas_of_an_image_and_of_vertices_multiply)
{
    static uint8_t texels[32][32][4];
    for (int i = 0; i < 32 * 32; i++)
        texels[i / 32][i % 32][3] = (uint8_t)(i % 32 * 8 + 4);
    const epi_image ramp = {32, 32, &texels[0][0][0]};
    for (int i = 0; i < 2; i++) {
        const float cutoff = i ? 0.7f : 0.25f;
        const epi_material paint = {
            .color = {1, 1, 1, 1}, .image = &ramp, .wrap = {EPI_WRAP_CLAMP}, .alpha_cutoff = cutoff};
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        // The area of the unit square in which x times y is over the cutoff.
        assert_near(draw_fading_card(&s, &paint, (float[]){0, 1}, 4), 1 - cutoff + cutoff * logf(cutoff), 0.01);
    }
}

// Round leaves in staggered rows, one in each `cell` texels, whose alpha falls to nothing over `rim` of them.
static epi_image round_leaves(int cell, double rim)
{
    static uint8_t texels[512][512][4];
    for (int y = 0; y < 512; y++) {
        for (int x = 0; x < 512; x++) {
            const int row = y / cell, middle = cell / 2;
            const double inside =
                0.35 * cell - hypot((x + 5 * row * row) % cell - middle, (y + x / 64) % cell - middle);
            memcpy(texels[y][x], (uint8_t[]){255, 0, 0, (uint8_t)(255 * CLAMP(0.5 + inside / rim, 0, 1))}, 4);
        }
    }
    return (epi_image){512, 512, &texels[0][0][0]};
}

// What draw_fading_card would give with a pixel for each texel.
static double find_kept_fraction(const epi_material *paint, const float alphas[2])
{
    const uint32_t width = paint->image->width, height = paint->image->height;
    double kept = 0;
    for (uint32_t y = 0; y < height; y++) {
        const double alpha = alphas[1] + (alphas[0] - alphas[1]) * (y + 0.5) / height;
        for (uint32_t x = 0; x < width; x++)
            kept += paint->image->rgba[4 * (y * width + x) + 3] * alpha >= 255 * paint->alpha_cutoff;
    }
    return kept / width / height;
}

TEST(leaves_that_fade_by_vertex_alpha_keep_their_coverage_in_the_distance)
{
    const struct {
        float cutoff, alphas[2];
    } cases[] = {{0.1f, {0.3f, 1}},     {0.3f, {0, 1}},    {0.5f, {0, 1}},   {0.5f, {0.55f, 1}},
                 {0.5f, {0.55f, 0.7f}}, {0.8f, {0.6f, 1}}, {0.1f, {0, 0.3f}}};
    // The last are small and nearly all rim.
    const struct {
        int cell;
        double rim, tolerance;
    } leaves[] = {{23, 1, 0.22}, {256, 100, 0.12}, {23, 8, 0.5}};
    for (size_t run = 0; run < 2 * G_N_ELEMENTS(leaves); run++) {
        const epi_image image = round_leaves(leaves[run / 2].cell, leaves[run / 2].rim);
        g_auto(studio) s = open_studio(run % 2 ? EPI_QUALITY_MEDIUM : EPI_QUALITY_LOW);
        s.samples = run % 2 ? 4 : 0;
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = cases[i].cutoff};
            const double kept = find_kept_fraction(&paint, cases[i].alphas);
            for (int side = 1; side <= 4; side *= 2)
                assert_near(draw_fading_card(&s, &paint, cases[i].alphas, (float)side) / kept, 1,
                            leaves[run / 2].tolerance);
        }
    }
}

// Pixels of half a card. Its fourth vertex is in a triangle of no area, and so can only make its vertex alpha vary.
static double count_half_card(epi_quality quality, const epi_material *paint, float last_u, float alpha, float fourth)
{
    g_auto(studio) s = open_studio(quality);
    const epi_mesh *leaves = card(&s, 5, 5, paint);
    for (int k = 0; k < 4; k++) {
        leaves->vertices[k].uv[0] *= last_u;
        leaves->vertices[k].color[3] = k == 3 ? fourth : alpha;
    }
    leaves->indices[3] = leaves->indices[4] = 3;
    add_decor(&s, decor_at(add_kind(&s, leaves, NULL), NO_BODY, 0, 0, 0));
    look_from(&s, 3, 2, 9);
    take_picture(&s);
    return count_pixels(&s, 0);
}

TEST(a_faint_soft_leaf_keeps_its_size_beside_sharp_ones_in_an_atlas)
{
    const epi_image image = round_leaves(256, 120);
    for (int i = 0; i < 512 * 512; i++)
        if (i % 512 >= 256)
            image.rgba[4 * i + 3] = i % 14 < 7 ? 255 : 0;
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = 0.5f, .unlit = true};
    const double even = count_half_card(EPI_QUALITY_LOW, &paint, 0.49f, 0.6f, 0.6f);
    assert_near(count_half_card(EPI_QUALITY_LOW, &paint, 0.49f, 0.6f, 1) / even, 1, 0.12);
}

TEST(solid_vertices_beside_a_clear_one_pass_a_cutoff_of_1)
{
    const epi_image image = round_leaves(256, 1);
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = 1, .unlit = true};
    const double even = count_half_card(EPI_QUALITY_MEDIUM, &paint, 1, 1, 1);
    assert_near(count_half_card(EPI_QUALITY_MEDIUM, &paint, 1, 1, 0) / even, 1, 0.03);
}

TEST(faint_vertices_hide_a_translucent_image_in_the_distance_as_they_do_up_close)
{
    const epi_image image = round_leaves(23, 1);
    for (int i = 0; i < 512 * 512; i++)
        image.rgba[4 * i + 3] = (uint8_t)(0.8 * image.rgba[4 * i + 3]);
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = 0.5f, .unlit = true};
    assert_true(count_half_card(EPI_QUALITY_LOW, &paint, 1, 0.6f, 1) == 0);
    const double solid = count_half_card(EPI_QUALITY_LOW, &paint, 1, 1, 1);
    assert_near(count_half_card(EPI_QUALITY_LOW, &paint, 1, 0.65f, 1) / solid, 1, 0.1);
}

// The leaves hang high up behind the camera, and only their shadow is seen.
TEST(faint_leaves_cast_as_much_shadow_as_solid_ones)
{
    const epi_image image = round_leaves(23, 1);
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = 0.5f};
    double light[3] = {0}; // past no leaves, faint ones and solid ones
    for (int i = 0; i < 3; i++) {
        g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 8, 8, &grey), NULL), NO_BODY, 0, 0, 0));
        const epi_mesh *leaves = card(&s, 1.5f, 1.5f, &paint);
        for (int k = 0; k < 4; k++)
            leaves->vertices[k].color[3] = (const float[]){0, k ? 0.55f : 1, 1}[i];
        add_decor(&s, decor_at(add_kind(&s, leaves, NULL), NO_BODY, 0, 20, 20));
        set_sun(&s, 0, 1, 1);
        take_picture(&s);
        for (int k = 0; k < STUDIO_SIZE * STUDIO_SIZE; k++)
            light[i] += s.picture.rgba[4 * k];
    }
    assert_true(light[0] - light[2] > 1000);
    assert_near((light[0] - light[1]) / (light[0] - light[2]), 1, 0.15);
}

TEST(a_cut_out_that_is_too_faint_to_pass_does_not_appear_in_the_distance)
{
    static uint8_t texels[256][256][4];
    for (int i = 0; i < 256 * 256; i++)
        memcpy(texels[i / 256][i % 256], (uint8_t[]){255, 0, 0, i % 13 < 6 ? 255 : 0}, 4);
    const epi_image image = {256, 256, &texels[0][0][0]};
    for (int i = 0; i < 3; i++) {
        const epi_material faint = {.color = {1, 1, 1, i == 0 ? 0.4f : 1},
                                    .image = &image,
                                    .alpha_cutoff = i == 1 ? 1.1f : 0.5f,
                                    .unlit = true};
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        const epi_mesh *ghost = card(&s, 2, 2, &faint);
        for (int k = 0; k < 4 && i == 2; k++)
            ghost->vertices[k].color[3] = 0.4f;
        add_decor(&s, decor_at(add_kind(&s, ghost, NULL), NO_BODY, 0, 0, 0));
        take_picture(&s);
        assert_int_equal(count_pixels(&s, 0), 0);
    }
}

// Its image and its vertices each let most of it through, and together still pass the cutoff.
TEST(the_inside_of_a_translucent_cut_out_stays_whole_in_the_distance)
{
    static uint8_t texels[256][256][4];
    for (int y = 0; y < 256; y++)
        for (int x = 0; x < 256; x++)
            memcpy(texels[y][x], (uint8_t[]){255, 0, 0, hypot(x - 128, y - 128) < 120 ? 170 : 0}, 4);
    const epi_image image = {256, 256, &texels[0][0][0]};
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .alpha_cutoff = 0.5f, .unlit = true};
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    const epi_mesh *disc = card(&s, 4, 4, &paint);
    for (int k = 0; k < 4; k++)
        disc->vertices[k].color[3] = 0.9f;
    add_decor(&s, decor_at(add_kind(&s, disc, NULL), NO_BODY, 0, 0, 0));
    take_picture(&s);
    for (int i = -12; i <= 12; i++)
        assert_int_equal(pixel_of(&s, 0.1 * i, 0.07 * i, 0)[0], 255);
}

// Seen from 4 m, some samples of a pixel are on it, and the pixel's centre is not.
static const epi_mesh *thin_twig(studio *s, const epi_material *material)
{
    const epi_mesh *twig = card(s, 0.006f, 2, material);
    for (int k = 0; k < 4; k++) { // across the red column, and aslant on screen
        twig->vertices[k].uv[0] = (3.25f + 0.5f * twig->vertices[k].uv[0]) / 8;
        twig->vertices[k].position[0] += 0.07f * twig->vertices[k].position[1];
    }
    return twig;
}

TEST(a_twig_that_is_thinner_than_a_pixel_keeps_to_its_part_of_an_atlas)
{
    const epi_image image = palette();
    const epi_material paint = {.color = {1, 1, 1, 1}, .image = &image, .unlit = true};
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    s.samples = 4;
    add_decor(&s, decor_at(add_kind(&s, thin_twig(&s, &paint), NULL), NO_BODY, 0, 0, 0));
    look_from(&s, 0, 0, 4);
    take_picture(&s);
    int red = 0;
    for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++) {
        red += s.picture.rgba[4 * i] > 30;
        assert_in_range(s.picture.rgba[4 * i + 1], 0, 2);
    }
    assert_true(red > 20);
}

TEST(a_card_is_lit_alike_whichever_way_it_is_wound)
{
    for (int i = 0; i < 6; i++) {
        const epi_material leaf = {
            .color = {0.2f, 0.5f, 0.1f, 1}, .alpha_cutoff = i % 2 ? 0.5f : 0, .double_sided = true};
        g_auto(studio) s = open_studio((epi_quality)(i / 2));
        epi_kind kind = add_kind(&s, card(&s, 1, 1, &leaf), NULL);
        epi_decor_desc turned = decor_at(kind, NO_BODY, 0.6, 0, 0);
        turned.transform.basis[0] = turned.transform.basis[8] = -1;
        add_decor(&s, turned);
        add_decor(&s, decor_at(kind, NO_BODY, -0.6, 0, 0));
        for (int side = -1; side <= 1; side += 2) {
            look_from(&s, 0, 6, 8 * side);
            take_picture(&s);
            assert_true(pixel_of(&s, 0.6, 0, 0)[1] > 60);
            for (int k = 0; k < 3; k++)
                assert_near(pixel_of(&s, 0.6, 0, 0)[k], pixel_of(&s, -0.6, 0, 0)[k], 4);
        }
    }
}

// --- Maps: a card whose left half has one texel, and its right half another ---

typedef struct halves {
    int left, right; // their red
} halves;

static epi_texture map_of(const epi_image *image)
{
    return (epi_texture){image, {EPI_WRAP_CLAMP, EPI_WRAP_CLAMP}, {{1, 0, 0}, {0, 1, 0}}};
}

static void add_with_pbr(studio *s, const epi_mesh *mesh, epi_pbr pbr)
{
    pbr.size = sizeof pbr;
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    const epi_companion companion = {sizeof companion, (const epi_pbr *[]){&pbr}, NULL};
    model.lods[0] = mesh;
    model.companions[0] = &companion;
    epi_kind kind = add_kind(s, mesh, NULL);
    assert_true(epi_set_model(s->renderer, kind, &model, NULL));
    add_decor(s, decor_at(kind, NO_BODY, 0, 0, 0));
}

static halves show(epi_quality quality, epi_pbr pbr, float sun_x, float sun_y)
{
    g_auto(studio) s = open_studio(quality);
    add_with_pbr(&s, card(&s, 1, 1, &grey), pbr);
    set_sun(&s, sun_x, sun_y, 1);
    take_picture(&s);
    return (halves){pixel_of(&s, -0.35, 0, 0)[0], pixel_of(&s, 0.35, 0, 0)[0]};
}

TEST(a_normal_map_turns_a_surface_as_gltf_says_from_medium_up)
{
    const epi_image rightward = {2, 1, (uint8_t[]){38, 128, 218, 255, 218, 128, 218, 255}};
    const epi_image upward = {2, 1, (uint8_t[]){128, 38, 218, 255, 128, 218, 218, 255}};
    epi_pbr pbr = {.roughness = 1, .normal_scale = 1, .normal_map = map_of(&rightward)};
    halves from_right = show(EPI_QUALITY_MEDIUM, pbr, 1, 0), from_left = show(EPI_QUALITY_HIGH, pbr, -1, 0);
    assert_true(from_right.right > from_right.left + 40 && from_left.left > from_left.right + 40);
    halves low = show(EPI_QUALITY_LOW, pbr, 1, 0);
    assert_near(low.left, low.right, 1);
    pbr.normal_map = map_of(&upward);
    halves from_above = show(EPI_QUALITY_MEDIUM, pbr, 0, 1);
    assert_true(from_above.right > from_above.left + 40);
}

TEST(roughness_occlusion_and_emission_each_go_by_their_own_channel)
{
    const epi_image red = {2, 1, (uint8_t[]){255, 255, 0, 255, 60, 255, 0, 255}};
    const epi_image green = {2, 1, (uint8_t[]){0, 255, 0, 255, 0, 90, 0, 255}};
    int matte = show(EPI_QUALITY_MEDIUM, (epi_pbr){.roughness = 1}, 0, 0).left;

    halves shine =
        show(EPI_QUALITY_MEDIUM, (epi_pbr){.roughness = 1, .specular = 1, .roughness_map = map_of(&green)}, 0, 0);
    assert_near(shine.left, matte, 2);
    assert_true(shine.right > matte + 30);

    halves shade = show(EPI_QUALITY_MEDIUM,
                        (epi_pbr){.roughness = 1, .occlusion_strength = 1, .occlusion_map = map_of(&red)}, 0, 0);
    assert_near(shade.left, matte, 2);
    assert_true(shade.right < matte - 30);

    halves glow = show(EPI_QUALITY_MEDIUM,
                       (epi_pbr){.roughness = 1, .emission = {0.4f, 0, 0}, .emission_map = map_of(&red)}, 0, 0);
    assert_true(glow.left > matte + 40);
    assert_in_range(glow.right, matte, matte + 8);
}

// The palette's red column is to look as an image of that red alone does.
TEST(each_map_of_a_thin_twig_keeps_to_its_part_of_an_atlas)
{
    const epi_image images[] = {palette(), {1, 1, (uint8_t[]){255, 0, 0, 0}}};
    for (int map = 0; map < 4; map++) {
        int sums[2][3] = {0};
        for (int i = 0; i < 2; i++) {
            epi_pbr pbr = {.roughness = 1, .specular = 1, .normal_scale = 1, .occlusion_strength = 1};
            epi_texture *maps[] = {&pbr.normal_map, &pbr.roughness_map, &pbr.occlusion_map, &pbr.emission_map};
            *maps[map] = map_of(&images[i]);
            pbr.emission[0] = pbr.emission[1] = map == 3 ? 0.5f : 0;
            g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
            s.samples = 4;
            add_with_pbr(&s, thin_twig(&s, &grey), pbr);
            set_sun(&s, 0, 0, 1);
            look_from(&s, 0, 0, 4);
            take_picture(&s);
            for (int k = 0; k < 3 * STUDIO_SIZE * STUDIO_SIZE; k++)
                sums[i][k % 3] += s.picture.rgba[k / 3 * 4 + k % 3];
        }
        for (int k = 0; k < 3; k++)
            assert_near((double)sums[0][k] / sums[1][k], 1, 0.002);
    }
}

TEST(a_map_that_its_own_transform_tiles_blends_in_the_distance)
{
    const epi_image image = palette();
    epi_pbr pbr = {
        .roughness = 1, .emission = {1, 0, 0}, .emission_map = {&image, .uv_rows = {{203, 0, 0}, {0, 203, 0}}}};
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    add_with_pbr(&s, card(&s, 4, 4, &grey), pbr);
    take_picture(&s);
    for (int i = -15; i < 15; i++)
        assert_near(pixel_of(&s, 0.1 * i, 0, 0)[0], pixel_of(&s, 0, 0, 0)[0], 3);
}

TEST(a_normal_map_that_is_used_whole_is_smooth_in_the_distance)
{
    static uint8_t texels[1024][1024][4];
    for (int i = 0; i < 1024 * 1024; i++)
        memcpy(texels[i / 1024][i % 1024], (uint8_t[]){i / 64 % 2 ? 38 : 218, 128, 218, 255}, 4);
    const epi_image ridges = {1024, 1024, &texels[0][0][0]};
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    add_with_pbr(&s, card(&s, 0.45f, 0.45f, &grey),
                 (epi_pbr){.roughness = 1, .normal_scale = 1, .normal_map = map_of(&ridges)});
    set_sun(&s, 1, 0, 1);
    take_picture(&s);
    for (int i = -2; i <= 2; i++)
        assert_near(pixel_of(&s, 0.06 * i, 0, 0)[0], pixel_of(&s, 0, 0, 0)[0], 3);
}

TEST(an_image_does_not_colour_emission_at_any_quality)
{
    const epi_image image = {1, 1, (uint8_t[]){0, 160, 0, 255}};
    const epi_material leaf = {.color = {1, 1, 1, 1}, .emission = {0, 0, 0.5f}, .image = &image};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_HIGH; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 4, 4, &leaf), NULL), NO_BODY, 0, 0, 0));
        take_picture(&s);
        assert_near(pixel_of(&s, 0, 0, 0)[2], 188, 3); // a half, in sRGB
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_colour_of_clear_texels_never_shows),
        cmocka_unit_test(a_distant_palette_does_not_mix_its_colours),
        cmocka_unit_test(distant_needles_keep_their_coverage_beside_denser_ones_in_an_atlas),
        cmocka_unit_test(small_leaves_keep_their_coverage_in_the_distance_at_any_cutoff_and_vertex_alpha),
        cmocka_unit_test(up_close_the_alphas_of_an_image_and_of_vertices_multiply),
        cmocka_unit_test(leaves_that_fade_by_vertex_alpha_keep_their_coverage_in_the_distance),
        cmocka_unit_test(a_faint_soft_leaf_keeps_its_size_beside_sharp_ones_in_an_atlas),
        cmocka_unit_test(faint_vertices_hide_a_translucent_image_in_the_distance_as_they_do_up_close),
        cmocka_unit_test(solid_vertices_beside_a_clear_one_pass_a_cutoff_of_1),
        cmocka_unit_test(faint_leaves_cast_as_much_shadow_as_solid_ones),
        cmocka_unit_test(a_cut_out_that_is_too_faint_to_pass_does_not_appear_in_the_distance),
        cmocka_unit_test(the_inside_of_a_translucent_cut_out_stays_whole_in_the_distance),
        cmocka_unit_test(a_twig_that_is_thinner_than_a_pixel_keeps_to_its_part_of_an_atlas),
        cmocka_unit_test(a_card_is_lit_alike_whichever_way_it_is_wound),
        cmocka_unit_test(a_normal_map_turns_a_surface_as_gltf_says_from_medium_up),
        cmocka_unit_test(roughness_occlusion_and_emission_each_go_by_their_own_channel),
        cmocka_unit_test(each_map_of_a_thin_twig_keeps_to_its_part_of_an_atlas),
        cmocka_unit_test(a_map_that_its_own_transform_tiles_blends_in_the_distance),
        cmocka_unit_test(a_normal_map_that_is_used_whole_is_smooth_in_the_distance),
        cmocka_unit_test(an_image_does_not_colour_emission_at_any_quality),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
