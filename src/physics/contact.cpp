// Contacts: each collider's own material and filter, and the contacts that a fast body would skip.
#include "physics/world.h"

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btManifoldResult.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>

#include <algorithm>

namespace
{

constexpr double SLIDING_SPEED = 0.05;
constexpr double RESTING_ERP = 0.08; // the fraction of its depth that is undone in a step. More sets stacks swaying
constexpr int TOUCH_STEPS = 6;

int collider_index(const btCollisionObjectWrapper *part)
{
    while (part->m_parent != nullptr && part->getCollisionShape()->getUserIndex() < 0)
        part = part->m_parent;
    return part->getCollisionShape()->getUserIndex();
}

// Bullet's own indices name a triangle rather than the collider that it is in.
bool note_colliders(btManifoldPoint &point, const btCollisionObjectWrapper *a, int /*part*/, int /*index*/,
                    const btCollisionObjectWrapper *b, int /*part*/, int /*index*/)
{
    point.m_partId0 = collider_index(a);
    point.m_partId1 = collider_index(b);
    return true;
}

const physics_material &material_of(const physics_body &body, int collider)
{
    const auto index = static_cast<size_t>(collider);
    return body.materials[index < body.materials.size() ? index : 0];
}

bool avoid(const physics_material &a, const physics_material &b)
{
    const auto shuns = [](const physics_material &one, const physics_material &other) {
        return (one.avoids & other.systems) != 0 || (one.only != 0 && (one.only & other.systems) == 0);
    };
    return shuns(a, b) || shuns(b, a);
}

double combine(double a, double b, physics_combine a_rule, physics_combine b_rule)
{
    const bool both = a_rule != PHYSICS_NO_RULE && b_rule != PHYSICS_NO_RULE;
    switch (both ? std::min(a_rule, b_rule) : std::max(a_rule, b_rule)) {
    case PHYSICS_MINIMUM:
        return std::min(a, b);
    case PHYSICS_MAXIMUM:
        return std::max(a, b);
    case PHYSICS_MULTIPLY:
        return a * b;
    default:
        return (a + b) / 2;
    }
}

void apply_materials(btManifoldPoint &point, const physics_material &a, const physics_material &b, bool sliding)
{
    point.m_combinedFriction =
        sliding ? combine(a.dynamic_friction, b.dynamic_friction, a.friction_combine, b.friction_combine)
                : combine(a.static_friction, b.static_friction, a.friction_combine, b.friction_combine);
    point.m_combinedRestitution = combine(a.restitution, b.restitution, a.restitution_combine, b.restitution_combine);
}

// Friction acts against a slide. At rest its two directions stay put, so that its last impulses are a good start.
void aim_friction(btManifoldPoint &point, const btVector3 &slide, bool sliding)
{
    point.m_contactPointFlags |= BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;
    if (!sliding) {
        btPlaneSpace1(point.m_normalWorldOnB, point.m_lateralFrictionDir1, point.m_lateralFrictionDir2);
        return;
    }
    point.m_lateralFrictionDir1 = slide.normalized();
    point.m_lateralFrictionDir2 = point.m_lateralFrictionDir1.cross(point.m_normalWorldOnB);
    point.m_appliedImpulseLateral1 = point.m_appliedImpulseLateral2 = 0;
}

btVector3 velocity_at(const physics_body &body, const btVector3 &point)
{
    return body.getVelocityInLocalPoint(point - body.getCenterOfMassPosition());
}

// Where a point of the world as it was before this step would be, had it moved with the body.
btVector3 carried_along(const physics_body &body, const btVector3 &point)
{
    return body.isStaticObject() ? point : point + body.getCenterOfMassPosition() - body.before.getOrigin();
}

void cast_at(physics_body &body, const physics_material &caster, btCollisionWorld::ClosestRayResultCallback &ray)
{
    const btTransform from(btQuaternion::getIdentity(), ray.m_rayFromWorld),
        to(btQuaternion::getIdentity(), ray.m_rayToWorld);
    const auto avoids = [&caster](const physics_material &material) { return avoid(caster, material); };
    const btCollisionShape *shape = body.getCollisionShape();
    if (std::none_of(body.materials.begin(), body.materials.end(), avoids)) {
        btCollisionWorld::rayTestSingle(from, to, &body, shape, body.getWorldTransform(), ray);
    } else if (shape->isCompound()) {
        const auto &parts = *static_cast<const btCompoundShape *>(shape);
        for (int i = 0; i < parts.getNumChildShapes(); i++)
            if (!avoids(material_of(body, parts.getChildShape(i)->getUserIndex())))
                btCollisionWorld::rayTestSingle(from, to, &body, parts.getChildShape(i),
                                                body.getWorldTransform() * parts.getChildTransform(i), ray);
    }
}

// Takes the body back so that its heart stays clear of the first surface that it crossed, of either the dynamic
// bodies or all the rest. False if it crossed none.
bool stop_at(const physics &world, physics_body &body, bool dynamic)
{
    const btVector3 from = body.before * body.shape.heart, to = body.getWorldTransform() * body.shape.heart;
    btVector3 min = from, max = from, back(0, 0, 0);
    min.setMin(to);
    max.setMax(to);
    for_each_in_box(world, min, max, [&](physics_body &other) {
        const btVector3 start = carried_along(other, from);
        if (other.is_dynamic() != dynamic || &other == &body || start.distance2(to) < SIMD_EPSILON ||
            !body.meets(other) || body.is_tangled(other))
            return;
        btCollisionWorld::ClosestRayResultCallback ray(start, to);
        cast_at(other, material_of(body, body.shape.heart_collider), ray);
        if (!ray.hasHit())
            return;
        // From that close, the shortest way out may lie on the far side, so it is lifted clear.
        const double height = (start - ray.m_hitPointWorld).dot(ray.m_hitNormalWorld), depth = body.shape.depth;
        const btVector3 stop = height > depth ? ray.m_hitPointWorld.lerp(start, depth / height)
                                              : ray.m_hitPointWorld + ray.m_hitNormalWorld * (dynamic ? 0 : 2 * depth);
        if (stop.distance2(to) > back.length2())
            back = stop - to;
    });
    body.translate(back);
    return !back.isZero();
}

} // namespace

