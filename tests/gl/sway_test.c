// Sway, measured by transform feedback from epiphyte.glsl, included as a host would include it.
#include "studio.h"

#include "gl/table.h"
#include "support/files.h"
#include "support/program.h"

#include <cglm/cglm.h>

static const char probe_source[] =
    "uniform usamplerBuffer records;\n"
    "uniform samplerBuffer poses, values;\n"
    "uniform int record_index, pose_index;\n"
    "uniform vec3 vertex;\n"
    "uniform vec4 tree; // a vertex's offset from the stem, its reach along its leaf, and 1 for a tree\n"
    "out vec4 result;\n"
    "out float value;\n"
    "void main() {\n"
    "    epi_record record = epi_fetch_record(records, record_index);\n"
    "    epi_pose pose = epi_fetch_pose(poses, pose_index);\n"
    "    float weight = epi_sway_weight(record, vec3(0.0), vertex);\n"
    "    result = vec4(epi_sway_offset(record, pose, epi_place_vertex(record, pose, vertex), weight), weight);\n"
    "    if (tree.w > 0.0)\n"
    "        result.xyz = epi_tree_offset(record, pose, epi_place_vertex(record, pose, vertex + vec3(tree.x, 0.0, "
    "tree.y)),\n"
    "                                     weight, tree.z, 0.0);\n"
    "    value = epi_fetch_value(values, record_index);\n"
    "}\n";

// A studio with a bush on a body: 1 m tall, with its anchor at its foot, in a gusty wind along X.
typedef struct garden {
    studio studio;
    epi_kind kind;
    epi_body body;
    epi_decor bush;
    gl_tables tables;
    GLuint program, vertex_array, results;
    float tree[4];
} garden;

typedef struct swing {
    float x, y, z, weight, value;
} swing;

static GLuint link_probe(void)
{
    g_autofree char *library = NULL;
    require(g_file_get_contents(source_path("include/epiphyte/epiphyte.glsl"), &library, NULL, NULL));
    GLuint program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER);
    glShaderSource(shader, 3, (const char *[]){"#version 330 core\n", library, probe_source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    glTransformFeedbackVaryings(program, 2, (const char *[]){"result", "value"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked);
    return program;
}

static garden open_garden(void)
{
    garden g = {.studio = open_studio(EPI_QUALITY_LOW), .program = link_probe()};
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.sway = 1;
    desc.bounds = (epi_box){{-0.2f, 0, -0.2f}, {0.2f, 1, 0.2f}};
    epi_add_kind(g.studio.world, &desc, &g.kind);
    g.body = add_body(&g.studio, 0, 0, 0);
    g.bush = add_decor(&g.studio, decor_at(g.kind, g.body, 0, 0, 0));
    g.studio.scene.wind = (epi_wind){{1, 0, 0}, 0.5f, 0.6f, 6, 30};
    epi_gl_init_tables(&g.tables, 65536);
    glGenVertexArrays(1, &g.vertex_array);
    glGenBuffers(1, &g.results);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, g.results);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, sizeof(swing), NULL, GL_STREAM_READ);
    prepare(&g.studio);
    return g;
}

static void close_garden(garden *g)
{
    glDeleteBuffers(1, &g->results);
    glDeleteVertexArrays(1, &g->vertex_array);
    glDeleteProgram(g->program);
    epi_gl_free_tables(&g->tables);
    close_studio(&g->studio);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(garden, close_garden)

// How far the shader moves the point at this height on a decor's stem.
static swing probe(garden *g, epi_decor decor, float height)
{
    const studio *s = &g->studio;
    require(epi_gl_update_tables(&g->tables, s->world, &s->scene.frame, &(epi_draw_stats){0}, NULL));
    uint32_t record = 0, pose = 0;
    while (!EPI_SAME(epi_record_decor(s->world, record), decor))
        record++;
    epi_read_record_poses(s->world, (epi_range){record, 1}, &pose);
    epi_sway sway;
    epi_compute_sway(&s->scene, &sway);

    glUseProgram(g->program);
    glUniform4fv(glGetUniformLocation(g->program, "epi_sway"), EPI_SWAY_VECTORS, sway.vectors[0]);
    glUniform1i(glGetUniformLocation(g->program, "record_index"), (GLint)record);
    glUniform1i(glGetUniformLocation(g->program, "pose_index"), (GLint)pose);
    glUniform3f(glGetUniformLocation(g->program, "vertex"), 0, height, 0);
    glUniform4fv(glGetUniformLocation(g->program, "tree"), 1, g->tree);
    glUniform1i(glGetUniformLocation(g->program, "poses"), 1);
    glUniform1i(glGetUniformLocation(g->program, "values"), 2);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_BUFFER, g->tables.poses.texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_BUFFER, g->tables.records.texture);

    swing result;
    glBindVertexArray(g->vertex_array);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, 1);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, sizeof result, &result);
    return result;
}

