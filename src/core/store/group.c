// Each carrier has one stretch of the table of summaries. One that it outgrows becomes a hole, and holes are used
// again by class of size. Nothing outside this table and its carrier points into it, so a full table can be packed.
#include "core/store/group.h"

#include "core/store/table.h"

static summary *edit_summaries(epi_world *world, uint32_t first, uint32_t count)
{
    stamp_rows(world, TABLE_SUMMARIES, first, count);
    return &world->summaries.edit[first];
}

static void move_summaries(epi_world *world, uint32_t to, uint32_t from, uint32_t count)
{
    if (count > 0 && to != from)
        memmove(edit_summaries(world, to, count), &world->summaries.at[from], count * sizeof(summary));
}

// --- Stretches ---

// The sizes of a class differ in so many of their low bits.
static uint32_t class_bits(uint32_t size)
{
    return size < 32 ? 0 : highest_bit(size) - 3;
}

static uint32_t class_of(uint32_t size)
{
    return size < 32 ? size : 8 * (class_bits(size) + 1) + (size >> class_bits(size));
}

// Rounds up, by at most an eighth, to the least size of a class. That leaves a large carrier room to grow.
static uint32_t capacity_for(uint32_t count)
{
    uint32_t low = (1u << class_bits(count)) - 1;
    return (count + low) & ~low;
}

// A hole's first summary has its size as `first`, and the next hole of its class as `root`.
static void free_stretch(epi_world *world, uint32_t first, uint32_t size)
{
    if (size == 0)
        return;
    uint32_t *holes = &world->state.summary_holes[class_of(size)];
    *edit_summaries(world, first, 1) = (summary){.first = size, .root = *holes, .flags = SUMMARY_HOLE};
    *holes = first;
}

void epi_pack_summaries(epi_world *world)
{
    table *summaries = &world->state.tables[TABLE_SUMMARIES];
    uint32_t packed = 0;
    for (uint32_t at = 0; at < summaries->length;) {
        const summary *first = &world->summaries.at[at];
        if (first->flags & SUMMARY_HOLE) {
            at += first->first;
            continue;
        }
        carrier *owner = edit_carrier(world, first->carrier);
        cargo *load = edit_cargo(world, first->carrier);
        move_summaries(world, packed, at, load->count);
        if (packed != at)
            touch_carrier(world, world->summaries.at[packed].carrier); // the index has a copy of where they are
        at += owner->summary_capacity;
        owner->summary_capacity = load->count;
        load->first = packed;
        packed += load->count;
    }
    summaries->length = packed;
    for (uint32_t i = 0; i < SUMMARY_SIZE_CLASSES; i++)
        world->state.summary_holes[i] = NONE;
}

// Raises `size` to that of the stretch.
static uint32_t take_stretch(epi_world *world, uint32_t *size)
{
    for (uint32_t i = class_of(*size); i <= class_of(capacity_for(*size)); i++) {
        uint32_t first = world->state.summary_holes[i];
        if (first != NONE && world->summaries.at[first].first >= *size) {
            world->state.summary_holes[i] = world->summaries.at[first].root;
            *size = world->summaries.at[first].first;
            return first;
        }
    }
    *size = capacity_for(*size);
    table *summaries = &world->state.tables[TABLE_SUMMARIES];
    if (world->state.summary_room - summaries->length < *size)
        epi_pack_summaries(world);
    assert(world->state.summary_room - summaries->length >= *size);
    summaries->length += *size;
    return summaries->length - *size;
}

void epi_plan_summaries(const epi_world *world, uint32_t carrier_index, uint32_t added, summary_needs *needs)
{
    uint32_t count = world->cargoes.at[carrier_index].count + added;
    needs->added += added;
    needs->moved += count > world->carriers.at[carrier_index].summary_capacity ? capacity_for(count) : 0;
    needs->largest = max_size(needs->largest, added > 0 ? count : 0);
}

