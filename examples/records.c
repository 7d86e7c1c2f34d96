// The host's own renderer, the fast way: decor stays on the GPU relative to its body, and a frame uploads only what
// changed. In the vertex shader, epiphyte.glsl applies the body's pose and the wind.
#include "host.h"

#include <epiphyte/draw.h>

static const char vertex_main[] =
    "layout(location = 0) in vec3 vertex;\n"
    "layout(location = 1) in uvec2 which;\n"
    "uniform usamplerBuffer records;\n"
    "uniform samplerBuffer poses;\n"
    "void main() {\n"
    "    epi_instance instance = epi_unpack_instance(which);\n"
    "    epi_record record = epi_fetch_record(records, instance.record);\n"
    "    epi_pose pose = epi_fetch_pose(poses, instance.pose);\n"
    "    vec3 position = epi_place_vertex(record, pose, vertex);\n"
    "    position += epi_sway_offset(record, pose, position, epi_sway_weight(record, vec3(0), vertex));\n"
    "    gl_Position = vec4(position, 1);\n"
    "}";

// A game would pack epiphyte.glsl with its own shaders. EPIPHYTE_GLSL is its path.
static GLuint use_shader(void)
{
    char *library = SDL_LoadFile(EPIPHYTE_GLSL, NULL), *source = NULL;
    insist(library && SDL_asprintf(&source, "#version 330\n%s%s", library, vertex_main) > 0, SDL_GetError());
    GLuint program = use_leaf_shader(source);
    SDL_free(source);
    SDL_free(library);
    return program;
}

static GLuint add_table(GLuint program, const char *name, GLint unit, GLenum format, size_t bytes)
{
    GLuint buffer, texture;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_DRAW);
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_BUFFER, texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
    glUniform1i(glGetUniformLocation(program, name), unit);
    return buffer;
}

// Mapping part of a buffer that is in use would wait for the GPU.
static size_t upload(GLuint table, epi_range range, GLsizeiptr row_size, const void *rows)
{
    glBindBuffer(GL_TEXTURE_BUFFER, table);
    glBufferSubData(GL_TEXTURE_BUFFER, range.first * row_size, range.count * row_size, rows);
    return range.count * (size_t)row_size;
}

static size_t upload_changes(epi_world *world, const epi_frame *frame, GLuint records, GLuint poses, void *scratch)
{
    size_t uploaded = 0;
    for (epi_range range = {0}; epi_next_changed_records(world, &range);) {
        check(epi_read_records(world, range, scratch));
        uploaded += upload(records, range, sizeof(epi_record), scratch);
    }
    for (epi_range range = {0}; epi_next_changed_poses(world, frame, &range);) {
        check(epi_read_poses(world, frame, range, scratch));
        uploaded += upload(poses, range, sizeof(epi_draw_pose), scratch);
    }
    epi_clear_changes(world, frame);
    return uploaded;
}

// One call for each kind, level of detail and handedness. A game would bind each batch's mesh too.
static size_t draw_view(const epi_world *world, const epi_view *view)
{
    epi_span spans[WHEEL_DECOR];
    epi_batch batches[WHEEL_DECOR];
    epi_draw_instance instances[WHEEL_DECOR];
    size_t span_count, instance_count;
    check(epi_cull(world, view, spans, WHEEL_DECOR, &span_count));
    size_t batch_count = epi_batch_spans(spans, span_count, batches, WHEEL_DECOR, &instance_count);
    check(epi_read_instances(spans, span_count, instances));

    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instance_count * sizeof *instances), instances, GL_STREAM_DRAW);
    for (const epi_batch *batch = batches; batch != batches + batch_count; batch++) {
        // Moving the pointer stands in for the base instance that GL 3.3 lacks.
        size_t offset = batch->instances.first * sizeof *instances;
        glVertexAttribIPointer(1, 2, GL_UNSIGNED_INT, 0, (void *)offset); // NOLINT(performance-no-int-to-ptr)
        glFrontFace(batch->mirrored ? GL_CW : GL_CCW);
        glDrawArraysInstanced(GL_TRIANGLES, 0, 3, (GLsizei)batch->instances.count);
    }
    return batch_count;
}

// With the argument --still, there is no wind.
int main(int argc, char **argv)
{
    epi_world *world;
    check(epi_create_world(NULL, &world));
    epi_body wheel = add_wheel(world);

    open_window("Body-relative records");
    GLuint program = use_shader(), instances;
    // A host that adds decor or bodies later reads these lengths each frame, and grows its buffers.
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    GLuint records = add_table(program, "records", 0, GL_RGBA32UI, stats.records * sizeof(epi_record));
    GLuint poses = add_table(program, "poses", 1, GL_RGBA32F, stats.poses * sizeof(epi_draw_pose));
    void *scratch = calloc(stats.records + stats.poses, sizeof(epi_record));
    glGenBuffers(1, &instances);
    glBindBuffer(GL_ARRAY_BUFFER, instances);
    glEnableVertexAttribArray(1);
    glVertexAttribDivisor(1, 1);
    glEnable(GL_CULL_FACE);

    size_t uploaded = 0, draws = 0;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        roll_wheel(world, wheel, frame);
        epi_sway_desc breeze = EPI_SWAY_DEFAULTS;
        if (argc > 1 && strcmp(argv[1], "--still") == 0)
            breeze.wind.strength = 0;
        breeze.seconds = frame / 60.0;
        epi_sway sway;
        check(epi_read_sway(world, &breeze, &sway));
        epi_view view = camera_view();
        view.bend = sway.bend;

        next_frame();
        uploaded = upload_changes(world, &view.frame, records, poses, scratch);
        glUniform4fv(glGetUniformLocation(program, "epi_sway"), EPI_SWAY_VECTORS, sway.vectors[0]);
        draws = draw_view(world, &view);
    }
    close_window();
    printf("It uploaded %zu bytes of records and poses, and made %zu draws\n", uploaded, draws);
    free(scratch);
    epi_destroy_world(world);
    return 0;
}
