// The tool that puts down the palette's model.
#include "marks.h"

static bool place_start(workbench *w)
{
    return workbench_check(w, w->model != NULL, &(epi_error){"Import a model first (Ctrl+I)"});
}

static bool find_landing(const workbench *w, vec *point)
{
    if (!edit_pick_landing(w->editor, workbench_ray(w), 0, point))
        return false;
    double step = w->options.snap_steps[GIZMO_MOVE];
    if (w->options.snap != w->pointer.control)
        *point = (vec){round(point->x / step) * step, point->y, round(point->z / step) * step};
    return true;
}

static void place_release(workbench *w, bool keep)
{
    vec point;
    epi_error error = {"Click a surface, or below the horizon"};
    if (!keep)
        return;
    bool placed = find_landing(w, &point) && edit_place(w->editor, w->model, point, w->options.model.scale, &error);
    if (!workbench_check(w, placed, &error))
        return;
    if (!w->pointer.shift)
        workbench_take_tool(w, w->resting_tool);
    workbench_say(w, "Placed %s", w->model->name);
}

static void place_draw(workbench *w, sketch *s)
{
    vec point;
    if (!w->pointer.inside || !find_landing(w, &point))
        return;
    mark_ghost(w, s, point);
    mark_dot(w, s, point, COLOR_TARGET, 6);
}

const tool place_tool = {
    .hint = "Click a surface to place the model. Hold Shift to place several",
    .start = place_start,
    .release = place_release,
    .draw = place_draw,
};
