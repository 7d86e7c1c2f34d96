// Stands in for the engine that an OpenGL example is embedded in: a window and a shader compiler.
#ifndef EXAMPLES_HOST_H
#define EXAMPLES_HOST_H

#include "wheel.h"

#include <SDL.h>
#include <epoxy/gl.h>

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

static inline void close_window(void)
{
    static uint8_t pixels[WINDOW_SIZE * WINDOW_SIZE][4];
    glReadPixels(0, 0, WINDOW_SIZE, WINDOW_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    insist(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    report_picture(pixels[0]);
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

    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof leaf_corners, leaf_corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    return program;
}

#endif
