// Decor is drawn where it is, and the renderer keeps its promises to the host.
#include "studio.h"

#include "mesh/primitives.h"
#include "support/program.h"

#include <cglm/cglm.h>
#include <epoxy/gl.h>

enum { SIDE = 24, CELLS = SIDE * SIDE };

static double cell_x(int cell)
{
    return 0.4 * (cell % SIDE) - 4.6;
}

static double cell_y(int cell)
{
    int row = cell / SIDE;
    return 0.4 * row - 4.6;
}

// A grid of cards, each tinted by its cell, on bodies that carry from 1 to `most` each.
static void check_grid(int most, int kind_count)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_kind kinds[3];
    for (int k = 0; k < kind_count; k++)
        kinds[k] = add_kind(&s, card(&s, 0.3f, 0.3f, &unlit_white), NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(most);
    for (int cell = 0; cell < CELLS;) {
        double x = g_rand_double_range(random, -3, 3);
        epi_body body = add_body(&s, x, 0, 0);
        for (int left = g_rand_int_range(random, 1, most + 1); left > 0 && cell < CELLS; left--, cell++) {
            epi_decor_desc desc = decor_at(kinds[cell % kind_count], body, cell_x(cell) - x, cell_y(cell), 0);
            memcpy(desc.tint, (uint8_t[]){25 + 10 * (cell % SIDE), 25 + 10 * (cell / SIDE), 255}, 3);
            desc.phase = 255 / 256.0f; // with the tint, the bits of a NaN
            add_decor(&s, desc);
        }
    }
    take_picture(&s);
    assert_int_equal(s.stats.drawn, CELLS);
    assert_int_equal(s.stats.triangles, 2 * CELLS);
    assert_int_equal(s.stats.draw_calls, kind_count);
    assert_in_range(s.stats.visibility_bytes, 1, 4 * CELLS);
    for (int cell = 0; cell < CELLS; cell++) {
        const uint8_t *pixel = pixel_of(&s, cell_x(cell), cell_y(cell), 0);
        int column = cell % SIDE, row = cell / SIDE;
        assert_near(pixel[0], 25 + 10 * column, 3);
        assert_near(pixel[1], 25 + 10 * row, 3);
        assert_int_equal(pixel[3], 255);
    }
}

TEST(every_decor_is_in_its_place_whatever_the_length_of_its_span)
{
    const int lengths[] = {1, 2, 3, 9, 40, 200};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        check_grid(lengths[i], 1);
        check_grid(lengths[i], 3);
    }
}

TEST(decor_turns_and_moves_with_its_body_between_steps)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_body body = add_body(&s, -2, 0, 0);
    add_decor(&s, decor_at(add_kind(&s, card(&s, 0.5f, 0.5f, &unlit_white), NULL), body, 2, 0, 0));
    epi_begin_step(s.world, 1 / 60.0f);
    epi_move_bodies(s.world, &(epi_move){body, {{2, 0, 0}, {0, 0, sqrtf(0.5f), sqrtf(0.5f)}}}, 1);
    for (int half = 0; half <= 2; half++) {
        s.scene.frame.alpha = (float)half / 2;
        take_picture(&s);
        assert_int_equal(pixel_of(&s, 2 * (half - 1) + 2 * cos(half * G_PI_4), 2 * sin(half * G_PI_4), 0)[0], 255);
        assert_in_range(count_pixels(&s, 0), 45, 72);
    }
}

TEST(a_far_world_looks_as_a_near_one_does)
{
    int areas[2];
    for (int far = 0; far < 2; far++) {
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        double x = far * 3e7;
        add_decor(&s, decor_at(add_kind(&s, card(&s, 1, 1, &unlit_white), NULL), NO_BODY, x + 1.5, 0, 0));
        s.camera.eye[0] = x;
        s.scene.frame.origin[0] = x - 100;
        take_picture(&s);
        assert_int_equal(pixel_of(&s, x + 1.5, 0, 0)[0], 255);
        areas[far] = count_pixels(&s, 0);
    }
    assert_int_equal(areas[0], areas[1]);
}

TEST(a_mirrored_instance_faces_outward_and_is_lit_alike)
{
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_kind kind = add_kind(&s, card(&s, 2, 2, &lit_white), NULL);
        epi_decor_desc mirrored = decor_at(kind, NO_BODY, 2, 0, 0), away = decor_at(kind, NO_BODY, 0, -3, 0);
        mirrored.transform.basis[0] = -1;
        away.transform.basis[8] = -1;
        add_decor(&s, decor_at(kind, NO_BODY, -2, 0, 0));
        add_decor(&s, mirrored);
        add_decor(&s, away);
        take_picture(&s);
        assert_true(pixel_of(&s, -2, 0, 0)[0] > 180);
        assert_near(pixel_of(&s, 2, 0, 0)[0], pixel_of(&s, -2, 0, 0)[0], 2);
        assert_int_equal(pixel_of(&s, 0, -3, 0)[0], 0);
    }
}

