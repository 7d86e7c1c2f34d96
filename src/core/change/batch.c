// Queueing and committing.
#include "core/change/batch.h"

#include "core/space/index.h"
#include "core/store/stretch.h"
#include "core/store/table.h"

epi_status epi_expect_batch(epi_world *world, size_t count)
{
    TRY(CHECK_CAPACITY(world, batch, 0, count));
    return count <= world->capacities[TABLE_BATCH] ? EPI_OK : epi_make_room(world, TABLE_BATCH, count);
}

epi_status epi_queue_new(epi_world *world, const pending *item, const destination *to)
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
    pending *entry = &world->batch.edit[batch->length++];
    prefetch_ahead(entry);
    *entry = *item;
    affine_store_matrix(&local, entry->matrix.m);
    uint32_t flags = (affine_determinant(&local) < 0 ? GROUP_MIRRORED : 0) | (to->hidden ? GROUP_HIDDEN : 0);
    entry->group = (group){carrier_index, to->kind << GROUP_KIND_SHIFT | flags};
    return EPI_OK;
}

epi_status epi_queue(epi_world *world, const pending *item, const destination *to)
{
    assert(!is_pending(world, item->slot));
    TRY(epi_queue_new(world, item, to));
    edit_slot(world, item->slot)->place |= PLACE_PENDING;
    return EPI_OK;
}

destination epi_destination_of(const epi_world *world, uint32_t slot_index)
{
    group of = group_of(world, slot_index);
    return (destination){.carrier = of.carrier,
                         .kind = kind_index_of(of),
                         .hidden = of.key & GROUP_HIDDEN,
                         .is_local = true,
                         .transform = local_transform(world, slot_index)};
}

epi_status epi_queue_link(epi_world *world, uint32_t slot_index, uint32_t carrier_index)
{
    destination to = epi_destination_of(world, slot_index);
    if (carrier_index != carrier_for_riders(world, to.carrier)) {
        to.carrier = carrier_index;
        to.is_local = false;
        to.transform = world_transform(world, slot_index);
    }
    pending item = epi_copy_decor(world, slot_index);
    return epi_queue(world, &item, &to);
}

// --- Sorting by group ---

// Until a group is placed, each entry of the order has that group where its position will be.
static group group_in_order(const epi_world *world, uint32_t at)
{
    group of;
    memcpy(&of, world->batch_order.at[at].at, sizeof of);
    return of;
}

// Sorts the keys, and leaves them in the half of their memory that starts at `to`.
static void sort_keys(keyed *keys, uint32_t count, keyed *to)
{
    const keyed *sorted = epi_sort_by_key(keys, count);
    if (sorted != to)
        memcpy(to, sorted, count * sizeof *to);
}

static void sort_by_group(epi_world *world)
{
    const pending *items = world->batch.at;
    uint32_t count = table_length(world, TABLE_BATCH);
    keyed *keys = batch_keys(world);
    for (uint32_t i = 0; i < count; i++) {
        prefetch_ahead(&items[i].group);
        keys[i] = (keyed){items[i].group.key, i};
    }
    sort_keys(keys, count, keys);
    for (uint32_t i = 0; i < count; i++) {
        prefetch(&items[keys[min_count(i + LOOK_AHEAD, count - 1)].item].group);
        keys[i].key = items[keys[i].item].group.carrier;
    }
    // The order is twice as wide, so written from the front it never catches up with keys in the second half.
    keyed *sorted = keys + count;
    sort_keys(keys, count, sorted);
    for (uint32_t i = 0; i < count; i++) {
        prefetch(&items[sorted[min_count(i + LOOK_AHEAD, count - 1)].item].group);
        sort_point entry = {.item = sorted[i].item};
        memcpy(entry.at, &items[entry.item].group, sizeof(group));
        memcpy(&world->batch_order.edit[i], &entry, sizeof entry);
    }
}

static uint32_t end_of_group(const epi_world *world, uint32_t start)
{
    uint32_t end = start + 1;
    while (end < table_length(world, TABLE_BATCH) &&
           is_same_group(group_in_order(world, end), group_in_order(world, start)))
        end++;
    return end;
}

// --- Making room ---

// What the decor that is bound for one carrier may add to it.
typedef struct delivery {
    uint32_t carrier, end; // of its stretch of the order
    uint32_t groups, summaries;
    size_t runs, inserted;
} delivery;

