// Copying and pasting, within a level or into another.
#ifndef EPI_EDIT_CLIPBOARD_H
#define EPI_EDIT_CLIPBOARD_H

#include "edit/item.h"

// It holds all that it needs, and outlives the level that it came from.
typedef struct edit_clipboard edit_clipboard;

// NULL on failure.
edit_clipboard *edit_copy(const editor *e, epi_error *error);
void edit_free_clipboard(edit_clipboard *clipboard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(edit_clipboard, edit_free_clipboard)

// Stands it at a point, riding `surface` unless that is EPI_NONE, and selects it. With a NULL point, where it was.
bool edit_paste(editor *e, const edit_clipboard *clipboard, const vec *point, uint32_t surface, epi_error *error);

#endif
