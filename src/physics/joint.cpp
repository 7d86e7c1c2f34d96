// Joints as glTF defines them, and a solver in which their springs are right at any stiffness.
//
// Bullet's six-axis joint has boxes where glTF has spheres and cones, and its springs sag or explode at
// 60 Hz. So each limit and drive is a solver row here. A spring of stiffness k and damping c, over a step
// h, is a row that aims at the velocity -kx / (hk + c) and yields by CFM = 1 / (h (hk + c)).
#include "physics/world.h"

#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>

#include <algorithm>
#include <bitset>
#include <cmath>

namespace
{

constexpr int ITERATIONS = 50; // a chain of three springs needs them
constexpr double LOCKED = 1e-5;
constexpr double HARD_RECOVERY = 0.2; // the fraction of a hard limit's error undone in a step
constexpr double FASTEST_RECOVERY = 20;
constexpr double WARM_START = 0.85;

enum class Measure {
    SLIDE,    // along the axis
    RADIUS,   // from the axis
    DISTANCE, // between the frames
    TWIST,    // about the axis
    CONE,     // between the two frames' axes
    ANGLE,    // between the frames
    SWING,    // the part about the axis of what parts the frames' `hinge` axes
    TURN      // the part about the axis of what parts the frames
};

enum class Side { BOTH, AT_LEAST, AT_MOST };

struct Row {
    Measure measure;
    int axis;
    Side side;
    double target, stiffness, damping;
    double middle = 0; // a twist is taken within half a turn of this
    double velocity = 0, max_force = INFINITY;
    bool by_acceleration = false;
    int hinge = 0;
    double impulse = 0; // of the last step
};

// A value, and the direction in which moving or turning the second frame raises it.
struct Reading {
    double value;
    btVector3 direction;
};

bool is_angular(Measure measure)
{
    return measure >= Measure::TWIST;
}

Reading length_of(const btVector3 &v)
{
    const double length = v.length();
    return {length, length > 1e-9 ? v / length : btVector3(0, 0, 0)};
}

btVector3 rotation_vector(const btQuaternion &q)
{
    const Reading sine = length_of({q.x(), q.y(), q.z()});
    return sine.direction * (std::copysign(2, q.w()) * std::atan2(sine.value, std::abs(q.w())));
}

btVector3 swing_vector(const btVector3 &from, const btVector3 &to)
{
    const Reading sine = length_of(from.cross(to));
    return sine.direction * std::atan2(sine.value, from.dot(to));
}

Reading read(const Row &row, const btTransform &a, const btTransform &b)
{
    const btVector3 axis = a.getBasis().getColumn(row.axis), offset = b.getOrigin() - a.getOrigin();
    const btVector3 other_axis = b.getBasis().getColumn(row.axis);
    switch (row.measure) {
    case Measure::SLIDE:
        return {axis.dot(offset), axis};
    case Measure::RADIUS:
        return length_of(offset - axis * axis.dot(offset));
    case Measure::DISTANCE:
        return length_of(offset);
    case Measure::CONE:
        return length_of(swing_vector(axis, other_axis));
    case Measure::SWING:
        return {swing_vector(a.getBasis().getColumn(row.hinge), b.getBasis().getColumn(row.hinge)).dot(axis), axis};
    case Measure::ANGLE:
        return length_of(rotation_vector(b.getRotation() * a.getRotation().inverse()));
    case Measure::TURN:
        return {rotation_vector(b.getRotation() * a.getRotation().inverse()).dot(axis), axis};
    default:
        const btQuaternion turn = a.getRotation().inverse() * b.getRotation();
        const double twist = 2 * std::atan2(turn[row.axis], turn.w());
        return {row.middle + std::remainder(twist - row.middle, SIMD_2_PI),
                (axis + other_axis) / std::max(1 + axis.dot(other_axis), 0.25)};
    }
}

void add_range(std::vector<Row> &rows, Measure measure, int axis, const physics_limit &limit)
{
    const double min = limit.min, max = limit.max, middle = std::isfinite(min + max) ? (min + max) / 2 : 0;
    const bool is_signed = measure == Measure::SLIDE || measure == Measure::TWIST;
    if (measure == Measure::TWIST && std::isfinite(max - min) && max - min >= SIMD_2_PI - LOCKED)
        return;
    if (max - min <= LOCKED) {
        rows.push_back({measure, axis, Side::BOTH, middle, limit.stiffness, limit.damping, middle});
        return;
    }
    if (std::isfinite(min) && (is_signed || min > 0))
        rows.push_back({measure, axis, Side::AT_LEAST, min, limit.stiffness, limit.damping, middle});
    if (std::isfinite(max))
        rows.push_back({measure, axis, Side::AT_MOST, max, limit.stiffness, limit.damping, middle});
}

void add_limit(std::vector<Row> &rows, physics_limit limit)
{
    const std::bitset<3> axes(limit.axes);
    if (axes.count() > 1 && limit.max > LOCKED) {
        const int spare = !axes[0] ? 0 : !axes[1] ? 1 : 2;
        if (axes.all())
            add_range(rows, limit.angular ? Measure::ANGLE : Measure::DISTANCE, 0, limit);
        else
            add_range(rows, limit.angular ? Measure::CONE : Measure::RADIUS, spare, limit);
        return;
    }
    // A distance of zero has no direction, so it is held on each of its axes.
    if (axes.count() > 1)
        limit.min = limit.max = 0;
    for (int axis = 0; axis < 3; axis++)
        if (axes[static_cast<size_t>(axis)])
            add_range(rows, limit.angular ? Measure::TWIST : Measure::SLIDE, axis, limit);
}

// A twist has no meaning once its axis has swung half a turn, as the locked axes of a wheel do.
void measure_locked_twists_together(std::vector<Row> &rows)
{
    const auto is_locked = [](const Row &row) {
        return row.measure == Measure::TWIST && row.side == Side::BOTH && std::abs(row.target) <= LOCKED;
    };
    std::bitset<3> locked;
    for (const Row &row : rows)
        if (is_locked(row))
            locked.set(static_cast<size_t>(row.axis));
    for (Row &row : rows) {
        if (is_locked(row) && locked.count() > 1) {
            row.measure = locked.all() ? Measure::TURN : Measure::SWING;
            row.hinge = !locked[0] ? 0 : !locked[1] ? 1 : 2;
        }
    }
}

struct Joint final : physics_joint {
    Joint(btRigidBody &a, btRigidBody &b, const physics_joint_desc &desc) : physics_joint(D6_CONSTRAINT_TYPE, a, b)
    {
        collide = desc.collide;
        for (int i = 0; i < 2; i++) {
            ends[i] = desc.bodies[i];
            frames[i] =
                ends[i] != nullptr ? ends[i]->frame * to_transform(desc.frames[i]) : to_transform(desc.frames[i]);
        }
        for (size_t i = 0; i < desc.limit_count; i++)
            add_limit(rows, desc.limits[i]);
        measure_locked_twists_together(rows);
        for (size_t i = 0; i < desc.drive_count; i++) {
            const physics_drive &drive = desc.drives[i];
            rows.push_back({drive.angular ? Measure::TWIST : Measure::SLIDE, drive.axis, Side::BOTH, drive.position,
                            drive.stiffness, drive.damping, drive.position, drive.velocity, drive.max_force,
                            drive.by_acceleration});
            driven = driven || (drive.velocity != 0 && drive.damping > 0);
        }
        setOverrideNumSolverIterations(ITERATIONS);
    }

