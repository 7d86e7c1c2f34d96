// Hiding, isolating and locking. They are notes in the level, which only the editor heeds.
#ifndef EPI_EDIT_VISIBILITY_H
#define EPI_EDIT_VISIBILITY_H

#include "edit/item.h"

// Each acts on the selected nodes, and for a single instance on its set.
bool edit_hide(editor *e, epi_error *error);
bool edit_isolate(editor *e, epi_error *error); // or ends that
bool edit_lock(editor *e, epi_error *error);    // or unlocks them, if all are locked

bool edit_show_all(editor *e, epi_error *error);
bool edit_unlock_all(editor *e, epi_error *error);

// Undoes the hiding of one node, or else hides it.
bool edit_toggle_hidden(editor *e, uint32_t node, epi_error *error);

// Within a step: isolates one node, or with EPI_NONE ends any isolation.
void edit_show_only(editor *e, uint32_t node);

// Within a step: makes a node that came from elsewhere join an isolation, or start none.
void edit_fit_isolation(editor *e, uint32_t node, bool is_isolating);

bool edit_is_isolating(const editor *e);

// Whether it, or a group that it is in, is locked. What rides a locked body is not.
bool edit_is_locked(const editor *e, uint32_t node);

// Fails if any of the selection is.
bool edit_check_unlocked(const editor *e, epi_error *error);

// The document's level as the editor shows it, and with nothing hidden, as it is played. Destroy each.
epi_level *edit_shown_level(editor *e, epi_error *error);
epi_level *edit_whole_level(editor *e, epi_error *error);

#endif
