// Quickselect along the longest axis.
#include "partition.h"

#include "bits.h"
#include "box.h"

static int longest_axis(const sort_point *points, uint32_t count)
{
    // A few hundred samples tell a long side from a short one.
    epi_box box = EMPTY_BOX;
    for (uint32_t i = 0; i < count; i += count / 256 + 1)
        box_add_point(&box, points[i].at);
    vec half = box_half(&box);
    return half.x >= half.y && half.x >= half.z ? 0 : half.y >= half.z ? 1 : 2;
}

// Moves the points below `limit`, or at it too, to the front and returns their number. It always
// swaps, since a branch here would be mispredicted half of the time.
static inline uint32_t move_below(sort_point *points, uint32_t count, int axis, float limit, bool or_at)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = or_at ? points[i].at[axis] <= limit : points[i].at[axis] < limit;
        sort_point point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += is_below;
    }
    return below;
}

void epi_partition(sort_point *points, uint32_t count, uint32_t low_count)
{
    int axis = longest_axis(points, count);
    while (low_count > 0 && low_count < count) {
        float pivot = points[scramble(count) % count].at[axis];
        uint32_t below = move_below(points, count, axis, pivot, false);
        if (below == 0) {
            // The pivot is the lowest value, so set aside all that equal it.
            below = move_below(points, count, axis, pivot, true);
            if (below >= low_count)
                return;
        }
        if (low_count <= below) {
            count = below;
        } else {
            points += below;
            count -= below;
            low_count -= below;
        }
    }
}
