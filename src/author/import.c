// Copies nodes, within a document or from another, with all that they need.
#include "author/import.h"

#include "author/merge.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "gltf/references.h"
#include "level/keys.h"
#include "level/level_data.h"
#include "mesh/detail/shells.h"

// Appends a copy of each listed node, which `numbering` already numbers in that order.
static void copy_nodes(epi_document *document, const epi_document *from, const GArray *nodes,
                       const epi_numbering *numbering)
{
    for (unsigned i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        json_t *item = json_deep_copy(epi_document_item(from, EPI_LIST_NODES, node));
        epi_slot slot = epi_slot_copy(epi_document_slot(from, EPI_LIST_NODES, node));
        if (slot.parent != EPI_NONE)
            slot.parent = numbering->of[EPI_LIST_NODES][slot.parent];
        epi_renumber(item, EPI_LIST_NODES, numbering);
        epi_document_append_slot(document, EPI_LIST_NODES, item, slot);
    }
}

static void number_nodes(const epi_document *document, const GArray *nodes, epi_numbering *numbering)
{
    for (unsigned i = 0; i < nodes->len; i++)
        numbering->of[EPI_LIST_NODES][g_array_index(nodes, uint32_t, i)] =
            epi_document_count(document, EPI_LIST_NODES) + i;
}

uint32_t epi_document_duplicate(epi_document *document, uint32_t node)
{
    uint32_t parent = epi_document_link_parent(document, node);
    uint32_t top = parent == epi_document_parent(document, node) ? node : epi_document_parent(document, node);
    g_autoptr(GArray) subtree = epi_document_subtree(document, top);
    g_auto(epi_numbering) numbering = epi_numbering_new(document);
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++)
        for (uint32_t i = 0; i < numbering.count[list]; i++)
            numbering.of[list][i] = i;
    number_nodes(document, subtree, &numbering);
    copy_nodes(document, document, subtree, &numbering);
    epi_document_hang(document, numbering.of[EPI_LIST_NODES][top], parent);
    return numbering.of[EPI_LIST_NODES][node];
}

// Each list refers only to those before it.
static const epi_list import_order[] = {
    EPI_LIST_REQUIRED,   EPI_LIST_BUFFERS,       EPI_LIST_VIEWS,       EPI_LIST_ACCESSORS,
    EPI_LIST_IMAGES,     EPI_LIST_SAMPLERS,      EPI_LIST_TEXTURES,    EPI_LIST_MATERIALS,
    EPI_LIST_MESHES,     EPI_LIST_CAMERAS,       EPI_LIST_LIGHTS,      EPI_LIST_SHAPES,
    EPI_LIST_FILTERS,    EPI_LIST_JOINTS,        EPI_LIST_OMI_SHAPES,  EPI_LIST_PHYSICS_MATERIALS,
    EPI_LIST_OMI_JOINTS, EPI_LIST_OMI_MATERIALS, EPI_LIST_OMI_FILTERS,
};

// What refers to lists that stay behind.
static void drop_foreign(json_t *item, epi_list list)
{
    if (list == EPI_LIST_MATERIALS)
        epi_json_drop_extension(item, "MSFT_lod");
    const json_t *primitives = list == EPI_LIST_MESHES ? json_object_get(item, "primitives") : NULL;
    for (size_t i = 0; i < json_array_size(primitives); i++)
        epi_json_drop_extension(json_array_get(primitives, i), "KHR_materials_variants");
}

// Turns the marks of `numbering` into indices of `document`, for all but nodes.
static void import_data(epi_document *document, const epi_document *other, epi_numbering *numbering)
{
    for (uint32_t i = 0; i < numbering->count[EPI_LIST_REQUIRED]; i++)
        numbering->of[EPI_LIST_REQUIRED][i] = 0;
    for (uint32_t i = 0; i < numbering->count[EPI_LIST_SKINS]; i++)
        numbering->of[EPI_LIST_SKINS][i] = EPI_NONE;
    for (size_t k = 0; k < G_N_ELEMENTS(import_order); k++) {
        epi_list list = import_order[k];
        for (uint32_t i = 0; i < numbering->count[list]; i++) {
            if (numbering->of[list][i] == EPI_NONE)
                continue;
            json_t *item = json_deep_copy(epi_document_item(other, list, i));
            drop_foreign(item, list);
            epi_renumber(item, list, numbering);
            GBytes *bytes = list == EPI_LIST_VIEWS ? NULL : epi_document_slot(other, list, i)->bytes;
            numbering->of[list][i] = epi_document_intern(document, list, item, bytes ? g_bytes_ref(bytes) : NULL);
        }
    }
}

