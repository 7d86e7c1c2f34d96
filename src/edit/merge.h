// Merging the parts of a model into one body.
#ifndef EPI_EDIT_MERGE_H
#define EPI_EDIT_MERGE_H

#include "edit/item.h"

// The selected meshes, and the bodies and parts within the selection, become one mesh and one body, which is selected.
// It moves and breaks as the first body among them did, or else is static. What rode any of them rides it.
bool edit_merge(editor *e, epi_error *error);

#endif