void watch_compound_contacts()
{
    gContactAddedCallback = note_colliders;
}

void watch_tangle(const btPersistentManifold &manifold)
{
    physics_body *a = &physics_body::of(manifold.getBody0()), *b = &physics_body::of(manifold.getBody1());
    if (!a->is_kin(*b) || a->is_firm || b->is_firm)
        return;
    for (int side = 0; side < 2; side++, std::swap(a, b)) {
        for (Tangle &tangle : a->tangles) {
            if (tangle.user == b->user) {
                tangle.touches = true;
                return;
            }
        }
    }
    if (!a->is_dynamic() || (b->is_dynamic() && b->tangling_depth < a->tangling_depth))
        std::swap(a, b);
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        if (-manifold.getContactPoint(i).getDistance() > a->tangling_depth) {
            a->tangles.push_back({b->user, true});
            return;
        }
    }
}

double prepare_contacts(btPersistentManifold &manifold, physics_impact &impact)
{
    physics_body &a = physics_body::of(manifold.getBody0()), &b = physics_body::of(manifold.getBody1());
    const bool meet = !a.is_tangled(b);
    impact.a = &a;
    impact.b = &b;
    for (int i = manifold.getNumContacts() - 1; i >= 0; i--) {
        btManifoldPoint &point = manifold.getContactPoint(i);
        const physics_material &of_a = material_of(a, point.m_partId0), &of_b = material_of(b, point.m_partId1);
        if (!meet || avoid(of_a, of_b)) {
            manifold.removeContactPoint(i);
            continue;
        }
        const btVector3 &at = point.getPositionWorldOnB(), &normal = point.m_normalWorldOnB;
        const btVector3 velocity = velocity_at(a, at) - velocity_at(b, at);
        const double approach = -velocity.dot(normal);
        const btVector3 slide = velocity + normal * approach;
        const bool sliding = slide.length() > SLIDING_SPEED;
        apply_materials(point, of_a, of_b, sliding);
        aim_friction(point, slide, sliding);
        point.m_contactERP = point.getDistance() > -RESTING_DEPTH ? RESTING_ERP : a.world.solving.m_erp2;
        point.m_contactPointFlags |= BT_CONTACT_FLAG_HAS_CONTACT_ERP;
        a.touching = b.touching = TOUCH_STEPS;
        a.sunk = a.sunk || point.getDistance() < -a.shape.depth / 4;
        b.sunk = b.sunk || point.getDistance() < -b.shape.depth / 4;
        if (approach > impact.speed) {
            impact.speed = approach;
            store(at, impact.point);
            store(normal, impact.normal);
        }
    }
    return impact.speed;
}

// A body whose heart never crosses a surface is always pushed out on the side that it came from, and
// one that slides along a surface is never slowed, as it would be by sweeping its whole shape.
void stop_tunnelling(const physics &world, physics_body &body)
{
    const double way = (body.before * body.shape.heart).distance(body.getWorldTransform() * body.shape.heart);
    const bool fast = way > body.shape.depth / 2;
    if (fast)
        stop_at(world, body, true);
    // The ground has the last word, also over what crushes a body into it.
    // Lifting it clear of one surface may take it through another, as in a corner, where it then stays as it was.
    if ((fast || body.sunk) && stop_at(world, body, false) && stop_at(world, body, false))
        body.translate(body.before * body.shape.heart - body.getWorldTransform() * body.shape.heart);
    body.sunk = false;
}
