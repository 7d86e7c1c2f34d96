// Shadow maps that the host drew, as host_shadows.glsl reads them.
#ifndef EPI_GL_HOST_SHADOWS_H
#define EPI_GL_HOST_SHADOWS_H

#include <epiphyte/gl.h>

#include <cglm/cglm.h>
#include <epoxy/gl.h>

// What glClipControl has set.
typedef struct gl_clipping {
    float min_depth; // -1 or 0
    bool flips_y;
} gl_clipping;

// A map that is not in use is all zero, and so holds no point.
typedef struct gl_host_shadows {
    GLuint texture;
    GLenum target;
    bool reversed;
    mat4 to_map[EPI_MAX_SHADOW_MAPS]; // to 0 to 1 on each axis
    vec4 areas[EPI_MAX_SHADOW_MAPS], layers;
    vec4 lifts; // in metres, for a map one texel wide and a point whose w is 1
} gl_host_shadows;

bool epi_gl_read_host_shadows(const epi_shadows *given, gl_clipping clipping, gl_host_shadows *shadows,
                              epi_error *error);

// `sampler` compares depths, whatever the texture's own parameters are.
void epi_gl_bind_host_shadows(const gl_host_shadows *shadows, GLuint sampler);

#endif
