// Scattering: choosing places for instances on surfaces. The `scatter` command, the editor's brush and the demo
// share it.
#ifndef EPI_AUTHOR_SCATTER_H
#define EPI_AUTHOR_SCATTER_H

#include "math/affine.h"
#include "mesh/mesh.h"

// Angles are in degrees, and +Y is up.
typedef struct epi_scatter_settings {
    uint64_t seed;
    uint32_t count;             // how many to place. 0: go by density
    float density;              // for each square metre of surface that is within the limits
    float spacing;              // the least distance between two
    float min_slope, max_slope; // 0 faces up, 90 is a wall and 180 faces down
    float min_height, max_height;
    float align; // 0: upright, 1: along the surface's normal
    float turn;  // each is turned about its up axis by a random angle up to this
    float min_scale, max_scale;
    uint8_t tints[2][3]; // sRGB: each is given a random mix of the two
} epi_scatter_settings;

// No limits, a density of 1, upright, any turn, a scale of 1 and no tint.
epi_scatter_settings epi_scatter_defaults(void);

typedef struct epi_scatter_surface {
    const epi_mesh *mesh;
    affine place; // to world space
} epi_scatter_surface;

// One instance, in world space.
typedef struct epi_placement {
    double position[3];
    float rotation[4];
    float scale;
    uint32_t surface; // the index of the one that it landed on
    uint8_t tint[3];
} epi_placement;

typedef struct epi_scatter_job {
    const epi_scatter_surface *surfaces;
    size_t surface_count;
    // A brush's sphere; a radius of 0 means everywhere.
    double center[3];
    float radius;
    // World positions of the instances already there; for a brush, those within radius + spacing of its
    // centre. New ones keep their spacing from these, and those in the sphere count towards the density, so that
    // painting a spot twice does not double it.
    const vec *existing;
    size_t existing_count;
    // Whether a point just above one of the surfaces is inside something. Or NULL.
    bool (*is_buried)(vec point, uint32_t surface, void *user);
    // Called now and then, unless NULL.
    void (*progress)(size_t placed, size_t wanted, void *user);
    void *user;
} epi_scatter_job;

// Turns about +Y by an angle in radians, and then leans +Y the given fraction of the way to the normal.
void epi_orient(vec normal, double align, double turn, float rotation[4]);

#define EPI_MAX_SCATTER 16000000u

// Whether so many are within that limit, and could be placed and stored in the memory that there is. A scattering
// that wants more places none.
bool epi_scatter_fits(size_t count);

// An array of epi_placement, even by area; the same settings and job give the same bytes. It has fewer than were
// wanted where the limits or the spacing leave no room. `wanted` may be NULL.
GArray *epi_scatter(const epi_scatter_settings *settings, const epi_scatter_job *job, size_t *wanted);

#endif
