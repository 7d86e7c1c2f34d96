// Choosing, sizing and drawing the brush.
#include "brush.h"

void brush_choose_model(workbench *w, const edit_model *model)
{
    workbench_release(w, true);
    w->editor->chosen = model;
    if (!workbench_tool(w)->needs_model && w->tool != TOOL_ERASE)
        workbench_take_tool(w, TOOL_PLACE);
}

const edit_brush *brush_in_hand(const workbench *w)
{
    return w->editor->chosen ? &w->editor->chosen->brush : &w->options.eraser;
}

void brush_set(workbench *w, const edit_brush *brush, uint32_t subject)
{
    epi_error error;
    if (w->editor->chosen)
        workbench_check(w, edit_set_brush(w->editor, w->editor->chosen, brush, subject, &error), &error);
    else
        w->options.eraser = *brush;
}

void brush_resize(workbench *w, float factor)
{
    edit_brush brush = *brush_in_hand(w);
    float *radius = w->tool == TOOL_SCULPT ? &w->options.sculpt_radius
                    : w->tool == TOOL_MASK ? &w->options.mask_radius
                                           : &brush.radius;
    *radius = CLAMP(*radius * factor, EDIT_SMALLEST_BRUSH, EDIT_LARGEST_BRUSH);
    if (w->tool == TOOL_PAINT || w->tool == TOOL_ERASE)
        brush_set(w, &brush, offsetof(edit_brush, radius));
}

char *brush_describe_mix(const editor *e)
{
    g_autoptr(GArray) mix = edit_chosen_mix(e);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < mix->len; i++) {
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", g_array_index(mix, edit_species, i).model->name);
        if (mix->len > 1)
            g_string_append_printf(text, " %.0f%%", 100 * edit_share_of(mix, i));
    }
    return g_string_free(text, FALSE);
}

void brush_draw_rings(sketch *s, vec center, vec3s normal, float radius, float softness, sketch_color color)
{
    const sketch_pen pen = {color, SKETCH_ON_TOP, 2}, faint = {(color & ~0xffu) | 0x80, SKETCH_ON_TOP, 1};
    sketch_circle(s, pen, VEC_ARRAY(center), normal.raw, radius);
    sketch_line(s, pen, VEC_ARRAY(center), VEC_ARRAY(edit_along(center, normal, radius / 4)));
    if (softness > 0 && softness < 1)
        sketch_circle(s, faint, VEC_ARRAY(center), normal.raw, radius * (1 - softness));
}
