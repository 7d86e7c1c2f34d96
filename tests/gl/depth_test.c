// Other engines' cameras and shadow maps: reversed depth, mirrors, and shadows that go both ways.
#include "studio.h"

#include "../mesh/plants.h"
#include "mesh/primitives.h"
#include "support/picture.h"
#include "support/program.h"
#include "view/picture.h"

#include <cglm/cglm.h>
#include <epiphyte/level.h>
#include <epoxy/gl.h>

enum { MAP_SIZE = 256 };

static const epi_material leaf = {.color = {0.1f, 0.4f, 0.1f, 1}, .double_sided = true};
static const epi_material grey = {.color = {0.5f, 0.5f, 0.5f, 1}};

// Clip-space depth is `scale` times what it was, plus `offset`.
static void remap_depth(float matrix[16], float scale, float offset)
{
    for (int column = 0; column < 4; column++)
        matrix[4 * column + 2] = scale * matrix[4 * column + 2] + offset * matrix[4 * column + 3];
}

// With the matrices as they are, in a canvas that `prepare` has bound.
static test_picture draw(studio *s, float far_depth)
{
    epi_error error;
    glClearBufferfv(GL_DEPTH, 0, &far_depth);
    if (!epi_draw(s->renderer, &s->scene, &error))
        fail_msg("%s", error.message);
    free(s->picture.rgba);
    require(picture_capture(s->size, s->size, &s->picture, NULL));
    epi_read_draw_stats(s->renderer, &s->stats, sizeof s->stats);
    return (test_picture){
        s->size, s->size,
        memcpy(malloc(4 * (size_t)s->size * s->size), s->picture.rgba, 4 * (size_t)s->size * s->size)};
}

static void add_floor(studio *s)
{
    epi_decor_desc floor = decor_at(add_kind(s, card(s, 30, 30, &grey), NULL), NO_BODY, 0, 0, 0);
    memcpy(floor.transform.basis, (float[9]){1, 0, 0, 0, 0, -1, 0, 1, 0}, sizeof floor.transform.basis);
    add_decor(s, floor);
}

static epi_kind add_ball(studio *s, double x, double y, double z)
{
    epi_kind kind = add_kind(s, keep(s, epi_mesh_sphere(1, 12, &lit_white)), NULL);
    add_decor(s, decor_at(kind, NO_BODY, x, y, z));
    return kind;
}

// A crown of radius 1 that is always drawn as its impostor.
static void add_impostor(studio *s, double x, double y, double z)
{
    static epi_impostor *impostor;
    const epi_mesh *crown = keep(s, loose_leaves(400, 0.2, &leaf));
    if (!impostor) {
        epi_level_model *model = epi_create_model(crown, NULL, NULL);
        impostor = epi_bake_impostor(model, NULL, NULL);
        require(impostor);
        epi_destroy_model(model);
        impostor->lod = 1;
    }
    epi_model_desc look = EPI_MODEL_DEFAULTS;
    look.lods[0] = crown;
    look.impostor = impostor;
    epi_kind kind = add_two_levels(s, crown, crown, 100);
    assert_true(epi_set_model(s->renderer, kind, &look, NULL));
    add_decor(s, decor_at(kind, NO_BODY, x, y, z));
}

// Things that hide and shade each other, under a sky.
static studio open_yard(epi_quality quality)
{
    studio s = open_studio(quality);
    add_floor(&s);
    add_ball(&s, -1, 1, 0);
    add_ball(&s, 0, 1.5, -1);
    add_impostor(&s, 2.5, 1.5, 0);
    add_ball(&s, 3.5, 1.5, -2);
    look_from(&s, 1, 3, 9);
    s.scene.sky = true;
    s.scene.daylight.shadow_distance = 30;
    prepare(&s);
    return s;
}

// --- Cameras ---