    void getInfo1(btConstraintInfo1 *info) override
    {
        info->m_numConstraintRows = static_cast<int>(rows.size());
        info->nub = 0;
    }

    void getInfo2(btConstraintInfo2 *info) override
    {
        const btTransform a = m_rbA.getWorldTransform() * frames[0], b = m_rbB.getWorldTransform() * frames[1];
        int at = 0;
        for (const Row &row : rows) {
            const Reading reading = read(row, a, b);
            const bool angular = is_angular(row.measure);
            const btVector3 along = angular ? btVector3(0, 0, 0) : reading.direction;
            const btVector3 about_a =
                angular ? reading.direction : (b.getOrigin() - m_rbA.getCenterOfMassPosition()).cross(along);
            const btVector3 about_b =
                angular ? reading.direction : (b.getOrigin() - m_rbB.getCenterOfMassPosition()).cross(along);
            store(-along, info->m_J1linearAxis + at);
            store(-about_a, info->m_J1angularAxis + at);
            store(along, info->m_J2linearAxis + at);
            store(about_b, info->m_J2angularAxis + at);
            const double give = along.length2() * (m_rbA.getInvMass() + m_rbB.getInvMass()) +
                                m_rbA.computeAngularImpulseDenominator(about_a) +
                                m_rbB.computeAngularImpulseDenominator(about_b);
            aim(row, reading.value - row.target, row.by_acceleration && give > 0 ? 1 / give : 1, *info, at);
            at += info->rowskip;
        }
    }

