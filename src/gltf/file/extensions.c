// Which glTF extensions a level may use, and warnings for what is not drawn or simulated.
#include "gltf/document_data.h"

// A level that needs these is read rightly, or differs only in how its surfaces shine.
static const char *const supported[] = {
    EPI_INSTANCING,
    EPI_PHYSICS,
    EPI_OMI_BODY,
    EPI_OMI_JOINT,
    EPI_MESHOPT,
    EPI_DRACO,
    "EXT_texture_webp",
    "GODOT_single_root",
    "KHR_animation_pointer",
    "KHR_implicit_shapes",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "MSFT_lod",
    "OMI_physics_shape",
    NULL,
};

// These cannot be read, but references.c knows where they keep indices.
static const char *const other_images[] = {"EXT_texture_avif", "KHR_texture_basisu", "MSFT_texture_dds", NULL};
#define METADATA "KHR_xmp_json_ld"

bool epi_is_known_extension(const char *name)
{
    return g_strv_contains(supported, name) || g_strv_contains(other_images, name) || g_str_equal(name, METADATA);
}

static bool is_old_physics(const char *name)
{
    static const char *const drafts[] = {"KHR_collision_shapes", "KHR_rigid_bodies", "OMI_collider", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strv_contains(drafts, name) ||
           (g_str_has_prefix(name, "MSFT_") &&
            (strstr(lower, "physics") || strstr(lower, "rigid") || strstr(lower, "collision")));
}

static void note_extension(const epi_reader *reader, const char *name)
{
    if (!name || epi_is_known_extension(name))
        return;
    reader->document->has_unknown_extension = true;
    if (is_old_physics(name))
        epi_reader_warn(reader, name,
                        "%.80s is an older physics draft, and what it describes is left out; export the level with "
                        "KHR_physics_rigid_bodies and KHR_implicit_shapes, or use the epi_body key",
                        name);
}

// Files do not always declare what they use.
static void note_extensions_of(const epi_reader *reader, const json_t *object)
{
    json_t *extensions = json_object_get(object, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at))
        note_extension(reader, json_object_iter_key(at));
}

bool epi_check_extensions(const epi_reader *reader)
{
    const epi_document *document = reader->document;
    for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_REQUIRED); i++) {
        const char *name = json_string_value(epi_document_item(document, EPI_LIST_REQUIRED, i));
        if (!epi_is_known_extension(name) && !is_old_physics(name))
            return EPI_REFUSE(reader, "it requires the extension %.80s, which is not supported; %s", name,
                              g_str_equal(name, "KHR_meshopt_compression") ? "compress it with " EPI_MESHOPT
                                                                             " instead, as gltfpack -cc does"
                                                                           : "export it without that");
        if (g_strv_contains(other_images, name))
            epi_reader_warn(reader, name,
                            "its %s textures cannot be decoded, and are drawn plain; use PNG, JPEG or WebP", name);
        note_extension(reader, name);
    }
    const json_t *used = epi_field_array(reader, document->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++)
        note_extension(reader, json_string_value(json_array_get(used, i)));
    note_extensions_of(reader, document->root);
    for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_NODES); i++)
        note_extensions_of(reader, epi_document_item(document, EPI_LIST_NODES, i));

    if (epi_document_count(document, EPI_LIST_ANIMATIONS))
        epi_reader_warn(reader, NULL, "animations are not played; the level is in its rest pose");
    if (epi_document_count(document, EPI_LIST_SKINS))
        epi_reader_warn(reader, NULL, "skins are not applied; their meshes are in their rest pose");
    return epi_reader_ok(reader);
}
