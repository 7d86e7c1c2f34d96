// Beds through breaks: making and retiring them, and which of them a plant belongs to.
#ifndef EPI_CORE_COVER_LINEAGE_H
#define EPI_CORE_COVER_LINEAGE_H

#include "core/cover/places.h"

epi_status epi_make_room_for_beds(epi_world *world, size_t count);

// There must be room. It needs a bed at once, and goes with its last.
uint32_t epi_take_rule(epi_world *world, const rule *made);

// A bed with no parent, that has every place in `region`.
uint32_t epi_take_bed(epi_world *world, uint32_t rule_index, uint32_t body, const epi_pose *pose,
                      const epi_box *region);

// Takes a bed off its body. It is kept only while its heirs need it, and its rule only while a bed does.
void epi_retire_bed(epi_world *world, uint32_t index);

#define MOST_SHORTLISTED 128u

// What one break or chip offers the plants of a bed.
typedef struct estate {
    const bed *old;
    const geometry *before;  // its body's shape, or NULL
    const geometry *remains; // and that after a chip, or NULL
    uint32_t first_heir;
    const uint32_t *shortlist; // of the heirs that can be nearest, in order and ending with NONE; or NULL for all
} estate;

#define STAYS (NONE - 1)

// The break rule, for an anchor in the surface's frame. Gives an heir, STAYS, or NONE for an orphan. `likely` is the
// heir to try first, or NONE.
uint32_t epi_choose_heir(const epi_world *world, const estate *offered, vec anchor, double reach, uint32_t likely);

// Takes the places that are not the bed's off the list.
void epi_keep_owned(const epi_world *world, uint32_t bed_index, places *found);

// False if none of the places in this box of the surface's frame are the bed's.
bool epi_may_own(const epi_world *world, uint32_t bed_index, const epi_box *box);

#endif
