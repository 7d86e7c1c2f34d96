// Closing the holes in all of a world's tables, so that their ends can be given back.
#ifndef EPI_CORE_CHANGE_PACK_H
#define EPI_CORE_CHANGE_PACK_H

#include <epiphyte/epiphyte.h>

// Never allocates. No id changes, so a table of ids still reaches to its last living one.
void epi_pack_world(epi_world *world);

#endif
