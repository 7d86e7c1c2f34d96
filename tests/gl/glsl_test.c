// Mesa forgives GLSL that other drivers refuse, so the shaders also go through Khronos's reference compiler.
#include "studio.h"

#include "../mesh/plants.h"
#include "support/files.h"
#include "support/program.h"

#include <epiphyte/level.h>
#include <epoxy/gl.h>

// Well past the names that the context has given out.
enum { LAST_NAME = 1000 };

static const char *save_shader(GLuint shader)
{
    GLint length = 0, type = 0;
    glGetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &length);
    glGetShaderiv(shader, GL_SHADER_TYPE, &type);
    g_autofree char *text = g_malloc((size_t)length);
    glGetShaderSource(shader, length, NULL, text);
    return scratch_file(type == GL_VERTEX_SHADER ? "shader.vert" : "shader.frag", text);
}

// Returns how many the context has.
static int check_programs(void)
{
    int count = 0;
    for (GLuint program = 1; program <= LAST_NAME; program++) {
        if (!glIsProgram(program))
            continue;
        GLuint shaders[2];
        glGetAttachedShaders(program, 2, NULL, shaders);
        g_auto(test_run) linking = RUN("glslangValidator", "-l", save_shader(shaders[0]), save_shader(shaders[1]));
        if (linking.status != 0)
            fail_msg("%s", linking.out);
        count++;
    }
    return count;
}

static void need_compiler(void)
{
    g_autofree char *compiler = g_find_program_in_path("glslangValidator");
    if (!compiler) {
        print_message("glslangValidator is not installed\n");
        skip();
    }
}

TEST(the_reference_compiler_accepts_the_shaders_of_stone_leaves_grass_and_sky)
{
    need_compiler();
    const epi_image dot = {1, 1, (uint8_t[]){255, 255, 255, 255}};
    const epi_material leaf = {.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &dot};
    const epi_pusher pusher = {{0, 0, 0}, 1, 1};
    epi_kind_desc grass = EPI_KIND_DEFAULTS;
    grass.sway = 1;
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        add_decor(&s, decor_at(add_kind(&s, card(&s, 1, 1, &lit_white), NULL), NO_BODY, 0, 0, 0));
        add_decor(&s, decor_at(add_kind(&s, card(&s, 1, 1, &leaf), NULL), NO_BODY, 1, 0, 0));
        add_decor(&s, decor_at(add_kind(&s, card(&s, 1, 1, &lit_white), &grass), NO_BODY, 2, 0, 0));
        s.scene.sky = true;
        s.scene.pushers = &pusher;
        s.scene.pusher_count = 1;
        take_picture(&s);
        assert_int_equal(check_programs(), quality == EPI_QUALITY_LOW ? 4 : 7); // the three cast shadows too
    }
}

TEST(it_accepts_those_of_a_crown_with_every_map_and_of_its_impostor)
{
    need_compiler();
    const epi_texture map = {.image = &(epi_image){1, 1, (uint8_t[]){128, 128, 255, 255}}};
    const epi_pbr pbr = {sizeof pbr, .normal_map = map, .roughness_map = map, .occlusion_map = map,
                         .emission_map = map};
    const epi_material leaf = {.color = {1, 1, 1, 1}, .double_sided = true};
    g_autoptr(epi_mesh) crown = loose_leaves(200, 0.1, &leaf);
    epi_level_model *model =
        epi_create_model(crown, &(epi_companion){sizeof(epi_companion), (const epi_pbr *[]){&pbr}, NULL}, NULL);
    epi_impostor *impostor = epi_bake_impostor(model, NULL, NULL);
    require(impostor);
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_kind_desc desc = EPI_KIND_DEFAULTS;
        desc.sway = 0.1f;
        desc.lod_count = model->lod_count;
        memcpy(desc.lod_sizes, model->lod_sizes, sizeof desc.lod_sizes);
        epi_kind kind = add_kind(&s, crown, &desc);
        epi_model_desc look = EPI_MODEL_DEFAULTS;
        look.lods[0] = crown;
        look.companions[0] = model->companions[0];
        look.impostor = impostor;
        assert_int_equal(epi_end_in_impostor(s.world, kind, impostor), EPI_OK);
        assert_true(epi_set_model(s.renderer, kind, &look, NULL));
        add_decor(&s, decor_at(kind, NO_BODY, 0, 0, 5));
        add_decor(&s, decor_at(kind, NO_BODY, 0, 0, -70));
        take_picture(&s);
        assert_int_equal(check_programs(), quality == EPI_QUALITY_LOW ? 2 : 4);
    }
    epi_destroy_impostor(impostor);
    epi_destroy_model(model);
}