static delivery plan_delivery(const epi_world *world, uint32_t start)
{
    delivery plan = {.carrier = group_in_order(world, start).carrier};
    for (; start < table_length(world, TABLE_BATCH) && group_in_order(world, start).carrier == plan.carrier;
         start = plan.end) {
        plan.end = end_of_group(world, start);
        const summary *there = epi_find_group(world, group_in_order(world, start));
        uint32_t root = there ? there->root : NONE;
        size_t runs = epi_most_new_runs(world, root, plan.end - start);
        plan.runs += runs;
        plan.groups += !there;
        plan.inserted += there ? plan.end - start : 0;
        bool is_small = runs <= MOST_SUMMARISED_RUNS &&
                        (root == NONE || (1u << world->nodes.at[root].height) <= MOST_SUMMARISED_RUNS);
        plan.summaries += is_small ? (uint32_t)runs : !there;
    }
    return plan;
}

static epi_status make_room(epi_world *world, uint32_t added)
{
    uint32_t count = table_length(world, TABLE_BATCH);
    size_t runs = 0, groups = 0, inserted = 0, unindexed_cells = 0;
    summary_needs needs = {0};
    for (uint32_t start = 0; start < count;) {
        delivery plan = plan_delivery(world, start);
        runs += plan.runs;
        groups += plan.groups;
        inserted += plan.inserted;
        unindexed_cells += world->carriers.at[plan.carrier].type == CARRIER_CELL && is_awake(world, plan.carrier);
        epi_plan_summaries(world, plan.carrier, plan.summaries, &needs);
        start = plan.end;
    }
    TRY(CHECK_CAPACITY(world, decor, table_live(world, TABLE_SLOTS), added));
    TRY(CHECK_CAPACITY(world, runs, world->state.runs, runs));
    if (world->reserved.fixed && table_live(world, TABLE_NODES) + 2 * runs - groups > reserved_nodes(&world->reserved))
        return refuse_as_full(world, "runs");
    TRY(epi_make_room(world, TABLE_SLOTS, added));
    TRY(epi_make_room(world, TABLE_NODES, 2 * runs - groups));
    TRY(epi_make_room_for_summaries(world, &needs));
    TRY(epi_make_room_in_index(world, unindexed_cells));
    return epi_make_room_for_records(world, added, count - added, inserted);
}

// --- Committing ---

static void add_groups(epi_world *world)
{
    for (uint32_t start = 0; start < table_length(world, TABLE_BATCH);) {
        delivery plan = plan_delivery(world, start);
        epi_widen_summaries(world, plan.carrier, plan.summaries);
        for (; plan.groups > 0 && start < plan.end; start = end_of_group(world, start)) {
            if (!epi_find_group(world, group_in_order(world, start)))
                epi_add_group(world, group_in_order(world, start));
        }
        start = plan.end;
    }
}

static epi_status prepare(epi_world *world, uint32_t added)
{
    if (table_length(world, TABLE_BATCH) == 0)
        return EPI_OK;
    sort_by_group(world);
    TRY(make_room(world, added));
    add_groups(world);
    return EPI_OK;
}

epi_status epi_prepare_new_batch(epi_world *world)
{
    return prepare(world, table_length(world, TABLE_BATCH));
}

// Breaks and links queue run after run, and most of those runs leave whole.
static void lift_all(epi_world *world, const pending *items, uint32_t count)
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

void epi_place_batch(epi_world *world)
{
    const pending *items = world->batch.at;
    sort_point *order = world->batch_order.edit;
    for (uint32_t start = 0, end, count = table_length(world, TABLE_BATCH); start < count; start = end) {
        end = end_of_group(world, start);
        for (uint32_t i = start; i < end; i++) {
            const pending *later = &items[order[min_count(i + RUN_SIZE, count - 1)].item];
            prefetch(later);
            prefetch(&later->rank);
            prefetch(&world->slots.at[items[order[i].item].slot]);
        }
        epi_place_in_group(world, items, order + start, end - start);
    }
}

epi_status epi_commit_batch(epi_world *world)
{
    epi_status status = prepare(world, 0);
    if (status == EPI_OK) {
        lift_all(world, world->batch.at, table_length(world, TABLE_BATCH));
        epi_place_batch(world);
    }
    return status;
}

epi_status epi_end_batch(epi_world *world, epi_status status)
{
    table *batch = &world->state.tables[TABLE_BATCH];
    for (uint32_t i = 0; status != EPI_OK && i < batch->length; i++) {
        uint32_t slot_index = world->batch.at[i].slot; // for new decor it is a parent, if anything, and not pending
        if (slot_index < table_length(world, TABLE_SLOTS))
            edit_slot(world, slot_index)->place &= ~PLACE_PENDING;
    }
    batch->length = 0;
    epi_trim_working_memory(world);
    epi_settle(world);
    return status;
}
