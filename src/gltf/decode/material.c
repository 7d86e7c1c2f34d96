// Decodes a glTF material to the colours, images and switches that are drawn.
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <math.h>

#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

static json_t *texture_info(const json_t *material, epi_map map)
{
    static const char *const names[] = {"baseColorTexture", "normalTexture", "metallicRoughnessTexture",
                                        "emissiveTexture", "occlusionTexture"};
    const json_t *older = epi_json_extension(material, SPECULAR_GLOSSINESS);
    if (map != EPI_MAP_COLOR && epi_json_extension(material, "KHR_materials_unlit"))
        return NULL;
    if (map != EPI_MAP_COLOR && map != EPI_MAP_ROUGHNESS)
        return json_object_get(material, names[map]);
    if (older)
        return map == EPI_MAP_COLOR ? json_object_get(older, "diffuseTexture") : NULL;
    return json_object_get(json_object_get(material, "pbrMetallicRoughness"), names[map]);
}

json_t *epi_material_texture(const json_t *material)
{
    json_t *info = NULL;
    for (epi_map map = 0; map < EPI_MAP_COUNT && !info; map++)
        info = texture_info(material, map);
    return info;
}

static const json_t *texture_of(const epi_document *document, const json_t *material, epi_map map)
{
    uint32_t index = epi_json_whole(json_object_get(texture_info(material, map), "index"));
    return epi_document_item(document, EPI_LIST_TEXTURES, index);
}

uint32_t epi_material_image(const epi_document *document, uint32_t material, epi_map map)
{
    const json_t *texture = texture_of(document, epi_document_item(document, EPI_LIST_MATERIALS, material), map);
    const json_t *webp = json_object_get(epi_json_extension(texture, "EXT_texture_webp"), "source");
    return epi_json_whole(webp ? webp : json_object_get(texture, "source"));
}

static epi_wrap wrap_of(const json_t *code)
{
    if (epi_json_whole(code) == EPI_WRAP_CODE_CLAMP)
        return EPI_WRAP_CLAMP;
    return epi_json_whole(code) == EPI_WRAP_CODE_MIRROR ? EPI_WRAP_MIRROR : EPI_WRAP_REPEAT;
}

// Returns the set of texture coordinates that it transforms.
static uint32_t read_uv_transform(const epi_reader *at, const json_t *info, float uv_rows[2][3])
{
    const json_t *transform = epi_json_extension(info, "KHR_texture_transform");
    float offset[2] = {0, 0}, scale[2] = {1, 1};
    epi_field_floats(at, transform, "offset", offset, 2);
    epi_field_floats(at, transform, "scale", scale, 2);
    float angle = epi_field_number(at, transform, "rotation", -EPI_MAX_NUMBER, EPI_MAX_NUMBER, 0);
    const float rows[2][3] = {{cosf(angle) * scale[0], sinf(angle) * scale[1], offset[0]},
                              {-sinf(angle) * scale[0], cosf(angle) * scale[1], offset[1]}};
    memcpy(uv_rows, rows, sizeof rows);
    return epi_field_whole(at, transform, "texCoord", epi_field_whole(at, info, "texCoord", 0));
}

static const json_t *sampler_of(const epi_reader *at, epi_map map)
{
    const json_t *texture = texture_of(at->document, at->item, map);
    return epi_document_item(at->document, EPI_LIST_SAMPLERS, epi_json_whole(json_object_get(texture, "sampler")));
}

static const epi_image *read_image(const epi_reader *at, epi_map map, epi_wrap wrap[2])
{
    wrap[0] = wrap_of(json_object_get(sampler_of(at, map), "wrapS"));
    wrap[1] = wrap_of(json_object_get(sampler_of(at, map), "wrapT"));
    uint32_t image = epi_material_image(at->document, at->index, map);
    return image != EPI_NONE && at->document->options.load_images ? epi_asset_image(at, image) : NULL;
}

static void read_color_texture(const epi_reader *at, epi_material *material)
{
    material->nearest =
        epi_json_whole(json_object_get(sampler_of(at, EPI_MAP_COLOR), "magFilter")) == EPI_FILTER_NEAREST;
    material->image = read_image(at, EPI_MAP_COLOR, material->wrap);
    if (epi_material_image(at->document, at->index, EPI_MAP_COLOR) == EPI_NONE &&
        json_object_get(texture_of(at->document, at->item, EPI_MAP_COLOR), "extensions"))
        epi_reader_warn(at, NULL, "its texture has no PNG, JPEG or WebP image, so it is drawn plain");
}

