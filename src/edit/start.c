// Finding and placing the start point.
#include "edit/start.h"

#include "author/tree.h"
#include "edit/selection.h"
#include "level/keys.h"

uint32_t edit_find_start(const editor *e)
{
    const epi_level_node *node;
    for (uint32_t i = 0; (node = epi_level_node_at(e->level, i)); i++)
        if (node->used && g_ascii_strcasecmp(node->name, "Start") == 0)
            return i;
    return EPI_NONE;
}

bool edit_set_start(editor *e, vec point, uint32_t surface, float yaw, epi_error *error)
{
    const epi_trs trs = {{point.x, point.y, point.z}, {0, sinf(yaw / 2), 0, cosf(yaw / 2)}, {1, 1, 1}};
    const epi_transform world = epi_transform_of_trs(&trs);
    uint32_t node = edit_find_start(e);
    edit_begin(e, "Start Point");
    if (node == EPI_NONE) {
        node = epi_document_add_node(e->document, EPI_NONE, "Start");
        epi_document_set_choice(e->document, node, EPI_KEY_ATTACH, "parent");
    }
    edit_select_node(e, node);
    const bool ok = epi_document_reparent(e->document, node, edit_carrier_of(e, surface), error) &&
                    epi_document_set_world(e->document, node, &world, error);
    return edit_finish(e, ok, error);
}
