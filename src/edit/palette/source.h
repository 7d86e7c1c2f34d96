// Reading the palette's models from files.
#ifndef EPI_EDIT_PALETTE_SOURCE_H
#define EPI_EDIT_PALETTE_SOURCE_H

#include "edit/palette/palette.h"

// Adds a file's model, unless the palette has it already, and chooses it. Unless `whole` is true, a file of variants
// that stand side by side gives a model for each. Returns how many it holds, or 0 on failure.
uint32_t edit_import(editor *e, const char *path, bool whole, epi_error *error);

// Reads a model from this file, which may be its own again. It keeps its brush, and all its uses follow.
bool edit_swap_file(editor *e, const edit_model *model, const char *path, epi_error *error);

// The same for each model whose file has changed. `count` receives how many those were. One that cannot be read
// stays as it is and makes this fail, but the others still follow.
bool edit_reload_all(editor *e, uint32_t *count, epi_error *error);

#endif
