// Adds, reads, pushes and removes bodies.
#include "physics/world.h"

#include <algorithm>
#include <cmath>

namespace
{

// Bullet takes a mass of zero to mean static, and passes over solver rows of far more than this.
constexpr double HEAVIEST = 1e15, LIGHTEST = 1e-9;
constexpr double WAKE_DISTANCE = 0.05;

btTransform mass_frame(const physics_body_desc &desc)
{
    btTransform frame = btTransform::getIdentity();
    if (desc.motion != PHYSICS_STATIC)
        frame.setOrigin(to_vector(desc.mass.center));
    if (desc.motion == PHYSICS_DYNAMIC)
        frame.setRotation(to_rotation(desc.mass.axes));
    return frame;
}

void give_mass(physics_body &body, const physics_mass &mass)
{
    btVector3 inertia(0, 0, 0);
    for (int i = 0; i < 3; i++)
        inertia[i] = std::isinf(mass.inertia[i]) ? 0 : std::max(mass.inertia[i], LIGHTEST * LIGHTEST);
    body.setMassProps(std::clamp(mass.mass, LIGHTEST, HEAVIEST), inertia);
}

bool carries(const physics_body &carrier, const physics_body &body)
{
    for (const physics_body *above = body.carrier; above != nullptr; above = above->carrier)
        if (above == &carrier)
            return true;
    return false;
}

} // namespace

physics_body::physics_body(physics &owner, const physics_body_desc &desc)
    : btRigidBody(0, nullptr, nullptr), world(owner), frame(mass_frame(desc).inverse()),
      shape(desc.colliders, desc.collider_count, frame, desc.motion), user(desc.user), family(desc.family),
      is_firm(desc.is_firm), on_carrier(btTransform::getIdentity()), before(to_transform(desc.pose) * mass_frame(desc))
{
    btRigidBody::setCollisionShape(shape.root());
    for (size_t i = 0; i < desc.collider_count; i++) {
        materials.push_back(desc.colliders[i].material);
        common_systems &= materials[i].systems;
        common_avoids &= materials[i].avoids;
    }
    if (desc.motion == PHYSICS_DYNAMIC)
        give_mass(*this, desc.mass);
    else if (desc.motion == PHYSICS_KINEMATIC)
        setCollisionFlags(CF_KINEMATIC_OBJECT);
    if (materials.size() > 1)
        setCollisionFlags(getCollisionFlags() | CF_CUSTOM_MATERIAL_CALLBACK);
    setCenterOfMassTransform(before);
    if (desc.motion != PHYSICS_STATIC) {
        setLinearVelocity(to_vector(desc.velocity));
        setAngularVelocity(to_vector(desc.spin));
        cap_velocity();
    }
    choose_sleep_speeds();
}

bool physics_body::meets(const physics_body &other) const
{
    if ((common_systems & other.common_avoids) != 0 || (common_avoids & other.common_systems) != 0)
        return false;
    if (materials.empty() || other.materials.empty() || carries(*this, other) || carries(other, *this))
        return false;
    if (std::find(excused.begin(), excused.end(), &other) != excused.end())
        return false;
    const bool fewer = joints.size() <= other.joints.size();
    const btRigidBody *far_end = fewer ? &other : this;
    const auto &list = fewer ? joints : other.joints;
    return std::none_of(list.begin(), list.end(), [far_end](const physics_joint *joint) {
        return !joint->collide && (&joint->getRigidBodyA() == far_end || &joint->getRigidBodyB() == far_end);
    });
}

bool physics_body::is_tangled(const physics_body &other) const
{
    const auto lists = [](const physics_body &a, const physics_body &b) {
        return std::any_of(a.tangles.begin(), a.tangles.end(), [&b](Tangle tangle) { return tangle.user == b.user; });
    };
    return is_kin(other) && (lists(*this, other) || lists(other, *this));
}

void physics_body::cap_velocity()
{
    setLinearVelocity(capped(getLinearVelocity(), PHYSICS_MAX_SPEED));
    setAngularVelocity(capped(getAngularVelocity(), PHYSICS_MAX_SPIN));
}

void physics_body::wake()
{
    if (!is_dynamic())
        return;
    setDeactivationTime(0);
    list_as_awake();
}

