// The broadphase, and the pairs that it finds. Each body lists its own, so nothing has to go through them all.
#include "physics/world.h"

#include <BulletCollision/BroadphaseCollision/btAxisSweep3.h>

#include <algorithm>

namespace
{

void forget(std::vector<physics_body *> &neighbours, const physics_body *body)
{
    *std::find(neighbours.rbegin(), neighbours.rend(), body) = neighbours.back();
    neighbours.pop_back();
}

struct Pairs final : btHashedOverlappingPairCache {
    btBroadphasePair *addOverlappingPair(btBroadphaseProxy *one, btBroadphaseProxy *other) override
    {
        physics_body &a = physics_body::of(one), &b = physics_body::of(other);
        if (!a.is_dynamic() && !b.is_dynamic())
            return nullptr;
        const int before = GetCount();
        btBroadphasePair *pair = btHashedOverlappingPairCache::addOverlappingPair(one, other);
        if (GetCount() > before) {
            a.neighbours.push_back(&b);
            b.neighbours.push_back(&a);
        }
        return pair;
    }

    void *removeOverlappingPair(btBroadphaseProxy *one, btBroadphaseProxy *other, btDispatcher *dispatcher) override
    {
        const int before = GetCount();
        void *data = btHashedOverlappingPairCache::removeOverlappingPair(one, other, dispatcher);
        if (GetCount() < before && !physics_body::of(one).neighbours.empty()) {
            forget(physics_body::of(one).neighbours, &physics_body::of(other));
            forget(physics_body::of(other).neighbours, &physics_body::of(one));
        }
        return data;
    }

    void removeOverlappingPairsContainingProxy(btBroadphaseProxy *proxy, btDispatcher *dispatcher) override
    {
        const std::vector<physics_body *> &neighbours = physics_body::of(proxy).neighbours;
        while (!neighbours.empty())
            removeOverlappingPair(proxy, neighbours.back()->getBroadphaseHandle(), dispatcher);
    }

    // It is asked for only just before they are removed.
    void cleanProxyFromPairs(btBroadphaseProxy * /*proxy*/, btDispatcher * /*dispatcher*/) override
    {
    }
};

// Bullet takes each proxy out of a sweep in linear time, which makes destroying a world quadratic.
template <typename Index> struct Sweep final : btAxisSweep3Internal<Index> {
    using Base = btAxisSweep3Internal<Index>;

    Sweep(const physics_desc &desc, Index sentinel, btOverlappingPairCache *pairs)
        : Base(to_vector(desc.min), to_vector(desc.max), static_cast<Index>(~Index{1}), sentinel,
               static_cast<Index>(desc.capacity), pairs)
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

} // namespace

std::unique_ptr<btOverlappingPairCache> make_pairs()
{
    return std::make_unique<Pairs>();
}

std::unique_ptr<btBroadphaseInterface> make_broadphase(const physics_desc &desc, btOverlappingPairCache *pairs)
{
    if (desc.broadphase == PHYSICS_SWEEP16)
        return std::make_unique<Sweep<unsigned short>>(desc, 0xffff, pairs);
    if (desc.broadphase == PHYSICS_SWEEP32)
        return std::make_unique<Sweep<unsigned int>>(desc, 0x7fffffff, pairs);
    return std::make_unique<btDbvtBroadphase>(pairs);
}
