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

// Whether a point is inside a collider of any body but one, which may be EPI_NONE. A mesh has an inside if it is
// closed.
bool epi_solids_hold(epi_solids *solids, vec point, uint32_t but);

#endif
