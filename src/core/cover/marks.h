// Which places of a tile are cleared, or have left a bed: a bit for each, in the tiles that have any.
#ifndef EPI_CORE_COVER_MARKS_H
#define EPI_CORE_COVER_MARKS_H

#include "core/cover/cover.h"

// Marks belong to a bed, or with this flag to a rule, whose marks are what is cleared.
#define OF_RULE 0x80000000u

// Beside a row of the map, whose value is the owner.
typedef struct marks {
    uint64_t tile;
    uint32_t previous, next; // of its owner
    place_set places;
} marks;

static inline uint32_t first_mark_of(const epi_world *world, uint32_t owner)
{
    return owner & OF_RULE ? world->rules.at[owner & ~OF_RULE].first_mark : world->beds.at[owner].first_mark;
}

epi_status epi_make_room_for_marks(epi_world *world, size_t tiles);

// NULL if the tile has none.
const place_set *epi_find_marks(const epi_world *world, uint32_t owner, uint64_t tile_key);

// There must be room, unless this only takes marks away.
void epi_set_marks(epi_world *world, uint32_t owner, uint64_t tile_key, const place_set *places, bool marked);

void epi_free_marks(epi_world *world, uint32_t owner);

#endif
