// The table of commands, and what each does.
#include "commands.h"

#include "edit/ground/seat.h"
#include "edit/ground/terrain.h"
#include "edit/link.h"
#include "edit/merge.h"
#include "edit/nodes.h"
#include "edit/paint/reapply.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/prefab/make.h"
#include "edit/prefab/opening.h"
#include "edit/rig.h"
#include "edit/selection.h"
#include "edit/split.h"
#include "edit/transform.h"
#include "edit/visibility.h"
#include "files/files.h"
#include "files/importing.h"
#include "tools/brush.h"
#include "tools/navigation.h"
#include "view/view.h"

// --- Commands of the window ---

enum { NEW, OPEN, SAVE, SAVE_AS, SWAP, RELOAD, RELOAD_ALL, QUIT, RENAME, SEARCH, SHORTCUTS };

static void run_window_command(editor_window *win, int which)
{
    static void (*const functions[])(editor_window *) = {[NEW] = files_new,
                                                         [OPEN] = files_open,
                                                         [SAVE] = files_save,
                                                         [SAVE_AS] = files_save_as,
                                                         [SWAP] = importing_swap,
                                                         [RELOAD] = importing_reload,
                                                         [RELOAD_ALL] = importing_reload_all,
                                                         [QUIT] = files_quit,
                                                         [RENAME] = outliner_rename,
                                                         [SEARCH] = outliner_search,
                                                         [SHORTCUTS] = show_shortcuts};
    functions[which](win);
}

static void import(editor_window *win, int whole)
{
    importing_choose(win, whole);
}

static void show_about(editor_window *win, int unused G_GNUC_UNUSED)
{
    gtk_show_about_dialog(win->window, "version", EPI_VERSION, "license-type", GTK_LICENSE_MIT_X11, "logo-icon-name",
                          "epi-decor", "comments", "Decor that rides rigid bodies and survives their destruction",
                          NULL);
}

// --- Edits ---

enum {
    DUPLICATE,
    DELETE,
    GROUP,
    DROP,
    UNLINK,
    GROUND,
    MAKE_GROUND,
    UNRIG,
    UNJOIN,
    MERGE,
    HIDE,
    SHOW,
    ISOLATE,
    LOCK,
    UNLOCK,
    ADOPT,
    MAKE_PREFAB,
    UNPACK
};

static void run_edit(editor_window *win, int which)
{
    static const struct {
        bool (*function)(editor *e, epi_error *error);
        const char *result;
    } edits[] = {
        [DUPLICATE] = {edit_duplicate, "Duplicated in place. The copy is selected"},
        [DELETE] = {edit_delete, "Deleted"},
        [GROUP] = {edit_group, "Grouped"},
        [DROP] = {edit_drop, "Dropped to the surface"},
        [UNLINK] = {edit_unlink, "Unlinked"},
        [GROUND] = {edit_add_ground, "Added a ground"},
        [UNRIG] = {edit_remove_bodies, "Made decor"},
        [UNJOIN] = {edit_unjoin, "Removed the joints"},
        [MAKE_GROUND] = {edit_make_ground, "Made ground"},
        [MERGE] = {edit_merge, "Merged into one body"},
        [HIDE] = {edit_hide, "Hidden in the editor only. Shift+H shows all"},
        [SHOW] = {edit_show_all, "Showing all"},
        [ISOLATE] = {edit_isolate, "I switches between the selection alone and the whole level"},
        [LOCK] = {edit_lock, "Switched the lock. What is locked can be selected only in the outliner"},
        [UNLOCK] = {edit_unlock_all, "Unlocked all"},
        [MAKE_PREFAB] = {edit_make_prefab, "Made a prefab, which is chosen in the palette"},
        [UNPACK] = {edit_unpack, "Unpacked"},
        [ADOPT] = {edit_add_selection_to_palette, "Chose it in the palette"},
    };
    epi_error error;
    if (workbench_check(&win->bench, edits[which].function(win->bench.editor, &error), &error))
        workbench_say(&win->bench, "%s", edits[which].result);
}

static void add_hills(editor_window *win, int unused G_GNUC_UNUSED)
{
    epi_error error;
    if (!workbench_check(&win->bench, edit_add_hills(win->bench.editor, &error), &error))
        return;
    navigate_frame(&win->bench, false);
    workbench_say(&win->bench, "Added hills. Shape them with Sculpt");
}

static void seat(editor_window *win, int unused G_GNUC_UNUSED)
{
    size_t count;
    epi_error error;
    if (workbench_check(&win->bench, edit_seat(win->bench.editor, &count, &error), &error))
        workbench_say(&win->bench, "Seated %zu", count);
}

