// Bit tricks that C17 lacks.
#ifndef EPI_CORE_BITS_H
#define EPI_CORE_BITS_H

#include <stdbool.h>
#include <stdint.h>

// No index: the end of a list, an empty tree, a missing key.
#define NONE UINT32_MAX

// `bits` must not be zero.
static inline uint32_t lowest_bit(uint64_t bits)
{
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t index = 0;
    for (; !(bits & 1); bits >>= 1)
        index++;
    return index;
#endif
}

// How many turns ahead a loop asks for memory that it will reach in no order.
#define LOOK_AHEAD 16

static inline void prefetch(const void *address)
{
#ifdef __GNUC__
    __builtin_prefetch(address, 0, 3);
#else
    (void)address;
#endif
}

// Every bit of the result depends on every bit of the key.
static inline uint32_t scramble(uint64_t key)
{
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15u;
    key = (key ^ key >> 29) * 0x9e3779b97f4a7c15u;
    return (uint32_t)(key >> 32);
}

// A generation is odd while its id lives.
static inline bool is_alive(uint32_t generation, uint32_t id_generation)
{
    return generation == id_generation && generation % 2 == 1;
}

static inline uint32_t min_count(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

#endif