static bool has_skin(const epi_document *document, uint32_t node)
{
    return json_object_get(epi_document_item(document, EPI_LIST_NODES, node), "skin") != NULL;
}

// A copy has no skin, so its own transform must put it where the skin did, and leave its children where they were.
static void place_unskinned(epi_document *document, const epi_level *other, uint32_t node, uint32_t copy)
{
    uint32_t parent = epi_document_link_parent(other->document, node);
    const epi_level_node *own = epi_level_node_at(other, node), *above = epi_level_node_at(other, parent);
    epi_transform local;
    if (own->used && (has_skin(other->document, node) || has_skin(other->document, parent)) &&
        epi_transform_relative(above ? &above->world : &EPI_TRANSFORM_IDENTITY, &own->world, &local))
        epi_document_set_local(document, copy, &local);
}

uint32_t epi_document_import(epi_document *document, epi_document *other, uint32_t parent, const char *name,
                             epi_error *error)
{
    g_autoptr(epi_level) checked = epi_document_level(other, error);
    if (!checked)
        return EPI_NONE;
    g_autoptr(GArray) roots = epi_document_children(other, EPI_NONE);
    g_auto(epi_numbering) numbering = epi_numbering_new(other);
    for (unsigned i = 0; i < roots->len; i++)
        epi_mark_used(other, &numbering, EPI_LIST_NODES, g_array_index(roots, uint32_t, i));
    import_data(document, other, &numbering);

    uint32_t holder = epi_document_add_node(document, parent, name);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < numbering.count[EPI_LIST_NODES]; i++)
        if (numbering.of[EPI_LIST_NODES][i] != EPI_NONE)
            g_array_append_val(nodes, i);
    number_nodes(document, nodes, &numbering);
    copy_nodes(document, other, nodes, &numbering);
    for (unsigned i = 0; i < roots->len; i++)
        epi_document_hang(document, numbering.of[EPI_LIST_NODES][g_array_index(roots, uint32_t, i)], holder);
    for (unsigned i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        place_unskinned(document, checked, node, numbering.of[EPI_LIST_NODES][node]);
    }
    return holder;
}

// Numbers all of the scene but the subtrees.
static void number_outsiders(const epi_document *document, const GArray *roots, uint32_t *numbers, uint32_t number)
{
    g_autofree bool *inside = g_new0(bool, epi_document_count(document, EPI_LIST_NODES) + 1);
    for (unsigned i = 0; i < roots->len; i++)
        inside[g_array_index(roots, uint32_t, i)] = true;
    g_autoptr(GArray) scene = epi_document_subtree(document, EPI_NONE);
    for (unsigned i = 0; i < scene->len; i++) {
        uint32_t node = g_array_index(scene, uint32_t, i), parent = epi_document_parent(document, node);
        inside[node] |= parent != EPI_NONE && inside[parent];
        if (!inside[node])
            numbers[node] = number;
    }
}

