// One map holds every owner's marks, and each owner's are a list too.
#include "core/cover/marks.h"

#include "core/store/map.h"
#include "core/store/table.h"

static marks *edit_marks(epi_world *world, uint32_t row)
{
    stamp_row(world, TABLE_MARKS, row);
    return &world->marks.edit[row];
}

static uint32_t *edit_first_mark(epi_world *world, uint32_t owner)
{
    return owner & OF_RULE ? &edit_rule(world, owner & ~OF_RULE)->first_mark : &edit_bed(world, owner)->first_mark;
}

// Two owners' keys may be equal, but not two of one owner's.
static uint64_t key_of_marks(uint32_t owner, uint64_t tile_key)
{
    return tile_key ^ owner * 0x9e3779b97f4a7c15u;
}

static uint32_t find_row(const epi_world *world, uint32_t owner, uint64_t tile_key)
{
    if (first_mark_of(world, owner) == NONE)
        return NONE;
    const map_entry *entries = world->map_entries[TABLE_MARKS].at;
    uint64_t key = key_of_marks(owner, tile_key);
    uint32_t row = epi_map_find(world, TABLE_MARKS, key);
    while (row != NONE && (entries[row].key != key || entries[row].value != owner))
        row = entries[row].next;
    return row;
}

static uint32_t add_row(epi_world *world, uint32_t owner, uint64_t tile_key)
{
    uint32_t row = epi_map_add(world, TABLE_MARKS, key_of_marks(owner, tile_key), owner);
    uint32_t *first = edit_first_mark(world, owner);
    *edit_marks(world, row) = (marks){.tile = tile_key, .previous = NONE, .next = *first};
    if (*first != NONE)
        edit_marks(world, *first)->previous = row;
    *first = row;
    return row;
}

static void remove_row(epi_world *world, uint32_t owner, uint32_t row)
{
    const marks *gone = &world->marks.at[row];
    if (gone->next != NONE)
        edit_marks(world, gone->next)->previous = gone->previous;
    *(gone->previous != NONE ? &edit_marks(world, gone->previous)->next : edit_first_mark(world, owner)) = gone->next;
    epi_map_remove_row(world, TABLE_MARKS, row);
}

epi_status epi_make_room_for_marks(epi_world *world, size_t tiles)
{
    TRY(CHECK_CAPACITY(world, clearings, table_live(world, TABLE_MARKS), tiles));
    return epi_make_room(world, TABLE_MARKS, tiles);
}

const place_set *epi_find_marks(const epi_world *world, uint32_t owner, uint64_t tile_key)
{
    uint32_t row = find_row(world, owner, tile_key);
    return row == NONE ? NULL : &world->marks.at[row].places;
}

void epi_set_marks(epi_world *world, uint32_t owner, uint64_t tile_key, const place_set *places, bool marked)
{
    uint32_t row = find_row(world, owner, tile_key);
    if (!has_places(places) || (row == NONE && !marked))
        return;
    row = row == NONE ? add_row(world, owner, tile_key) : row;
    place_set *set = &edit_marks(world, row)->places;
    for (size_t i = 0; i < TILE_PLACES / 64; i++)
        set->words[i] = marked ? set->words[i] | places->words[i] : set->words[i] & ~places->words[i];
    if (!has_places(set))
        remove_row(world, owner, row);
}

void epi_free_marks(epi_world *world, uint32_t owner)
{
    while (first_mark_of(world, owner) != NONE)
        remove_row(world, owner, first_mark_of(world, owner));
}
