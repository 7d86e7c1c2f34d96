// Stands in for the engine that an example is embedded in: a GL window, a shader compiler and a small scene.
#ifndef EXAMPLES_HOST_H
#define EXAMPLES_HOST_H

#include <epiphyte/epiphyte.h>

#include <SDL.h>
#include <epoxy/gl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WINDOW_SIZE = 400, FRAME_COUNT = 120, WHEEL_DECOR = 500 };

static inline void insist(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static inline void check(epi_status status)
{
    insist(status == EPI_OK, epi_status_text(status));
}

static inline void open_window(const char *title)
{
    SDL_Init(SDL_INIT_VIDEO);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_Window *window = SDL_CreateWindow(title, 0, 0, WINDOW_SIZE, WINDOW_SIZE, SDL_WINDOW_OPENGL);
    insist(window && SDL_GL_CreateContext(window), SDL_GetError());
    SDL_GL_SetSwapInterval(1);
}

// Shows the last frame, and clears the next.
static inline void next_frame(void)
{
    SDL_PumpEvents();
    SDL_GL_SwapWindow(SDL_GL_GetCurrentWindow());
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

// Says how much the last frame drew, and where.
static inline void close_window(void)
{
    static uint8_t pixels[WINDOW_SIZE * WINDOW_SIZE][4];
    glReadPixels(0, 0, WINDOW_SIZE, WINDOW_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    insist(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    int count = 0, x = 0, y = 0;
    for (int i = 0; i < WINDOW_SIZE * WINDOW_SIZE; i++) {
        if (pixels[i][1] > 0) {
            count++;
            x += i % WINDOW_SIZE;
            y += i / WINDOW_SIZE;
        }
    }
    insist(count > 0, "Nothing was drawn");
    printf("The last frame covers %d pixels, centred on %d, %d\n", count, x / count, y / count);
    SDL_GL_DeleteContext(SDL_GL_GetCurrentContext());
    SDL_Quit();
}

// Uses a program that draws in green, and binds a vertex array whose attribute 0 is one leaf.
static inline GLuint use_leaf_shader(const char *vertex_source)
{
    const char *sources[2] = {vertex_source, "#version 330\nout vec4 c; void main() { c = vec4(0.3, 0.8, 0.3, 1); }"};
    GLuint program = glCreateProgram(), array, buffer;
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, &sources[i], NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);

    const float leaf[9] = {-0.02f, 0, 0, 0.02f, 0, 0, 0, 0.05f, 0};
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof leaf, leaf, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    return program;
}

// A body with a spiral of leaves.
static inline epi_body add_wheel(epi_world *world)
{
    epi_kind_desc leaf = EPI_KIND_DEFAULTS;
    leaf.bounds = (epi_box){{-0.02f, 0, 0}, {0.02f, 0.05f, 0}};
    epi_body_desc wheel = EPI_BODY_DEFAULTS;
    epi_decor_desc decor = EPI_DECOR_DEFAULTS;
    check(epi_add_kind(world, &leaf, &decor.kind));
    check(epi_add_body(world, &wheel, &decor.body));
    for (int i = 0; i < WHEEL_DECOR; i++) {
        decor.transform.position[0] = 0.8 * i / WHEEL_DECOR * cos(0.05 * i);
        decor.transform.position[1] = 0.8 * i / WHEEL_DECOR * sin(0.05 * i);
        check(epi_add_decor(world, &decor, 1, NULL));
    }
    return decor.body;
}

// The host's physics: the wheel rolls half out of the window.
static inline void roll_wheel(epi_world *world, epi_body wheel, int frame)
{
    float rolled = (float)frame / FRAME_COUNT;
    check(epi_begin_step(world, 1.0f / 60));
    check(epi_move_bodies(world, &(epi_move){wheel, {{rolled, 0, 0}, {0, 0, -sinf(rolled), cosf(rolled)}}}, 1));
}

// The camera sees from -1 to 1 on each axis, so its view-projection matrix is the identity.
static inline epi_view camera_view(void)
{
    epi_view view = EPI_VIEW_DEFAULTS;
    epi_set_view_planes(&view, (float[16]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, -1);
    return view;
}

#endif
