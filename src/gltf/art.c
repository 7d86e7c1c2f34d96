// Adds meshes, materials and raw data to a document.
#include "gltf/art.h"

#include "gltf/accessor.h"
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"

#include <cglm/cglm.h>
#include <stb_image_write.h>

enum { TARGET_VERTICES = 34962, TARGET_INDICES = 34963 };

uint32_t epi_document_add_view(epi_document *document, GBytes *bytes, size_t stride)
{
    json_int_t size = (json_int_t)g_bytes_get_size(bytes);
    uint32_t buffer = epi_document_append_slot(document, EPI_LIST_BUFFERS, json_pack("{sI}", "byteLength", size),
                                               (epi_slot){.bytes = bytes, .parent = EPI_NONE});
    json_t *view = json_pack("{sIsI}", "buffer", (json_int_t)buffer, "byteLength", size);
    if (stride)
        json_object_update_new(view, json_pack("{sIsi}", "byteStride", (json_int_t)stride, "target", TARGET_VERTICES));
    return epi_document_append(document, EPI_LIST_VIEWS, view);
}

// These two are for what was only just added, which nothing can have decoded.
static json_t *fresh(epi_document *document, epi_list list, uint32_t index)
{
    return (json_t *)epi_document_item(document, list, index);
}

static void set_target(epi_document *document, int target)
{
    json_t *view = fresh(document, EPI_LIST_VIEWS, epi_document_count(document, EPI_LIST_VIEWS) - 1);
    json_object_set_new(view, "target", json_integer(target));
}

uint32_t epi_document_add_accessor(epi_document *document, const void *data, uint32_t count, epi_component component,
                                   uint32_t components)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    GBytes *bytes = g_bytes_new(data, epi_component_size(component) * components * count);
    json_int_t view = epi_document_add_view(document, bytes, 0);
    return epi_document_append(document, EPI_LIST_ACCESSORS,
                               json_pack("{sIsisIss}", "bufferView", view, "componentType", (int)component, "count",
                                         (json_int_t)count, "type", types[components - 1]));
}

// --- Materials ---

static void append_bytes(void *array, void *data, int size)
{
    g_byte_array_append(array, data, (unsigned)size);
}

static json_t *add_texture(epi_document *document, const epi_material *material)
{
    static const int codes[] = {EPI_WRAP_CODE_REPEAT, EPI_WRAP_CODE_CLAMP, EPI_WRAP_CODE_MIRROR};
    const epi_image *image = material->image;
    GByteArray *png = g_byte_array_new();
    stbi_write_png_to_func(append_bytes, png, (int)image->width, (int)image->height, 4, image->rgba, 0);
    json_int_t source = epi_document_intern(document, EPI_LIST_IMAGES, json_object(), g_byte_array_free_to_bytes(png));
    json_t *settings = json_pack("{sisi}", "wrapS", codes[material->wrap[0]], "wrapT", codes[material->wrap[1]]);
    if (material->nearest)
        json_object_set_new(settings, "magFilter", json_integer(EPI_FILTER_NEAREST));
    json_int_t sampler = epi_document_intern(document, EPI_LIST_SAMPLERS, settings, NULL);
    json_t *texture = json_pack("{sIsI}", "source", source, "sampler", sampler);
    return json_pack("{sI}", "index", (json_int_t)epi_document_intern(document, EPI_LIST_TEXTURES, texture, NULL));
}

static json_t *describe_material(epi_document *document, const epi_material *material)
{
    json_t *item = json_pack("{s{sosi}}", "pbrMetallicRoughness", "baseColorFactor",
                             epi_json_floats(material->color, 4), "metallicFactor", 0);
    if (material->image)
        json_object_set_new(json_object_get(item, "pbrMetallicRoughness"), "baseColorTexture",
                            add_texture(document, material));
    vec3 emission = {material->emission[0], material->emission[1], material->emission[2]};
    float strength = glm_vec3_max(emission);
    if (strength > 1) {
        glm_vec3_divs(emission, strength, emission);
        json_object_set_new(epi_json_open_extension(item, "KHR_materials_emissive_strength"), "emissiveStrength",
                            epi_json_float(strength));
    }
    if (strength > 0)
        json_object_set_new(item, "emissiveFactor", epi_json_floats(emission, 3));
    if (material->alpha_cutoff > 0)
        json_object_update_new(
            item, json_pack("{ssso}", "alphaMode", "MASK", "alphaCutoff", epi_json_float(material->alpha_cutoff)));
    if (material->double_sided)
        json_object_set_new(item, "doubleSided", json_true());
    if (material->unlit)
        epi_json_open_extension(item, "KHR_materials_unlit");
    return item;
}

