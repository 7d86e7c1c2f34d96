// Decodes a glTF material to the colour, image and switches that are drawn.
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <math.h>

#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

json_t *epi_material_texture(const json_t *material)
{
    const json_t *older = epi_json_extension(material, SPECULAR_GLOSSINESS);
    return older ? json_object_get(older, "diffuseTexture")
                 : json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
}

static const json_t *texture_of(const epi_document *document, const json_t *material)
{
    uint32_t index = epi_json_whole(json_object_get(epi_material_texture(material), "index"));
    return epi_document_item(document, EPI_LIST_TEXTURES, index);
}

uint32_t epi_material_image(const epi_document *document, uint32_t material)
{
    const json_t *texture = texture_of(document, epi_document_item(document, EPI_LIST_MATERIALS, material));
    const json_t *webp = json_object_get(epi_json_extension(texture, "EXT_texture_webp"), "source");
    return epi_json_whole(webp ? webp : json_object_get(texture, "source"));
}

static epi_wrap wrap_of(const json_t *code)
{
    if (epi_json_whole(code) == EPI_WRAP_CODE_CLAMP)
        return EPI_WRAP_CLAMP;
    return epi_json_whole(code) == EPI_WRAP_CODE_MIRROR ? EPI_WRAP_MIRROR : EPI_WRAP_REPEAT;
}

static void read_uv_transform(const epi_reader *at, const json_t *info, epi_paint *paint)
{
    const json_t *transform = epi_json_extension(info, "KHR_texture_transform");
    float offset[2] = {0, 0}, scale[2] = {1, 1};
    epi_field_floats(at, transform, "offset", offset, 2);
    epi_field_floats(at, transform, "scale", scale, 2);
    float angle = epi_field_number(at, transform, "rotation", -EPI_MAX_NUMBER, EPI_MAX_NUMBER, 0);
    const float rows[2][3] = {{cosf(angle) * scale[0], sinf(angle) * scale[1], offset[0]},
                              {-sinf(angle) * scale[0], cosf(angle) * scale[1], offset[1]}};
    memcpy(paint->uv_rows, rows, sizeof rows);
    paint->uv_set = epi_field_whole(at, transform, "texCoord", epi_field_whole(at, info, "texCoord", 0));
}

static void read_texture(const epi_reader *at, epi_material *material)
{
    const json_t *texture = texture_of(at->document, at->item);
    const json_t *sampler =
        epi_document_item(at->document, EPI_LIST_SAMPLERS, epi_json_whole(json_object_get(texture, "sampler")));
    material->wrap[0] = wrap_of(json_object_get(sampler, "wrapS"));
    material->wrap[1] = wrap_of(json_object_get(sampler, "wrapT"));
    material->nearest = epi_json_whole(json_object_get(sampler, "magFilter")) == EPI_FILTER_NEAREST;
    uint32_t image = epi_material_image(at->document, at->index);
    if (image != EPI_NONE && at->document->options.load_images)
        material->image = epi_asset_image(at, image);
    else if (image == EPI_NONE && json_object_get(texture, "extensions"))
        epi_reader_warn(at, NULL, "its texture has no PNG, JPEG or WebP image, so it is drawn plain");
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

    // Without its texture, an emissive factor would light up the whole surface.
    if (!json_object_get(item, "emissiveTexture"))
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
    read_uv_transform(material, epi_material_texture(item), paint);
    read_texture(material, result);
    return epi_reader_ok(material);
}
