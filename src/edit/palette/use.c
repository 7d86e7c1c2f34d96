// Placing models, and finding and replacing their uses.
#include "edit/palette/use.h"

#include "author/import.h"
#include "author/prefab.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/parts.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "gltf/art.h"
#include "level/keys.h"

bool edit_is_use(const editor *e, uint32_t node, const edit_model *model)
{
    const char *from = json_string_value(edit_note(e, node, EDIT_PLACED_FROM));
    if (edit_is_copy_of(e, node, model->prefab))
        return true;
    return (from ? g_strcmp0(from, model->checksum) == 0 : edit_mesh_of(e, node) == model->index) &&
           !edit_copied(e, node);
}

static GArray *list_uses(const editor *e, const edit_model *model, bool in_own_prefab)
{
    const uint32_t prefab = edit_find_prefab(e, model->prefab);
    GArray *nodes = epi_document_subtree(e->document, EPI_NONE);
    guint kept = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (edit_is_use(e, node, model) && (prefab != EPI_NONE && edit_is_within(e, node, prefab)) == in_own_prefab)
            g_array_index(nodes, uint32_t, kept++) = node;
    }
    return g_array_set_size(nodes, kept);
}

GArray *edit_list_uses(const editor *e, const edit_model *model)
{
    return list_uses(e, model, false);
}

GArray *edit_list_patterns(const editor *e, const edit_model *model)
{
    return list_uses(e, model, true);
}

bool edit_can_be_copy(const editor *e, uint32_t node)
{
    const epi_level_node *known = epi_level_node_at(e->level, node);
    if (!known || !known->used || epi_level_subjects(e->level, node) & (EPI_ON_BODY | EPI_ON_SURFACE | EPI_ON_COVER))
        return false;
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    for (guint i = 1; !edit_copied(e, node) && i < nodes->len; i++)
        if (!edit_note(e, g_array_index(nodes, uint32_t, i), EDIT_PART))
            return false;
    return true;
}

// --- New uses ---

void edit_copy_looks(epi_document *document, uint32_t node, const epi_document *other, uint32_t from)
{
    static const epi_key keys[] = {EPI_KEY_ANCHOR,        EPI_KEY_REACH,  EPI_KEY_ORPHAN, EPI_KEY_LOD,
                                   EPI_KEY_VERTEX_COLORS, EPI_KEY_DIVIDE, EPI_KEY_TINT};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        epi_key_value value;
        if (epi_document_key(other, from, keys[i], &value, NULL) && value.given)
            epi_document_set_key(document, node, keys[i], &value);
    }
}

void edit_use_brush(editor *e, uint32_t node, const edit_brush *brush)
{
    epi_key_value sway = {.given = brush->sway > 0, .number = brush->sway};
    epi_key_value distance = {.given = isfinite(brush->view_distance), .number = brush->view_distance};
    epi_document_set_key(e->document, node, EPI_KEY_SWAY, &sway);
    epi_document_set_key(e->document, node, EPI_KEY_VIEW_DISTANCE, &distance);
}

void edit_show_model(editor *e, uint32_t node, const edit_model *model)
{
    epi_document_set_mesh(e->document, node, model->index);
    if (!epi_document_share_lods(e->document, node, model->node))
        edit_set_note(e, node, "MSFT_screencoverage", NULL);
}

void edit_use_mesh(editor *e, uint32_t node, const edit_model *model, const edit_brush *brush)
{
    edit_show_model(e, node, model);
    edit_copy_looks(e->document, node, e->document, model->node);
    edit_use_brush(e, node, brush);
}

static bool make_copy(editor *e, uint32_t node, const edit_model *model, epi_error *error)
{
    const uint32_t prefab = edit_find_prefab(e, model->prefab);
    if (prefab == EPI_NONE)
        return EPI_FAIL(error, "The level has no prefab \"%s\"; remove \"%s\" from the palette", model->prefab,
                        model->name);
    epi_document_set_key(e->document, node, EPI_KEY_SWAY, NULL);
    epi_document_set_key(e->document, node, EPI_KEY_VIEW_DISTANCE, NULL);
    return epi_document_set_copy(e->document, node, prefab, error);
}

bool edit_use_model(editor *e, uint32_t node, const edit_model *model, const edit_brush *brush, epi_error *error)
{
    if (!model->prefab)
        edit_use_mesh(e, node, model, brush);
    return !model->prefab || make_copy(e, node, model, error);
}

epi_transform edit_model_at(const edit_model *model, vec point, float scale)
{
    epi_transform frame = {{point.x, point.y, point.z}, {scale, 0, 0, 0, scale, 0, 0, 0, scale}};
    return epi_transform_multiply(&frame, &model->stance);
}

