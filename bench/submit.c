// A whole frame through the renderer, against computing and uploading every matrix for one draw.
#include "scene.h"

#include "mesh/primitives.h"
#include "view/offscreen.h"

#include <epiphyte/gl.h>
#include <epoxy/gl.h>

typedef struct stand {
    bench_scene *scene;
    bool waits; // for the GPU, at the end of each frame
    offscreen *context;
    epi_mesh *mesh;
    epi_renderer *renderer;
    epi_scene picture;
    GLuint program, vertex_array, buffers[3]; // the rival's; matrices, vertices and indices
} stand;

static const char rival_vertex_shader[] = "#version 330 core\n"
                                          "uniform mat4 view, projection;\n"
                                          "layout(location = 0) in mat4 world;\n"
                                          "layout(location = 4) in vec4 position;\n"
                                          "void main() { gl_Position = projection * (view * (world * position)); }";
static const char rival_fragment_shader[] = "#version 330 core\n"
                                            "out vec4 color;\n"
                                            "void main() { color = vec4(1); }";

static GLsizeiptr matrix_bytes(const stand *s)
{
    return (GLsizeiptr)(s->scene->decor_count * sizeof(flat_matrix));
}

static void set_up_rival_program(stand *s)
{
    s->program = glCreateProgram();
    const char *sources[] = {rival_vertex_shader, rival_fragment_shader};
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, &sources[i], NULL);
        glCompileShader(shader);
        glAttachShader(s->program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(s->program);
    glUseProgram(s->program);
    glUniformMatrix4fv(glGetUniformLocation(s->program, "view"), 1, GL_FALSE, s->picture.view);
    glUniformMatrix4fv(glGetUniformLocation(s->program, "projection"), 1, GL_FALSE, s->picture.projection);
}

static void set_up_rival_buffers(stand *s)
{
    glGenVertexArrays(1, &s->vertex_array);
    glBindVertexArray(s->vertex_array);
    glGenBuffers(3, s->buffers);
    glBindBuffer(GL_ARRAY_BUFFER, s->buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, matrix_bytes(s), NULL, GL_STREAM_DRAW);
    for (GLuint column = 0; column < 4; column++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer
        glVertexAttribPointer(column, 4, GL_FLOAT, GL_FALSE, sizeof(flat_matrix), (void *)(column * sizeof(float[4])));
        glVertexAttribDivisor(column, 1);
        glEnableVertexAttribArray(column);
    }
    glBindBuffer(GL_ARRAY_BUFFER, s->buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(s->mesh->vertex_count * sizeof(epi_vertex)), s->mesh->vertices,
                 GL_STATIC_DRAW);
    glVertexAttribPointer(4, 3, GL_FLOAT, GL_FALSE, sizeof(epi_vertex), NULL);
    glEnableVertexAttribArray(4);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, s->buffers[2]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(s->mesh->index_count * sizeof(uint32_t)), s->mesh->indices,
                 GL_STATIC_DRAW);
}

static stand set_up(bool waits)
{
    epi_error error = {""};
    stand s = {.scene = new_scene(FIRST_SCENE),
               .waits = waits,
               .context = offscreen_create(1280, 720, &error),
               .mesh = epi_mesh_cylinder(0.15f, 0, 0.25f, 4, NULL),
               .picture = EPI_SCENE_DEFAULTS};
    expect(s.context, error.message);
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    desc.quality = EPI_QUALITY_LOW; // one pass, as the rival has
    s.renderer = epi_create_renderer(&desc, &error);
    expect(s.renderer, error.message);
    epi_set_renderer_world(s.renderer, s.scene->world);
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = s.mesh;
    expect(epi_set_model(s.renderer, s.scene->first_kind, &model, &error), error.message);

    bench_camera camera = look_down_on(s.scene);
    memcpy(s.picture.view, camera.view, sizeof camera.view);
    memcpy(s.picture.projection, camera.projection, sizeof camera.projection);
    s.picture.sky = false;
    set_up_rival_program(&s);
    set_up_rival_buffers(&s);
    return s;
}

