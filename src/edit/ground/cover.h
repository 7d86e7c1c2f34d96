// Growing cover, and drawing the paths and areas that it keeps out of.
#ifndef EPI_EDIT_GROUND_COVER_H
#define EPI_EDIT_GROUND_COVER_H

#include "edit/paint/sow.h"

// Grows each species of a mix all over a body's surface, by a rule that starts as its brush, and selects the rules.
bool edit_add_cover(editor *e, const GArray *mix, uint32_t surface, epi_error *error);

// A new array of the nodes of the cover beneath a body's node, and on no body within that.
GArray *edit_list_covers(const editor *e, uint32_t body_node);

// Adds a point to the path or area that is selected, or if none is, starts and selects one on the surface.
bool edit_add_keep_out_point(editor *e, bool is_area, float width, vec point, uint32_t surface, epi_error *error);

// The one path or area that is selected, or EPI_NONE.
uint32_t edit_selected_keep_out(const editor *e, bool is_area);

#endif
