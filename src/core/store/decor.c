// Reading and listing decor.
#include "core/store/decor.h"

#include "core/description.h"
#include "core/failure.h"
#include "core/store/chain.h"
#include "core/store/records.h"

// `count` if all are living.
static size_t first_stale(const epi_world *world, const epi_decor *decor, size_t count)
{
    size_t entry = 0;
    while (entry < count && has_decor(world, decor[entry]))
        entry++;
    return entry;
}

epi_status epi_check_decor(epi_world *world, const epi_decor *decor, size_t count)
{
    size_t entry = first_stale(world, decor, count);
    return blame(world, "decor", entry, entry < count ? EPI_STALE_ID : EPI_OK);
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
    group of = group_of(world, slot_index);
    uint32_t record = record_of(world, slot_index);
    bool is_local = space == EPI_SPACE_BODY && is_body(world, of.carrier);
    affine transform = is_local ? local_transform(world, slot_index) : world_transform(world, slot_index);
    affine_store_transform(&transform, &desc->transform);
    desc->space = space;
    desc->kind = kind_id(world, kind_index_of(of));
    desc->body = body_id(world, of.carrier);
    desc->parent = decor_id(world, parent_of(world, slot_index));
    desc->id = decor_id(world, slot_index);
    desc->user = world->users.at[record];
    desc->phase = (float)world->styles.at[record].phase / 256;
    memcpy(desc->tint, world->styles.at[record].tint, sizeof desc->tint);
    desc->hidden = of.key & GROUP_HIDDEN;
    desc->falling = world->carriers.at[of.carrier].type == CARRIER_CLOUD;
    desc->rank = (float)world->ranks.at[record] / RANKS;
    desc->value = value_in(world, record);
}

epi_status epi_read_decor(const epi_world *world, const epi_decor *decor, size_t count, epi_space space,
                          epi_decor_desc *descs, size_t size)
{
    if (!world || (count > 0 && (!decor || !descs)) || size > UINT32_MAX || (unsigned)space > EPI_SPACE_BODY)
        return EPI_BAD_ARGUMENT;
    if (first_stale(world, decor, count) < count)
        return EPI_STALE_ID;
    epi_decor_desc desc;
    memset(&desc, 0, sizeof desc); // the padding too, so that hosts can compare and hash what they read
    desc.size = (uint32_t)size;
    for (size_t i = 0; i < count; i++) {
        describe(world, decor[i].index, space, &desc);
        write_struct((char *)descs + i * size, size, &desc, sizeof desc);
    }
    return EPI_OK;
}

uint32_t epi_first_run_on(const epi_world *world, uint32_t carrier_index)
{
    const summary *first = first_summary(world, carrier_index);
    return first ? epi_first_run(world, first->root) : NONE;
}

uint32_t epi_next_run_on(const epi_world *world, uint32_t run)
{
    uint32_t next = epi_next_run(world, run);
    const summary *after = next == NONE ? next_group(world, epi_find_group(world, world->nodes.at[run].group)) : NULL;
    return after ? epi_first_run(world, after->root) : next;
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
        for (uint32_t run = epi_first_run_on(world, body.index); run != NONE; run = epi_next_run_on(world, run)) {
            for (uint32_t offset = 0; offset < world->nodes.at[run].count; offset++)
                list_if_root(world, owners_of(world, run)[offset], &list);
        }
    }
    return list.count;
}

static void list_markers(const epi_world *world, uint32_t carrier_index, listing *list)
{
    for (const summary *at = first_summary(world, carrier_index); at; at = next_group(world, at)) {
        uint32_t run = at->flags & SUMMARY_MARKER ? epi_first_run(world, at->root) : NONE;
        for (; run != NONE; run = epi_next_run(world, run)) {
            for (uint32_t offset = 0; offset < world->nodes.at[run].count; offset++)
                list_one(world, owners_of(world, run)[offset], list);
        }
    }
}

size_t epi_list_moved_markers(const epi_world *world, epi_decor *markers, size_t capacity)
{
    listing list = {markers, capacity, 0};
    for (uint32_t at = world ? next_awake(world, 0) : NONE; at != NONE; at = next_awake(world, at + 1)) {
        if (has_moved(world, at) && world->carriers.at[at].has_markers)
            list_markers(world, at, &list);
    }
    return list.count;
}
