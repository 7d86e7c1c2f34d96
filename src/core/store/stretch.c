// A stretch that its carrier outgrows becomes a hole, and holes are used again by class of size. Nothing outside this
// table and its carrier points into a stretch, so the rest are closed by sliding stretches down, a few in each call.
#include "core/store/stretch.h"

#include "core/store/table.h"

// With an eighth of the table to spare, this pace gets through all of it before the other half of that is used.
#define SLID_FOR_EACH_APPENDED 32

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

// A hole's first summary has its size as `first`, and its neighbours in its class's list as `carrier` and `root`.
static void free_stretch(epi_world *world, uint32_t first, uint32_t size)
{
    if (size == 0)
        return;
    uint32_t *holes = &world->state.summary_holes[class_of(size)];
    *edit_summaries(world, first, 1) = (summary){.first = size, .carrier = NONE, .root = *holes, .flags = SUMMARY_HOLE};
    if (*holes != NONE)
        edit_summaries(world, *holes, 1)->carrier = first;
    *holes = first;
}

// Returns its size.
static uint32_t take_hole(epi_world *world, uint32_t first)
{
    const summary hole = world->summaries.at[first];
    if (hole.root != NONE)
        edit_summaries(world, hole.root, 1)->carrier = hole.carrier;
    if (hole.carrier != NONE)
        edit_summaries(world, hole.carrier, 1)->root = hole.root;
    else
        world->state.summary_holes[class_of(hole.first)] = hole.root;
    return hole.first;
}

void epi_free_summaries(epi_world *world, uint32_t carrier_index)
{
    free_stretch(world, world->cargoes.at[carrier_index].first, world->carriers.at[carrier_index].summary_capacity);
    edit_carrier(world, carrier_index)->summary_capacity = 0;
}

// Moves a stretch down, and returns where the next one starts. Unless `squeezes`, it leaves a carrier that awaits
// settling its spare room.
static uint32_t slide_stretch(epi_world *world, uint32_t from, uint32_t *to, bool squeezes)
{
    const uint32_t index = world->summaries.at[from].carrier, count = world->cargoes.at[index].count;
    const carrier *owner = &world->carriers.at[index];
    const uint32_t next = from + owner->summary_capacity;
    if (owner->summary_capacity > count && (squeezes || owner->next_touched == NONE))
        edit_carrier(world, index)->summary_capacity = count;
    if (*to != from) {
        move_summaries(world, *to, from, count);
        edit_cargo(world, index)->first = *to;
        touch_carrier(world, index); // the index has a copy of where they are
    }
    *to += owner->summary_capacity;
    return next;
}

// Goes through about `budget` summaries from `to` on, and leaves the holes among them as one.
static void slide_stretches(epi_world *world, uint32_t to, size_t budget)
{
    table *summaries = &world->state.tables[TABLE_SUMMARIES];
    uint32_t from = to;
    for (size_t spent = 0; from < summaries->length && spent < budget; spent++) {
        uint32_t start = to;
        if (world->summaries.at[from].flags & SUMMARY_HOLE)
            from += take_hole(world, from);
        else
            from = slide_stretch(world, from, &to, budget == SIZE_MAX);
        spent += to - start;
    }
    world->state.next_to_slide = from < summaries->length ? to : NONE;
    if (from < summaries->length)
        free_stretch(world, to, from - to);
    else
        summaries->length = to;
}

void epi_tidy_summaries(epi_world *world)
{
    uint32_t room = world->state.summary_room, next = world->state.next_to_slide;
    bool is_short = room - table_length(world, TABLE_SUMMARIES) < (room - table_live(world, TABLE_SUMMARIES)) / 2;
    if (world->appended > 0 && (is_short || next != NONE))
        slide_stretches(world, next == NONE ? 0 : next, SLID_FOR_EACH_APPENDED * world->appended);
    world->appended = 0;
}

void epi_pack_summaries(epi_world *world)
{
    slide_stretches(world, 0, SIZE_MAX);
}

// Raises `size` to that of the stretch.
static uint32_t take_stretch(epi_world *world, uint32_t *size)
{
    for (uint32_t i = class_of(*size); i <= class_of(capacity_for(*size)); i++) {
        uint32_t first = world->state.summary_holes[i];
        if (first != NONE && world->summaries.at[first].first >= *size) {
            *size = take_hole(world, first);
            return first;
        }
    }
    *size = capacity_for(*size);
    table *summaries = &world->state.tables[TABLE_SUMMARIES];
    if (world->state.summary_room - summaries->length < *size)
        epi_pack_summaries(world);
    assert(world->state.summary_room - summaries->length >= *size);
    summaries->length += *size;
    world->appended += *size;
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
