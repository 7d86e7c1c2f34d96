// The volume, centre and inertia of colliders.
#include "physics/convert.h"

#include <algorithm>
#include <array>

namespace
{

constexpr double HALF_SHEET = 0.001;
constexpr double LITRE = 0.001;
// A needle that spins far more easily about one axis than another makes the solver unstable.
constexpr double LEAST_MOMENT_SHARE = 0.001;

using Triangle = std::array<btVector3, 3>;

btMatrix3x3 outer(const btVector3 &v)
{
    return {v * v.x(), v * v.y(), v * v.z()};
}

// The integrals of 1, x and x xᵀ over a solid.
struct Moments {
    double volume = 0;
    btVector3 first{0, 0, 0};
    btMatrix3x3 second{0, 0, 0, 0, 0, 0, 0, 0, 0};

    btVector3 center() const
    {
        return first / volume;
    }

    btMatrix3x3 spread() const
    {
        return second * (1 / volume) - outer(center());
    }

    void add(double size, const btVector3 &middle, const btMatrix3x3 &about_middle)
    {
        volume += size;
        first += middle * size;
        second += (about_middle + outer(middle)) * size;
    }

    // A triangle has 3 corners, and a tetrahedron a fourth at the origin.
    void add_simplex(double size, const Triangle &t, double corners)
    {
        const btVector3 sum = t[0] + t[1] + t[2];
        volume += size;
        first += sum * (size / corners);
        second += (outer(t[0]) + outer(t[1]) + outer(t[2]) + outer(sum)) * (size / (corners * (corners + 1)));
    }
};

Moments round_or_box(double volume, const btVector3 &spread)
{
    Moments moments;
    moments.add(volume, {0, 0, 0}, btMatrix3x3::getIdentity().scaled(spread));
    return moments;
}

Moments measure_primitive(const physics_collider &collider)
{
    const double r = std::max<double>(collider.radius, HALF_SHEET);
    const double h = collider.shape == PHYSICS_SPHERE ? 0 : std::max<double>(collider.half_height, HALF_SHEET);
    const double tube = 2 * SIMD_PI * r * r * h, ball = 4 * SIMD_PI * r * r * r / 3;
    if (collider.shape == PHYSICS_CYLINDER)
        return round_or_box(tube, {r * r / 4, h * h / 3, r * r / 4});
    if (collider.shape == PHYSICS_BOX) {
        btVector3 half = to_vector(collider.half_extents);
        half.setMax({HALF_SHEET, HALF_SHEET, HALF_SHEET});
        return round_or_box(8 * half.x() * half.y() * half.z(), half * half / 3);
    }
    const double across = tube * r * r / 4 + ball * r * r / 5;
    const double along = tube * h * h / 3 + ball * (h * h + 0.75 * h * r + r * r / 5);
    return round_or_box(tube + ball, btVector3(across, along, across) / (tube + ball));
}

Triangle triangle_of(const physics_collider &collider, uint32_t index, const btVector3 &origin)
{
    const uint32_t *corners = collider.indices + 3 * size_t{index};
    return {to_vector(collider.points + 3 * size_t{corners[0]}) - origin,
            to_vector(collider.points + 3 * size_t{corners[1]}) - origin,
            to_vector(collider.points + 3 * size_t{corners[2]}) - origin};
}

// The signed sums of a mesh with holes or turned faces can describe no real solid.
bool is_plausible(const Moments &solid, const Moments &sheet)
{
    if (std::abs(solid.volume) <= sheet.volume)
        return false;
    const btMatrix3x3 spread = solid.spread();
    return spread[0][0] > 0 && spread[0][0] * spread[1][1] > spread[0][1] * spread[0][1] && spread.determinant() > 0;
}

Moments measure_triangles(const physics_collider &collider)
{
    Moments result, solid, sheet;
    if (collider.point_count == 0)
        return result;
    // An open mesh's sums depend on this point, so it must not depend on how triangles share their corners.
    btVector3 middle(0, 0, 0);
    const size_t corners = collider.triangle_count > 0 ? 3 * size_t{collider.triangle_count} : collider.point_count;
    for (size_t i = 0; i < corners; i++) {
        const size_t point = collider.triangle_count > 0 ? collider.indices[i] : i;
        middle += to_vector(collider.points + 3 * point) / static_cast<double>(corners);
    }
    for (uint32_t i = 0; i < collider.triangle_count; i++) {
        const Triangle t = triangle_of(collider, i, middle);
        solid.add_simplex(t[0].triple(t[1], t[2]) / 6, t, 4);
        sheet.add_simplex((t[1] - t[0]).cross(t[2] - t[0]).length() / 2 * HALF_SHEET, t, 3);
    }
    const Moments &best = is_plausible(solid, sheet) ? solid : sheet;
    if (best.volume != 0)
        result.add(std::abs(best.volume), middle + best.center(), best.spread());
    else
        result.add(8 * HALF_SHEET * HALF_SHEET * HALF_SHEET, middle, btMatrix3x3::getIdentity() * LITRE);
    return result;
}

} // namespace

physics_mass physics_measure(const physics_collider *colliders, size_t count)
{
    Moments whole;
    for (size_t i = 0; i < count; i++) {
        const physics_collider &collider = colliders[i];
        if (collider.shape == PHYSICS_PLANE)
            continue;
        const bool has_points = collider.shape == PHYSICS_HULL || collider.shape == PHYSICS_MESH;
        const Moments part = has_points ? measure_triangles(collider) : measure_primitive(collider);
        const btTransform place = to_transform(collider.pose);
        if (part.volume > 0)
            whole.add(part.volume, place * part.center(),
                      (place.getBasis() * part.spread()).timesTranspose(place.getBasis()));
    }
    if (whole.volume == 0)
        whole = round_or_box(LITRE, btVector3(1, 1, 1) * (0.05 * 0.05 / 3));

    btMatrix3x3 spread = whole.spread(), axes;
    spread.diagonalize(axes, 1e-9, 32);
    const btVector3 moments(spread[1][1] + spread[2][2], spread[0][0] + spread[2][2], spread[0][0] + spread[1][1]);
    const double least = std::max(moments[moments.maxAxis()] * LEAST_MOMENT_SHARE, HALF_SHEET * HALF_SHEET / 3);

    physics_mass mass = {};
    mass.mass = whole.volume;
    store(whole.center(), mass.center);
    for (int i = 0; i < 3; i++)
        mass.inertia[i] = whole.volume * std::max(moments[i], least);
    btQuaternion rotation;
    axes.getRotation(rotation);
    store(rotation.normalized(), mass.axes);
    return mass;
}
