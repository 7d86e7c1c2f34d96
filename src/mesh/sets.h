// Disjoint sets of numbers (union-find), each led by its lowest member.
#ifndef EPI_MESH_SETS_H
#define EPI_MESH_SETS_H

#include <glib.h>
#include <stdint.h>

// Each number is alone. Free it with g_free.
static inline uint32_t *epi_sets_new(uint32_t count)
{
    uint32_t *leaders = g_new0(uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        leaders[i] = i;
    return leaders;
}

static inline uint32_t epi_sets_leader(uint32_t *leaders, uint32_t member)
{
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

static inline void epi_sets_join(uint32_t *leaders, uint32_t one, uint32_t other)
{
    const uint32_t a = epi_sets_leader(leaders, one), b = epi_sets_leader(leaders, other);
    leaders[MAX(a, b)] = MIN(a, b);
}

#endif
