// Every edit of a document passes through here, where it is recorded so that it can be taken back.
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"
#include "gltf/references.h"

typedef enum step_type { STEP_ALTER, STEP_APPEND, STEP_INSTANCE, STEP_TAIL } step_type;

// Holds the other state of one thing. Toggling swaps that with the document's.
typedef struct step {
    step_type type;
    uint32_t index; // for a tail, where it starts
    epi_list list;
    json_t *item; // NULL while an appended item is in the document
    epi_slot slot;
    epi_instance instance;
    epi_instance *tail; // NULL while it is in the set, which is the slot's
    uint32_t tail_count;
} step;

struct epi_change {
    GArray *steps;
    GHashTable *own; // the items that it made, which it can alter without another copy
    bool undone;
};

static void clear_step(void *memory)
{
    step *cleared = memory;
    json_decref(cleared->item);
    epi_slot_clear(&cleared->slot);
    g_free(cleared->tail);
}

void epi_document_begin_change(epi_document *document)
{
    g_return_if_fail(!document->change);
    document->change = g_new0(epi_change, 1);
    document->change->steps = g_array_new(FALSE, FALSE, sizeof(step));
    g_array_set_clear_func(document->change->steps, clear_step);
    document->change->own = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)json_decref, NULL);
}

epi_change *epi_document_end_change(epi_document *document)
{
    epi_change *change = g_steal_pointer(&document->change);
    if (!change)
        return NULL;
    g_clear_pointer(&change->own, g_hash_table_unref);
    if (change->steps->len == 0)
        g_clear_pointer(&change, epi_change_free);
    return change;
}

void epi_change_free(epi_change *change)
{
    if (change)
        g_array_unref(change->steps);
    g_free(change);
}

static void toggle_item(epi_document *document, step *with)
{
    json_t *list = document->lists[with->list], *present = json_incref(json_array_get(list, with->index));
    GArray *slots = document->slots[with->list];
    if (!present) {
        json_array_append_new(list, with->item);
        g_array_append_vals(slots, &EPI_EMPTY_SLOT, 1);
    } else if (with->type == STEP_ALTER) {
        json_array_set_new(list, with->index, with->item);
    }
    epi_slot *slot = epi_document_slot(document, with->list, with->index), other = with->slot;
    with->slot = *slot;
    *slot = other;
    with->item = present;
    if (present && with->type == STEP_APPEND) {
        json_array_remove(list, with->index);
        g_array_remove_index(slots, with->index);
        document->indexed[with->list] = MIN(document->indexed[with->list], with->index);
    }
    epi_assets_forget(document->assets, with->list, with->index, with->type == STEP_ALTER);
    document->derived = NULL;
}

static void toggle_tail(step *with)
{
    epi_instance_set *set = with->slot.instances;
    if (with->tail) {
        epi_instance_set_append(set, with->tail, with->tail_count);
        g_clear_pointer(&with->tail, g_free);
        return;
    }
    with->tail_count = set->count - with->index;
    with->tail = g_memdup2(set->items + with->index, with->tail_count * sizeof(epi_instance));
    for (uint32_t i = with->index; i < set->count; i++)
        g_array_append_val(set->touched, i);
    set->count = with->index;
}

static void toggle(epi_document *document, step *with, bool undoing)
{
    if (with->type == STEP_ALTER || with->type == STEP_APPEND) {
        toggle_item(document, with);
        return;
    }
    epi_instance_set *set = with->slot.instances;
    set->edits += undoing ? -1 : 1;
    if (with->type == STEP_TAIL) {
        toggle_tail(with);
        return;
    }
    epi_instance other = with->instance;
    with->instance = set->items[with->index];
    set->items[with->index] = other;
    g_array_append_val(set->touched, with->index);
}

void epi_document_toggle_change(epi_document *document, epi_change *change)
{
    change->undone = !change->undone;
    unsigned count = change->steps->len;
    for (unsigned i = 0; i < count; i++)
        toggle(document, &g_array_index(change->steps, step, change->undone ? count - 1 - i : i), change->undone);
}

static void record(epi_document *document, step done)
{
    if (document->change)
        g_array_append_val(document->change->steps, done);
    else
        clear_step(&done);
}

// `wanted` holds the new state.
static void perform(epi_document *document, step wanted)
{
    epi_pin_unused(document);
    if (document->change && json_is_object(wanted.item))
        g_hash_table_add(document->change->own, json_incref(wanted.item));
    toggle(document, &wanted, false);
    record(document, wanted);
}

json_t *epi_document_edit(epi_document *document, epi_list list, uint32_t index)
{
    json_t *item = (json_t *)epi_document_item(document, list, index);
    g_return_val_if_fail(item, NULL);
    if (!document->change || g_hash_table_contains(document->change->own, item)) {
        epi_pin_unused(document);
        epi_assets_forget(document->assets, list, index, true);
        document->derived = NULL;
        return item;
    }
    step wanted = {STEP_ALTER, index, list, json_deep_copy(item), .slot = *epi_document_slot(document, list, index)};
    if (wanted.slot.bytes)
        g_bytes_ref(wanted.slot.bytes);
    if (wanted.slot.instances)
        g_rc_box_acquire(wanted.slot.instances);
    perform(document, wanted);
    return wanted.item;
}

uint32_t epi_document_append_slot(epi_document *document, epi_list list, json_t *item, epi_slot slot)
{
    uint32_t index = epi_document_count(document, list);
    perform(document, (step){STEP_APPEND, index, list, item, .slot = slot});
    return index;
}

uint32_t epi_document_append(epi_document *document, epi_list list, json_t *item)
{
    return epi_document_append_slot(document, list, item, EPI_EMPTY_SLOT);
}

void epi_document_erase(epi_document *document, epi_list list, uint32_t index)
{
    perform(document, (step){STEP_ALTER, index, list, json_null(), .slot = EPI_EMPTY_SLOT});
}

void epi_document_write_instance(epi_document *document, epi_instance_set *set, uint32_t index,
                                 const epi_instance *instance)
{
    perform(document, (step){STEP_INSTANCE, index, .slot.instances = g_rc_box_acquire(set), .instance = *instance});
}

void epi_document_extend_set(epi_document *document, epi_instance_set *set, const epi_instance *instances,
                             uint32_t count)
{
    if (count == 0)
        return;
    epi_pin_unused(document);
    record(document, (step){STEP_TAIL, set->count, .slot.instances = g_rc_box_acquire(set)});
    epi_instance_set_append(set, instances, count);
    set->edits++;
}

void epi_document_shorten_set(epi_document *document, epi_instance_set *set, uint32_t count)
{
    if (count < set->count)
        perform(document, (step){STEP_TAIL, count, .slot.instances = g_rc_box_acquire(set)});
}
