// Sets Bullet up, and steps it.
#include "physics/world.h"

#include <BulletCollision/BroadphaseCollision/btAxisSweep3.h>
#include <BulletDynamics/ConstraintSolver/btConstraintSolver.h>

#include <algorithm>
#include <cmath>

namespace
{

constexpr double BOUNDS_MARGIN = 0.02;
constexpr double SLOWEST_IMPACT = 0.05;
// The fraction of its spin that a body loses in a second of contact. Without it, logs roll for ever.
constexpr double ROLLING_LOSS = 0.5;

struct Dispatcher final : btCollisionDispatcher {
    using btCollisionDispatcher::btCollisionDispatcher;

    bool needsCollision(const btCollisionObject *a, const btCollisionObject *b) override
    {
        if (btRigidBody::upcast(a) == nullptr || btRigidBody::upcast(b) == nullptr)
            return true; // a query's probe
        return (a->isActive() || b->isActive()) && physics_body::of(a).meets(physics_body::of(b));
    }
};

struct Filter final : btOverlapFilterCallback {
    bool needBroadphaseCollision(btBroadphaseProxy *a, btBroadphaseProxy *b) const override
    {
        return physics_body::of(a).is_dynamic() || physics_body::of(b).is_dynamic();
    }
};

// Bullet takes each proxy out of a sweep in linear time, which makes destroying a world quadratic.
template <typename Index> struct Sweep final : btAxisSweep3Internal<Index> {
    using Base = btAxisSweep3Internal<Index>;

    Sweep(const physics_desc &desc, Index sentinel)
        : Base(to_vector(desc.min), to_vector(desc.max), static_cast<Index>(~Index{1}), sentinel,
               static_cast<Index>(desc.capacity))
    {
    }

    void destroyProxy(btBroadphaseProxy *proxy, btDispatcher *dispatcher) override
    {
        if (dispatcher != nullptr)
            Base::destroyProxy(proxy, dispatcher);
        else
            this->m_raycastAccelerator->destroyProxy(static_cast<typename Base::Handle *>(proxy)->m_dbvtProxy, nullptr);
    }
};

std::unique_ptr<btBroadphaseInterface> make_broadphase(const physics_desc &desc)
{
    if (desc.broadphase == PHYSICS_SWEEP16)
        return std::make_unique<Sweep<unsigned short>>(desc, 0xffff);
    if (desc.broadphase == PHYSICS_SWEEP32)
        return std::make_unique<Sweep<unsigned int>>(desc, 0x7fffffff);
    return std::make_unique<btDbvtBroadphase>();
}

bool is_finite(const physics_body &body)
{
    const btTransform &transform = body.getWorldTransform();
    return std::isfinite(transform.getOrigin().length2() + transform.getBasis().determinant() +
                         body.getLinearVelocity().length2() + body.getAngularVelocity().length2());
}

} // namespace

Engine::Engine(const physics_desc &desc)
    : dispatcher(std::make_unique<Dispatcher>(&configuration)), filter(std::make_unique<Filter>()),
      broadphase(make_broadphase(desc)), solver(make_solver())
{
    broadphase->getOverlappingPairCache()->setOverlapFilterCallback(filter.get());
    watch_compound_contacts();
}

physics::physics(const physics_desc &desc)
    : Engine(desc), btDiscreteDynamicsWorld(dispatcher.get(), broadphase.get(), solver.get(), &configuration),
      capacity(desc.capacity)
{
    m_gravity = to_vector(desc.gravity);
    getDispatchInfo().m_useContinuous = false; // Bullet's own skips compounds and meshes
    getDispatchInfo().m_allowedCcdPenetration = 0;
    m_solverInfo.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
    m_solverInfo.m_splitImpulsePenetrationThreshold = -0.01;
    m_solverInfo.m_minimumSolverBatchSize = 1; // or debris would share the iterations that joints need
}

// Frees everything without Bullet's search for each thing removed.
physics::~physics()
{
    struct Everything : btOverlapCallback {
        bool processOverlap(btBroadphasePair & /*pair*/) override
        {
            return true;
        }
    } everything;
    broadphase->getOverlappingPairCache()->processAllOverlappingPairs(&everything, dispatcher.get());
    for (int i = 0; i < m_constraints.size(); i++)
        delete m_constraints[i];
    for (int i = 0; i < m_collisionObjects.size(); i++) {
        broadphase->destroyProxy(m_collisionObjects[i]->getBroadphaseHandle(), nullptr);
        delete m_collisionObjects[i];
    }
    m_collisionObjects.clear();
}

