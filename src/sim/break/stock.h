// Colliders in a form that can be cut, and the way back to a solid's parts.
#ifndef EPI_SIM_BREAK_STOCK_H
#define EPI_SIM_BREAK_STOCK_H

#include "sim/solid.h"

// One collider, in the body's frame. It is a hull or a mesh.
typedef struct sim_stock {
    epi_hull *hull;
    epi_mesh *mesh;
    const epi_part *whole; // what it was made from, until a plane divides it
    uint32_t source;
} sim_stock;

// Each of these gives an array of sim_stock that frees what they hold.
GArray *sim_new_stocks(void);
GArray *sim_stocks_of(const sim_solid *solid);
// Takes the array. `sides` receives what is behind the plane, then what is in front.
void sim_cut_stocks(GArray *stocks, const epi_plane *plane, GArray *sides[2]);

// A new mesh of its surface, which has one triangle at least.
epi_mesh *sim_stock_mesh(const sim_stock *stock);

// Gives a solid that owns its points a copy of the stock as one more part.
void sim_add_stock(sim_solid *solid, const sim_stock *stock);

// What is in front of a plane of the solid's colliders, for measuring. A mesh is left open.
sim_solid sim_colliders_beyond(const sim_solid *solid, const epi_plane *plane);

#endif
