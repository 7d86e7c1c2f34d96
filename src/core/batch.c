// Staging and committing.
#include "batch.h"

#include "group.h"
#include "table.h"

epi_status epi_expect_batch(epi_world *world, size_t count)
{
    if (would_pass(world, 0, count, world->reserved.batch))
        return EPI_FULL;
    return count <= world->capacities[TABLE_BATCH] ? EPI_OK : epi_grow_table(world, TABLE_BATCH, count);
}

epi_status epi_stage(epi_world *world, const staged *item, const destination *to)
{
    table *batch = &world->state.tables[TABLE_BATCH];
    TRY(epi_expect_batch(world, (size_t)batch->length + 1));
    uint32_t carrier_index = to->carrier;
    if (carrier_index == STATIC)
        TRY(epi_find_cell(world, to->transform.position, &carrier_index));

    affine local = to->transform;
    if (!to->is_local) {
        affine frame = carrier_transform(world, carrier_index);
        local = rigid_local(&frame, &to->transform);
    }
    staged *entry = &world->batch.at[batch->length];
    prefetch_ahead(entry);
    *entry = *item;
    affine_store_matrix(&local, entry->matrix.m);
    uint32_t flags = (affine_determinant(&local) < 0 ? GROUP_MIRRORED : 0) | (to->hidden ? GROUP_HIDDEN : 0);
    TRY(epi_find_group(world, carrier_index, to->kind, flags, &entry->group));

    world->groups.at[entry->group].incoming++;
    if (item->slot != NONE)
        world->slots.at[item->slot].place |= PLACE_STAGED;
    batch->length++;
    return EPI_OK;
}

destination epi_destination_of(const epi_world *world, uint32_t slot_index)
{
    const group_summary *summary = summary_of(world, slot_index);
    return (destination){.carrier = summary->carrier,
                         .kind = summary->kind,
                         .hidden = summary->flags & GROUP_HIDDEN,
                         .is_local = true,
                         .transform = local_transform(world, slot_index)};
}

epi_status epi_stage_link(epi_world *world, uint32_t slot_index, uint32_t carrier_index)
{
    destination to = epi_destination_of(world, slot_index);
    if (carrier_index != carrier_for_riders(world, summary_of(world, slot_index))) {
        to.carrier = carrier_index;
        to.is_local = false;
        to.transform = world_transform(world, slot_index);
    }
    staged item = epi_copy_decor(world, slot_index);
    return epi_stage(world, &item, &to);
}

// The table works with only SPARE_RECORDS to spare, but then has to be compacted again and again.
static epi_status make_room_for_records(epi_world *world, uint32_t added, size_t inserted)
{
    size_t live = table_live(world, TABLE_SLOTS), room = world->state.record_room;
    if (live + added <= world->reserved.decor) {
        room = room > reserved_records(&world->reserved) ? room : reserved_records(&world->reserved);
    } else {
        size_t for_moved = min_count(table_length(world, TABLE_BATCH) - added, 64 * RUN_SIZE);
        size_t for_splits = inserted < live / 2 / RUN_SIZE ? inserted * RUN_SIZE : live / 2;
        size_t wanted = (size_t)table_length(world, TABLE_RECORDS) + added + for_moved + for_splits + SPARE_RECORDS;
        room = epi_grown_size(TABLE_RECORDS, room, wanted);
    }
    TRY(epi_reserve_table(world, TABLE_RECORDS, room));
    world->state.record_room = (uint32_t)room;
    return EPI_OK;
}

static epi_status make_room(epi_world *world, uint32_t added)
{
    size_t runs = 0, inserted = 0;
    for (uint32_t index = world->first_touched; index != NONE; index = next_touched(world, index)) {
        const group *target = &world->groups.at[index];
        runs += epi_most_new_runs(target->count, target->incoming);
        inserted += target->count > 0 ? target->incoming : 0;
    }
    if (would_pass(world, world->state.run_count, runs, world->reserved.runs))
        return EPI_FULL;
    TRY(epi_make_room(world, TABLE_SLOTS, added, world->reserved.decor));
    TRY(epi_make_room(world, TABLE_NODES, 2 * runs, SIZE_MAX));
    return make_room_for_records(world, added, inserted);
}

// A counting sort, which leaves the groups in the order that they were touched. Each group's
// `incoming` goes from the start of its stretch to the end.
static void sort_by_group(epi_world *world)
{
    uint32_t count = table_length(world, TABLE_BATCH), start = count;
    for (uint32_t index = world->first_touched; index != NONE; index = next_touched(world, index)) {
        start -= world->groups.at[index].incoming;
        world->groups.at[index].incoming = start;
    }
    for (uint32_t i = 0; i < count; i++) {
        prefetch_ahead(&world->batch.at[i]);
        world->batch_order.at[world->groups.at[world->batch.at[i].group].incoming++].item = i;
    }
}

static void take_slots(epi_world *world, staged *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        items[i].slot = epi_take_entry(world, TABLE_SLOTS);
        slot *taken = &world->slots.at[items[i].slot];
        *taken = (slot){0, taken->generation + 1};
    }
}

// Breaks and links stage run after run, and most of those runs leave whole.
static void lift_all(epi_world *world, const staged *items, uint32_t count)
{
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        uint32_t run = run_of(world, items[start].slot);
        for (; end < count && run_of(world, items[end].slot) == run; end++) {
            prefetch_ahead(&items[end]);
            prefetch(&world->slots.at[items[min_count(end + LOOK_AHEAD, count - 1)].slot]);
        }
        if (end - start == world->nodes.at[run].count) {
            epi_lift_run(world, run);
            continue;
        }
        for (uint32_t i = start; i < end; i++)
            epi_lift(world, items[i].slot);
    }
}

static void place_all(epi_world *world, const staged *items, uint32_t count)
{
    sort_point *order = world->batch_order.at;
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        uint32_t group_index = items[order[start].item].group;
        for (; end < count && items[order[end].item].group == group_index; end++) {
            const staged *later = &items[order[min_count(end + RUN_SIZE, count - 1)].item];
            prefetch(later);
            prefetch(&later->group);
            prefetch(&world->slots.at[items[order[end].item].slot]);
        }
        epi_place_in_group(world, group_index, order + start, end - start);
    }
}

epi_status epi_commit_batch(epi_world *world)
{
    uint32_t count = table_length(world, TABLE_BATCH);
    if (count == 0)
        return EPI_OK;
    staged *items = world->batch.at;
    bool is_new = items->slot == NONE;
    TRY(make_room(world, is_new ? count : 0));
    sort_by_group(world);
    if (is_new)
        take_slots(world, items, count);
    else
        lift_all(world, items, count);
    place_all(world, items, count);
    return EPI_OK;
}

epi_status epi_end_batch(epi_world *world, epi_status status)
{
    table *batch = &world->state.tables[TABLE_BATCH];
    for (uint32_t i = 0; status != EPI_OK && i < batch->length; i++) {
        if (world->batch.at[i].slot != NONE)
            world->slots.at[world->batch.at[i].slot].place &= ~PLACE_STAGED;
    }
    batch->length = 0;
    epi_trim_working_memory(world);
    epi_settle_groups(world);
    return status;
}
