// A run holds neighbours: new decor joins the nearest run, a full run splits in space, and two small
// siblings merge. Each edit rewrites a few records on average, and at most two runs.
#include "run.h"

#include "chain.h"
#include "extent.h"
#include "group.h"

// Copies of the decor of a run or two, while they are rebuilt.
typedef struct loose_decor {
    staged items[RUN_SIZE + 1];
    sort_point order[RUN_SIZE + 1];
    uint32_t count;
} loose_decor;

static uint32_t with_spare_room(uint32_t count)
{
    return min_count(count + count / 8 + 1, RUN_SIZE);
}

staged epi_copy_decor(const epi_world *world, uint32_t slot_index)
{
    uint32_t record = record_of(world, slot_index);
    return (staged){.matrix = world->matrices.at[record],
                    .user = world->users.at[record],
                    .style = world->styles.at[record],
                    .slot = slot_index,
                    .group = world->nodes.at[run_of(world, slot_index)].group};
}

static void write_record(epi_world *world, uint32_t run, uint32_t offset, const staged *item)
{
    uint32_t record = world->nodes.at[run].first + offset;
    world->matrices.at[record] = item->matrix;
    world->styles.at[record] = item->style;
    world->users.at[record] = item->user;
    world->owners.at[record] = item->slot;
    slot *owner = &world->slots.at[item->slot];
    owner->place = (owner->place & PLACE_STAGED) | (run * RUN_SIZE + offset);
}

static extent extent_of_records(const epi_world *world, uint32_t group_index, uint32_t first, uint32_t count)
{
    const kind_entry *kind = kind_of_group(world, group_index);
    extent whole = EMPTY_EXTENT;
    for (uint32_t record = first; record < first + count; record++) {
        const chain *link = chain_of(world, world->owners.at[record]);
        extent_add_decor(&whole, kind, &world->matrices.at[record], link ? link->carried_sway : 0);
    }
    return whole;
}

static void measure_run(const epi_world *world, node *run)
{
    run->extent = extent_of_records(world, run->group, run->first, run->count);
}

// Gives records to a run that has none.
static void fill_run(epi_world *world, uint32_t index, const staged *items, const sort_point *order, uint32_t count,
                     uint32_t capacity)
{
    node *run = &world->nodes.at[index];
    run->first = epi_take_records(world, capacity);
    run->count = (uint8_t)count;
    run->capacity = (uint8_t)capacity;
    for (uint32_t i = 0; i < count; i++)
        write_record(world, index, i, &items[order[i].item]);
    epi_mark_records(world, run->first, count);
    measure_run(world, run);
}

static void add_loose(loose_decor *loose, const staged *item)
{
    loose->items[loose->count] = *item;
    loose->order[loose->count].item = loose->count;
    loose->count++;
}

static void empty_run(epi_world *world, uint32_t index, loose_decor *loose)
{
    const node *run = &world->nodes.at[index];
    for (uint32_t i = 0; i < run->count; i++) {
        staged item = epi_copy_decor(world, world->owners.at[run->first + i]);
        add_loose(loose, &item);
    }
    epi_free_records(world, run->first, run->capacity);
}

static void locate(const kind_entry *kind, const staged *items, sort_point *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        matrix_point(&items[order[i].item].matrix, kind->center, order[i].at);
}

// Thinning draws the start of a run, which must then be spread over all of it.
static void shuffle_for_thinning(const kind_entry *kind, sort_point *order, uint32_t count)
{
    for (uint32_t i = 1; has_view_distance(kind) && i < count; i++) {
        uint32_t other = scramble((uint64_t)order[i].item << 8 | i) % (i + 1);
        sort_point point = order[i];
        order[i] = order[other];
        order[other] = point;
    }
}

// Every run but the last is full. The recursion is as deep as the tree.
static uint32_t build_tree(epi_world *world, uint32_t group_index, sort_point *order, uint32_t count)
{
    if (count <= RUN_SIZE) {
        uint32_t run = epi_take_run(world, group_index);
        shuffle_for_thinning(kind_of_group(world, group_index), order, count);
        fill_run(world, run, world->batch.at, order, count, count);
        return run;
    }
    uint32_t low_count = (count + RUN_SIZE - 1) / RUN_SIZE / 2 * RUN_SIZE;
    epi_partition(order, count, low_count);
    uint32_t low = build_tree(world, group_index, order, low_count);
    uint32_t high = build_tree(world, group_index, order + low_count, count - low_count);
    return epi_join_nodes(world, low, high);
}

static void split_run(epi_world *world, uint32_t run, loose_decor *loose)
{
    uint32_t group_index = world->nodes.at[run].group, sibling = epi_take_run(world, group_index);
    const kind_entry *kind = kind_of_group(world, group_index);
    uint32_t low_count = loose->count / 2, high_count = loose->count - low_count;
    locate(kind, loose->items, loose->order, loose->count);
    epi_partition(loose->order, loose->count, low_count);
    shuffle_for_thinning(kind, loose->order, low_count);
    shuffle_for_thinning(kind, loose->order + low_count, high_count);
    fill_run(world, run, loose->items, loose->order, low_count, with_spare_room(low_count));
    fill_run(world, sibling, loose->items, loose->order + low_count, high_count, with_spare_room(high_count));
    epi_add_sibling(world, run, sibling);
}