epi_status epi_make_room_for_summaries(epi_world *world, const summary_needs *needs)
{
    size_t live = table_live(world, TABLE_SUMMARIES) + needs->added, room = world->state.summary_room;
    size_t unpacked = table_length(world, TABLE_SUMMARIES) + needs->moved;
    size_t enough = min_size(unpacked, live + needs->largest + needs->largest / 8);
    bool is_reserved = world->reserved.fixed || live <= world->reserved.runs;
    room = is_reserved ? max_size(room, reserved_summaries(&world->reserved)) : room;
    if (world->reserved.fixed && enough > room)
        return refuse_as_full(world, "runs");
    if (!is_reserved || enough > room)
        room = epi_grown_size(TABLE_SUMMARIES, room, min_size(unpacked, enough + live / 4));
    TRY(epi_reserve_table(world, TABLE_SUMMARIES, room));
    world->state.summary_room = (uint32_t)room;
    return EPI_OK;
}

void epi_widen_summaries(epi_world *world, uint32_t carrier_index, uint32_t added)
{
    const cargo *load = &world->cargoes.at[carrier_index];
    if (load->count + added <= world->carriers.at[carrier_index].summary_capacity)
        return;
    uint32_t capacity = load->count + added, first = take_stretch(world, &capacity);
    move_summaries(world, first, load->first, load->count);
    free_stretch(world, load->first, world->carriers.at[carrier_index].summary_capacity);
    edit_carrier(world, carrier_index)->summary_capacity = capacity;
    edit_cargo(world, carrier_index)->first = first;
}

// --- Groups ---

// Where the group's first summary is, or would go.
static uint32_t place_of(const epi_world *world, group of)
{
    const cargo *load = &world->cargoes.at[of.carrier];
    uint32_t low = load->first;
    for (uint32_t count = load->count; count > 0; count /= 2) {
        bool is_after = group_of_summary(&world->summaries.at[low + count / 2]).key < of.key;
        low += is_after ? count - count / 2 : 0;
    }
    return low;
}

const summary *epi_find_group(const epi_world *world, group of)
{
    const cargo *load = &world->cargoes.at[of.carrier];
    uint32_t at = place_of(world, of);
    bool is_there = at < load->first + load->count && group_of_summary(&world->summaries.at[at]).key == of.key;
    return is_there ? &world->summaries.at[at] : NULL;
}

summary *epi_touch_group(epi_world *world, group of)
{
    assert(epi_find_group(world, of));
    summary *touched = edit_summaries(world, place_of(world, of), 1);
    touched->flags |= SUMMARY_TOUCHED;
    touch_carrier(world, of.carrier);
    return touched;
}

// Makes the `old_count` summaries from `at` on into `new_count`, by moving those after them.
static void resize_group(epi_world *world, uint32_t carrier_index, uint32_t at, uint32_t old_count, uint32_t new_count)
{
    cargo *load = edit_cargo(world, carrier_index);
    move_summaries(world, at + new_count, at + old_count, load->first + load->count - (at + old_count));
    load->count += new_count - old_count;
    world->state.tables[TABLE_SUMMARIES].live += new_count - old_count;
    assert(load->count <= world->carriers.at[carrier_index].summary_capacity);
}

void epi_add_group(epi_world *world, group of)
{
    uint32_t at = place_of(world, of);
    resize_group(world, of.carrier, at, 0, 1);
    *edit_summaries(world, at, 1) = (summary){.carrier = of.carrier,
                                              .kind = kind_index_of(of),
                                              .root = NONE,
                                              .flags = of.key & (GROUP_MIRRORED | GROUP_HIDDEN)};
    edit_kind(world, kind_index_of(of))->group_count++;
}

// --- Settling ---

static void count_bands(const epi_world *world, const node *run, uint8_t kept[BANDS + 1])
{
    memset(kept, run->count, BANDS + 1);
    if (!has_view_distance(kind_of_group(world, run->group)))
        return;
    memset(kept, 0, BANDS + 1);
    for (uint32_t i = 0; i < run->count; i++)
        kept[band_of(world->ranks.at[run->first + i]) + 1] = (uint8_t)(i + 1);
    for (uint32_t band = 1; band <= BANDS; band++)
        kept[band] = kept[band] > kept[band - 1] ? kept[band] : kept[band - 1];
}

