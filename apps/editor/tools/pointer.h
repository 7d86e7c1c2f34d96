// The pointer and the modifier keys, as the tools see them. Places are in the viewport's pixels.
#ifndef EPI_EDITOR_POINTER_H
#define EPI_EDITOR_POINTER_H

#include <stdbool.h>

typedef struct pointer_state {
    double at[2], from[2]; // `from` is where the button went down
    double last[2];        // where the tool last saw it
    bool inside, down;
    bool dragged; // it has moved too far to be a click
    bool twice;   // a double click
    bool shift, control;
} pointer_state;

#endif
