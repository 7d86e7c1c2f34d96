// What the interface's handles are made of. C++ only.
#ifndef EPI_PHYSICS_WORLD_H
#define EPI_PHYSICS_WORLD_H

#include "physics/shape.h"

#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

struct physics_body final : btRigidBody {
    explicit physics_body(const physics_body_desc &desc);

    static physics_body &of(const btCollisionObject *object)
    {
        return *static_cast<physics_body *>(const_cast<btCollisionObject *>(object));
    }

    static physics_body &of(const btBroadphaseProxy *proxy)
    {
        return of(static_cast<btCollisionObject *>(proxy->m_clientObject));
    }

    bool is_dynamic() const
    {
        return !isStaticOrKinematicObject();
    }

    // Whether filters, joints and carrying leave any of their colliders free to meet.
    bool meets(const physics_body &other) const;
    void cap_velocity();
    void halt();
    void choose_sleep_speeds();

    btTransform frame; // the body's own, in Bullet's
    Shape shape;
    std::vector<physics_material> materials; // one for each collider
    uint64_t common_systems = ~uint64_t{0}, common_avoids = ~uint64_t{0};
    uint32_t user;

    std::vector<physics_joint *> joints;
    std::vector<physics_body *> excused; // from colliding with it
    physics_body *carrier = nullptr;
    std::vector<physics_body *> carried;
    btTransform on_carrier;

    btTransform before; // this step
    bool sunk = false;  // deep in another body, at the start of this step
    int touching = 0;   // steps for which its last contact still counts, since contacts at rest flicker
};

struct physics_joint : btTypedConstraint {
    using btTypedConstraint::btTypedConstraint;

    bool collide = false;
    bool driven = false; // by a motor, so that it never rests
};

// What a world is built on, which must outlive it.
struct Engine {
    explicit Engine(const physics_desc &desc);

    btDefaultCollisionConfiguration configuration;
    std::unique_ptr<btCollisionDispatcher> dispatcher;
    std::unique_ptr<btOverlapFilterCallback> filter;
    std::unique_ptr<btBroadphaseInterface> broadphase;
    std::unique_ptr<btConstraintSolver> solver;
    btRigidBody ground{0, nullptr, nullptr}; // the end of a joint to the world
};

struct physics final : Engine, btDiscreteDynamicsWorld {
    explicit physics(const physics_desc &desc);
    ~physics() override;

    void step(double seconds);
    void update_bounds(physics_body &body);

    uint32_t capacity;
    std::vector<physics_body *> moved;
    std::vector<physics_impact> impacts;

  private:
    void solveConstraints(btContactSolverInfo &info) override;
    // Bounds are kept up to date as bodies move, and kinematic bodies are moved here.
    void updateAabbs() override
    {
    }
    void saveKinematicState(btScalar /*seconds*/) override
    {
    }

    void finish_dynamic(physics_body &body);
    void move_kinematic(physics_body &body, const btTransform &to, double seconds);
};

template <typename Visit>
void for_each_in_box(const physics &world, const btVector3 &min, const btVector3 &max, Visit visit)
{
    struct Callback : btBroadphaseAabbCallback {
        explicit Callback(Visit &to_call) : call(to_call)
        {
        }
        bool process(const btBroadphaseProxy *proxy) override
        {
            call(physics_body::of(proxy));
            return true;
        }
        Visit &call;
    } callback(visit);
    world.broadphase->aabbTest(min, max, callback);
}

// joint.cpp: a solver that can do springs.
std::unique_ptr<btConstraintSolver> make_solver();

// contact.cpp
void watch_compound_contacts();
// Applies filters and materials to this step's contacts. Returns their greatest speed of approach.
double prepare_contacts(btPersistentManifold &manifold, physics_impact &impact);
// Takes a fast body back to the first surface that it went through.
void stop_tunnelling(const physics &world, physics_body &body);

#endif
