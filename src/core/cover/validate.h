// Cover's part of epi_validate_world.
#ifndef EPI_CORE_COVER_VALIDATE_H
#define EPI_CORE_COVER_VALIDATE_H

#include "core/store/validate.h"

// Adds to `shape_users` the uses that cover has of shapes.
const char *epi_validate_cover(const epi_world *world, uint32_t *shape_users);

#endif
