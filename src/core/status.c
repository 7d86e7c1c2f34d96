// The words for each status.
#include <epiphyte/epiphyte.h>

const char *epi_status_text(epi_status status)
{
    switch (status) {
    case EPI_OK:
        return "no error";
    case EPI_BAD_ARGUMENT:
        return "an argument is missing or malformed";
    case EPI_BAD_NUMBER:
        return "a number is not finite or is out of range";
    case EPI_STALE_ID:
        return "an id is null or stale";
    case EPI_CYCLE:
        return "the link would make a cycle";
    case EPI_IN_USE:
        return "the kind still has decor";
    case EPI_FULL:
        return "the world's capacity is used up";
    case EPI_NO_MEMORY:
        return "out of memory";
    }
    return "unknown status";
}
