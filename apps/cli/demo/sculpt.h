// Modelling faceted, vertex-coloured shapes. Colours are linear, in a vec.
#ifndef EPI_CLI_DEMO_SCULPT_H
#define EPI_CLI_DEMO_SCULPT_H

#include "math/vector.h"
#include "mesh/builder.h"
#include "mesh/random.h"

// Both are white. Foliage is seen from both sides.
extern const epi_material solid_material, foliage_material;

typedef struct sculpt {
    epi_builder *builder;
    const epi_material *material;
    epi_random *random;
} sculpt;

// A cross-section of a tube, and the colour from it to the next.
typedef struct tube_ring {
    vec center;
    double radius;
    vec color;
} tube_ring;

// From sRGB as 0xRRGGBB, and back to bytes.
vec rgb(uint32_t code);
void store_srgb(vec color, uint8_t bytes[3]);

// A point on a level circle about the origin. The angle goes as a turn about +Y does.
vec around(double angle, double radius, double height);

sculpt begin_sculpt(const epi_material *material, epi_random *random);
epi_mesh *end_sculpt(sculpt *work);
// The same with smooth shading, which takes a sixth of the vertices: for what is small or far, and plentiful.
epi_mesh *end_soft_sculpt(sculpt *work);

// A random number between the two.
double vary(sculpt *work, double low, double high);

// Corners go counter-clockwise from outside. Each face is a shade lighter or darker than asked, at random.
void add_face(sculpt *work, vec a, vec b, vec c, vec color);
void add_quad(sculpt *work, vec a, vec b, vec c, vec d, vec color);

// A triangle that is lit as the level ground is, whichever way it faces, with a colour for each corner.
void add_blade(sculpt *work, const vec corners[3], const vec colors[3]);

// Closed at both ends. The rings are parallel, across the line from the first to the last. `roughness` is the
// fraction of the radius by which corners stray.
void add_tube(sculpt *work, const tube_ring *rings, int count, int sides, double roughness);

// A box from one point to another, `width` wide along `across` and `depth` thick.
void add_beam(sculpt *work, vec from, vec to, vec across, double width, double depth, vec color);

// A rough ellipsoid with so many corners, which goes from one colour underneath to another on top.
void add_lump(sculpt *work, vec center, vec radii, int corners, vec under, vec top);

#endif
