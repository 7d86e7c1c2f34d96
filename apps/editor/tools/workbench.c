// Hands the pointer to the tool in hand.
#include "workbench.h"

#include "edit/selection.h"
#include "marks.h"
#include "navigation.h"

#define CLICK_PIXELS 4
#define SWEEP_PIXELS 24

static const tool *const tools[TOOL_COUNT] = {&select_tool, &move_tool,  &rotate_tool, &scale_tool, &place_tool,
                                              &paint_tool,  &erase_tool, &fill_tool,   &cover_tool, &mask_tool,
                                              &path_tool,   &area_tool,  &sculpt_tool, &start_tool, &link_tool,
                                              &join_tool,   &cut_tool,   &play_tool};

void workbench_init(workbench *w)
{
    *w = (workbench){.lens = {CAMERA_DEFAULTS, 4, 3, 1}, .resting_tool = TOOL_MOVE, .options = default_tool_options()};
}

void workbench_set_editor(workbench *w, editor *e)
{
    const tool_id resting = w->resting_tool;
    if (w->editor) {
        workbench_take_tool(w, TOOL_SELECT);
        g_hash_table_unref(w->outlines);
        edit_close(w->editor);
    }
    w->editor = e;
    w->scene_revision++;
    if (!e)
        return;
    w->outlines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    workbench_take_tool(w, resting);
    navigate_home(w);
}

const tool *workbench_tool(const workbench *w)
{
    return tools[w->tool];
}

void workbench_take_tool(workbench *w, tool_id id)
{
    workbench_release(w, true);
    if (id == w->tool || !workbench_check(w, w->editor->chosen || !tools[id]->needs_model,
                                          &(epi_error){"Import a model first (Ctrl+I)"}))
        return;
    const tool_id old = w->tool;
    void *old_state = w->state;
    w->tool = id;
    w->state = g_malloc0(tools[id]->state_size);
    if (tools[id]->start && !tools[id]->start(w)) {
        g_free(w->state);
        w->tool = old;
        w->state = old_state;
        return;
    }
    if (tools[old]->stop)
        tools[old]->stop(w, old_state);
    g_free(old_state);
    if (id <= TOOL_SCALE)
        w->resting_tool = id;
}

void workbench_press(workbench *w)
{
    memcpy(w->pointer.from, w->pointer.at, sizeof w->pointer.from);
    memcpy(w->pointer.last, w->pointer.at, sizeof w->pointer.last);
    w->pointer.down = true;
    w->pointer.dragged = false;
    if (tools[w->tool]->press)
        tools[w->tool]->press(w);
}

// Shows the tool the places between the last and the present one.
static void fill_leap(workbench *w)
{
    pointer_state *p = &w->pointer;
    const double to[2] = {p->at[0], p->at[1]};
    const int steps = (int)fmin(hypot(to[0] - p->last[0], to[1] - p->last[1]) / (SWEEP_PIXELS * w->lens.scale), 200);
    for (int i = 1; i < steps && p->down; i++) {
        for (int k = 0; k < 2; k++)
            p->at[k] = p->last[k] + (to[k] - p->last[k]) * i / steps;
        tools[w->tool]->move(w);
    }
    memcpy(p->at, to, sizeof to);
    memcpy(p->last, to, sizeof to);
}

bool workbench_move(workbench *w)
{
    pointer_state *p = &w->pointer;
    p->dragged |= p->down && hypot(p->at[0] - p->from[0], p->at[1] - p->from[1]) > CLICK_PIXELS;
    if (p->down && tools[w->tool]->sweeps)
        fill_leap(w);
    return !tools[w->tool]->move || tools[w->tool]->move(w);
}

void workbench_release(workbench *w, bool keep)
{
    if (!w->pointer.down)
        return;
    w->pointer.down = false;
    if (tools[w->tool]->release)
        tools[w->tool]->release(w, keep);
}

void workbench_escape(workbench *w)
{
    if (w->pointer.down)
        workbench_release(w, false);
    else if (w->tool != w->resting_tool)
        workbench_take_tool(w, w->resting_tool);
    else
        edit_select_none(w->editor);
}

void workbench_draw(workbench *w, sketch *s)
{
    if (!w->sim)
        mark_level(w, s);
    if (!w->sim && w->tool != TOOL_CUT)
        mark_selection(w, s);
    if (tools[w->tool]->draw)
        tools[w->tool]->draw(w, s);
}

edit_ray workbench_ray(const workbench *w)
{
    return edit_pixel_ray(&w->lens, w->pointer.at[0], w->pointer.at[1]);
}

void workbench_say(workbench *w, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = epi_printable(text);
    w->report(w->listener, printable, false);
}

bool workbench_check(workbench *w, bool ok, const epi_error *error)
{
    if (!ok)
        w->report(w->listener, error->message, true);
    return ok;
}
