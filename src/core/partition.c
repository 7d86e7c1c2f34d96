// Quickselect along the longest axis.
#include "core/partition.h"

#include "core/bits.h"
#include "math/box.h"

#define GUESSES 4

// A few dozen samples tell a long side from a short one.
static epi_box sample_box(const sort_point *points, uint32_t count)
{
    epi_box box = EMPTY_BOX;
    for (uint32_t i = 0, stride = count / 32 + 1; i < count; i += stride)
        box_add_point(&box, points[i].at);
    return box;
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

// It aims a little towards the middle, so that what is left to do is most often the smaller side.
static float guess_pivot(float low, float high, uint32_t count, uint32_t low_count)
{
    float margin = (2 * low_count < count ? 1.0f : -1.0f) * sqrtf((float)count) / 2;
    return low + (high - low) * (((float)low_count + margin) / (float)count);
}

void epi_partition(sort_point *points, uint32_t count, uint32_t low_count)
{
    epi_box box = sample_box(points, count);
    vec half = box_half(&box);
    int axis = half.x >= half.y && half.x >= half.z ? 0 : half.y >= half.z ? 1 : 2;
    float low = box.min[axis], high = box.max[axis];
    for (int turn = 0; low_count > 0 && low_count < count; turn++) {
        // Among evenly spread points a guess lands close. A point at random makes headway among any.
        bool is_guess = turn < GUESSES && count > 8;
        size_t at_random = (size_t)((uint64_t)scramble(count) * count >> 32);
        float pivot = is_guess ? guess_pivot(low, high, count, low_count) : points[at_random].at[axis];
        uint32_t below = move_below(points, count, axis, pivot, false);
        if (below == 0 && !is_guess) {
            // The pivot is the lowest value, so set aside all that equal it.
            below = move_below(points, count, axis, pivot, true);
            if (below >= low_count)
                return;
        }
        if (low_count <= below) {
            count = below;
            high = pivot;
        } else {
            points += below;
            count -= below;
            low_count -= below;
            low = pivot;
        }
    }
}
