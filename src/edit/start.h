// The player's start point: the marker named Start, where `epiphyte play` begins.
#ifndef EPI_EDIT_START_H
#define EPI_EDIT_START_H

#include "edit/item.h"

// EPI_NONE if there is none.
uint32_t edit_find_start(const editor *e);

// Puts it at a point of a surface, which may be EPI_NONE, and selects it. `yaw` is as a camera's.
bool edit_set_start(editor *e, vec point, uint32_t surface, float yaw, epi_error *error);

#endif
