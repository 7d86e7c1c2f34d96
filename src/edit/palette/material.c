// A material is replaced and not altered, since altering one makes a document decode all its meshes again.
#include "edit/palette/material.h"

#include "gltf/change.h"
#include "gltf/json.h"

#define PBR "pbrMetallicRoughness"

static const json_t *primitives_of(const editor *e, uint32_t mesh)
{
    return json_object_get(epi_document_item(e->document, EPI_LIST_MESHES, mesh), "primitives");
}

static uint32_t material_at(const json_t *primitives, size_t index)
{
    return epi_json_whole(json_object_get(json_array_get(primitives, index), "material"));
}

GArray *edit_list_materials(const editor *e, uint32_t mesh)
{
    GArray *materials = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const json_t *primitives = primitives_of(e, mesh);
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const uint32_t material = material_at(primitives, i);
        if (material != EPI_NONE && g_hash_table_add(seen, GUINT_TO_POINTER(material)))
            g_array_append_val(materials, material);
    }
    return materials;
}

static float number_or(const json_t *value, float otherwise)
{
    return json_is_number(value) ? (float)clamp(json_number_value(value), 0, 1) : otherwise;
}

// An older extension holds the colour under another name.
static json_t *color_holder(const json_t *material, const char **member)
{
    json_t *older = epi_json_extension(material, "KHR_materials_pbrSpecularGlossiness");
    *member = older ? "diffuseFactor" : "baseColorFactor";
    return older ? older : json_object_get(material, PBR);
}

static float color_channel(const json_t *material, size_t channel)
{
    const char *member;
    const json_t *holder = color_holder(material, &member);
    return number_or(json_array_get(json_object_get(holder, member), channel), 1);
}

edit_material edit_read_material(const editor *e, uint32_t material)
{
    const json_t *item = epi_document_item(e->document, EPI_LIST_MATERIALS, material);
    const json_t *mode = json_object_get(item, "alphaMode");
    const char *name = json_string_value(json_object_get(item, "name"));
    edit_material read = {name && *name ? name : "Unnamed",
                          {color_channel(item, 0), color_channel(item, 1), color_channel(item, 2)},
                          number_or(json_object_get(json_object_get(item, PBR), "roughnessFactor"), 1),
                          .double_sided = json_is_true(json_object_get(item, "doubleSided"))};
    if (epi_json_is(mode, "MASK"))
        read.cutoff = number_or(json_object_get(item, "alphaCutoff"), 0.5f);
    else if (epi_json_is(mode, "BLEND"))
        read.cutoff = color_channel(item, 3) / 2;
    return read;
}

static json_t *changed_material(const editor *e, uint32_t material, const edit_material *wanted)
{
    json_t *item = json_deep_copy(epi_document_item(e->document, EPI_LIST_MATERIALS, material));
    json_object_set_new(epi_json_open(item, PBR), "roughnessFactor", epi_json_float(wanted->roughness));
    const float color[4] = {wanted->color[0], wanted->color[1], wanted->color[2], color_channel(item, 3)};
    const char *member;
    json_t *holder = color_holder(item, &member);
    json_object_set_new(holder, member, epi_json_floats(color, 4));
    json_object_set_new(item, "doubleSided", json_boolean(wanted->double_sided));
    if (wanted->cutoff != edit_read_material(e, material).cutoff) {
        json_object_set_new(item, "alphaMode", json_string(wanted->cutoff > 0 ? "MASK" : "OPAQUE"));
        json_object_del(item, "alphaCutoff");
        if (wanted->cutoff > 0)
            json_object_set_new(item, "alphaCutoff", epi_json_float(wanted->cutoff));
    }
    return item;
}

bool edit_set_material(editor *e, uint32_t material, const edit_material *wanted, epi_error *error)
{
    const float numbers[] = {wanted->color[0], wanted->color[1], wanted->color[2], wanted->roughness, wanted->cutoff};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!(numbers[i] >= 0 && numbers[i] <= 1))
            return EPI_FAIL(error, "%g is outside what a material can have; use 0 to 1", numbers[i]);
    edit_begin(e, "Material");
    const uint32_t changed =
        epi_document_append(e->document, EPI_LIST_MATERIALS, changed_material(e, material, wanted));
    for (uint32_t mesh = 0; mesh < epi_document_count(e->document, EPI_LIST_MESHES); mesh++) {
        for (size_t i = 0; i < json_array_size(primitives_of(e, mesh)); i++) {
            if (material_at(primitives_of(e, mesh), i) != material)
                continue;
            json_t *primitives = json_object_get(epi_document_edit(e->document, EPI_LIST_MESHES, mesh), "primitives");
            json_object_set_new(json_array_get(primitives, i), "material", json_integer(changed));
        }
    }
    return edit_finish(e, true, error);
}