    // Sets what velocity a row aims at, how it yields, and what impulse it may use.
    static void aim(const Row &row, double error, double mass, btConstraintInfo2 &info, int at)
    {
        const double h = 1 / info.fps, k = row.stiffness * mass, c = row.damping * mass;
        const bool slack = (row.side == Side::AT_LEAST && error > 0) || (row.side == Side::AT_MOST && error < 0);
        double most = std::min(row.max_force * h, SIMD_INFINITY);
        info.cfm[at] = 0;
        if (std::isinf(k)) {
            // While slack, it may close the gap in this step but go no further.
            info.m_constraintError[at] =
                slack ? -error / h : std::clamp(-HARD_RECOVERY * error / h, -FASTEST_RECOVERY, FASTEST_RECOVERY);
        } else if (slack || h * k + c < 1e-12) {
            most = 0;
        } else {
            info.m_constraintError[at] = (c * row.velocity - k * error) / (h * k + c);
            info.cfm[at] = 1 / (h * (h * k + c));
        }
        info.m_lowerLimit[at] = row.side == Side::AT_LEAST ? 0 : -most;
        info.m_upperLimit[at] = row.side == Side::AT_MOST ? 0 : most;
    }

    void setParam(int /*name*/, btScalar /*value*/, int /*axis*/) override
    {
    }

    btScalar getParam(int /*name*/, int /*axis*/) const override
    {
        return 0;
    }

    btTransform frames[2];
    std::vector<Row> rows;
};

struct Solver final : btSequentialImpulseConstraintSolver {
    template <typename Visit> void for_each_row(Visit visit)
    {
        for (int i = 0; i < m_tmpSolverNonContactConstraintPool.size();) {
            auto *joint =
                static_cast<btTypedConstraint *>(m_tmpSolverNonContactConstraintPool[i].m_originalContactPoint);
            for (Row &row : static_cast<Joint *>(joint)->rows)
                visit(row, m_tmpSolverNonContactConstraintPool[i++]);
        }
    }

    void warm_start(btSolverConstraint &row, double impulse)
    {
        btSolverBody &a = m_tmpSolverBodyPool[row.m_solverBodyIdA], &b = m_tmpSolverBodyPool[row.m_solverBodyIdB];
        row.m_appliedImpulse = impulse;
        a.internalApplyImpulse(row.m_contactNormal1 * a.internalGetInvMass(), row.m_angularComponentA, impulse);
        b.internalApplyImpulse(row.m_contactNormal2 * b.internalGetInvMass(), row.m_angularComponentB, impulse);
    }

    // Bullet leaves CFM out of a row's effective mass, so soft rows would diverge. It also starts joints
    // from no impulse in every step, so long chains would stretch.
    void convertJoints(btTypedConstraint **joints, int count, const btContactSolverInfo &info) override
    {
        btSequentialImpulseConstraintSolver::convertJoints(joints, count, info);
        for_each_row([this](const Row &row, btSolverConstraint &solved) {
            const double g = solved.m_cfm * solved.m_jacDiagABInv;
            solved.m_jacDiagABInv /= 1 + g;
            solved.m_rhs /= 1 + g;
            solved.m_cfm = g / (1 + g);

            warm_start(solved, std::clamp(row.impulse * WARM_START, solved.m_lowerLimit, solved.m_upperLimit));
        });
    }

