// What is worked out from meshes for physics. A document's levels share it, so that an edit does not
// make every hull again, and it is freed with the last that uses it.
#ifndef EPI_LEVEL_GEOMETRY_H
#define EPI_LEVEL_GEOMETRY_H

#include "level/level_data.h"
#include "mesh/mass.h"

typedef struct epi_geometry {
    GBytes *key; // NULL for a copy's, which is its own
    unsigned users;
    GPtrArray *hulls; // of epi_hull; NULL for a mesh, which has the next four
    float *points;
    uint32_t *indices;
    uint32_t point_count, triangle_count;
    epi_mass mass;
    float half_extents[3];
    float contact_point[3], gap;
} epi_geometry;

typedef struct epi_placed_mesh {
    const epi_mesh *mesh; // which lasts as long as the document
    float matrix[16];
} epi_placed_mesh;

// A shape about its own origin, with Y as the axis of the round ones.
typedef struct epi_solid {
    epi_part_type type; // sphere, capsule, cylinder, box, or plane for a rectangle
    float half_extents[3];
    float radii[2]; // bottom and top
    float half_height;
} epi_solid;

// Each is NULL on failure.
const epi_geometry *epi_geometry_of_meshes(epi_build *build, const epi_reader *at, const epi_placed_mesh *meshes,
                                           size_t count, epi_fitting form);
const epi_geometry *epi_geometry_of_solid(epi_build *build, const epi_reader *at, const epi_solid *solid,
                                          const float matrix[16]);

// The contact point of two meshes, in the frame of the one that is not placed.
const epi_geometry *epi_geometry_of_contact(epi_build *build, const epi_reader *at, const epi_mesh *mesh,
                                            const epi_placed_mesh *other);

void epi_level_release_geometry(epi_level *level);

#endif
