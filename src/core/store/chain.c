// Riders are a list on their parent, and every walk goes by those links, with no stack.
#include "core/store/chain.h"

#include "core/store/run.h"
#include "core/store/table.h"

epi_status epi_make_room_for_chains(epi_world *world, size_t count)
{
    TRY(CHECK_CAPACITY(world, chained, table_live(world, TABLE_CHAINS), count));
    return epi_make_room(world, TABLE_CHAINS, count);
}

// Both are for a slot that is known to have one.
static const chain *link_at(const epi_world *world, uint32_t slot_index)
{
    return &world->chains.at[epi_map_find(world, TABLE_CHAINS, slot_index)];
}

static chain *edit_link(epi_world *world, uint32_t slot_index)
{
    uint32_t row = epi_map_find(world, TABLE_CHAINS, slot_index);
    stamp_row(world, TABLE_CHAINS, row);
    return &world->chains.edit[row];
}

static chain *ensure_link(epi_world *world, uint32_t slot_index)
{
    if (!chain_of(world, slot_index))
        world->chains.edit[epi_map_add(world, TABLE_CHAINS, slot_index, 0)] =
            (chain){NONE, NONE, NONE, NONE, 0, 0, false};
    return edit_link(world, slot_index);
}

static void free_if_unlinked(epi_world *world, uint32_t slot_index)
{
    const chain *link = chain_of(world, slot_index);
    if (link && link->parent == NONE && link->first_rider == NONE)
        map_remove(world, TABLE_CHAINS, slot_index);
}

static void leave_parent(epi_world *world, chain *link)
{
    uint32_t parent = link->parent;
    if (parent == NONE)
        return;
    if (link->next != NONE)
        edit_link(world, link->next)->previous = link->previous;
    if (link->previous != NONE)
        edit_link(world, link->previous)->next = link->next;
    else
        edit_link(world, parent)->first_rider = link->next;
    link->parent = link->previous = link->next = NONE;
    free_if_unlinked(world, parent);
}

uint32_t epi_next_after_riders(const epi_world *world, uint32_t root, uint32_t slot_index)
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
    return rider != NONE ? rider : epi_next_after_riders(world, root, slot_index);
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

bool epi_inherit_sway(epi_world *world, uint32_t slot_index)
{
    chain *link = edit_link(world, slot_index);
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

void epi_outdate_sway(epi_world *world, uint32_t root)
{
    for (uint32_t at = chain_of(world, root) ? root : NONE; at != NONE;) {
        chain *link = edit_link(world, at);
        at = link->is_outdated ? epi_next_after_riders(world, root, at) : epi_next_rider(world, root, at);
        link->is_outdated = true;
    }
}

void epi_share_sway(epi_world *world, uint32_t root)
{
    const chain *link = chain_of(world, root);
    if (!link || !link->is_outdated || (link->parent != NONE && link_at(world, link->parent)->is_outdated))
        return;
    for (uint32_t at = root; at != NONE; at = epi_next_rider(world, root, at)) {
        edit_link(world, at)->is_outdated = false;
        epi_inherit_sway(world, at);
    }
}

void epi_clear_parent(epi_world *world, uint32_t slot_index)
{
    if (parent_of(world, slot_index) == NONE)
        return;
    leave_parent(world, edit_link(world, slot_index));
    epi_inherit_sway(world, slot_index);
    free_if_unlinked(world, slot_index);
}

void epi_join_parent(epi_world *world, uint32_t slot_index, uint32_t parent)
{
    chain *link = ensure_link(world, slot_index);
    leave_parent(world, link);
    chain *above = ensure_link(world, parent);
    link->parent = parent;
    link->next = above->first_rider;
    if (link->next != NONE)
        edit_link(world, link->next)->previous = slot_index;
    above->first_rider = slot_index;
}

void epi_set_parent(epi_world *world, uint32_t slot_index, uint32_t parent)
{
    if (parent == parent_of(world, slot_index))
        return;
    epi_join_parent(world, slot_index, parent);
    // Nothing moved, so the riders of a decor whose sway is as it was are as they were too.
    for (uint32_t at = slot_index; at != NONE;)
        at = epi_inherit_sway(world, at) ? epi_next_rider(world, slot_index, at)
                                         : epi_next_after_riders(world, slot_index, at);
}

static void free_slot(epi_world *world, uint32_t slot_index)
{
    edit_slot(world, slot_index)->generation++;
    epi_free_row(world, TABLE_SLOTS, slot_index);
}

void epi_erase_with_riders(epi_world *world, uint32_t root)
{
    for (uint32_t at = root; at != NONE;) {
        const chain *link = chain_of(world, at);
        if (link && link->first_rider != NONE) {
            at = link->first_rider;
            continue;
        }
        uint32_t erased = at;
        at = erased == root ? NONE : parent_of(world, erased);
        if (link) {
            leave_parent(world, edit_link(world, erased));
            free_if_unlinked(world, erased);
        }
        epi_lift(world, erased);
        free_slot(world, erased);
    }
}

// Its chains go whole, since a rider is on its parent's carrier.
void epi_empty_carrier(epi_world *world, uint32_t carrier_index)
{
    for (const summary *at = first_summary(world, carrier_index); at; at = next_group(world, at)) {
        for (uint32_t index = epi_first_run(world, at->root); index != NONE; index = epi_next_run(world, index)) {
            const node *run = &world->nodes.at[index];
            const uint32_t *owners = owners_of(world, index);
            for (uint32_t i = 0; i < run->count; i++)
                prefetch(&world->slots.at[owners[i]]);
            for (uint32_t i = 0; i < run->count; i++) {
                if (chain_of(world, owners[i]))
                    map_remove(world, TABLE_CHAINS, owners[i]);
                free_slot(world, owners[i]);
            }
            epi_free_records(world, run->first, run->capacity);
        }
        epi_free_tree(world, at->root);
        epi_touch_group(world, group_of_summary(at))->root = NONE;
        world->lifted++; // not their number, so that settling moves few records and the call stays short
    }
    edit_carrier(world, carrier_index)->decor_count = 0;
}