    // Bullet starts friction from no impulse too, so stacks would creep apart.
    void convertContacts(btPersistentManifold **manifolds, int count, const btContactSolverInfo &info) override
    {
        btSequentialImpulseConstraintSolver::convertContacts(manifolds, count, info);
        for (int i = 0; i < m_tmpSolverContactConstraintPool.size(); i++) {
            const btSolverConstraint &contact = m_tmpSolverContactConstraintPool[i];
            const auto &point = *static_cast<const btManifoldPoint *>(contact.m_originalContactPoint);
            const double last[2] = {point.m_appliedImpulseLateral1, point.m_appliedImpulseLateral2};
            for (int k = 0; k < 2; k++)
                warm_start(m_tmpSolverContactFrictionConstraintPool[contact.m_frictionIndex + k],
                           last[k] * info.m_warmstartingFactor);
        }
    }

    btScalar solveGroupCacheFriendlyFinish(btCollisionObject **bodies, int count,
                                           const btContactSolverInfo &info) override
    {
        for_each_row([](Row &row, const btSolverConstraint &solved) {
            row.impulse = std::isfinite(solved.m_appliedImpulse) ? solved.m_appliedImpulse : 0;
        });
        return btSequentialImpulseConstraintSolver::solveGroupCacheFriendlyFinish(bodies, count, info);
    }
};

} // namespace

void physics_joint::wake()
{
    for (physics_body *end : ends)
        if (end != nullptr)
            end->wake();
}

std::unique_ptr<btConstraintSolver> make_solver()
{
    return std::make_unique<Solver>();
}

physics_joint *physics_add_joint(physics *world, const physics_joint_desc *desc)
{
    btRigidBody &a = desc->bodies[0] != nullptr ? *desc->bodies[0] : world->ground;
    btRigidBody &b = desc->bodies[1] != nullptr ? *desc->bodies[1] : world->ground;
    if (&a == &b || (a.isStaticOrKinematicObject() && b.isStaticOrKinematicObject()))
        return nullptr;
    auto *joint = new Joint(a, b, *desc);
    for (physics_body *end : joint->ends) {
        if (end != nullptr) {
            end->joints.push_back(joint);
            end->choose_sleep_speeds();
        }
    }
    return joint;
}

void physics_remove_joint(physics * /*world*/, physics_joint *joint)
{
    if (joint == nullptr)
        return;
    auto *removed = static_cast<Joint *>(joint);
    removed->wake();
    for (physics_body *end : removed->ends) {
        if (end != nullptr) {
            end->joints.erase(std::find(end->joints.begin(), end->joints.end(), joint));
            end->choose_sleep_speeds();
        }
    }
    delete removed;
}

void physics_move_joint(physics_joint *joint, const double first_frame_position[3])
{
    auto *moved = static_cast<Joint *>(joint);
    const btVector3 position = to_vector(first_frame_position);
    moved->frames[0].setOrigin(moved->ends[0] != nullptr ? moved->ends[0]->frame * position : position);
    moved->wake();
}

double physics_joint_stretch(const physics_joint *joint)
{
    const auto &own = *static_cast<const Joint *>(joint);
    const btTransform a = own.getRigidBodyA().getWorldTransform() * own.frames[0];
    const btTransform b = own.getRigidBodyB().getWorldTransform() * own.frames[1];
    double most = 0;
    for (const Row &row : own.rows) {
        if (is_angular(row.measure) || !std::isinf(row.stiffness) || !std::isinf(row.max_force))
            continue;
        const double error = read(row, a, b).value - row.target;
        most = std::max({most, row.side == Side::AT_LEAST ? 0 : error, row.side == Side::AT_MOST ? 0 : -error});
    }
    return most;
}
