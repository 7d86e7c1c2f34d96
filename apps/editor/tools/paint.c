// The tools that put the palette's mix on a surface or take it off: paint, erase, fill and cover.
#include "brush.h"
#include "edit/ground/cover.h"
#include "edit/paint/stroke.h"
#include "marks.h"

#define NOTHING_PAINTED "Nothing was painted: raise the density, or check the spacing and the limits"

static edit_stroke **stroke_of(const workbench *w)
{
    return w->state;
}

static bool is_erasing(const workbench *w)
{
    return w->tool == TOOL_ERASE;
}

static void say_painted(workbench *w, size_t count)
{
    g_autofree char *mix = brush_describe_mix(w->editor);
    if (count > 0)
        workbench_say(w, "Painted %zu of %s", count, mix);
    else
        workbench_say(w, NOTHING_PAINTED);
}

// --- Strokes ---

static bool paint_move(workbench *w)
{
    epi_error error;
    if (*stroke_of(w) && !workbench_check(w, edit_stroke_to(*stroke_of(w), workbench_ray(w), &error), &error))
        workbench_release(w, false);
    return true;
}

static void paint_press(workbench *w)
{
    g_autoptr(GArray) mix = edit_chosen_mix(w->editor);
    if (mix->len == 0)
        g_array_append_vals(mix, &(edit_species){NULL, w->options.eraser}, 1);
    *stroke_of(w) = edit_begin_stroke(w->editor, mix, is_erasing(w));
    paint_move(w);
}

static void paint_release(workbench *w, bool keep)
{
    size_t count = edit_stroke_count(*stroke_of(w));
    epi_error error;
    if (!edit_end_stroke(g_steal_pointer(stroke_of(w)), keep, &error))
        workbench_check(w, !keep, &error);
    else if (is_erasing(w))
        workbench_say(w, "Erased %zu", count);
    else
        say_painted(w, count);
}

static void paint_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (!w->pointer.inside || !edit_aim_brush(w->editor, *stroke_of(w), workbench_ray(w), &hit))
        return;
    const edit_brush *brush = brush_in_hand(w);
    brush_draw_rings(s, hit.point, hit.normal, brush->radius, brush->softness,
                     is_erasing(w) ? COLOR_REFUSED : 0xffffffffu);
    if (!*stroke_of(w) && !is_erasing(w))
        mark_ghost(w, s, hit.point);
    if (!*stroke_of(w))
        mark_pointer(w, s, 0, "on %s", edit_name(w->editor, hit.item.node));
}

#define STROKE_TOOL(text, paints)                                                                     \
    {                                                                                                 \
        .hint = (text), .state_size = sizeof(edit_stroke *), .needs_model = (paints), .sweeps = true, \
        .press = paint_press, .move = paint_move, .release = paint_release, .draw = paint_draw        \
    }

const tool paint_tool = STROKE_TOOL(
    "Drag over a surface to paint. Tick models in the palette to mix them. [ and ] change the radius", true);
const tool erase_tool =
    STROKE_TOOL("Drag over a surface to erase what is painted on it. [ and ] change the radius", false);

// --- Whole surfaces ---

static bool pick_surface(const workbench *w, edit_hit *hit)
{
    return edit_pick(w->editor, workbench_ray(w), EDIT_SURFACES, hit);
}

static void fill_release(workbench *w, bool keep)
{
    edit_hit hit;
    epi_error error;
    size_t count;
    g_autoptr(GArray) mix = edit_chosen_mix(w->editor);
    if (keep && pick_surface(w, &hit) &&
        workbench_check(w, edit_fill(w->editor, mix, hit.item.node, &count, &error), &error))
        say_painted(w, count);
}

static void cover_release(workbench *w, bool keep)
{
    edit_hit hit;
    epi_error error;
    g_autoptr(GArray) mix = edit_chosen_mix(w->editor);
    if (!keep || !pick_surface(w, &hit) ||
        !workbench_check(w, edit_add_cover(w->editor, mix, hit.item.node, &error), &error))
        return;
    workbench_take_tool(w, w->resting_tool);
    workbench_say(w, "Cover grows on %s, within 60 m of the eye. Its rule is in the inspector",
                  edit_name(w->editor, hit.item.node));
}

static void surface_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (!w->pointer.inside || !pick_surface(w, &hit))
        return;
    mark_node(w, s, hit.item.node, COLOR_TARGET);
    mark_pointer(w, s, 0, "all over %s", edit_name(w->editor, hit.item.node));
}

const tool fill_tool = {
    .hint = "Click a surface to paint all of it", .needs_model = true, .release = fill_release, .draw = surface_draw};
const tool cover_tool = {.hint = "Click a body to grow the palette's model all over it, by a rule",
                         .needs_model = true,
                         .release = cover_release,
                         .draw = surface_draw};
