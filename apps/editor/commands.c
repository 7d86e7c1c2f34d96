// The table of commands, and what each does.
#include "commands.h"

#include "edit/link.h"
#include "edit/nodes.h"
#include "edit/rig.h"
#include "edit/selection.h"
#include "edit/split.h"
#include "files.h"
#include "tools/navigation.h"
#include "view/view.h"

// --- Commands of the window ---

enum { NEW, OPEN, SAVE, SAVE_AS, IMPORT, QUIT, RENAME, SEARCH, SHORTCUTS };

static void run_window_command(editor_window *win, int which)
{
    static void (*const functions[])(editor_window *) = {
        [NEW] = files_new,          [OPEN] = files_open,        [SAVE] = files_save,
        [SAVE_AS] = files_save_as,  [IMPORT] = files_import,    [QUIT] = files_quit,
        [RENAME] = outliner_rename, [SEARCH] = outliner_search, [SHORTCUTS] = show_shortcuts};
    functions[which](win);
}

static void show_about(editor_window *win, int unused G_GNUC_UNUSED)
{
    gtk_show_about_dialog(win->window, "version", EPI_VERSION, "license-type", GTK_LICENSE_MIT_X11, "logo-icon-name",
                          "epi-decor", "comments", "Decor that rides rigid bodies and survives their destruction",
                          NULL);
}

// --- Edits ---

enum { DUPLICATE, DELETE, GROUP, DROP, UNLINK, GROUND, UNRIG, UNJOIN };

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
    };
    epi_error error;
    if (workbench_check(&win->bench, edits[which].function(win->bench.editor, &error), &error))
        workbench_say(&win->bench, "%s", edits[which].result);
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
    float *radius = &win->bench.options.model.brush.radius;
    *radius = CLAMP(*radius * powf(1.25f, (float)steps), SMALLEST_BRUSH, LARGEST_BRUSH);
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
    {"import", "_Import Models…", "<Control>i", run_window_command, IMPORT, NEEDS_EDITING, NULL, NULL},
    {"save", "_Save", "<Control>s", run_window_command, SAVE, NEEDS_NOTHING, NULL, ""},
    {"save-as", "Save _As…", "<Control><Shift>s", run_window_command, SAVE_AS, NEEDS_NOTHING, NULL, NULL},
    {"quit", "_Quit", "<Control>q|<Control>w", run_window_command, QUIT, NEEDS_NOTHING, NULL, ""},

    {"undo", "_Undo", "<Control>z", step_history, false, NEEDS_UNDO, NULL, "_Edit"},
    {"redo", "_Redo", "<Control><Shift>z|<Control>y", step_history, true, NEEDS_REDO, NULL, NULL},
    {"duplicate", "Dup_licate", "<Control>d", run_edit, DUPLICATE, NEEDS_SELECTION, NULL, ""},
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
    {"smaller", "Smaller Brush", "bracketleft", resize_brush, -1, NEEDS_EDITING, NULL, NULL},
    {"larger", "Larger Brush", "bracketright", resize_brush, 1, NEEDS_EDITING, NULL, NULL},
    {"cut", "_Break Preview", "k", take_tool, TOOL_CUT, NEEDS_EDITING, has_tool, ""},
    {"play", "Pla_y", "F5", take_tool, TOOL_PLAY, NEEDS_NOTHING, has_tool, NULL},

    {"ground", "Add _Ground", "<Shift>g", run_edit, GROUND, NEEDS_EDITING, NULL, "_Rig"},
    {"split-parts", "Split into Connected _Parts", "y", split, EDIT_SPLIT_CONNECTED, NEEDS_SELECTION, NULL, ""},
    {"split-materials", "Split by _Material", "<Shift>y", split, EDIT_SPLIT_BY_MATERIAL, NEEDS_SELECTION, NULL, NULL},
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
