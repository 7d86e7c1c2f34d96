// The shader code is run in every language, on the tables of one world, and must give what GLSL 3.30 does.
#include "../../examples/vulkan_host.h"
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#include <epiphyte/draw.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>

enum { BODIES = 8, DECOR = 400, ROWS = 2048, RESULTS = 6, TABLE_WIDTH = 64 };
enum { SWAY, RECORDS, POSES, INSTANCES, OUTPUT, BUFFERS };

static struct {
    epi_sway sway;
    epi_record records[ROWS];
    epi_draw_pose poses[ROWS];
    epi_draw_instance instances[ROWS];
    float matrices[ROWS][12];
    size_t count;
    float expected[ROWS][RESULTS][4], results[ROWS][RESULTS][4];
} scene;

static const struct {
    void *bytes;
    size_t size;
} buffers[BUFFERS] = {{scene.sway.vectors, sizeof scene.sway.vectors},
                      {scene.records, sizeof scene.records},
                      {scene.poses, sizeof scene.poses},
                      {scene.instances, sizeof scene.instances},
                      {scene.results, sizeof scene.results}};

// --- The world: sheared and mirrored decor on turned bodies, thinning out and changing level in a gale ---

static void populate(epi_world *world, epi_body bodies[BODIES])
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    epi_kind_desc kind = EPI_KIND_DEFAULTS;
    kind.bounds = (epi_box){{-0.3f, 0, -0.3f}, {0.3f, 1, 0.3f}};
    kind.sway = 0.7f;
    kind.view_distance = 20;
    kind.lod_count = 2;
    kind.lod_sizes[0] = 0.1f;
    epi_decor_desc decor = EPI_DECOR_DEFAULTS;
    check(epi_add_kind(world, &kind, &decor.kind));
    for (int i = 0; i < BODIES; i++) {
        epi_body_desc body = EPI_BODY_DEFAULTS;
        body.pose = (epi_pose){{2 * i, 1, -1}, {0.6f * sinf((float)i), 0.8f * sinf((float)i), 0, cosf((float)i)}};
        check(epi_add_body(world, &body, &bodies[i]));
    }
    decor.space = EPI_SPACE_BODY;
    for (int i = 0; i < DECOR; i++) {
        decor.body = bodies[i % BODIES];
        for (int k = 0; k < 9; k++) {
            decor.transform.basis[k] = (k % 4   ? 0
                                        : i % 3 ? 0.8f
                                                : -0.8f) +
                                       (float)g_rand_double_range(random, -0.2, 0.2);
            decor.transform.position[k % 3] = g_rand_double_range(random, -1, 1);
            decor.tint[k % 3] = (uint8_t)g_rand_int(random);
        }
        check(epi_add_decor(world, &decor, 1, NULL));
    }
}

static void fill_tables(void)
{
    epi_world *world;
    epi_body bodies[BODIES];
    check(epi_create_world(NULL, &world));
    populate(world, bodies);

    const epi_pusher pushers[] = {{{0, 0, 0}, 2, 1}, {{5, 1, -1}, 3, 0.3f}};
    const epi_jolt jolts[] = {{bodies[1], {4, 0, 1}, 0.1f}, {bodies[6], {0, 2, -3}, 0.4f}};
    epi_sway_desc gale = EPI_SWAY_DEFAULTS;
    gale.wind.strength = 1;
    gale.seconds = 12.3;
    gale.pushers = pushers;
    gale.jolts = jolts;
    gale.pusher_count = gale.jolt_count = 2;
    check(epi_read_sway(world, &gale, &scene.sway));

    epi_view view = EPI_VIEW_DEFAULTS;
    view.lod_scale = 1;
    view.lod_fade = 0.5f;
    static epi_span spans[ROWS];
    size_t span_count;
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    require(stats.records <= ROWS);
    check(epi_cull(world, &view, spans, ROWS, &span_count));
    epi_batch_spans(spans, span_count, NULL, 0, &scene.count);
    check(epi_read_instances(spans, span_count, scene.instances));
    check(epi_read_matrices(world, &view.frame, spans, span_count, scene.matrices[0]));
    check(epi_read_records(world, (epi_range){0, stats.records}, scene.records));
    check(epi_read_poses(world, &view.frame, (epi_range){0, stats.poses}, scene.poses));
    epi_destroy_world(world);
}

