// Checks a whole world against all that the code relies on, for tests.
#ifndef EPI_CORE_STORE_VALIDATE_H
#define EPI_CORE_STORE_VALIDATE_H

#include <epiphyte/epiphyte.h>

// For the functions that check, each of which returns as this does.
#define LINE_TEXT(line) #line
#define AT_LINE(line) __FILE__ ":" LINE_TEXT(line) ": "
#define HOLDS(condition)                         \
    do {                                         \
        if (!(condition))                        \
            return AT_LINE(__LINE__) #condition; \
    } while (0)
#define PASS_ON(call)                \
    do {                             \
        const char *broken = (call); \
        if (broken)                  \
            return broken;           \
    } while (0)

// Call it between calls. Returns the first condition that does not hold, with its place in the source, or NULL.
const char *epi_validate_world(const epi_world *world);

#endif