// A new mesh has one set of texture coordinates, to which the leading texture's transform is already
// applied. Takes out the textures that are mapped in any other way. Recurses as deep as the JSON.
static void keep_textures_mapped_like(json_t *object, const json_t *set, const json_t *transform)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value)
    {
        const json_t *own = epi_json_extension(value, "KHR_texture_transform");
        if (!g_str_has_suffix(key, "Texture")) {
            keep_textures_mapped_like(value, set, transform);
        } else if (json_number_value(json_object_get(value, "texCoord")) != json_number_value(set) ||
                   (own != transform && !json_equal(own, transform))) {
            json_object_del(object, key);
        } else {
            json_object_del(value, "texCoord");
            epi_json_drop_extension(value, "KHR_texture_transform");
        }
    }
}

static uint32_t reuse_material(epi_document *document, uint32_t index)
{
    const json_t *original = epi_document_item(document, EPI_LIST_MATERIALS, index);
    const json_t *texture = epi_material_texture(original);
    json_auto_t *plain = json_deep_copy(original);
    keep_textures_mapped_like(plain, json_object_get(texture, "texCoord"),
                              epi_json_extension(texture, "KHR_texture_transform"));
    return json_equal(plain, original) ? index
                                       : epi_document_intern(document, EPI_LIST_MATERIALS, json_incref(plain), NULL);
}

uint32_t epi_document_add_material(epi_document *document, const epi_material *material, const char *name)
{
    uint32_t index = epi_assets_find_material(document->assets, material);
    if (index != EPI_NONE)
        return reuse_material(document, index);
    uint32_t count = epi_document_count(document, EPI_LIST_MATERIALS);
    index = epi_document_intern(document, EPI_LIST_MATERIALS, describe_material(document, material), NULL);
    if (name && index == count) // named afterwards, so that it is found again without the name
        json_object_set_new(fresh(document, EPI_LIST_MATERIALS, index), "name", epi_json_text(name));
    return index;
}

// --- Meshes ---

// The vertices that one section uses, as the columns that glTF wants.
typedef struct columns {
    GArray *positions, *normals, *uvs, *colors;
    vec3 min, max;
    bool has_colors;
} columns;

static void take_vertex(columns *to, const epi_vertex *from)
{
    epi_vertex vertex = *from;
    float length = glm_vec3_norm(vertex.normal);
    if (!(length > 1e-6f))
        glm_vec3_copy(GLM_YUP, vertex.normal);
    else if (fabsf(length - 1) > 1e-6f)
        glm_vec3_normalize(vertex.normal);
    for (int i = 0; i < 4; i++) {
        vertex.color[i] = CLAMP(vertex.color[i], 0, 1);
        to->has_colors |= vertex.color[i] != 1;
    }
    glm_vec3_minv(to->min, vertex.position, to->min);
    glm_vec3_maxv(to->max, vertex.position, to->max);
    g_array_append_val(to->positions, vertex.position);
    g_array_append_val(to->normals, vertex.normal);
    g_array_append_val(to->uvs, vertex.uv);
    g_array_append_val(to->colors, vertex.color);
}

static json_t *add_column(epi_document *document, json_t *attributes, const char *name, GArray *column)
{
    uint32_t components = g_array_get_element_size(column) / (uint32_t)sizeof(float);
    uint32_t index = epi_document_add_accessor(document, column->data, column->len, EPI_COMPONENT_FLOAT, components);
    set_target(document, TARGET_VERTICES);
    json_object_set_new(attributes, name, json_integer(index));
    return fresh(document, EPI_LIST_ACCESSORS, index);
}

static uint32_t add_indices(epi_document *document, const uint32_t *indices, uint32_t count, uint32_t vertex_count)
{
    g_autofree uint16_t *narrow = vertex_count < UINT16_MAX ? g_new(uint16_t, count) : NULL;
    for (uint32_t i = 0; narrow && i < count; i++)
        narrow[i] = (uint16_t)indices[i];
    uint32_t index = narrow ? epi_document_add_accessor(document, narrow, count, EPI_COMPONENT_UNSIGNED_SHORT, 1)
                            : epi_document_add_accessor(document, indices, count, EPI_COMPONENT_UNSIGNED_INT, 1);
    set_target(document, TARGET_INDICES);
    return index;
}