static float length(swing a)
{
    return sqrtf(a.x * a.x + a.y * a.y + a.z * a.z);
}

static float difference(swing a, swing b)
{
    return length((swing){.x = a.x - b.x, .y = a.y - b.y, .z = a.z - b.z});
}

// Carries the bush for 20 s, and notes the steps at which its tip crosses from one side to the other.
static GArray *find_crossings(double speed)
{
    g_auto(garden) g = open_garden();
    GArray *crossings = g_array_new(false, false, sizeof(int));
    swing last = probe(&g, g.bush, 1);
    for (int step = 1; step <= 1200; step++) {
        g.studio.scene.seconds = step / 60.0;
        move_body(&g.studio, g.body, 0.8 * speed * step / 60, 0, 0.6 * speed * step / 60);
        swing now = probe(&g, g.bush, 1);
        assert_true(now.x > 0);
        assert_true(difference(now, last) < 0.05f);
        if ((now.z > 0) != (last.z > 0))
            g_array_append_val(crossings, step);
        last = now;
    }
    return crossings;
}

TEST(a_bush_carried_at_speed_sways_in_time_with_one_at_rest)
{
    g_autoptr(GArray) resting = find_crossings(0);
    g_autoptr(GArray) carried = find_crossings(20);
    assert_true(resting->len > 10);
    assert_int_equal(carried->len, resting->len);
    assert_memory_equal(carried->data, resting->data, resting->len * sizeof(int));
}

TEST(a_rolled_and_reattached_bush_never_jumps_and_still_bends_downwind)
{
    g_auto(garden) g = open_garden();
    swing last = probe(&g, g.bush, 1);
    for (int step = 1; step <= 90; step++) {
        g.studio.scene.seconds = step / 60.0;
        float half = glm_rad((float)step) / 2;
        epi_move_bodies(g.studio.world, &(epi_move){g.body, {{step / 3.0, 0, 0}, {sinf(half), 0, 0, cosf(half)}}}, 1);
        swing now = probe(&g, g.bush, 1);
        assert_true(now.x > fabsf(now.z) && difference(now, last) < 0.05f);
        last = now;
    }
    epi_attach(g.studio.world, &g.bush, 1, add_body(&g.studio, -40, 7, 3));
    assert_near(difference(probe(&g, g.bush, 1), last), 0, 1e-4);
    epi_detach(g.studio.world, &g.bush, 1);
    assert_near(difference(probe(&g, g.bush, 1), last), 0, 1e-4);
}

TEST(neither_moving_the_origin_nor_a_year_of_play_makes_sway_jump)
{
    g_auto(garden) g = open_garden();
    g.studio.scene.seconds = 3.2e7;
    move_body(&g.studio, g.body, 1e7, 0, 1e7);
    g.studio.scene.frame = (epi_frame){{1e7, 0, 1e7}, 1};
    swing before = probe(&g, g.bush, 1);
    g.studio.scene.frame = (epi_frame){{1e7 + 300, 20, 1e7 - 170}, 1};
    assert_near(difference(probe(&g, g.bush, 1), before), 0, 1e-4);
    g.studio.scene.seconds += 1 / 60.0;
    float moved = difference(probe(&g, g.bush, 1), before);
    assert_true(moved > 1e-4f && moved < 0.05f);
}

