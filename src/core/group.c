// Finding, making and freeing groups.
#include "group.h"

#include "carrier.h"
#include "extent.h"
#include "records.h"
#include "table.h"

// Carriers and kinds are below 2^31.
static uint64_t key_of(uint32_t carrier_index, uint32_t kind, uint32_t flags)
{
    return ((uint64_t)carrier_index << 31 | kind) << 2 | (flags & (GROUP_MIRRORED | GROUP_HIDDEN));
}

static uint32_t add_group(epi_world *world, uint32_t carrier_index, uint32_t kind_index, uint32_t flags)
{
    uint32_t index = epi_take_entry(world, TABLE_GROUPS);
    carrier *owner = &world->carriers.at[carrier_index];
    world->groups.at[index] = (group){.root = NONE, .previous = NONE, .next = owner->first_group, .next_touched = NONE};
    if (owner->first_group != NONE)
        world->groups.at[owner->first_group].previous = index;
    owner->first_group = index;

    kind_entry *kind = &world->kinds.at[kind_index];
    kind->group_count++;
    flags |= kind->desc.marker ? GROUP_MARKER : 0;
    flags |= kind->desc.lod_count > 1 || has_view_distance(kind) ? GROUP_DETAILED : 0;
    world->summaries.at[index] = (group_summary){.carrier = carrier_index, .kind = kind_index, .flags = (uint8_t)flags};
    epi_map_set(&world->maps[MAP_GROUPS], key_of(carrier_index, kind_index, flags), index);
    return index;
}

static void free_if_unused(epi_world *world, uint32_t carrier_index)
{
    if (!is_body(world, carrier_index) && world->carriers.at[carrier_index].first_group == NONE)
        epi_free_carrier(world, carrier_index);
}

static epi_status make_room_for_group(epi_world *world)
{
    TRY(epi_make_room(world, TABLE_GROUPS, 1, world->reserved.runs));
    return epi_map_reserve(&world->maps[MAP_GROUPS], &world->desc.allocator, world->maps[MAP_GROUPS].count + 1);
}

epi_status epi_find_group(epi_world *world, uint32_t carrier_index, uint32_t kind, uint32_t flags, uint32_t *index)
{
    *index = epi_map_get(&world->maps[MAP_GROUPS], key_of(carrier_index, kind, flags));
    if (*index == NONE) {
        epi_status status = make_room_for_group(world);
        if (status != EPI_OK) {
            free_if_unused(world, carrier_index);
            return status;
        }
        *index = add_group(world, carrier_index, kind, flags);
    }
    touch_group(world, *index);
    return EPI_OK;
}

void epi_prefetch_group(const epi_world *world, uint32_t carrier_index, uint32_t kind)
{
    if (carrier_index < table_length(world, TABLE_CARRIERS)) {
        prefetch(current_pose(world, carrier_index));
        prefetch(&world->carriers.at[carrier_index]);
        epi_map_prefetch(&world->maps[MAP_GROUPS], key_of(carrier_index, kind, 0));
    }
}

static void free_group(epi_world *world, uint32_t index)
{
    const group *freed = &world->groups.at[index];
    group_summary *summary = &world->summaries.at[index];
    if (freed->next != NONE)
        world->groups.at[freed->next].previous = freed->previous;
    if (freed->previous != NONE)
        world->groups.at[freed->previous].next = freed->next;
    else
        world->carriers.at[summary->carrier].first_group = freed->next;
    epi_map_remove(&world->maps[MAP_GROUPS], key_of(summary->carrier, summary->kind, summary->flags));
    world->kinds.at[summary->kind].group_count--;
    summary->flags = GROUP_FREE;
    free_if_unused(world, summary->carrier);
    epi_free_entry(world, TABLE_GROUPS, index);
}

static void summarise(group_summary *summary, const node *root)
{
    const epi_box *box = &root->extent.box;
    summary->first = root->first;
    summary->count = root->count;
    summary->flags = (uint8_t)((summary->flags & ~GROUP_BRANCHED) | (root->height > 0 ? GROUP_BRANCHED : 0));
    summary->radius = (float)vec_length(vec_add(vec_abs(box_center(box)), box_half(box)));
    summary->sway = root->extent.sway;
}

void epi_settle_groups(epi_world *world)
{
    // Newest first, so that a failed call leaves the free lists in the order that it found them.
    for (uint32_t index = world->first_touched, next; index != NONE; index = next) {
        group *touched = &world->groups.at[index];
        next = next_touched(world, index);
        touched->next_touched = NONE;
        touched->incoming = 0;
        if (touched->root == NONE)
            free_group(world, index);
        else
            summarise(&world->summaries.at[index], &world->nodes.at[touched->root]);
    }
    world->first_touched = NONE;
    epi_tidy_records(world);
}

uint32_t epi_next_on_carrier(const epi_world *world, carrier_walk *walk)
{
    if (walk->run != NONE && ++walk->offset == world->nodes.at[walk->run].count) {
        walk->run = epi_next_run(world, walk->run);
        walk->offset = 0;
    }
    while (walk->run == NONE) {
        if (walk->next_group == NONE)
            return NONE;
        walk->run = epi_first_run(world, world->groups.at[walk->next_group].root);
        walk->next_group = world->groups.at[walk->next_group].next;
    }
    const node *run = &world->nodes.at[walk->run];
    const uint32_t *owners = &world->owners.at[run->first];
    // Runs that follow each other in a tree tend to in the table too, but their slots are anywhere.
    for (uint32_t i = 1; walk->offset == 0 && i < run->count; i++) {
        prefetch(&world->slots.at[owners[i]]);
        prefetch(&world->users.at[run->first + i]);
        prefetch(&world->styles.at[run->first + i]);
    }
    prefetch_ahead(&world->matrices.at[run->first + walk->offset]);
    return owners[walk->offset];
}
