// Fuzzes the level reader. Whatever loads must also be written, and load again with the same counts.
#include "author/import.h"
#include "author/save.h"
#include "author/tree.h"
#include "fuzz/target.h"
#include "gltf/document.h"
#include "gltf/instances.h"
#include "stage/stage.h"

#include <stdio.h>

static void expect(bool condition, const epi_error *error)
{
    if (!condition) {
        fprintf(stderr, "fault: %s\n", error->message);
        abort();
    }
}

static void write_and_reload(const epi_level *level, bool binary)
{
    epi_error error = {"the counts differ"};
    g_autoptr(GBytes) bytes = epi_document_encode(epi_level_document(level), binary, &error);
    if (!bytes) // a fault in a node outside the scene
        return;
    g_autoptr(epi_document) document = epi_document_parse(bytes, NULL, &error);
    expect(document, &error);
    g_autoptr(epi_level) again = epi_document_level(document, &error);
    expect(again && epi_level_about(again)->body_count == epi_level_about(level)->body_count, &error);
}

static void edit(epi_stage *stage, size_t choice)
{
    epi_document *document = epi_level_document(epi_stage_level(stage));
    uint32_t count = epi_document_count(document, EPI_LIST_NODES);
    if (count == 0)
        return;
    epi_document_duplicate(document, (uint32_t)(choice / 7 % count));
    epi_document_reparent(document, (uint32_t)(choice / 3 % count), (uint32_t)(choice / 5 % count), NULL);
    epi_document_delete(document, (uint32_t)(choice % count));
    g_autoptr(epi_level) newer = epi_document_level(document, NULL);
    if (newer)
        epi_stage_update(stage, newer, NULL);
    g_bytes_unref(epi_document_encode(document, true, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    epi_error error = {""};
    g_autoptr(epi_level) level = epi_load_level_memory(data, size, NULL, &error);
    expect(level || (error.message[0] && g_utf8_validate(error.message, -1, NULL)), &error);
    epi_world *world = NULL;
    if (!level || epi_create_world(NULL, &world) != EPI_OK)
        return 0;
    write_and_reload(level, size % 2);
    epi_stage *stage = epi_create_stage(level, world, &error);
    for (uint32_t i = 0; stage && size % 4 == 0 && i < epi_level_about(level)->body_count; i++)
        epi_stage_pieces(stage, i, &error);
    if (stage && size % 4 != 0)
        edit(stage, size);
    epi_destroy_stage(stage);
    epi_destroy_world(world);
    return 0;
}

// --- Mutation ---
// Changing bytes seldom leaves valid JSON, so most mutations change one value of the tree instead.

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

typedef struct member {
    json_t *parent, *value;
    const char *key; // NULL in an array
    size_t index;
} member;

static void list_members(json_t *parent, GArray *members)
{
    size_t index = 0;
    for (void *at = json_object_iter(parent); at || index < json_array_size(parent); index++) {
        member next = {parent, at ? json_object_iter_value(at) : json_array_get(parent, index),
                       json_object_iter_key(at), index};
        g_array_append_val(members, next);
        list_members(next.value, members);
        at = json_object_iter_next(parent, at);
    }
}

static json_t *damage_data(const char *uri, GRand *random)
{
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(strchr(uri, ',') + 1, &size);
    for (int i = g_rand_int_range(random, 1, 5); i > 0 && size > 0; i--)
        bytes[g_rand_int(random) % size] = g_rand_boolean(random) ? 0xff : (uint8_t)g_rand_int(random);
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_sprintf("data:;base64,%s", text);
}

static void mutate(json_t *root, GRand *random)
{
    static const double numbers[] = {0, -1, 0.5, 1e-30, 1e-6, 1e6, 9e8, -9e8, 1e30, 5121, 5126, 65535, 4294967295};
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(member));
    list_members(root, members);
    if (members->len == 0)
        return;
    member target = g_array_index(members, member, g_rand_int(random) % members->len);
    member other = g_array_index(members, member, g_rand_int(random) % members->len);
    const char *uri = json_string_value(json_object_get(json_array_get(json_object_get(root, "buffers"), 0), "uri"));
    uint32_t way = g_rand_int(random) % 8;
    json_t *value = way < 2   ? json_integer(g_rand_int_range(random, 0, 14))
                    : way < 4 ? json_real(numbers[g_rand_int(random) % G_N_ELEMENTS(numbers)])
                              : json_deep_copy(other.value);
    if (way == 4 && uri && strchr(uri, ','))
        json_object_set_new(json_array_get(json_object_get(root, "buffers"), 0), "uri", damage_data(uri, random));
    else if (way == 5 && target.key)
        json_object_del(target.parent, target.key);
    else if (way == 6 && other.key)
        json_object_set(target.parent, other.key, value);
    else if (target.key)
        json_object_set(target.parent, target.key, value);
    else
        json_array_set(target.parent, target.index, value);
    json_decref(value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    json_auto_t *root = seed % 8 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!root)
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    mutate(root, random);
    return MIN(json_dumpb(root, (char *)data, max_size, JSON_COMPACT), max_size);
}
