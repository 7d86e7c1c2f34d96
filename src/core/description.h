// Reading and writing the host's structs, whose size is that of the header it was built with.
#ifndef EPI_CORE_DESCRIPTION_H
#define EPI_CORE_DESCRIPTION_H

#include <epiphyte/epiphyte.h>

// Returns from the calling function if a call fails.
#define TRY(call)                  \
    do {                           \
        epi_status tried = (call); \
        if (tried != EPI_OK)       \
            return tried;          \
    } while (0)

// A struct that gains a field must from then on accept its earlier sizes too, by copying the host's
// bytes over the defaults.
#define IS_DESCRIPTION(desc) ((desc) && (desc)->size >= sizeof *(desc))

// In an array, the first description's size is the stride.
#define DESCRIPTION_AT(descs, index) ((const void *)((const char *)(descs) + (size_t)(index) * (descs)->size))

static inline void write_struct(void *host, size_t host_size, const void *ours, size_t our_size)
{
    memcpy(host, ours, host_size < our_size ? host_size : our_size);
    if (host_size > our_size)
        memset((char *)host + our_size, 0, host_size - our_size);
}

#endif
