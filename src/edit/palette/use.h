// The uses of a model in the level: nodes that were placed from it, sets of its instances, cover, and
// copies of its prefab.
#ifndef EPI_EDIT_PALETTE_USE_H
#define EPI_EDIT_PALETTE_USE_H

#include "edit/palette/palette.h"

// Notes on the root of a placed hierarchy, with its model's checksum, and on each node that came with it.
#define EDIT_PLACED_FROM "editor_placed_from"
#define EDIT_PART "editor_part"

// Stands the model's mesh with its pivot at a point.
epi_transform edit_model_at(const edit_model *model, vec point, float scale);

// Adds the model like that, at its brush's scale, and selects it. It rides `surface`, unless that is EPI_NONE.
bool edit_place(editor *e, const edit_model *model, vec point, uint32_t surface, epi_error *error);

// Every use of one model becomes a use of the other, in the same place, and keeps its keys and what rides it.
bool edit_replace_everywhere(editor *e, const edit_model *model, const edit_model *with, epi_error *error);

bool edit_is_use(const editor *e, uint32_t node, const edit_model *model);

// New arrays of uint32_t: its uses but for those in its own prefab, and those alone.
GArray *edit_list_uses(const editor *e, const edit_model *model);
GArray *edit_list_patterns(const editor *e, const edit_model *model);

// Whether a use would lose nothing by becoming a copy: it is plain decor, and nothing was hung on it.
bool edit_can_be_copy(const editor *e, uint32_t node);

// --- Within a step ---

// Gives a node the model's mesh and levels of detail.
void edit_show_model(editor *e, uint32_t node, const edit_model *model);

// The same for a new node, with the keys of the model and of the brush.
void edit_use_mesh(editor *e, uint32_t node, const edit_model *model, const edit_brush *brush);

// That, or if the model has a prefab, makes the node a copy of it.
bool edit_use_model(editor *e, uint32_t node, const edit_model *model, const edit_brush *brush, epi_error *error);

void edit_use_brush(editor *e, uint32_t node, const edit_brush *brush);

// Copies the keys that say how a mesh looks and breaks off, wherever it is.
void edit_copy_looks(epi_document *document, uint32_t node, const epi_document *other, uint32_t from);

// Moves uses that were put down in one stance to where another would have put them.
bool edit_restand(editor *e, const GArray *uses, const epi_transform *before, const epi_transform *after,
                  epi_error *error);

// Makes uses of another model, or of this one as it was, show it as it is. With `as_copies`, those that can become
// copies of its prefab.
bool edit_retarget(editor *e, const GArray *uses, const edit_model *model, bool as_copies, epi_error *error);

#endif
