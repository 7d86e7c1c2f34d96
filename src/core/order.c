// A radix sort, and Morton's curve.
#include "core/order.h"

#include "math/morton.h"
#include "math/vector.h"

#include <stddef.h>

#define DIGIT_BITS 10
#define DIGITS (1u << DIGIT_BITS)

// Up to this many, going through the digits costs more than sorting by insertion.
#define FEW 48

static void sort_few(keyed *entries, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        keyed entry = entries[i];
        uint32_t at = i;
        for (; at > 0 && entries[at - 1].key > entry.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void sort_by_digit(const keyed *from, keyed *to, uint32_t count, uint32_t shift)
{
    uint32_t ends[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++)
        ends[(from[i].key >> shift) % DIGITS]++;
    for (uint32_t digit = 1; digit < DIGITS; digit++)
        ends[digit] += ends[digit - 1];
    for (uint32_t i = count; i-- > 0;)
        to[--ends[(from[i].key >> shift) % DIGITS]] = from[i];
}

const keyed *epi_sort_by_key(keyed *entries, uint32_t count)
{
    if (count <= FEW) {
        sort_few(entries, count);
        return entries;
    }
    uint32_t differing = 0, falls = 0;
    for (uint32_t i = 1; i < count; i++) {
        differing |= entries[i].key ^ entries[0].key;
        falls |= entries[i].key < entries[i - 1].key;
    }
    keyed *spare = entries + count;
    for (uint32_t shift = 0; falls && differing; shift += DIGIT_BITS, differing >>= DIGIT_BITS) {
        keyed *sorted = spare;
        sort_by_digit(entries, sorted, count, shift);
        spare = entries;
        entries = sorted;
    }
    return entries;
}

const keyed *epi_sort_by_place(const double *points, keyed *entries, uint32_t count)
{
    vec low = vec_of(points), high = low;
    for (size_t i = 1; i < count; i++) {
        low = vec_min(low, vec_of(&points[3 * i]));
        high = vec_max(high, vec_of(&points[3 * i]));
    }
    // A metre is added, so that the points may all be in one place.
    double scale = (MORTON_SIDE - 1) / (1 + vec_most(vec_sub(high, low)));
    for (uint32_t i = 0; i < count; i++) {
        vec cell = vec_scale(vec_sub(vec_of(&points[3 * (size_t)i]), low), scale);
        entries[i] = (keyed){morton_code((uint32_t)cell.x, (uint32_t)cell.y, (uint32_t)cell.z), i};
    }
    return epi_sort_by_key(entries, count);
}