static void assert_as_expected(void)
{
    double worst = 0;
    for (size_t i = 0; i < scene.count * RESULTS * 4; i++) {
        const float result = ((float *)scene.results)[i], expected = ((float *)scene.expected)[i];
        assert_near(result, expected, 1e-4);
        worst = fmax(worst, fabsf(result - expected));
    }
    print_message("%zu instances agree within %.1g\n", scene.count, worst);
    memset(scene.results, 0, sizeof scene.results);
}

// --- Source ---

// The library, the probe and a main function, as one file in the language.
static const char *join_source(const char *head, const char *library, const char *language, const char *main_file)
{
    const char *script = "cd \"$0\" && cat include/epiphyte/$1 && "
                         "scripts/make-shaders.py --translate $2 <tests/shaders/probe.glsl && cat tests/shaders/$3";
    g_auto(test_run) joining = RUN("sh", "-c", script, source_path("."), library, language, main_file);
    assert_exit(joining, 0);
    g_autofree char *text = g_strconcat(head, joining.out, NULL);
    return scratch_file(main_file, text);
}

// --- OpenGL and OpenGL ES, by transform feedback ---

static void make_context(bool es)
{
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, es ? 0 : 3, EGL_NONE};
    require(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                           eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)));
    GLuint framebuffer, color, array;
    glGenRenderbuffers(1, &color);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1, 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
}

static GLuint fill_buffer(GLenum target, int which)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)buffers[which].size, buffers[which].bytes, GL_STATIC_DRAW);
    return buffer;
}

static void bind_table(bool es, int which)
{
    const bool is_integer = which == RECORDS;
    const GLenum format = is_integer ? GL_RGBA32UI : GL_RGBA32F;
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + which);
    glBindTexture(es ? GL_TEXTURE_2D : GL_TEXTURE_BUFFER, texture);
    if (!es) {
        glTexBuffer(GL_TEXTURE_BUFFER, format, fill_buffer(GL_TEXTURE_BUFFER, which));
        return;
    }
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, TABLE_WIDTH, (GLsizei)(buffers[which].size / 16 / TABLE_WIDTH), 0,
                 is_integer ? GL_RGBA_INTEGER : GL_RGBA, is_integer ? GL_UNSIGNED_INT : GL_FLOAT, buffers[which].bytes);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

static GLuint link_probe(bool es)
{
    const char *head = es ? "#version 300 es\n#define TABLE sampler2D\n#define INTEGER_TABLE usampler2D\n"
                          : "#version 330\n#define TABLE samplerBuffer\n#define INTEGER_TABLE usamplerBuffer\n";
    const char *path = join_source(head, es ? "epiphyte-es.glsl" : "epiphyte.glsl", "glsl", "main.vert");
    g_auto(test_run) reference = RUN("glslangValidator", path);
    assert_string_equal(reference.out, "");
    assert_exit(reference, 0);

    g_autofree char *vertex = NULL, *fragment = g_strconcat(head, "void main() {}", NULL);
    require(g_file_get_contents(path, &vertex, NULL, NULL));
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, (const char *[]){i == 0 ? vertex : fragment}, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glTransformFeedbackVaryings(program, 1, (const char *[]){"result"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    return program;
}

static void run_in_gl(bool es, void *results)
{
    make_context(es);
    GLuint program = link_probe(es);
    glUseProgram(program);
    glUniform4fv(glGetUniformLocation(program, "epi_sway"), EPI_SWAY_VECTORS, scene.sway.vectors[0]);
    glUniform1i(glGetUniformLocation(program, "records"), RECORDS);
    glUniform1i(glGetUniformLocation(program, "poses"), POSES);
    bind_table(es, RECORDS);
    bind_table(es, POSES);
    fill_buffer(GL_ARRAY_BUFFER, INSTANCES);
    glEnableVertexAttribArray(0);
    glVertexAttribIPointer(0, 2, GL_UNSIGNED_INT, 0, NULL);
    glVertexAttribDivisor(0, 1);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, fill_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, OUTPUT));
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstanced(GL_POINTS, 0, RESULTS, (GLsizei)scene.count);
    glEndTransformFeedback();
    const void *mapped = glMapBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, sizeof scene.results, GL_MAP_READ_BIT);
    require(mapped && glGetError() == GL_NO_ERROR);
    memcpy(results, mapped, sizeof scene.results);
}

static int run_reference(void **state __attribute__((unused)))
{
    fill_tables();
    run_in_gl(false, scene.expected);
    return 0;
}