// A vertex has the leading texture's coordinates, so a map's own transform is given relative to those. A map that
// uses another set of coordinates is left out.
static epi_texture read_map(const epi_reader *at, const epi_paint *paint, epi_map map)
{
    const json_t *info = texture_info(at->item, map);
    const float(*lead)[3] = paint->uv_rows;
    float own[2][3], determinant = lead[0][0] * lead[1][1] - lead[0][1] * lead[1][0];
    epi_texture texture = {0};
    if (!info || !(fabsf(determinant) > 1e-18f))
        return texture;
    const uint32_t uv_set = read_uv_transform(at, info, own);
    if (uv_set != paint->uv_set) {
        epi_reader_warn(at, "texCoord",
                        "a texture on TEXCOORD_%u is left out, since a material's must all be on TEXCOORD_%u", uv_set,
                        paint->uv_set);
        return texture;
    }
    for (int i = 0; i < 2; i++) {
        float *row = texture.uv_rows[i];
        row[0] = (own[i][0] * lead[1][1] - own[i][1] * lead[1][0]) / determinant;
        row[1] = (own[i][1] * lead[0][0] - own[i][0] * lead[0][1]) / determinant;
        row[2] = own[i][2] - row[0] * lead[0][2] - row[1] * lead[1][2];
    }
    texture.image = read_image(at, map, texture.wrap);
    return texture;
}

// Exporters write these out of range, and viewers take the nearest value.
static float factor_of(const json_t *object, const char *key, double low, double high)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? (float)clamp(json_number_value(value), low, high) : 1;
}

static void read_pbr(const epi_reader *at, epi_paint *paint)
{
    const json_t *item = at->item;
    epi_pbr *pbr = &paint->pbr;
    *pbr = (epi_pbr){.roughness = factor_of(json_object_get(item, "pbrMetallicRoughness"), "roughnessFactor", 0, 1),
                     .specular = factor_of(epi_json_extension(item, "KHR_materials_specular"), "specularFactor", 0, 1),
                     .normal_scale = factor_of(texture_info(item, EPI_MAP_NORMAL), "scale", -100, 100),
                     .occlusion_strength = factor_of(texture_info(item, EPI_MAP_OCCLUSION), "strength", 0, 1),
                     .normal_map = read_map(at, paint, EPI_MAP_NORMAL),
                     .roughness_map = read_map(at, paint, EPI_MAP_ROUGHNESS),
                     .occlusion_map = read_map(at, paint, EPI_MAP_OCCLUSION),
                     .emission_map = read_map(at, paint, EPI_MAP_EMISSION)};
    // Without its texture, an emissive factor would light up the whole surface.
    if (json_object_get(item, "emissiveTexture")) {
        for (int i = 0; i < 3; i++) {
            pbr->emission[i] = pbr->emission_map.image ? paint->material.emission[i] : 0;
            paint->material.emission[i] = 0;
        }
    }
    bool has_maps =
        pbr->normal_map.image || pbr->roughness_map.image || pbr->occlusion_map.image || pbr->emission_map.image;
    if (!paint->material.unlit && (has_maps || (pbr->roughness < 1 && pbr->specular > 0)))
        pbr->size = sizeof *pbr;
}

bool epi_decode_paint(const epi_reader *material, epi_paint *paint)
{
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    const json_t *item = material->item, *older = epi_json_extension(item, SPECULAR_GLOSSINESS);
    *paint = (epi_paint){.material.color = {1, 1, 1, 1}};
    epi_material *result = &paint->material;
    epi_field_floats(material, older ? older : epi_field_object(material, item, "pbrMetallicRoughness"),
                     older ? "diffuseFactor" : "baseColorFactor", result->color, 4);
    for (int i = 0; i < 4; i++)
        result->color[i] = CLAMP(result->color[i], 0, 1);

    epi_field_floats(material, item, "emissiveFactor", result->emission, 3);
    float strength = epi_field_number(material, epi_json_extension(item, "KHR_materials_emissive_strength"),
                                      "emissiveStrength", 0, EPI_MAX_NUMBER, 1);
    for (int i = 0; i < 3; i++)
        result->emission[i] = MAX(result->emission[i], 0) * strength;

    // Nothing is blended: foliage marked so needs its alpha tested, and plain glass stays visible.
    uint32_t mode = epi_field_choice(material, item, "alphaMode", modes, 0);
    if (mode == 1)
        result->alpha_cutoff = epi_field_number(material, item, "alphaCutoff", 0, EPI_MAX_NUMBER, 0.5f);
    else if (mode == 2)
        result->alpha_cutoff = fmaxf(result->color[3] / 2, 0.001f);
    result->double_sided = epi_field_boolean(material, item, "doubleSided", false);
    result->unlit = epi_json_extension(item, "KHR_materials_unlit") != NULL;
    paint->uv_set = read_uv_transform(material, epi_material_texture(item), paint->uv_rows);
    read_color_texture(material, result);
    read_pbr(material, paint);
    return epi_reader_ok(material);
}
