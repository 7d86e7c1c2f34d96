// Riders are a list on their parent, and every walk goes by those links, with no stack.
#include "chain.h"

#include "batch.h"
#include "extent.h"
#include "table.h"

epi_status epi_make_room_for_chains(epi_world *world, size_t count)
{
    TRY(epi_make_room(world, TABLE_CHAINS, count, world->reserved.chained));
    return epi_map_reserve(&world->maps[MAP_CHAINS], &world->desc.allocator, world->maps[MAP_CHAINS].count + count);
}

// For a slot that is known to have one.
static chain *link_at(const epi_world *world, uint32_t slot_index)
{
    return &world->chains.at[epi_map_get(&world->maps[MAP_CHAINS], slot_index)];
}

static chain *ensure_link(epi_world *world, uint32_t slot_index)
{
    if (!chain_of(world, slot_index)) {
        uint32_t index = epi_take_entry(world, TABLE_CHAINS);
        world->chains.at[index] = (chain){NONE, NONE, NONE, NONE, 0, 0};
        epi_map_set(&world->maps[MAP_CHAINS], slot_index, index);
    }
    return link_at(world, slot_index);
}

static void free_if_unlinked(epi_world *world, uint32_t slot_index)
{
    const chain *link = chain_of(world, slot_index);
    if (link && link->parent == NONE && link->first_rider == NONE) {
        epi_free_entry(world, TABLE_CHAINS, (uint32_t)(link - world->chains.at));
        epi_map_remove(&world->maps[MAP_CHAINS], slot_index);
    }
}

static void leave_parent(epi_world *world, chain *link)
{
    uint32_t parent = link->parent;
    if (parent == NONE)
        return;
    if (link->next != NONE)
        link_at(world, link->next)->previous = link->previous;
    if (link->previous != NONE)
        link_at(world, link->previous)->next = link->next;
    else
        link_at(world, parent)->first_rider = link->next;
    link->parent = link->previous = link->next = NONE;
    free_if_unlinked(world, parent);
}

static uint32_t next_after_riders(const epi_world *world, uint32_t root, uint32_t slot_index)
{
    while (slot_index != root) {
        const chain *link = link_at(world, slot_index);
        if (link->next != NONE)
            return link->next;
        slot_index = link->parent;
    }
    return NONE;
}

uint32_t epi_next_rider(const epi_world *world, uint32_t root, uint32_t slot_index)
{
    uint32_t rider = first_rider_of(world, slot_index);
    return rider != NONE ? rider : next_after_riders(world, root, slot_index);
}

bool epi_rides(const epi_world *world, uint32_t slot_index, uint32_t root)
{
    // The way up to the root is no longer than the root has riders. Counting those off at the same
    // pace keeps a long chain cheap to build from either end.
    for (uint32_t counted = root; slot_index != NONE && counted != NONE;
         counted = epi_next_rider(world, root, counted)) {
        if (slot_index == root)
            return true;
        slot_index = parent_of(world, slot_index);
    }
    return false;
}

// Sets a decor's carried sway to its parent's weight at its anchor. True if that changed it.
static bool inherit_sway(epi_world *world, uint32_t slot_index)
{
    chain *link = link_at(world, slot_index);
    float sway = 0;
    uint8_t phase = 0;
    if (link->parent != NONE) {
        const chain *above = link_at(world, link->parent);
        const kind_entry *kind = kind_of(world, link->parent);
        uint32_t record = record_of(world, link->parent);
        double length = sway_length(kind, &world->matrices.at[record]);
        sway = above->carried_sway;
        if (length > 0) {
            vec offset = vec_sub(world_anchor(world, slot_index), world_anchor(world, link->parent));
            double distance = clamp(vec_length(offset), 0, length);
            sway += (float)(kind->desc.sway * distance * distance / length);
        }
        if (sway > 0)
            phase = above->carried_sway > 0 ? above->carried_phase : world->styles.at[record].phase;
    }
    if (sway == link->carried_sway && phase == link->carried_phase)
        return false;
    link->carried_sway = sway;
    link->carried_phase = phase;
    epi_refresh_decor(world, slot_index);
    return true;
}

void epi_share_sway(epi_world *world, uint32_t root)
{
    for (uint32_t at = chain_of(world, root) ? root : NONE; at != NONE; at = epi_next_rider(world, root, at))
        inherit_sway(world, at);
}

void epi_clear_parent(epi_world *world, uint32_t slot_index)
{
    if (parent_of(world, slot_index) == NONE)
        return;
    leave_parent(world, link_at(world, slot_index));
    inherit_sway(world, slot_index);
    free_if_unlinked(world, slot_index);
}

void epi_set_parent(epi_world *world, uint32_t slot_index, uint32_t parent)
{
    if (parent == parent_of(world, slot_index))
        return;
    chain *link = ensure_link(world, slot_index);
    leave_parent(world, link);
    chain *above = ensure_link(world, parent);
    link->parent = parent;
    link->next = above->first_rider;
    if (link->next != NONE)
        link_at(world, link->next)->previous = slot_index;
    above->first_rider = slot_index;
    // Nothing moved, so the riders of a decor whose sway is as it was are as they were too.
    for (uint32_t at = slot_index; at != NONE;)
        at = inherit_sway(world, at) ? epi_next_rider(world, slot_index, at) : next_after_riders(world, slot_index, at);
}

void epi_erase_with_riders(epi_world *world, uint32_t root)
{
    for (uint32_t at = root; at != NONE;) {
        chain *link = chain_of(world, at);
        if (link && link->first_rider != NONE) {
            at = link->first_rider;
            continue;
        }
        uint32_t erased = at;
        at = erased == root ? NONE : parent_of(world, erased);
        if (link) {
            leave_parent(world, link);
            free_if_unlinked(world, erased);
        }
        epi_lift(world, erased);
        world->slots.at[erased].generation++;
        epi_free_entry(world, TABLE_SLOTS, erased);
    }
}
