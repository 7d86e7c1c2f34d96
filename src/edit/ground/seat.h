// Putting things back on a surface that has changed.
#ifndef EPI_EDIT_GROUND_SEAT_H
#define EPI_EDIT_GROUND_SEAT_H

#include "edit/ground/surface.h"

// Moves each selected thing up or down onto the body or mesh that it is beneath, or on a steep side to the nearest
// point of that. A selected ground stands for all that is on it. `count` receives how many moved.
bool edit_seat(editor *e, size_t *count, epi_error *error);

// --- Within a step ---

// The same for what is painted on each of an array of nodes.
bool edit_seat_sets_on(editor *e, const GArray *nodes, epi_error *error);

// Raises and lowers all that is on a body by as much as its surface has changed there, within these bounds.
bool edit_follow_ground(editor *e, uint32_t body_node, const edit_surface *before, const edit_bounds *changed,
                        epi_error *error);

#endif