static void copy(editor_window *win, int deletes)
{
    workbench *w = &win->bench;
    epi_error error;
    edit_clipboard *copied = edit_copy(w->editor, &error);
    if (copied) {
        g_clear_pointer(&win->clipboard, edit_free_clipboard);
        win->clipboard = copied;
    }
    if (workbench_check(w, copied && (!deletes || edit_delete(w->editor, &error)), &error))
        workbench_say(w, "%s. Ctrl+V pastes at the pointer", deletes ? "Cut" : "Copied");
}

static void paste(editor_window *win, int in_place)
{
    workbench *w = &win->bench;
    edit_hit hit;
    epi_error error;
    const bool lands = !in_place && w->pointer.inside && edit_pick_landing(w->editor, workbench_ray(w), &hit);
    workbench_take_tool(w, w->resting_tool);
    if (workbench_check(
            w,
            edit_paste(w->editor, win->clipboard, lands ? &hit.point : NULL, lands ? hit.item.node : EPI_NONE, &error),
            &error))
        workbench_say(w, "Pasted");
}

static void split(editor_window *win, int mode)
{
    workbench *w = &win->bench;
    epi_error error;
    if (workbench_check(w, edit_split(w->editor, (edit_split_mode)mode, &error), &error))
        workbench_say(w, "Split into %u parts. To hang them on springs, press J and click the one that holds the rest",
                      w->editor->selection->len);
}

static void make_bodies(editor_window *win, int motion)
{
    epi_error error;
    if (workbench_check(&win->bench, edit_make_bodies(win->bench.editor, (epi_level_motion)motion, &error), &error))
        workbench_say(&win->bench, "Made %s", epi_key_about(EPI_KEY_BODY)->choices[motion]);
}

static void step_history(editor_window *win, int forwards)
{
    editor *e = win->bench.editor;
    const char *label = forwards ? edit_redo_label(e) : edit_undo_label(e);
    if (forwards ? edit_redo(e) : edit_undo(e))
        workbench_say(&win->bench, "%s: %s", forwards ? "Redone" : "Undone", label);
}

enum { ALL, NONE, PARENTS, CHILDREN };

static void select_nodes(editor_window *win, int which)
{
    static void (*const functions[])(editor *) = {[ALL] = edit_select_all,
                                                  [NONE] = edit_select_none,
                                                  [PARENTS] = edit_select_parents,
                                                  [CHILDREN] = edit_select_children};
    functions[which](win->bench.editor);
}

// --- The palette's chosen model ---

static void remove_model(editor_window *win, int unused G_GNUC_UNUSED)
{
    editor *e = win->bench.editor;
    epi_error error;
    if (workbench_check(&win->bench, edit_remove_model(e, e->chosen, &error), &error))
        workbench_say(&win->bench, "Removed from the palette. What was placed or painted stays");
}

static void select_uses(editor_window *win, int unused G_GNUC_UNUSED)
{
    workbench *w = &win->bench;
    g_autoptr(GArray) uses = edit_list_uses(w->editor, w->editor->chosen);
    for (guint i = uses->len; i-- > 0;)
        if (edit_prefab_around(w->editor, g_array_index(uses, uint32_t, i)) != EPI_NONE)
            g_array_remove_index_fast(uses, i);
    workbench_take_tool(w, w->resting_tool);
    edit_select_nodes(w->editor, uses);
    workbench_say(w, "Selected %u", uses->len);
}

static void apply_brush(editor_window *win, int unused G_GNUC_UNUSED)
{
    g_autoptr(GArray) mix = edit_chosen_mix(win->bench.editor);
    size_t count;
    epi_error error;
    if (workbench_check(&win->bench, edit_reapply(win->bench.editor, mix, &count, &error), &error))
        workbench_say(&win->bench, "Applied the brush. There are now %zu", count);
}

// --- Prefabs ---

// It is for whichever the side panel shows.
static void make_fellable(editor_window *win, int unused G_GNUC_UNUSED)
{
    workbench *w = &win->bench;
    editor *e = w->editor;
    epi_error error;
    const bool ok = workbench_tool(w)->needs_model ? edit_make_fellable(e, e->chosen, &error)
                                                   : edit_make_selection_fellable(e, &error);
    if (workbench_check(w, ok, &error))
        workbench_say(w, "Made fellable, wherever it is and will be");
}

