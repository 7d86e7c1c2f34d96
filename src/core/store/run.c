// A run holds neighbours: new decor joins the nearest run, a full run splits in space, and two small
// siblings merge. Each edit rewrites a few records on average, and at most two runs.
#include "core/store/run.h"

#include "core/store/chain.h"
#include "core/store/changes.h"

// Copies of the decor of a run or two, while they are rebuilt.
typedef struct loose_decor {
    pending items[RUN_SIZE + 1];
    sort_point order[RUN_SIZE + 1];
    uint32_t count;
} loose_decor;

static uint32_t with_spare_room(uint32_t count)
{
    return min_count(count + count / 8 + 1, RUN_SIZE);
}

static pending copy_record(const epi_world *world, const node *run, uint32_t offset)
{
    uint32_t record = run->first + offset;
    return (pending){.matrix = world->matrices.at[record],
                     .user = world->users.at[record],
                     .style = world->styles.at[record],
                     .value = value_in(world, record),
                     .group = run->group,
                     .slot = world->owners.at[record],
                     .rank = world->ranks.at[record]};
}

pending epi_copy_decor(const epi_world *world, uint32_t slot_index)
{
    return copy_record(world, &world->nodes.at[run_of(world, slot_index)],
                       world->slots.at[slot_index].place % RUN_SIZE);
}

// The caller marks the record.
static inline void write_record(epi_world *world, uint32_t run, uint32_t offset, const pending *item)
{
    uint32_t record = world->nodes.at[run].first + offset;
    world->matrices.edit[record] = item->matrix;
    world->styles.edit[record] = item->style;
    world->users.edit[record] = item->user;
    world->owners.edit[record] = item->slot;
    if (world->values.at)
        world->values.edit[record] = item->value;
    slot *owner = edit_slot(world, item->slot);
    owner->place = (owner->place & PLACE_PENDING) | (run * RUN_SIZE + offset);
    world->ranks.edit[record] = item->rank;
}

static void move_record(epi_world *world, uint32_t run, uint32_t from, uint32_t to)
{
    pending moved = copy_record(world, &world->nodes.at[run], from);
    write_record(world, run, to, &moved);
    epi_mark_records(world, world->nodes.at[run].first + to, 1);
}

