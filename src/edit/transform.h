// Moving, turning and scaling the selection.
#ifndef EPI_EDIT_TRANSFORM_H
#define EPI_EDIT_TRANSFORM_H

#include "edit/item.h"

// Lowers each selected item, or raises one that is buried, until it stands on what is there.
bool edit_drop(editor *e, epi_error *error);

// An item's transform in its parent's frame, as people type it.
typedef enum edit_channel { EDIT_POSITION, EDIT_ROTATION, EDIT_SCALE, EDIT_CHANNEL_COUNT } edit_channel;

typedef struct edit_placement {
    double channels[EDIT_CHANNEL_COUNT][3]; // the rotation is in degrees: about Z, then X, then Y
} edit_placement;

edit_placement edit_read_placement(const editor *e, edit_item item);

// Sets one number of every selected item.
bool edit_set_channel(editor *e, edit_channel channel, int axis, double value, epi_error *error);

#endif
