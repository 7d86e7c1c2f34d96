// An opened copy is a duplicate of its prefab, without the tint and phase that unpacking would work into it.
#include "edit/prefab/opening.h"

#include "author/import.h"
#include "author/prefab.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "gltf/json.h"
#include "level/keys.h"

uint32_t edit_opened_copy(const editor *e)
{
    for (uint32_t node = 0; node < epi_document_count(e->document, EPI_LIST_NODES); node++)
        if (edit_opened_name(e, node))
            return node;
    return EPI_NONE;
}

const char *edit_opened_name(const editor *e, uint32_t top)
{
    return json_string_value(json_object_get(edit_note(e, top, EDIT_OPENED), "prefab"));
}

static json_t *describe_copy(const editor *e, edit_item copy, uint32_t prefab)
{
    uint32_t count;
    const epi_instance *instances = epi_document_instances(e->document, copy.node, &count);
    epi_key_value key;
    epi_document_key(e->document, copy.node, EPI_KEY_TINT, &key, NULL);
    json_t *tint = json_array();
    for (int i = 0; i < 3; i++)
        json_array_append_new(tint, json_integer(count       ? instances[copy.instance].tint[i]
                                                 : key.given ? lroundf(255 * key.vector[i])
                                                             : 255));
    return json_pack("{ss ss so sb}", "prefab", edit_name(e, prefab), "name", edit_name(e, copy.node), "tint", tint,
                     "instance", count > 0);
}

bool edit_open_prefab(editor *e, epi_error *error)
{
    if (edit_opened_copy(e) != EPI_NONE)
        return EPI_FAIL(error, "\"%s\" is being edited; apply or discard that first",
                        edit_opened_name(e, edit_opened_copy(e)));
    edit_item copy = EDIT_NODE(EPI_NONE);
    for (guint i = e->selection->len; i-- > 0;)
        copy = epi_level_subjects(e->level, g_array_index(e->selection, edit_item, i).node) & EPI_ON_COPY
                   ? g_array_index(e->selection, edit_item, i)
                   : copy;
    const uint32_t prefab = copy.node == EPI_NONE ? EPI_NONE : edit_find_prefab(e, edit_copied(e, copy.node));
    if (prefab == EPI_NONE)
        return EPI_FAIL(error, "Select a copy of a prefab to edit");
    if (copy.instance == EPI_NONE && epi_document_is_instanced(e->document, copy.node))
        copy.instance = 0;
    const epi_transform world = edit_world(e, copy);

    edit_begin(e, "Edit Prefab");
    const uint32_t top = epi_document_duplicate(e->document, prefab);
    epi_document_set_key(e->document, top, EPI_KEY_PREFAB, NULL);
    epi_document_set_visible(e->document, top, true);
    edit_set_note(e, top, EDIT_OPENED, describe_copy(e, copy, prefab));
    const bool ok = epi_document_reparent(e->document, top, epi_document_link_parent(e->document, copy.node), error) &&
                    epi_document_set_world(e->document, top, &world, error);
    g_autoptr(GArray) indices = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)), &copy.instance, 1);
    if (copy.instance == EPI_NONE)
        epi_document_delete(e->document, copy.node);
    else
        edit_erase_instances(e, copy.node, indices);
    edit_show_only(e, top);
    edit_select_node(e, top);
    return edit_finish(e, ok, error);
}

// Back into its set, if that is still there.
static bool restore_copy(editor *e, const json_t *about, uint32_t parent, const epi_transform *world, epi_error *error)
{
    const char *prefab = json_string_value(json_object_get(about, "prefab")),
               *name = json_string_value(json_object_get(about, "name"));
    epi_instance instance = EPI_INSTANCE_DEFAULTS;
    for (size_t i = 0; i < 3; i++)
        instance.tint[i] = (uint8_t)MIN(epi_json_whole(json_array_get(json_object_get(about, "tint"), i)), 255);
    g_autoptr(GArray) siblings = epi_document_children(e->document, parent);
    for (guint i = 0; json_is_true(json_object_get(about, "instance")) && i < siblings->len; i++) {
        edit_item item = {.node = g_array_index(siblings, uint32_t, i)};
        if (epi_document_instances(e->document, item.node, &item.instance) && edit_is_copy_of(e, item.node, prefab) &&
            g_strcmp0(edit_name(e, item.node), name) == 0) {
            epi_document_add_instances(e->document, item.node, &instance, 1);
            edit_select(e, &item, 1, EDIT_REPLACE);
            return edit_set_world(e, item, world, error);
        }
    }
    const uint32_t node = edit_add_node_at(e, parent, name ? name : prefab, (vec){0}, error);
    if (node == EPI_NONE)
        return false;
    epi_document_set_tint(e->document, node, instance.tint);
    edit_select_node(e, node);
    return epi_document_set_world(e->document, node, world, error) &&
           epi_document_set_copy(e->document, node, edit_find_prefab(e, prefab), error);
}

bool edit_close_prefab(editor *e, bool apply, epi_error *error)
{
    const uint32_t top = edit_opened_copy(e);
    if (top == EPI_NONE)
        return EPI_FAIL(error, "No prefab is being edited");
    if (apply && !edit_check_prefab_contents(e, top, error))
        return false;
    json_auto_t *about = json_deep_copy(edit_note(e, top, EDIT_OPENED));
    const uint32_t prefab = edit_find_prefab(e, edit_opened_name(e, top)),
                   parent = epi_document_link_parent(e->document, top);
    const epi_transform world = epi_document_world(e->document, top);
    edit_begin(e, apply ? "Apply to All Copies" : "Discard Prefab Changes");
    edit_set_note(e, top, EDIT_OPENED, NULL);
    edit_show_only(e, EPI_NONE);
    if (prefab == EPI_NONE) // it has been removed, so these stay ordinary nodes
        return edit_finish(e, true, error);
    if (!apply)
        epi_document_delete(e->document, top);
    const bool ok =
        (!apply || edit_replace_prefab(e, prefab, top, error)) && restore_copy(e, about, parent, &world, error);
    return edit_finish(e, ok, error);
}
