// Between the interface's plain arrays and Bullet's types. C++ only.
#ifndef EPI_PHYSICS_CONVERT_H
#define EPI_PHYSICS_CONVERT_H

#include "physics/physics.h"

#include <LinearMath/btTransform.h>

template <typename Number> btVector3 to_vector(const Number *v)
{
    return {v[0], v[1], v[2]};
}

inline btQuaternion to_rotation(const float q[4])
{
    return btQuaternion(q[0], q[1], q[2], q[3]).normalized();
}

inline btTransform to_transform(const physics_pose &pose)
{
    return btTransform(to_rotation(pose.rotation), to_vector(pose.position));
}

inline void store(const btVector3 &v, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = v[i];
}

inline void store(const btQuaternion &q, float out[4])
{
    for (int i = 0; i < 4; i++)
        out[i] = static_cast<float>(q[i]);
}

inline btVector3 capped(const btVector3 &v, double length)
{
    return v.length2() > length * length ? v * (length / v.length()) : v;
}

#endif
