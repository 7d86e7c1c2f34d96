// The insides of a level's bodies and copies, which scattering stays out of.
#ifndef EPI_AUTHOR_SOLIDS_H
#define EPI_AUTHOR_SOLIDS_H

#include "level/level.h"
#include "math/vector.h"

typedef struct epi_solids epi_solids;

// The level must outlive them, and its instances must not be edited meanwhile.
epi_solids *epi_solids_new(const epi_level *level);
void epi_solids_free(epi_solids *solids);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_solids, epi_solids_free)

// For a few places in a large level: the bodies alone, and then the copies that matter, as an array of their uint32_t
// numbers, or NULL for all. Instances may be edited if the copies are given again afterwards.
epi_solids *epi_solids_of_bodies(const epi_level *level);
void epi_solids_heed(epi_solids *solids, GArray *copies);

// Whether a point is inside a collider of any body but one, which may be EPI_NONE. A mesh has an inside if it is
// closed.
bool epi_solids_hold(epi_solids *solids, vec point, uint32_t but);

#endif
