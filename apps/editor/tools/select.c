// Selecting by click or by box. The gizmo tools do the same wherever no handle is grabbed.
#include "edit/selection.h"
#include "marks.h"

static bool select_move(workbench *w)
{
    return w->pointer.down && w->pointer.dragged;
}

static void select_box(workbench *w)
{
    unsigned skip = EDIT_SKIP_LOCKED | (w->options.box_nodes ? 0 : EDIT_SKIP_NODES) |
                    (w->options.box_instances ? 0 : EDIT_SKIP_INSTANCES);
    g_autoptr(GArray) items = edit_pick_rectangle(w->editor, &w->lens, w->pointer.from, w->pointer.at, skip);
    edit_select_mode mode = w->pointer.control ? EDIT_REMOVE : w->pointer.shift ? EDIT_ADD : EDIT_REPLACE;
    edit_select(w->editor, (edit_item *)items->data, items->len, mode);
}

static void select_click(workbench *w)
{
    editor *e = w->editor;
    edit_hit hit;
    bool found = edit_pick(e, workbench_ray(w), EDIT_SKIP_LOCKED, &hit);
    if (!w->pointer.shift && !w->pointer.control) {
        edit_select(e, &hit.item, found, EDIT_REPLACE);
        if (w->pointer.twice)
            edit_select_parents(e);
    } else if (found) {
        edit_select(e, &hit.item, 1, edit_is_selected(e, hit.item) ? EDIT_REMOVE : EDIT_ADD);
    }
}

static void select_release(workbench *w, bool keep)
{
    if (!keep)
        return;
    if (w->pointer.dragged)
        select_box(w);
    else
        select_click(w);
}

static void select_draw(workbench *w, sketch *s)
{
    const pointer_state *p = &w->pointer;
    if (!p->down || !p->dragged)
        return;
    float x = (float)fmin(p->from[0], p->at[0]), width = (float)fabs(p->at[0] - p->from[0]);
    float y = (float)fmin(p->from[1], p->at[1]), height = (float)fabs(p->at[1] - p->from[1]);
    sketch_rectangle(s, (COLOR_SELECTED & ~0xffu) | 0x28, x, y, width, height);
    sketch_rectangle(s, COLOR_SELECTED, x, y, width, 1);
    sketch_rectangle(s, COLOR_SELECTED, x, y + height, width + 1, 1);
    sketch_rectangle(s, COLOR_SELECTED, x, y, 1, height);
    sketch_rectangle(s, COLOR_SELECTED, x + width, y, 1, height);
}

const tool select_tool = {
    .hint = "Click or drag a box to select. Shift adds, Ctrl takes away, and a double click selects the parent",
    .move = select_move,
    .release = select_release,
    .draw = select_draw,
};
