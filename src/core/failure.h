// How a call fails: it returns a status, and leaves word of the entry or the capacity that was at fault.
#ifndef EPI_CORE_FAILURE_H
#define EPI_CORE_FAILURE_H

#include "core/store/world.h"

// Returns from the calling function if a call fails.
#define TRY(call)                  \
    do {                           \
        epi_status tried = (call); \
        if (tried != EPI_OK)       \
            return tried;          \
    } while (0)

// Starts every call that can fail on a world that is not const, so that no earlier failure is taken for its own.
static inline epi_status enter(epi_world *world, bool has_arguments)
{
    if (world)
        world->failure = (epi_failure){"", 0, ""};
    return world && has_arguments ? EPI_OK : EPI_BAD_ARGUMENT;
}

// Returns `status`. If that is the fault of the input, it is laid to this entry of the parameter named `list`.
static inline epi_status blame(epi_world *world, const char *list, size_t entry, epi_status status)
{
    if (status != EPI_OK && status != EPI_FULL && status != EPI_NO_MEMORY)
        world->failure = (epi_failure){list, entry, ""};
    return status;
}

static inline epi_status refuse_as_full(epi_world *world, const char *capacity)
{
    world->failure.capacity = capacity;
    return EPI_FULL;
}

// Whether a fixed world allows `extra` beside `live`. `field` is one of epi_capacity.
#define CHECK_CAPACITY(world, field, live, extra) check_capacity(world, #field, (world)->reserved.field, live, extra)

static inline epi_status check_capacity(epi_world *world, const char *name, size_t limit, size_t live, size_t extra)
{
    return world->reserved.fixed && (extra > limit || live > limit - extra) ? refuse_as_full(world, name) : EPI_OK;
}

#endif