static extent extent_of_records(const epi_world *world, group of, uint32_t first, uint32_t count)
{
    const kind_entry *kind = kind_of_group(world, of);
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

// --- Whole runs ---

// Writes all the records of a run, by a counting sort on their bands if they thin out.
static void write_run(epi_world *world, uint32_t index, const pending *items, const sort_point *order, uint32_t count)
{
    node *run = edit_node(world, index);
    assert(count == run->count);
    uint32_t starts[BANDS + 1] = {0};
    bool thins = has_view_distance(kind_of_group(world, run->group));
    for (uint32_t i = 0; thins && i < count; i++)
        starts[band_of(items[order[i].item].rank) + 1]++;
    for (uint32_t band = 1; thins && band < BANDS; band++)
        starts[band] += starts[band - 1];
    for (uint32_t i = 0; i < count; i++) {
        const pending *item = &items[order[i].item];
        write_record(world, index, thins ? starts[band_of(item->rank)]++ : i, item);
    }
    epi_mark_records(world, run->first, count);
    measure_run(world, run);
}

// Gives records to a run that has none.
static void fill_run(epi_world *world, uint32_t index, const pending *items, const sort_point *order, uint32_t count,
                     uint32_t capacity)
{
    node *run = edit_node(world, index);
    run->first = epi_take_records(world, capacity);
    run->count = (uint8_t)count;
    run->capacity = (uint8_t)capacity;
    write_run(world, index, items, order, count);
}

static void add_loose(loose_decor *loose, pending item)
{
    loose->items[loose->count] = item;
    loose->order[loose->count].item = loose->count;
    loose->count++;
}

static void copy_run(const epi_world *world, uint32_t index, loose_decor *loose)
{
    for (uint32_t i = 0; i < world->nodes.at[index].count; i++)
        add_loose(loose, copy_record(world, &world->nodes.at[index], i));
}

static void empty_run(epi_world *world, uint32_t index, loose_decor *loose)
{
    copy_run(world, index, loose);
    epi_free_records(world, world->nodes.at[index].first, world->nodes.at[index].capacity);
}

void epi_refresh_group(epi_world *world, group of)
{
    uint32_t root = epi_touch_group(world, of)->root;
    for (uint32_t run = epi_first_run(world, root); run != NONE; run = epi_next_run(world, run)) {
        loose_decor loose;
        loose.count = 0;
        copy_run(world, run, &loose);
        write_run(world, run, loose.items, loose.order, loose.count);
    }
    epi_refit_tree(world, root);
}

// --- Placing ---

static void locate(const kind_entry *kind, const pending *items, sort_point *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        matrix_point(&items[order[i].item].matrix, kind->center, order[i].at);
}

// Every run but the last is full. The recursion is as deep as the tree.
static uint32_t build_tree(epi_world *world, const pending *items, sort_point *order, uint32_t count)
{
    if (count <= RUN_SIZE) {
        uint32_t run = epi_take_run(world, items[order->item].group);
        fill_run(world, run, items, order, count, count);
        return run;
    }
    uint32_t low_count = (count + RUN_SIZE - 1) / RUN_SIZE / 2 * RUN_SIZE;
    epi_partition(order, count, low_count);
    uint32_t low = build_tree(world, items, order, low_count);
    uint32_t high = build_tree(world, items, order + low_count, count - low_count);
    return epi_join_nodes(world, low, high);
}

static void split_run(epi_world *world, uint32_t run, loose_decor *loose)
{
    group of = world->nodes.at[run].group;
    uint32_t sibling = epi_take_run(world, of), low_count = loose->count / 2, high_count = loose->count - low_count;
    locate(kind_of_group(world, of), loose->items, loose->order, loose->count);
    epi_partition(loose->order, loose->count, low_count);
    fill_run(world, run, loose->items, loose->order, low_count, with_spare_room(low_count));
    fill_run(world, sibling, loose->items, loose->order + low_count, high_count, with_spare_room(high_count));
    epi_add_sibling(world, run, sibling);
}

// Returns a free place in the band, made by moving the first of each later band to that band's end.
static uint32_t open_band(epi_world *world, uint32_t index, uint32_t band)
{
    const node *run = &world->nodes.at[index];
    const uint8_t *ranks = &world->ranks.at[run->first];
    uint32_t gap = run->count;
    while (gap > 0 && band_of(ranks[gap - 1]) > band) {
        uint32_t start = gap - 1;
        while (start > 0 && band_of(ranks[start - 1]) == band_of(ranks[gap - 1]))
            start--;
        move_record(world, index, start, gap);
        gap = start;
    }
    return gap;
}

static void insert(epi_world *world, uint32_t index, const pending *item)
{
    const node *run = &world->nodes.at[index];
    if (run->count < run->capacity) {
        bool thins = has_view_distance(kind_of_group(world, run->group));
        uint32_t offset = thins ? open_band(world, index, band_of(item->rank)) : run->count;
        write_record(world, index, offset, item);
        edit_node(world, index)->count++;
        epi_refresh_decor(world, item->slot);
        return;
    }
    loose_decor loose;
    loose.count = 0;
    empty_run(world, index, &loose);
    add_loose(&loose, *item);
    if (loose.count > RUN_SIZE) {
        split_run(world, index, &loose);
    } else {
        fill_run(world, index, loose.items, loose.order, loose.count, with_spare_room(loose.count));
        epi_refit_above(world, index);
    }
}

size_t epi_most_new_runs(const epi_world *world, uint32_t root, uint32_t incoming)
{
    if (root == NONE)
        return (incoming + RUN_SIZE - 1) / RUN_SIZE;
    const node *top = &world->nodes.at[root];
    if (top->height == 0 && top->count + incoming <= RUN_SIZE)
        return 0;
    // Each run that is there may split at once, and every later split uses up half a run of what comes in.
    uint64_t there = world->carriers.at[top->group.carrier].decor_count / (RUN_SIZE / 2) + 1;
    there = (uint64_t)1 << top->height < there ? (uint64_t)1 << top->height : there;
    return min_size((size_t)there + incoming / (RUN_SIZE / 2), incoming);
}

void epi_place_in_group(epi_world *world, const pending *items, sort_point *order, uint32_t count)
{
    group of = items[order->item].group;
    summary *target = epi_touch_group(world, of);
    if (count > RUN_SIZE || target->root != NONE)
        locate(kind_of_group(world, of), items, order, count);
    if (target->root == NONE) {
        target->root = build_tree(world, items, order, count);
    } else {
        for (uint32_t i = 0; i < count; i++)
            insert(world, epi_nearest_run(world, target->root, vec_of_floats(order[i].at)), &items[order[i].item]);
    }
    edit_carrier(world, of.carrier)->decor_count += count;
}

// --- Lifting ---

// Bounds shrink only here, which is once in many removals.
static void shrink_run(epi_world *world, uint32_t index)
{
    node *run = edit_node(world, index);
    uint32_t sibling = sibling_of(world, index), capacity = with_spare_room(run->count);
    if (sibling != NONE && world->nodes.at[sibling].height == 0 &&
        run->count + world->nodes.at[sibling].count <= RUN_SIZE / 2 && can_take_records(world)) {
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
    edit_carrier(world, run->group.carrier)->decor_count -= count;
    epi_touch_group(world, run->group);
    world->lifted += count;
}

void epi_lift_run(epi_world *world, uint32_t index)
{
    node *run = edit_node(world, index);
    for (uint32_t record = run->first; record < run->first + run->count; record++)
        edit_slot(world, world->owners.at[record])->place = 0;
    count_out(world, run, run->count);
    epi_free_records(world, run->first, run->capacity);
    epi_remove_run(world, index);
}

// Moves a gap to the run's end, by filling it from the end of its own band and then of each later one.
static void close_gap(epi_world *world, uint32_t index, uint32_t gap)
{
    const node *run = &world->nodes.at[index];
    const uint8_t *ranks = &world->ranks.at[run->first];
    bool thins = has_view_distance(kind_of_group(world, run->group));
    for (uint32_t last = run->count - 1u, end; gap < last; gap = end) {
        end = thins ? gap + 1 : last;
        while (end < last && band_of(ranks[end + 1]) == band_of(ranks[gap + 1]))
            end++;
        move_record(world, index, end, gap);
    }
    stamp_row(world, TABLE_RECORDS, run->first + gap);
    world->owners.edit[run->first + gap] = NO_OWNER;
}

void epi_lift(epi_world *world, uint32_t slot_index)
{
    uint32_t index = run_of(world, slot_index);
    if (world->nodes.at[index].count == 1) {
        epi_lift_run(world, index);
        return;
    }
    close_gap(world, index, world->slots.at[slot_index].place % RUN_SIZE);
    edit_slot(world, slot_index)->place = 0;
    count_out(world, edit_node(world, index), 1);
    if (!is_pending(world, *owners_of(world, index))) // or else it is about to shrink again
        shrink_run(world, index);
}

void epi_refresh_decor(epi_world *world, uint32_t slot_index)
{
    uint32_t record = record_of(world, slot_index);
    extent one = extent_of_records(world, group_of(world, slot_index), record, 1);
    epi_widen(world, run_of(world, slot_index), &one);
    epi_mark_records(world, record, 1);
    epi_touch_group(world, group_of(world, slot_index));
}
