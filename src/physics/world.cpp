// Sets Bullet up.
#include "physics/world.h"

#include <algorithm>
#include <new>

namespace
{

constexpr double BOUNDS_MARGIN = 0.02;

} // namespace

Engine::Engine(const physics_desc &desc)
    : dispatcher(std::make_unique<btCollisionDispatcher>(&configuration)), pairs(make_pairs()),
      broadphase(make_broadphase(desc, pairs.get())), solver(make_solver())
{
    watch_compound_contacts();
    collide_by_faces(*dispatcher);
}

physics::physics(const physics_desc &desc)
    : Engine(desc), btCollisionWorld(dispatcher.get(), broadphase.get(), &configuration), capacity(desc.capacity),
      gravity(to_vector(desc.gravity))
{
    getDispatchInfo().m_allowedCcdPenetration = 0;
    solving.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS | SOLVER_ENABLE_FRICTION_DIRECTION_CACHING;
    solving.m_splitImpulsePenetrationThreshold = -RESTING_DEPTH;
    solving.m_warmstartingFactor = 0.9;
}

// Frees everything without Bullet's search for each thing removed.
physics::~physics()
{
    for (int i = 0; i < m_collisionObjects.size(); i++) {
        physics_body &body = physics_body::of(m_collisionObjects[i]);
        body.neighbours.clear();
        // Each joint is deleted by one of its ends, once both have been looked at.
        const auto is_others = [&body](const physics_joint *joint) {
            return joint->ends[joint->ends[0] != nullptr ? 0 : 1] != &body;
        };
        body.joints.erase(std::remove_if(body.joints.begin(), body.joints.end(), is_others), body.joints.end());
    }
    struct Everything : btOverlapCallback {
        bool processOverlap(btBroadphasePair & /*pair*/) override
        {
            return true;
        }
    } everything;
    pairs->processAllOverlappingPairs(&everything, dispatcher.get());
    for (int i = 0; i < m_collisionObjects.size(); i++) {
        for (physics_joint *joint : physics_body::of(m_collisionObjects[i]).joints)
            delete joint;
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

void physics::drop_sleepers()
{
    size_t kept = 0;
    for (physics_body *body : awake) {
        if (body == nullptr)
            continue;
        body->awake_at = body->isActive() ? kept : physics_body::UNLISTED;
        if (body->isActive())
            awake[kept++] = body;
    }
    awake.resize(kept);
}

void physics_on_no_memory(void (*end)())
{
    std::set_new_handler(end);
    btAlignedAllocSetCustom([](size_t size) { return operator new(size); },
                            [](void *memory) { operator delete(memory); });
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
