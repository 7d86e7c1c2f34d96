// Checks a whole world against all that the code relies on, for tests.
#ifndef EPI_CORE_STORE_VALIDATE_H
#define EPI_CORE_STORE_VALIDATE_H

#include <epiphyte/epiphyte.h>

// Call it between calls. Returns the first condition that does not hold, with its place in the source, or NULL.
const char *epi_validate_world(const epi_world *world);

#endif
