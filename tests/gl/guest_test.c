// The renderer in another engine's context: its state, its textures, its meshes and its values.
#include "studio.h"

#include "support/program.h"

#include <epoxy/gl.h>

// --- State ---

enum { UNITS = 16 };

static void add_state(GArray *state, GLenum name)
{
    GLint values[4] = {0};
    glGetIntegerv(name, values);
    g_array_append_vals(state, values, 4);
}

static GArray *read_state(void)
{
    // clang-format off
    static const GLenum names[] = {
        GL_ACTIVE_TEXTURE, GL_CURRENT_PROGRAM, GL_VERTEX_ARRAY_BINDING, GL_ELEMENT_ARRAY_BUFFER_BINDING,
        GL_ARRAY_BUFFER_BINDING, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING,
        GL_TEXTURE_BUFFER, GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
        GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING, GL_DRAW_BUFFER, GL_READ_BUFFER, GL_VIEWPORT,
        GL_SCISSOR_TEST, GL_DEPTH_TEST, GL_DEPTH_FUNC, GL_DEPTH_WRITEMASK, GL_DEPTH_CLAMP, GL_DEPTH_RANGE,
        GL_COLOR_WRITEMASK, GL_BLEND, GL_CULL_FACE, GL_CULL_FACE_MODE, GL_FRONT_FACE, GL_POLYGON_OFFSET_FILL,
        GL_PRIMITIVE_RESTART};
    // clang-format on
    GArray *state = g_array_new(false, false, sizeof(GLint));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add_state(state, names[i]);
    for (GLuint unit = 0; unit < UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        add_state(state, GL_TEXTURE_BINDING_2D);
        add_state(state, GL_TEXTURE_BINDING_2D_ARRAY);
        add_state(state, GL_TEXTURE_BINDING_BUFFER);
        add_state(state, GL_SAMPLER_BINDING);
    }
    glActiveTexture(g_array_index(state, GLenum, 0));
    return state;
}

static void assert_state(const GArray *expected)
{
    g_autoptr(GArray) state = read_state();
    assert_memory_equal(state->data, expected->data, state->len * sizeof(GLint));
}

// Far from GL's defaults, in ways that would spoil an upload or a picture. It stays so for the rest of the context.
static void make_a_mess(void)
{
    const GLenum targets[] = {GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BUFFER};
    const GLenum buffers[] = {GL_ARRAY_BUFFER,      GL_ELEMENT_ARRAY_BUFFER, GL_COPY_READ_BUFFER,
                              GL_COPY_WRITE_BUFFER, GL_PIXEL_UNPACK_BUFFER,  GL_TEXTURE_BUFFER};
    GLuint name;
    glGenVertexArrays(1, &name);
    glBindVertexArray(name);
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        glGenBuffers(1, &name);
        glBindBuffer(buffers[i], name);
    }
    for (GLuint unit = 0; unit < UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glGenSamplers(1, &name);
        glBindSampler(unit, name);
        for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
            glGenTextures(1, &name);
            glBindTexture(targets[i], name);
        }
    }
    const char *source = "#version 330\nvoid main() { gl_Position = vec4(0); }";
    GLuint program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glLinkProgram(program);
    glUseProgram(program);

    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 99);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 3);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 5);
    const GLenum switches[] = {GL_BLEND, GL_CULL_FACE, GL_DEPTH_CLAMP, GL_POLYGON_OFFSET_FILL, GL_PRIMITIVE_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        glEnable(switches[i]);
    glBlendFunc(GL_ZERO, GL_ONE);
    glCullFace(GL_FRONT_AND_BACK);
    glFrontFace(GL_CW);
    glDisable(GL_DEPTH_TEST);
    glDepthFunc(GL_NEVER);
    glDepthMask(GL_FALSE);
}

