// Adding decor, whose parents may be in the same call.
#include "core/change/batch.h"
#include "core/description.h"
#include "core/store/chain.h"
#include "core/store/table.h"

// The parent of a pending decor is a slot, or this with the parent's place in the batch.
#define IN_BATCH 0x80000000u

// In the map of parents: no entry so far has had this id, and no rider has used it either.
#define UNSEEN (NONE - 1)

// The host's table of new ids, at the indices of saved ones. Its `ids` is NULL when decor is only being added.
typedef struct saved_ids {
    epi_decor *ids;
    size_t count;
} saved_ids;

static epi_decor_desc read_decor(const epi_decor_desc *descs, size_t index)
{
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    read_description(&desc, sizeof desc, descs, index);
    return desc;
}

static uint64_t key_of(epi_decor id)
{
    return (uint64_t)id.generation << 32 | id.index;
}

// What an id that is named as a parent stands for. NULL for any other id.
static uint32_t *named_parent(epi_world *world, epi_decor id)
{
    uint32_t row = EPI_IS_NULL(id) ? NONE : epi_map_find(world, TABLE_PARENTS, key_of(id));
    return row == NONE ? NULL : &world->map_entries[TABLE_PARENTS].edit[row].value;
}

// Only the ids that are named as parents need remembering.
static epi_status note_parents(epi_world *world, const epi_decor_desc *descs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        epi_decor parent = read_decor(descs, i).parent;
        if (EPI_IS_NULL(parent) || named_parent(world, parent))
            continue;
        TRY(CHECK_CAPACITY(world, chained, table_live(world, TABLE_PARENTS), 1));
        TRY(epi_make_room(world, TABLE_PARENTS, 1));
        epi_map_add(world, TABLE_PARENTS, key_of(parent), UNSEEN);
    }
    return EPI_OK;
}

// Finds a new decor's parent and carrier, and counts the chains that linking them will add.
static epi_status resolve_parent(epi_world *world, epi_decor id, saved_ids loaded, pending *item, destination *to,
                                 size_t *chains)
{
    uint32_t *parent = named_parent(world, id);
    assert(parent);
    if (*parent == UNSEEN) {
        if (loaded.ids)
            id = id.index < loaded.count ? loaded.ids[id.index] : (epi_decor){0};
        if (!has_decor(world, id))
            return EPI_STALE_ID;
        *parent = id.index;
        *chains += !chain_of(world, id.index);
    }
    item->slot = *parent;
    group above = *parent & IN_BATCH ? world->batch.at[*parent & ~IN_BATCH].group : group_of(world, *parent);
    to->carrier = carrier_for_riders(world, above.carrier);
    ++*chains;
    return EPI_OK;
}

// A phase and a rank that are chosen come from how much decor was added before, so they are the same in every run.
static pending new_item(const epi_world *world, const epi_decor_desc *desc)
{
    uint32_t chosen = scramble(world->state.decor_ever_added + table_length(world, TABLE_BATCH));
    uint32_t phase = desc->phase < 0 ? chosen : (uint32_t)((desc->phase - floorf(desc->phase)) * 256 + 0.5f);
    uint32_t rank = desc->rank < 0 ? chosen >> 24 : (uint32_t)min_float(desc->rank * RANKS + 0.5f, RANKS - 1);
    return (pending){.user = desc->user,
                     .style = {{desc->tint[0], desc->tint[1], desc->tint[2]}, (uint8_t)phase},
                     .value = desc->value,
                     .slot = NONE,
                     .rank = (uint8_t)rank};
}