TEST(reversed_depth_gives_the_same_picture_in_either_clip_range_and_with_no_far_plane)
{
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_yard(quality);
        g_auto(test_picture) usual = draw(&s, 1);
        remap_depth(s.scene.projection, -1, 0);
        g_auto(test_picture) reversed = draw(&s, 0);
        assert_near(changed_fraction(&usual, &reversed, 8), 0, 0.002);

        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
        s.scene.projection[10] = 0;
        s.scene.projection[14] = s.camera.near;
        g_auto(test_picture) endless = draw(&s, 0);
        GLint mode = 0;
        glGetIntegerv(GL_CLIP_DEPTH_MODE, &mode);
        glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
        assert_int_equal(mode, GL_ZERO_TO_ONE);
        assert_near(changed_fraction(&usual, &endless, 8), 0, 0.002);

        mat4 flat;
        glm_ortho(-6, 6, -6, 6, 1, 40, flat);
        memcpy(s.scene.projection, flat, sizeof flat);
        g_auto(test_picture) plan = draw(&s, 1);
        remap_depth(s.scene.projection, -1, 0);
        s.scene.reversed_depth = true;
        g_auto(test_picture) reversed_plan = draw(&s, 0);
        assert_near(changed_fraction(&plan, &reversed_plan, 8), 0, 0.002);
    }
}

static void flip_sideways(test_picture *picture)
{
    uint32_t *row = (uint32_t *)picture->rgba;
    for (int y = 0; y < picture->height; y++, row += picture->width) {
        for (int left = 0, right = picture->width - 1; left < right; left++, right--) {
            const uint32_t pixel = row[left];
            row[left] = row[right];
            row[right] = pixel;
        }
    }
}

TEST(a_mirrored_view_or_projection_gives_the_mirrored_picture)
{
    for (epi_quality quality = EPI_QUALITY_LOW; quality <= EPI_QUALITY_MEDIUM; quality++) {
        g_auto(studio) s = open_yard(quality);
        g_auto(test_picture) usual = draw(&s, 1);
        s.scene.projection[0] *= -1;
        g_auto(test_picture) by_projection = draw(&s, 1);
        for (int column = 0; column < 4; column++)
            s.scene.view[4 * column] *= -1;
        g_auto(test_picture) twice = draw(&s, 1);
        s.scene.projection[0] *= -1;
        g_auto(test_picture) by_view = draw(&s, 1);

        assert_near(changed_fraction(&usual, &twice, 8), 0, 0.002);
        assert_true(changed_fraction(&usual, &by_view, 8) > 0.1);
        flip_sideways(&usual); // but for the dither at the impostor's rim
        assert_near(changed_fraction(&usual, &by_projection, 8), 0, 0.01);
        assert_near(changed_fraction(&usual, &by_view, 8), 0, 0.01);
    }
}

TEST(a_reflection_whose_near_plane_is_the_water_shows_only_what_is_above_it)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_MEDIUM);
    add_ball(&s, -2, 2, 0);
    add_ball(&s, 2, -2, 0);
    look_from(&s, 0, 3, 10);
    prepare(&s);
    float *view = s.scene.view, *p = s.scene.projection;
    for (int row = 0; row < 3; row++)
        view[4 + row] *= -1;
    // The near plane, which is the sum of the last two rows, becomes a multiple of y = 0 in the eye's frame.
    const float water[4] = {view[4], view[5], view[6], -glm_vec3_dot(&view[4], &view[12])};
    for (int column = 0; column < 4; column++)
        p[4 * column + 2] = 0.5f * water[column] - p[4 * column + 3];
    free(draw(&s, 1).rgba);
    assert_true(pixel_of(&s, -2, -2, 0)[0] > 100);
    assert_int_equal(pixel_of(&s, 2, 2, 0)[0], 0);
    assert_int_equal(s.stats.passes, 3);
}

// --- The host's shadow maps ---

typedef struct host_map {
    epi_shadows shadows;
    GLuint framebuffer;
} host_map;

static host_map make_map(bool is_array, bool reversed)
{
    host_map map = {EPI_SHADOWS_DEFAULTS, 0};
    map.shadows.is_array = is_array;
    map.shadows.reversed_depth = reversed;
    glGenTextures(1, &map.shadows.texture);
    glGenFramebuffers(1, &map.framebuffer);
    glBindTexture(is_array ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, map.shadows.texture);
    if (is_array)
        glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, MAP_SIZE, MAP_SIZE, 2, 0, GL_DEPTH_COMPONENT,
                     GL_FLOAT, NULL);
    else
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, 2 * MAP_SIZE, MAP_SIZE, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                     NULL);
    return map;
}

