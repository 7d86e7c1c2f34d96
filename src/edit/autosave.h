// Recovery copies of unsaved work. A running editor holds a lock on its own, so one that is unlocked was left by an
// editor that was killed.
#ifndef EPI_EDIT_AUTOSAVE_H
#define EPI_EDIT_AUTOSAVE_H

#include "edit/saving.h"

typedef struct edit_autosave edit_autosave;

// The user's folder for them, under XDG_STATE_HOME. For g_free.
char *edit_autosave_folder(void);

// Touches no file until it is first written.
edit_autosave *edit_new_autosave(const char *folder);

// Locks and returns the newest copy that was left behind, or NULL.
edit_autosave *edit_find_autosave(const char *folder);

// Leaves any copy on disk.
void edit_free_autosave(edit_autosave *autosave);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(edit_autosave, edit_free_autosave)

// Starts replacing the copy, whole or not at all, as edit_start_save does. NULL on failure.
edit_saving *edit_start_autosave(edit_autosave *autosave, const editor *e, void (*done)(void *user), void *user,
                                 epi_error *error);
void edit_discard_autosave(edit_autosave *autosave);

// The file that the level came from, or NULL for one that was never saved.
const char *edit_autosave_origin(const edit_autosave *autosave);

// When it was written, in seconds since 1970.
gint64 edit_autosave_time(const edit_autosave *autosave);

// Opens the copy as the level that it came from, with unsaved changes. The copy stays.
editor *edit_recover(const edit_autosave *autosave, const epi_level_desc *desc, epi_error *error);

#endif
