// Reads, edits and writes the instances of a node.
#include "gltf/accessor.h"
#include "gltf/document_data.h"
#include "gltf/nodes.h"

#include <math.h>

#define TINT "_COLOR_0" // linear, as other engines read it
#define PHASE "_PHASE"
#define RANK "_RANK"

static epi_instance_set *new_set(void)
{
    epi_instance_set *set = g_rc_box_new0(epi_instance_set);
    set->touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return set;
}

static void clear_set(void *memory)
{
    epi_instance_set *set = memory;
    g_free(set->items);
    g_array_unref(set->touched);
}

void epi_instance_set_release(epi_instance_set *set)
{
    if (set)
        g_rc_box_release_full(set, clear_set);
}

void epi_instance_set_append(epi_instance_set *set, const epi_instance *instances, uint32_t count)
{
    if (count == 0)
        return;
    g_autofree epi_instance *copy = NULL;
    if (count > set->capacity - set->count) {
        if ((uintptr_t)instances - (uintptr_t)set->items < set->count * sizeof *instances) // about to move
            copy = g_memdup2(instances, count * sizeof *instances);
        set->capacity = MAX(set->count + count, set->capacity + set->capacity / 2);
        set->items = g_renew(epi_instance, set->items, set->capacity);
    }
    memcpy(set->items + set->count, copy ? copy : instances, count * sizeof *instances);
    set->count += count;
}

epi_instance_set *epi_instance_set_copy(const epi_instance_set *set)
{
    if (!set)
        return NULL;
    epi_instance_set *copy = new_set();
    epi_instance_set_append(copy, set->items, set->count);
    copy->edits = set->edits;
    return copy;
}

epi_transform epi_instance_transform(const epi_instance *instance)
{
    epi_trs trs = {.translation = {instance->translation[0], instance->translation[1], instance->translation[2]}};
    memcpy(trs.rotation, instance->rotation, sizeof trs.rotation);
    memcpy(trs.scale, instance->scale, sizeof trs.scale);
    return epi_transform_of_trs(&trs);
}

bool epi_instance_place(epi_instance *instance, const epi_transform *local)
{
    epi_trs trs;
    bool exact = epi_transform_to_trs(local, &trs);
    for (int i = 0; i < 3; i++)
        instance->translation[i] = (float)trs.translation[i];
    memcpy(instance->rotation, trs.rotation, sizeof trs.rotation);
    memcpy(instance->scale, trs.scale, sizeof trs.scale);
    return exact;
}

// --- Editing ---

static epi_instance_set *set_of(const epi_document *document, uint32_t node)
{
    return epi_document_item(document, EPI_LIST_NODES, node)
               ? epi_document_slot(document, EPI_LIST_NODES, node)->instances
               : NULL;
}

bool epi_document_is_instanced(const epi_document *document, uint32_t node)
{
    return set_of(document, node) != NULL;
}

const epi_instance *epi_document_instances(const epi_document *document, uint32_t node, uint32_t *count)
{
    const epi_instance_set *set = set_of(document, node);
    *count = set ? set->count : 0;
    return set ? set->items : NULL;
}

void epi_document_add_instances(epi_document *document, uint32_t node, const epi_instance *instances, uint32_t count)
{
    if (!set_of(document, node)) {
        json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
        epi_json_open(epi_json_open_extension(item, EPI_INSTANCING), "attributes");
        epi_instance_set *set = epi_document_slot(document, EPI_LIST_NODES, node)->instances = new_set();
        set->edits = 1;
    }
    epi_document_extend_set(document, set_of(document, node), instances, count);
}

void epi_document_set_instance(epi_document *document, uint32_t node, uint32_t index, const epi_instance *instance)
{
    epi_instance_set *set = set_of(document, node);
    g_return_if_fail(set && index < set->count);
    epi_document_write_instance(document, set, index, instance);
}

static int falling(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first < second) - (first > second);
}

void epi_document_erase_instances(epi_document *document, uint32_t node, const uint32_t *indices, uint32_t count)
{
    epi_instance_set *set = set_of(document, node);
    if (!set || count == 0)
        return;
    g_autofree uint32_t *sorted = g_memdup2(indices, count * sizeof *indices);
    qsort(sorted, count, sizeof *sorted, falling);
    uint32_t left = set->count;
    for (uint32_t i = 0; i < count; i++) {
        if (sorted[i] >= left || (i > 0 && sorted[i] == sorted[i - 1]))
            continue;
        if (sorted[i] != --left)
            epi_document_write_instance(document, set, sorted[i], &set->items[left]);
    }
    epi_document_shorten_set(document, set, left);
}

