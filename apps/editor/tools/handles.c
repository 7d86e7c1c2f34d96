// The move, rotate and scale tools.
#include "edit/drag.h"
#include "edit/selection.h"
#include "marks.h"

#include <cglm/util.h>

enum { CONE_SIDES = 10 };

static const char *const labels[] = {"Move", "Rotate", "Scale"}, *const units[] = {" m", "°", "×"};
static const sketch_color axis_colors[3] = {0xf0524fffu, 0x7ed348ffu, 0x4f8ff7ffu};

typedef struct grip {
    gizmo gizmo;
    int handle;
    edit_drag *drag; // NULL unless one is under way
    char readout[32];
} grip;

static grip *grip_of(const workbench *w)
{
    return w->state;
}

static bool handles_start(workbench *w)
{
    grip_of(w)->handle = GIZMO_NONE;
    return true;
}

// Puts the gizmo on the selection, unless it is being dragged. False if there is none to show.
static bool find_gizmo(workbench *w)
{
    const editor *e = w->editor;
    if (grip_of(w)->drag || e->selection->len == 0)
        return grip_of(w)->drag != NULL;
    epi_transform frame = edit_world(e, g_array_index(e->selection, edit_item, 0));
    grip_of(w)->gizmo = gizmo_make((gizmo_mode)(w->tool - TOOL_MOVE), edit_selection_pivot(e), &frame);
    return true;
}

static int handle_under_pointer(workbench *w)
{
    return find_gizmo(w) ? gizmo_handle_at(&grip_of(w)->gizmo, &w->lens, w->pointer.at) : GIZMO_NONE;
}

static void handles_press(workbench *w)
{
    grip_of(w)->handle = handle_under_pointer(w);
}

// The move gizmo's centre slides the selection over whatever is behind the pointer.
static bool slide(const workbench *w, float snap, gizmo_result *result)
{
    edit_hit hit;
    if (grip_of(w)->gizmo.mode != GIZMO_MOVE || grip_of(w)->handle != GIZMO_CENTER || snap > 0 ||
        !edit_pick(w->editor, workbench_ray(w), EDIT_SURFACES | EDIT_SKIP_CARRIED, &hit))
        return false;
    vec3s shift = edit_between(grip_of(w)->gizmo.pivot, hit.point);
    *result = (gizmo_result){edit_translation(edit_along((vec){0}, shift, 1)), glms_vec3_norm(shift)};
    return true;
}

static void follow_pointer(workbench *w)
{
    gizmo_mode mode = grip_of(w)->gizmo.mode;
    float snap = w->options.snap != w->pointer.control ? w->options.snap_steps[mode] : 0;
    gizmo_result result;
    if (!slide(w, snap, &result) &&
        !gizmo_drag(&grip_of(w)->gizmo, &w->lens, grip_of(w)->handle, w->pointer.from, w->pointer.at, snap, &result))
        return;
    if (!grip_of(w)->drag)
        grip_of(w)->drag = edit_begin_drag(w->editor, labels[mode]);
    g_snprintf(grip_of(w)->readout, sizeof grip_of(w)->readout, "%.*f%s", mode == GIZMO_ROTATE ? 0 : 2, result.amount,
               units[mode]);
    epi_error error;
    if (!workbench_check(w, edit_drag_to(grip_of(w)->drag, &result.change, &error), &error))
        workbench_release(w, false);
}

static bool handles_move(workbench *w)
{
    if (!w->pointer.down) {
        int before = grip_of(w)->handle;
        grip_of(w)->handle = w->pointer.inside && w->editor->selection->len > 0
                                 ? gizmo_handle_at(&grip_of(w)->gizmo, &w->lens, w->pointer.at)
                                 : GIZMO_NONE;
        return grip_of(w)->handle != before;
    }
    if (grip_of(w)->handle == GIZMO_NONE)
        return select_tool.move(w);
    if (w->pointer.dragged)
        follow_pointer(w);
    return true;
}

static void handles_release(workbench *w, bool keep)
{
    epi_error error;
    if (!grip_of(w)->drag) {
        if (grip_of(w)->handle == GIZMO_NONE || !w->pointer.dragged)
            select_tool.release(w, keep);
    } else if (edit_end_drag(g_steal_pointer(&grip_of(w)->drag), keep, &error)) {
        workbench_say(w, "%s: %s", labels[grip_of(w)->gizmo.mode], grip_of(w)->readout);
    } else if (keep) {
        workbench_check(w, false, &error);
    }
}

