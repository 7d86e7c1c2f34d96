// A BVH over many fixed boxes, whose shape follows from their number alone.
#include "mesh/box_index.h"

#include "math/morton.h"

#include <stdlib.h>

#define LEAF_ITEMS 16
#define GRID_SIDE (MORTON_SIDE * MORTON_SIDE)

typedef struct ranked {
    uint64_t code;
    uint32_t item;
} ranked;

static int by_code(const void *a, const void *b)
{
    const ranked *first = a, *second = b;
    return first->code != second->code ? (first->code > second->code) - (first->code < second->code)
                                       : (first->item > second->item) - (first->item < second->item);
}

static uint64_t code_of(vec cell)
{
    const uint32_t x = (uint32_t)cell.x, y = (uint32_t)cell.y, z = (uint32_t)cell.z;
    return (uint64_t)morton_code(x / MORTON_SIDE, y / MORTON_SIDE, z / MORTON_SIDE) << 30 |
           morton_code(x % MORTON_SIDE, y % MORTON_SIDE, z % MORTON_SIDE);
}

static void sort_items(epi_box_index *index, const epi_box *own, const epi_box *all)
{
    const double scale = (GRID_SIDE - 1) / fmax(2 * vec_most(box_half(all)), 1e-9);
    g_autofree ranked *ranks = g_new(ranked, index->count);
    for (uint32_t i = 0; i < index->count; i++)
        ranks[i] = (ranked){code_of(vec_scale(vec_sub(box_center(&own[i]), vec_of_floats(all->min)), scale)), i};
    qsort(ranks, index->count, sizeof *ranks, by_code);
    for (uint32_t i = 0; i < index->count; i++)
        index->order[i] = ranks[i].item;
}

// The leaves lie on two levels of the tree, and the deeper ones come first from left to right.
static uint32_t first_in_leaf(const epi_box_index *index, uint32_t node)
{
    const uint32_t deeper = 1u << (g_bit_storage(2 * index->leaf_count - 1) - 1);
    return LEAF_ITEMS * (node >= deeper ? node - deeper : node + index->leaf_count - deeper);
}

epi_box_index epi_box_index_of(uint32_t count, epi_bounds_source *bounds_of, const void *context)
{
    const uint32_t leaves = (count + LEAF_ITEMS - 1) / LEAF_ITEMS;
    if (count == 0)
        return (epi_box_index){0};
    epi_box_index index = {count, leaves, g_new(uint32_t, count), g_new(epi_box, 2 * (size_t)leaves)};
    g_autofree epi_box *own = g_new(epi_box, count);
    epi_box all = EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        const epi_bounds bounds = bounds_of(i, context);
        const epi_sweep box = epi_sweep_of_box(bounds.min, bounds.max);
        own[i] = box_around(box.from, box.half);
        box_add_box(&all, &own[i]);
    }
    sort_items(&index, own, &all);
    for (uint32_t node = 2 * leaves - 1; node > 0; node--) {
        index.boxes[node] = node < leaves ? index.boxes[2 * (size_t)node] : EMPTY_BOX;
        if (node < leaves)
            box_add_box(&index.boxes[node], &index.boxes[2 * (size_t)node + 1]);
        else
            for (uint32_t first = first_in_leaf(&index, node), i = first; i < MIN(first + LEAF_ITEMS, count); i++)
                box_add_box(&index.boxes[node], &own[index.order[i]]);
    }
    return index;
}

void epi_box_index_clear(epi_box_index *index)
{
    g_free(index->order);
    g_free(index->boxes);
    *index = (epi_box_index){0};
}

static epi_bounds bounds_of_node(const epi_box_index *index, uint32_t node)
{
    return (epi_bounds){vec_of_floats(index->boxes[node].min), vec_of_floats(index->boxes[node].max)};
}

epi_bounds epi_box_index_bounds(const epi_box_index *index)
{
    return bounds_of_node(index, 1);
}

double epi_sweep_entry(const epi_sweep *sweep, const epi_bounds *bounds)
{
    const vec_array low = vec_array_of(vec_sub(vec_sub(bounds->min, sweep->half), sweep->from));
    const vec_array high = vec_array_of(vec_sub(vec_add(bounds->max, sweep->half), sweep->from));
    const vec_array motion = vec_array_of(sweep->motion);
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double way = motion.values[axis];
        if (way != 0) {
            enter = MAX(enter, (way > 0 ? low : high).values[axis] / way);
            leave = MIN(leave, (way > 0 ? high : low).values[axis] / way);
        } else if (!(low.values[axis] <= 0 && high.values[axis] >= 0)) {
            return INFINITY;
        }
    }
    return enter <= leave ? enter : INFINITY;
}

void epi_box_index_find(const epi_box_index *index, const epi_sweep *sweep, epi_item_visit *visit, void *context)
{
    uint32_t waiting[64] = {1};
    for (uint32_t depth = index->count > 0; depth > 0;) {
        const uint32_t node = waiting[--depth];
        const epi_bounds bounds = bounds_of_node(index, node);
        if (epi_sweep_entry(sweep, &bounds) == INFINITY)
            continue;
        if (node < index->leaf_count) {
            waiting[depth++] = 2 * node + 1;
            waiting[depth++] = 2 * node;
            continue;
        }
        for (uint32_t first = first_in_leaf(index, node), i = first; i < MIN(first + LEAF_ITEMS, index->count); i++)
            visit(index->order[i], context);
    }
}
