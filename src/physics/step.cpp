// One step. Bullet's own goes through every body and pair, asleep or not, so this one spreads out from those that
// are awake, an island at a time, and leaves only collision and solving to Bullet.
#include "physics/world.h"

#include <BulletCollision/BroadphaseCollision/btCollisionAlgorithm.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace
{

constexpr double SLOWEST_IMPACT = 0.05;
// The fraction of its spin that a body loses in a second of contact. Without it, logs roll for ever.
constexpr double ROLLING_LOSS = 0.5;
constexpr double SECONDS_TO_SLEEP = 2, SMOOTHING = 0.1;
constexpr double ITERATIONS_FOR_A_LAYER = 4, FEWEST_ITERATIONS = 10, MOST_ITERATIONS = 60;

// Dynamic bodies that touch or are joined, which are solved together and fall asleep together.
struct Island {
    std::vector<btCollisionObject *> bodies;
    std::vector<btPersistentManifold *> contacts;
    std::vector<btTypedConstraint *> joints;
    btManifoldArray found;
};

bool is_finite(const physics_body &body)
{
    const btTransform &transform = body.getWorldTransform();
    return std::isfinite(transform.getOrigin().length2() + transform.getBasis().determinant() +
                         body.getLinearVelocity().length2() + body.getAngularVelocity().length2());
}

// --- Finding islands ---

// Adds their contacts to the island, and returns whether there are any.
bool collide(physics &world, physics_body &a, physics_body &b, Island &island)
{
    if (!a.meets(b))
        return false;
    btBroadphasePair *pair = world.pairs->findPair(a.getBroadphaseHandle(), b.getBroadphaseHandle());
    btCollisionDispatcher::defaultNearCallback(*pair, *world.dispatcher, world.getDispatchInfo());
    island.found.resize(0);
    if (pair->m_algorithm != nullptr)
        pair->m_algorithm->getAllContactManifolds(island.found);
    const size_t before = island.contacts.size();
    for (int i = 0; i < island.found.size(); i++)
        if (island.found[i]->getNumContacts() > 0)
            island.contacts.push_back(island.found[i]);
    return island.contacts.size() > before;
}

void join(physics &world, physics_body &body, Island &island)
{
    if (!body.is_dynamic() || body.joined == world.step_count)
        return;
    if (!body.isActive())
        body.wake();
    body.joined = world.step_count;
    island.bodies.push_back(&body);
}

void grow_island(physics &world, physics_body &seed, Island &island)
{
    island.bodies.clear();
    island.contacts.clear();
    island.joints.clear();
    join(world, seed, island);
    for (size_t i = 0; i < island.bodies.size(); i++) {
        physics_body &body = physics_body::of(island.bodies[i]);
        for (physics_body *other : body.neighbours)
            if (other->explored != world.step_count && collide(world, body, *other, island))
                join(world, *other, island);
        for (physics_joint *joint : body.joints) {
            physics_body *other = joint->ends[joint->ends[0] == &body ? 1 : 0];
            if (other == nullptr || other->explored != world.step_count)
                island.joints.push_back(joint);
            if (other != nullptr)
                join(world, *other, island);
        }
        body.explored = world.step_count;
    }
}

void wake_what_it_meets(physics &world, physics_body &kinematic, Island &scratch)
{
    for (physics_body *other : kinematic.neighbours)
        if (collide(world, kinematic, *other, scratch))
            other->wake();
}

// --- Moving ---

// Weight passes down about one layer of a stack in each iteration.
int iterations_for(const physics &world, const Island &island)
{
    const btVector3 down = btVector3(world.gravity).safeNormalize();
    double low = HUGE_VAL, high = -HUGE_VAL, thickness = SIMD_EPSILON;
    for (const btCollisionObject *body : island.bodies) {
        low = std::min(low, body->getWorldTransform().getOrigin().dot(down));
        high = std::max(high, body->getWorldTransform().getOrigin().dot(down));
        thickness += 4 * physics_body::of(body).shape.depth;
    }
    const auto count = static_cast<double>(island.bodies.size());
    const double layers = std::fmin(1 + (high - low) * count / thickness, count);
    return static_cast<int>(
        std::clamp(std::round(ITERATIONS_FOR_A_LAYER * layers), FEWEST_ITERATIONS, MOST_ITERATIONS));
}

void solve(physics &world, Island &island)
{
    for (btPersistentManifold *manifold : island.contacts)
        watch_tangle(*manifold);
    std::vector<std::pair<btPersistentManifold *, physics_impact>> approaching;
    for (btPersistentManifold *manifold : island.contacts) {
        physics_impact impact = {};
        if (prepare_contacts(*manifold, impact) >= SLOWEST_IMPACT)
            approaching.emplace_back(manifold, impact);
    }
    for (btCollisionObject *object : island.bodies) {
        physics_body::of(object).applyGravity();
        physics_body::of(object).applyDamping(world.solving.m_timeStep);
    }
    world.solving.m_numIterations = iterations_for(world, island);
    world.solver->solveGroup(island.bodies.data(), static_cast<int>(island.bodies.size()), island.contacts.data(),
                             static_cast<int>(island.contacts.size()), island.joints.data(),
                             static_cast<int>(island.joints.size()), world.solving, nullptr, world.dispatcher.get());
    for (auto &[manifold, impact] : approaching) {
        for (int i = 0; i < manifold->getNumContacts(); i++)
            impact.impulse += manifold->getContactPoint(i).getAppliedImpulse();
        if (impact.impulse > 0 && std::isfinite(impact.impulse + impact.speed))
            world.impacts.push_back(impact);
    }
}

bool is_slow(const physics_body &body, const btVector3 &velocity, const btVector3 &spin)
{
    return velocity.length() < body.getLinearSleepingThreshold() && spin.length() < body.getAngularSleepingThreshold();
}

// A twitch does not end a rest, or one pinched splinter would keep a whole heap awake.
void time_rest(physics_body &body, double seconds)
{
    body.mean_velocity = body.mean_velocity.lerp(body.getLinearVelocity(), SMOOTHING);
    body.mean_spin = body.mean_spin.lerp(body.getAngularVelocity(), SMOOTHING);
    const bool rests = is_slow(body, body.getLinearVelocity(), body.getAngularVelocity()) ||
                       (body.getDeactivationTime() > 0 && is_slow(body, body.mean_velocity, body.mean_spin));
    body.setDeactivationTime(rests ? body.getDeactivationTime() + seconds : 0);
    if (!rests)
        body.mean_velocity = body.mean_spin = {0, 0, 0};
}

bool wants_sleep(const btCollisionObject *object)
{
    const physics_body &body = physics_body::of(object);
    return body.getDeactivationTime() > SECONDS_TO_SLEEP &&
           is_slow(body, body.getLinearVelocity(), body.getAngularVelocity());
}

void move_dynamic(physics_body &body, double seconds)
{
    btTransform to;
    body.predictIntegratedTransform(seconds, to);
    body.setCenterOfMassTransform(to);
    body.clearForces();
    // Bullet passes NaN on silently, and extreme masses or springs can overflow.
    if (!is_finite(body) ||
        body.getCenterOfMassPosition().distance2(body.before.getOrigin()) > PHYSICS_MAX_SPEED * PHYSICS_MAX_SPEED) {
        body.setLinearVelocity({0, 0, 0});
        body.setAngularVelocity({0, 0, 0});
        body.setCenterOfMassTransform(body.before);
    }
    body.cap_velocity();
    time_rest(body, seconds);
    body.setDamping(0, body.touching > 0 ? ROLLING_LOSS : 0);
    const bool drifting = !body.getLinearVelocity().fuzzyZero() || !body.getAngularVelocity().fuzzyZero();
    if (drifting && body.touching == 0 && body.joints.empty())
        body.wake();
    body.touching = std::max(body.touching - 1, 0);
    body.tangling_depth = INFINITY;
    const auto is_over = [](Tangle &tangle) { return !std::exchange(tangle.touches, false); };
    body.tangles.erase(std::remove_if(body.tangles.begin(), body.tangles.end(), is_over), body.tangles.end());
}

void move_kinematic(physics &world, physics_body &body, const btTransform &to, double seconds)
{
    if (body.carrier != nullptr) {
        btVector3 velocity, spin;
        btTransformUtil::calculateVelocity(body.getWorldTransform(), to, seconds, velocity, spin);
        body.setLinearVelocity(velocity);
        body.setAngularVelocity(spin);
        body.list_as_awake();
    }
    body.setCenterOfMassTransform(to);
    for (physics_joint *joint : body.joints)
        joint->wake();
    world.moved.push_back(&body);
}

void solve_islands(physics &world)
{
    Island island;
    // The list grows as it is walked, here and below.
    for (size_t i = 0; i < world.awake.size(); i++)
        if (!world.awake[i]->is_dynamic())
            wake_what_it_meets(world, *world.awake[i], island);
    for (size_t i = 0; i < world.awake.size(); i++) {
        if (!world.awake[i]->is_dynamic() || world.awake[i]->joined == world.step_count)
            continue;
        grow_island(world, *world.awake[i], island);
        if (!std::all_of(island.bodies.begin(), island.bodies.end(), wants_sleep)) {
            solve(world, island);
            continue;
        }
        for (btCollisionObject *body : island.bodies)
            physics_body::of(body).halt();
    }
}

} // namespace

