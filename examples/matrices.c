// The host's own renderer, the simple way: each frame it uploads a world matrix for each decor in view.
#include "host.h"

static const char vertex_shader[] = "#version 330\n"
                                    "layout(location = 0) in vec3 position;\n"
                                    "layout(location = 1) in mat4x3 world;\n"
                                    "void main() { gl_Position = vec4(world * vec4(position, 1), 1); }";

int main(void)
{
    epi_world *world;
    check(epi_create_world(NULL, &world));
    epi_body wheel = add_wheel(world);

    open_window("World matrices");
    use_leaf_shader(vertex_shader);
    GLuint instances;
    glGenBuffers(1, &instances);
    glBindBuffer(GL_ARRAY_BUFFER, instances);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, 48, (void *)0);
    glVertexAttribPointer(2, 3, GL_FLOAT, GL_FALSE, 48, (void *)12);
    glVertexAttribPointer(3, 3, GL_FLOAT, GL_FALSE, 48, (void *)24);
    glVertexAttribPointer(4, 3, GL_FLOAT, GL_FALSE, 48, (void *)36);
    for (GLuint column = 1; column <= 4; column++) {
        glEnableVertexAttribArray(column);
        glVertexAttribDivisor(column, 1);
    }

    size_t uploaded = 0;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        roll_wheel(world, wheel, frame);
        epi_view view = camera_view();
        epi_span spans[WHEEL_DECOR];
        size_t span_count, count = 0;
        check(epi_cull(world, &view, spans, WHEEL_DECOR, &span_count));

        // With several kinds, call epi_batch_spans here, and draw each batch from its own first matrix.
        for (size_t i = 0; i < span_count; i++)
            count += spans[i].count;
        float matrices[WHEEL_DECOR][12];
        check(epi_read_matrices(world, &view.frame, spans, span_count, matrices[0]));
        uploaded = count * sizeof matrices[0];

        next_frame();
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)uploaded, matrices, GL_STREAM_DRAW);
        glDrawArraysInstanced(GL_TRIANGLES, 0, 3, (GLsizei)count);
    }
    close_window();
    printf("It uploaded %zu bytes\n", uploaded);
    epi_destroy_world(world);
    return 0;
}