static void insert(epi_world *world, uint32_t index, const staged *item)
{
    node *run = &world->nodes.at[index];
    if (run->count < run->capacity) {
        write_record(world, index, run->count++, item);
        epi_refresh_decor(world, item->slot);
        return;
    }
    loose_decor loose;
    loose.count = 0;
    empty_run(world, index, &loose);
    add_loose(&loose, item);
    if (loose.count > RUN_SIZE) {
        split_run(world, index, &loose);
    } else {
        fill_run(world, index, loose.items, loose.order, loose.count, with_spare_room(loose.count));
        epi_refit_above(world, index);
    }
}

size_t epi_most_new_runs(uint32_t count, uint32_t incoming)
{
    // A split uses up half a run of decor, and lifting may have emptied the group first.
    size_t by_splitting = ((size_t)count + incoming) / (RUN_SIZE / 2) + 1;
    return count == 0 ? (incoming + RUN_SIZE - 1) / RUN_SIZE : by_splitting < incoming ? by_splitting : incoming;
}

void epi_place_in_group(epi_world *world, uint32_t group_index, sort_point *order, uint32_t count)
{
    group *target = &world->groups.at[group_index];
    locate(kind_of_group(world, group_index), world->batch.at, order, count);
    if (target->root == NONE) {
        target->root = build_tree(world, group_index, order, count);
    } else {
        for (uint32_t i = 0; i < count; i++)
            insert(world, epi_nearest_run(world, target->root, vec_of_floats(order[i].at)),
                   &world->batch.at[order[i].item]);
    }
    target->count += count;
    world->carriers.at[world->summaries.at[group_index].carrier].decor_count += count;
}

// Bounds shrink only here, which is once in many removals.
static void shrink_run(epi_world *world, uint32_t index)
{
    node *run = &world->nodes.at[index];
    uint32_t sibling = sibling_of(world, index), capacity = with_spare_room(run->count);
    if (sibling != NONE && world->nodes.at[sibling].height == 0 &&
        run->count + world->nodes.at[sibling].count <= RUN_SIZE / 2) {
        loose_decor loose;
        loose.count = 0;
        empty_run(world, sibling, &loose);
        empty_run(world, index, &loose);
        epi_remove_run(world, sibling);
        fill_run(world, index, loose.items, loose.order, loose.count, with_spare_room(loose.count));
        epi_refit_above(world, index);
    } else if (with_spare_room(capacity) <= run->capacity && capacity < run->capacity) {
        epi_free_records(world, run->first + capacity, run->capacity - capacity);
        run->capacity = (uint8_t)capacity;
        measure_run(world, run);
        epi_refit_above(world, index);
    }
}

static void count_out(epi_world *world, node *run, uint32_t count)
{
    run->count = (uint8_t)(run->count - count);
    world->groups.at[run->group].count -= count;
    world->carriers.at[world->summaries.at[run->group].carrier].decor_count -= count;
    touch_group(world, run->group);
}

void epi_lift_run(epi_world *world, uint32_t index)
{
    node *run = &world->nodes.at[index];
    for (uint32_t record = run->first; record < run->first + run->count; record++)
        world->slots.at[world->owners.at[record]].place = 0;
    count_out(world, run, run->count);
    epi_free_records(world, run->first, run->capacity);
    epi_remove_run(world, index);
}

void epi_lift(epi_world *world, uint32_t slot_index)
{
    uint32_t index = run_of(world, slot_index), offset = world->slots.at[slot_index].place % RUN_SIZE;
    node *run = &world->nodes.at[index];
    if (run->count == 1) {
        epi_lift_run(world, index);
        return;
    }
    uint32_t last = run->first + run->count - 1;
    if (run->first + offset != last) {
        staged moved = epi_copy_decor(world, world->owners.at[last]);
        write_record(world, index, offset, &moved);
        epi_mark_records(world, run->first + offset, 1);
    }
    world->owners.at[last] = NO_OWNER;
    world->slots.at[slot_index].place = 0;
    count_out(world, run, 1);
    if (!is_staged(world, world->owners.at[run->first])) // or else it is about to shrink again
        shrink_run(world, index);
}

void epi_refresh_decor(epi_world *world, uint32_t slot_index)
{
    uint32_t run = run_of(world, slot_index), record = record_of(world, slot_index);
    extent one = extent_of_records(world, world->nodes.at[run].group, record, 1);
    epi_widen(world, run, &one);
    epi_mark_records(world, record, 1);
    touch_group(world, world->nodes.at[run].group);
}