static void open_prefab(editor_window *win, int unused G_GNUC_UNUSED)
{
    workbench *w = &win->bench;
    epi_error error;
    if (!workbench_check(w, edit_open_prefab(w->editor, &error), &error))
        return;
    navigate_frame(w, false);
    workbench_say(w, "Opened this copy. Change it with any tool, then press Apply to All Copies");
}

static void close_prefab(editor_window *win, int apply)
{
    workbench *w = &win->bench;
    epi_error error;
    workbench_take_tool(w, w->resting_tool);
    if (workbench_check(w, edit_close_prefab(w->editor, apply, &error), &error))
        workbench_say(w, apply ? "Applied to all copies" : "Discarded the changes");
}

// --- Tools and the view ---

static void take_tool(editor_window *win, int id)
{
    workbench *w = &win->bench;
    workbench_take_tool(w, id == TOOL_PLAY && w->sim ? w->resting_tool : (tool_id)id);
}

static bool has_tool(const editor_window *win, int id)
{
    return win->bench.tool == (tool_id)id;
}

static void resize_brush(editor_window *win, int steps)
{
    brush_resize(&win->bench, powf(1.25f, (float)steps));
}

static void toggle_snap(editor_window *win, int unused G_GNUC_UNUSED)
{
    win->bench.options.snap = !win->bench.options.snap;
}

static bool is_snapping(const editor_window *win, int unused G_GNUC_UNUSED)
{
    return win->bench.options.snap;
}

static void frame(editor_window *win, int everything)
{
    navigate_frame(&win->bench, everything);
}

static void face(editor_window *win, int side)
{
    navigate_face(&win->bench, (navigation_side)side);
}

static bool is_isolating(const editor_window *win, int unused G_GNUC_UNUSED)
{
    return edit_is_isolating(win->bench.editor);
}

static void toggle_overlay(editor_window *win, int overlay)
{
    win->overlays ^= (unsigned)overlay;
}

static bool has_overlay(const editor_window *win, int overlay)
{
    return win->overlays & (unsigned)overlay;
}