static void take_down(stand *s)
{
    expect(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    epi_destroy_renderer(s->renderer);
    offscreen_destroy(s->context);
    epi_mesh_free(s->mesh);
    free_scene(s->scene);
}

static void prepare_frame(void *context)
{
    stand *s = context;
    step_physics(s->scene);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glFinish();
}

// One decor comes and goes, so that the list of what is visible must be sorted and uploaded again.
static void prepare_changed_frame(void *context)
{
    stand *s = context;
    prepare_frame(s);
    expect_ok(epi_hide_decor(s->scene->world, s->scene->decor, 1, s->scene->step % 2));
}

static void draw(stand *s)
{
    epi_error error = {""};
    expect(epi_draw(s->renderer, &s->picture, &error), error.message);
}

static void our_frame(void *context)
{
    stand *s = context;
    follow(s->scene);
    draw(s);
    if (s->waits)
        glFinish();
}

static void rival_frame(void *context)
{
    stand *s = context;
    glUseProgram(s->program);
    glBindVertexArray(s->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, s->buffers[0]);
    // The frame before has finished, so the same memory serves again: new memory would cost page faults.
    void *mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, matrix_bytes(s), GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    expect(mapped, "cannot map the rival's buffer");
    multiply_flat(s->scene, mapped);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)s->mesh->index_count, GL_UNSIGNED_INT, NULL,
                            (GLsizei)s->scene->decor_count);
    if (s->waits)
        glFinish();
}

static epi_draw_stats last_frame(const stand *s)
{
    epi_draw_stats stats;
    epi_read_draw_stats(s->renderer, &stats, sizeof stats);
    return stats;
}

static void frame_between_steps(void *context)
{
    stand *s = context;
    s->picture.frame.alpha = 0.5f;
    our_frame(s);
    s->picture.frame.alpha = 1;
}

// Ours, the rival's, and with a `count` of 4 two harder frames of ours.
static void race_frames(stand *s, size_t count, double *seconds)
{
    race((runner[]){{our_frame, prepare_frame, s, s->waits},
                    {rival_frame, prepare_frame, s, s->waits},
                    {frame_between_steps, prepare_frame, s, s->waits},
                    {our_frame, prepare_changed_frame, s, s->waits}},
         count, seconds);

    prepare_frame(s);
    expect_ok(epi_hide_decor(s->scene->world, s->scene->decor, 1, false));
    our_frame(s);
    rival_frame(s);
    expect(last_frame(s).drawn == s->scene->decor_count, "the renderer did not draw all decor");
    expect(last_frame(s).pose_bytes == s->scene->move_count * sizeof(epi_draw_pose),
           "the renderer did not upload every pose");
    const void *uploaded = glMapBufferRange(GL_ARRAY_BUFFER, 0, matrix_bytes(s), GL_MAP_READ_BIT);
    expect(uploaded, "cannot read the rival's buffer");
    memcpy(s->scene->worlds, uploaded, (size_t)matrix_bytes(s));
    glUnmapBuffer(GL_ARRAY_BUFFER);
    expect_same_matrices(s->scene);
}

void bench_submit(void)
{
    g_setenv("GALLIUM_NOOP", "1", TRUE);
    g_setenv("GALLIUM_THREAD", "0", TRUE);
    stand s = set_up(false);
    double seconds[4];
    race_frames(&s, 4, seconds);
    report_ratio("submit_speedup", seconds[0], seconds[1], "poses, cull, upload and draw", "every matrix uploaded");
    report_ratio("submit_blended_speedup", seconds[2], seconds[1], "halfway between two steps", "the same");
    report_ratio("submit_changed_speedup", seconds[3], seconds[1], "when what is in view changes too", "the same");

    prepare_frame(&s);
    our_frame(&s);
    report("moving_uploaded_bytes", (double)last_frame(&s).uploaded_bytes, "in %u draw call; the rival uploads %ld",
           last_frame(&s).draw_calls, (long)matrix_bytes(&s));
    expect_ok(epi_begin_step(s.scene->world, 1 / 60.0f));
    s.picture.seconds++;
    draw(&s);
    report("rest_uploaded_bytes", (double)last_frame(&s).uploaded_bytes, "when neither bodies nor camera moved");
    take_down(&s);
}

void bench_draw(void)
{
    stand s = set_up(true);
    double seconds[2];
    race_frames(&s, 2, seconds);
    report_ratio("draw_speedup", seconds[0], seconds[1], (const char *)glGetString(GL_RENDERER),
                 "every matrix uploaded, unlit");
    take_down(&s);
}