static uint8_t red_in_the_middle(void)
{
    uint8_t pixel[4];
    glReadPixels(STUDIO_SIZE / 2, STUDIO_SIZE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return pixel[0];
}

TEST(with_keep_state_no_call_changes_any_and_none_spoils_the_picture)
{
    const epi_image image = {1, 1, (uint8_t[]){200, 0, 0, 255}};
    const epi_material material = {.color = {1, 1, 1, 1}, .image = &image, .unlit = true};
    const epi_texture map = {.image = &image};
    const epi_pbr pbr = {sizeof pbr, .normal_map = map, .roughness_map = map, .occlusion_map = map,
                         .emission_map = map};
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = card(&s, 2, 2, &material);
    model.companions[0] = &(epi_companion){sizeof(epi_companion), (const epi_pbr *[]){&pbr}, NULL};
    model.value_size = 0.5f;
    epi_kind kind = add_kind(&s, model.lods[0], NULL);
    add_decor(&s, decor_at(kind, NO_BODY, 0, 0, 0));
    s.scene.sky = true;
    prepare(&s);
    epi_shadows shadows = EPI_SHADOWS_DEFAULTS;
    memcpy(shadows.maps[0].view_projection, s.scene.view, sizeof s.scene.view);
    glGenTextures(1, &shadows.texture);
    glBindTexture(GL_TEXTURE_2D, shadows.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, 1, 1, 0, GL_DEPTH_COMPONENT, GL_FLOAT, &(float){1});
    s.scene.shadows = &shadows;

    make_a_mess();
    g_autoptr(GArray) hosts = read_state();
    epi_renderer_desc desc;
    epi_init_renderer_desc(&desc, sizeof desc);
    desc.quality = EPI_QUALITY_MEDIUM;
    desc.keep_state = true;
    epi_renderer *guest = epi_create_renderer(&desc, NULL);
    epi_set_renderer_world(guest, s.world);
    assert_state(hosts);
    assert_true(epi_set_model(guest, kind, &model, NULL));
    assert_state(hosts);
    assert_true(epi_draw_depth(guest, &s.scene, (float[16]){1, [5] = 1, [10] = 1, [12] = 9, [15] = 1}, false, NULL));
    assert_state(hosts);
    assert_true(epi_draw(guest, &s.scene, NULL));
    assert_state(hosts);
    assert_near(red_in_the_middle(), 200, 2);
    epi_destroy_renderer(guest);
    assert_state(hosts);
}

TEST(the_face_that_the_host_culls_is_left_alone_without_keep_state_too)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    add_decor(&s, decor_at(add_kind(&s, card(&s, 2, 2, &unlit_white), NULL), NO_BODY, 0, 0, 0));
    glCullFace(GL_FRONT);
    take_picture(&s);
    GLint culled = 0;
    glGetIntegerv(GL_CULL_FACE_MODE, &culled);
    glCullFace(GL_BACK);
    assert_int_equal(culled, GL_FRONT);
    assert_int_equal(pixel_of(&s, 0, 0, 0)[0], 255);
}

// --- Models ---

static void assert_color(const uint8_t *pixel, int red, int green, int blue)
{
    assert_near(pixel[0], red, 3);
    assert_near(pixel[1], green, 3);
    assert_near(pixel[2], blue, 3);
}

// With no mipmaps, as many engines' are.
static GLuint make_texture(GLint format, const uint8_t rgba[4])
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    return name;
}

TEST(a_hosts_texture_is_used_in_place_in_either_format_and_stays_the_hosts)
{
    const epi_image key = {0};
    const epi_material material = {.color = {1, 1, 1, 1}, .image = &key, .unlit = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_model_desc model = EPI_MODEL_DEFAULTS;
        model.lods[0] = card(&s, 2, 2, &material);
        epi_host_texture textures[2];
        for (int srgb = 0; srgb < 2; srgb++) {
            epi_kind kind = add_kind(&s, card(&s, 2, 2, &unlit_white), NULL);
            add_decor(&s, decor_at(kind, NO_BODY, 3 * srgb, 0, 0));
            epi_error error;
            model.texture_count = 0;
            assert_false(epi_set_model(s.renderer, kind, &model, &error));
            assert_contains(error.message, "no pixels");
            model.textures = &textures[srgb];
            model.texture_count = 1;
            textures[srgb] = (epi_host_texture){&key, 12345, srgb};
            assert_false(epi_set_model(s.renderer, kind, &model, &error));
            assert_contains(error.message, "not a texture");
            textures[srgb].name = make_texture(srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, (uint8_t[]){200, 120, 40, 255});
            assert_true(epi_set_model(s.renderer, kind, &model, NULL));
        }
        take_picture(&s);
        assert_color(pixel_of(&s, 0, 0, 0), 200, 120, 40);
        assert_color(pixel_of(&s, 3, 0, 0), 200, 120, 40);

        glBindTexture(GL_TEXTURE_2D, textures[1].name);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (uint8_t[]){30, 60, 90, 255});
        take_picture(&s);
        assert_color(pixel_of(&s, 0, 0, 0), 200, 120, 40);
        assert_color(pixel_of(&s, 3, 0, 0), 30, 60, 90);
        epi_set_renderer_world(s.renderer, NULL);
        assert_true(glIsTexture(textures[0].name) && glIsTexture(textures[1].name));
    }
}

