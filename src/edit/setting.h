// The epi_ keys as the inspector shows them. Body, mass, stiffness and damping also stand for what the physics
// extensions hold, so that both ways of writing a rig are edited alike.
#ifndef EPI_EDIT_SETTING_H
#define EPI_EDIT_SETTING_H

#include "edit/item.h"
#include "level/keys.h"

// Returns whether the key means anything on this node, or with EPI_NONE on the scene. A value that is not given has
// the number in effect, or NAN where there is none.
bool edit_read_setting(const editor *e, uint32_t node, epi_key key, epi_key_value *value);

// Sets a key on every selected node that it applies to, or on the scene if nothing is selected. A value that is not
// given puts it back to its default.
bool edit_set_setting(editor *e, epi_key key, const epi_key_value *value, epi_error *error);

#endif