// Map `i` is a layer of an array, or one half of an atlas. Binds and clears it.
static void begin_map(host_map *map, uint32_t i)
{
    const bool is_array = map->shadows.is_array;
    map->shadows.map_count = i + 1;
    glBindFramebuffer(GL_FRAMEBUFFER, map->framebuffer);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    if (is_array) {
        map->shadows.maps[i].layer = i;
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, map->shadows.texture, 0, (GLint)i);
    } else {
        memcpy(map->shadows.maps[i].area, (float[]){0.5f * (float)i, 0, 0.5f, 1}, sizeof(float[4]));
        glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, map->shadows.texture, 0);
    }
    glViewport(is_array ? 0 : (GLint)i * MAP_SIZE, 0, MAP_SIZE, MAP_SIZE);
    if (is_array || i == 0)
        glClearBufferfv(GL_DEPTH, 0, &(float){map->shadows.reversed_depth ? 0.0f : 1.0f});
}

// Looks at the origin from `distance` towards the sun.
static void aim_light(const studio *s, mat4 projection, float distance, float view_projection[16])
{
    vec3 eye;
    mat4 light;
    glm_vec3_scale_as((float *)s->scene.daylight.to_sun, distance, eye);
    glm_lookat(eye, GLM_VEC3_ZERO, GLM_ZUP, light);
    glm_mat4_mul(projection, light, light);
    memcpy(view_projection, light, sizeof light);
}

// Under a sun at 45 degrees, what is at height h shades the floor h further along X.
static studio open_sundial(epi_quality quality)
{
    studio s = open_studio(quality);
    memcpy(s.scene.daylight.to_sun, (float[]){-1, 1, 0}, sizeof(float[3]));
    s.scene.daylight.shadow_distance = 0;
    add_floor(&s);
    look_from(&s, 0, 18, 1);
    prepare(&s);
    return s;
}

static bool is_shaded(const studio *s, double x, double z)
{
    return pixel_of(s, x, 0, z)[0] < 0.85 * pixel_of(s, -8, 0, 8)[0];
}

static void check_cascades(epi_quality quality, bool is_array, bool reversed)
{
    g_auto(studio) s = open_sundial(quality);
    add_ball(&s, -3, 3, 0);
    add_impostor(&s, -3, 3, 5);
    epi_model_desc ghost = EPI_MODEL_DEFAULTS;
    ghost.lods[0] = keep(&s, epi_mesh_sphere(1, 12, &lit_white));
    ghost.casts_shadow = false;
    assert_true(epi_set_model(s.renderer, add_ball(&s, -3, 3, -5), &ghost, NULL));

    if (reversed)
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    host_map map = make_map(is_array, reversed);
    for (uint32_t i = 0; i < 2; i++) {
        const float half = i == 0 ? 3 : 9;
        float *light = map.shadows.maps[i].view_projection;
        mat4 projection;
        glm_ortho(-half, half, -half, half, 1, 40, projection);
        aim_light(&s, projection, 20, light);
        remap_depth(light, reversed ? -0.5f : 1, reversed ? 0.5f : 0);
        begin_map(&map, i);
        assert_true(epi_draw_depth(s.renderer, &s.scene, light, reversed, NULL));
    }
    prepare(&s);
    remap_depth(s.scene.projection, reversed ? -0.5f : 1, reversed ? 0.5f : 0);
    s.scene.shadows = &map.shadows;
    g_auto(test_picture) shaded = draw(&s, reversed ? 0.0f : 1.0f);
    assert_int_equal(s.stats.passes, 3);
    assert_true(is_shaded(&s, 0, 0) && is_shaded(&s, 1.1, 0) && !is_shaded(&s, 1.9, 0) && !is_shaded(&s, 0, 1.4));
    assert_true(is_shaded(&s, 0, 5) && !is_shaded(&s, 0, -5));

    // Elsewhere, the floor does not shade itself.
    s.scene.shadows = NULL;
    g_auto(test_picture) lit = draw(&s, reversed ? 0.0f : 1.0f);
    assert_false(is_shaded(&s, 0, 0));
    assert_in_range(1000 * changed_fraction(&shaded, &lit, 4), 15, 45);
    glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
}

