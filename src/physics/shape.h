// A body's colliders as one Bullet shape. C++ only.
#ifndef EPI_PHYSICS_SHAPE_H
#define EPI_PHYSICS_SHAPE_H

#include "physics/convert.h"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>

#include <memory>
#include <vector>

// Each collider's own shape has the collider's index as its user index.
class Shape
{
  public:
    // `frame` takes the body's frame to Bullet's, which is at the centre of mass.
    Shape(const physics_collider *colliders, size_t count, const btTransform &frame, physics_motion motion);

    // A convex collider with no margin to round it, for measuring. A mesh gives its hull.
    static std::unique_ptr<btCollisionShape> exact(const physics_collider &collider);

    btCollisionShape *root() const
    {
        return shapes.back().get();
    }

    // A point inside the thickest collider, and roughly how deep inside it is.
    btVector3 heart{0, 0, 0};
    double depth = 0;
    int heart_collider = 0;

  private:
    btCollisionShape *add(const physics_collider &collider, btTransform &place, physics_motion motion);

    std::vector<std::unique_ptr<btCollisionShape>> shapes;
};

// triangles.cpp: a new shape, with the collider's points moved into place. It has a triangle at least.
btCollisionShape *make_mesh_shape(const physics_collider &collider, const btTransform &place);

#endif
