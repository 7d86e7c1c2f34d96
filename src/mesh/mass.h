// Volume, centre and inertia.
#ifndef EPI_MESH_MASS_H
#define EPI_MESH_MASS_H

#include "math/affine.h"
#include "mesh/hull.h"

// Of a solid with density 1. With no volume, the inertia is zero.
typedef struct epi_mass {
    double volume;
    double center[3];
    double inertia[9]; // the tensor about the centre
} epi_mass;

// Exact for a closed mesh, and an estimate for one with small holes. The volume is never negative, and the
// centre is within the bounds.
epi_mass epi_mesh_mass(const epi_mesh *mesh);
epi_mass epi_hull_mass(const epi_hull *hull);
// The volume alone, which is quicker.
double epi_mesh_volume(const epi_mesh *mesh);

// Indexed triangles as the surface of a solid. Where it has holes, the result depends on `apex`, which closes them.
epi_mass epi_enclosed_mass(const float *points, const uint32_t *indices, size_t triangle_count, vec apex);

// The triangles themselves, as a thin sheet. `apex` is any point near them.
epi_mass epi_sheet_mass(const float *points, const uint32_t *indices, size_t triangle_count, vec apex,
                        double thickness);

// About the origin, with round ones along Y. A sphere is a capsule of no height.
epi_mass epi_box_mass(vec half);
epi_mass epi_cylinder_mass(double radius, double half_height);
epi_mass epi_capsule_mass(double radius, double half_height);

// False if no real solid has this inertia, as can happen with holes or turned faces.
bool epi_mass_is_possible(const epi_mass *mass);

// Adds a part whose frame is at `place`, which has no scale.
void epi_mass_add(epi_mass *whole, const epi_mass *part, const affine *place);

// `axes` receives the rotation whose columns are the principal axes.
vec epi_principal_moments(const epi_mass *mass, affine *axes);

#endif
