// Compiling and linking GLSL.
#include "gl/program.h"

#include "gl/failure.h"

static bool attach(GLuint program, GLenum type, const char *const *texts, epi_error *error)
{
    g_autofree char *joined = g_strjoinv("\n", (char **)texts);
    const char *source[] = {"#version 330 core\n", joined};
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 2, source, NULL);
    glCompileShader(shader);

    GLint compiled = 0;
    char log[900] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled || epi_gl_fail(error, "the GL driver cannot compile a shader: %s", g_strdelimit(log, "\n", ' '));
}

static bool link_shaders(GLuint program, epi_error *error)
{
    GLint linked = 0;
    char log[900] = "";
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return linked || epi_gl_fail(error, "the GL driver cannot link a shader: %s", g_strdelimit(log, "\n", ' '));
}

GLuint epi_gl_link(const char *const *vertex, const char *const *fragment, epi_error *error)
{
    GLuint program = glCreateProgram();
    if (attach(program, GL_VERTEX_SHADER, vertex, error) && attach(program, GL_FRAGMENT_SHADER, fragment, error) &&
        link_shaders(program, error))
        return program;
    glDeleteProgram(program);
    return 0;
}
