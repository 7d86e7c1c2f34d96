// Where glTF and the extensions that are known keep indices, for checking, pruning and renumbering.
#include "gltf/references.h"

#include <stdlib.h>

enum {
    WEAK = 1,    // does not keep its target in the file
    LENIENT = 2, // one that is out of range is dropped with a warning
    QUIET = 4,   // or without one: -1 is how some writers say "none"
    POINTER = 8  // a JSON pointer such as "/nodes/3/scale", whose text names the list
};

// In a path, * is every member and ~ is every textureInfo at any depth. A ! marks the part that goes
// when the target does.
typedef struct reference {
    epi_list from;
    const char *path;
    epi_list to;
    unsigned flags;
} reference;

#define KHR "extensions/" EPI_PHYSICS
#define OMI "extensions/" EPI_OMI_BODY

static const reference references[] = {
    {EPI_LIST_SCENES, "nodes/!*", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, "children/!*", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, "!mesh", EPI_LIST_MESHES, 0},
    {EPI_LIST_NODES, "!camera", EPI_LIST_CAMERAS, 0},
    {EPI_LIST_NODES, "!skin", EPI_LIST_SKINS, LENIENT | QUIET},
    {EPI_LIST_NODES, "extensions/" EPI_INSTANCING "/attributes/*", EPI_LIST_ACCESSORS, 0},
    {EPI_LIST_NODES, "extensions/!KHR_lights_punctual/light", EPI_LIST_LIGHTS, 0},
    {EPI_LIST_NODES, "extensions/!MSFT_lod/ids/*", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, KHR "/!*/geometry/shape", EPI_LIST_SHAPES, 0},
    {EPI_LIST_NODES, KHR "/!*/geometry/mesh", EPI_LIST_MESHES, 0},
    {EPI_LIST_NODES, KHR "/!*/geometry/node", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, KHR "/*/!physicsMaterial", EPI_LIST_PHYSICS_MATERIALS, 0},
    {EPI_LIST_NODES, KHR "/*/!collisionFilter", EPI_LIST_FILTERS, 0},
    {EPI_LIST_NODES, KHR "/trigger/nodes/!*", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, KHR "/!joint/connectedNode", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, KHR "/!joint/joint", EPI_LIST_JOINTS, 0},
    {EPI_LIST_NODES, OMI "/*/!shape", EPI_LIST_OMI_SHAPES, QUIET},
    {EPI_LIST_NODES, OMI "/*/!physicsMaterial", EPI_LIST_OMI_MATERIALS, QUIET},
    {EPI_LIST_NODES, OMI "/*/!collisionFilter", EPI_LIST_OMI_FILTERS, QUIET},
    {EPI_LIST_NODES, OMI "/trigger/nodes/!*", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, "extensions/!" EPI_OMI_JOINT "/connectedNode", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, "extensions/!" EPI_OMI_JOINT "/nodeA", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, "extensions/!" EPI_OMI_JOINT "/nodeB", EPI_LIST_NODES, 0},
    {EPI_LIST_NODES, "extensions/!" EPI_OMI_JOINT "/joint", EPI_LIST_OMI_JOINTS, 0},
    {EPI_LIST_MESHES, "primitives/*/attributes/*", EPI_LIST_ACCESSORS, 0},
    {EPI_LIST_MESHES, "primitives/*/indices", EPI_LIST_ACCESSORS, 0},
    {EPI_LIST_MESHES, "primitives/*/targets/*/!*", EPI_LIST_ACCESSORS, QUIET},
    {EPI_LIST_MESHES, "primitives/*/!material", EPI_LIST_MATERIALS, 0},
    {EPI_LIST_MESHES, "primitives/*/extensions/" EPI_DRACO "/bufferView", EPI_LIST_VIEWS, 0},
    {EPI_LIST_MESHES, "primitives/*/extensions/KHR_materials_variants/mappings/*/material", EPI_LIST_MATERIALS, 0},
    {EPI_LIST_MATERIALS, "!~/index", EPI_LIST_TEXTURES, LENIENT},
    {EPI_LIST_MATERIALS, "extensions/!MSFT_lod/ids/*", EPI_LIST_MATERIALS, 0},
    {EPI_LIST_TEXTURES, "!source", EPI_LIST_IMAGES, LENIENT},
    {EPI_LIST_TEXTURES, "extensions/!*/source", EPI_LIST_IMAGES, LENIENT},
    {EPI_LIST_TEXTURES, "!sampler", EPI_LIST_SAMPLERS, LENIENT | QUIET},
    {EPI_LIST_IMAGES, "bufferView", EPI_LIST_VIEWS, 0},
    {EPI_LIST_SKINS, "joints/*", EPI_LIST_NODES, 0},
    {EPI_LIST_SKINS, "!skeleton", EPI_LIST_NODES, QUIET},
    {EPI_LIST_SKINS, "inverseBindMatrices", EPI_LIST_ACCESSORS, 0},
    {EPI_LIST_ANIMATIONS, "channels/!*/target/node", EPI_LIST_NODES, WEAK},
    {EPI_LIST_ANIMATIONS, "channels/!*/target/extensions/KHR_animation_pointer/pointer", EPI_LIST_COUNT,
     WEAK | POINTER},
    {EPI_LIST_ANIMATIONS, "samplers/*/input", EPI_LIST_ACCESSORS, 0},
    {EPI_LIST_ANIMATIONS, "samplers/*/output", EPI_LIST_ACCESSORS, 0},
    {EPI_LIST_ACCESSORS, "bufferView", EPI_LIST_VIEWS, 0},
    {EPI_LIST_ACCESSORS, "sparse/*/bufferView", EPI_LIST_VIEWS, 0},
    {EPI_LIST_VIEWS, "buffer", EPI_LIST_BUFFERS, 0},
    {EPI_LIST_VIEWS, "extensions/" EPI_MESHOPT "/buffer", EPI_LIST_BUFFERS, 0},
    {EPI_LIST_OMI_SHAPES, "*/mesh", EPI_LIST_MESHES, 0},
};

