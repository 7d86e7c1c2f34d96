// Built by median splits, so its depth is at most 31.
#include "bvh.h"

#include "bits.h"

static void build(bvh_node *nodes, uint32_t index, sort_point *points, uint32_t count, bvh_box_function *box_of,
                  const void *context)
{
    bvh_node *node = &nodes[index];
    if (count == 1) {
        *node = (bvh_node){box_of(context, points->item), BVH_LEAF | points->item};
        return;
    }
    uint32_t low_count = count / 2;
    epi_partition(points, count, low_count);
    node->next = index + 2 * low_count;
    build(nodes, index + 1, points, low_count, box_of, context);
    build(nodes, node->next, points + low_count, count - low_count, box_of, context);
    node->box = nodes[index + 1].box;
    box_add_box(&node->box, &nodes[node->next].box);
}

void epi_build_bvh(bvh_node *nodes, sort_point *points, uint32_t count, bvh_box_function *box_of, const void *context)
{
    for (uint32_t i = 0; i < count; i++) {
        epi_box box = box_of(context, i);
        vec_store_floats(box_center(&box), points[i].at);
        points[i].item = i;
    }
    build(nodes, 0, points, count, box_of, context);
}

void epi_start_bvh_walk(bvh_walk *walk, const bvh_node *nodes, vec point)
{
    walk->nodes = nodes;
    walk->point = point;
    walk->depth = 1;
    walk->waiting[0].node = 0;
    walk->waiting[0].distance_squared = 0;
}

uint32_t epi_next_in_bvh(bvh_walk *walk, double limit)
{
    const bvh_node *nodes = walk->nodes;
    double limit_squared = limit * limit;
    while (walk->depth > 0) {
        walk->depth--;
        uint32_t index = walk->waiting[walk->depth].node;
        double distance_squared = walk->waiting[walk->depth].distance_squared;
        while (distance_squared <= limit_squared) {
            if (nodes[index].next & BVH_LEAF)
                return nodes[index].next & ~BVH_LEAF;
            uint32_t children[2] = {index + 1, nodes[index].next};
            double distances[2] = {box_distance_squared(&nodes[children[0]].box, walk->point),
                                   box_distance_squared(&nodes[children[1]].box, walk->point)};
            int nearer = distances[1] < distances[0];
            walk->waiting[walk->depth].node = children[!nearer];
            walk->waiting[walk->depth].distance_squared = distances[!nearer];
            walk->depth += distances[!nearer] <= limit_squared;
            index = children[nearer];
            distance_squared = distances[nearer];
        }
    }
    return NONE;
}