void physics::update_bounds(physics_body &body)
{
    btVector3 min, max;
    body.getAabb(min, max);
    const btVector3 margin(BOUNDS_MARGIN, BOUNDS_MARGIN, BOUNDS_MARGIN);
    broadphase->setAabb(body.getBroadphaseHandle(), min - margin, max + margin, dispatcher.get());
}

void physics::solveConstraints(btContactSolverInfo &info)
{
    std::vector<std::pair<btPersistentManifold *, physics_impact>> approaching;
    for (int i = 0; i < dispatcher->getNumManifolds(); i++) {
        btPersistentManifold *manifold = dispatcher->getManifoldByIndexInternal(i);
        physics_impact impact = {};
        if (prepare_contacts(*manifold, impact) >= SLOWEST_IMPACT)
            approaching.emplace_back(manifold, impact);
    }
    btDiscreteDynamicsWorld::solveConstraints(info);
    for (auto &[manifold, impact] : approaching) {
        for (int i = 0; i < manifold->getNumContacts(); i++)
            impact.impulse += manifold->getContactPoint(i).getAppliedImpulse();
        if (impact.impulse > 0 && std::isfinite(impact.impulse + impact.speed))
            impacts.push_back(impact);
    }
}

void physics::finish_dynamic(physics_body &body)
{
    // Bullet passes NaN on silently, and extreme masses or springs can overflow.
    if (!is_finite(body) ||
        body.getCenterOfMassPosition().distance2(body.before.getOrigin()) > PHYSICS_MAX_SPEED * PHYSICS_MAX_SPEED) {
        body.setLinearVelocity({0, 0, 0});
        body.setAngularVelocity({0, 0, 0});
        body.setCenterOfMassTransform(body.before);
    }
    body.cap_velocity();
    body.setDamping(0, body.touching > 0 ? ROLLING_LOSS : 0);
    const bool drifting = !body.getLinearVelocity().fuzzyZero() || !body.getAngularVelocity().fuzzyZero();
    if (drifting && body.touching == 0 && body.joints.empty())
        body.activate();
    body.touching = std::max(body.touching - 1, 0);
}

void physics::move_kinematic(physics_body &body, const btTransform &to, double seconds)
{
    if (body.carrier != nullptr) {
        btVector3 velocity, spin;
        btTransformUtil::calculateVelocity(body.getWorldTransform(), to, seconds, velocity, spin);
        body.setLinearVelocity(velocity);
        body.setAngularVelocity(spin);
        body.forceActivationState(DISABLE_DEACTIVATION);
    }
    body.setCenterOfMassTransform(to);
    for (physics_joint *joint : body.joints) {
        joint->getRigidBodyA().activate();
        joint->getRigidBodyB().activate();
    }
    moved.push_back(&body);
}

void physics::step(double seconds)
{
    moved.clear();
    impacts.clear();
    for (int i = 0; i < m_nonStaticRigidBodies.size(); i++)
        physics_body::of(m_nonStaticRigidBodies[i]).before = m_nonStaticRigidBodies[i]->getWorldTransform();

    applyGravity();
    internalSingleStepSimulation(seconds);
    clearForces();

    for (int i = 0; i < m_nonStaticRigidBodies.size(); i++) {
        physics_body &body = physics_body::of(m_nonStaticRigidBodies[i]);
        if (!body.isActive())
            continue;
        if (body.is_dynamic()) {
            finish_dynamic(body);
            moved.push_back(&body);
        } else if (body.carrier != nullptr) {
            body.halt(); // until its carrier is found to have moved
        } else {
            btTransform to;
            body.predictIntegratedTransform(seconds, to);
            move_kinematic(body, to, seconds);
        }
    }
    // The list grows as it is walked, so a carrier is placed before what it carries.
    for (size_t i = 0; i < moved.size(); i++) {
        physics_body &body = *moved[i];
        if (body.is_dynamic())
            stop_tunnelling(*this, body);
        update_bounds(body);
        for (physics_body *rider : body.carried)
            move_kinematic(*rider, body.getWorldTransform() * rider->on_carrier, seconds);
    }
}

physics *physics_create(const physics_desc *desc)
{
    const bool fits = desc->broadphase != PHYSICS_SWEEP16 || desc->capacity <= PHYSICS_SWEEP16_BODIES;
    return fits && desc->capacity > 0 && desc->capacity <= INT32_MAX / 4 ? new physics(*desc) : nullptr;
}

void physics_destroy(physics *world)
{
    delete world;
}

physics_changes physics_step(physics *world, double seconds)
{
    world->step(seconds);
    return {world->moved.data(), world->impacts.data(), world->moved.size(), world->impacts.size()};
}
