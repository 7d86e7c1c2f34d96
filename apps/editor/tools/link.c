// The link and join tools: each takes the selection to what is clicked next.
#include "edit/rig.h"
#include "edit/selection.h"
#include "marks.h"

static bool link_start(workbench *w)
{
    return workbench_check(w, w->editor->selection->len > 0, &(epi_error){"Select the decor to link first"});
}

static bool pick_link(const workbench *w, edit_hit *hit)
{
    return edit_pick(w->editor, workbench_ray(w), EDIT_SKIP_INSTANCES | EDIT_SKIP_COPIES | EDIT_SKIP_SELECTED, hit);
}

static void link_release(workbench *w, bool keep)
{
    edit_hit hit;
    epi_error error;
    if (!keep || !pick_link(w, &hit))
        return;
    g_auto(edit_target) target = edit_find_target(w->editor, hit.item.node, w->pointer.control);
    if (!workbench_check(w, edit_link(w->editor, hit.item.node, w->pointer.control, &error), &error))
        return;
    workbench_take_tool(w, w->resting_tool);
    workbench_say(w, "Linked to %s%s", target.bodies->len > 0 ? "the nearest body of " : "",
                  edit_name(w->editor, target.node));
}

static void link_draw(workbench *w, sketch *s)
{
    const editor *e = w->editor;
    edit_hit hit;
    if (!w->pointer.inside || !pick_link(w, &hit))
        return;
    g_auto(edit_target) target = edit_find_target(e, hit.item.node, w->pointer.control);
    if (edit_is_carried(e, EDIT_NODE(target.node))) {
        mark_node(w, s, target.node, COLOR_REFUSED);
        mark_pointer(w, s, COLOR_REFUSED, "%s already goes with the selection", edit_name(e, target.node));
        return;
    }
    for (guint i = 0; i < target.bodies->len; i++)
        mark_node(w, s, epi_level_body_at(e->level, g_array_index(target.bodies, uint32_t, i))->node, COLOR_TARGET);
    if (target.bodies->len == 0)
        mark_node(w, s, target.node, COLOR_TARGET);
    mark_rides(w, s, &target);
    g_autoptr(GArray) rides = edit_list_rides(e, &target, 2);
    if (target.bodies->len > 0 && rides->len == 1)
        mark_pointer(w, s, COLOR_CHOSEN, "%s, where %s is nearest", edit_name(e, target.node),
                     edit_name(e, g_array_index(rides, edit_ride, 0).body));
    else
        mark_pointer(w, s, COLOR_CHOSEN, "%s%s", target.bodies->len > 0 ? "Nearest body of " : "",
                     edit_name(e, target.node));
}

const tool link_tool = {
    .hint = "Click what the selection should ride. On a jointed object, hold Ctrl for that one body",
    .start = link_start,
    .release = link_release,
    .draw = link_draw,
};

static bool join_start(workbench *w)
{
    return workbench_check(w, w->editor->selection->len > 0, &(epi_error){"Select the meshes to join first"});
}

static void join_release(workbench *w, bool keep)
{
    edit_hit hit;
    epi_error error;
    if (!keep || !edit_pick(w->editor, workbench_ray(w), EDIT_SURFACES, &hit) ||
        !workbench_check(w, edit_join(w->editor, hit.item.node, &error), &error))
        return;
    workbench_take_tool(w, w->resting_tool);
    workbench_say(w, "Joined %u to %s with springs", w->editor->selection->len, edit_name(w->editor, hit.item.node));
}

static void join_draw(workbench *w, sketch *s)
{
    edit_hit hit;
    if (!w->pointer.inside || !edit_pick(w->editor, workbench_ray(w), EDIT_SURFACES, &hit))
        return;
    mark_node(w, s, hit.item.node, COLOR_TARGET);
    mark_pointer(w, s, COLOR_TARGET, "Join to %s", edit_name(w->editor, hit.item.node));
}

const tool join_tool = {
    .hint = "Click the body that holds the selection, such as a trunk. The rest hang from it on springs",
    .start = join_start,
    .release = join_release,
    .draw = join_draw,
};
