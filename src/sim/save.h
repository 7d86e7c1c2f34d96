// Writes a running level, damage and all, as an ordinary level that loads to the same state.
#ifndef EPI_SIM_SAVE_H
#define EPI_SIM_SAVE_H

#include "sim/sim.h"

// Edits the level's document, writes it as .glb or .gltf by the name, and takes the edits back.
// Orphans that are falling, and bombs, are left out.
bool sim_save(const sim *s, const char *path, epi_error *error);

#endif
