// Joining the edges that a cut leaves into closed loops.
#ifndef EPI_MESH_CAP_OUTLINE_H
#define EPI_MESH_CAP_OUTLINE_H

#include "math/vector.h"
#include "mesh/mesh.h"

// An edge in the plane of a cut. Seen from outside, the solid's cross-section is on its left.
typedef struct epi_rim_edge {
    epi_vertex ends[2];
    const epi_material *material;
} epi_rim_edge;

// An array of loops, each a GArray of at least three epi_rim_edge that end where the next starts. Edges that run
// against each other cancel. Small gaps are bridged, and what still stays open is left out.
GPtrArray *epi_trace_outline(const epi_rim_edge *rim, uint32_t count);

#endif