TEST(an_image_is_upright_and_keeps_its_colours)
{
    uint8_t rgba[] = {200, 20, 20, 255, 20, 120, 20, 255, 20, 20, 200, 255, 90, 90, 90, 0};
    const epi_image image = {2, 2, rgba};
    const epi_material material = {.color = {1, 1, 1, 1}, .image = &image, .nearest = true, .unlit = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 4, 4, &material), NULL), NO_BODY, 0, 0, 0));
        take_picture(&s);
        for (int k = 0; k < 4; k++) {
            const uint8_t *pixel = pixel_of(&s, k & 1 ? 1 : -1, k & 2 ? -1 : 1, 0);
            for (int channel = 0; channel < 3; channel++)
                assert_near(pixel[channel], rgba[4 * k + channel], 2);
            assert_int_equal(pixel[3], 255);
        }
    }
}

TEST(surfaces_are_drawn_but_not_counted_and_a_kind_with_no_model_is_absent)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = card(&s, 1, 1, &unlit_white);
    model.surface = true;
    epi_kind kinds[3];
    for (int k = 0; k < 3; k++) {
        kinds[k] = add_kind(&s, model.lods[0], NULL);
        add_decor(&s, decor_at(kinds[k], NO_BODY, 2 * k, 0, 0));
    }
    assert_true(epi_set_model(s.renderer, kinds[1], &model, NULL));
    epi_remove_model(s.renderer, kinds[2]);
    take_picture(&s);
    assert_int_equal(s.stats.drawn, 1);
    for (int k = 0; k < 3; k++)
        assert_int_equal(pixel_of(&s, 2 * k, 0, 0)[0], k < 2 ? 255 : 0);
}

TEST(a_world_drawn_before_is_uploaded_again_for_a_second_showing)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    g_auto(studio) other = open_studio(EPI_QUALITY_LOW);
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = card(&s, 1, 1, &unlit_white);
    epi_kind kind = add_kind(&other, model.lods[0], NULL);
    add_decor(&other, decor_at(kind, NO_BODY, 3, 0, 0));
    add_decor(&s, decor_at(add_kind(&s, model.lods[0], NULL), NO_BODY, -3, 0, 0));
    take_picture(&other);
    take_picture(&s);

    epi_set_renderer_world(s.renderer, other.world);
    assert_true(epi_set_model(s.renderer, kind, &model, NULL));
    take_picture(&s);
    assert_memory_equal(s.picture.rgba, other.picture.rgba, 4 * STUDIO_SIZE * STUDIO_SIZE);
    assert_int_equal(pixel_of(&s, 3, 0, 0)[0], 255);
}

static void replace_renderer(studio *s, const epi_renderer_desc *desc)
{
    epi_destroy_renderer(s->renderer);
    s->renderer = epi_create_renderer(desc, NULL);
    require(s->renderer);
    epi_set_renderer_world(s->renderer, s->world);
}

TEST(an_orthographic_view_into_a_linear_framebuffer_works)
{
    const epi_material grey = {.color = {0.2f, 0.2f, 0.2f, 1}, .unlit = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
        desc.quality = quality;
        desc.linear_output = true;
        replace_renderer(&s, &desc);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 2, 2, &grey), NULL), NO_BODY, 3, 3, -20));
        prepare(&s);
        mat4 projection;
        glm_ortho(-4, 4, -4, 4, 0, 100, projection);
        memcpy(s.scene.projection, projection, sizeof projection);
        assert_true(epi_draw(s.renderer, &s.scene, NULL));
        uint8_t row[STUDIO_SIZE][4];
        glReadPixels(0, STUDIO_SIZE - 1, STUDIO_SIZE, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
        for (int x = 0; x < STUDIO_SIZE; x++)
            assert_int_equal(row[x][0], x < 3 * STUDIO_SIZE / 4 ? 0 : 51);
    }
}

static GLint integer(GLenum name)
{
    GLint values[4] = {0};
    glGetIntegerv(name, values);
    return values[0];
}

