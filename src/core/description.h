// Reading and writing the host's structs, whose size is that of the header it was built with. All three libraries
// do it through these.
#ifndef EPI_CORE_DESCRIPTION_H
#define EPI_CORE_DESCRIPTION_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// A description starts with its size, which in an array is the stride too. 0 for NULL.
static inline uint32_t description_size(const void *desc)
{
    uint32_t size = 0;
    if (desc)
        memcpy(&size, desc, sizeof size);
    return size;
}

// False for NULL, and for one that was only zeroed.
static inline bool is_description(const void *desc)
{
    return description_size(desc) >= sizeof(uint32_t);
}

static inline const void *description_at(const void *descs, size_t index)
{
    return (const char *)descs + index * description_size(descs);
}

// Lays entry `index` of the host's array over `ours`, which holds the defaults: the fields that an older header
// lacks keep those, and a newer header's are ignored. The array must pass is_description.
static inline void read_description(void *ours, size_t our_size, const void *descs, size_t index)
{
    uint32_t size = description_size(descs);
    if (size >= our_size) // apart, so that the usual copy has a constant size
        memcpy(ours, description_at(descs, index), our_size);
    else
        memcpy(ours, description_at(descs, index), size);
    size = (uint32_t)our_size;
    memcpy(ours, &size, sizeof size);
}

static inline void write_struct(void *host, size_t host_size, const void *ours, size_t our_size)
{
    memcpy(host, ours, host_size < our_size ? host_size : our_size);
    if (host_size > our_size)
        memset((char *)host + our_size, 0, host_size - our_size);
}

static inline void write_description(void *host, size_t host_size, const void *ours, size_t our_size)
{
    const uint32_t size = (uint32_t)host_size;
    if (!host || host_size < sizeof size)
        return;
    write_struct(host, host_size, ours, our_size);
    memcpy(host, &size, sizeof size);
}

// Defines epi_init_NAME, which fills the host's epi_NAME.
#define DEFINE_INIT(name, defaults)                        \
    void epi_init_##name(epi_##name *desc, size_t size)    \
    {                                                      \
        const epi_##name ours = defaults;                  \
        write_description(desc, size, &ours, sizeof ours); \
    }

#endif
