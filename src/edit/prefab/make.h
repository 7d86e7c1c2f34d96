// Making prefabs, each of which is a model of the palette, and unpacking their copies.
#ifndef EPI_EDIT_PREFAB_MAKE_H
#define EPI_EDIT_PREFAB_MAKE_H

#include "edit/palette/palette.h"

// The selection becomes a prefab, which is chosen, and a copy of it takes its place.
bool edit_make_prefab(editor *e, epi_error *error);

// The model becomes a prefab of one rooted body that a shot cuts, and what was placed or painted becomes copies of it.
bool edit_make_fellable(editor *e, const edit_model *model, epi_error *error);

// The same for the models of the selection. Other meshes and groups are rigged where they stand.
bool edit_make_selection_fellable(editor *e, epi_error *error);

// The selected copies become ordinary nodes, which are selected.
bool edit_unpack(editor *e, epi_error *error);

// --- Within a step ---

// Makes a prefab of a model's parts.
bool edit_make_prefab_of_parts(editor *e, const edit_model *model, epi_error *error);

// Adds a model to the palette for a prefab, and returns it. NULL on failure.
const edit_model *edit_adopt_prefab(editor *e, uint32_t prefab, epi_error *error);

#endif
