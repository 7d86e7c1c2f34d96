// A prefab's top node is always a group, so that what is in it can be split, merged and replaced.
#include "edit/prefab/make.h"

#include "author/prefab.h"
#include "author/stamp.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/parts.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "gltf/json.h"
#include "level/prefabs.h"

enum { MOST_UNPACKED = 1000 };

static bool mark_prefab(editor *e, uint32_t entry, uint32_t top, epi_error *error)
{
    if (!epi_document_make_prefab(e->document, top, error))
        return false;
    edit_describe_entry(e, entry, "prefab", epi_json_text(edit_name(e, top)));
    return edit_read_entry(e, entry) != NULL;
}

const edit_model *edit_adopt_prefab(editor *e, uint32_t prefab, epi_error *error)
{
    const uint32_t picture = edit_picture_of(e, prefab, error);
    const epi_mesh *mesh = picture == EPI_NONE ? NULL : epi_document_mesh(e->document, picture, error);
    if (!mesh)
        return NULL;
    const uint32_t entry = edit_add_entry(e, edit_name(e, prefab));
    const edit_brush brush = edit_suit_brush(mesh, &AFFINE_IDENTITY);
    epi_document_set_mesh(e->document, entry, picture);
    edit_describe_entry(e, entry, "prefab", epi_json_text(edit_name(e, prefab)));
    edit_describe_entry(e, entry, "picture", json_true());
    edit_describe_entry(e, entry, "brush", edit_write_brush(&brush));
    return edit_read_entry(e, entry);
}

bool edit_make_prefab_of_parts(editor *e, const edit_model *model, epi_error *error)
{
    const uint32_t top = epi_document_add_node(e->document, EPI_NONE, model->name);
    return mark_prefab(e, model->node, top, error) && edit_add_parts(e, top, model, error);
}

// --- From the selection ---

static bool can_be_prefab(const editor *e, const GArray *items, epi_error *error)
{
    if (items->len == 0)
        return EPI_FAIL(error, "Select what is to be a prefab first");
    for (guint i = 0; i < items->len; i++) {
        const edit_item item = g_array_index(items, edit_item, i);
        if (item.instance != EPI_NONE)
            return EPI_FAIL(error, "A single instance cannot go into a prefab; place the model singly");
        if (!edit_check_prefab_contents(e, item.node, error))
            return false;
    }
    return edit_check_unlocked(e, error);
}

bool edit_make_prefab(editor *e, epi_error *error)
{
    g_autoptr(GArray) items = edit_selected_roots(e);
    if (!can_be_prefab(e, items, error))
        return false;
    uint32_t parent = epi_document_link_parent(e->document, g_array_index(items, edit_item, 0).node);
    vec foot = edit_selection_pivot(e);
    for (guint i = 0; i < items->len; i++) {
        const edit_item item = g_array_index(items, edit_item, i);
        parent = edit_common_ancestor(e, parent, epi_document_link_parent(e->document, item.node));
        foot.y = fmin(foot.y, edit_pivot(e, item).y);
    }
    g_autofree char *name = g_strdup(edit_name(e, g_array_index(items, edit_item, 0).node));
    edit_begin(e, "Make Prefab");
    const uint32_t top = edit_add_node_at(e, EPI_NONE, name, foot, error);
    epi_document_rename(e->document, top, name);
    bool ok = true;
    for (guint i = 0; ok && i < items->len; i++)
        ok = epi_document_reparent(e->document, g_array_index(items, edit_item, i).node, top, error);
    ok = ok && epi_document_make_prefab(e->document, top, error);
    const uint32_t copy = ok ? edit_add_node_at(e, parent, name, foot, error) : EPI_NONE;
    const edit_model *model = copy != EPI_NONE && epi_document_set_copy(e->document, copy, top, error)
                                  ? edit_adopt_prefab(e, top, error)
                                  : NULL;
    if (model)
        edit_select_node(e, copy);
    if (!edit_finish(e, model != NULL, error))
        return false;
    e->chosen = model;
    return true;
}

// --- Fellable trees ---

static void rig_in_place(editor *e, uint32_t node)
{
    epi_document_make_fellable(e->document, node);
    epi_document_set_key(e->document, node, EPI_KEY_VIEW_DISTANCE, NULL);
    epi_document_set_key(e->document, node, EPI_KEY_DIVIDE, NULL);
}

