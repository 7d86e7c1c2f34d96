// What the interface's handles are made of. C++ only.
#ifndef EPI_PHYSICS_WORLD_H
#define EPI_PHYSICS_WORLD_H

#include "physics/shape.h"

#include <BulletCollision/CollisionDispatch/btCollisionWorld.h>
#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btConstraintSolver.h>
#include <BulletDynamics/ConstraintSolver/btContactSolverInfo.h>
#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

// Up to this depth a contact is one of rest, which pushes back gently. Deeper ones are parted with no gain of speed.
constexpr double RESTING_DEPTH = 0.01;

// Kin that passes through a body for now.
struct Tangle {
    uint32_t user;
    bool touches; // in this step
};

struct physics_body final : btRigidBody {
    physics_body(physics &owner, const physics_body_desc &desc);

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

    bool is_kin(const physics_body &other) const
    {
        return family != 0 && family == other.family && this != &other;
    }

    bool is_tangled(const physics_body &other) const;

    // Whether filters, joints and carrying leave any of their colliders free to meet.
    bool meets(const physics_body &other) const;
    void cap_velocity();
    void wake(); // only a dynamic body
    void list_as_awake();
    void halt();
    void choose_sleep_speeds();

    physics &world;
    btTransform frame; // the body's own, in Bullet's
    Shape shape;
    std::vector<physics_material> materials; // one for each collider
    uint64_t common_systems = ~uint64_t{0}, common_avoids = ~uint64_t{0};
    uint32_t user, family;
    bool is_firm;

    std::vector<physics_body *> neighbours; // whose bounds meet its own
    std::vector<physics_joint *> joints;
    std::vector<physics_body *> excused; // from colliding with it
    std::vector<Tangle> tangles;         // each is listed by one of its two bodies
    double tangling_depth = 0.02;        // to which kin must be inside it in this step to pass through it
    physics_body *carrier = nullptr;
    std::vector<physics_body *> carried;
    btTransform on_carrier;

    static constexpr size_t UNLISTED = SIZE_MAX;
    size_t awake_at = UNLISTED;        // in the world's list
    uint64_t joined = 0, explored = 0; // the last steps in which it joined an island, and its pairs were tested
    btTransform before;                // this step
    btVector3 mean_velocity{0, 0, 0}, mean_spin{0, 0, 0}; // of late, while it rests
    bool sunk = false;                                    // deep in another body, at the start of this step
    int touching = 0; // steps for which its last contact still counts, since contacts at rest flicker
};

struct physics_joint : btTypedConstraint {
    using btTypedConstraint::btTypedConstraint;

    void wake();

    physics_body *ends[2] = {}; // NULL is the world
    bool collide = false;
    bool driven = false; // by a motor, so that it never rests
};

// What a world is built on, which must outlive it.
struct Engine {
    explicit Engine(const physics_desc &desc);

    btDefaultCollisionConfiguration configuration;
    std::unique_ptr<btCollisionDispatcher> dispatcher;
    std::unique_ptr<btOverlappingPairCache> pairs;
    std::unique_ptr<btBroadphaseInterface> broadphase;
    std::unique_ptr<btConstraintSolver> solver;
    btRigidBody ground{0, nullptr, nullptr}; // the end of a joint to the world
};

struct physics final : Engine, btCollisionWorld {
    explicit physics(const physics_desc &desc);
    ~physics() override;

    void update_bounds(physics_body &body);
    void drop_sleepers();

    uint32_t capacity;
    btVector3 gravity;
    btContactSolverInfo solving;
    uint64_t step_count = 0;
    std::vector<physics_body *> awake; // between steps, also some that are asleep, and NULL for some that are gone
    std::vector<physics_body *> moved;
    std::vector<physics_impact> impacts;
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

// pairs.cpp
std::unique_ptr<btOverlappingPairCache> make_pairs();
std::unique_ptr<btBroadphaseInterface> make_broadphase(const physics_desc &desc, btOverlappingPairCache *pairs);

// joint.cpp: a solver that can do springs.
std::unique_ptr<btConstraintSolver> make_solver();

// faces.cpp
void collide_by_faces(btCollisionDispatcher &dispatcher);

// contact.cpp
void watch_compound_contacts();
// Notes whether its two bodies begin, or go on, to pass through each other.
void watch_tangle(const btPersistentManifold &manifold);
// Applies filters and materials to this step's contacts. Returns their greatest speed of approach.
double prepare_contacts(btPersistentManifold &manifold, physics_impact &impact);
// Takes a fast body back to the first surface that it went through.
void stop_tunnelling(const physics &world, physics_body &body);

#endif
