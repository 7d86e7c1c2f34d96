// Compiling and linking GLSL.
#ifndef EPI_GL_PROGRAM_H
#define EPI_GL_PROGRAM_H

#include <epiphyte/error.h>

#include <epoxy/gl.h>
#include <stddef.h>

// Each shader is a list of texts that ends in NULL, and has no #version line. Returns 0 on failure.
GLuint epi_gl_link(const char *const *vertex, const char *const *fragment, epi_error *error);

// GL takes an offset into a buffer as a pointer.
static inline const void *epi_gl_offset(size_t bytes)
{
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr): it is never followed
}

#endif
