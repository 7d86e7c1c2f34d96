// Removing decor, by its id or by where it is. Neither allocates.
#include "core/change/carrier.h"
#include "core/description.h"
#include "core/failure.h"
#include "core/space/query.h"
#include "core/store/chain.h"
#include "core/store/records.h"

epi_status epi_remove_decor(epi_world *world, const epi_decor *decor, size_t count)
{
    TRY(enter_with_decor(world, decor, count, true));
    for (size_t i = 0; i < count; i++) {
        if (has_decor(world, decor[i])) // it may have gone with its parent, or be listed twice
            epi_erase_with_riders(world, decor[i].index);
    }
    epi_settle(world);
    return EPI_OK;
}

// Trees cannot change under a query, so what it finds is listed first. The list runs through the user values of the
// decor on it, which are about to go.
typedef struct doomed_list {
    epi_world *world;
    uint32_t first;
} doomed_list;

static void doom(void *context, uint32_t record, double distance)
{
    (void)distance;
    doomed_list *list = context;
    uint32_t slot_index = slot_in(list->world, record);
    if (is_pending(list->world, slot_index))
        return;
    edit_slot(list->world, slot_index)->place |= PLACE_PENDING;
    stamp_row(list->world, TABLE_RECORDS, record);
    list->world->users.edit[record] = list->first;
    list->first = slot_index;
}

static uint32_t next_doomed(const epi_world *world, uint32_t slot_index)
{
    return (uint32_t)world->users.at[record_of(world, slot_index)];
}

epi_status epi_remove_found_decor(epi_world *world, const epi_query *queries, size_t count, size_t *removed)
{
    TRY(enter(world, count == 0 || is_description(queries)));
    epi_query query;
    for (size_t i = 0; i < count; i++)
        TRY(blame(world, "queries", i, epi_read_query(world, queries, i, &query)));
    doomed_list list = {world, NONE};
    for (size_t i = 0; i < count; i++) {
        epi_read_query(world, queries, i, &query);
        epi_search_world(world, &query, doom, &list);
    }

    // Each leaves its parent first, so that none is erased as a rider while the list still runs through it.
    for (uint32_t at = list.first; at != NONE && table_live(world, TABLE_CHAINS) > 0; at = next_doomed(world, at))
        epi_clear_parent(world, at);
    uint32_t before = table_live(world, TABLE_SLOTS);
    for (uint32_t at = list.first, next; at != NONE; at = next) {
        next = next_doomed(world, at);
        epi_erase_with_riders(world, at);
    }
    if (removed)
        *removed = before - table_live(world, TABLE_SLOTS);
    epi_settle(world);
    return EPI_OK;
}