TEST(the_anchor_stays_and_the_tip_bends_more_in_more_wind)
{
    g_auto(garden) g = open_garden();
    assert_near(length(probe(&g, g.bush, 0)), 0, 0);
    assert_true(probe(&g, g.bush, 0.5f).x < probe(&g, g.bush, 1).x / 2);
    float last = -1;
    for (int strength = 0; strength < 5; strength++) {
        g.studio.scene.wind.strength = (float)strength / 2;
        float bent = probe(&g, g.bush, 1).x;
        assert_true(strength == 0 ? bent == 0 : bent > last);
        last = bent;
    }
}

TEST(gusts_travel_downwind_at_their_speed)
{
    // A second later and 6 m downwind, the same gust is blowing, as its fraction of the steady wind shows.
    g_auto(garden) g = open_garden();
    float fractions[2][30], most = 0, least = 1, mismatch = 0;
    for (int later = 0; later < 2; later++) {
        for (int x = 0; x < 30; x++) {
            g.studio.scene.seconds = later;
            move_body(&g.studio, g.body, x + 6 * later, 0, 0);
            g.studio.scene.wind.gusts = 0;
            float steady = probe(&g, g.bush, 1).x;
            g.studio.scene.wind.gusts = 1;
            fractions[later][x] = probe(&g, g.bush, 1).x / steady;
        }
    }
    for (int x = 0; x < 30; x++) {
        most = fmaxf(most, fractions[0][x]);
        least = fminf(least, fractions[0][x]);
        mismatch = fmaxf(mismatch, fabsf(fractions[0][x] - fractions[1][x]));
    }
    assert_true(most > 0.75f && least < 0.25f && mismatch < 0.12f);
}

TEST(a_rider_sways_with_the_point_that_it_rides)
{
    g_auto(garden) g = open_garden();
    epi_kind_desc rigid = EPI_KIND_DEFAULTS;
    rigid.bounds = (epi_box){{-0.1f, 0, -0.1f}, {0.1f, 0.1f, 0.1f}};
    epi_kind nest_kind;
    epi_add_kind(g.studio.world, &rigid, &nest_kind);
    epi_decor nest = add_decor(&g.studio, decor_at(nest_kind, g.body, 0, 0.8, 0));
    assert_near(length(probe(&g, nest, 0)), 0, 0);
    epi_attach_to_decor(g.studio.world, nest, g.bush);
    for (int second = 0; second < 5; second++) {
        g.studio.scene.seconds = second;
        assert_true(length(probe(&g, nest, 0)) > 0.01f);
        assert_near(difference(probe(&g, nest, 0), probe(&g, g.bush, 0.8f)), 0, 1e-4);
    }
}

TEST(a_pusher_bends_what_is_inside_it_away)
{
    g_auto(garden) g = open_garden();
    epi_pusher pusher = {{0, 1, 0.4}, 1, 1};
    g.studio.scene.wind.strength = 0;
    g.studio.scene.pushers = &pusher;
    g.studio.scene.pusher_count = 1;
    swing pushed = probe(&g, g.bush, 1);
    assert_true(pushed.z < -0.5f && pushed.y < -0.2f);
    pusher.position[2] = 1.1;
    assert_near(length(probe(&g, g.bush, 1)), 0, 0);
}

TEST(a_jolt_makes_only_its_own_bodys_decor_lag_then_shake_and_settle)
{
    g_auto(garden) g = open_garden();
    epi_decor neighbour = add_decor(&g.studio, decor_at(g.kind, add_body(&g.studio, 0, 0, 0), 0, 0, 0));
    epi_jolt jolt = {g.body, {0, 0, 2}, 0};
    g.studio.scene.wind.strength = 0;
    g.studio.scene.jolts = &jolt;
    g.studio.scene.jolt_count = 1;
    assert_near(length(probe(&g, g.bush, 1)), 0, 0);
    jolt.age = 0.12f;
    assert_true(probe(&g, g.bush, 1).z < -0.2f);
    assert_near(length(probe(&g, neighbour, 1)), 0, 0);
    jolt.age = 0.42f;
    assert_true(probe(&g, g.bush, 1).z > 0.1f);
    jolt.age = EPI_JOLT_SECONDS - 0.02f;
    assert_near(length(probe(&g, g.bush, 1)), 0, 1e-3);
}

