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

#endif
