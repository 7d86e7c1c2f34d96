// A seeded random generator that gives the same numbers everywhere.
#ifndef EPI_MESH_RANDOM_H
#define EPI_MESH_RANDOM_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Any state is a good seed: `epi_random random = {seed};`.
typedef struct epi_random {
    uint64_t state;
} epi_random;

static inline epi_random epi_random_at(const float place[3])
{
    uint32_t words[3];
    memcpy(words, place, sizeof words);
    return (epi_random){((uint64_t)words[0] << 32 | words[2]) + words[1] * 0x9e3779b1u};
}

// SplitMix64.
static inline uint64_t epi_random_bits(epi_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

// From 0 up to, but never, 1.
static inline double epi_random_unit(epi_random *random)
{
    return (double)(epi_random_bits(random) >> 11) * 0x1p-53;
}

static inline float epi_random_between(epi_random *random, float low, float high)
{
    return (float)(low + ((double)high - low) * epi_random_unit(random));
}

// From 0 to count - 1.
static inline uint32_t epi_random_below(epi_random *random, uint32_t count)
{
    return (uint32_t)((epi_random_bits(random) >> 32) * count >> 32);
}

// An index that is as likely as its weight, given the running totals of one or more weights.
static inline size_t epi_random_weighted(epi_random *random, const double *totals, size_t count)
{
    double target = totals[count - 1] * epi_random_unit(random);
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (totals[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

#endif