// Stops counting past MOST_SUMMARISED_RUNS.
static uint32_t count_runs(const epi_world *world, uint32_t root)
{
    if (world->nodes.at[root].height >= MOST_SUMMARISED_RUNS)
        return MOST_SUMMARISED_RUNS + 1;
    uint32_t count = 0;
    for (uint32_t run = epi_first_run(world, root); run != NONE && count <= MOST_SUMMARISED_RUNS; count++)
        run = epi_next_run(world, run);
    return count;
}

// Writes the summaries of a group that had `old_count`, and returns how many it has now.
static uint32_t summarise(epi_world *world, uint32_t at, uint32_t old_count)
{
    summary shared = world->summaries.at[at];
    shared.radius = max_float(world->nodes.at[shared.root].extent.radius, LEAST_RADIUS);
    shared.flags &= GROUP_MIRRORED | GROUP_HIDDEN;
    shared.flags |= world->kinds.at[shared.kind].desc.marker ? SUMMARY_MARKER : 0;
    memset(shared.kept, 0, sizeof shared.kept);

    uint32_t spare = world->carriers.at[shared.carrier].summary_capacity - world->cargoes.at[shared.carrier].count;
    uint32_t runs = is_drawn(&shared) ? count_runs(world, shared.root) : 0;
    uint32_t count = runs > 0 && runs <= min_count(MOST_SUMMARISED_RUNS, old_count + spare) ? runs : 1;
    resize_group(world, shared.carrier, at, old_count, count);
    shared.flags |= count < runs ? SUMMARY_TREE : 0;
    summary *written = edit_summaries(world, at, count);
    for (uint32_t i = 0, run = NONE; i < count; i++, shared.flags |= SUMMARY_FURTHER) {
        written[i] = shared;
        if (count == runs) {
            run = i == 0 ? epi_first_run(world, shared.root) : epi_next_run(world, run);
            written[i].first = world->nodes.at[run].first;
            count_bands(world, &world->nodes.at[run], written[i].kept);
        }
    }
    return count;
}

uint32_t epi_settle_summaries(epi_world *world, uint32_t carrier_index, extent *grown)
{
    const cargo *load = &world->cargoes.at[carrier_index];
    uint32_t touched = 0;
    for (uint32_t at = load->first, count; at < load->first + load->count; at += count) {
        const summary *first = &world->summaries.at[at];
        for (count = 1; at + count < load->first + load->count && first[count].flags & SUMMARY_FURTHER;)
            count++;
        if (!(first->flags & SUMMARY_TOUCHED))
            continue;
        touched++;
        if (first->root == NONE) {
            edit_kind(world, first->kind)->group_count--;
            resize_group(world, carrier_index, at, count, 0);
            count = 0;
        } else {
            extent_add(grown, &world->nodes.at[first->root].extent);
            count = summarise(world, at, count);
        }
    }
    if (load->count == 0) {
        free_stretch(world, load->first, world->carriers.at[carrier_index].summary_capacity);
        edit_carrier(world, carrier_index)->summary_capacity = 0;
    }
    return touched;
}

cargo epi_cargo_of_convoy(const epi_world *world, uint32_t page)
{
    const cargo *loads = &world->cargoes.at[(size_t)page * PAGE_ROWS];
    cargo all = {.view_distance = -1, .whole_distance = INFINITY, .first = loads->first};
    bool is_row = true;
    for (const cargo *load = loads; load < loads + PAGE_ROWS; load++) {
        all.radius = max_float(all.radius, load->radius + load->offset);
        all.sway = max_float(all.sway, load->sway);
        all.view_distance = max_float(all.view_distance, load->view_distance);
        if (load->count == 0)
            continue;
        all.coarse_distance = max_float(all.coarse_distance, load->coarse_distance);
        all.whole_distance = min_float(all.whole_distance, load->whole_distance);
        all.first = all.count == 0 ? load->first : all.first;
        is_row = is_row && load->first == all.first + all.count;
        all.count += load->count;
    }
    for (uint32_t i = 0; is_row && i < all.count; i++)
        is_row = is_drawn(&world->summaries.at[all.first + i]);
    all.count = is_row ? all.count : 0;
    return all;
}
