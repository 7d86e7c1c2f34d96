// The tools that put one thing down: the palette's model, or the player's start point.
#include "edit/ground/terrain.h"
#include "edit/palette/use.h"
#include "edit/start.h"
#include "marks.h"

static const epi_error missed = {"Click a surface, or below the horizon"};

static bool find_landing(const workbench *w, edit_hit *hit)
{
    if (!edit_pick_landing(w->editor, workbench_ray(w), hit))
        return false;
    double step = w->options.snap_steps[GIZMO_MOVE];
    if (w->options.snap != w->pointer.control)
        hit->point = (vec){round(hit->point.x / step) * step, hit->point.y, round(hit->point.z / step) * step};
    return true;
}

static void place_release(workbench *w, bool keep)
{
    editor *e = w->editor;
    edit_hit hit;
    epi_error error = missed;
    if (!keep || !workbench_check(
                     w, find_landing(w, &hit) && edit_place(e, e->chosen, hit.point, hit.item.node, &error), &error))
        return;
    if (!w->pointer.shift)
        workbench_take_tool(w, w->resting_tool);
    const bool is_terrain = edit_looks_like_ground(e, g_array_index(e->selection, edit_item, 0).node);
    workbench_say(w, "Placed %s%s", e->chosen->name,
                  is_terrain ? ". It has no collider: if it is terrain, press Make Ground" : "");
}

static void place_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (!w->pointer.inside || !find_landing(w, &hit))
        return;
    mark_ghost(w, s, hit.point);
    mark_dot(w, s, hit.point, COLOR_TARGET, 6);
    if (hit.item.node != EPI_NONE)
        mark_pointer(w, s, 0, "on %s", edit_name(w->editor, hit.item.node));
}

const tool place_tool = {
    .hint = "Click a surface to place the model, which then rides it. Hold Shift to place several",
    .needs_model = true,
    .release = place_release,
    .draw = place_draw,
};

static void start_release(workbench *w, bool keep)
{
    edit_hit hit;
    epi_error error = missed;
    if (!keep || !workbench_check(w,
                                  find_landing(w, &hit) &&
                                      edit_set_start(w->editor, hit.point, hit.item.node, w->lens.camera.yaw, &error),
                                  &error))
        return;
    workbench_take_tool(w, w->resting_tool);
    workbench_say(w, "The player starts here");
}

static void start_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    vec3s forward;
    camera_axes(&(camera){.yaw = w->lens.camera.yaw}, NULL, NULL, forward.raw);
    if (w->pointer.inside && find_landing(w, &hit))
        mark_player(s, hit.point, forward);
}

const tool start_tool = {
    .hint = "Click where the player starts, facing the way that you look",
    .release = start_release,
    .draw = start_draw,
};
