// Splitting a mesh into nodes that can be rigged apart.
#ifndef EPI_EDIT_SPLIT_H
#define EPI_EDIT_SPLIT_H

#include "edit/item.h"

typedef enum edit_split_mode { EDIT_SPLIT_BY_MATERIAL, EDIT_SPLIT_CONNECTED } edit_split_mode;

// Each selected mesh becomes a group of its parts, which are named after their materials, keep its keys, and are
// then selected. The parts of a body are bodies, and what rode it rides the nearest of them.
bool edit_split(editor *e, edit_split_mode mode, epi_error *error);

#endif
