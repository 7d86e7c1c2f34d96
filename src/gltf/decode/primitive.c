// Decodes the primitives of a glTF mesh to one indexed triangle mesh.
#include "gltf/accessor.h"
#include "gltf/decode/assets.h"
#include "gltf/decode/draco.h"
#include "gltf/limit.h"
#include "mesh/mesh.h"

#include <cglm/cglm.h>

typedef struct primitive {
    epi_reader reader;
    const json_t *json;
    const char *raw_colors, *raw_uvs; // attributes to read in place of the usual ones, or NULL
    uint32_t mode;
    const epi_paint *paint;
    epi_draco *draco;
    epi_accessor indices, positions, normals, uvs, colors; // each has a count of 0 if it is absent
    uint32_t triangle_count;
} primitive;

static void clear_primitive(primitive *cleared)
{
    epi_draco_free(cleared->draco);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(primitive, clear_primitive)

static bool open_compressed(primitive *from, const char *name, uint32_t id, epi_accessor *accessor)
{
    uint32_t component = 0, components = 0;
    const uint8_t *data = epi_draco_attribute(from->draco, id, &component, &components);
    if (!data || components != accessor->components)
        return EPI_REFUSE(&from->reader, "its Draco data does not hold %s as its accessor describes it", name);
    size_t size = epi_component_size(component) * components;
    *accessor = (epi_accessor){.count = epi_draco_vertex_count(from->draco),
                               .components = components,
                               .component = component,
                               .normalized = accessor->normalized,
                               .element_size = size,
                               .stride = size,
                               .data = data};
    return true;
}

static bool open_attribute(primitive *from, const char *name, uint32_t least, uint32_t most, epi_accessor *accessor)
{
    const epi_reader *reader = &from->reader;
    const json_t *attributes = epi_field_object(reader, from->json, "attributes");
    const json_t *compressed = json_object_get(epi_json_extension(from->json, EPI_DRACO), "attributes");
    if (json_object_get(compressed, name) && json_object_get(attributes, name)) {
        if (!epi_open_accessor(reader, epi_json_whole(json_object_get(attributes, name)), accessor))
            return false;
        accessor->components = CLAMP(accessor->components, least, most);
        if (!open_compressed(from, name, epi_json_whole(json_object_get(compressed, name)), accessor))
            return false;
    } else if (!epi_open_attribute(reader, attributes, name, least, most, accessor)) {
        return false;
    } else if (accessor->stride % 4 != 0) {
        epi_reader_warn(reader, "alignment", "%s is not aligned to 4 bytes, which some programs refuse", name);
    }
    if (accessor->count > 0 && accessor->count != from->positions.count)
        return EPI_REFUSE(reader, "%s has a count of %u, but POSITION has %u", name, accessor->count,
                          from->positions.count);
    return true;
}

static size_t declared_count(const epi_reader *reader, const json_t *index)
{
    const json_t *accessor = epi_document_item(reader->document, EPI_LIST_ACCESSORS, epi_json_whole(index));
    return accessor ? epi_json_whole(json_object_get(accessor, "count")) : 0;
}

static bool open_draco(primitive *from, const json_t *compression)
{
    const epi_reader *reader = &from->reader;
    const uint8_t *data = NULL;
    size_t size = 0;
    if (!epi_open_view(reader, epi_field_needed_index(reader, compression, "bufferView", EPI_LIST_VIEWS), &data, &size))
        return false;
    from->draco = epi_draco_decode(data, size);
    if (!from->draco)
        return EPI_REFUSE(reader, "its Draco data is damaged or does not fit in memory");
    from->mode = EPI_MODE_TRIANGLES;
    from->indices = (epi_accessor){.components = 1, .component = EPI_COMPONENT_UNSIGNED_INT, .stride = 4};
    from->indices.data = (const uint8_t *)epi_draco_indices(from->draco, &from->indices.count);

    // The limit on decoded size was checked against the accessors.
    size_t declared =
        MAX(declared_count(reader, json_object_get(from->json, "indices")),
            declared_count(reader, json_object_get(json_object_get(from->json, "attributes"), "POSITION")));
    if (from->indices.count == 0 || from->indices.count > 3 * declared)
        return EPI_REFUSE(reader, "its Draco data holds %u indices, which its accessors do not declare",
                          from->indices.count);
    return true;
}

static bool open_indices(primitive *from)
{
    const json_t *compression = epi_json_extension(from->json, EPI_DRACO);
    if (compression)
        return open_draco(from, compression);
    if (!epi_open_attribute(&from->reader, from->json, "indices", 1, 1, &from->indices))
        return false;
    if (from->indices.component == EPI_COMPONENT_FLOAT)
        return EPI_REFUSE(&from->reader, "its indices are floats; they must be whole numbers");
    return true;
}

// Leaves `triangle_count` at 0 for what is not drawn.
static bool open_primitive(primitive *from)
{
    const epi_reader *reader = &from->reader;
    from->mode = epi_field_whole(reader, from->json, "mode", EPI_MODE_TRIANGLES);
    if (!json_is_object(from->json) || from->mode > EPI_MODE_FAN)
        return EPI_REFUSE(reader, "a primitive must be an object with a mode from 0 to 6");
    if (from->mode < EPI_MODE_TRIANGLES) {
        const char *what = from->mode == 0 ? "points" : "lines";
        epi_reader_warn(reader, what, "%s are not drawn, here or in any other mesh", what);
        return epi_reader_ok(reader);
    }
    if (json_object_get(from->json, "targets"))
        epi_reader_warn(reader, "morphs", "morph targets are not applied, here or in any other mesh");
    from->paint = epi_asset_paint(reader, epi_field_index(reader, from->json, "material", EPI_LIST_MATERIALS));
    if (!from->paint || !open_indices(from) || !open_attribute(from, "POSITION", 3, 3, &from->positions))
        return false;
    if (from->positions.count == 0) {
        epi_reader_warn(reader, "positions", "a primitive has no POSITION, and is not drawn");
        return true;
    }
    g_autofree char *uv_name = g_strdup_printf("TEXCOORD_%u", from->paint->uv_set);
    if (!open_attribute(from, "NORMAL", 3, 3, &from->normals) ||
        !open_attribute(from, from->raw_uvs ? from->raw_uvs : uv_name, 2, 2, &from->uvs) ||
        !open_attribute(from, from->raw_colors ? from->raw_colors : "COLOR_0", 3, 4, &from->colors))
        return false;
    uint32_t corners = from->indices.count ? from->indices.count : from->positions.count;
    from->triangle_count = from->mode == EPI_MODE_TRIANGLES ? corners / 3 : MAX(corners, 2) - 2;
    return true;
}

static uint32_t corner_of(const primitive *from, uint32_t triangle, uint32_t corner)
{
    uint32_t at = 3 * triangle + corner;
    if (from->mode == EPI_MODE_STRIP)
        at = triangle + (triangle % 2 && corner ? 3 - corner : corner);
    else if (from->mode == EPI_MODE_FAN)
        at = corner == 2 ? 0 : triangle + 1 + corner;
    return from->indices.count ? epi_accessor_whole(&from->indices, at) : at;
}

// Exporters leave NaN in the normals and texture coordinates of degenerate faces, so only a position is refused.
static bool read_vertex(const primitive *from, uint32_t index, epi_vertex *vertex)
{
    *vertex = (epi_vertex){.normal = {0, 1, 0}, .color = {1, 1, 1, 1}};
    if (!epi_accessor_floats(&from->positions, index, vertex->position))
        return EPI_REFUSE(&from->reader, "the POSITION of vertex %u is NaN, infinite or too large", index);
    float values[4] = {0, 0, 0, 1};
    if (from->normals.count && epi_accessor_floats(&from->normals, index, values) && glm_vec3_norm2(values) > 1e-12f)
        glm_vec3_normalize_to(values, vertex->normal);
    if (!from->uvs.count || !epi_accessor_floats(&from->uvs, index, values))
        values[0] = values[1] = 0;
    for (int i = 0; i < 2; i++) {
        const float *row = from->paint->uv_rows[i];
        vertex->uv[i] = from->raw_uvs ? values[i] : row[0] * values[0] + row[1] * values[1] + row[2];
    }
    if (from->colors.count && epi_accessor_floats(&from->colors, index, values))
        for (int i = 0; i < 4; i++)
            vertex->color[i] = CLAMP(values[i], 0, 1);
    return true;
}

static void shade_flat(epi_vertex corners[3])
{
    vec3 first, second, normal;
    glm_vec3_sub(corners[1].position, corners[0].position, first);
    glm_vec3_sub(corners[2].position, corners[0].position, second);
    glm_vec3_cross(first, second, normal);
    float length = glm_vec3_norm(normal);
    for (int i = 0; i < 3 && length > 1e-18f && isfinite(length); i++)
        glm_vec3_divs(normal, length, corners[i].normal);
}

// Only the vertices that its triangles use are taken, since primitives may share one large accessor.
static bool fill_mesh(const primitive *from, epi_mesh *mesh)
{
    bool flat = from->normals.count == 0;
    g_autofree uint32_t *placed = flat ? NULL : g_try_new0(uint32_t, from->positions.count); // each index, plus 1
    if (!flat && !placed)
        return EPI_REFUSE(&from->reader, "there is not enough memory to decode it");
    mesh->vertex_count = 0;
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        uint32_t index = corner_of(from, i / 3, i % 3);
        if (index >= from->positions.count)
            return EPI_REFUSE(&from->reader, "triangle %u has the index %u, but there are %u vertices", i / 3, index,
                              from->positions.count);
        if (flat || !placed[index]) {
            if (!read_vertex(from, index, &mesh->vertices[mesh->vertex_count++]))
                return false;
            if (!flat)
                placed[index] = mesh->vertex_count;
        }
        mesh->indices[i] = flat ? i : placed[index] - 1;
        if (flat && i % 3 == 2)
            shade_flat(&mesh->vertices[i - 2]);
    }
    mesh->sections[0] = (epi_section){0, mesh->index_count, &from->paint->material};
    epi_mesh_update_bounds(mesh);
    return true;
}

