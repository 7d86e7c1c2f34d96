// Puts work in an order that stays among neighbours, and so in the cache, in linear time.
#ifndef EPI_CORE_ORDER_H
#define EPI_CORE_ORDER_H

#include <stdint.h>

typedef struct keyed {
    uint32_t key, item;
} keyed;

// `entries` has room for twice `count`. Returns the half that ends up sorted. Equal keys keep their order.
const keyed *epi_sort_by_key(keyed *entries, uint32_t count);

// The same, for the indices of points (xyz) along a curve that fills their box.
const keyed *epi_sort_by_place(const double *points, keyed *entries, uint32_t count);

#endif
