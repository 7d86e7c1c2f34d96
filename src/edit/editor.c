// Opening a level, keeping its stage in step with its document, and undo.
#include "edit/editor.h"

#include "edit/item.h"
#include "edit/palette/palette.h"
#include "edit/visibility.h"
#include "gltf/change.h"
#include "level/keys.h"

struct edit_step {
    const char *label;
    uint64_t subject, state;
    epi_change *change;
    GArray *selected_before, *selected_after;
};

static void free_step(void *data)
{
    edit_step *step = data;
    g_clear_pointer(&step->change, epi_change_free);
    g_clear_pointer(&step->selected_before, g_array_unref);
    g_clear_pointer(&step->selected_after, g_array_unref);
    g_free(step);
}

static void drop_stage(editor *e)
{
    g_clear_pointer(&e->stage, epi_destroy_stage);
    g_clear_pointer(&e->world, epi_destroy_world);
}

static bool make_stage(editor *e, const epi_level *level, epi_error *error)
{
    e->stage_revision++;
    epi_status status = epi_create_world(NULL, &e->world);
    if (status != EPI_OK)
        return EPI_FAIL(error, "%s", epi_status_text(status));
    e->stage = epi_create_stage(level, e->world, error);
    return e->stage != NULL;
}

bool edit_refresh(editor *e, epi_error *error)
{
    epi_level *newer = edit_shown_level(e, error);
    if (!newer)
        return false;
    if (newer != e->level)
        edit_read_palette(e);
    bool staged = e->stage ? epi_stage_update(e->stage, newer, error) : make_stage(e, newer, error);
    if (!staged)
        drop_stage(e);
    g_clear_pointer(&e->level, epi_destroy_level);
    e->level = newer;
    e->revision++;
    return staged;
}

editor *edit_open(const char *path, const epi_level_desc *desc, epi_error *error)
{
    g_autoptr(editor) e = g_new0(editor, 1);
    e->selection = g_array_new(FALSE, FALSE, sizeof(edit_item));
    e->history = g_ptr_array_new_with_free_func(free_step);
    e->palette = g_ptr_array_new();
    e->models = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)edit_free_model);
    e->desc = desc ? *desc : EPI_LEVEL_DEFAULTS;
    e->path = path ? g_canonicalize_filename(path, NULL) : NULL;
    e->document = path ? epi_document_open(path, desc, error) : epi_document_new(desc);
    g_autoptr(epi_level) level = e->document ? epi_document_level(e->document, error) : NULL;
    if (level)
        epi_level_spell_out(level);
    if (!level || !edit_refresh(e, error))
        return NULL;
    edit_open_palette(e);
    if (!edit_refresh(e, error))
        return NULL;
    return g_steal_pointer(&e);
}

void edit_close(editor *e)
{
    if (e->open)
        e->open->change = epi_document_end_change(e->document);
    g_clear_pointer(&e->open, free_step);
    drop_stage(e);
    g_clear_pointer(&e->level, epi_destroy_level);
    g_ptr_array_unref(e->history);
    g_ptr_array_unref(e->palette);
    g_hash_table_unref(e->models);
    g_clear_pointer(&e->document, epi_document_unref);
    g_array_unref(e->selection);
    g_free(e->path);
    g_free(e);
}

static edit_step *last_step(const editor *e)
{
    return e->done > 0 ? e->history->pdata[e->done - 1] : NULL;
}

uint64_t edit_state(const editor *e)
{
    return last_step(e) ? last_step(e)->state : 0;
}

bool edit_is_modified(const editor *e)
{
    return edit_state(e) != e->saved;
}

// Only for a state that has been staged before, which nothing but a lack of memory can make fail.
static void restore(editor *e, GArray *selection)
{
    epi_error error;
    if (!edit_refresh(e, &error))
        g_error("%s", error.message);
    g_array_unref(e->selection);
    e->selection = g_array_copy(selection);
}

void edit_begin(editor *e, const char *label)
{
    e->open = g_new0(edit_step, 1);
    e->open->label = label;
    e->open->selected_before = g_array_copy(e->selection);
    epi_document_begin_change(e->document);
}

void edit_begin_again(editor *e, const char *label, uint64_t subject)
{
    edit_step *last = last_step(e);
    if (last && last->label == label && last->subject == subject && e->done == e->history->len) {
        epi_document_toggle_change(e->document, last->change);
        g_ptr_array_set_size(e->history, (gint)--e->done);
    }
    edit_begin(e, label);
    e->open->subject = subject;
}

void edit_rewind(editor *e)
{
    epi_change *change = epi_document_end_change(e->document);
    if (change)
        epi_document_toggle_change(e->document, change);
    epi_change_free(change);
    epi_document_begin_change(e->document);
}

bool edit_finish(editor *e, bool keep, epi_error *error)
{
    edit_step *step = g_steal_pointer(&e->open);
    step->change = epi_document_end_change(e->document);
    if (keep && !step->change) {
        free_step(step);
        return true;
    }
    if (!keep || !edit_refresh(e, error)) {
        if (step->change)
            epi_document_toggle_change(e->document, step->change);
        restore(e, step->selected_before);
        free_step(step);
        return false;
    }
    step->selected_after = g_array_copy(e->selection);
    step->state = e->revision;
    g_ptr_array_set_size(e->history, (gint)e->done);
    g_ptr_array_add(e->history, step);
    e->done++;
    return true;
}

const char *edit_undo_label(const editor *e)
{
    return last_step(e) && !e->open ? last_step(e)->label : NULL;
}

const char *edit_redo_label(const editor *e)
{
    return e->done < e->history->len && !e->open ? ((edit_step *)e->history->pdata[e->done])->label : NULL;
}

bool edit_undo(editor *e)
{
    if (!edit_undo_label(e))
        return false;
    edit_step *step = e->history->pdata[--e->done];
    epi_document_toggle_change(e->document, step->change);
    restore(e, step->selected_before);
    return true;
}

bool edit_redo(editor *e)
{
    if (!edit_redo_label(e))
        return false;
    edit_step *step = e->history->pdata[e->done++];
    epi_document_toggle_change(e->document, step->change);
    restore(e, step->selected_after);
    return true;
}
