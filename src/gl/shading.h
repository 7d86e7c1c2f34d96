// The renderer's shader programs, each compiled when first needed, and the uniforms that a pass gives them.
#ifndef EPI_GL_SHADING_H
#define EPI_GL_SHADING_H

#include "gl/cascade.h"
#include "gl/host_shadows.h"

#include <glib.h>

// A program is known by its features, each of which is a macro in its shaders.
// clang-format off
#define FEATURES(X)                                                                                      \
    X(SOLID)         /* no pixel is discarded, so depth can be tested early */                           \
    X(HOST_SHADOWS) X(LAYERED) /* whose maps are in an array */                                          \
    X(RECODED) X(RECODED_EMISSION) /* see gl_binding */                                                  \
    X(VALUED)        /* its decor's values change its colour or size */                                  \
    X(SWAYS)                                                                                             \
    X(DISTURBED)     /* by pushers and jolts too */                                                      \
    X(PLAIN_SWAY)    /* as grass, with no branches */                                                    \
    X(FOLIAGE)       /* its vertices have their place in a plant */                                      \
    X(TWO_SIDED)     /* it is lit at vertices, which must find out which side is seen */                 \
    X(GLOWS)         /* it is lit at vertices, and its image must not colour its emission */             \
    X(PBR) X(NORMAL_MAP) X(ROUGHNESS_MAP) X(OCCLUSION_MAP) X(EMISSION_MAP)                               \
    X(UNEVEN)        /* it is a cut-out whose vertex alpha varies */                                     \
    X(TEXTURED) X(MASKED) X(SHADOW)                                                                      \
    X(SHRINKS)       /* every fade is by size, which saves a pixel all but its colour */                 \
    X(IMPOSTOR) X(SKY)

#define BIT_NUMBER(feature) SHADER_BIT_##feature,
#define BIT(feature) SHADER_##feature = 1 << SHADER_BIT_##feature,
enum { FEATURES(BIT_NUMBER) };
enum { FEATURES(BIT) };
#undef BIT_NUMBER
#undef BIT
// clang-format on

// A section's maps follow, in the order of their features.
enum { UNIT_IMAGE, UNIT_RECORDS, UNIT_RECORD_POSES, UNIT_POSES, UNIT_ENTRIES, UNIT_SHADOW_MAP, UNIT_MAPS };
enum { UNIT_HOST_SHADOWS = UNIT_MAPS + 4, UNIT_VALUES, UNIT_COUNT };

// clang-format off
#define UNIFORMS(X)                                                                                  \
    X(epi_sway) X(view_projection) X(sky_rays) X(eye) X(forward) X(distance_factor) X(samples)       \
    X(up) X(to_sun) X(sun_color) X(zenith_color) X(horizon_color) X(ground_color) X(haze_distance)   \
    X(encoded_haze) X(shadow_axes) X(shadow_places) X(shadow_ends)                                   \
    X(first_listed) X(anchor) X(center) X(root) X(base_color) X(emission) X(finish)                    \
    X(pbr) X(map_rows) X(map_emission) X(epi_impostor_sphere) X(epi_impostor_box)                   \
    X(value_color) X(value_size) X(viewer) X(depth_mapping) X(far_depth) X(uneven)                   \
    X(host_to_map) X(host_areas) X(host_layers) X(host_lifts)
// clang-format on

typedef struct gl_program {
    unsigned features;
    GLuint name;
#define LOCATION(uniform) GLint uniform;
    UNIFORMS(LOCATION)
#undef LOCATION
} gl_program;

typedef struct gl_shading {
    GHashTable *programs; // by features; NULL until there is one
    int cascades;         // with none, light is worked out at vertices
    int pushers, jolts;   // that are heeded
    bool linear_output;
} gl_shading;

// What holds for all of a pass.
typedef struct gl_pass {
    const epi_world *world;
    const epi_scene *scene;
    const epi_sway *sway;
    const gl_cascades *cascades;
    const gl_host_shadows *host_shadows; // or NULL
    mat4 view_projection;
    vec4 viewer; // a point that it is seen from, or with w 0 the way to that
    gl_clipping clipping;
    bool reversed, mirrored; // nearer is a greater depth; triangles are seen with the other winding
    vec3 eye, forward;       // the camera's, in a shadow pass too
    float distance_scale;
    int samples; // 1 or more
    bool shadow, software;
    bool frugal; // grass may fade by size alone
    bool plain;  // and sway without branches
    bool chains; // some decor rides other decor, so a rigid kind may sway too
} gl_pass;

// Makes a program current, with the pass's uniforms set. NULL if it does not compile.
const gl_program *epi_gl_use_program(gl_shading *shading, unsigned features, const gl_pass *pass, epi_error *error);
void epi_gl_free_shading(gl_shading *shading);

#endif
