// Linking decor to bodies and to other decor.
#include "core/change/batch.h"
#include "core/failure.h"
#include "core/shape/nearest.h"
#include "core/store/chain.h"

// Queues all that rides the pending decor, each for its parent's carrier, unless it is pending itself.
static epi_status queue_riders(epi_world *world)
{
    for (uint32_t i = 0; i < table_length(world, TABLE_BATCH); i++) {
        for (uint32_t rider = first_rider_of(world, world->batch.at[i].slot); rider != NONE;) {
            uint32_t carrier_index = carrier_for_riders(world, world->batch.at[i].group.carrier);
            if (!is_pending(world, rider))
                TRY(epi_queue_link(world, rider, carrier_index));
            rider = chain_of(world, rider)->next;
        }
    }
    return EPI_OK;
}

// Here and below, decor is linked to the nearest body of the search, if there is one, and else to the carrier.
static epi_status queue_from_run(epi_world *world, const keyed *slots, uint32_t count, uint32_t carrier_index,
                                 nearest_search *search)
{
    if (search)
        epi_focus_on_run(search, world, slots->key, count);
    for (const keyed *at = slots; at < slots + count; at++) {
        if (is_pending(world, at->item))
            continue;
        if (search)
            carrier_index = epi_search_nearest(search, world_anchor(world, at->item)).body.index;
        TRY(epi_queue_link(world, at->item, carrier_index));
    }
    return EPI_OK;
}

static epi_status link_all(epi_world *world, const epi_decor *decor, size_t count, uint32_t carrier_index,
                           nearest_search *search)
{
    TRY(epi_expect_batch(world, count));
    // In the order of their runs, which hold neighbours, rather than the host's.
    keyed *keys = batch_keys(world);
    for (size_t i = 0; i < count; i++)
        keys[i] = (keyed){run_of(world, decor[i].index), decor[i].index};
    const keyed *order = epi_sort_by_key(keys, (uint32_t)count);
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        for (; end < count && order[end].key == order[start].key; end++)
            prefetch(&world->slots.at[order[min_count(end + RUN_SIZE, (uint32_t)count - 1)].item]);
        TRY(queue_from_run(world, order + start, end - start, carrier_index, search));
    }
    uint32_t listed = table_length(world, TABLE_BATCH); // each once, however often the host named it
    TRY(queue_riders(world));
    TRY(epi_commit_batch(world));
    for (uint32_t i = 0; i < listed; i++)
        epi_clear_parent(world, world->batch.at[i].slot);
    for (uint32_t i = 0; i < listed; i++) { // none of them rides another now
        epi_outdate_sway(world, world->batch.at[i].slot);
        epi_share_sway(world, world->batch.at[i].slot);
    }
    return EPI_OK;
}

epi_status epi_attach(epi_world *world, const epi_decor *decor, size_t count, epi_body body)
{
    TRY(enter_with_decor(world, decor, count, true));
    if (!has_body(world, body))
        return EPI_STALE_ID;
    return epi_end_batch(world, link_all(world, decor, count, body.index, NULL));
}

epi_status epi_attach_nearest(epi_world *world, const epi_decor *decor, size_t count, const epi_body *bodies,
                              size_t body_count)
{
    TRY(enter_with_decor(world, decor, count, true));
    TRY(epi_check_bodies(world, "bodies", bodies, body_count));
    nearest_search search;
    TRY(epi_start_search(world, bodies, body_count, &search));
    return epi_end_batch(world, link_all(world, decor, count, STATIC, &search));
}

epi_status epi_detach(epi_world *world, const epi_decor *decor, size_t count)
{
    TRY(enter_with_decor(world, decor, count, true));
    return epi_end_batch(world, link_all(world, decor, count, STATIC, NULL));
}

static epi_status link_to_decor(epi_world *world, uint32_t rider, uint32_t parent)
{
    TRY(epi_make_room_for_chains(world, (size_t)!chain_of(world, rider) + !chain_of(world, parent)));
    uint32_t carrier_index = carrier_for_riders(world, group_of(world, parent).carrier);
    if (carrier_index != carrier_for_riders(world, group_of(world, rider).carrier)) {
        TRY(epi_queue_link(world, rider, carrier_index));
        TRY(queue_riders(world));
        TRY(epi_commit_batch(world));
    }
    epi_set_parent(world, rider, parent);
    return EPI_OK;
}

epi_status epi_attach_to_decor(epi_world *world, epi_decor decor, epi_decor parent)
{
    TRY(enter(world, true));
    if (!has_decor(world, decor) || !has_decor(world, parent))
        return EPI_STALE_ID;
    if (epi_rides(world, parent.index, decor.index))
        return EPI_CYCLE;
    return epi_end_batch(world, link_to_decor(world, decor.index, parent.index));
}
