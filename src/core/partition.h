// Splits points in space: the step from which every tree here is built.
#ifndef EPI_CORE_PARTITION_H
#define EPI_CORE_PARTITION_H

#include <stdint.h>

typedef struct sort_point {
    float at[3];
    uint32_t item;
} sort_point;

// Reorders the points so that the first `low_count` are the lowest along their longest axis.
void epi_partition(sort_point *points, uint32_t count, uint32_t low_count);

// Reorders many points so that going through them stays among neighbours, and so in the cache.
void epi_order_by_place(sort_point *points, uint32_t count);

#endif
