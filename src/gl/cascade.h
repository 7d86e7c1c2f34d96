// The sun's shadow map: a view from the sun for each of several slices of the camera's.
#ifndef EPI_GL_CASCADE_H
#define EPI_GL_CASCADE_H

#include <epiphyte/gl.h>

#include <cglm/cglm.h>
#include <epoxy/gl.h>

enum { MAX_CASCADES = 3 };

typedef struct gl_cascades {
    int count;                 // 0 if the scene has no shadows
    vec3 axes[3];              // across the map, up it, and the way that light goes
    vec4 places[MAX_CASCADES]; // from along those axes to a map's 0 to 1: an offset, and a scale before it
    mat4 to_clip[MAX_CASCADES];
    float planes[MAX_CASCADES][5][4]; // around all that can shade the slice: open towards the sun
    vec4 ends;                        // each slice's far depth; the fourth is the last one's
} gl_cascades;

// `min_depth` is the low end of clip-space depth.
void epi_gl_fit_cascades(const epi_scene *scene, float min_depth, int count, int size, gl_cascades *cascades);

typedef struct gl_shadow_map {
    GLuint texture, framebuffer;
} gl_shadow_map;

void epi_gl_init_shadow_map(gl_shadow_map *map, int count, int size);
void epi_gl_free_shadow_map(gl_shadow_map *map);

// Binds one layer as the draw framebuffer, and clears it.
void epi_gl_begin_cascade(const gl_shadow_map *map, int cascade, int size);

#endif
