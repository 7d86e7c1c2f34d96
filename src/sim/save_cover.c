// Writes the wreck's cover. Each body that has some gets a soil: a node in the frame that the rule was first judged in.
// Beneath it are a twin of the cover's node with its marks, and the surfaces that it grew on if the body's are others.
#include "author/tree.h"
#include "gltf/nodes.h"
#include "level/cover.h"
#include "sim/wreck.h"

// Saved bytes of a piece that has no places: a header and a checksum.
#define BARE_BYTES 18

static const epi_level_cover *source_of(const epi_level *level, uint32_t node)
{
    const epi_level_cover *cover = epi_level_cover_at(level, 0);
    while (cover->node != node)
        cover++;
    return cover;
}

static void add_surfaces(epi_document *document, uint32_t soil, const epi_level_cover *source)
{
    for (const epi_cover_surface *at = source->surfaces; at < source->surfaces + source->surface_count; at++) {
        const uint32_t node = epi_document_add_node(document, soil, "Former surface");
        epi_document_set_mesh(document, node, at->mesh_index);
        epi_document_set_number(document, node, EPI_KEY_IGNORE, 1);
        epi_document_set_visible(document, node, false);
        epi_document_set_local(document, node, &at->transform);
    }
}

static void add_plant(sim_wreck *wreck, uint32_t soil, const epi_level_cover *source, const char *state)
{
    epi_document *document = wreck->document;
    const epi_cover_desc *desc = &source->desc;
    const uint32_t node = sim_wreck_add_twin(wreck, source->node, source->model->mesh, soil);
    epi_transform stance = EPI_TRANSFORM_IDENTITY;
    memcpy(stance.basis, desc->stance, sizeof stance.basis);
    epi_trs unsheared;
    float unused[4];
    if (!epi_transform_to_trs(&stance, &unsheared))
        epi_transform_split(&stance, &unsheared, unused);
    epi_document_set_trs(document, node, &unsheared);
    if (source->nearest)
        epi_document_set_choice(document, node, EPI_KEY_ATTACH, "parent");
    epi_document_set_number(document, node, EPI_KEY_SEED, desc->seed);
    if (desc->height[1] < 1e20f)
        epi_document_set_vector(document, node, EPI_KEY_HEIGHT, (float[]){desc->height[0], desc->height[1], 0});
    epi_document_set_key(document, node, EPI_KEY_COVER_STATE, &(epi_key_value){.given = true, .name = state});
}

static bool write_cover(sim_wreck *wreck, epi_cover cover)
{
    const sim *s = wreck->s;
    epi_cover_desc desc;
    epi_read_cover(s->world, cover, &desc, sizeof desc);
    const epi_level_cover *source = source_of(s->level, EPI_USER_NODE(desc.user));
    const sim_body *body = sim_find(s, sim_id_of(s, desc.body));
    size_t size = 0;
    if (epi_save_cover(s->world, cover, true, NULL, 0, &size) != EPI_OK)
        return EPI_FAIL(wreck->error,
                        "cannot save the cover \"%.80s\" of \"%.80s\": over %d of its plants would have to be listed; "
                        "divide the ground into smaller bodies",
                        epi_level_node_at(s->level, source->node)->name, body->name, EPI_MAX_PLANTS);
    if (size == BARE_BYTES && body->id != source->body)
        return true;
    g_autofree guchar *bytes = g_malloc(size);
    epi_save_cover(s->world, cover, true, bytes, size, &size);
    g_autofree char *state = g_base64_encode(bytes, size);

    const epi_pose pose = sim_body_pose(body);
    const epi_transform outer = epi_transform_of_pose(&pose), inner = epi_transform_of_pose(&desc.pose);
    const epi_transform world = epi_transform_multiply(&outer, &inner);
    const uint32_t soil = epi_document_add_node(wreck->document, wreck->nodes[body->id], "Soil");
    epi_document_set_vector(wreck->document, soil, EPI_KEY_SOIL, source->desc.up);
    if (!epi_document_set_world(wreck->document, soil, &world, wreck->error))
        return false;
    if (source->has_own_surfaces || body->id != source->body || body->solid.owns_points)
        add_surfaces(wreck->document, soil, source);
    add_plant(wreck, soil, source, state);
    return true;
}

// Whether someone has since put a rider or a body beneath a soil.
static bool carries_more(const epi_level *level, uint32_t soil)
{
    g_autoptr(GArray) nodes = epi_document_subtree(epi_level_document(level), soil);
    bool carries = false;
    for (guint i = 0; i < nodes->len; i++) {
        const epi_level_node *node = epi_level_node_at(level, g_array_index(nodes, uint32_t, i));
        carries = carries || (node && node->used &&
                              (node->rider != EPI_NONE || node->body != epi_level_node_at(level, soil)->body));
    }
    return carries;
}

bool sim_wreck_cover(sim_wreck *wreck)
{
    const sim *s = wreck->s;
    g_autoptr(GArray) covers = epi_stage_list_covers(s->stage);
    for (guint i = 0; i < covers->len; i++) {
        if (!write_cover(wreck, g_array_index(covers, epi_cover, i)))
            return false;
    }
    const epi_level_cover *source;
    for (uint32_t i = 0; (source = epi_level_cover_at(s->level, i)); i++) {
        if (s->bodies->pdata[source->body] && !sim_find(s, source->body)) // a piece that has yet to appear
            continue;
        sim_wreck_retire(wreck, source->node);
        if (source->soil != EPI_NONE && !carries_more(s->level, source->soil))
            g_array_append_vals(wreck->doomed, &source->soil, 1);
    }
    return true;
}
