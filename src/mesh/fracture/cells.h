// The cells that a body shatters into. Each is convex and holds one site. They come from halving the sites again and
// again (a BSP tree), so a triangle meets only a few planes however many cells there are.
#ifndef EPI_MESH_FRACTURE_CELLS_H
#define EPI_MESH_FRACTURE_CELLS_H

#include "mesh/hull.h"
#include "mesh/random.h"

// Where sites may lie: on a mesh if there is one, or else inside one or more hulls.
typedef struct epi_site_room {
    const epi_mesh *mesh;
    const epi_hull *const *hulls;
    size_t hull_count;
} epi_site_room;

// Writes `count` well spread sites. Unless `hit` is NULL, they crowd towards it.
void epi_choose_sites(const epi_site_room *room, const vec *hit, epi_random *random, vec *sites, uint32_t count);

// Finds a plane between two clusters of sites, and moves those behind it to the front of the array. Returns how many
// those are: 0 if there is no such plane.
uint32_t epi_halve_sites(vec *sites, uint32_t count, epi_plane *plane);

#endif
