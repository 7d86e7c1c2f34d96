// Nodes with epi_cover and epi_keep_out.
#include "edit/ground/cover.h"

#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/selection.h"
#include "level/keep_out.h"
#include "level/keys.h"

static void set_range(editor *e, uint32_t node, epi_key key, float low, float high)
{
    epi_document_set_vector(e->document, node, key, (const float[]){low, high, 0});
}

static uint32_t add_rule(editor *e, const edit_species *species, float density, uint32_t body_node, epi_error *error)
{
    const edit_brush *brush = &species->brush;
    const epi_scatter_settings *scatter = &brush->scatter;
    const vec origin = vec_of(epi_document_world(e->document, body_node).position);
    const uint32_t node = edit_add_node_at(e, body_node, species->model->name, origin, error);
    const epi_transform world = edit_model_at(species->model, origin, 1);
    if (node == EPI_NONE || !epi_document_set_world(e->document, node, &world, error))
        return EPI_NONE;
    edit_use_mesh(e, node, species->model, brush);
    epi_document_set_key(e->document, node, EPI_KEY_DIVIDE, NULL);
    epi_document_set_number(e->document, node, EPI_KEY_COVER, density);
    epi_document_set_number(e->document, node, EPI_KEY_ALIGN, scatter->align);
    set_range(e, node, EPI_KEY_SCALE, brush->scale * (1 - brush->variation), brush->scale * (1 + brush->variation));
    set_range(e, node, EPI_KEY_SLOPE, scatter->min_slope, scatter->max_slope);
    if (isfinite(scatter->min_height) || isfinite(scatter->max_height))
        set_range(e, node, EPI_KEY_HEIGHT, fmaxf(scatter->min_height, -1e4f), fminf(scatter->max_height, 1e4f));
    float tint[3];
    for (int i = 0; i < 3; i++)
        tint[i] = (float)(scatter->tints[0][i] + scatter->tints[1][i]) / 510;
    if (tint[0] + tint[1] + tint[2] < 3)
        epi_document_set_vector(e->document, node, EPI_KEY_TINT, tint);
    return node;
}

bool edit_add_cover(editor *e, const GArray *mix, uint32_t surface, epi_error *error)
{
    const uint32_t body_node = edit_carrier_of(e, surface);
    if (edit_body(e, body_node) == EPI_NONE)
        return EPI_FAIL(error, "Cover grows only on a body; select \"%s\", and press Make Ground",
                        edit_name(e, surface));
    edit_begin(e, "Grow Cover");
    edit_select_none(e);
    uint32_t node = 0;
    for (guint i = 0; node != EPI_NONE && i < mix->len; i++) {
        node = add_rule(e, &g_array_index(mix, edit_species, i), edit_density_of(mix, i), body_node, error);
        edit_select(e, &EDIT_NODE(node), 1, EDIT_ADD);
    }
    return edit_finish(e, node != EPI_NONE, error);
}

GArray *edit_list_covers(const editor *e, uint32_t body_node)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, body_node);
    GArray *covers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (epi_level_subjects(e->level, node) & EPI_ON_COVER &&
            epi_level_node_at(e->level, node)->body == edit_body(e, body_node))
            g_array_append_val(covers, node);
    }
    return covers;
}

uint32_t edit_selected_keep_out(const editor *e, bool is_area)
{
    const uint32_t node = e->selection->len == 1 ? g_array_index(e->selection, edit_item, 0).node : EPI_NONE;
    epi_key_value shape;
    return node != EPI_NONE && epi_document_key(e->document, node, EPI_KEY_KEEP_OUT, &shape, NULL) && shape.given &&
                   shape.number == is_area
               ? node
               : EPI_NONE;
}

bool edit_add_keep_out_point(editor *e, bool is_area, float width, vec point, uint32_t surface, epi_error *error)
{
    uint32_t shape = edit_selected_keep_out(e, is_area);
    g_autoptr(GArray) points = shape == EPI_NONE ? NULL : epi_document_children(e->document, shape);
    if (is_area && points && points->len >= EPI_MAX_AREA_CORNERS)
        return EPI_FAIL(error, "An area can have %d corners; start another", EPI_MAX_AREA_CORNERS);
    edit_begin(e, is_area ? "Draw Area" : "Draw Path");
    if (shape == EPI_NONE) {
        if ((shape = edit_add_node_at(e, edit_carrier_of(e, surface), is_area ? "Area" : "Path", point, error)) ==
            EPI_NONE)
            return edit_finish(e, false, error);
        epi_document_set_number(e->document, shape, EPI_KEY_KEEP_OUT, is_area);
        if (!is_area)
            epi_document_set_number(e->document, shape, EPI_KEY_WIDTH, width);
        edit_select_node(e, shape);
    }
    const uint32_t added = edit_add_node_at(e, shape, "Point", point, error);
    if (added != EPI_NONE) // as a marker, it can be clicked and dragged
        epi_document_set_choice(e->document, added, EPI_KEY_ATTACH, "parent");
    return edit_finish(e, added != EPI_NONE, error);
}