// What was hung on it stays decor.
static void rig_alone(editor *e, uint32_t node)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    const bool is_group = edit_mesh_of(e, node) == EPI_NONE;
    rig_in_place(e, node);
    for (guint i = 1; !is_group && i < nodes->len; i++) {
        const epi_level_rider *rider = edit_rider(e, g_array_index(nodes, uint32_t, i));
        if (rider && rider->role == EPI_ROLE_DECOR)
            epi_document_set_key(e->document, rider->node, EPI_KEY_SURFACE, NULL);
    }
}

static bool make_fellable(editor *e, const edit_model *model, epi_error *error)
{
    if (model->prefab)
        return EPI_FAIL(error, "\"%s\" is a prefab already; change how it breaks with Edit Prefab", model->name);
    g_autoptr(GArray) uses = edit_list_uses(e, model);
    const uint32_t top = epi_document_add_node(e->document, EPI_NONE, model->name);
    const uint32_t trunk = epi_document_add_node(e->document, top, model->name);
    edit_use_mesh(e, trunk, model, &model->brush);
    rig_in_place(e, trunk);
    if (!mark_prefab(e, model->node, top, error))
        return false;
    // A copy carries nothing of its own, so a tree that does is rigged by itself.
    for (guint i = uses->len; i-- > 0;) {
        const uint32_t node = g_array_index(uses, uint32_t, i);
        if (edit_can_be_copy(e, node))
            continue;
        if (edit_rider(e, node) && edit_rider(e, node)->role == EPI_ROLE_DECOR &&
            !epi_document_is_instanced(e->document, node))
            rig_alone(e, node);
        g_array_remove_index_fast(uses, i);
    }
    return edit_retarget(e, uses, model, true, error);
}

bool edit_make_fellable(editor *e, const edit_model *model, epi_error *error)
{
    edit_begin(e, "Make Fellable");
    return edit_finish(e, make_fellable(e, model, error), error);
}

bool edit_make_selection_fellable(editor *e, epi_error *error)
{
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    bool ok = items->len > 0 || EPI_FAIL(error, "Select a tree, or choose one in the palette");
    edit_begin(e, "Make Fellable");
    for (guint i = 0; ok && i < items->len; i++) {
        const uint32_t node = g_array_index(items, edit_item, i).node;
        const edit_model *model = edit_model_of(e, node);
        if (model && (!model->prefab || edit_copied(e, node))) {
            if (!g_ptr_array_find(models, model, NULL))
                g_ptr_array_add(models, (void *)model);
        } else if (epi_document_is_instanced(e->document, node) || edit_copied(e, node)) {
            ok = EPI_FAIL(error, "\"%s\" is not in the palette; add it first (Shift+I)", edit_name(e, node));
        } else {
            rig_alone(e, node);
        }
    }
    for (guint i = 0; ok && i < models->len; i++)
        ok = make_fellable(e, models->pdata[i], error);
    return edit_finish(e, ok, error);
}

// --- Unpacking ---

static bool unpack_group(editor *e, const epi_copy_group *group, GArray *indices, GHashTable *used, epi_error *error)
{
    for (uint32_t i = 0, count = indices->len > 0 ? 0 : group->count; i < count; i++)
        g_array_append_val(indices, i);
    if (e->selection->len + indices->len > MOST_UNPACKED)
        return EPI_FAIL(error, "That is over %d copies, each of which would become bodies; select fewer",
                        MOST_UNPACKED);
    for (guint i = 0; i < indices->len; i++) {
        const uint32_t top = epi_document_unpack_copy(e->level, group->first + g_array_index(indices, uint32_t, i),
                                                      epi_document_link_parent(e->document, group->node), error);
        if (top == EPI_NONE)
            return false;
        edit_name_all_apart(e, used, top);
        edit_select(e, &EDIT_NODE(top), 1, EDIT_ADD);
    }
    if (group->instances)
        edit_erase_instances(e, group->node, indices);
    else
        epi_document_delete(e->document, group->node);
    return true;
}

bool edit_unpack(editor *e, epi_error *error)
{
    if (!edit_check_unlocked(e, error))
        return false;
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) used = edit_used_names(e);
    edit_begin(e, "Unpack");
    edit_select_none(e);
    bool ok = true;
    for (guint i = 0, run; ok && i < items->len; i += MAX(run, 1)) {
        const epi_copy_group *group = edit_copy_group(e, g_array_index(items, edit_item, i).node);
        run = edit_instance_run(items, i, indices);
        ok = !group || unpack_group(e, group, indices, used, error);
    }
    return edit_finish(e, ok && (e->selection->len > 0 || EPI_FAIL(error, "Select a copy of a prefab to unpack")),
                       error);
}
