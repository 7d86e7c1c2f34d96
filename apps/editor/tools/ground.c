// The tools that work on ground: sculpting it, masking its cover, and drawing paths and areas.
#include "brush.h"
#include "edit/ground/cover.h"
#include "edit/ground/mask.h"
#include "edit/ground/sculpt.h"
#include "marks.h"

static const vec3s up = {{0, 1, 0}};

// Through any decor that stands on it.
static bool pick_ground(const workbench *w, edit_hit *hit)
{
    return edit_pick(w->editor, workbench_ray(w), EDIT_SURFACES | EDIT_SKIP_DECOR, hit) ||
           edit_pick(w->editor, workbench_ray(w), EDIT_SURFACES, hit);
}

// --- Sculpting ---

typedef struct sculpting {
    edit_sculpting *stroke;
    vec point;
} sculpting;

static void sculpt_press(workbench *w)
{
    sculpting *state = w->state;
    const tool_options *o = &w->options;
    edit_sculpt_mode mode = (edit_sculpt_mode)o->sculpt_mode;
    if (w->pointer.shift)
        mode = EDIT_SMOOTH;
    else if (w->pointer.control)
        mode = mode == EDIT_LOWER ? EDIT_RAISE : EDIT_LOWER;
    edit_hit hit;
    epi_error error;
    if (!pick_ground(w, &hit))
        return;
    *state = (sculpting){edit_begin_sculpting(w->editor, &hit, mode, o->sculpt_radius, o->sculpt_strength, &error),
                         hit.point};
    workbench_check(w, state->stroke != NULL, &error);
}

static bool sculpt_move(workbench *w)
{
    sculpting *state = w->state;
    if (state->stroke)
        edit_sculpt_to(state->stroke, workbench_ray(w), &state->point);
    return true;
}

static void sculpt_release(workbench *w, bool keep)
{
    sculpting *state = w->state;
    epi_error error;
    if (!state->stroke)
        return;
    if (edit_end_sculpting(g_steal_pointer(&state->stroke), keep, &error))
        workbench_say(w, "Sculpted");
    else
        workbench_check(w, !keep, &error);
}

static void sculpt_draw(workbench *w, sketch *s)
{
    const sculpting *state = w->state;
    edit_hit hit = {.point = state->point};
    if (w->pointer.inside && (state->stroke || pick_ground(w, &hit)))
        brush_draw_rings(s, hit.point, up, w->options.sculpt_radius, 0, 0xffffffffu);
}

const tool sculpt_tool = {
    .hint = "Drag over ground to shape it. Ctrl lowers and Shift smooths. [ and ] change the radius",
    .state_size = sizeof(sculpting),
    .sweeps = true,
    .press = sculpt_press,
    .move = sculpt_move,
    .release = sculpt_release,
    .draw = sculpt_draw,
};

// --- Masks ---

static edit_masking **masking_of(const workbench *w)
{
    return w->state;
}

static void mask_press(workbench *w)
{
    const tool_options *o = &w->options;
    edit_hit hit;
    epi_error error;
    if (!pick_ground(w, &hit))
        return;
    *masking_of(w) = edit_begin_masking(w->editor, &hit, w->pointer.control ? INFINITY : o->mask_radius,
                                        o->mask_softness, w->pointer.shift ? 1 : o->mask_density, &error);
    workbench_check(w, *masking_of(w) != NULL, &error);
}

static bool mask_move(workbench *w)
{
    edit_masking *stroke = *masking_of(w);
    edit_hit hit;
    if (stroke && edit_pick_item(w->editor, workbench_ray(w), EDIT_NODE(stroke->draft.node), &hit))
        edit_mask_to(stroke, hit.point);
    return true;
}

static void mask_release(workbench *w, bool keep)
{
    epi_error error;
    if (!*masking_of(w))
        return;
    const guint count = (*masking_of(w))->covers->len;
    if (edit_end_masking(g_steal_pointer(masking_of(w)), keep, &error))
        workbench_say(w, "Masked %u cover%s", count, count == 1 ? "" : "s");
    else
        workbench_check(w, !keep, &error);
}

// Red where it will be bare, and green where it will grow.
static void draw_doses(const edit_masking *stroke, sketch *s)
{
    const epi_mesh *mesh = stroke->draft.mesh;
    const vec *points = stroke->draft.points;
    const sketch_color color = stroke->target < 0.5f ? 0xff553300u : 0x66ff6600u;
    for (const uint32_t *at = mesh->indices; at < mesh->indices + mesh->index_count; at += 3) {
        const uint32_t opacity = (uint32_t)(40 * (stroke->doses[at[0]] + stroke->doses[at[1]] + stroke->doses[at[2]]));
        if (opacity > 0)
            sketch_triangle(s, (sketch_pen){color | opacity, SKETCH_ON_TOP, 0}, VEC_ARRAY(points[at[0]]),
                            VEC_ARRAY(points[at[1]]), VEC_ARRAY(points[at[2]]));
    }
}

static void mask_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (*masking_of(w))
        draw_doses(*masking_of(w), s);
    if (w->pointer.inside && pick_ground(w, &hit))
        brush_draw_rings(s, hit.point, hit.normal, w->options.mask_radius, w->options.mask_softness, 0xffffffffu);
}

const tool mask_tool = {
    .hint = "Drag to thin the selected cover, or all of it. Shift grows it back, and Ctrl+click takes the whole ground",
    .state_size = sizeof(edit_masking *),
    .sweeps = true,
    .press = mask_press,
    .move = mask_move,
    .release = mask_release,
    .draw = mask_draw,
};

// --- Paths and areas ---

static void keep_out_release(workbench *w, bool keep)
{
    edit_hit hit;
    epi_error error;
    const bool is_area = w->tool == TOOL_AREA;
    if (keep && w->pointer.twice) {
        workbench_take_tool(w, w->resting_tool);
        workbench_say(w, "Finished the %s. Drag its points to change it", is_area ? "area" : "path");
    } else if (keep && pick_ground(w, &hit) &&
               workbench_check(
                   w,
                   edit_add_keep_out_point(w->editor, is_area, w->options.path_width, hit.point, hit.item.node, &error),
                   &error)) {
        workbench_say(w, "Added a point. Double-click or press Esc to finish");
    }
}

static void keep_out_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (!w->pointer.inside || !pick_ground(w, &hit))
        return;
    const bool is_area = w->tool == TOOL_AREA;
    const sketch_pen pen = {COLOR_TARGET, SKETCH_ON_TOP, 2};
    const uint32_t shape = edit_selected_keep_out(w->editor, is_area);
    g_autoptr(GArray) points = shape == EPI_NONE ? NULL : epi_document_children(w->editor->document, shape);
    for (guint i = 0; points && i < points->len; i++)
        if (i + 1 == points->len || (is_area && i == 0))
            sketch_line(s, pen, edit_world(w->editor, EDIT_NODE(g_array_index(points, uint32_t, i))).position,
                        VEC_ARRAY(hit.point));
    if (!is_area)
        sketch_circle(s, pen, VEC_ARRAY(hit.point), up.raw, w->options.path_width / 2);
    mark_dot(w, s, hit.point, COLOR_TARGET, 6);
}

const tool path_tool = {.hint = "Click along a path that cover and the brush keep off. Double-click to finish",
                        .release = keep_out_release,
                        .draw = keep_out_draw};
const tool area_tool = {.hint = "Click around an area that cover and the brush keep out of. Double-click to finish",
                        .release = keep_out_release,
                        .draw = keep_out_draw};
