// Which of the fragments that cuts leave still hold together.
#ifndef EPI_MESH_FRACTURE_ISLANDS_H
#define EPI_MESH_FRACTURE_ISLANDS_H

#include "mesh/bvh.h"
#include "mesh/fracture/share.h"

#define EPI_NO_ISLAND UINT32_MAX

typedef struct epi_fragment {
    epi_mesh *mesh; // which has triangles
    uint32_t cell;  // the side of the cut, or the cell, that it lies in
    bool is_cut;    // false if it was like this before, so that whatever held it still does
    bool is_soft;   // foliage, which holds together what is in it but makes no island beside the largest
    uint32_t island;
    epi_bvh tree; // made when it is needed
} epi_fragment;

// An array of epi_fragment that frees what they hold. Keep it in the order of the cells.
GArray *epi_new_fragments(void);

// Fragments of one cell that touch are an island. The largest island of each cell comes first, in the cells' order,
// and then up to `most_others` more. Those left over, those shorter than `crumb`, and those that were not cut, join
// the nearest. Returns how many islands there are.
uint32_t epi_find_islands(GArray *fragments, double crumb, uint32_t most_others);

// The fragments from `first` up to `end`, of which one at least has an island.
typedef struct epi_holders {
    epi_fragment *first, *end;
} epi_holders;

epi_holders epi_all_holders(GArray *fragments);
// Empty if the cell has none.
epi_holders epi_holders_in(GArray *fragments, uint32_t cell);

// Where a mesh comes nearest to one of them.
epi_foothold epi_nearest_holder(const epi_mesh *mesh, epi_holders holders);

#endif