static swing probe_tree(garden *g, float x, float reach)
{
    memcpy(g->tree, (float[]){x, 0, reach, 1}, sizeof g->tree);
    return probe(g, g->bush, 1);
}

TEST(a_trunk_leans_branches_swing_and_leaves_flutter_ever_faster_with_no_gaps)
{
    g_auto(garden) g = open_garden();
    g.studio.scene.wind.gusts = 0;
    float last[3] = {0}, mean_lean = 0;
    int turns[3] = {0};
    for (int step = 0; step < 600; step++) {
        g.studio.scene.seconds = step / 30.0;
        swing trunk = probe_tree(&g, 0, 0), branch = probe_tree(&g, 1.3f, 0);
        assert_near(difference(branch, probe_tree(&g, 1.301f, 0)), 0, 1e-3);
        mean_lean += trunk.x / 600;
        const float now[3] = {trunk.z, branch.y - trunk.y, probe_tree(&g, 1.3f, 0.2f).y - branch.y};
        for (int i = 0; i < 3; i++) {
            turns[i] += (now[i] > 0) != (last[i] > 0);
            last[i] = now[i];
        }
    }
    assert_true(mean_lean > 0.05f);
    assert_true(turns[0] > 4 && turns[1] > turns[0] && turns[2] > turns[1]);
}

TEST(nothing_moves_further_than_culling_allows_for)
{
    g_auto(garden) g = open_garden();
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    epi_scene *scene = &g.studio.scene;
    epi_pusher pushers[3];
    epi_jolt jolts[3];
    scene->pushers = pushers;
    scene->jolts = jolts;
    for (int trial = 0; trial < 2000; trial++) {
        float v[9];
        for (int i = 0; i < 9; i++)
            v[i] = (float)g_rand_double_range(random, -1, 1);
        scene->seconds = 100 * g_rand_double(random);
        scene->wind = (epi_wind){{v[0], v[1], v[2]}, expf(8 * v[3]), 2 * v[4], 6, 30};
        scene->pusher_count = g_rand_boolean(random) ? 0 : 3;
        scene->jolt_count = g_rand_boolean(random) ? 0 : 3;
        for (int i = 0; i < 3; i++) {
            pushers[i] = (epi_pusher){{v[i], v[i + 1], v[i + 2]}, 3, expf(3 * v[5])};
            jolts[i] = (epi_jolt){g.body, {30 * v[6], 30 * v[7], 30 * v[8]}, fabsf(v[i]) / 4};
        }
        memcpy(g.tree, (float[]){8 * v[0], 8 * v[6], fabsf(v[7]), (float)(trial % 2)}, sizeof g.tree);
        epi_sway sway;
        epi_compute_sway(scene, &sway);
        swing tip = probe(&g, g.bush, 1);
        assert_true(length(tip) <= tip.weight * sway.bend * 1.0001f);
    }
}

TEST(a_reed_just_outside_the_view_is_drawn_when_the_wind_bends_it_in)
{
    for (int scale = 1; scale <= 3; scale += 2) {
        g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
        epi_kind_desc desc = EPI_KIND_DEFAULTS;
        desc.sway = 1;
        desc.has_anchor = true;
        desc.anchor[1] = -1;
        double edge = 10 * tan(s.camera.fov / 2.0);
        epi_decor_desc reed =
            decor_at(add_kind(&s, card(&s, 0.3f, 2, &unlit_white), &desc), NO_BODY, -edge - 0.35 * scale, 0, 0);
        reed.transform.basis[0] = reed.transform.basis[4] = reed.transform.basis[8] = (float)scale;
        add_decor(&s, reed);
        take_picture(&s);
        assert_int_equal(count_pixels(&s, 0), 0);
        s.scene.wind = (epi_wind){{1, 0, 0}, 5, 0, 6, 30};
        take_picture(&s);
        assert_true(count_pixels(&s, 0) > 10);
    }
}

