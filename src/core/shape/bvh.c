// Built by median splits into children that are full, but for the last, so it is at most 16 deep.
#include "core/shape/bvh.h"

#include "core/bits.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct building {
    bvh_node *nodes;
    uint32_t node_count;
    bvh_box_function *box_of;
    const void *context;
} building;

static void set_child(bvh_node *node, uint32_t lane, uint32_t child, const epi_box *box)
{
    node->children[lane] = child;
    for (int axis = 0; axis < 3; axis++) {
        node->min[axis][lane] = box->min[axis];
        node->max[axis][lane] = box->max[axis];
    }
}

static epi_box child_box(const bvh_node *node, uint32_t lane)
{
    return (epi_box){{node->min[0][lane], node->min[1][lane], node->min[2][lane]},
                     {node->max[0][lane], node->max[1][lane], node->max[2][lane]}};
}

// Orders the points into stretches of `size` neighbours, of which there are at most four.
static void divide(sort_point *points, uint32_t count, uint32_t size)
{
    uint32_t half = count > 2 * size ? 2 * size : count;
    if (half < count)
        epi_partition(points, count, half);
    epi_partition(points, half, size);
    if (count - half > size)
        epi_partition(points + half, count - half, size);
}

static epi_box build(building *tree, sort_point *points, uint32_t count)
{
    bvh_node *node = &tree->nodes[tree->node_count++];
    uint32_t size = 1;
    while (size * BVH_WIDTH < count)
        size *= BVH_WIDTH;
    if (size > 1)
        divide(points, count, size);

    epi_box whole = EMPTY_BOX;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        uint32_t taken = min_count(size, count);
        uint32_t child = taken == 0 ? NONE : taken == 1 ? BVH_ITEM | points->item : tree->node_count;
        epi_box box = taken == 0   ? EMPTY_BOX
                      : taken == 1 ? tree->box_of(tree->context, points->item)
                                   : build(tree, points, taken);
        set_child(node, lane, child, &box);
        box_add_box(&whole, &box);
        points += taken;
        count -= taken;
    }
    return whole;
}

epi_box epi_build_bvh(bvh_node *nodes, sort_point *points, uint32_t count, bvh_box_function *box_of,
                      const void *context)
{
    for (uint32_t i = 0; i < count; i++) {
        epi_box box = box_of(context, i);
        vec_store_floats(box_center(&box), points[i].at);
        points[i].item = i;
    }
    return build(&(building){nodes, 0, box_of, context}, points, count);
}

// Appends each child that touches the box, as its node's index times BVH_WIDTH plus its lane.
static uint32_t add_touching(const bvh_node *nodes, uint32_t index, const epi_box *box, uint32_t *entries,
                             uint32_t count)
{
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        bool touches = true;
        for (int axis = 0; axis < 3; axis++)
            touches &=
                (nodes[index].min[axis][lane] <= box->max[axis]) & (nodes[index].max[axis][lane] >= box->min[axis]);
        entries[count] = index * BVH_WIDTH + lane;
        count += touches;
    }
    return count;
}

bool epi_visit_bvh(const bvh_node *nodes, const epi_box *box, bool (*visit)(void *context, uint32_t item),
                   void *context)
{
    uint32_t waiting[MOST_WAITING];
    for (uint32_t count = add_touching(nodes, 0, box, waiting, 0); count > 0;) {
        const uint32_t entry = waiting[--count], child = nodes[entry / BVH_WIDTH].children[entry % BVH_WIDTH];
        if (!(child & BVH_ITEM))
            count = add_touching(nodes, child, box, waiting, count);
        else if (child != NONE && !visit(context, child & ~BVH_ITEM))
            return false;
    }
    return true;
}

void epi_shortlist_bvh(const bvh_node *nodes, epi_box box, bvh_shortlist *list)
{
    uint32_t entries[SHORTLIST_LENGTH], count = add_touching(nodes, 0, &box, entries, 0);
    for (uint32_t i = 0; i < count && count - 1 + BVH_WIDTH <= SHORTLIST_LENGTH;) {
        uint32_t child = nodes[entries[i] / BVH_WIDTH].children[entries[i] % BVH_WIDTH];
        if (child & BVH_ITEM) {
            i++;
        } else {
            memmove(&entries[i], &entries[i + 1], (--count - i) * sizeof *entries);
            count = add_touching(nodes, child, &box, entries, count);
        }
    }
    list->box = box;
    list->count = count;
    for (uint32_t i = 0; i < count; i++) {
        const bvh_node *parent = &nodes[entries[i] / BVH_WIDTH];
        epi_box bounds = child_box(parent, entries[i] % BVH_WIDTH);
        set_child(&list->nodes[i / BVH_WIDTH], i % BVH_WIDTH, parent->children[entries[i] % BVH_WIDTH], &bounds);
    }
    for (uint32_t i = count; i % BVH_WIDTH != 0; i++)
        set_child(&list->nodes[i / BVH_WIDTH], i % BVH_WIDTH, NONE, &EMPTY_BOX);
}