static sketch_pen pen_of(const workbench *w, int handle)
{
    sketch_color color = handle == GIZMO_CENTER ? 0xffffffffu : axis_colors[handle % 3];
    return (sketch_pen){handle == grip_of(w)->handle ? 0xffe94dffu : color, SKETCH_ON_TOP,
                        handle == grip_of(w)->handle ? 4 : 2.5f};
}

static void draw_arm(const workbench *w, sketch *s, const gizmo *g, int axis, float size)
{
    sketch_pen pen = pen_of(w, axis);
    vec tip = edit_along(g->pivot, g->axes[axis], size);
    gizmo base = *g;
    base.pivot = edit_along(g->pivot, g->axes[axis], size * (g->mode == GIZMO_MOVE ? 0.8f : 1));
    sketch_line(s, pen, VEC_ARRAY(edit_along(g->pivot, g->axes[axis], size * GIZMO_CENTER_RADIUS / GIZMO_ARM)),
                VEC_ARRAY(base.pivot));
    if (g->mode == GIZMO_SCALE)
        mark_dot(w, s, tip, pen.color, 10);
    for (int i = 0; g->mode == GIZMO_MOVE && i < CONE_SIDES; i++) {
        float step = 2 * GLM_PIf / CONE_SIDES;
        sketch_triangle(s, pen, VEC_ARRAY(tip), VEC_ARRAY(gizmo_ring_point(&base, axis, step * (float)i, size * 0.07f)),
                        VEC_ARRAY(gizmo_ring_point(&base, axis, step * (float)(i + 1), size * 0.07f)));
    }
}

static void draw_square(const workbench *w, sketch *s, const gizmo *g, int axis, float size)
{
    sketch_pen pen = pen_of(w, GIZMO_PLANE + axis);
    pen.color = (pen.color & ~0xffu) | 0x90;
    vec corners[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = edit_along(g->pivot, g->axes[(axis + 1) % 3], size * (i & 1 ? GIZMO_PLANE_TO : GIZMO_PLANE_FROM));
        corners[i] =
            edit_along(corners[i], g->axes[(axis + 2) % 3], size * (i & 2 ? GIZMO_PLANE_TO : GIZMO_PLANE_FROM));
    }
    sketch_triangle(s, pen, VEC_ARRAY(corners[0]), VEC_ARRAY(corners[1]), VEC_ARRAY(corners[2]));
    sketch_triangle(s, pen, VEC_ARRAY(corners[2]), VEC_ARRAY(corners[1]), VEC_ARRAY(corners[3]));
}

static void handles_draw(workbench *w, sketch *s)
{
    if (grip_of(w)->handle == GIZMO_NONE)
        select_tool.draw(w, s);
    if (!find_gizmo(w))
        return;
    gizmo g = grip_of(w)->gizmo;
    if (grip_of(w)->drag && g.mode == GIZMO_MOVE)
        g.pivot = edit_selection_pivot(w->editor);
    float size = gizmo_size(&g, &w->lens);
    for (int axis = 0; axis < 3; axis++) {
        if (g.mode == GIZMO_ROTATE)
            sketch_circle(s, pen_of(w, axis), VEC_ARRAY(g.pivot), g.axes[axis].raw, size);
        else
            draw_arm(w, s, &g, axis, size);
        if (g.mode == GIZMO_MOVE)
            draw_square(w, s, &g, axis, size);
    }
    vec3s forward;
    camera_axes(&w->lens.camera, NULL, NULL, forward.raw);
    if (g.mode != GIZMO_ROTATE)
        sketch_circle(s, pen_of(w, GIZMO_CENTER), VEC_ARRAY(g.pivot), forward.raw,
                      size * GIZMO_CENTER_RADIUS / GIZMO_ARM);
    if (grip_of(w)->drag)
        mark_pointer(w, s, 0, "%s", grip_of(w)->readout);
}

#define HANDLES_TOOL(text)                                                                          \
    {                                                                                               \
        .hint = (text), .state_size = sizeof(grip), .start = handles_start, .press = handles_press, \
        .move = handles_move, .release = handles_release, .draw = handles_draw                      \
    }

const tool move_tool =
    HANDLES_TOOL("Click to select. Drag an arrow to move, or the ring to slide over surfaces. Ctrl snaps");
const tool rotate_tool = HANDLES_TOOL("Click to select. Drag a ring to turn. Ctrl snaps");
const tool scale_tool =
    HANDLES_TOOL("Click to select. Drag the ring to scale evenly, or an arm to stretch. Ctrl snaps");
