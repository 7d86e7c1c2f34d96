// Bringing what is already painted into line with its brush.
#ifndef EPI_EDIT_PAINT_REAPPLY_H
#define EPI_EDIT_PAINT_REAPPLY_H

#include "edit/paint/sow.h"

// Gives every instance of the mix's models its brush's scale, lean, turn, tint and keys, where it stands. Removes those
// that break its limits or spacing, or stand on a path. Thins or thickens each set by as much as the density has
// changed since it was painted. Doing it twice changes nothing more. `count` receives how many instances there then
// are.
bool edit_reapply(editor *e, const GArray *mix, size_t *count, epi_error *error);

#endif
