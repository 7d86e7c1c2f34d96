// The draw calls of one pass.
#ifndef EPI_GL_PASS_H
#define EPI_GL_PASS_H

#include "gl/batch.h"
#include "gl/model.h"
#include "gl/shading.h"

// One call for each section of each batch. The world's tables are already bound. Adds to `stats`.
bool epi_gl_draw_batches(const gl_pass *pass, const gl_batches *batches, const gl_models *models, gl_shading *shading,
                         epi_draw_stats *stats, epi_error *error);

#endif