GArray *epi_document_import_nodes(epi_document *document, const epi_document *other, const GArray *roots,
                                  uint32_t parent)
{
    g_auto(epi_numbering) numbering = epi_numbering_new(other);
    uint32_t *numbers = numbering.of[EPI_LIST_NODES];
    number_outsiders(other, roots, numbers, 0); // as if they were marked, so that no joint leads into them
    for (unsigned i = 0; i < roots->len; i++)
        epi_mark_used(other, &numbering, EPI_LIST_NODES, g_array_index(roots, uint32_t, i));
    number_outsiders(other, roots, numbers, EPI_NONE);
    import_data(document, other, &numbering);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < numbering.count[EPI_LIST_NODES]; i++)
        if (numbers[i] != EPI_NONE)
            g_array_append_val(nodes, i);
    number_nodes(document, nodes, &numbering);
    copy_nodes(document, other, nodes, &numbering);
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (unsigned i = 0; i < roots->len; i++) {
        g_array_append_val(copies, numbers[g_array_index(roots, uint32_t, i)]);
        epi_document_hang(document, g_array_index(copies, uint32_t, i), parent);
    }
    return copies;
}

// EPI_NONE means failure.
static uint32_t import_merged(epi_document *document, const epi_level *level, uint32_t lod, const char *name,
                              epi_error *error)
{
    const epi_document *other = level->document;
    g_autoptr(epi_mesh) mesh = epi_merge_scene(level, lod);
    if (!mesh) {
        epi_set_error(error, "%s: its scene has no triangles, or too many for one mesh", other->name);
        return EPI_NONE;
    }
    g_auto(epi_numbering) numbering = epi_numbering_new(other);
    g_autofree uint32_t *sources = g_new(uint32_t, mesh->section_count);
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        sources[i] = epi_assets_find_material(other->assets, mesh->sections[i].material);
        epi_mark_used(other, &numbering, EPI_LIST_MATERIALS, sources[i]);
    }
    import_data(document, other, &numbering);
    epi_outcome outcome = {.error = error};
    epi_reader reader = epi_reader_of(document, &outcome);
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        const epi_paint *paint =
            sources[i] == EPI_NONE ? NULL : epi_asset_paint(&reader, numbering.of[EPI_LIST_MATERIALS][sources[i]]);
        mesh->sections[i].material = paint ? &paint->material : &epi_plain_material;
    }
    return epi_document_add_mesh(document, mesh, name);
}

uint32_t epi_document_import_mesh(epi_document *document, epi_document *other, const char *name, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(other, error);
    return level ? import_merged(document, level, 0, name, error) : EPI_NONE;
}

// The parts are one mesh now, so the one that asks for the most detail decides.
static void import_lod_key(epi_document *document, uint32_t node, const epi_level *level)
{
    epi_key_value most = {0}, own;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(level, i)); i++)
        if (rider->model && epi_document_key(level->document, rider->node, EPI_KEY_LOD, &own, NULL) &&
            own.number > most.number)
            most = own;
    if (most.given)
        epi_document_set_key(document, node, EPI_KEY_LOD, &most);
}

bool epi_document_import_lods(epi_document *document, uint32_t node, epi_document *other, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(other, error);
    if (!level)
        return false;
    // The part with the most levels says when they change.
    const epi_rider_data *lead = NULL;
    for (uint32_t i = 0, most = 1; i < level->info.rider_count; i++) {
        uint32_t count = epi_count_authored_levels(level, epi_level_rider_at(level, i));
        lead = count > most ? epi_rider_data_at(level, i) : lead;
        most = MAX(most, count);
    }
    if (!lead)
        import_lod_key(document, node, level);
    g_autoptr(epi_mesh) whole = lead ? epi_merge_scene(level, 0) : NULL;
    if (!whole)
        return true;
    const epi_level_model *model = lead->rider.model;
    affine place = affine_of_transform(&lead->world);
    epi_box box = epi_mesh_bounds(model->lods[0]);
    double ratio = clamp(epi_mesh_diagonal(whole) / 2 / vec_length(affine_extents(&place, box_half(&box))), 1, 100);
    uint32_t meshes[EPI_MAX_LODS - 1];
    float sizes[EPI_MAX_LODS - 1];
    for (uint32_t i = 0; i + 1 < model->lod_count; i++) {
        sizes[i] = model->lod_sizes[i] * (float)ratio;
        meshes[i] = import_merged(document, level, i + 1, NULL, error);
        if (meshes[i] == EPI_NONE)
            return false;
    }
    epi_document_set_lods(document, node, meshes, sizes, model->lod_count - 1);
    return true;
}
