// What a model's description points to, and digests of it, by which models share their copies on the GPU.
#ifndef EPI_GL_SOURCE_H
#define EPI_GL_SOURCE_H

#include <epiphyte/gl.h>

#include <glib.h>

// For one call of epi_set_model.
typedef struct gl_source {
    const epi_model_desc *desc;
    GHashTable *digests; // of the images that have been read, by address
} gl_source;

gl_source epi_gl_open_source(const epi_model_desc *desc);
void epi_gl_close_source(gl_source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gl_source, epi_gl_close_source)

// NULL unless the host has its own texture for the image.
const epi_host_texture *epi_gl_find_host_texture(const gl_source *source, const epi_image *image);

// Of all that each holds or points to. With `is_constant` they read no pixels, vertices or indices. An image may
// be NULL or have no pixels, but a mesh must pass find_layout_fault.
uint64_t epi_gl_digest_image(gl_source *source, const epi_image *image);
uint64_t epi_gl_digest_mesh(gl_source *source, const epi_mesh *mesh, const epi_companion *companion);
uint64_t epi_gl_digest_impostor(gl_source *source, const epi_impostor *impostor);

#endif
