// Morton codes: an order of the cells of a cube in which neighbours mostly stay together.
#ifndef EPI_MATH_MORTON_H
#define EPI_MATH_MORTON_H

#include <stdint.h>

#define MORTON_SIDE 1024

// Moves each of ten bits to three times its place.
static inline uint32_t spread_bits(uint32_t bits)
{
    bits = (bits | bits << 16) & 0x030000ffu;
    bits = (bits | bits << 8) & 0x0300f00fu;
    bits = (bits | bits << 4) & 0x030c30c3u;
    return (bits | bits << 2) & 0x09249249u;
}

// Each coordinate is below MORTON_SIDE.
static inline uint32_t morton_code(uint32_t x, uint32_t y, uint32_t z)
{
    return spread_bits(x) | spread_bits(y) << 1 | spread_bits(z) << 2;
}

#endif
