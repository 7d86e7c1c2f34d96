// What the parts of the demo level share: the document that they add to, and short ways to do so.
#ifndef EPI_CLI_DEMO_GROVE_H
#define EPI_CLI_DEMO_GROVE_H

#include "sculpt.h"

#include "author/rig.h"
#include "gltf/instances.h"
#include "level/keys.h"

typedef struct grove {
    epi_document *document;
    epi_random random;
    uint32_t ground;       // its node
    epi_mesh *ground_mesh; // in world space
    uint32_t moss;         // the glTF mesh of one cushion
    GArray *clearings;     // vec: nothing else is planted within y metres of the point (x, z)
} grove;

// Where something stands on the ground, how it is turned about +Y, and which of its variants it is.
typedef struct spot {
    double x, z, angle;
    int variant;
} spot;

// Adds the mesh to the document and frees it.
uint32_t keep_mesh(grove *g, epi_mesh *mesh, const char *name);

// A node that is turned about +Y. `mesh` may be EPI_NONE.
uint32_t add_part(grove *g, uint32_t parent, uint32_t mesh, vec position, double angle, const char *name_format, ...)
    G_GNUC_PRINTF(6, 7);

// Adds a copy of the node's mesh, in the node's frame.
void add_instance(grove *g, uint32_t node, vec position, double angle, double scale);

// Makes the node a body that breaks so under a shot or blast of this strength. A mass of 0 makes it static.
void make_body(grove *g, uint32_t node, float mass, epi_level_break break_mode, float strength);

// Colliders: any part, and the convex hull of the node's own mesh.
void add_collider(grove *g, uint32_t node, const epi_part *part);
void add_own_hull(grove *g, uint32_t node);

// A collider that is the convex hull of level rings.
void add_ring_hull(grove *g, uint32_t node, const tube_ring *rings, int count);

// Scatters cushions of moss over a node's mesh, below a height in its frame, on faces no steeper than `max_slope`.
void add_moss(grove *g, uint32_t node, const epi_mesh *mesh, uint32_t count, float max_height, float max_slope);

// Whether a circle is off the path, out of the water and clear of all that has claimed ground. To claim it makes it
// no longer so.
bool is_free(const grove *g, double x, double z, double radius);
void claim(grove *g, double x, double z, double radius);

// Finds and claims a free circle between two distances from the middle of the grove.
spot find_spot(grove *g, double nearest, double furthest, double radius);

#endif
