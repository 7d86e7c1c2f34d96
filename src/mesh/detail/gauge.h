// Measures how small a stand-in for a mesh must be on screen before it passes for the mesh.
#ifndef EPI_MESH_DETAIL_GAUGE_H
#define EPI_MESH_DETAIL_GAUGE_H

#include "mesh/detail/raster.h"

// Sizes are tried on a ladder. Rung 0 is the largest, and each is √2 smaller than the one before.
enum { EPI_RUNGS = 16 };

// The bounds' diameter over the view's height, as in epi_kind_desc.
float epi_rung_size(int rung);

// The width of a pixel there, in a view of 1080 lines, in the mesh's units.
double epi_rung_pixel(const epi_mesh *mesh, int rung);

// The mesh and its companion must outlive the gauge, which keeps the pictures that it takes of them. `slack` is how
// many pixels may be wrong beyond the limits.
typedef struct epi_gauge epi_gauge;
epi_gauge *epi_gauge_new(const epi_mesh *mesh, const epi_companion *companion, float slack);
void epi_gauge_free(epi_gauge *gauge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_gauge, epi_gauge_free)

// Draws a stand-in.
typedef void epi_painter(const void *subject, const epi_lens *lens, epi_film film);

typedef struct epi_rigor {
    int sides;       // that it is seen from, up to 14
    float tolerance; // scales the limits. At 1.5 they are the manual's, with no margin for other sides and other light
    int least_grid;  // samples each way in a pixel, but for the largest pictures
    bool minds_glints; // for a painter that fills in its film's slopes
} epi_rigor;

// The first rung from `first` to `last` at which, from every side, the outline and the gaps are within a pixel of
// the mesh's, and the coverage and the colours are close. -1 if there is none.
int epi_gauge_find_rung(epi_gauge *gauge, epi_painter *paint, const void *subject, epi_rigor rigor, int first,
                        int last);
int epi_gauge_find_mesh_rung(epi_gauge *gauge, const epi_mesh *mesh, const epi_companion *companion, int first,
                             int last);

#endif