// --- Reading ---

static float linear_of(uint8_t srgb)
{
    float value = (float)srgb / 255;
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

// A table of the linear values halfway between the bytes, searched, is many times faster than powf.
static uint8_t srgb_of(float linear, const float steps[256])
{
    unsigned byte = 0;
    for (unsigned bit = 128; bit; bit /= 2)
        byte += linear >= steps[byte + bit] ? bit : 0;
    return (uint8_t)byte;
}

typedef struct columns {
    epi_accessor translations, rotations, scales, tints, phases, ranks;
} columns;

static bool read_instance(const epi_reader *node, const columns *from, uint32_t row, const float tint_steps[256],
                          epi_instance *instance)
{
    *instance = EPI_INSTANCE_DEFAULTS;
    instance->row = row;
    float tint[4];
    if ((from->translations.count && !epi_accessor_floats(&from->translations, row, instance->translation)) ||
        (from->rotations.count && !epi_accessor_floats(&from->rotations, row, instance->rotation)) ||
        (from->scales.count && !epi_accessor_floats(&from->scales, row, instance->scale)) ||
        (from->phases.count && !epi_accessor_floats(&from->phases, row, &instance->phase)) ||
        (from->ranks.count && !epi_accessor_floats(&from->ranks, row, &instance->rank)) ||
        (from->tints.count && !epi_accessor_floats(&from->tints, row, tint)))
        return EPI_REFUSE(node, "instance %u holds a number that is NaN, infinite or too large", row);
    if (from->rotations.count && epi_normalize_rotation(instance->rotation) == 0)
        return EPI_REFUSE(node, "the ROTATION of instance %u is zero; no turn at all is [0, 0, 0, 1]", row);
    for (int i = 0; i < 3 && from->tints.count; i++)
        instance->tint[i] = srgb_of(tint[i], tint_steps);
    return true;
}

static bool count_rows(const epi_reader *node, json_t *attributes, uint32_t *count)
{
    const char *first = NULL, *name;
    json_t *index;
    json_object_foreach(attributes, name, index)
    {
        epi_accessor accessor;
        if (!epi_open_attribute(node, attributes, name, 1, 16, &accessor))
            return false;
        if (first && accessor.count != *count)
            return EPI_REFUSE(node, "its instances have %u of %.40s but %u of %.40s; the counts must be equal", *count,
                              first, accessor.count, name);
        first = name;
        *count = accessor.count;
    }
    return *count > 0 || EPI_REFUSE(node, EPI_INSTANCING " has no attributes");
}

static bool read_set(const epi_reader *node, const json_t *instancing, const float tint_steps[256])
{
    json_t *attributes = (json_t *)epi_field_object(node, instancing, "attributes");
    uint32_t count = 0;
    columns from;
    if (!count_rows(node, attributes, &count) ||
        !epi_open_attribute(node, attributes, "TRANSLATION", 3, 3, &from.translations) ||
        !epi_open_attribute(node, attributes, "ROTATION", 4, 4, &from.rotations) ||
        !epi_open_attribute(node, attributes, "SCALE", 3, 3, &from.scales) ||
        !epi_open_attribute(node, attributes, TINT, 3, 4, &from.tints) ||
        !epi_open_attribute(node, attributes, PHASE, 1, 1, &from.phases) ||
        !epi_open_attribute(node, attributes, RANK, 1, 1, &from.ranks))
        return false;
    epi_instance_set *set = epi_document_slot(node->document, EPI_LIST_NODES, node->index)->instances = new_set();
    set->items = g_try_new(epi_instance, count);
    if (!set->items)
        return EPI_REFUSE(node, "there is not enough memory for its %u instances", count);
    for (set->capacity = count; set->count < count; set->count++)
        if (!read_instance(node, &from, set->count, tint_steps, &set->items[set->count]))
            return false;
    return true;
}

bool epi_read_instances(const epi_reader *reader)
{
    float tint_steps[256] = {0};
    for (int i = 1; i < 256; i++)
        tint_steps[i] = (linear_of((uint8_t)(i - 1)) + linear_of((uint8_t)i)) / 2;
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_NODES); i++) {
        epi_reader node = epi_reader_at(reader, EPI_LIST_NODES, i);
        const json_t *instancing = epi_json_extension(node.item, EPI_INSTANCING);
        if (instancing && !read_set(&node, instancing, tint_steps))
            return false;
    }
    return true;
}

// --- Writing ---

