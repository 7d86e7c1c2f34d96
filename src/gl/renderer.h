// What a renderer holds.
#ifndef EPI_GL_RENDERER_H
#define EPI_GL_RENDERER_H

#include "gl/pass.h"

// How many times as far high quality keeps each level of detail.
#define HIGH_DETAIL 1.4f

typedef struct gl_preset {
    float detail, distance_scale, lod_fade;
    int pushers, jolts;
    int cascades, shadow_size;
    float shadow_reach; // the fraction of its view distance within which decor casts a shadow
} gl_preset;

// Each of a frame's first calls of epi_draw_depth keeps its own list, which need not be uploaded again if it stays.
enum { HOST_PASSES = 8 };

struct epi_renderer {
    epi_quality quality;
    const gl_preset *preset;
    bool software, keeps_state, has_clip_control;
    epi_world *world;
    gl_tables tables;
    gl_models models;
    gl_shading shading;
    gl_shadow_map shadow_map;
    gl_sorter sorter;
    gl_batches batches[1 + MAX_CASCADES + HOST_PASSES]; // the camera's, each cascade's, and the host's
    GLuint empty_vertex_array, host_shadow_sampler;
    epi_draw_stats stats, last_stats; // since the last epi_draw, and up to its end
};

// Lays a description of the host's over the defaults. `macro` is named if it has no size.
bool epi_gl_read_given(void *defaults, size_t size, const void *given, const char *macro, epi_error *error);

#endif
