// Adding decor, whose parents may be in the same call.
#include "batch.h"
#include "chain.h"
#include "decor.h"
#include "group.h"
#include "table.h"

// A staged parent is a slot, or this with the parent's place in the batch.
#define IN_BATCH 0x80000000u

// In the map of parents: no entry so far has had this id, and no rider has used it either.
#define UNSEEN (NONE - 1)

static uint64_t key_of(epi_decor id)
{
    return (uint64_t)id.generation << 32 | id.index;
}

// Only the ids that are named as parents need remembering.
static epi_status note_parents(epi_world *world, const epi_decor_desc *descs, size_t count)
{
    map *parents = &world->maps[MAP_PARENTS];
    for (size_t i = 0; i < count; i++) {
        const epi_decor_desc *desc = DESCRIPTION_AT(descs, i);
        if (EPI_IS_NULL(desc->parent) || epi_map_get(parents, key_of(desc->parent)) != NONE)
            continue;
        if (would_pass(world, parents->count, 1, world->reserved.chained))
            return EPI_FULL;
        TRY(epi_map_reserve(parents, &world->desc.allocator, parents->count + 1));
        epi_map_set(parents, key_of(desc->parent), UNSEEN);
    }
    return EPI_OK;
}

static void forget_parents(epi_world *world, const epi_decor_desc *descs, size_t count)
{
    for (size_t i = 0; world->maps[MAP_PARENTS].count > 0 && i < count; i++) {
        const epi_decor_desc *desc = DESCRIPTION_AT(descs, i);
        epi_map_remove(&world->maps[MAP_PARENTS], key_of(desc->parent));
    }
}

// Finds a new decor's parent and carrier, and counts the chains that linking them will add.
static epi_status resolve_parent(epi_world *world, epi_decor id, staged *item, destination *to, size_t *chains)
{
    map *parents = &world->maps[MAP_PARENTS];
    item->parent = epi_map_get(parents, key_of(id));
    if (item->parent == UNSEEN) {
        if (!has_decor(world, id))
            return EPI_STALE_ID;
        item->parent = id.index;
        epi_map_set(parents, key_of(id), id.index);
        *chains += !chain_of(world, id.index);
    }
    const group_summary *summary = item->parent & IN_BATCH
                                       ? &world->summaries.at[world->batch.at[item->parent & ~IN_BATCH].group]
                                       : summary_of(world, item->parent);
    to->carrier = carrier_for_riders(world, summary);
    ++*chains;
    return EPI_OK;
}

// A chosen phase comes from how much decor there was before, so it is the same in every run.
static uint8_t phase_of(const epi_world *world, const epi_decor_desc *desc)
{
    if (desc->phase < 0)
        return (uint8_t)scramble((uint64_t)table_live(world, TABLE_SLOTS) + table_length(world, TABLE_BATCH));
    return (uint8_t)(unsigned)((desc->phase - floorf(desc->phase)) * 256 + 0.5f);
}

static epi_status stage_new(epi_world *world, const epi_decor_desc *desc, size_t *chains)
{
    destination to = {.carrier = STATIC,
                      .kind = desc->kind.index,
                      .hidden = desc->hidden,
                      .transform = affine_of_transform(&desc->transform)};
    if ((unsigned)desc->space > EPI_SPACE_BODY)
        return EPI_BAD_ARGUMENT;
    if (!is_transform(&to.transform) || !isfinite(desc->phase))
        return EPI_BAD_NUMBER;
    if (!has_kind(world, desc->kind))
        return EPI_STALE_ID;

    staged item = {.user = desc->user,
                   .style = {{desc->tint[0], desc->tint[1], desc->tint[2]}, phase_of(world, desc)},
                   .slot = NONE,
                   .parent = NONE};
    if (!EPI_IS_NULL(desc->parent)) {
        TRY(resolve_parent(world, desc->parent, &item, &to, chains));
    } else if (!EPI_IS_NULL(desc->body)) {
        if (!has_body(world, desc->body))
            return EPI_STALE_ID;
        to.carrier = desc->body.index;
    }
    to.is_local = desc->space == EPI_SPACE_BODY && is_body(world, to.carrier);

    map *parents = &world->maps[MAP_PARENTS];
    if (!EPI_IS_NULL(desc->id) && epi_map_get(parents, key_of(desc->id)) != NONE) {
        epi_map_set(parents, key_of(desc->id), IN_BATCH | table_length(world, TABLE_BATCH));
        *chains += item.parent == NONE;
    }
    return epi_stage(world, &item, &to);
}

static epi_status add(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *decor)
{
    TRY(epi_expect_batch(world, count));
    TRY(note_parents(world, descs, count));
    size_t chains = 0;
    for (size_t i = 0; i < count; i++) {
        const epi_decor_desc *later = DESCRIPTION_AT(descs, i + LOOK_AHEAD < count ? i + LOOK_AHEAD : i);
        if (!EPI_IS_NULL(later->body))
            epi_prefetch_group(world, later->body.index, later->kind.index);
        TRY(stage_new(world, DESCRIPTION_AT(descs, i), &chains));
    }
    TRY(epi_make_room_for_chains(world, chains));
    TRY(epi_commit_batch(world));

    const staged *items = world->batch.at;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = items[i].parent;
        if (parent != NONE)
            epi_set_parent(world, items[i].slot, parent & IN_BATCH ? items[parent & ~IN_BATCH].slot : parent);
        if (decor)
            decor[i] = decor_id(world, items[i].slot);
    }
    return EPI_OK;
}

epi_status epi_add_decor(epi_world *world, const epi_decor_desc *descs, size_t count, epi_decor *decor)
{
    if (!world || (count > 0 && !IS_DESCRIPTION(descs)))
        return EPI_BAD_ARGUMENT;
    epi_status status = add(world, descs, count, decor);
    forget_parents(world, descs, count);
    return epi_end_batch(world, status);
}
