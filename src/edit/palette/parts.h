// The nodes of a placed model that has several meshes. All of these work within a step.
#ifndef EPI_EDIT_PALETTE_PARTS_H
#define EPI_EDIT_PALETTE_PARTS_H

#include "edit/palette/palette.h"

// Puts the model's parts beneath a node.
bool edit_add_parts(editor *e, uint32_t root, const edit_model *model, epi_error *error);

// What was hung on the parts goes to their root, and rides the nearest of any new ones.
bool edit_remove_parts(editor *e, uint32_t root, epi_error *error);

// A new list of the keys and the links among them that the parts did not have in their file, such as a rig.
json_t *edit_list_part_changes(const editor *e, uint32_t root);

// Gives those to the parts that now have the same names in theirs.
bool edit_repeat_part_changes(editor *e, uint32_t root, const json_t *changes, epi_error *error);

#endif
