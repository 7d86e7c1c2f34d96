// The host's own renderer, the fast way: decor stays on the GPU relative to its body, and a frame uploads
// only what changed. The vertex shader applies the body's pose.
#include "host.h"

static const char vertex_shader[] =
    "#version 330\n"
    "layout(location = 0) in vec3 position;\n"
    "uniform samplerBuffer records, poses;\n"
    "uniform ivec2 span; // its first record, and its pose\n"
    "vec3 column(int i) { return texelFetch(records, 4 * (span.x + gl_InstanceID) + i).xyz; }\n"
    "void main() {\n"
    "    vec3 p = mat4x3(column(0), column(1), column(2), column(3)) * vec4(position, 1);\n"
    "    vec4 q = texelFetch(poses, 2 * span.y + 1);\n"
    "    p += 2 * cross(q.xyz, cross(q.xyz, p) + q.w * p);\n"
    "    gl_Position = vec4(p + texelFetch(poses, 2 * span.y).xyz, 1);\n"
    "}";

static GLuint add_table(GLuint program, const char *name, GLint unit, size_t bytes)
{
    GLuint buffer, texture;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_DRAW);
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_BUFFER, texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, buffer);
    glUniform1i(glGetUniformLocation(program, name), unit);
    return buffer;
}

static void *map_range(GLuint buffer, epi_range range, GLsizeiptr size, size_t *uploaded)
{
    *uploaded += range.count * (size_t)size;
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    return glMapBufferRange(GL_TEXTURE_BUFFER, range.first * size, range.count * size, GL_MAP_WRITE_BIT);
}

static size_t upload_changes(epi_world *world, const epi_frame *frame, GLuint records, GLuint poses)
{
    size_t uploaded = 0;
    for (epi_range range = {0}; epi_next_changed_records(world, &range);) {
        check(epi_read_records(world, range, map_range(records, range, sizeof(epi_record), &uploaded)));
        glUnmapBuffer(GL_TEXTURE_BUFFER);
    }
    for (epi_range range = {0}; epi_next_changed_poses(world, frame, &range);) {
        check(epi_read_poses(world, frame, range, map_range(poses, range, sizeof(epi_draw_pose), &uploaded)));
        glUnmapBuffer(GL_TEXTURE_BUFFER);
    }
    epi_clear_changes(world, frame);
    return uploaded;
}

int main(void)
{
    epi_world *world;
    check(epi_create_world(NULL, &world));
    epi_body wheel = add_wheel(world);

    open_window("Body-relative records");
    GLuint program = use_leaf_shader(vertex_shader);
    // A host that adds decor or bodies later reads these lengths each frame, and grows its buffers.
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    GLuint records = add_table(program, "records", 0, stats.records * sizeof(epi_record));
    GLuint poses = add_table(program, "poses", 1, stats.poses * sizeof(epi_draw_pose));
    GLint span_uniform = glGetUniformLocation(program, "span");

    size_t uploaded = 0;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        roll_wheel(world, wheel, frame);
        epi_view view = camera_view();
        uploaded = upload_changes(world, &view.frame, records, poses);
        epi_span spans[WHEEL_DECOR];
        size_t span_count;
        check(epi_cull(world, &view, spans, WHEEL_DECOR, &span_count));

        // A draw for each span is the shortest to write. With the spans in a buffer, one for each mesh will do.
        next_frame();
        for (size_t i = 0; i < span_count; i++) {
            glUniform2i(span_uniform, (GLint)spans[i].first, (GLint)spans[i].pose);
            glDrawArraysInstanced(GL_TRIANGLES, 0, 3, spans[i].count);
        }
    }
    close_window();
    printf("It uploaded %zu bytes\n", uploaded);
    epi_destroy_world(world);
    return 0;
}
