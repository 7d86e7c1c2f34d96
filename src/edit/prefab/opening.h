// Editing a prefab: one copy is opened into ordinary nodes, which any tool works on, and then closed for all copies.
// That it is open is a note in the level, so it lasts through a save or a crash.
#ifndef EPI_EDIT_PREFAB_OPENING_H
#define EPI_EDIT_PREFAB_OPENING_H

#include "edit/item.h"

// The note on its top node: the prefab's name, and the copy's own, its tint and whether it was an instance.
#define EDIT_OPENED "editor_opened"

// Opens the first selected copy, and isolates and selects it.
bool edit_open_prefab(editor *e, epi_error *error);

// The top node of the copy that is open, or EPI_NONE.
uint32_t edit_opened_copy(const editor *e);

// The name of its prefab.
const char *edit_opened_name(const editor *e, uint32_t top);

// Makes it a copy again, where it now stands. With `apply`, the prefab is first made what it has become.
bool edit_close_prefab(editor *e, bool apply, epi_error *error);

#endif