static bool has_textures(const json_t *material)
{
    char *text = json_dumps(material, JSON_COMPACT);
    bool found = text && strstr(text, "Texture\":{");
    free(text);
    return found;
}

static json_t *add_section(epi_document *document, const epi_mesh *mesh, const epi_section *section)
{
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(float[3]));
    g_autoptr(GArray) normals = g_array_new(FALSE, FALSE, sizeof(float[3]));
    g_autoptr(GArray) uvs = g_array_new(FALSE, FALSE, sizeof(float[2]));
    g_autoptr(GArray) colors = g_array_new(FALSE, FALSE, sizeof(float[4]));
    columns to = {
        positions, normals, uvs, colors, .min = {FLT_MAX, FLT_MAX, FLT_MAX}, .max = {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    g_autofree uint32_t *placed = g_new0(uint32_t, mesh->vertex_count); // each index, plus 1
    g_autofree uint32_t *indices = g_new(uint32_t, section->index_count);
    for (uint32_t i = 0; i < section->index_count; i++) {
        uint32_t index = mesh->indices[section->first_index + i];
        if (!placed[index]) {
            take_vertex(&to, &mesh->vertices[index]);
            placed[index] = positions->len;
        }
        indices[i] = placed[index] - 1;
    }
    uint32_t material = epi_document_add_material(document, section->material, NULL);
    json_t *attributes = json_object();
    json_object_update_new(add_column(document, attributes, "POSITION", positions),
                           json_pack("{soso}", "min", epi_json_floats(to.min, 3), "max", epi_json_floats(to.max, 3)));
    add_column(document, attributes, "NORMAL", normals);
    if (has_textures(epi_document_item(document, EPI_LIST_MATERIALS, material)))
        add_column(document, attributes, "TEXCOORD_0", uvs);
    if (to.has_colors)
        add_column(document, attributes, "COLOR_0", colors);
    return json_pack("{sosIsI}", "attributes", attributes, "indices",
                     (json_int_t)add_indices(document, indices, section->index_count, positions->len), "material",
                     (json_int_t)material);
}

uint32_t epi_document_add_mesh(epi_document *document, const epi_mesh *mesh, const char *name)
{
    if (mesh->index_count == 0)
        return EPI_NONE;
    json_t *primitives = json_array();
    for (uint32_t i = 0; i < mesh->section_count; i++)
        if (mesh->sections[i].index_count > 0)
            json_array_append_new(primitives, add_section(document, mesh, &mesh->sections[i]));
    return epi_document_append(
        document, EPI_LIST_MESHES,
        json_pack("{so*so}", "name", name ? epi_json_text(name) : NULL, "primitives", primitives));
}

void epi_document_set_lods(epi_document *document, uint32_t node, const uint32_t *meshes, const float *sizes,
                           uint32_t count)
{
    if (count == 0)
        return;
    json_t *ids = json_array(), *coverages = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_t *coarser = json_pack("{sI}", "mesh", (json_int_t)meshes[i]);
        json_array_append_new(ids, json_integer(epi_document_append(document, EPI_LIST_NODES, coarser)));
        json_array_append_new(coverages, epi_json_float(sizes[i] * sizes[i]));
    }
    json_array_append_new(coverages, json_integer(0));
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    json_object_set_new(epi_json_open_extension(item, "MSFT_lod"), "ids", ids);
    json_object_set_new(epi_json_open(item, "extras"), "MSFT_screencoverage", coverages);
}

bool epi_document_share_lods(epi_document *document, uint32_t node, uint32_t from)
{
    const json_t *source = epi_document_item(document, EPI_LIST_NODES, from);
    json_t *ids = json_deep_copy(json_object_get(epi_json_extension(source, "MSFT_lod"), "ids"));
    if (!ids)
        return false;
    json_t *coverages = json_deep_copy(json_object_get(json_object_get(source, "extras"), "MSFT_screencoverage"));
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    json_object_set_new(epi_json_open_extension(item, "MSFT_lod"), "ids", ids);
    if (coverages)
        json_object_set_new(epi_json_open(item, "extras"), "MSFT_screencoverage", coverages);
    return true;
}