void epi_start_bvh_walk(bvh_walk *walk, const bvh_node *nodes, vec point)
{
    walk->nodes = nodes;
    vec_store_floats(point, walk->point);
    walk->rounding = FLT_EPSILON * (float)(fabs(point.x) + fabs(point.y) + fabs(point.z));
    walk->depth = 1;
    walk->waiting[0] = 0;
    walk->distances_squared[0] = 0;
}

// Returns a bit for each child within the limit.
// Compilers do not find the vector form by themselves. Both forms give the same bits.
static unsigned measure_children(const bvh_node *node, const float point[3], float limit_squared,
                                 float squares[BVH_WIDTH])
{
#ifdef __SSE2__
    __m128 sum = _mm_setzero_ps();
    for (int axis = 0; axis < 3; axis++) {
        __m128 at = _mm_set1_ps(point[axis]);
        __m128 outside =
            _mm_sub_ps(_mm_max_ps(_mm_min_ps(at, _mm_loadu_ps(node->max[axis])), _mm_loadu_ps(node->min[axis])), at);
        sum = _mm_add_ps(sum, _mm_mul_ps(outside, outside));
    }
    _mm_storeu_ps(squares, sum);
    return (unsigned)_mm_movemask_ps(_mm_cmple_ps(sum, _mm_set1_ps(limit_squared)));
#else
    unsigned within = 0;
    for (int lane = 0; lane < BVH_WIDTH; lane++) {
        squares[lane] = 0;
        for (int axis = 0; axis < 3; axis++) {
            float outside =
                max_float(min_float(point[axis], node->max[axis][lane]), node->min[axis][lane]) - point[axis];
            squares[lane] += outside * outside;
        }
        within |= (unsigned)(squares[lane] <= limit_squared) << lane;
    }
    return within;
#endif
}

// Puts the children that are near enough on the stack, with the nearest of all from `bottom` up on top.
// Returns the new top.
static inline uint32_t open_node(bvh_walk *walk, uint32_t bottom, uint32_t top, const bvh_node *node,
                                 float limit_squared)
{
    float distances[BVH_WIDTH];
    for (unsigned near_enough = measure_children(node, walk->point, limit_squared, distances); near_enough;
         near_enough &= near_enough - 1) {
        uint32_t lane = lowest_bit(near_enough), at = top++;
        if (at > bottom && walk->distances_squared[at - 1] < distances[lane]) {
            walk->waiting[at] = walk->waiting[at - 1];
            walk->distances_squared[at] = walk->distances_squared[at - 1];
            at--;
        }
        walk->waiting[at] = node->children[lane];
        walk->distances_squared[at] = distances[lane];
    }
    return top;
}

// An unused child's box is infinitely far, which even no limit must leave out.
static float square_of_limit(const bvh_walk *walk, double limit)
{
    float reach = min_float((float)clamp(limit, 0, 1e19) * (1 + 8 * FLT_EPSILON) + walk->rounding, 1e19f);
    return reach * reach;
}

void epi_start_short_bvh_walk(bvh_walk *walk, const bvh_node *nodes, const bvh_shortlist *list, vec point, double limit)
{
    epi_start_bvh_walk(walk, nodes, point);
    float limit_squared = square_of_limit(walk, limit);
    walk->depth = 0;
    for (uint32_t first = 0; first < list->count; first += BVH_WIDTH)
        walk->depth = open_node(walk, 0, walk->depth, &list->nodes[first / BVH_WIDTH], limit_squared);
}

uint32_t epi_next_in_bvh(bvh_walk *walk, double limit)
{
    float limit_squared = square_of_limit(walk, limit);
    for (uint32_t depth = walk->depth; depth > 0;) {
        uint32_t child = walk->waiting[--depth];
        if (walk->distances_squared[depth] > limit_squared)
            continue;
        if (child & BVH_ITEM) {
            walk->depth = depth;
            return child & ~BVH_ITEM;
        }
        depth = open_node(walk, depth, depth, &walk->nodes[child], limit_squared);
    }
    walk->depth = 0;
    return NONE;
}
