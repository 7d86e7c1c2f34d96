// Modelling faceted, vertex-coloured shapes. Colours are linear, in a d3.
#ifndef EPI_CLI_DEMO_SCULPT_H
#define EPI_CLI_DEMO_SCULPT_H

#include "mesh/builder.h"
#include "mesh/random.h"
#include "mesh/vector.h"

// Both are white. Foliage is seen from both sides.
extern const epi_material solid_material, foliage_material;

typedef struct sculpt {
    epi_builder *builder;
    const epi_material *material;
    epi_random *random;
} sculpt;

// A cross-section of a tube, and the colour from it to the next.
typedef struct tube_ring {
    d3 center;
    double radius;
    d3 color;
} tube_ring;

// From sRGB as 0xRRGGBB, and back to bytes.
d3 rgb(uint32_t code);
void store_srgb(d3 color, uint8_t bytes[3]);

// A point on a level circle about the origin. The angle goes as a turn about +Y does.
d3 around(double angle, double radius, double height);

sculpt begin_sculpt(const epi_material *material, epi_random *random);
epi_mesh *end_sculpt(sculpt *work);
// The same with smooth shading, which takes a sixth of the vertices: for what is small or far, and plentiful.
epi_mesh *end_soft_sculpt(sculpt *work);

// A random number between the two.
double vary(sculpt *work, double low, double high);

// Corners go counter-clockwise from outside. Each face is a shade lighter or darker than asked, at random.
void add_face(sculpt *work, d3 a, d3 b, d3 c, d3 color);
void add_quad(sculpt *work, d3 a, d3 b, d3 c, d3 d, d3 color);

// A triangle that is lit as the level ground is, whichever way it faces, with a colour for each corner.
void add_blade(sculpt *work, const d3 corners[3], const d3 colors[3]);

// Closed at both ends. The rings are parallel, across the line from the first to the last. `roughness` is the
// share of the radius by which corners stray.
void add_tube(sculpt *work, const tube_ring *rings, int count, int sides, double roughness);

// A box from one point to another, `width` wide along `across` and `depth` thick.
void add_beam(sculpt *work, d3 from, d3 to, d3 across, double width, double depth, d3 color);

// A rough ellipsoid with so many corners, which goes from one colour underneath to another on top.
void add_lump(sculpt *work, d3 center, d3 radii, int corners, d3 under, d3 top);

#endif
