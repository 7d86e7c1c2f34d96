// A level's life, and reading what it holds.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): how POSIX asks for uselocale

#include "core/description.h"
#include "level/c_locale.h"
#include "level/geometry.h"
#include "level/prefabs.h"

#include <math.h>

DEFINE_INIT(level_desc, EPI_LEVEL_DEFAULTS)

static bool read_options(const epi_level_desc *given, epi_level_desc *options, epi_error *error)
{
    *options = EPI_LEVEL_DEFAULTS;
    if (is_description(given))
        read_description(options, sizeof *options, given, 0);
    else if (given)
        return EPI_FAIL(error, "a level's description has no size; start it from EPI_LEVEL_DEFAULTS");
    return true;
}

epi_level *epi_load_level(const char *path, const epi_level_desc *desc, epi_error *error)
{
    g_auto(c_locale) locale G_GNUC_UNUSED = enter_c_locale();
    epi_level_desc options;
    if (!read_options(desc, &options, error))
        return NULL;
    g_autoptr(epi_document) document = epi_document_open(path, &options, error);
    return document ? epi_document_level(document, error) : NULL;
}

epi_level *epi_load_level_memory(const void *bytes, size_t size, const epi_level_desc *desc, epi_error *error)
{
    g_auto(c_locale) locale G_GNUC_UNUSED = enter_c_locale();
    epi_level_desc options;
    if (!read_options(desc, &options, error))
        return NULL;
    void *copy = size <= EPI_MAX_FILE_BYTES ? g_try_malloc(size + 1) : NULL;
    if (!copy) {
        epi_set_error(error, "a level of %zu bytes does not fit in memory, or in the limit of %zu MiB", size,
                      EPI_MAX_FILE_BYTES / EPI_MEBIBYTE);
        return NULL;
    }
    g_autoptr(GBytes) own = g_bytes_new_take(size ? memcpy(copy, bytes, size) : copy, size);
    g_autoptr(epi_document) document = epi_document_parse(own, &options, error);
    return document ? epi_document_level(document, error) : NULL;
}

void epi_destroy_level(epi_level *level)
{
    if (!level || --level->holders > 0)
        return;
    if (level->document->derived == level)
        level->document->derived = NULL;
    for (unsigned i = 0; i < level->riders->len; i++)
        epi_instance_set_release(epi_rider_data_at(level, i)->instances);
    epi_release_prefabs(level);
    g_clear_pointer(&level->places, g_hash_table_unref);
    GArray *arrays[] = {level->nodes,  level->bodies,    level->colliders, level->joints,  level->riders,
                        level->covers, level->instanced, level->adopted,   level->prefabs, level->copy_groups};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    epi_level_release_geometry(level);
    g_hash_table_unref(level->geometry);
    g_hash_table_unref(level->kinds);
    g_ptr_array_unref(level->memory);
    g_string_chunk_free(level->names);
    epi_warnings_clear(&level->warnings);
    epi_document_unref(level->document);
    g_free(level);
}

epi_level_body epi_level_body_defaults(void)
{
    return (epi_level_body){.node = EPI_NONE,
                            .pose = EPI_POSE_IDENTITY,
                            .piece = EPI_NONE,
                            .rider = EPI_NONE,
                            .inertia_rotation = {0, 0, 0, 1},
                            .gravity_factor = 1,
                            .strength = (float)epi_key_about(EPI_KEY_STRENGTH)->fallback,
                            .impact_speed = INFINITY,
                            .density = (float)epi_key_about(EPI_KEY_DENSITY)->fallback,
                            .cells = (uint32_t)epi_key_about(EPI_KEY_CELLS)->fallback};
}

epi_level_collider epi_level_collider_defaults(void)
{
    return (epi_level_collider){.node = EPI_NONE,
                                .body = EPI_NONE,
                                .static_friction = 0.6f,
                                .dynamic_friction = 0.6f,
                                .friction_combine = EPI_COMBINE_UNSET,
                                .restitution_combine = EPI_COMBINE_UNSET,
                                .systems = EPI_NO_SYSTEM,
                                .meets = UINT64_MAX};
}

epi_document *epi_level_document(const epi_level *level)
{
    return level->document;
}

const epi_level_info *epi_level_about(const epi_level *level)
{
    return &level->info;
}

const epi_level_warning *epi_level_warning_at(const epi_level *level, uint32_t index)
{
    return index < level->warnings.list->len ? &g_array_index(level->warnings.list, epi_level_warning, index) : NULL;
}

const epi_level_node *epi_level_node_at(const epi_level *level, uint32_t index)
{
    return index < level->info.node_count ? &epi_node_data_at(level, index)->node : NULL;
}

const epi_level_body *epi_level_body_at(const epi_level *level, uint32_t index)
{
    return index < level->bodies->len ? &epi_body_data_at(level, index)->body : NULL;
}

const epi_level_collider *epi_level_collider_at(const epi_level *level, uint32_t index)
{
    return index < level->colliders->len ? &epi_collider_data_at(level, index)->collider : NULL;
}

const epi_level_joint *epi_level_joint_at(const epi_level *level, uint32_t index)
{
    return index < level->joints->len ? &g_array_index(level->joints, epi_level_joint, index) : NULL;
}

const epi_level_rider *epi_level_rider_at(const epi_level *level, uint32_t index)
{
    return index < level->riders->len ? &epi_rider_data_at(level, index)->rider : NULL;
}

size_t epi_level_extras(const epi_level *level, uint32_t node, char *text, size_t capacity)
{
    g_auto(c_locale) locale G_GNUC_UNUSED = enter_c_locale();
    const epi_document *document = level->document;
    const json_t *item = node == EPI_NONE ? epi_document_item(document, EPI_LIST_SCENES, epi_document_scene(document))
                                          : epi_document_item(document, EPI_LIST_NODES, node);
    g_autofree char *whole = json_dumps(json_object_get(item, "extras"), JSON_COMPACT | JSON_ENCODE_ANY);
    if (capacity > 0)
        g_strlcpy(text, whole ? whole : "", capacity);
    return whole ? strlen(whole) : 0;
}

uint32_t epi_level_link_parent(const epi_level *level, uint32_t node)
{
    const uint32_t parent = epi_node_data_at(level, node)->node.parent;
    return parent == EPI_NONE ? EPI_NONE : epi_node_data_at(level, parent)->scope;
}

unsigned epi_level_subjects(const epi_level *level, uint32_t node)
{
    return node < level->info.node_count ? epi_node_data_at(level, node)->subjects : EPI_ON_SCENE;
}

epi_range epi_bodies_within(const epi_level *level, uint32_t scope)
{
    if (scope == EPI_NONE)
        return (epi_range){0, level->bodies->len};
    const epi_node_data *data = epi_node_data_at(level, scope);
    return (epi_range){data->first_body, data->body_end - data->first_body};
}

epi_transform epi_place_instance(const epi_transform *node, const epi_instance *instance)
{
    if (!instance)
        return *node;
    epi_transform local = epi_instance_transform(instance);
    return epi_transform_multiply(node, &local);
}
