// The notes that hide, isolate and lock nodes, and the set of concealed nodes that follows from them.
#include "edit/visibility.h"

#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "gltf/document_data.h"

#define HIDDEN "editor_hidden"
#define ISOLATED "editor_isolated"
#define LOCKED "editor_locked"

static bool has_note(const editor *e, uint32_t node, const char *note)
{
    return json_is_true(edit_note(e, node, note));
}

static bool note_selection(editor *e, const char *label, const char *note, bool on, epi_error *error)
{
    if (e->selection->len == 0)
        return EPI_FAIL(error, "Select something first");
    edit_begin(e, label);
    for (guint i = 0; i < e->selection->len; i++)
        edit_set_note(e, g_array_index(e->selection, edit_item, i).node, note, on ? json_true() : NULL);
    if (on && !g_str_equal(note, ISOLATED))
        edit_select_none(e);
    return edit_finish(e, true, error);
}

static bool clear_notes(editor *e, const char *label, const char *const *notes, epi_error *error)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, EPI_NONE);
    edit_begin(e, label);
    for (; *notes; notes++)
        for (guint i = 0; i < nodes->len; i++)
            edit_set_note(e, g_array_index(nodes, uint32_t, i), *notes, NULL);
    return edit_finish(e, true, error);
}

bool edit_hide(editor *e, epi_error *error)
{
    return note_selection(e, "Hide", HIDDEN, true, error);
}

bool edit_toggle_hidden(editor *e, uint32_t node, epi_error *error)
{
    const bool was_hidden = has_note(e, node, HIDDEN);
    edit_begin(e, was_hidden ? "Show" : "Hide");
    edit_set_note(e, node, HIDDEN, was_hidden ? NULL : json_true());
    return edit_finish(e, true, error);
}

bool edit_show_all(editor *e, epi_error *error)
{
    return clear_notes(e, "Show All", (const char *const[]){HIDDEN, ISOLATED, NULL}, error);
}

void edit_show_only(editor *e, uint32_t node)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, EPI_NONE);
    for (guint i = 0; i < nodes->len; i++)
        edit_set_note(e, g_array_index(nodes, uint32_t, i), ISOLATED,
                      g_array_index(nodes, uint32_t, i) == node ? json_true() : NULL);
}

void edit_fit_isolation(editor *e, uint32_t node, bool is_isolating)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    for (guint i = 0; i < nodes->len; i++)
        edit_set_note(e, g_array_index(nodes, uint32_t, i), ISOLATED, i == 0 && is_isolating ? json_true() : NULL);
}

bool edit_is_isolating(const editor *e)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, EPI_NONE);
    for (guint i = 0; i < nodes->len; i++)
        if (has_note(e, g_array_index(nodes, uint32_t, i), ISOLATED))
            return true;
    return false;
}

bool edit_isolate(editor *e, epi_error *error)
{
    return edit_is_isolating(e) ? clear_notes(e, "End Isolation", (const char *const[]){ISOLATED, NULL}, error)
                                : note_selection(e, "Isolate", ISOLATED, true, error);
}

// --- Locks ---

bool edit_lock(editor *e, epi_error *error)
{
    bool all = true;
    for (guint i = 0; i < e->selection->len; i++)
        all &= has_note(e, g_array_index(e->selection, edit_item, i).node, LOCKED);
    return note_selection(e, all ? "Unlock" : "Lock", LOCKED, !all, error);
}

bool edit_unlock_all(editor *e, epi_error *error)
{
    return clear_notes(e, "Unlock All", (const char *const[]){LOCKED, NULL}, error);
}

bool edit_is_locked(const editor *e, uint32_t node)
{
    for (uint32_t at = node; at != EPI_NONE; at = epi_document_parent(e->document, at))
        if (has_note(e, at, LOCKED) && (at == node || edit_mesh_of(e, at) == EPI_NONE))
            return true;
    return false;
}

bool edit_check_unlocked(const editor *e, epi_error *error)
{
    const edit_item *items = (const edit_item *)e->selection->data;
    for (guint i = 0; i < e->selection->len; i++)
        if ((i == 0 || items[i - 1].node != items[i].node) && edit_is_locked(e, items[i].node))
            return EPI_FAIL(error, "\"%s\" is locked; unlock it first (Ctrl+L)", edit_name(e, items[i].node));
    return true;
}

// --- Levels ---

// NULL if there are none.
static GHashTable *find_concealed(const editor *e)
{
    enum { IN_HIDDEN = 1, IN_ISOLATED = 2 };
    g_autoptr(GArray) nodes = edit_level_nodes(e);
    g_autofree uint8_t *within = g_new0(uint8_t, epi_document_count(e->document, EPI_LIST_NODES) + 1);
    unsigned any = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i), parent = epi_document_parent(e->document, node);
        within[node] =
            (uint8_t)((parent == EPI_NONE ? 0 : within[parent]) | (has_note(e, node, HIDDEN) ? IN_HIDDEN : 0) |
                      (has_note(e, node, ISOLATED) ? IN_ISOLATED : 0));
        any |= within[node];
    }
    GHashTable *concealed = any ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; any && i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (within[node] & IN_HIDDEN || (any & IN_ISOLATED && !(within[node] & IN_ISOLATED)))
            g_hash_table_add(concealed, GUINT_TO_POINTER(node));
    }
    return concealed;
}

epi_level *edit_shown_level(editor *e, epi_error *error)
{
    // An edit of instances alone keeps the level, and cannot have changed a note.
    if (!e->level || e->document->derived != e->level)
        epi_document_conceal(e->document, find_concealed(e));
    return epi_document_level(e->document, error);
}

epi_level *edit_whole_level(editor *e, epi_error *error)
{
    epi_document_conceal(e->document, NULL);
    epi_level *level = epi_document_level(e->document, error);
    epi_document_conceal(e->document, find_concealed(e));
    return level;
}
