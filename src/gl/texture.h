// Images on the GPU, shared between the materials that use them.
#ifndef EPI_GL_TEXTURE_H
#define EPI_GL_TEXTURE_H

#include <epiphyte/gl.h>

#include <epoxy/gl.h>
#include <glib.h>

typedef enum gl_texture_use { TEXTURE_COLOR, TEXTURE_DATA, TEXTURE_ATLAS } gl_texture_use;

typedef struct gl_texture {
    const epi_image *image; // with the digest, only to know it by
    uint64_t digest;
    gl_texture_use use;
    int threshold; // see epi_gl_alpha_threshold
    GLuint name;
    uint32_t users;
} gl_texture;

enum { ALL_MIPS = 16 };

typedef struct gl_textures {
    GHashTable *all;                        // a set of gl_texture
    GLuint samplers[3][3][2][ALL_MIPS + 1]; // by wrap modes, filter and last mipmap, made when first needed
    bool srgb;                              // sampling gives linear colour
    bool trilinear;
} gl_textures;

void epi_gl_init_textures(gl_textures *textures, bool srgb, bool trilinear);
void epi_gl_free_textures(gl_textures *textures);

// NULL if there is no memory for it.
gl_texture *epi_gl_acquire_texture(gl_textures *textures, const epi_image *image, uint64_t digest, gl_texture_use use,
                                   int threshold, uint64_t *uploaded);
void epi_gl_release_texture(gl_textures *textures, gl_texture *texture);

GLuint epi_gl_sampler(gl_textures *textures, const epi_wrap wrap[2], bool nearest, int last_mip);

#endif