static epi_status queue_one(epi_world *world, const epi_decor_desc *desc, saved_ids loaded, size_t *chains)
{
    if (loaded.ids && (EPI_IS_NULL(desc->id) || desc->id.index >= loaded.count))
        return EPI_BAD_ARGUMENT;
    destination to = {.carrier = STATIC,
                      .kind = desc->kind.index,
                      .hidden = desc->hidden,
                      .transform = affine_of_transform(&desc->transform)};
    if ((unsigned)desc->space > EPI_SPACE_BODY)
        return EPI_BAD_ARGUMENT;
    if (!is_transform(&to.transform) || !isfinite(desc->phase) || !(desc->rank <= 1) || !isfinite(desc->value))
        return EPI_BAD_NUMBER;
    if (!has_kind(world, desc->kind))
        return EPI_STALE_ID;
    if (desc->value != 0)
        TRY(make_room_for_values(world));

    pending item = new_item(world, desc);
    if (!EPI_IS_NULL(desc->parent)) {
        TRY(resolve_parent(world, desc->parent, loaded, &item, &to, chains));
    } else if (!EPI_IS_NULL(desc->body)) {
        if (!has_body(world, desc->body))
            return EPI_STALE_ID;
        to.carrier = desc->body.index;
    }
    to.is_local = desc->space == EPI_SPACE_BODY && is_body(world, to.carrier);

    uint32_t *as_parent = named_parent(world, desc->id);
    if (as_parent) {
        *as_parent = IN_BATCH | table_length(world, TABLE_BATCH);
        *chains += item.slot == NONE;
    }
    return epi_queue_new(world, &item, &to);
}

// Gives each item its slot, and links that to its parent.
static void take_slots(epi_world *world)
{
    pending *items = world->batch.edit;
    for (pending *item = items; item < items + table_length(world, TABLE_BATCH); item++) {
        uint32_t generation = NEXT_GENERATION(world, TABLE_SLOTS, slots) + 1, parent = item->slot;
        item->slot = epi_take_row(world, TABLE_SLOTS);
        *edit_slot(world, item->slot) = (slot){0, generation};
        if (parent != NONE)
            epi_join_parent(world, item->slot, parent & IN_BATCH ? items[parent & ~IN_BATCH].slot : parent);
    }
    world->state.decor_ever_added += table_length(world, TABLE_BATCH);
}

epi_status epi_add_queued(epi_world *world)
{
    TRY(epi_prepare_new_batch(world));
    take_slots(world);
    epi_place_batch(world);
    return EPI_OK;
}

static epi_status add(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *decor, saved_ids loaded)
{
    TRY(epi_expect_batch(world, count));
    TRY(note_parents(world, descs, count));
    size_t chains = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_ahead(description_at(descs, i));
        epi_decor_desc desc = read_decor(descs, i);
        if (!(loaded.ids && desc.falling))
            TRY(blame(world, "descs", i, queue_one(world, &desc, loaded, &chains)));
    }
    TRY(epi_make_room_for_chains(world, chains));
    TRY(epi_add_queued(world));

    for (size_t i = 0, queued = 0; i < count && (decor || loaded.ids || chains > 0); i++) {
        if (loaded.ids && read_decor(descs, i).falling)
            continue;
        uint32_t slot_index = world->batch.at[queued++].slot;
        if (chains > 0 && parent_of(world, slot_index) != NONE) // a parent comes before its riders
            epi_inherit_sway(world, slot_index);
        if (decor)
            decor[i] = decor_id(world, slot_index);
        if (loaded.ids)
            loaded.ids[read_decor(descs, i).id.index] = decor_id(world, slot_index);
    }
    return EPI_OK;
}

static epi_status end_adding(epi_world *world, epi_status status)
{
    clear_table(world, TABLE_PARENTS);
    return epi_end_batch(world, status);
}

epi_status epi_add_decor(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *decor)
{
    TRY(enter(world, count == 0 || is_description(descs)));
    return end_adding(world, add(world, descs, count, decor, (saved_ids){0}));
}

epi_status epi_load_decor(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *loaded,
                          size_t loaded_count)
{
    TRY(enter(world, count == 0 || (is_description(descs) && loaded)));
    return end_adding(world, add(world, descs, count, NULL, (saved_ids){loaded, loaded_count}));
}