TEST(decor_casts_into_the_hosts_cascades_and_is_shaded_by_them)
{
    check_cascades(EPI_QUALITY_LOW, false, false);
    check_cascades(EPI_QUALITY_LOW, true, true);
    check_cascades(EPI_QUALITY_MEDIUM, true, false);
    check_cascades(EPI_QUALITY_MEDIUM, false, true);
}

TEST(the_hosts_own_caster_shades_decor_beside_the_renderers_shadows)
{
    g_auto(studio) s = open_sundial(EPI_QUALITY_MEDIUM);
    s.scene.daylight.shadow_distance = 40;
    add_ball(&s, -3, 3, 5);
    host_map map = make_map(true, false);
    mat4 projection;
    glm_ortho(-8, 8, -8, 8, 1, 40, projection);
    aim_light(&s, projection, 20, map.shadows.maps[0].view_projection);
    begin_map(&map, 0);
    glEnable(GL_SCISSOR_TEST); // a square of 2 m, in the middle
    glScissor(MAP_SIZE * 7 / 16, MAP_SIZE * 7 / 16, MAP_SIZE / 8, MAP_SIZE / 8);
    glClearBufferfv(GL_DEPTH, 0, &(float){0.1f});
    glDisable(GL_SCISSOR_TEST);
    s.scene.shadows = &map.shadows;
    take_picture(&s);
    assert_true(is_shaded(&s, 0, 0.7) && !is_shaded(&s, 0, 1.4) && is_shaded(&s, 0, 5));

    epi_error error;
    map.shadows.maps[0].view_projection[0] = NAN;
    assert_false(epi_draw(s.renderer, &s.scene, &error));
    assert_contains(error.message, "shadow map 0");
    assert_false(epi_draw_depth(s.renderer, &s.scene, (float[16]){0}, false, &error));
    assert_contains(error.message, "inverse");
}

static float depth_in_the_middle(studio *s, host_map *map, const float light[16])
{
    float depth = -1;
    begin_map(map, 0);
    assert_true(epi_draw_depth(s->renderer, &s->scene, light, false, NULL));
    glReadPixels(MAP_SIZE / 2, MAP_SIZE / 2, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth;
}

TEST(a_depth_pass_serves_a_spot_light_and_heeds_the_hosts_depth_clamp)
{
    g_auto(studio) s = open_sundial(EPI_QUALITY_LOW);
    add_ball(&s, -3, 3, 0);
    host_map map = make_map(true, false);
    mat4 projection;
    float light[16];
    glm_perspective(1, 1, 1, 20, projection);
    aim_light(&s, projection, 10, light);
    const float depth = depth_in_the_middle(&s, &map, light);
    assert_near(20 / (20 - 19 * depth), 10 - 3 * sqrt(2) - 1, 0.05);

    glm_ortho(-2, 2, -2, 2, 9, 11, projection); // the ball is nearer than this reaches
    aim_light(&s, projection, 10, light);
    assert_near(depth_in_the_middle(&s, &map, light), 0.5, 0.01);
    glEnable(GL_DEPTH_CLAMP);
    assert_near(depth_in_the_middle(&s, &map, light), 0, 0);
    glDisable(GL_DEPTH_CLAMP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reversed_depth_gives_the_same_picture_in_either_clip_range_and_with_no_far_plane),
        cmocka_unit_test(a_mirrored_view_or_projection_gives_the_mirrored_picture),
        cmocka_unit_test(a_reflection_whose_near_plane_is_the_water_shows_only_what_is_above_it),
        cmocka_unit_test(decor_casts_into_the_hosts_cascades_and_is_shaded_by_them),
        cmocka_unit_test(the_hosts_own_caster_shades_decor_beside_the_renderers_shadows),
        cmocka_unit_test(a_depth_pass_serves_a_spot_light_and_heeds_the_hosts_depth_clamp),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