// Returns the value to keep in its place, which may be a new reference, or NULL to drop it.
typedef json_t *visit_function(json_t *value, const reference *via, void *context);

typedef struct visitor {
    visit_function *visit;
    void *context;
    const reference *via;
} visitor;

static bool follow(json_t *container, const char *path, const visitor *with);

// A member of an object, or with a NULL key an element of an array. False if it lost its target.
static bool follow_member(json_t *container, const char *key, size_t index, json_t *value, const char *rest,
                          const visitor *with)
{
    if (rest)
        return follow(value, rest, with);
    json_t *result = with->visit(value, with->via, with->context);
    if (result && result != value && key)
        json_object_set_new(container, key, result);
    else if (result && result != value)
        json_array_set_new(container, index, result);
    return result != NULL;
}

// Recurses as deep as the path, or for ~ as deep as the JSON, which its parser limits.
static bool follow(json_t *container, const char *path, const visitor *with)
{
    bool droppable = path[0] == '!', whole = true;
    const char *step = path + droppable, *slash = strchr(step, '/'), *rest = slash ? slash + 1 : NULL;
    if (step[0] == '*' && json_is_array(container)) {
        for (size_t i = json_array_size(container); i-- > 0;)
            if (!follow_member(container, NULL, i, json_array_get(container, i), rest, with))
                whole &= droppable && json_array_remove(container, i) == 0;
        return whole;
    }
    bool every = step[0] == '*' || step[0] == '~';
    char name[48];
    if (!every)
        g_strlcpy(name, step, slash ? (size_t)(slash - step) + 1 : sizeof name);
    for (void *at = every ? json_object_iter(container) : json_object_iter_at(container, name), *next; at; at = next) {
        next = every ? json_object_iter_next(container, at) : NULL;
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (strcmp(key, "extras") == 0)
            continue;
        if (step[0] == '~' && !g_str_has_suffix(key, "Texture"))
            follow(value, path, with);
        else if (!follow_member(container, key, 0, value, rest, with))
            whole &= droppable && json_object_del(container, key) == 0;
    }
    return whole;
}

static bool visit_references(json_t *item, epi_list list, visit_function *visit, void *context)
{
    bool whole = true, extended = json_object_get(item, "extensions") != NULL;
    for (const reference *via = references; via < references + G_N_ELEMENTS(references); via++)
        if (via->from == list && (extended || via->path[0] != 'e'))
            whole &= follow(item, via->path, &(visitor){visit, context, via});
    return whole;
}

// --- Checking ---

static json_t *check(json_t *value, const reference *via, void *context)
{
    const epi_reader *reader = context;
    if ((via->flags & POINTER) || epi_json_whole(value) < epi_document_count(reader->document, via->to))
        return value;
    if ((via->flags & QUIET) && json_number_value(value) == -1)
        return NULL;
    if (via->to == EPI_LIST_SHAPES && epi_json_extension(reader->document->root, "KHR_collision_shapes"))
        return NULL; // an older draft, which has had its warning
    if (via->flags & LENIENT) {
        epi_reader_warn(reader, NULL, "its %s, %s, is missing from the file, and is left out", epi_lists[via->to].noun,
                        epi_excerpt_of(value).text);
        return NULL;
    }
    g_autoptr(GString) key = g_string_new(via->path);
    g_string_replace(key, "!", "", 0);
    g_string_replace(key, "extensions/", "", 0);
    g_string_replace(key, "/*", "[]", 0);
    g_string_replace(key, "/", ".", 0);
    if (epi_reader_ok(reader))
        epi_check_index(reader, value, key->str, via->to);
    return value;
}

