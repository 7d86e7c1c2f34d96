// Jolt Physics: a mossy log rolls off a ledge, lands across a rail and snaps in two. Its moss follows it, goes to the
// halves, and one tuft is then moved to a crate.
#include <epiphyte/epiphyte.h>

#include <Jolt/Jolt.h> // before Jolt's other headers

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>
#include <atomic>
#include <cstdio>
#include <vector>

using namespace JPH;

static void check(epi_status status)
{
    if (status != EPI_OK) {
        std::fprintf(stderr, "%s\n", epi_status_text(status));
        std::exit(1);
    }
}

// --- The glue ---

// An id fits in a body's 64 bits of user data, and Jolt's default of 0 is the null id.
static epi_body mirror_of(const Body &body)
{
    return {uint32_t(body.GetUserData()), uint32_t(body.GetUserData() >> 32)};
}

// GetPosition is the origin of the shape, as a part's frame is, and not the centre of mass.
static epi_pose pose_of(const Body &body)
{
    const RVec3 p = body.GetPosition();
    const Quat q = body.GetRotation();
    return {{p.GetX(), p.GetY(), p.GetZ()}, {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
}

// Both libraries' capsules lie along Y. Any other shape is taken as its box here: a game would give a hull's points.
static epi_part part_of(const Shape &shape)
{
    epi_part part = EPI_PART_DEFAULTS;
    if (shape.GetSubType() == EShapeSubType::Capsule) {
        part.type = EPI_PART_CAPSULE;
        part.radius = static_cast<const CapsuleShape &>(shape).GetRadius();
        part.half_height = static_cast<const CapsuleShape &>(shape).GetHalfHeightOfCylinder();
        return part;
    }
    part.type = EPI_PART_BOX;
    const AABox bounds = shape.GetLocalBounds(); // about the centre of mass
    for (uint axis = 0; axis < 3; axis++) {
        part.position[axis] = (bounds.GetCenter() + shape.GetCenterOfMass())[axis];
        part.half_extents[axis] = bounds.GetExtent()[axis];
    }
    return part;
}

static void add_mirror(epi_world *world, Body &body)
{
    const epi_part part = part_of(*body.GetShape());
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = pose_of(body);
    for (uint axis = 0; axis < 3; axis++)
        desc.pivot[axis] = body.GetShape()->GetCenterOfMass()[axis];
    epi_body mirror;
    check(epi_add_shape(world, &part, 1, &desc.shape));
    check(epi_add_body(world, &desc, &mirror));
    check(epi_remove_shape(world, desc.shape)); // the body keeps it
    body.SetUserData(uint64_t(mirror.generation) << 32 | mirror.index);
}

// A body that falls asleep in a step has still moved in it, so those that were awake before are reported too.
static void step(PhysicsSystem &physics, TempAllocator &memory, JobSystem &jobs, epi_world *world, float seconds)
{
    BodyIDVector before, after;
    physics.GetActiveBodies(EBodyType::RigidBody, before);
    physics.Update(seconds, 1, &memory, &jobs);
    physics.GetActiveBodies(EBodyType::RigidBody, after);

    std::vector<epi_move> moves;
    for (const BodyIDVector *ids : {&before, &after}) {
        for (BodyID id : *ids) {
            const Body &body = *physics.GetBodyLockInterfaceNoLock().TryGetBody(id);
            if (body.IsActive() == (ids == &after) && !EPI_IS_NULL(mirror_of(body)))
                moves.push_back({mirror_of(body), pose_of(body)});
        }
    }
    check(epi_begin_step(world, seconds));
    check(epi_move_bodies(world, moves.data(), moves.size()));
}

// --- The game ---

// Jolt calls this on its own threads, in the middle of a step, so the break waits until after.
struct Landing : ContactListener {
    BodyID rail;
    std::atomic<bool> happened{false};

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &, ContactSettings &) override
    {
        if (a.GetID() == rail || b.GetID() == rail)
            happened = true;
    }
};

struct Game {
    BodyInterface &bodies;
    epi_world *world;

    Body &add(const Shape *shape, RVec3 position, Quat rotation, EMotionType motion) const
    {
        BodyCreationSettings settings(shape, position, rotation, motion, 0);
        settings.mAngularDamping = 0.8f;
        Body &body = *bodies.CreateBody(settings);
        bodies.AddBody(body.GetID(), EActivation::Activate);
        add_mirror(world, body);
        return body;
    }

    Body &add_static_box(Vec3 half, RVec3 position) const
    {
        return add(new BoxShape(half), position, Quat::sIdentity(), EMotionType::Static);
    }

    // The halves start where they were in the whole, and with its motion.
    void snap(Body &log, Body *halves[2]) const
    {
        for (int i = 0; i < 2; i++) {
            const Vec3 outward = log.GetRotation() * Vec3(0, i == 0 ? -1 : 1, 0);
            halves[i] = &add(new CapsuleShape(0.7f, 0.25f), log.GetPosition() + outward, log.GetRotation(),
                             EMotionType::Dynamic);
            halves[i]->SetLinearVelocity(log.GetPointVelocity(halves[i]->GetCenterOfMassPosition()) + outward);
            halves[i]->SetAngularVelocity(log.GetAngularVelocity());
        }
        const epi_body pieces[2] = {mirror_of(*halves[0]), mirror_of(*halves[1])};
        check(epi_break_body(world, mirror_of(log), pieces, 2));
        bodies.RemoveBody(log.GetID());
        bodies.DestroyBody(log.GetID());
    }
};

enum { TUFTS = 4 };

static void add_moss(epi_world *world, epi_body log, epi_decor tufts[TUFTS])
{
    epi_kind_desc moss = EPI_KIND_DEFAULTS;
    moss.bounds = {{-0.1f, 0, -0.1f}, {0.1f, 0.1f, 0.1f}};
    epi_decor_desc tuft = EPI_DECOR_DEFAULTS;
    check(epi_add_kind(world, &moss, &tuft.kind));
    tuft.body = log;
    tuft.space = EPI_SPACE_BODY;
    for (int i = 0; i < TUFTS; i++) {
        tuft.transform.position[0] = 0.25;
        tuft.transform.position[1] = i - 1.5;
        check(epi_add_decor(world, &tuft, 1, &tufts[i]));
    }
}

// How far a tuft is from where Jolt has this point of a body.
static double distance_from(epi_world *world, epi_decor tuft, const Body &body, Vec3 point)
{
    epi_decor_desc desc;
    check(epi_read_decor(world, &tuft, 1, EPI_SPACE_WORLD, &desc, sizeof desc));
    const double *at = desc.transform.position;
    return (RVec3(Real(at[0]), Real(at[1]), Real(at[2])) - body.GetWorldTransform() * point).Length();
}

static void play(PhysicsSystem &physics, epi_world *world)
{
    TempAllocatorImpl memory(1 << 22);
    JobSystemThreadPool jobs(cMaxPhysicsJobs, cMaxPhysicsBarriers, 2);
    const Game game = {physics.GetBodyInterface(), world};
    const auto run = [&](int steps) {
        while (steps-- > 0)
            step(physics, memory, jobs, world, 1.0f / 60);
    };

    Landing landing;
    game.add_static_box(Vec3(50, 1, 50), RVec3(0, -1, 0));
    game.add_static_box(Vec3(3, 0.1f, 0.5f), RVec3(0, 3, -0.5f)); // the ledge
    landing.rail = game.add_static_box(Vec3(0.1f, 0.4f, 4), RVec3(0, 0.4f, 0)).GetID();
    physics.SetContactListener(&landing);
    Body &log = game.add(new CapsuleShape(1.75f, 0.25f), RVec3(0, 3.35f, -0.5f),
                         Quat::sRotation(Vec3::sAxisZ(), -JPH_PI / 2), EMotionType::Dynamic);
    log.SetLinearVelocity(Vec3(0, 0, 2));
    epi_decor tufts[TUFTS];
    add_moss(world, mirror_of(log), tufts);

    for (int steps = 0; steps < 600 && !landing.happened; steps++)
        run(1);
    std::printf("The log %s the rail\n", landing.happened ? "hit" : "missed");
    std::printf("Tuft 0 is %.3f m from its place on the log\n",
                distance_from(world, tufts[0], log, Vec3(0.25f, -1.5f, 0)));

    Body *halves[2];
    game.snap(log, halves);
    size_t count;
    const epi_event *events = epi_events(world, &count);
    size_t reattached = 0;
    for (size_t i = 0; i < count; i++)
        reattached += events[i].type == EPI_EVENT_REATTACHED;
    epi_clear_events(world);
    std::printf("The break re-attached %zu tufts\n", reattached);

    run(600);
    for (int i = 0; i < TUFTS; i++)
        std::printf("Tuft %d is %.3f m from its place on the %s half\n", i,
                    distance_from(world, tufts[i], *halves[i / 2], Vec3(0.25f, i % 2 ? 0.5f : -0.5f, 0)),
                    i < 2 ? "left" : "right");

    // The player picks a tuft, puts it on a crate, and throws that.
    Body &crate =
        game.add(new BoxShape(Vec3::sReplicate(0.5f)), RVec3(20, 0.5f, 0), Quat::sIdentity(), EMotionType::Dynamic);
    const epi_transform on_top = {{0, 0.5, 0}, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    check(epi_attach(world, &tufts[0], 1, mirror_of(crate)));
    check(epi_move_decor(world, tufts[0], &on_top, EPI_SPACE_BODY));
    game.bodies.SetLinearAndAngularVelocity(crate.GetID(), Vec3(3, 6, 0), Vec3(0, 0, 4));
    run(300);
    std::printf("Tuft 0 is %.3f m from its place on the crate, which %s\n",
                distance_from(world, tufts[0], crate, Vec3(0, 0.5f, 0)),
                crate.GetPosition().GetX() > 22 ? "flew" : "stayed");
    physics.SetContactListener(nullptr);
}

int main()
{
    RegisterDefaultAllocator();
    Factory factory;
    Factory::sInstance = &factory;
    RegisterTypes();

    // One layer, in which everything collides.
    BroadPhaseLayerInterfaceTable layers(1, 1);
    const ObjectVsBroadPhaseLayerFilter any_layer;
    const ObjectLayerPairFilter any_pair;
    PhysicsSystem physics;
    physics.Init(64, 0, 256, 256, layers, any_layer, any_pair);

    epi_world *world;
    check(epi_create_world(nullptr, &world));
    play(physics, world);
    epi_destroy_world(world);
    UnregisterTypes();
    return 0;
}