TEST(the_jolt_of_a_broken_body_does_not_shake_the_next_at_its_index)
{
    g_auto(studio) s = open_studio(EPI_QUALITY_LOW);
    epi_jolt jolt = {add_body(&s, 0, 0, 0), {9, 0, 0}, 0.12f};
    assert_int_equal(epi_break_body(s.world, jolt.body, NULL, 0), EPI_OK);
    epi_body next = add_body(&s, 0, 0, 0);
    assert_int_equal(next.index, jolt.body.index);
    epi_kind_desc reed = EPI_KIND_DEFAULTS;
    reed.sway = 1;
    add_decor(&s, decor_at(add_kind(&s, card(&s, 0.4f, 6, &unlit_white), &reed), next, 0, 0, 0));
    s.scene.jolts = &jolt;
    s.scene.jolt_count = 1;
    take_picture(&s);
    assert_int_equal(pixel_of(&s, 0, 2.8, 0)[0], 255);
    jolt.body = next;
    take_picture(&s);
    assert_int_equal(pixel_of(&s, 0, 2.8, 0)[0], 0);
}

TEST(the_games_own_value_reaches_a_hosts_shader)
{
    g_auto(garden) g = open_garden();
    epi_world *world = g.studio.world;
    const epi_decor bushes[2] = {g.bush, add_decor(&g.studio, decor_at(g.kind, g.body, 1, 0, 0))};
    epi_clear_changes(world, &g.studio.scene.frame);
    epi_set_decor_values(world, bushes, (float[]){0.25f, -7}, 2);

    float values[64] = {0};
    for (epi_range range = {0}; epi_next_changed_records(world, &range);)
        epi_read_record_values(world, range, values + range.first);
    GLuint buffer, texture;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    glBufferData(GL_TEXTURE_BUFFER, sizeof values, values, GL_STATIC_DRAW);
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE2);
    glBindTexture(GL_TEXTURE_BUFFER, texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_R32F, buffer);
    glActiveTexture(GL_TEXTURE0);
    assert_near(probe(&g, bushes[0], 0).value, 0.25, 0);
    assert_near(probe(&g, bushes[1], 0).value, -7, 0);
    glDeleteTextures(1, &texture);
    glDeleteBuffers(1, &buffer);
}

TEST(a_scene_from_a_newer_header_is_drawn_and_one_with_no_size_is_refused)
{
    g_auto(garden) g = open_garden();
    struct {
        epi_scene scene;
        double later_field;
    } newer = {g.studio.scene, 1};
    newer.scene.size = sizeof newer;
    epi_sway expected, sway;
    epi_error error;
    epi_compute_sway(&g.studio.scene, &expected);
    epi_compute_sway(&newer.scene, &sway);
    assert_memory_equal(&sway, &expected, sizeof sway);
    assert_true(epi_draw(g.studio.renderer, &newer.scene, &error));

    newer.scene.size = 0;
    epi_compute_sway(&newer.scene, &sway);
    assert_true(expected.bend > 0 && sway.bend == 0);
    assert_false(epi_draw(g.studio.renderer, &newer.scene, &error));
    assert_contains(error.message, "EPI_SCENE_DEFAULTS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bush_carried_at_speed_sways_in_time_with_one_at_rest),
        cmocka_unit_test(a_rolled_and_reattached_bush_never_jumps_and_still_bends_downwind),
        cmocka_unit_test(neither_moving_the_origin_nor_a_year_of_play_makes_sway_jump),
        cmocka_unit_test(the_anchor_stays_and_the_tip_bends_more_in_more_wind),
        cmocka_unit_test(gusts_travel_downwind_at_their_speed),
        cmocka_unit_test(a_rider_sways_with_the_point_that_it_rides),
        cmocka_unit_test(a_pusher_bends_what_is_inside_it_away),
        cmocka_unit_test(a_jolt_makes_only_its_own_bodys_decor_lag_then_shake_and_settle),
        cmocka_unit_test(a_trunk_leans_branches_swing_and_leaves_flutter_ever_faster_with_no_gaps),
        cmocka_unit_test(nothing_moves_further_than_culling_allows_for),
        cmocka_unit_test(a_reed_just_outside_the_view_is_drawn_when_the_wind_bends_it_in),
        cmocka_unit_test(the_jolt_of_a_broken_body_does_not_shake_the_next_at_its_index),
        cmocka_unit_test(the_games_own_value_reaches_a_hosts_shader),
        cmocka_unit_test(a_scene_from_a_newer_header_is_drawn_and_one_with_no_size_is_refused),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
