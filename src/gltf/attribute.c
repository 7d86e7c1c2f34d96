// A rewritten attribute is a new accessor of floats.
#include "gltf/attribute.h"

#include "gltf/accessor.h"
#include "gltf/change.h"
#include "gltf/decode/assets.h"
#include "gltf/json.h"
#include "math/box.h"

static const json_t *primitive_at(const epi_document *document, uint32_t mesh, size_t index)
{
    return json_array_get(json_object_get(epi_document_item(document, EPI_LIST_MESHES, mesh), "primitives"), index);
}

bool epi_mesh_is_plain(const epi_document *document, uint32_t mesh)
{
    bool is_plain = !epi_mesh_is_quantized(document, mesh);
    for (size_t i = 0; primitive_at(document, mesh, i); i++)
        is_plain &= !epi_json_extension(primitive_at(document, mesh, i), EPI_DRACO);
    return is_plain;
}

uint32_t epi_count_color_sets(const epi_document *document, uint32_t mesh)
{
    const json_t *attributes = json_object_get(primitive_at(document, mesh, 0), "attributes");
    for (uint32_t count = 0;; count++) {
        g_autofree char *name = g_strdup_printf("COLOR_%u", count);
        if (!json_object_get(attributes, name))
            return count;
    }
}

static uint32_t add_values(epi_document *document, const float *values, uint32_t count, uint32_t components)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const size_t stride = components * sizeof *values;
    const json_int_t view = epi_document_add_view(document, g_bytes_new(values, stride * count), stride);
    json_t *accessor = json_pack("{sIsisIss}", "bufferView", view, "componentType", EPI_COMPONENT_FLOAT, "count",
                                 (json_int_t)count, "type", types[components - 1]);
    epi_box bounds = EMPTY_BOX;
    for (size_t i = 0; components == 3 && i < count; i++)
        box_add_point(&bounds, &values[3 * i]);
    if (components == 3)
        json_object_update_new(accessor, json_pack("{soso}", "min", epi_json_floats(bounds.min, 3), "max",
                                                   epi_json_floats(bounds.max, 3)));
    return epi_document_append(document, EPI_LIST_ACCESSORS, accessor);
}

bool epi_document_rewrite_attribute(epi_document *document, uint32_t mesh, const char *name, uint32_t components,
                                    epi_vertex_rewrite *rewrite, void *user, epi_error *error)
{
    epi_outcome outcome = {.error = error};
    const epi_reader whole = epi_reader_of(document, &outcome), at = epi_reader_at(&whole, EPI_LIST_MESHES, mesh);
    for (size_t i = 0; primitive_at(document, mesh, i); i++) {
        const json_t *attributes = json_object_get(primitive_at(document, mesh, i), "attributes");
        epi_accessor positions, old;
        if (!epi_open_attribute(&at, attributes, "POSITION", 3, 3, &positions) ||
            !epi_open_attribute(&at, attributes, name, 3, 4, &old))
            return false;
        if (positions.count == 0 || (old.count == 0 && g_str_equal(name, "NORMAL")))
            continue;
        g_autofree float *values = g_new(float, (size_t)positions.count *components);
        for (uint32_t k = 0; k < positions.count; k++) {
            float position[3] = {0}, value[4] = {1, 1, 1, 1};
            epi_accessor_floats(&positions, k, position);
            if (k < old.count)
                epi_accessor_floats(&old, k, value);
            rewrite(position, value, user);
            memcpy(values + (size_t)k * components, value, components * sizeof *value);
        }
        const uint32_t accessor = add_values(document, values, positions.count, components);
        json_t *primitives = json_object_get(epi_document_edit(document, EPI_LIST_MESHES, mesh), "primitives");
        json_object_set_new(json_object_get(json_array_get(primitives, i), "attributes"), name, json_integer(accessor));
    }
    return true;
}
