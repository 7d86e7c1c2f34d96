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
    {"new", "_New", "<Control>n", NEEDS_NOTHING, run_window_command, NEW, NULL, "_File"},
    {"open", "_Open…", "<Control>o", NEEDS_NOTHING, run_window_command, OPEN, NULL, NULL},
    {"import", "_Import Models…", "<Control>i", NEEDS_EDITING, run_window_command, IMPORT, NULL, NULL},
    {"save", "_Save", "<Control>s", NEEDS_NOTHING, run_window_command, SAVE, NULL, ""},
    {"save-as", "Save _As…", "<Control><Shift>s", NEEDS_NOTHING, run_window_command, SAVE_AS, NULL, NULL},
    {"quit", "_Quit", "<Control>q|<Control>w", NEEDS_NOTHING, run_window_command, QUIT, NULL, ""},

    {"undo", "_Undo", "<Control>z", NEEDS_UNDO, step_history, false, NULL, "_Edit"},
    {"redo", "_Redo", "<Control><Shift>z|<Control>y", NEEDS_REDO, step_history, true, NULL, NULL},
    {"duplicate", "Dup_licate", "<Control>d", NEEDS_SELECTION, run_edit, DUPLICATE, NULL, ""},
    {"delete", "_Delete", "Delete|KP_Delete", NEEDS_SELECTION, run_edit, DELETE, NULL, NULL},
    {"rename", "Re_name", "F2", NEEDS_SELECTION, run_window_command, RENAME, NULL, NULL},
    {"group", "_Group", "<Control>g", NEEDS_SELECTION, run_edit, GROUP, NULL, NULL},
    {"drop", "Drop to Sur_face", "End", NEEDS_SELECTION, run_edit, DROP, NULL, NULL},
    {"select-all", "Select _All", "<Control>a", NEEDS_EDITING, select_nodes, ALL, NULL, ""},
    {"select-none", "Select N_one", "<Control><Shift>a", NEEDS_SELECTION, select_nodes, NONE, NULL, NULL},
    {"select-parent", "Select _Parent", "Page_Up", NEEDS_SELECTION, select_nodes, PARENTS, NULL, NULL},
    {"select-children", "Select _Children", "Page_Down", NEEDS_SELECTION, select_nodes, CHILDREN, NULL, NULL},
    {"search", "_Search the Outliner", "<Control>f", NEEDS_EDITING, run_window_command, SEARCH, NULL, NULL},

    {"select", "_Select", "q", NEEDS_EDITING, take_tool, TOOL_SELECT, has_tool, "_Tools"},
    {"move", "_Move", "w", NEEDS_EDITING, take_tool, TOOL_MOVE, has_tool, NULL},
    {"rotate", "_Rotate", "e", NEEDS_EDITING, take_tool, TOOL_ROTATE, has_tool, NULL},
    {"scale", "S_cale", "r", NEEDS_EDITING, take_tool, TOOL_SCALE, has_tool, NULL},
    {"snap", "S_nap", "s", NEEDS_EDITING, toggle_snap, 0, is_snapping, NULL},
    {"place", "_Place", "p", NEEDS_EDITING, take_tool, TOOL_PLACE, has_tool, ""},
    {"paint", "P_aint", "b", NEEDS_EDITING, take_tool, TOOL_PAINT, has_tool, NULL},
    {"erase", "_Erase", "x", NEEDS_EDITING, take_tool, TOOL_ERASE, has_tool, NULL},
    {"smaller", "Smaller Brush", "bracketleft", NEEDS_EDITING, resize_brush, -1, NULL, NULL},
    {"larger", "Larger Brush", "bracketright", NEEDS_EDITING, resize_brush, 1, NULL, NULL},
    {"cut", "_Break Preview", "k", NEEDS_EDITING, take_tool, TOOL_CUT, has_tool, ""},
    {"play", "Pla_y", "F5", NEEDS_NOTHING, take_tool, TOOL_PLAY, has_tool, NULL},

    {"ground", "Add _Ground", "<Shift>g", NEEDS_EDITING, run_edit, GROUND, NULL, "_Rig"},
    {"split-parts", "Split into Connected _Parts", "y", NEEDS_SELECTION, split, EDIT_SPLIT_CONNECTED, NULL, ""},
    {"split-materials", "Split by _Material", "<Shift>y", NEEDS_SELECTION, split, EDIT_SPLIT_BY_MATERIAL, NULL, NULL},
    {"static", "Make _Static Bodies", "1", NEEDS_SELECTION, make_bodies, EPI_MOTION_STATIC, NULL, ""},
    {"kinematic", "Make _Kinematic Bodies", "2", NEEDS_SELECTION, make_bodies, EPI_MOTION_KINEMATIC, NULL, NULL},
    {"dynamic", "Make _Dynamic Bodies", "3", NEEDS_SELECTION, make_bodies, EPI_MOTION_DYNAMIC, NULL, NULL},
    {"decor", "Make De_cor", "0", NEEDS_SELECTION, run_edit, UNRIG, NULL, NULL},
    {"join", "_Join with Springs…", "j", NEEDS_EDITING, take_tool, TOOL_JOIN, has_tool, ""},
    {"unjoin", "_Remove Joints", "<Shift>j", NEEDS_SELECTION, run_edit, UNJOIN, NULL, NULL},
    {"link", "_Link…", "l", NEEDS_EDITING, take_tool, TOOL_LINK, has_tool, ""},
    {"unlink", "_Unlink", "<Shift>l", NEEDS_SELECTION, run_edit, UNLINK, NULL, NULL},

    {"frame", "_Frame the Selection", "f", NEEDS_NOTHING, frame, false, NULL, "_View"},
    {"frame-all", "Frame _All", "Home", NEEDS_NOTHING, frame, true, NULL, NULL},
    {"colliders", "_Colliders", "c", NEEDS_NOTHING, toggle_overlay, VIEW_COLLIDERS, has_overlay, ""},
    {"links", "_Links", "v", NEEDS_NOTHING, toggle_overlay, VIEW_LINKS, has_overlay, NULL},

    {"shortcuts", "_Keys and Mouse", "F1", NEEDS_NOTHING, run_window_command, SHORTCUTS, NULL, "_Help"},
    {"about", "_About", NULL, NEEDS_NOTHING, show_about, 0, NULL, NULL},
    {0},
};

const command *find_command(const char *name)
{
    const command *c = commands;
    while (c->name && strcmp(c->name, name) != 0)
        c++;
    return c;
}
