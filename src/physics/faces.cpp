// Whole contact manifolds for faces that lie on each other. Bullet finds one point of two hulls in each step, so a
// crate would rock from corner to corner until it had four, and a stack of them would fall.
#include "physics/world.h"

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btConvexConvexAlgorithm.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btPolyhedralConvexShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>

#include <algorithm>
#include <array>

namespace
{

constexpr double FACE_DEPTH = 0.006; // corners that are this near to the outermost may make a face with it
constexpr double FLATNESS = 0.0005, STEEPEST = 0.05;
constexpr int RIM_CORNERS = 8;
constexpr size_t MOST_CORNERS = 32;

// In a frame at the contact, whose Z is its normal.
struct Polygon {
    std::array<btVector3, 2 * MOST_CORNERS> corners;
    size_t count = 0;
    btVector3 slope{0, 0, 0}; // of Z along X and Y

    void add(const btVector3 &corner)
    {
        if (count < corners.size())
            corners[count++] = corner;
    }
};

template <typename Visit> void for_each_corner(const btCollisionShape &shape, Visit visit)
{
    if (shape.isPolyhedral()) {
        const auto &solid = static_cast<const btPolyhedralConvexShape &>(shape);
        btVector3 corner;
        for (int i = 0, count = solid.getNumVertices(); i < count; i++) {
            solid.getVertex(i, corner);
            visit(corner);
        }
        return;
    }
    const btVector3 half = static_cast<const btCylinderShape &>(shape).getHalfExtentsWithMargin();
    for (int i = 0; i < RIM_CORNERS; i++)
        for (const double end : {-1.0, 1.0})
            visit(half * btVector3(std::cos(SIMD_2_PI * i / RIM_CORNERS), end, std::sin(SIMD_2_PI * i / RIM_CORNERS)));
}

// The face that looks along Z, or with a `sign` of -1 against it, counter-clockwise. False if there is none.
bool find_face(const btCollisionObjectWrapper &part, const btTransform &contact, double sign, Polygon &face)
{
    const btTransform place = contact.inverseTimes(part.getWorldTransform());
    const btVector3 outward = place.getBasis()[2] * sign;
    double top = -HUGE_VAL;
    for_each_corner(*part.getCollisionShape(), [&](const btVector3 &at) { top = std::max(top, at.dot(outward)); });
    for_each_corner(*part.getCollisionShape(), [&](const btVector3 &at) {
        if (at.dot(outward) > top - FACE_DEPTH)
            face.add(place * at);
    });
    if (face.count < 3 || face.count > MOST_CORNERS)
        return false;
    btVector3 *first = face.corners.data(), *end = first + face.count, middle(0, 0, 0), normal(0, 0, 0);
    for (const btVector3 *corner = first; corner < end; corner++)
        middle += *corner / static_cast<double>(face.count);
    const auto bearing = [&middle](const btVector3 &at) { // grows as the angle does
        const double x = at.x() - middle.x(), y = at.y() - middle.y();
        return std::copysign(1 - x / (std::abs(x) + std::abs(y) + SIMD_EPSILON), y);
    };
    std::sort(first, end, [&](const btVector3 &a, const btVector3 &b) { return bearing(a) < bearing(b); });
    for (size_t i = 0; i < face.count; i++)
        normal += (first[i] - middle).cross(first[(i + 1) % face.count] - middle);
    if (!(normal.z() * STEEPEST > std::hypot(normal.x(), normal.y()) + SIMD_EPSILON))
        return false;
    normal /= normal.z();
    face.slope = {-normal.x(), -normal.y(), 0};
    return std::all_of(first, end, [&](const btVector3 &at) { return std::abs((at - middle).dot(normal)) < FLATNESS; });
}

// Sutherland-Hodgman, as seen along Z.
void clip(Polygon &face, const Polygon &by)
{
    for (size_t k = 0; k < by.count; k++) {
        const btVector3 &from = by.corners[k], along = by.corners[(k + 1) % by.count] - from;
        const btVector3 inward(-along.y(), along.x(), 0);
        const Polygon whole = face;
        face.count = 0;
        for (size_t i = 0; i < whole.count; i++) {
            const btVector3 &a = whole.corners[i], &b = whole.corners[(i + 1) % whole.count];
            const double start = (a - from).dot(inward), end = (b - from).dot(inward);
            if (start >= 0)
                face.add(a);
            if ((start >= 0) != (end >= 0))
                face.add(a.lerp(b, start / (start - end)));
        }
    }
}

// Twice the area that four points span.
double span(const std::array<btVector3, MANIFOLD_CACHE_SIZE> &p)
{
    return std::max({(p[0] - p[1]).cross(p[2] - p[3]).length(), (p[0] - p[2]).cross(p[1] - p[3]).length(),
                     (p[0] - p[3]).cross(p[1] - p[2]).length()});
}

// A full manifold gives up a point for each new one, with the impulse that it has built up. That is worth it only for
// a point that is clearly deeper, or makes a clearly wider base.
bool is_worth_adding(const btPersistentManifold &manifold, const btVector3 &point, double distance)
{
    if (manifold.getNumContacts() < MANIFOLD_CACHE_SIZE)
        return true;
    std::array<btVector3, MANIFOLD_CACHE_SIZE> base;
    double deepest = INFINITY;
    for (size_t i = 0; i < base.size(); i++) {
        base[i] = manifold.getContactPoint(static_cast<int>(i)).getPositionWorldOnB();
        deepest = std::min(deepest, manifold.getContactPoint(static_cast<int>(i)).getDistance());
    }
    for (size_t i = 0; i < base.size(); i++) {
        auto other = base;
        other[i] = point;
        if (base[i].distance(point) < manifold.getContactBreakingThreshold() || span(other) > 1.05 * span(base))
            return true;
    }
    return distance < deepest - FLATNESS;
}

// Spreads the one point that GJK finds over the overlap of two faces.
struct Spread final : btManifoldResult {
    explicit Spread(const btManifoldResult &result) : btManifoldResult(result)
    {
    }

