// Makes Bullet's shapes from colliders.
#include "physics/shape.h"

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btEmptyShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btStaticPlaneShape.h>

#include <algorithm>
#include <cmath>

namespace
{

// Bullet rounds a shape by a margin, within which contacts are cheap to find. Its default of 4 cm shows.
constexpr double MARGIN = 0.004;
constexpr double THINNEST = 0.0005;
constexpr double MOVING_PLANE_HALF_SIZE = 1000;

// A hull's margin lies outside its points, so they are drawn in to keep its bounds.
btCollisionShape *make_hull(const physics_collider &collider, const btTransform &place, double margin)
{
    btVector3 min = to_vector(collider.points), max = min;
    for (uint32_t i = 1; i < collider.point_count; i++) {
        min.setMin(to_vector(collider.points + 3 * i));
        max.setMax(to_vector(collider.points + 3 * i));
    }
    const btVector3 middle = (min + max) / 2;
    btVector3 scale(0, 0, 0);
    for (int axis = 0; axis < 3; axis++) {
        const double half = max[axis] - middle[axis];
        scale[axis] = half > 2 * margin ? 1 - margin / half : 0.5;
    }
    auto *hull = new btConvexHullShape;
    for (uint32_t i = 0; i < collider.point_count; i++)
        hull->addPoint(place * (middle + (to_vector(collider.points + 3 * i) - middle) * scale), false);
    hull->setMargin(margin);
    hull->recalcLocalAabb();
    return hull;
}

// The margin of a box or cylinder lies inside it.
template <typename Solid> btCollisionShape *make_solid(btVector3 half_extents, double margin)
{
    half_extents.setMax(btVector3(THINNEST, THINNEST, THINNEST));
    auto *solid = new Solid(half_extents);
    solid->setMargin(std::min(margin, half_extents[half_extents.minAxis()] / 2));
    return solid;
}

btCollisionShape *make_primitive(const physics_collider &collider, double margin)
{
    const double radius = std::max<double>(collider.radius, THINNEST);
    switch (collider.shape) {
    case PHYSICS_SPHERE:
        return new btSphereShape(radius);
    case PHYSICS_CAPSULE:
        return new btCapsuleShape(radius, 2.0 * collider.half_height);
    case PHYSICS_CYLINDER:
        return make_solid<btCylinderShape>({radius, collider.half_height, radius}, margin);
    case PHYSICS_PLANE:
        return new btStaticPlaneShape({0, 1, 0}, 0);
    default:
        return make_solid<btBoxShape>(to_vector(collider.half_extents), margin);
    }
}

bool has_points(const physics_collider &collider)
{
    return collider.shape == PHYSICS_HULL || collider.shape == PHYSICS_MESH;
}

bool is_empty(const physics_collider &collider)
{
    return (has_points(collider) && collider.point_count == 0) ||
           (collider.shape == PHYSICS_MESH && collider.triangle_count == 0);
}

btVector3 middle_of(const physics_collider &collider)
{
    btVector3 sum(0, 0, 0);
    if (!has_points(collider))
        return sum;
    for (uint32_t i = 0; i < collider.point_count; i++)
        sum += to_vector(collider.points + 3 * i);
    return sum / collider.point_count;
}

struct Ball {
    btVector3 center;
    double radius;
};

// The largest ball about a hull's centroid that fits inside it. Its bounds say little of a sliver that lies askew.
// The radius is infinite where the collider's faces are not known.
Ball ball_within(const physics_collider &collider)
{
    const btVector3 middle = middle_of(collider);
    const auto for_each_face = [&](auto visit) {
        for (size_t t = 0; collider.shape == PHYSICS_HULL && t < collider.triangle_count; t++) {
            const auto corner = [&](size_t k) {
                return to_vector(collider.points + 3 * size_t{collider.indices[3 * t + k]}) - middle;
            };
            visit((corner(0) + corner(1) + corner(2)) / 3, (corner(1) - corner(0)).cross(corner(2) - corner(0)));
        }
    };
    btVector3 moment(0, 0, 0);
    double volume = 0, largest = 0;
    for_each_face([&](const btVector3 &center, const btVector3 &normal) {
        moment += center * 0.75 * std::abs(center.dot(normal));
        volume += std::abs(center.dot(normal));
        largest = std::max(largest, normal.length());
    });
    const btVector3 offset = volume > 0 ? moment / volume : moment;
    double radius = HUGE_VAL;
    for_each_face([&](const btVector3 &center, const btVector3 &normal) {
        if (normal.length() > 1e-3 * largest) // rounding decides which way a smaller one faces
            radius = std::min(radius, std::abs((center - offset).dot(normal.normalized())));
    });
    return {middle + offset, std::max(radius, MARGIN)};
}

bool is_identity(const btTransform &transform)
{
    return transform.getOrigin().length2() < 1e-14 && std::abs(transform.getRotation().w()) > 1 - 1e-14;
}

} // namespace

// Points are moved into place, which spares a compound; `place` is left as what remains to be done.
btCollisionShape *Shape::add(const physics_collider &collider, btTransform &place, physics_motion motion)
{
    btCollisionShape *shape = nullptr;
    if (has_points(collider)) {
        const bool convex = collider.shape == PHYSICS_HULL || motion == PHYSICS_DYNAMIC;
        shape = convex ? make_hull(collider, place, MARGIN) : make_mesh_shape(collider, place);
        place.setIdentity();
    } else if (collider.shape == PHYSICS_PLANE && motion != PHYSICS_STATIC) {
        shape = make_solid<btBoxShape>(btVector3(1, 1, 1) * MOVING_PLANE_HALF_SIZE, MARGIN);
        place.setOrigin(place * btVector3(0, -MOVING_PLANE_HALF_SIZE, 0));
    } else {
        shape = make_primitive(collider, MARGIN);
    }
    return shapes.emplace_back(shape).get();
}

Shape::Shape(const physics_collider *colliders, size_t count, const btTransform &frame, physics_motion motion)
{
    std::vector<btTransform> places;
    for (size_t i = 0; i < count; i++) {
        if (is_empty(colliders[i]))
            continue;
        btTransform place = frame * to_transform(colliders[i].pose);
        btCollisionShape *shape = add(colliders[i], place, motion);
        shape->setUserIndex(static_cast<int>(i));
        places.push_back(place);

        if (motion != PHYSICS_DYNAMIC)
            continue;
        btVector3 min, max;
        shape->getAabb(btTransform::getIdentity(), min, max);
        const Ball ball = ball_within(colliders[i]);
        const double thickness = std::min((max - min)[(max - min).minAxis()], 2 * ball.radius);
        if (thickness / 4 > depth) {
            depth = thickness / 4;
            heart_collider = static_cast<int>(i);
            heart = frame * to_transform(colliders[i].pose) * ball.center;
        }
    }
    if (places.empty()) {
        shapes.emplace_back(new btEmptyShape);
    } else if (places.size() > 1 || !is_identity(places[0])) {
        auto *compound = new btCompoundShape(places.size() > 4, static_cast<int>(places.size()));
        for (size_t i = 0; i < places.size(); i++)
            compound->addChildShape(places[i], shapes[i].get());
        shapes.emplace_back(compound);
    }
}

std::unique_ptr<btCollisionShape> Shape::exact(const physics_collider &collider)
{
    if (is_empty(collider) || collider.shape == PHYSICS_PLANE)
        return nullptr;
    return std::unique_ptr<btCollisionShape>(has_points(collider) ? make_hull(collider, btTransform::getIdentity(), 0)
                                                                  : make_primitive(collider, 0));
}