static bool is_default_throughout(const epi_instance_set *set, size_t offset, size_t size)
{
    const epi_instance defaults = EPI_INSTANCE_DEFAULTS;
    for (uint32_t i = 0; i < set->count; i++)
        if (memcmp((const char *)&set->items[i] + offset, (const char *)&defaults + offset, size) != 0)
            return false;
    return true;
}

static json_t *write_floats(epi_document *document, const epi_instance_set *set, size_t offset, uint32_t components)
{
    g_autofree float *values = g_new(float, (size_t)set->count *components);
    for (size_t i = 0; i < set->count; i++)
        memcpy(values + i * components, (const char *)&set->items[i] + offset, components * sizeof(float));
    return json_integer(epi_document_add_accessor(document, values, set->count, EPI_COMPONENT_FLOAT, components));
}

static json_t *write_tints(epi_document *document, const epi_instance_set *set, const uint16_t linear[256])
{
    g_autofree uint16_t *values = g_new(uint16_t, (size_t)set->count * 3);
    for (size_t i = 0; i < (size_t)set->count * 3; i++)
        values[i] = linear[set->items[i / 3].tint[i % 3]];
    uint32_t index = epi_document_add_accessor(document, values, set->count, EPI_COMPONENT_UNSIGNED_SHORT, 3);
    json_object_set_new(epi_document_edit(document, EPI_LIST_ACCESSORS, index), "normalized", json_true());
    return json_integer(index);
}

// Another program's attribute follows its instances, and is zero for new ones.
static json_t *write_other(const epi_reader *node, const epi_instance_set *set, uint32_t index)
{
    epi_accessor from;
    if (!epi_open_accessor(node, index, &from))
        return NULL;
    uint8_t *values = g_malloc0_n(set->count, from.element_size);
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].row < from.count)
            memcpy(values + i * from.element_size, epi_accessor_element(&from, set->items[i].row), from.element_size);
    json_t *accessor = json_deep_copy(epi_document_item(node->document, EPI_LIST_ACCESSORS, index));
    static const char *const stale[] = {"byteOffset", "sparse", "min", "max"};
    for (size_t i = 0; i < G_N_ELEMENTS(stale); i++)
        json_object_del(accessor, stale[i]);
    uint32_t view = epi_document_add_view(node->document, g_bytes_new_take(values, set->count * from.element_size), 0);
    json_object_set_new(accessor, "bufferView", json_integer(view));
    json_object_set_new(accessor, "count", json_integer(set->count));
    return json_integer(epi_document_append(node->document, EPI_LIST_ACCESSORS, accessor));
}

static void write_set(const epi_reader *node, const epi_instance_set *set, const uint16_t linear[256])
{
    static const struct {
        const char *name;
        size_t offset;
        uint32_t components;
    } floats[] = {{"TRANSLATION", offsetof(epi_instance, translation), 3},
                  {"ROTATION", offsetof(epi_instance, rotation), 4},
                  {"SCALE", offsetof(epi_instance, scale), 3},
                  {PHASE, offsetof(epi_instance, phase), 1},
                  {RANK, offsetof(epi_instance, rank), 1}};
    json_t *instancing = epi_json_extension(node->item, EPI_INSTANCING);
    json_t *others = json_object_get(instancing, "attributes"), *attributes = json_object(), *index;
    for (size_t i = 0; i < G_N_ELEMENTS(floats); i++) {
        json_object_del(others, floats[i].name);
        if (i == 0 || !is_default_throughout(set, floats[i].offset, floats[i].components * sizeof(float)))
            json_object_set_new(attributes, floats[i].name,
                                write_floats(node->document, set, floats[i].offset, floats[i].components));
    }
    json_object_del(others, TINT);
    if (!is_default_throughout(set, offsetof(epi_instance, tint), 3))
        json_object_set_new(attributes, TINT, write_tints(node->document, set, linear));
    const char *name;
    json_object_foreach(others, name, index)
    {
        json_object_set_new(attributes, name, write_other(node, set, epi_json_whole(index)));
    }
    json_object_set_new(instancing, "attributes", attributes);
}

bool epi_write_instances(const epi_reader *reader)
{
    uint16_t linear[256];
    for (int i = 0; i < 256; i++)
        linear[i] = (uint16_t)lroundf(linear_of((uint8_t)i) * 65535);
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_NODES); i++) {
        epi_reader node = epi_reader_at(reader, EPI_LIST_NODES, i);
        const epi_instance_set *set = set_of(reader->document, i);
        if (set && set->count == 0)
            epi_document_set_mesh(reader->document, i, EPI_NONE);
        else if (set && set->edits != 0)
            write_set(&node, set, linear);
    }
    return epi_reader_ok(reader);
}