bool epi_check_references(const epi_reader *reader)
{
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        for (uint32_t i = 0; i < epi_document_count(reader->document, list) && epi_reader_ok(reader); i++) {
            epi_reader item = epi_reader_at(reader, list, i);
            visit_references((json_t *)item.item, list, check, &item);
        }
    }
    return epi_reader_ok(reader);
}

// --- Marking ---

epi_numbering epi_numbering_new(const epi_document *document)
{
    epi_numbering numbering;
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        numbering.count[list] = epi_document_count(document, list);
        numbering.of[list] = g_new(uint32_t, numbering.count[list] + 1);
        memset(numbering.of[list], 0xff, numbering.count[list] * sizeof(uint32_t));
    }
    return numbering;
}

void epi_numbering_clear(epi_numbering *numbering)
{
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++)
        g_free(numbering->of[list]);
}

typedef struct place {
    epi_list list;
    uint32_t index;
} place;

static json_t *push(json_t *value, const reference *via, void *stack)
{
    if (!(via->flags & WEAK))
        g_array_append_vals(stack, &(place){via->to, epi_json_whole(value)}, 1);
    return value;
}

void epi_mark_used(const epi_document *document, epi_numbering *used, epi_list list, uint32_t index)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(place));
    g_array_append_vals(stack, &(place){list, index}, 1);
    while (stack->len > 0) {
        place next = g_array_index(stack, place, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        const json_t *item = epi_document_item(document, next.list, next.index);
        if (item && used->of[next.list][next.index] == EPI_NONE) {
            used->of[next.list][next.index] = 0;
            visit_references((json_t *)item, next.list, push, stack);
        }
    }
}

void epi_mark_saved(const epi_document *document, epi_numbering *used)
{
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        bool all = list == EPI_LIST_SCENES || list == EPI_LIST_ANIMATIONS || list == EPI_LIST_REQUIRED ||
                   (list == EPI_LIST_NODES && epi_document_scene(document) == EPI_NONE);
        const GByteArray *pinned = document->pinned[list];
        for (uint32_t i = 0; i < used->count[list]; i++)
            if (all || (pinned && i < pinned->len && pinned->data[i]))
                epi_mark_used(document, used, list, i);
    }
}

void epi_pin_unused(epi_document *document)
{
    if (document->pinned[0])
        return;
    g_auto(epi_numbering) used = epi_numbering_new(document);
    if (!document->has_unknown_extension) // which may refer to anything
        epi_mark_saved(document, &used);
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        document->pinned[list] = g_byte_array_set_size(g_byte_array_new(), used.count[list]);
        for (uint32_t i = 0; i < used.count[list]; i++)
            document->pinned[list]->data[i] = used.of[list][i] == EPI_NONE;
    }
}

// --- Renumbering ---

static uint32_t number_of(const epi_numbering *numbering, epi_list list, uint64_t index)
{
    return index < numbering->count[list] ? numbering->of[list][index] : EPI_NONE;
}

static json_t *renumber_pointer(json_t *value, const epi_numbering *numbering)
{
    const char *pointer = json_is_string(value) ? json_string_value(value) : "";
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        const epi_list_info *info = &epi_lists[list];
        g_autofree char *prefix = info->extension ? g_strdup_printf("/extensions/%s/%s/", info->extension, info->key)
                                                  : g_strdup_printf("/%s/", info->key);
        if (!g_str_has_prefix(pointer, prefix))
            continue;
        char *rest = NULL;
        uint32_t number = number_of(numbering, list, g_ascii_strtoull(pointer + strlen(prefix), &rest, 10));
        return number == EPI_NONE ? NULL : json_sprintf("%s%u%s", prefix, number, rest);
    }
    return value;
}

static json_t *renumber(json_t *value, const reference *via, void *numbering)
{
    if (via->flags & POINTER)
        return renumber_pointer(value, numbering);
    uint32_t number = number_of(numbering, via->to, epi_json_whole(value));
    return number == EPI_NONE ? NULL : json_integer(number);
}

bool epi_renumber(json_t *item, epi_list list, const epi_numbering *numbering)
{
    return visit_references(item, list, renumber, (void *)numbering);
}