TEST(one_mesh_material_and_image_that_are_filled_again_give_each_model_its_own)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    uint8_t texel[4] = {255, 255, 255, 255};
    epi_material material = {.color = {1, 1, 1, 1}, .image = &(epi_image){1, 1, texel}, .unlit = true};
    const epi_mesh *mesh = card(&s, 1, 1, &material);
    for (int i = 0; i < 4; i++) {
        for (int k = 0; k < 4 && i == 1; k++)
            mesh->vertices[k].color[0] = 0;
        material.color[1] = i < 2 ? 1.0f : 0.0f;
        texel[2] = i < 3 ? 255 : 100;
        add_decor(&s, decor_at(add_kind(&s, mesh, NULL), NO_BODY, 2 * i - 3, 0, 0));
    }
    take_picture(&s);
    assert_color(pixel_of(&s, -3, 0, 0), 255, 255, 255);
    assert_color(pixel_of(&s, -1, 0, 0), 0, 255, 255);
    assert_color(pixel_of(&s, 1, 0, 0), 0, 0, 255);
    assert_color(pixel_of(&s, 3, 0, 0), 0, 0, 100);
    assert_int_equal(s.stats.model_bytes, 4 * (4 * sizeof(epi_vertex) + 6 * sizeof(uint32_t)) + 2 * sizeof texel);
}

TEST(a_value_blends_decor_to_its_models_colour_and_shrinks_it)
{
    const epi_material red = {
        .color = {1, 1, 1, 1}, .image = &(epi_image){1, 1, (uint8_t[]){255, 0, 0, 255}}, .unlit = true};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_model_desc model = EPI_MODEL_DEFAULTS;
        model.lods[0] = card(&s, 2, 2, &red);
        epi_kind kind = add_kind(&s, model.lods[0], NULL);
        epi_decor row[3];
        for (int i = 0; i < 3; i++)
            row[i] = add_decor(&s, decor_at(kind, NO_BODY, 3 * i - 3, 0, 0));
        epi_set_decor_values(s.world, row, (float[]){-1, 0.5f, 7}, 3);
        take_picture(&s);
        const int whole = count_pixels(&s, 0) / 3;
        assert_int_equal(count_pixels(&s, 2), 0);

        model.value_color[2] = model.value_blend = 1;
        model.value_size = 1.5f;
        assert_false(epi_set_model(s.renderer, kind, &model, NULL));
        model.value_size = 0.5f;
        assert_true(epi_set_model(s.renderer, kind, &model, NULL));
        take_picture(&s);
        const int half = quality == EPI_QUALITY_LOW ? 128 : 188; // light at vertices is blended after it is encoded
        assert_color(pixel_of(&s, -3, 0, 0), 255, 0, 0);
        assert_color(pixel_of(&s, 0, 0, 0), half, 0, half);
        assert_color(pixel_of(&s, 3, 0, 0), 0, 0, 255);

        epi_set_decor_values(s.world, row, (float[]){0, 1, 0}, 3);
        take_picture(&s);
        assert_near((double)count_pixels(&s, 2) / whole, 0.25, 0.04);
        assert_near((double)count_pixels(&s, 0) / whole, 2, 0.05);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_face_that_the_host_culls_is_left_alone_without_keep_state_too),
        cmocka_unit_test(a_hosts_texture_is_used_in_place_in_either_format_and_stays_the_hosts),
        cmocka_unit_test(one_mesh_material_and_image_that_are_filled_again_give_each_model_its_own),
        cmocka_unit_test(a_value_blends_decor_to_its_models_colour_and_shrinks_it),
        cmocka_unit_test(with_keep_state_no_call_changes_any_and_none_spoils_the_picture), // last, for its mess
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