void physics_body::list_as_awake()
{
    forceActivationState(ACTIVE_TAG);
    if (awake_at == UNLISTED) {
        awake_at = world.awake.size();
        world.awake.push_back(this);
    }
}

void physics_body::halt()
{
    before = getWorldTransform();
    setLinearVelocity({0, 0, 0});
    setAngularVelocity({0, 0, 0});
    forceActivationState(ISLAND_SLEEPING);
}

// Speeds that let debris settle would freeze a leaf in mid-swing.
void physics_body::choose_sleep_speeds()
{
    const bool driven = std::any_of(joints.begin(), joints.end(), [](const physics_joint *j) { return j->driven; });
    if (driven)
        setSleepingThresholds(1e-4, 1e-4);
    else if (joints.empty())
        setSleepingThresholds(0.2, 0.4);
    else
        setSleepingThresholds(0.05, 0.1);
}

physics_body *physics_add_body(physics *world, const physics_body_desc *desc)
{
    if (static_cast<uint32_t>(world->getNumCollisionObjects()) >= world->capacity)
        return nullptr;
    auto *body = new physics_body(*world, *desc);
    world->addCollisionObject(body);
    world->update_bounds(*body);
    if (body->is_dynamic())
        body->setGravity(world->gravity * desc->gravity_factor);
    const bool still = body->getLinearVelocity().isZero() && body->getAngularVelocity().isZero();
    if (body->isStaticObject() || (still && (!body->is_dynamic() || desc->asleep)))
        body->halt();
    else
        body->list_as_awake();
    return body;
}

void physics_remove_body(physics *world, physics_body *body)
{
    btVector3 min, max;
    body->getAabb(min, max);
    const btVector3 around(WAKE_DISTANCE, WAKE_DISTANCE, WAKE_DISTANCE);
    for_each_in_box(*world, min - around, max + around, [](physics_body &near) { near.wake(); });
    physics_withdraw_body(world, body);
}

void physics_withdraw_body(physics *world, physics_body *body)
{
    physics_carry(body, nullptr);
    while (!body->carried.empty())
        physics_carry(body->carried.back(), nullptr);
    for (physics_body *other : body->excused)
        other->excused.erase(std::find(other->excused.begin(), other->excused.end(), body));
    if (body->awake_at != physics_body::UNLISTED)
        world->awake[body->awake_at] = nullptr;
    world->removeCollisionObject(body);
    delete body;
}

physics_pose physics_body_pose(const physics_body *body)
{
    const btTransform transform = body->getWorldTransform() * body->frame;
    physics_pose pose;
    store(transform.getOrigin(), pose.position);
    store(transform.getRotation(), pose.rotation);
    return pose;
}

physics_state physics_read_body(const physics_body *body)
{
    physics_state state;
    state.pose = physics_body_pose(body);
    store(body->getCenterOfMassPosition(), state.center);
    store(body->getLinearVelocity(), state.velocity);
    store(body->getAngularVelocity(), state.spin);
    btVector3 min, max;
    body->getAabb(min, max);
    store(min, state.min);
    store(max, state.max);
    state.asleep = !body->isActive();
    return state;
}

uint32_t physics_body_user(const physics_body *body)
{
    return body->user;
}

void physics_push(physics_body *body, const double impulse[3], const double at[3])
{
    if (!body->is_dynamic())
        return;
    body->applyImpulse(to_vector(impulse), to_vector(at) - body->getCenterOfMassPosition());
    body->cap_velocity();
    body->wake();
}

void physics_set_velocity(physics_body *body, const double velocity[3], const double spin[3])
{
    if (!body->is_dynamic())
        return;
    body->setLinearVelocity(to_vector(velocity));
    body->setAngularVelocity(to_vector(spin));
    body->cap_velocity();
    body->wake();
}

void physics_free_from_kin(physics_body *body)
{
    body->tangling_depth = -HUGE_VAL;
}

void physics_carry(physics_body *body, physics_body *carrier)
{
    if (!body->isKinematicObject())
        return;
    if (body->carrier != nullptr) {
        auto &list = body->carrier->carried;
        list.erase(std::find(list.rbegin(), list.rend(), body).base() - 1);
    }
    body->carrier = carrier;
    body->halt();
    if (carrier != nullptr) {
        carrier->carried.push_back(body);
        body->on_carrier = carrier->getWorldTransform().inverseTimes(body->getWorldTransform());
    }
}