static bool decode_primitive(const epi_reader *reader, const json_t *json, const char *attribute, GPtrArray *parts)
{
    g_auto(primitive) from = {.reader = *reader, .json = json};
    if (attribute)
        *(g_str_has_prefix(attribute, "COLOR") ? &from.raw_colors : &from.raw_uvs) = attribute;
    if (!open_primitive(&from) || from.triangle_count == 0)
        return epi_reader_ok(reader);
    uint32_t corners = 3 * from.triangle_count;
    epi_mesh *part = epi_mesh_new(from.normals.count ? MIN(corners, from.positions.count) : corners, corners, 1);
    if (!part)
        return EPI_REFUSE(reader, "there is not enough memory to decode it");
    g_ptr_array_add(parts, part);
    return fill_mesh(&from, part);
}

epi_mesh *epi_decode_mesh(const epi_reader *mesh, const char *attribute)
{
    const json_t *primitives = epi_field_array(mesh, mesh->item, "primitives");
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
    for (size_t i = 0; i < json_array_size(primitives); i++)
        if (!decode_primitive(mesh, json_array_get(primitives, i), attribute, parts))
            return NULL;
    if (!epi_reader_ok(mesh))
        return NULL;
    if (parts->len == 1)
        return g_ptr_array_steal_index(parts, 0);
    size_t work = 0;
    for (unsigned i = 0; i < parts->len; i++)
        work += epi_mesh_work_bytes(parts->pdata[i]);
    if (epi_has_memory(work))
        return epi_mesh_merge((const epi_mesh *const *)parts->pdata, NULL, parts->len);
    epi_reader_fail(mesh, "there is not enough memory to decode it");
    return NULL;
}
