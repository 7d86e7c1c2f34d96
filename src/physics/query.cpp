// Rays, sweeps and searches of the world.
#include "physics/world.h"

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <LinearMath/btAabbUtil2.h>

#include <algorithm>
#include <array>

namespace
{

btTransform upright_at(const double position[3])
{
    return btTransform(btQuaternion::getIdentity(), to_vector(position));
}

physics_hit make_hit(const btCollisionObject *object, const btVector3 &point, const btVector3 &normal, double fraction)
{
    physics_hit hit = {};
    hit.body = &physics_body::of(object);
    store(point, hit.point);
    store(btVector3(normal).safeNormalize(), hit.normal);
    hit.fraction = fraction;
    return hit;
}

struct Sweep final : btCollisionWorld::ClosestConvexResultCallback {
    using ClosestConvexResultCallback::ClosestConvexResultCallback;

    btScalar addSingleResult(btCollisionWorld::LocalConvexResult &result, bool in_world_space) override
    {
        const btVector3 normal =
            in_world_space ? result.m_hitNormalLocal
                           : result.m_hitCollisionObject->getWorldTransform().getBasis() * result.m_hitNormalLocal;
        if (normal.dot(m_convexToWorld - m_convexFromWorld) >= 0)
            return m_closestHitFraction;
        return ClosestConvexResultCallback::addSingleResult(result, in_world_space);
    }
};

// The least distance from a shape that is no body to the bodies that it is tested against.
struct Probe final : btCollisionWorld::ContactResultCallback {
    Probe(btCollisionShape &shape, const btTransform &transform, double within)
    {
        object.setCollisionShape(&shape);
        object.setWorldTransform(transform);
        m_closestDistanceThreshold = within;
        shape.getAabb(transform, min, max);
        min -= btVector3(within, within, within);
        max += btVector3(within, within, within);
    }

    btScalar addSingleResult(btManifoldPoint &point, const btCollisionObjectWrapper *a, int /*part*/, int /*index*/,
                             const btCollisionObjectWrapper * /*b*/, int /*part*/, int /*index*/) override
    {
        if (point.getDistance() < distance) {
            distance = point.getDistance();
            away = a->getCollisionObject() == &object ? point.m_normalWorldOnB : -point.m_normalWorldOnB;
        }
        return 0;
    }

    btCollisionObject object;
    btVector3 min, max, away{0, 0, 0};
    double distance = BT_LARGE_FLOAT;
};

// The lowest go first, since that is where a body is most often held.
bool has_triangle_near(physics &world, const physics_collider &mesh, const btTransform &place, physics_body &body,
                       double distance)
{
    btVector3 min, max;
    body.getAabb(min, max);
    const btVector3 around(distance, distance, distance);
    std::vector<std::array<btVector3, 3>> triangles;
    for (const uint32_t *t = mesh.indices; t < mesh.indices + 3 * size_t{mesh.triangle_count}; t += 3) {
        const auto corner = [&](int i) { return place * to_vector(mesh.points + 3 * size_t{t[i]}); };
        const std::array<btVector3, 3> corners = {corner(0), corner(1), corner(2)};
        if (TestTriangleAgainstAabb2(corners.data(), min - around, max + around))
            triangles.push_back(corners);
    }
    std::sort(triangles.begin(), triangles.end(), [](const auto &a, const auto &b) { return a[0].y() < b[0].y(); });
    return std::any_of(triangles.begin(), triangles.end(), [&](const std::array<btVector3, 3> &corners) {
        btConvexHullShape triangle(&corners[0].x(), 3);
        triangle.setMargin(0);
        triangle.recalcLocalAabb();
        Probe probe(triangle, btTransform::getIdentity(), distance);
        world.contactPairTest(&probe.object, &body, probe);
        return probe.distance <= distance;
    });
}

} // namespace

bool physics_cast_ray(const physics *world, const double from[3], const double to[3], physics_hit *hit)
{
    btCollisionWorld::ClosestRayResultCallback ray(to_vector(from), to_vector(to));
    if (ray.m_rayFromWorld.distance2(ray.m_rayToWorld) < SIMD_EPSILON)
        return false;
    world->rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
    if (ray.hasHit())
        *hit = make_hit(ray.m_collisionObject, ray.m_hitPointWorld, ray.m_hitNormalWorld, ray.m_closestHitFraction);
    return ray.hasHit();
}

struct physics_target {
    Shape shape;
};

physics_target *physics_create_target(const physics_collider *colliders, size_t count)
{
    return new physics_target{{colliders, count, btTransform::getIdentity(), PHYSICS_STATIC}};
}