    void addContactPoint(const btVector3 &normal, const btVector3 &point, btScalar distance) override
    {
        btVector3 x, y;
        btPlaneSpace1(normal, x, y);
        const btTransform contact(btMatrix3x3(x, y, normal).transpose(), point);
        Polygon upper, lower;
        if (distance < FACE_DEPTH && find_face(*parts[0], contact, -1, upper) &&
            find_face(*parts[1], contact, 1, lower))
            clip(upper, lower);
        else
            upper.count = 0;
        if (upper.count < 3) {
            btManifoldResult::addContactPoint(normal, point, distance);
            return;
        }
        // Four directions at right angles find the corners of any rectangle. These are not likely to meet a side.
        btVector3 towards(0.8, 0.6, 0);
        for (int i = 0; i < 4; i++, towards = {-towards.y(), towards.x(), 0}) {
            double reach;
            btVector3 at = upper.corners[static_cast<size_t>(
                towards.maxDot(upper.corners.data(), static_cast<long>(upper.count), reach))];
            at.setZ(at.dot(lower.slope));
            const double gap = distance + at.dot(upper.slope - lower.slope);
            if (is_worth_adding(*m_manifoldPtr, contact * at, gap))
                btManifoldResult::addContactPoint(normal, contact * at, gap);
        }
    }

    const btCollisionObjectWrapper *parts[2] = {};
};

struct Algorithm final : btConvexConvexAlgorithm {
    using btConvexConvexAlgorithm::btConvexConvexAlgorithm;

    void processCollision(const btCollisionObjectWrapper *a, const btCollisionObjectWrapper *b,
                          const btDispatcherInfo &info, btManifoldResult *result) override
    {
        Spread spread(*result);
        spread.parts[0] = a;
        spread.parts[1] = b;
        btConvexConvexAlgorithm::processCollision(a, b, info, &spread);
        result->setPersistentManifold(spread.getPersistentManifold());
    }
};

struct Maker final : btCollisionAlgorithmCreateFunc {
    btCollisionAlgorithm *CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo &info,
                                                   const btCollisionObjectWrapper *a,
                                                   const btCollisionObjectWrapper *b) override
    {
        void *memory = info.m_dispatcher1->allocateCollisionAlgorithm(sizeof(Algorithm));
        return new (memory) Algorithm(info.m_manifold, info, a, b, &depths, 0, 0);
    }

    btGjkEpaPenetrationDepthSolver depths;
};

} // namespace

void collide_by_faces(btCollisionDispatcher &dispatcher)
{
    static Maker maker; // which has no state
    for (const int a : {CONVEX_HULL_SHAPE_PROXYTYPE, BOX_SHAPE_PROXYTYPE, CYLINDER_SHAPE_PROXYTYPE})
        for (const int b :
             {CONVEX_HULL_SHAPE_PROXYTYPE, BOX_SHAPE_PROXYTYPE, CYLINDER_SHAPE_PROXYTYPE, TRIANGLE_SHAPE_PROXYTYPE})
            if (a != BOX_SHAPE_PROXYTYPE || b != BOX_SHAPE_PROXYTYPE) // Bullet does those well
                dispatcher.registerCollisionCreateFunc(a, b, &maker);
}
