// Dragging the selection. A drag is one step, however often it is updated, and each update costs what is dragged.
#ifndef EPI_EDIT_DRAG_H
#define EPI_EDIT_DRAG_H

#include "edit/item.h"

typedef struct edit_drag edit_drag;

edit_drag *edit_begin_drag(editor *e, const char *label);

// Applies a change of world space to the selection as it was when the drag began. The document and the world follow at
// once, and the level when the drag ends. After a failure, end the drag without keeping it.
bool edit_drag_to(edit_drag *drag, const epi_transform *change, epi_error *error);
bool edit_end_drag(edit_drag *drag, bool keep, epi_error *error);

#endif
