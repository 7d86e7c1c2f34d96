// Making a level reads every node, so a drag moves the world's bodies and decor itself, and puts them back before the
// stage is brought up to date.
#include "edit/drag.h"

#include "edit/pick.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "level/prefabs.h"

typedef struct carried {
    epi_decor decor;
    epi_transform world, on_body;
} carried;

struct edit_drag {
    editor *editor;
    GArray *items;
    epi_transform *starts;
    GArray *bodies; // of epi_move, as they were
    GArray *decor;  // of carried: what the bodies would leave behind, or once `bends`, all that rides no dragged decor
    bool bends;     // the change has been one that a body cannot follow
};

static void carry(edit_drag *drag, epi_decor decor)
{
    epi_decor_desc on_body;
    if (epi_read_decor(drag->editor->world, &decor, 1, EPI_SPACE_BODY, &on_body, sizeof on_body) == EPI_OK)
        g_array_append_vals(drag->decor,
                            &(carried){decor, edit_read_decor(drag->editor, decor).transform, on_body.transform}, 1);
}

static void carry_copies(edit_drag *drag, edit_item item)
{
    const editor *e = drag->editor;
    const epi_copy_group *group = edit_copy_group(e, item.node);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(epi_decor));
    for (uint32_t i = 0; group && i < (item.instance == EPI_NONE ? group->count : 1); i++)
        epi_stage_list_parts(e->stage, group->first + (item.instance == EPI_NONE ? i : item.instance), parts);
    for (guint i = 0; i < parts->len; i++)
        if (EPI_IS_NULL(edit_read_decor(e, g_array_index(parts, epi_decor, i)).parent))
            carry(drag, g_array_index(parts, epi_decor, i));
}

static bool is_copy(const editor *e, uint32_t node)
{
    return epi_level_subjects(e->level, node) & EPI_ON_COPY;
}

static void list_node(edit_drag *drag, uint32_t root, uint32_t node)
{
    const editor *e = drag->editor;
    const uint32_t body = edit_body(e, node);
    if (body != EPI_NONE && !drag->bends && !EPI_IS_NULL(epi_stage_body(e->stage, body)))
        g_array_append_vals(drag->bodies,
                            &(epi_move){epi_stage_body(e->stage, body), epi_level_body_at(e->level, body)->pose}, 1);
    const epi_level_rider *rider = edit_rider(e, node);
    if (is_copy(e, node))
        carry_copies(drag, EDIT_NODE(node));
    if (!rider)
        return;
    const epi_level_rider *ridden = epi_level_rider_at(e->level, rider->rider);
    const epi_level_body *under = drag->bends ? NULL : epi_level_body_at(e->level, rider->body);
    const bool follows = !rider->nearest && ((ridden && edit_is_within(e, ridden->node, root)) ||
                                             (under && edit_is_within(e, under->node, root)));
    for (uint32_t i = 0; !follows && i < rider->count; i++)
        carry(drag, epi_stage_decor(e->stage, epi_level_node_at(e->level, node)->rider, i));
}

static void list_carried(edit_drag *drag)
{
    g_array_set_size(drag->bodies, 0);
    g_array_set_size(drag->decor, 0);
    for (guint i = 0; i < drag->items->len; i++) {
        const edit_item item = g_array_index(drag->items, edit_item, i);
        g_autoptr(GArray) nodes =
            item.instance == EPI_NONE ? epi_document_subtree(drag->editor->document, item.node) : NULL;
        if (!nodes && is_copy(drag->editor, item.node))
            carry_copies(drag, item);
        else if (!nodes)
            carry(drag, edit_decor(drag->editor, item));
        for (guint k = 0; nodes && k < nodes->len; k++)
            list_node(drag, item.node, g_array_index(nodes, uint32_t, k));
    }
}

edit_drag *edit_begin_drag(editor *e, const char *label)
{
    edit_drag *drag = g_new(edit_drag, 1);
    *drag = (edit_drag){e, edit_selected_roots(e), .bodies = g_array_new(FALSE, FALSE, sizeof(epi_move)),
                        .decor = g_array_new(FALSE, FALSE, sizeof(carried))};
    drag->starts = g_new(epi_transform, drag->items->len);
    for (guint i = 0; i < drag->items->len; i++)
        drag->starts[i] = edit_world(e, g_array_index(drag->items, edit_item, i));
    list_carried(drag);
    edit_begin(e, label);
    return drag;
}

static void put_back(const edit_drag *drag)
{
    epi_teleport_bodies(drag->editor->world, (const epi_move *)drag->bodies->data, drag->bodies->len);
    for (guint i = 0; i < drag->decor->len; i++) {
        const carried *each = &g_array_index(drag->decor, carried, i);
        epi_move_decor(drag->editor->world, each->decor, &each->on_body, EPI_SPACE_BODY);
    }
}

static bool is_rigid(const epi_transform *change)
{
    const epi_pose pose = epi_transform_to_pose(change);
    const epi_transform rigid = epi_transform_of_pose(&pose);
    return epi_transform_near(&rigid, change);
}

static void show(edit_drag *drag, const epi_transform *change)
{
    if (drag->bodies->len > 0 && !is_rigid(change)) {
        put_back(drag);
        drag->bends = true;
        list_carried(drag);
    }
    g_autoptr(GArray) moves = g_array_copy(drag->bodies);
    for (guint i = 0; i < moves->len; i++) {
        epi_pose *pose = &g_array_index(moves, epi_move, i).pose;
        const epi_transform start = epi_transform_of_pose(pose), moved = epi_transform_multiply(change, &start);
        *pose = epi_transform_to_pose(&moved);
    }
    epi_teleport_bodies(drag->editor->world, (const epi_move *)moves->data, moves->len);
    for (guint i = 0; i < drag->decor->len; i++) {
        const carried *each = &g_array_index(drag->decor, carried, i);
        const epi_transform moved = epi_transform_multiply(change, &each->world);
        epi_move_decor(drag->editor->world, each->decor, &moved, EPI_SPACE_WORLD);
    }
}

bool edit_drag_to(edit_drag *drag, const epi_transform *change, epi_error *error)
{
    if (!edit_check_unlocked(drag->editor, error))
        return false;
    // Or the history would hold every instance once for each motion of the pointer.
    edit_rewind(drag->editor);
    for (guint i = 0; i < drag->items->len; i++) {
        epi_transform world = epi_transform_multiply(change, &drag->starts[i]);
        if (!edit_set_world(drag->editor, g_array_index(drag->items, edit_item, i), &world, error))
            return false;
    }
    show(drag, change);
    return true;
}

bool edit_end_drag(edit_drag *drag, bool keep, epi_error *error)
{
    put_back(drag);
    keep = edit_finish(drag->editor, keep, error);
    g_array_unref(drag->items);
    g_array_unref(drag->bodies);
    g_array_unref(drag->decor);
    g_free(drag->starts);
    g_free(drag);
    return keep;
}
