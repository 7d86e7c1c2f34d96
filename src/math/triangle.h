// The nearest points of segments and triangles.
#ifndef EPI_MATH_TRIANGLE_H
#define EPI_MATH_TRIANGLE_H

#include "math/vector.h"

// As closest_on_triangle, for a segment.
static inline vec closest_on_segment(vec a, vec b, unsigned *corners)
{
    vec edge = vec_sub(b, a);
    double along = -vec_dot(a, edge), length_squared = vec_dot(edge, edge);
    *corners = along <= 0 ? 1 : along >= length_squared ? 2 : 3;
    return *corners == 1 ? a : *corners == 2 ? b : vec_add(a, vec_scale(edge, along / length_squared));
}

// The point of a triangle that is nearest to the origin. `corners` receives a bit for each corner
// of the vertex, edge or face that it lies on. The triangle may have no area.
static inline vec closest_on_triangle(vec a, vec b, vec c, unsigned *corners)
{
    const vec points[4] = {a, b, c, a};
    vec ab = vec_sub(b, a), ac = vec_sub(c, a), normal = vec_cross(ab, ac);
    double area_squared = vec_dot(normal, normal);
    bool is_sliver = area_squared <= 1e-20 * vec_dot(ab, ab) * vec_dot(ac, ac);

    // The answer is on an edge that the origin lies outside of, or else on the face.
    vec closest = {0, 0, 0};
    double best = INFINITY;
    for (unsigned i = 0; i < 3; i++) {
        if (!is_sliver && vec_dot(vec_cross(points[i], vec_sub(points[i + 1], points[i])), normal) >= 0)
            continue;
        unsigned ends;
        vec on_edge = closest_on_segment(points[i], points[i + 1], &ends);
        if (vec_dot(on_edge, on_edge) < best) {
            best = vec_dot(on_edge, on_edge);
            closest = on_edge;
            *corners = (ends << i | ends << i >> 3) & 7;
        }
    }
    if (best < INFINITY)
        return closest;
    *corners = 7;
    return vec_scale(normal, vec_dot(a, normal) / area_squared);
}

#endif
