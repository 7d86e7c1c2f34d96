// A level being edited: its document, a stage that shows it, the selection and the undo history.
//
// Every command is all or nothing. One that fails, or that would leave a level that does not load, changes nothing
// and fills its error with the reason.
#ifndef EPI_EDIT_EDITOR_H
#define EPI_EDIT_EDITOR_H

#include "gltf/document.h"
#include "stage/stage.h"

typedef struct edit_step edit_step;
typedef struct edit_model edit_model;

// Read the fields freely. The level is replaced by every edit.
typedef struct editor {
    epi_document *document;
    epi_level *level;
    epi_world *world;
    epi_stage *stage;
    GArray *selection;       // of edit_item, sorted
    char *path;              // NULL until it is first saved
    uint64_t revision;       // changes with the document
    uint64_t stage_revision; // changes when the stage and its world are replaced

    GPtrArray *palette;       // of edit_model
    const edit_model *chosen; // one of those; NULL if there are none
    GHashTable *models;       // all that the palette has held, by their nodes
    epi_error file_warning;   // from the last import, swap or reload; empty if all was well

    epi_level_desc desc; // how files are read
    GPtrArray *history;  // of edit_step
    guint done;          // how many of them are not undone
    uint64_t saved;      // the edit_state of the last save
    edit_step *open;     // the step between edit_begin and edit_finish
} editor;

// With a NULL path, an empty level. `desc` may be NULL.
editor *edit_open(const char *path, const epi_level_desc *desc, epi_error *error);
void edit_close(editor *e);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(editor, edit_close)

// Names the document as it is now. Undo leads back to a state, and a new edit never does.
uint64_t edit_state(const editor *e);
bool edit_is_modified(const editor *e);

// --- Steps ---

// All that is done to the document from here to edit_finish is one entry of the history. `label` is a literal.
void edit_begin(editor *e, const char *label);

// The same, but it replaces the last step if that has this label and subject, so that a slider's drag is one step.
void edit_begin_again(editor *e, const char *label, uint64_t subject);

// Brings the level and the stage up to date in the middle of a step. After a failure, finish without keeping.
bool edit_refresh(editor *e, epi_error *error);

// Takes back what the step has done so far, and leaves it open. Refresh before reading the level or the stage.
void edit_rewind(editor *e);

// Returns whether the step was kept: it is taken back unless `keep` is true and the result loads.
bool edit_finish(editor *e, bool keep, epi_error *error);

// The label of the step that would be undone or redone, or NULL.
const char *edit_undo_label(const editor *e);
const char *edit_redo_label(const editor *e);

// Each also brings back the selection of that moment, and returns false if there was nothing to do.
bool edit_undo(editor *e);
bool edit_redo(editor *e);

#endif