// The last two functions of the fragment shader that draws a material, as the compiler sees them.
static char *read_fragment_main(const epi_material *material)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    s.samples = 4;
    s.scene.daylight.shadow_distance = 0;
    add_decor(&s, decor_at(add_kind(&s, card(&s, 9, 9, material), NULL), NO_BODY, 0, 0, 0));
    take_picture(&s);
    GLuint program = 1, shaders[2];
    while (!glIsProgram(program))
        require(++program <= LAST_NAME);
    glGetAttachedShaders(program, 2, NULL, shaders);
    g_auto(test_run) preprocessing = RUN("glslangValidator", "-E", save_shader(shaders[1]));
    assert_exit(preprocessing, 0);
    return g_strdup(strstr(preprocessing.out, "bool is_drawn"));
}

TEST(opaque_ground_allows_early_depth_tests_and_a_leaf_is_discarded_before_it_is_lit)
{
    need_compiler();
    g_autofree char *ground = read_fragment_main(&lit_white);
    assert_contains(ground, "light(");
    assert_true(!strstr(ground, "discard") && !strstr(ground, "gl_SampleMask") && !strstr(ground, "gl_FragDepth"));
    g_autofree char *leaf = read_fragment_main(&(epi_material){.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f});
    assert_true(strstr(leaf, "discard") && strstr(leaf, "discard") < strstr(leaf, "light("));
}

TEST(it_accepts_those_with_the_hosts_shadows_textures_and_values)
{
    need_compiler();
    GLuint textures[2];
    glGenTextures(2, textures);
    glBindTexture(GL_TEXTURE_2D, textures[0]);
    glBindTexture(GL_TEXTURE_2D_ARRAY, textures[1]);
    const epi_image key = {0};
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_studio(quality);
        epi_model_desc model = EPI_MODEL_DEFAULTS;
        model.lods[0] = card(&s, 1, 1, &(epi_material){.color = {1, 1, 1, 1}, .image = &key});
        model.textures = &(epi_host_texture){&key, textures[0], quality == EPI_QUALITY_LOW};
        model.texture_count = 1;
        model.value_size = 0;
        epi_kind kind = add_kind(&s, card(&s, 1, 1, &lit_white), NULL);
        assert_true(epi_set_model(s.renderer, kind, &model, NULL));
        add_decor(&s, decor_at(kind, NO_BODY, 0, 0, 0));
        epi_shadows shadows = EPI_SHADOWS_DEFAULTS;
        shadows.is_array = quality == EPI_QUALITY_MEDIUM;
        shadows.texture = textures[shadows.is_array];
        memcpy(shadows.maps[0].view_projection, s.scene.view, sizeof s.scene.view);
        s.scene.shadows = &shadows;
        take_picture(&s);
        prepare(&s);
        assert_true(epi_draw_depth(s.renderer, &s.scene, shadows.maps[0].view_projection, false, NULL));
        assert_int_equal(check_programs(), 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_compiler_accepts_the_shaders_of_stone_leaves_grass_and_sky),
        cmocka_unit_test(it_accepts_those_of_a_crown_with_every_map_and_of_its_impostor),
        cmocka_unit_test(it_accepts_those_with_the_hosts_shadows_textures_and_values),
        cmocka_unit_test(opaque_ground_allows_early_depth_tests_and_a_leaf_is_discarded_before_it_is_lit),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
