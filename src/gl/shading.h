// The renderer's shader programs, each compiled when first needed, and the uniforms that a pass gives them.
#ifndef EPI_GL_SHADING_H
#define EPI_GL_SHADING_H

#include "gl/cascade.h"

// A program is known by the sum of its features, or is the sky's.
enum {
    SHADER_SWAYS = 1,
    SHADER_DISTURBED = 2, // by pushers and jolts too
    SHADER_TEXTURED = 4,
    SHADER_MASKED = 8,
    SHADER_SHADOW = 16,
    SHADER_SHRINKS = 32, // every fade is by size, which saves a pixel all but its colour
    SHADER_SKY = 64,
    SHADER_COUNT
};

enum { UNIT_IMAGE, UNIT_RECORDS, UNIT_RECORD_POSES, UNIT_POSES, UNIT_ENTRIES, UNIT_SHADOW_MAP };

// clang-format off
#define UNIFORMS(X)                                                                                  \
    X(epi_sway) X(view_projection) X(sky_rays) X(eye) X(forward) X(distance_factor) X(samples)       \
    X(up) X(to_sun) X(sun_color) X(zenith_color) X(horizon_color) X(ground_color) X(haze_distance)   \
    X(encoded_haze) X(shadow_axes) X(shadow_places) X(shadow_ends)                                   \
    X(first_listed) X(anchor) X(center) X(root) X(base_color) X(emission) X(finish)
// clang-format on

typedef struct gl_program {
    GLuint name;
#define LOCATION(uniform) GLint uniform;
    UNIFORMS(LOCATION)
#undef LOCATION
} gl_program;

typedef struct gl_shading {
    gl_program programs[SHADER_COUNT];
    int cascades;       // with none, light is worked out at vertices
    int pushers, jolts; // that are heeded
    bool linear_output;
} gl_shading;

// What holds for all of a pass.
typedef struct gl_pass {
    const epi_scene *scene;
    const epi_sway *sway;
    const gl_cascades *cascades;
    mat4 view_projection;
    vec3 eye, forward; // the camera's, in a shadow pass too
    float distance_scale;
    int samples; // 1 or more
    bool shadow, software;
    bool frugal; // grass may fade by size alone
    bool chains; // some decor rides other decor, so a rigid kind may sway too
} gl_pass;

// Makes a program current, with the pass's uniforms set. NULL if it does not compile.
const gl_program *epi_gl_use_program(gl_shading *shading, unsigned features, const gl_pass *pass, epi_error *error);
void epi_gl_free_shading(gl_shading *shading);

#endif