const command commands[] = {
    {"new", "_New", "<Control>n", run_window_command, NEW, NEEDS_NOTHING, NULL, "_File"},
    {"open", "_Open…", "<Control>o", run_window_command, OPEN, NEEDS_NOTHING, NULL, NULL},
    {"save", "_Save", "<Control>s", run_window_command, SAVE, NEEDS_NOTHING, NULL, ""},
    {"save-as", "Save _As…", "<Control><Shift>s", run_window_command, SAVE_AS, NEEDS_NOTHING, NULL, NULL},
    {"quit", "_Quit", "<Control>q|<Control>w", run_window_command, QUIT, NEEDS_NOTHING, NULL, ""},

    {"undo", "_Undo", "<Control>z", step_history, false, NEEDS_UNDO, NULL, "_Edit"},
    {"redo", "_Redo", "<Control><Shift>z|<Control>y", step_history, true, NEEDS_REDO, NULL, NULL},
    {"cut-selection", "Cu_t", "<Control>x", copy, true, NEEDS_SELECTION, NULL, ""},
    {"copy", "Cop_y", "<Control>c", copy, false, NEEDS_SELECTION, NULL, NULL},
    {"paste", "Past_e at the Pointer", "<Control>v", paste, false, NEEDS_CLIPBOARD, NULL, NULL},
    {"paste-in-place", "Paste _in Place", "<Control><Shift>v", paste, true, NEEDS_CLIPBOARD, NULL, NULL},
    {"duplicate", "Dup_licate", "<Control>d", run_edit, DUPLICATE, NEEDS_SELECTION, NULL, NULL},
    {"delete", "_Delete", "Delete|KP_Delete", run_edit, DELETE, NEEDS_SELECTION, NULL, NULL},
    {"rename", "Re_name", "F2", run_window_command, RENAME, NEEDS_SELECTION, NULL, NULL},
    {"group", "_Group", "<Control>g", run_edit, GROUP, NEEDS_SELECTION, NULL, NULL},
    {"drop", "Drop to Sur_face", "End", run_edit, DROP, NEEDS_SELECTION, NULL, NULL},
    {"select-all", "Select _All", "<Control>a", select_nodes, ALL, NEEDS_EDITING, NULL, ""},
    {"select-none", "Select N_one", "<Control><Shift>a", select_nodes, NONE, NEEDS_SELECTION, NULL, NULL},
    {"select-parent", "Select _Parent", "Page_Up", select_nodes, PARENTS, NEEDS_SELECTION, NULL, NULL},
    {"select-children", "Select _Children", "Page_Down", select_nodes, CHILDREN, NEEDS_SELECTION, NULL, NULL},
    {"search", "_Search the Outliner", "<Control>f", run_window_command, SEARCH, NEEDS_EDITING, NULL, NULL},

    {"select", "_Select", "q", take_tool, TOOL_SELECT, NEEDS_EDITING, has_tool, "_Tools"},
    {"move", "_Move", "w", take_tool, TOOL_MOVE, NEEDS_EDITING, has_tool, NULL},
    {"rotate", "_Rotate", "e", take_tool, TOOL_ROTATE, NEEDS_EDITING, has_tool, NULL},
    {"scale", "S_cale", "r", take_tool, TOOL_SCALE, NEEDS_EDITING, has_tool, NULL},
    {"snap", "S_nap", "s", toggle_snap, 0, NEEDS_EDITING, is_snapping, NULL},
    {"place", "_Place", "p", take_tool, TOOL_PLACE, NEEDS_EDITING, has_tool, ""},
    {"paint", "P_aint", "b", take_tool, TOOL_PAINT, NEEDS_EDITING, has_tool, NULL},
    {"erase", "_Erase", "x", take_tool, TOOL_ERASE, NEEDS_EDITING, has_tool, NULL},
    {"fill", "_Fill", "<Shift>b", take_tool, TOOL_FILL, NEEDS_EDITING, has_tool, NULL},
    {"smaller", "Smaller Brush", "bracketleft", resize_brush, -1, NEEDS_EDITING, NULL, NULL},
    {"larger", "Larger Brush", "bracketright", resize_brush, 1, NEEDS_EDITING, NULL, NULL},
    {"start", "S_tart Point", "<Shift>p", take_tool, TOOL_START, NEEDS_EDITING, has_tool, ""},
    {"cut", "_Break Preview", "k", take_tool, TOOL_CUT, NEEDS_EDITING, has_tool, NULL},
    {"play", "Pla_y", "F5", take_tool, TOOL_PLAY, NEEDS_NOTHING, has_tool, NULL},

    {"import", "_Import Models…", "<Control>i", import, false, NEEDS_EDITING, NULL, "_Palette"},
    {"import-whole", "Import as _One Model…", NULL, import, true, NEEDS_EDITING, NULL, NULL},
    {"adopt", "_Choose the Selection's Model", "<Shift>i", run_edit, ADOPT, NEEDS_SELECTION, NULL, NULL},
    {"reload-all", "Reload All C_hanged Files", "<Control>r", run_window_command, RELOAD_ALL, NEEDS_MODEL, NULL, NULL},
    {"reload", "_Reload from Disk", NULL, run_window_command, RELOAD, NEEDS_MODEL, NULL, ""},
    {"swap", "_Swap File…", "<Control><Shift>r", run_window_command, SWAP, NEEDS_MODEL, NULL, NULL},
    {"apply-brush", "_Apply the Brush to What Is Painted", "<Control>b", apply_brush, 0, NEEDS_MODEL, NULL, NULL},
    {"select-uses", "Select _Everywhere", NULL, select_uses, 0, NEEDS_MODEL, NULL, NULL},
    {"remove-model", "Re_move from the Palette", NULL, remove_model, 0, NEEDS_MODEL, NULL, NULL},

    {"hills", "Add _Hills", "<Shift>u", add_hills, 0, NEEDS_EDITING, NULL, "_Ground"},
    {"ground", "Add Flat _Ground", "<Shift>g", run_edit, GROUND, NEEDS_EDITING, NULL, NULL},
    {"make-ground", "Ma_ke Ground", NULL, run_edit, MAKE_GROUND, NEEDS_SELECTION, NULL, NULL},
    {"sculpt", "_Sculpt", "u", take_tool, TOOL_SCULPT, NEEDS_EDITING, has_tool, ""},
    {"seat", "S_eat on Ground", "<Shift>End", seat, 0, NEEDS_SELECTION, NULL, NULL},
    {"cover", "Grow _Cover", "g", take_tool, TOOL_COVER, NEEDS_EDITING, has_tool, ""},
    {"mask", "Paint _Mask", "m", take_tool, TOOL_MASK, NEEDS_EDITING, has_tool, NULL},
    {"path", "Draw _Path", "n", take_tool, TOOL_PATH, NEEDS_EDITING, has_tool, NULL},
    {"area", "Draw _Area", "<Shift>n", take_tool, TOOL_AREA, NEEDS_EDITING, has_tool, NULL},

    {"fellable", "Make _Fellable", "t", make_fellable, 0, NEEDS_EDITING, NULL, "Prefa_b"},
    {"make-prefab", "_Make Prefab", "<Control>p", run_edit, MAKE_PREFAB, NEEDS_SELECTION, NULL, NULL},
    {"unpack", "_Unpack Copy", "<Shift>o", run_edit, UNPACK, NEEDS_SELECTION, NULL, NULL},
    {"edit-prefab", "_Edit Prefab", "o", open_prefab, 0, NEEDS_SELECTION, NULL, ""},
    {"apply-prefab", "_Apply to All Copies", "<Control>Return", close_prefab, true, NEEDS_OPEN_PREFAB, NULL, NULL},
    {"discard-prefab", "_Discard Changes", NULL, close_prefab, false, NEEDS_OPEN_PREFAB, NULL, NULL},

    {"split-parts", "Split into Connected _Parts", "y", split, EDIT_SPLIT_CONNECTED, NEEDS_SELECTION, NULL, "_Rig"},
    {"split-materials", "Split by _Material", "<Shift>y", split, EDIT_SPLIT_BY_MATERIAL, NEEDS_SELECTION, NULL, NULL},
    {"merge", "Mer_ge into One Body", "<Control>m", run_edit, MERGE, NEEDS_SELECTION, NULL, NULL},
    {"static", "Make _Static Bodies", "1", make_bodies, EPI_MOTION_STATIC, NEEDS_SELECTION, NULL, ""},
    {"kinematic", "Make _Kinematic Bodies", "2", make_bodies, EPI_MOTION_KINEMATIC, NEEDS_SELECTION, NULL, NULL},
    {"dynamic", "Make _Dynamic Bodies", "3", make_bodies, EPI_MOTION_DYNAMIC, NEEDS_SELECTION, NULL, NULL},
    {"decor", "Make De_cor", "0", run_edit, UNRIG, NEEDS_SELECTION, NULL, NULL},
    {"join", "_Join with Springs…", "j", take_tool, TOOL_JOIN, NEEDS_EDITING, has_tool, ""},
    {"unjoin", "_Remove Joints", "<Shift>j", run_edit, UNJOIN, NEEDS_SELECTION, NULL, NULL},
    {"link", "_Link…", "l", take_tool, TOOL_LINK, NEEDS_EDITING, has_tool, ""},
    {"unlink", "_Unlink", "<Shift>l", run_edit, UNLINK, NEEDS_SELECTION, NULL, NULL},

    {"frame", "_Frame the Selection", "f", frame, false, NEEDS_NOTHING, NULL, "_View"},
    {"frame-all", "Frame _All", "Home", frame, true, NEEDS_NOTHING, NULL, NULL},
    {"top", "_Top", "7|KP_7", face, SIDE_TOP, NEEDS_NOTHING, NULL, ""},
    {"front", "Fr_ont", "8|KP_1", face, SIDE_FRONT, NEEDS_NOTHING, NULL, NULL},
    {"side", "Si_de", "9|KP_3", face, SIDE_RIGHT, NEEDS_NOTHING, NULL, NULL},
    {"perspective", "_Perspective", "5|KP_5", face, SIDE_PERSPECTIVE, NEEDS_NOTHING, NULL, NULL},
    {"hide", "_Hide", "h", run_edit, HIDE, NEEDS_SELECTION, NULL, ""},
    {"isolate", "_Isolate", "i", run_edit, ISOLATE, NEEDS_EDITING, is_isolating, NULL},
    {"show-all", "_Show All", "<Shift>h", run_edit, SHOW, NEEDS_EDITING, NULL, NULL},
    {"lock", "Loc_k or Unlock", "<Control>l", run_edit, LOCK, NEEDS_SELECTION, NULL, NULL},
    {"unlock-all", "_Unlock All", "<Control><Shift>l", run_edit, UNLOCK, NEEDS_EDITING, NULL, NULL},
    {"colliders", "_Colliders", "c", toggle_overlay, VIEW_COLLIDERS, NEEDS_NOTHING, has_overlay, ""},
    {"links", "_Links", "v", toggle_overlay, VIEW_LINKS, NEEDS_NOTHING, has_overlay, NULL},

    {"shortcuts", "_Keys and Mouse", "F1", run_window_command, SHORTCUTS, NEEDS_NOTHING, NULL, "_Help"},
    {"about", "_About", NULL, show_about, 0, NEEDS_NOTHING, NULL, NULL},
    {0},
};

const command *find_command(const char *name)
{
    const command *c = commands;
    while (c->name && strcmp(c->name, name) != 0)
        c++;
    return c;
}
