// The paint and erase tools.
#include "marks.h"

static bool is_erasing(const workbench *w)
{
    return w->tool == TOOL_ERASE;
}

static bool paint_start(workbench *w)
{
    return workbench_check(w, w->model != NULL, &(epi_error){"Import a model to paint first (Ctrl+I)"});
}

static bool brush_move(workbench *w)
{
    epi_error error;
    if (w->stroke && !workbench_check(w, edit_stroke_to(w->stroke, workbench_ray(w), &error), &error))
        workbench_release(w, false);
    return true;
}

static void brush_press(workbench *w)
{
    model_options *options = &w->options.model;
    options->brush.scatter.min_scale = options->scale * (1 - options->variation);
    options->brush.scatter.max_scale = options->scale * (1 + options->variation);
    w->stroke = edit_begin_stroke(w->editor, &options->brush, w->model, is_erasing(w));
    brush_move(w);
}

static void brush_release(workbench *w, bool keep)
{
    size_t count = edit_stroke_count(w->stroke);
    epi_error error;
    if (!edit_end_stroke(g_steal_pointer(&w->stroke), keep, &error))
        workbench_check(w, !keep, &error);
    else if (is_erasing(w))
        workbench_say(w, "Erased %zu", count);
    else if (count > 0)
        workbench_say(w, "Painted %zu of %s", count, w->model->name);
    else
        workbench_say(w, "Nothing was painted: raise the density, or check the spacing and the limits");
}

static void brush_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (!w->pointer.inside || !edit_aim_brush(w->editor, w->stroke, workbench_ray(w), &hit))
        return;
    sketch_pen pen = {is_erasing(w) ? COLOR_REFUSED : 0xffffffffu, SKETCH_ON_TOP, 2};
    float radius = w->options.model.brush.radius;
    sketch_circle(s, pen, VEC_ARRAY(hit.point), hit.normal.raw, radius);
    sketch_line(s, pen, VEC_ARRAY(hit.point), VEC_ARRAY(edit_along(hit.point, hit.normal, radius / 4)));
    if (!w->stroke && !is_erasing(w))
        mark_ghost(w, s, hit.point);
    if (!w->stroke)
        mark_pointer(w, s, 0, "on %s", edit_name(w->editor, hit.item.node));
}

const tool paint_tool = {
    .hint = "Drag over a surface to paint the palette's model. [ and ] change the radius",
    .start = paint_start,
    .press = brush_press,
    .move = brush_move,
    .release = brush_release,
    .draw = brush_draw,
};

const tool erase_tool = {
    .hint = "Drag over a surface to erase what is painted on it. [ and ] change the radius",
    .press = brush_press,
    .move = brush_move,
    .release = brush_release,
    .draw = brush_draw,
};