physics_changes physics_step(physics *world, double seconds)
{
    world->moved.clear();
    world->impacts.clear();
    world->step_count++;
    world->solving.m_timeStep = world->getDispatchInfo().m_timeStep = seconds;
    world->drop_sleepers();
    for (physics_body *body : world->awake)
        body->before = body->getWorldTransform();
    world->computeOverlappingPairs();
    solve_islands(*world);

    for (size_t i = 0, count = world->awake.size(); i < count; i++) {
        physics_body &body = *world->awake[i];
        if (!body.isActive())
            continue;
        if (body.is_dynamic()) {
            move_dynamic(body, seconds);
            world->moved.push_back(&body);
        } else if (body.carrier != nullptr) {
            body.halt(); // until its carrier is found to have moved
        } else {
            btTransform to;
            body.predictIntegratedTransform(seconds, to);
            move_kinematic(*world, body, to, seconds);
        }
    }
    // A carrier is placed before what it carries.
    for (size_t i = 0; i < world->moved.size(); i++) {
        physics_body &body = *world->moved[i];
        if (body.is_dynamic())
            stop_tunnelling(*world, body);
        world->update_bounds(body);
        for (physics_body *rider : body.carried)
            move_kinematic(*world, *rider, body.getWorldTransform() * rider->on_carrier, seconds);
    }
    return {world->moved.data(), world->impacts.data(), world->moved.size(), world->impacts.size()};
}

void physics_swept_bounds(const physics_body *body, double min[3], double max[3])
{
    btVector3 low, high, former_low, former_high;
    body->getAabb(low, high);
    body->getCollisionShape()->getAabb(body->before, former_low, former_high);
    low.setMin(former_low);
    high.setMax(former_high);
    store(low, min);
    store(high, max);
}

void physics_retrace(physics *world, physics_body *body)
{
    if (!body->is_dynamic())
        return;
    stop_tunnelling(*world, *body);
    world->update_bounds(*body);
}
