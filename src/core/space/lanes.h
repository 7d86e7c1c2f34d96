// The kernels that work on a carrier or a decor in each lane, written once. Each instruction set's file includes this
// after it has defined what follows. With no fused multiply-add, all of them give the same bits.
//
// - LANES, and `lanes`: that many floats, which + - * and / work on.
// - TARGET: what a function needs to be compiled for the instruction set. KERNEL: the same, and inlined.
// - `quad`, four floats in a row: load_quad, quad_min and quad_max.
// - position_between: a blend of two positions in doubles, less an origin, as a quad. It may read 8 bytes past each.
// - to_lanes, which transposes a quad for each lane into four `lanes`; from_lanes, its inverse.
// - store_position, which writes a drawn pose's position, from a quad whose last float is 0, and makes it opaque.
// - splat, lanes_abs, lanes_min, lanes_max, lanes_sqrt and negate_where_negative.
// - `mask`, a truth for each lane: at_least, both, either, choose and bits_of.
#ifdef LANES

typedef struct vectors {
    lanes x, y, z;
} vectors;

typedef struct rotations {
    vectors axis;
    lanes w;
} rotations;

#define FOR_LANES(i) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < LANES; (i)++)

KERNEL vectors add(vectors a, vectors b)
{
    return (vectors){a.x + b.x, a.y + b.y, a.z + b.z};
}

KERNEL vectors subtract(vectors a, vectors b)
{
    return (vectors){a.x - b.x, a.y - b.y, a.z - b.z};
}

KERNEL vectors scale(vectors a, lanes factor)
{
    return (vectors){a.x * factor, a.y * factor, a.z * factor};
}

KERNEL vectors cross(vectors a, vectors b)
{
    return (vectors){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KERNEL lanes dot(vectors a, vectors b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

KERNEL vectors splat_vector(const float v[3])
{
    return (vectors){splat(v[0]), splat(v[1]), splat(v[2])};
}

KERNEL lanes load_lanes(const float *floats)
{
    lanes loaded;
    memcpy(&loaded, floats, sizeof loaded);
    return loaded;
}

// How far a point is inside a plane.
KERNEL lanes depth_inside(vectors normal, lanes offset, vectors point)
{
    return (point.x * normal.x + point.y * normal.y) + (point.z * normal.z + offset);
}

KERNEL lanes size_of(vectors a)
{
    return lanes_abs(a.x) + lanes_abs(a.y) + lanes_abs(a.z);
}

KERNEL lanes dot_rotations(rotations a, rotations b)
{
    return (a.axis.x * b.axis.x + a.axis.y * b.axis.y) + (a.axis.z * b.axis.z + a.w * b.w);
}

// How far a rotation moves a point.
KERNEL vectors displacement(rotations turn, vectors point)
{
    vectors moved = cross(turn.axis, add(cross(turn.axis, point), scale(point, turn.w)));
    return scale(moved, splat(2) / dot_rotations(turn, turn));
}

KERNEL rotations read_quads(const quad rows[LANES])
{
    lanes columns[4];
    to_lanes(rows, columns);
    return (rotations){{columns[0], columns[1], columns[2]}, columns[3]};
}

// Each part uses those above it.
#include "core/space/lanes_lineup.h"

#include "core/space/lanes_poses.h"

#include "core/space/lanes_carriers.h"
#include "core/space/lanes_decor.h"

#endif