bool edit_place(editor *e, const edit_model *model, vec point, uint32_t surface, epi_error *error)
{
    edit_begin(e, "Place");
    const uint32_t node = edit_add_node_at(e, edit_carrier_of(e, surface), model->name, point, error);
    const epi_transform world = edit_model_at(model, point, model->brush.scale);
    bool ok = node != EPI_NONE && epi_document_set_world(e->document, node, &world, error);
    if (ok && model->parts != EPI_NONE && !model->prefab) {
        ok = edit_add_parts(e, node, model, error);
    } else if (ok) {
        ok = edit_use_model(e, node, model, &model->brush, error);
        if (memcmp(model->brush.scatter.tints[1], (const uint8_t[]){255, 255, 255}, 3) != 0)
            epi_document_set_tint(e->document, node, model->brush.scatter.tints[1]);
    }
    if (ok)
        edit_select_node(e, node);
    return edit_finish(e, ok, error);
}

// --- Changing uses ---

// What was hung on the node stays where it is.
static bool restand_node(editor *e, uint32_t node, const epi_transform *change, epi_error *error)
{
    g_autoptr(GArray) children = epi_document_children(e->document, node);
    const epi_transform before = epi_document_world(e->document, node), after = epi_transform_multiply(&before, change);
    bool ok = epi_document_set_world(e->document, node, &after, error);
    for (guint i = 0; ok && i < children->len; i++) {
        const uint32_t child = g_array_index(children, uint32_t, i);
        const epi_transform local = epi_document_local(e->document, child);
        const epi_transform world = epi_transform_multiply(&before, &local);
        ok = edit_note(e, child, EDIT_PART) || epi_document_set_world(e->document, child, &world, error);
    }
    return ok;
}

bool edit_restand(editor *e, const GArray *uses, const epi_transform *before, const epi_transform *after,
                  epi_error *error)
{
    epi_transform change;
    if (!epi_transform_relative(before, after, &change) || epi_transform_near(&change, &EPI_TRANSFORM_IDENTITY))
        return true;
    for (guint i = 0; i < uses->len; i++) {
        uint32_t node = g_array_index(uses, uint32_t, i), count;
        const epi_instance *instances = epi_document_instances(e->document, node, &count);
        if (!epi_document_is_instanced(e->document, node) && !restand_node(e, node, &change, error))
            return false;
        for (uint32_t k = 0; k < count; k++) {
            epi_instance instance = instances[k];
            const epi_transform old = epi_instance_transform(&instance), moved = epi_transform_multiply(&old, &change);
            epi_instance_place(&instance, &moved);
            epi_document_set_instance(e->document, node, k, &instance);
        }
    }
    return true;
}

bool edit_retarget(editor *e, const GArray *uses, const edit_model *model, bool as_copies, epi_error *error)
{
    bool ok = true;
    for (guint i = 0; ok && i < uses->len; i++) {
        const uint32_t node = g_array_index(uses, uint32_t, i);
        const bool had_parts = edit_note(e, node, EDIT_PLACED_FROM) != NULL;
        if (!epi_document_item(e->document, EPI_LIST_NODES, node)) // it was a part of an earlier one
            continue;
        const bool was_copy = edit_copied(e, node) != NULL,
                   is_copy = as_copies && model->prefab && edit_can_be_copy(e, node);
        if (was_copy && !as_copies)
            continue;
        json_auto_t *changes = had_parts ? edit_list_part_changes(e, node) : NULL;
        ok = !had_parts || edit_remove_parts(e, node, error);
        if (ok && is_copy) {
            ok = make_copy(e, node, model, error);
        } else if (ok && was_copy) {
            epi_document_set_key(e->document, node, EPI_KEY_COPY, NULL);
            edit_use_mesh(e, node, model, &model->brush);
        } else if (ok && had_parts && model->parts != EPI_NONE) {
            ok = edit_add_parts(e, node, model, error) && edit_repeat_part_changes(e, node, changes, error);
        } else if (ok) {
            epi_document_set_key(e->document, node, EPI_KEY_ANCHOR, NULL); // it was a point of the old mesh
            edit_show_model(e, node, model);
        }
    }
    edit_select_none(e);
    return ok;
}

bool edit_replace_everywhere(editor *e, const edit_model *model, const edit_model *with, epi_error *error)
{
    g_autoptr(GArray) uses = edit_list_uses(e, model);
    if (uses->len == 0)
        return EPI_FAIL(error, "\"%s\" is nowhere in the level", model->name);
    const epi_transform before = edit_model_at(model, (vec){0}, model->brush.scale);
    const epi_transform after = edit_model_at(with, (vec){0}, with->brush.scale);
    edit_begin(e, "Replace Everywhere");
    const bool ok = edit_restand(e, uses, &before, &after, error) && edit_retarget(e, uses, with, true, error) &&
                    edit_renew_prefabs(e, uses, error);
    return edit_finish(e, ok, error);
}
