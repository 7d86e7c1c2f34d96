// A mesh as Bullet's shape. Its BVH is built here, since Bullet's own build would be the slowest part of a break.
#include "physics/shape.h"

#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btTriangleIndexVertexArray.h>

#include <algorithm>
#include <climits>

namespace
{

constexpr uint32_t MOST_QUANTIZED_TRIANGLES = 1U << (31 - MAX_NUM_PARTS_IN_BITS);
constexpr double THINNEST_BOX = 0.002;

struct Triangles {
    Triangles(const physics_collider &collider, const btTransform &place)
        : indices(collider.indices, collider.indices + 3 * size_t{collider.triangle_count})
    {
        points.reserve(collider.point_count);
        for (size_t i = 0; i < collider.point_count; i++)
            points.push_back(place * to_vector(collider.points + 3 * i));
        min = max = corner(0);
        for (size_t i = 0; i < indices.size(); i++) {
            min.setMin(corner(i));
            max.setMax(corner(i));
        }
        array = std::make_unique<btTriangleIndexVertexArray>(
            static_cast<int>(collider.triangle_count), indices.data(), static_cast<int>(3 * sizeof(int)),
            static_cast<int>(points.size()), points[0].m_floats, static_cast<int>(sizeof(btVector3)));
        array->setPremadeAabb(min, max);
    }

    const btVector3 &corner(size_t index) const
    {
        return points[static_cast<size_t>(indices[index])];
    }

    std::vector<btVector3> points;
    std::vector<int> indices;
    btVector3 min, max;
    std::unique_ptr<btTriangleIndexVertexArray> array;
};

// Twice its middle along an axis.
int middle_of(const btQuantizedBvhNode &node, int axis)
{
    return node.m_quantizedAabbMin[axis] + node.m_quantizedAabbMax[axis];
}

// Divides two or more leaves halfway along the longest side of their middles' bounds.
btQuantizedBvhNode *halve(btQuantizedBvhNode *first, btQuantizedBvhNode *end)
{
    int axis = 0, longest = 0, halfway = 0;
    for (int k = 0; k < 3; k++) {
        int low = INT_MAX, high = 0;
        for (const btQuantizedBvhNode *leaf = first; leaf < end; leaf++) {
            low = std::min(low, middle_of(*leaf, k));
            high = std::max(high, middle_of(*leaf, k));
        }
        if (high - low > longest) {
            axis = k;
            longest = high - low;
            halfway = (low + high) / 2;
        }
    }
    if (longest == 0)
        return first + (end - first) / 2;
    return std::partition(first, end, [=](const auto &leaf) { return middle_of(leaf, axis) <= halfway; });
}

// Nodes lie depth first, and an inner one holds the size of its subtree, negated.
void add_nodes(btQuantizedBvhNode *node, btQuantizedBvhNode *first, btQuantizedBvhNode *end)
{
    if (first + 1 == end) {
        *node = *first;
        return;
    }
    btQuantizedBvhNode *middle = halve(first, end), *left = node + 1, *right = node + 2 * (middle - first);
    add_nodes(left, first, middle);
    add_nodes(right, middle, end);
    for (int k = 0; k < 3; k++) {
        node->m_quantizedAabbMin[k] = std::min(left->m_quantizedAabbMin[k], right->m_quantizedAabbMin[k]);
        node->m_quantizedAabbMax[k] = std::max(left->m_quantizedAabbMax[k], right->m_quantizedAabbMax[k]);
    }
    node->m_escapeIndexOrTriangleIndex = 1 - 2 * static_cast<int>(end - first);
}

struct Tree final : btOptimizedBvh {
    void grow(const Triangles &mesh)
    {
        setQuantizationValues(mesh.min, mesh.max);
        const btVector3 margin = btVector3(1, 1, 1) * THINNEST_BOX / 2;
        std::vector<btQuantizedBvhNode> leaves(mesh.indices.size() / 3);
        for (size_t t = 0; t < leaves.size(); t++) {
            btVector3 min = mesh.corner(3 * t), max = min;
            for (size_t k = 1; k < 3; k++) {
                min.setMin(mesh.corner(3 * t + k));
                max.setMax(mesh.corner(3 * t + k));
            }
            quantize(leaves[t].m_quantizedAabbMin, min - margin, 0);
            quantize(leaves[t].m_quantizedAabbMax, max + margin, 1);
            leaves[t].m_escapeIndexOrTriangleIndex = static_cast<int>(t);
        }
        m_curNodeIndex = 2 * static_cast<int>(leaves.size()) - 1;
        m_quantizedContiguousNodes.resize(m_curNodeIndex);
        add_nodes(&m_quantizedContiguousNodes[0], leaves.data(), leaves.data() + leaves.size());
    }
};

struct MeshShape final : Triangles, btBvhTriangleMeshShape {
    MeshShape(const physics_collider &collider, const btTransform &place, bool is_quantized)
        : Triangles(collider, place), btBvhTriangleMeshShape(array.get(), is_quantized, !is_quantized)
    {
        if (!is_quantized)
            return;
        tree.grow(*this);
        setOptimizedBvh(&tree);
    }

    Tree tree;
};

} // namespace

btCollisionShape *make_mesh_shape(const physics_collider &collider, const btTransform &place)
{
    return new MeshShape(collider, place, collider.triangle_count < MOST_QUANTIZED_TRIANGLES);
}
