// The GPU's copies of a world's records and poses, kept up to date by the ranges that change.
#ifndef EPI_GL_TABLE_H
#define EPI_GL_TABLE_H

#include <epiphyte/gl.h>

#include <epoxy/gl.h>
#include <glib.h>

// A buffer that shaders read as a texture.
typedef struct gl_table {
    GLuint buffer, texture;
    size_t capacity; // in bytes
} gl_table;

// Grows it to at least `bytes`, and at most `limit`, keeping what it held. False if GL has no memory.
bool epi_gl_reserve_table(gl_table *table, GLenum format, size_t bytes, size_t limit);
void epi_gl_free_table(gl_table *table);

typedef struct gl_tables {
    gl_table records, record_poses, poses, values;
    GLuint staging;
    GArray *ranges; // of epi_range
    size_t max_texels;
    bool has_values; // whether that table is kept. Clear `filled` on setting it
    bool filled;     // false: all of the world is yet to be uploaded
} gl_tables;

void epi_gl_init_tables(gl_tables *tables, size_t max_texels);
void epi_gl_free_tables(gl_tables *tables);

// Uploads and clears the world's changes, adding the bytes to `stats`.
bool epi_gl_update_tables(gl_tables *tables, epi_world *world, const epi_frame *frame, epi_draw_stats *stats,
                          epi_error *error);

#endif
