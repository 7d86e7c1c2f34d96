// The mass of a body's colliders, made fit for a solver.
#include "sim/mass.h"

#include "gltf/transform.h"
#include "mesh/mass.h"

#define HALF_SHEET 0.001
#define HALF_LITRE_SIDE 0.05
// The squared radius of gyration of a collider that is a point or a line, in m².
#define SPECK_GYRATION 0.002
// A needle that spins far more easily about one axis than another makes the solver unstable.
#define LEAST_MOMENT_FRACTION 0.001

// An open mesh's sums depend on this point, so it must not depend on how triangles share their corners.
static vec mean_corner(const physics_collider *collider)
{
    vec sum = {0};
    const size_t corners = collider->triangle_count > 0 ? 3 * (size_t)collider->triangle_count : collider->point_count;
    for (size_t i = 0; i < corners; i++)
        sum = vec_add(sum,
                      vec_of_floats(collider->points + 3 * (collider->triangle_count > 0 ? collider->indices[i] : i)));
    return vec_scale(sum, 1 / (double)corners);
}

static epi_mass measure_triangles(const physics_collider *collider)
{
    if (collider->point_count == 0)
        return (epi_mass){0};
    const vec middle = mean_corner(collider);
    const epi_mass solid = epi_enclosed_mass(collider->points, collider->indices, collider->triangle_count, middle);
    const epi_mass sheet =
        epi_sheet_mass(collider->points, collider->indices, collider->triangle_count, middle, HALF_SHEET);
    if (solid.volume > sheet.volume && epi_mass_is_possible(&solid))
        return solid;
    if (sheet.volume > 0)
        return sheet;
    const double volume = pow(2 * HALF_SHEET, 3), moment = volume * SPECK_GYRATION;
    return (epi_mass){volume, {middle.x, middle.y, middle.z}, {[0] = moment, [4] = moment, [8] = moment}};
}

static epi_mass measure_collider(const physics_collider *collider)
{
    const double radius = fmax(collider->radius, HALF_SHEET), half_height = fmax(collider->half_height, HALF_SHEET);
    switch (collider->shape) {
    case PHYSICS_SPHERE:
        return epi_capsule_mass(radius, 0);
    case PHYSICS_CAPSULE:
        return epi_capsule_mass(radius, half_height);
    case PHYSICS_CYLINDER:
        return epi_cylinder_mass(radius, half_height);
    case PHYSICS_BOX:
        return epi_box_mass(vec_max(vec_of_floats(collider->half_extents), (vec){HALF_SHEET, HALF_SHEET, HALF_SHEET}));
    case PHYSICS_PLANE:
        return (epi_mass){0};
    default:
        return measure_triangles(collider);
    }
}

physics_mass sim_measure(const physics_collider *colliders, size_t count)
{
    epi_mass whole = {0};
    for (size_t i = 0; i < count; i++) {
        const epi_mass part = measure_collider(&colliders[i]);
        const affine place = rigid_of(vec_of(colliders[i].pose.position), colliders[i].pose.rotation);
        epi_mass_add(&whole, &part, &place);
    }
    if (whole.volume == 0)
        whole = epi_box_mass((vec){HALF_LITRE_SIDE, HALF_LITRE_SIDE, HALF_LITRE_SIDE});

    affine axes;
    const vec moments = epi_principal_moments(&whole, &axes);
    const double least = fmax(vec_most(moments) * LEAST_MOMENT_FRACTION, whole.volume * HALF_SHEET * HALF_SHEET / 3);
    epi_transform turn;
    affine_store_transform(&axes, &turn);
    const epi_pose principal = epi_transform_to_pose(&turn);

    physics_mass mass = {.mass = whole.volume};
    memcpy(mass.center, whole.center, sizeof mass.center);
    vec_store(vec_max(moments, (vec){least, least, least}), mass.inertia);
    memcpy(mass.axes, principal.rotation, sizeof mass.axes);
    return mass;
}
