// Filling a polygon with triangles.
#ifndef EPI_MESH_CAP_POLYGON_H
#define EPI_MESH_CAP_POLYGON_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct epi_point2 {
    double x, y;
} epi_point2;

// Three or more consecutive points that make a closed line.
typedef struct epi_ring {
    uint32_t first, count;
} epi_ring;

// Positive if the ring goes counter-clockwise.
double epi_ring_area(const epi_point2 *points, epi_ring ring);
bool epi_ring_contains(const epi_point2 *points, epi_ring ring, epi_point2 point);

// Triangles, as an array of uint32_t indices, for a counter-clockwise ring followed by its clockwise holes.
//
// Every edge of every ring is in exactly one triangle and no point is added, whatever the input. So the result
// always seals the rings and has their signed area, though its triangles overlap if they cross each other, or once
// `effort` is used up: it counts down the steps that may still be spent on care, and bounds the time.
GArray *epi_fill_polygon(const epi_point2 *points, const epi_ring *rings, uint32_t ring_count, int64_t *effort);

#endif