void physics_destroy_target(physics_target *target)
{
    delete target;
}

double physics_aim(const physics_target *target, const double from[3], const double to[3])
{
    btCollisionObject object;
    object.setCollisionShape(target->shape.root());
    btCollisionWorld::ClosestRayResultCallback ray(to_vector(from), to_vector(to));
    btCollisionWorld::rayTestSingle(upright_at(from), upright_at(to), &object, target->shape.root(),
                                    btTransform::getIdentity(), ray);
    return ray.hasHit() ? ray.m_closestHitFraction : HUGE_VAL;
}

bool physics_ray_meets(const physics *world, const double from[3], const double to[3], physics_accept *accept,
                       const void *context)
{
    struct Ray final : btCollisionWorld::ClosestRayResultCallback {
        using ClosestRayResultCallback::ClosestRayResultCallback;
        bool needsCollision(btBroadphaseProxy *proxy) const override
        {
            return accept(&physics_body::of(proxy), context);
        }
        physics_accept *accept = nullptr;
        const void *context = nullptr;
    } ray(to_vector(from), to_vector(to));
    ray.accept = accept;
    ray.context = context;
    if (ray.m_rayFromWorld.distance2(ray.m_rayToWorld) >= SIMD_EPSILON)
        world->rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
    return ray.hasHit();
}

bool physics_is_kin(const physics_body *body, const void *other)
{
    return body->is_kin(*static_cast<const physics_body *>(other));
}

bool physics_sweep(const physics *world, const physics_capsule *capsule, const double to[3], physics_hit *hit)
{
    Sweep sweep(to_vector(capsule->center), to_vector(to));
    if (sweep.m_convexFromWorld.distance2(sweep.m_convexToWorld) < SIMD_EPSILON)
        return false;
    const btCapsuleShape shape(capsule->radius, 2 * capsule->half_height);
    world->convexSweepTest(&shape, upright_at(capsule->center), upright_at(to), sweep);
    if (sweep.hasHit())
        *hit = make_hit(sweep.m_hitCollisionObject, sweep.m_hitPointWorld, sweep.m_hitNormalWorld,
                        sweep.m_closestHitFraction);
    return sweep.hasHit();
}

bool physics_separate(physics *world, physics_capsule *capsule)
{
    btCapsuleShape shape(capsule->radius, 2 * capsule->half_height);
    Probe probe(shape, upright_at(capsule->center), 0);
    for_each_in_box(*world, probe.min, probe.max,
                    [&](physics_body &body) { world->contactPairTest(&probe.object, &body, probe); });
    if (probe.distance >= 0)
        return false;
    store(to_vector(capsule->center) - probe.away * probe.distance, capsule->center);
    return true;
}

void physics_find_in_box(const physics *world, const double min[3], const double max[3], physics_visit *visit,
                         void *context)
{
    for_each_in_box(*world, to_vector(min), to_vector(max), [&](physics_body &body) { visit(&body, context); });
}

void physics_find_carried(const physics_body *carrier, physics_visit *visit, void *context)
{
    for (physics_body *body : carrier->carried)
        visit(body, context);
}

bool physics_is_near(physics *world, const physics_collider *collider, const physics_pose *pose, double distance,
                     physics_accept *accept, const void *context)
{
    const std::unique_ptr<btCollisionShape> shape = Shape::exact(*collider);
    if (shape == nullptr)
        return false;
    const btTransform place = to_transform(*pose) * to_transform(collider->pose);
    Probe probe(*shape, place, distance);
    bool near = false;
    for_each_in_box(*world, probe.min, probe.max, [&](physics_body &body) {
        if (near || !accept(&body, context))
            return;
        if (collider->shape == PHYSICS_MESH) {
            near = has_triangle_near(*world, *collider, place, body, distance);
        } else {
            world->contactPairTest(&probe.object, &body, probe);
            near = probe.distance <= distance;
        }
    });
    return near;
}

void physics_excuse_overlaps(physics *world, physics_body *body, double depth, physics_accept *accept,
                             const void *context)
{
    Probe probe(*body->shape.root(), body->getWorldTransform(), std::max(-depth, 0.0));
    for_each_in_box(*world, probe.min, probe.max, [&](physics_body &other) {
        if (&other == body || !accept(&other, context) || !body->meets(other))
            return;
        probe.distance = BT_LARGE_FLOAT;
        world->contactPairTest(&probe.object, &other, probe);
        if (probe.distance < -depth) {
            body->excused.push_back(&other);
            other.excused.push_back(body);
        }
    });
}