TEST(glsl_330_places_as_the_core_does_and_the_scene_uses_every_feature)
{
    int thinned = 0, pushed = 0, shaken = 0, fading_in = 0, fading_out = 0;
    for (size_t i = 0; i < scene.count; i++) {
        const float *m = scene.matrices[i];
        float(*result)[4] = scene.expected[i];
        for (int k = 0; k < 3; k++) {
            assert_near(result[0][k], 0.1 * m[k] + 0.9 * m[3 + k] - 0.2 * m[6 + k] + m[9 + k], 1e-4);
            assert_near(result[4][k], scene.records[scene.instances[i].record].tint[k] / 255.0, 1e-6);
        }
        thinned += result[1][3] > 0 && result[1][3] < 1;
        pushed += result[4][3] > 0;
        shaken += result[5][2] > 0;
        fading_out += result[5][0] > 0;
        fading_in += result[5][1] < 1;
    }
    assert_true(scene.count > DECOR / 2 && thinned > 5 && pushed > 5 && shaken > 5 && fading_in > 5);
    assert_int_equal(fading_in, fading_out);
}

TEST(glsl_es_agrees)
{
    run_in_gl(true, scene.results);
    assert_as_expected();
}

// --- Vulkan GLSL and HLSL, through SPIR-V ---

static void run_in_vulkan(const char *source)
{
    g_auto(test_run) translating =
        RUN("sh", "-c", "\"$0\" --translate hlsl <\"$1\" >\"$2\"", source_path("scripts/make-shaders.py"),
            source_path("tests/shaders/probe.glsl"), scratch_path("probe.hlsl"));
    assert_exit(translating, 0);
    const char *compiled = scratch_path("main.spv");
    g_auto(test_run) compiling = RUN("glslc", "-Werror", "-O", "-fshader-stage=compute", "-I", source_path("include"),
                                     "-I", scratch_path("."), source_path(source), "-o", compiled);
    assert_exit(compiling, 0);

    gpu g = open_gpu();
    gpu_buffer copies[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        copies[i] = add_buffer(&g, buffers[i].size);
        memcpy(copies[i].mapped, buffers[i].bytes, buffers[i].size);
    }
    bind_buffers(&g, copies, BUFFERS);
    const VkComputePipelineCreateInfo desc = {
        INFO(COMPUTE_PIPELINE_CREATE), .stage = load_shader(&g, VK_SHADER_STAGE_COMPUTE_BIT, compiled), g.layout};
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(g.device, VK_NULL_HANDLE, 1, &desc, NULL, &pipeline));
    begin_commands(&g, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(g.commands, (uint32_t)scene.count, 1, 1);
    run_commands(&g);
    memcpy(scene.results, copies[OUTPUT].mapped, sizeof scene.results);
}

TEST(vulkan_glsl_agrees)
{
    run_in_vulkan("tests/shaders/main.comp");
    assert_as_expected();
}

TEST(hlsl_agrees)
{
    run_in_vulkan("tests/shaders/main.hlsl");
    assert_as_expected();
}

// --- WGSL, in Dawn ---

TEST(wgsl_agrees)
{
    const char *paths[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        paths[i] = scratch_path((char[]){(char)('0' + i), 0});
        require(g_file_set_contents(paths[i], buffers[i].bytes, (gssize)buffers[i].size, NULL));
    }
    g_autofree char *workgroups = g_strdup_printf("%zu", scene.count);
    g_auto(test_run) running = RUN("node", source_path("tests/shaders/run-wgsl.js"),
                                   (EPI_BINARY_DIR "/dawn/node_modules/webgpu/dist/linux-x64.dawn.node"),
                                   join_source("", "epiphyte.wgsl", "wgsl", "main.wgsl"), workgroups, paths[SWAY],
                                   paths[RECORDS], paths[POSES], paths[INSTANCES], paths[OUTPUT]);
    assert_exit(running, 0);
    g_autoptr(GBytes) results = read_bytes(paths[OUTPUT]);
    memcpy(scene.results, g_bytes_get_data(results, NULL), sizeof scene.results);
    assert_as_expected();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glsl_330_places_as_the_core_does_and_the_scene_uses_every_feature),
        cmocka_unit_test(glsl_es_agrees),
        cmocka_unit_test(vulkan_glsl_agrees),
        cmocka_unit_test(hlsl_agrees),
        cmocka_unit_test(wgsl_agrees),
    };
    return cmocka_run_group_tests(tests, run_reference, NULL);
}
