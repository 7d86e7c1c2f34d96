// Reading and listing decor.
#include "batch.h"
#include "chain.h"
#include "decor.h"
#include "group.h"

epi_status epi_check_decor(const epi_world *world, const epi_decor *decor, size_t count)
{
    if (!world || (count > 0 && !decor))
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        if (!has_decor(world, decor[i]))
            return EPI_STALE_ID;
    }
    return EPI_OK;
}

bool epi_has_decor(const epi_world *world, epi_decor decor)
{
    return world && has_decor(world, decor);
}

epi_decor epi_record_decor(const epi_world *world, uint32_t record)
{
    return decor_id(world, world && record < table_length(world, TABLE_RECORDS) ? slot_in(world, record) : NONE);
}

static void describe(const epi_world *world, uint32_t slot_index, epi_space space, epi_decor_desc *desc)
{
    const group_summary *summary = summary_of(world, slot_index);
    uint32_t record = record_of(world, slot_index);
    bool is_local = space == EPI_SPACE_BODY && is_body(world, summary->carrier);
    affine transform = is_local ? local_transform(world, slot_index) : world_transform(world, slot_index);
    affine_store_transform(&transform, &desc->transform);
    desc->space = space;
    desc->kind = kind_id(world, summary->kind);
    desc->body = body_id(world, summary->carrier);
    desc->parent = decor_id(world, parent_of(world, slot_index));
    desc->id = decor_id(world, slot_index);
    desc->user = world->users.at[record];
    desc->phase = (float)world->styles.at[record].phase / 256;
    memcpy(desc->tint, world->styles.at[record].tint, sizeof desc->tint);
    desc->hidden = summary->flags & GROUP_HIDDEN;
    desc->falling = world->carriers.at[summary->carrier].type == CARRIER_CLOUD;
}

epi_status epi_read_decor(const epi_world *world, const epi_decor *decor, size_t count, epi_space space,
                          epi_decor_desc *descs, size_t size)
{
    if ((count > 0 && !descs) || size > UINT32_MAX || (unsigned)space > EPI_SPACE_BODY)
        return EPI_BAD_ARGUMENT;
    TRY(epi_check_decor(world, decor, count));
    epi_decor_desc desc;
    memset(&desc, 0, sizeof desc); // the padding too, so that hosts can compare and hash what they read
    desc.size = (uint32_t)size;
    for (size_t i = 0; i < count; i++) {
        describe(world, decor[i].index, space, &desc);
        write_struct((char *)descs + i * size, size, &desc, sizeof desc);
    }
    return EPI_OK;
}

typedef struct listing {
    epi_decor *decor;
    size_t capacity, count;
} listing;

static void list_one(const epi_world *world, uint32_t slot_index, listing *list)
{
    if (list->decor && list->count < list->capacity)
        list->decor[list->count] = decor_id(world, slot_index);
    list->count++;
}

// A rider is passed over here, and listed after its parent.
static void list_if_root(const epi_world *world, uint32_t root, listing *list)
{
    for (uint32_t at = parent_of(world, root) == NONE ? root : NONE; at != NONE; at = epi_next_rider(world, root, at))
        list_one(world, at, list);
}

size_t epi_list_decor(const epi_world *world, epi_body body, epi_decor *decor, size_t capacity)
{
    listing list = {decor, capacity, 0};
    if (world && EPI_IS_NULL(body)) {
        for (uint32_t i = 0; i < table_length(world, TABLE_SLOTS); i++) {
            if (world->slots.at[i].generation % 2 == 1)
                list_if_root(world, i, &list);
        }
    } else if (world && has_body(world, body)) {
        carrier_walk walk = start_carrier_walk(world, body.index);
        for (uint32_t at; (at = epi_next_on_carrier(world, &walk)) != NONE;)
            list_if_root(world, at, &list);
    }
    return list.count;
}

size_t epi_list_moved_markers(const epi_world *world, epi_decor *markers, size_t capacity)
{
    listing list = {markers, capacity, 0};
    for (uint32_t i = 0; world && i < table_length(world, TABLE_GROUPS); i++) {
        const group_summary *summary = &world->summaries.at[i];
        if (!(summary->flags & GROUP_MARKER) || !has_moved(world, summary->carrier))
            continue;
        for (uint32_t run = epi_first_run(world, world->groups.at[i].root); run != NONE;
             run = epi_next_run(world, run)) {
            for (uint32_t offset = 0; offset < world->nodes.at[run].count; offset++)
                list_one(world, world->owners.at[world->nodes.at[run].first + offset], &list);
        }
    }
    return list.count;
}
