// The nearest point of a triangle, and of the hull of a cloud of points.
#ifndef EPI_CORE_CONVEX_H
#define EPI_CORE_CONVEX_H

#include "vector.h"

// The point of a triangle that is nearest to the origin. `corners` receives a bit for each corner
// of the vertex, edge or face that it lies on. The triangle may have no area.
vec epi_closest_on_triangle(vec a, vec b, vec c, unsigned *corners);

// The offset from `point` to the hull, zero inside it. `center` is any point within the hull.
// Returns false, sooner, once the hull is known to be further than `limit`.
bool epi_offset_to_hull(const float *points, uint32_t count, vec center, vec point, double limit, vec *offset);

#endif
