// Instanced drawing as it is usually written. This file is built for AVX2.
#include "instancing.h"

enum { MATRIX_LOCATION = 0, POSITION_LOCATION = 4, BODY_LOCATION = 5 };

static const char vertex_inputs[] = "#version 330 core\n"
                                    "uniform mat4 view, projection;\n"
                                    "uniform samplerBuffer poses;\n"
                                    "layout(location = 0) in mat4 matrix;\n"
                                    "layout(location = 4) in vec4 position;\n"
                                    "layout(location = 5) in int body;\n";
static const char *const vertex_shaders[] = {
    [WORLD_MATRICES] = "void main() { gl_Position = projection * (view * (matrix * position)); }",
    [POSE_BUFFER] = "void main() {\n"
                    "    vec4 turn = texelFetch(poses, 2 * body + 1);\n"
                    "    vec3 at = (matrix * position).xyz;\n"
                    "    at += 2.0 * cross(turn.xyz, cross(turn.xyz, at) + turn.w * at);\n"
                    "    gl_Position = projection * (view * vec4(at + texelFetch(poses, 2 * body).xyz, 1));\n"
                    "}"};
static const char fragment_shader[] = "#version 330 core\n"
                                      "out vec4 color;\n"
                                      "void main() { color = vec4(1); }";

GLsizeiptr matrix_bytes(const bench_scene *scene)
{
    return (GLsizeiptr)(scene->decor_count * sizeof(flat_matrix));
}

static GLsizeiptr pose_bytes(const bench_scene *scene)
{
    return (GLsizeiptr)(scene->shape.bodies * sizeof(epi_draw_pose));
}

static void attach_shader(GLuint program, GLenum type, const char *const *sources, GLsizei count)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, count, sources, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint make_program(instancing way, const epi_scene *picture)
{
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, (const char *[]){vertex_inputs, vertex_shaders[way]}, 2);
    attach_shader(program, GL_FRAGMENT_SHADER, (const char *[]){fragment_shader}, 1);
    glLinkProgram(program);
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, picture->view);
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, picture->projection);
    return program;
}

// It is left bound. With no data, it is for writing in each frame.
static GLuint make_buffer(GLenum target, GLsizeiptr bytes, const void *data)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, bytes, data, data ? GL_STATIC_DRAW : GL_STREAM_DRAW);
    return buffer;
}

static void add_pose_buffer(instancer *rival)
{
    const bench_scene *s = rival->scene;
    g_autofree GLint *bodies = g_new(GLint, s->decor_count);
    for (size_t i = 0; i < s->decor_count; i++)
        bodies[i] = (GLint)(i / s->shape.decor_each);
    make_buffer(GL_ARRAY_BUFFER, (GLsizeiptr)(s->decor_count * sizeof *bodies), bodies);
    glVertexAttribIPointer(BODY_LOCATION, 1, GL_INT, 0, NULL);
    glVertexAttribDivisor(BODY_LOCATION, 1);
    glEnableVertexAttribArray(BODY_LOCATION);

    rival->poses = make_buffer(GL_ARRAY_BUFFER, pose_bytes(s), NULL);
    glGenTextures(1, &rival->pose_texture);
    glBindTexture(GL_TEXTURE_BUFFER, rival->pose_texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, rival->poses);
}

instancer make_instancer(instancing way, const bench_scene *scene, const epi_mesh *mesh, const epi_scene *picture)
{
    instancer rival = {
        .way = way, .scene = scene, .program = make_program(way, picture), .index_count = (GLsizei)mesh->index_count};
    glGenVertexArrays(1, &rival.vertex_array);
    glBindVertexArray(rival.vertex_array);
    make_buffer(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(mesh->index_count * sizeof(uint32_t)), mesh->indices);
    make_buffer(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertex_count * sizeof(epi_vertex)), mesh->vertices);
    glVertexAttribPointer(POSITION_LOCATION, 3, GL_FLOAT, GL_FALSE, sizeof(epi_vertex), NULL);
    glEnableVertexAttribArray(POSITION_LOCATION);

    rival.matrices = make_buffer(GL_ARRAY_BUFFER, matrix_bytes(scene), way == POSE_BUFFER ? scene->locals : NULL);
    for (GLuint column = 0; column < 4; column++) {
        void *offset = (void *)(column * sizeof(float[4])); // NOLINT(performance-no-int-to-ptr): as GL takes it
        glVertexAttribPointer(MATRIX_LOCATION + column, 4, GL_FLOAT, GL_FALSE, sizeof(flat_matrix), offset);
        glVertexAttribDivisor(MATRIX_LOCATION + column, 1);
        glEnableVertexAttribArray(MATRIX_LOCATION + column);
    }
    if (way == POSE_BUFFER)
        add_pose_buffer(&rival);
    return rival;
}

// The frame before has finished, so the same memory serves again: new memory would cost page faults.
static void *map_again(GLuint buffer, GLsizeiptr bytes)
{
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    void *mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes, GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    expect(mapped, "cannot map the rival's buffer");
    return mapped;
}

static void write_poses(const bench_scene *s, epi_draw_pose *restrict poses)
{
    for (const epi_move *move = s->moves; move < s->moves + s->move_count; move++) {
        const double *at = move->pose.position;
        const float *q = move->pose.rotation;
        poses[move->body.index] =
            (epi_draw_pose){{(float)at[0], (float)at[1], (float)at[2]}, 1, {q[0], q[1], q[2], q[3]}};
    }
}

void draw_instances(const instancer *rival)
{
    const bench_scene *s = rival->scene;
    glUseProgram(rival->program);
    glBindVertexArray(rival->vertex_array);
    if (rival->way == POSE_BUFFER) {
        glBindTexture(GL_TEXTURE_BUFFER, rival->pose_texture);
        write_poses(s, map_again(rival->poses, pose_bytes(s)));
    } else {
        multiply_flat(s, map_again(rival->matrices, matrix_bytes(s)));
    }
    glUnmapBuffer(GL_ARRAY_BUFFER);
    glDrawElementsInstanced(GL_TRIANGLES, rival->index_count, GL_UNSIGNED_INT, NULL, (GLsizei)s->decor_count);
}

void read_back_matrices(const instancer *rival)
{
    glBindBuffer(GL_ARRAY_BUFFER, rival->matrices);
    const void *uploaded = glMapBufferRange(GL_ARRAY_BUFFER, 0, matrix_bytes(rival->scene), GL_MAP_READ_BIT);
    expect(uploaded, "cannot read the rival's buffer");
    memcpy(rival->scene->worlds, uploaded, (size_t)matrix_bytes(rival->scene));
    glUnmapBuffer(GL_ARRAY_BUFFER);
}