TEST(gl_state_is_left_as_the_header_says)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    s.scene.sky = true;
    add_decor(&s, decor_at(add_kind(&s, keep(&s, epi_mesh_sphere(1, 8, NULL)), NULL), NO_BODY, 0, 0, 0));
    prepare(&s);
    glViewport(7, 0, 100, 100);
    glEnable(GL_SCISSOR_TEST);
    glEnable(GL_BLEND);
    glDepthFunc(GL_NEVER);
    assert_true(epi_draw(s.renderer, &s.scene, NULL));

    const GLint expected[][2] = {{GL_DRAW_FRAMEBUFFER_BINDING, (GLint)s.canvas.framebuffer},
                                 {GL_READ_FRAMEBUFFER_BINDING, (GLint)s.canvas.framebuffer},
                                 {GL_VIEWPORT, 7},
                                 {GL_SCISSOR_TEST, 1},
                                 {GL_DEPTH_TEST, 1},
                                 {GL_DEPTH_WRITEMASK, 1},
                                 {GL_DEPTH_FUNC, GL_LESS},
                                 {GL_FRONT_FACE, GL_CCW},
                                 {GL_ACTIVE_TEXTURE, GL_TEXTURE0},
                                 {GL_BLEND, 0},
                                 {GL_CULL_FACE, 0},
                                 {GL_DEPTH_CLAMP, 0},
                                 {GL_CURRENT_PROGRAM, 0},
                                 {GL_VERTEX_ARRAY_BINDING, 0},
                                 {GL_ARRAY_BUFFER_BINDING, 0},
                                 {GL_SAMPLER_BINDING, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(integer(expected[i][0]), expected[i][1]);
    glDisable(GL_SCISSOR_TEST);
}

TEST(a_world_past_the_texture_buffer_limit_is_refused_with_the_numbers)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    desc.max_texels = 65536;
    replace_renderer(&s, &desc);
    epi_decor_desc one = decor_at(add_kind(&s, card(&s, 0.01f, 0.01f, &unlit_white), NULL), NO_BODY, 1, 1, 1);
    g_autofree epi_decor_desc *many = g_new(epi_decor_desc, 16000);
    for (int i = 0; i < 16000; i++)
        many[i] = one;
    epi_add_decor(s.world, many, 16000, NULL);
    take_picture(&s);
    assert_int_equal(s.stats.drawn, 16000);

    epi_add_decor(s.world, many, 1000, NULL);
    epi_error error;
    assert_false(epi_draw(s.renderer, &s.scene, &error));
    assert_contains(error.message, "65536 texels hold only 16384");
}

TEST(bad_descriptions_are_refused_and_change_nothing)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_kind kind = add_kind(&s, card(&s, 1, 1, &unlit_white), NULL);
    add_decor(&s, decor_at(kind, NO_BODY, 0, 0, 0));
    epi_error error;
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    assert_false(epi_set_model(s.renderer, kind, &model, &error));
    model.lods[0] = card(&s, 1, 1, &unlit_white);
    assert_false(epi_set_model(s.renderer, (epi_kind){kind.index, kind.generation + 2}, &model, NULL));
    model.lods[0]->indices[5] = 4;
    assert_false(epi_set_model(s.renderer, kind, &model, &error));
    assert_contains(error.message, "index");
    assert_false(epi_draw(s.renderer, &(epi_scene){0}, &error));
    assert_contains(error.message, "EPI_SCENE_DEFAULTS");
    s.scene.view[3] = NAN;
    assert_false(epi_draw(s.renderer, &s.scene, NULL));

    take_picture(&s);
    assert_int_equal(pixel_of(&s, 0, 0, 0)[0], 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_decor_is_in_its_place_whatever_the_length_of_its_span),
        cmocka_unit_test(decor_turns_and_moves_with_its_body_between_steps),
        cmocka_unit_test(a_far_world_looks_as_a_near_one_does),
        cmocka_unit_test(a_mirrored_instance_faces_outward_and_is_lit_alike),
        cmocka_unit_test(an_image_is_upright_and_keeps_its_colours),
        cmocka_unit_test(surfaces_are_drawn_but_not_counted_and_a_kind_with_no_model_is_absent),
        cmocka_unit_test(a_world_drawn_before_is_uploaded_again_for_a_second_showing),
        cmocka_unit_test(an_orthographic_view_into_a_linear_framebuffer_works),
        cmocka_unit_test(gl_state_is_left_as_the_header_says),
        cmocka_unit_test(a_world_past_the_texture_buffer_limit_is_refused_with_the_numbers),
        cmocka_unit_test(bad_descriptions_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
