// A tree over the bodies' boxes, so that few of them need their exact distance.
#include "nearest.h"

#include "carrier.h"
#include "shape.h"
#include "table.h"

// Points are searched for in shares of up to this many, or as many as were reserved for.
#define MOST_ORDERED (1u << 20)

static epi_box candidate_box(const void *context, uint32_t index)
{
    const candidate *body = &((const candidate *)context)[index];
    return box_transformed(&body->geometry->box, &body->frame);
}

epi_status epi_start_search(epi_world *world, const epi_body *bodies, size_t count, nearest_search *search)
{
    if (!bodies || count == 0)
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        if (!has_body(world, bodies[i]))
            return EPI_STALE_ID;
    }
    TRY(epi_make_room(world, TABLE_CANDIDATES, count, world->reserved.bodies));
    TRY(epi_reserve_table(world, TABLE_LESSONS, min_count((uint32_t)count, MOST_LESSONS)));

    // Boxes are floats, so they are kept relative to a point among the bodies.
    *search = (nearest_search){.bodies = bodies,
                               .candidates = world->candidates.at,
                               .lessons = world->lessons.at,
                               .origin = vec_of(current_pose(world, bodies->index)->position)};
    uint32_t shaped = 0;
    for (uint32_t i = 0; i < count; i++) {
        candidate body = {.frame = carrier_transform(world, bodies[i].index),
                          .geometry = geometry_of(world, bodies[i].index),
                          .listed = i,
                          .lesson = NONE};
        body.frame.position = vec_sub(body.frame.position, search->origin);
        if (body.geometry)
            world->candidates.at[shaped++] = body;
    }
    if (shaped > 0) {
        search->tree = world->candidate_tree.at;
        epi_build_bvh(world->candidate_tree.at, world->candidate_order.at, shaped, candidate_box, world->candidates.at);
    }
    return EPI_OK;
}

// NULL unless the candidate is one hull.
static hull_memory *memory_of(nearest_search *search, uint32_t index)
{
    candidate *body = &search->candidates[index];
    if (body->lesson == NONE || search->lessons[body->lesson].candidate != index) {
        if (body->geometry->part_count > 1 || body->geometry->parts[0].type != EPI_PART_HULL)
            return NULL;
        body->lesson = search->lessons_taken++ % MOST_LESSONS;
        search->lessons[body->lesson].candidate = index;
        forget_hull(&search->lessons[body->lesson].memory);
    }
    return &search->lessons[body->lesson].memory;
}

// Leaves `gap` as it is if no body is within `bound`. The point is relative to the search's origin.
static void search_within(nearest_search *search, vec point, double bound, epi_gap *gap)
{
    uint32_t listed = NONE;
    bvh_walk walk;
    epi_start_bvh_walk(&walk, search->tree, point);
    for (uint32_t index; (index = epi_next_in_bvh(&walk, bound + GAP_TOLERANCE)) != NONE;) {
        candidate *body = &search->candidates[index];
        double limit = bound + (body->listed < listed ? GAP_TOLERANCE : -GAP_TOLERANCE);
        if (limit < 0)
            continue;
        vec closest;
        double distance = epi_geometry_gap(body->geometry, rigid_local_point(&body->frame, point), limit,
                                           memory_of(search, index), &closest);
        if (distance < INFINITY) {
            listed = body->listed;
            gap->body = search->bodies[listed];
            gap->distance = bound = distance;
            vec_store(closest, gap->point);
            search->found = body;
        }
    }
}

epi_gap epi_search_nearest(nearest_search *search, vec point)
{
    epi_gap gap = {search->bodies[0], INFINITY, {point.x, point.y, point.z}};
    if (!search->tree)
        return gap;
    // Points in a row tend to have like gaps. Looking no further than those at first rules out the
    // wrong bodies by a bound, before the right one is found.
    search_within(search, vec_sub(point, search->origin), search->hope, &gap);
    if (gap.distance > search->hope)
        search_within(search, vec_sub(point, search->origin), INFINITY, &gap);
    search->hope = 1.25 * gap.distance > 0.99 * search->hope ? 1.25 * gap.distance : 0.99 * search->hope;
    search->hope = search->hope < GAP_TOLERANCE ? GAP_TOLERANCE : search->hope;
    return gap;
}

static void search_in_order(nearest_search *search, const double *points, uint32_t count, sort_point *order,
                            epi_gap *gaps)
{
    for (uint32_t i = 0; i < count; i++) {
        vec_store_floats(vec_sub(vec_of(&points[3 * (size_t)i]), search->origin), order[i].at);
        order[i].item = i;
    }
    epi_order_by_place(order, count);
    for (uint32_t i = 0; i < count; i++) {
        size_t item = order[i].item, later = order[min_count(i + LOOK_AHEAD, count - 1)].item;
        prefetch(&points[3 * later]);
        prefetch(&gaps[later]);
        gaps[item] = epi_search_nearest(search, vec_of(&points[3 * item]));
        if (search->found)
            vec_store(vec_add(affine_point(&search->found->frame, vec_of(gaps[item].point)), search->origin),
                      gaps[item].point);
    }
}

epi_status epi_find_nearest(epi_world *world, const double *points, size_t count, const epi_body *bodies,
                            size_t body_count, epi_gap *gaps)
{
    if (!world || (count > 0 && (!points || !gaps)))
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        if (!is_position(&points[3 * i]))
            return EPI_BAD_NUMBER;
    }
    nearest_search search;
    TRY(epi_start_search(world, bodies, body_count, &search));
    if (world->reserved.size == 0)
        TRY(epi_grow_table(world, TABLE_BATCH, count < MOST_ORDERED ? count : MOST_ORDERED));
    sort_point alone, *order = world->capacities[TABLE_BATCH] > 0 ? world->batch_order.at : &alone;
    for (size_t done = 0, share = order == &alone ? 1 : world->capacities[TABLE_BATCH]; done < count; done += share) {
        share = count - done < share ? count - done : share;
        search_in_order(&search, points + 3 * done, (uint32_t)share, order, gaps + done);
    }
    epi_trim_working_memory(world);
    return EPI_OK;
}

epi_status epi_measure_gap(const epi_world *world, epi_body body, const double point[3], epi_gap *gap)
{
    if (!world || !point || !gap)
        return EPI_BAD_ARGUMENT;
    if (!has_body(world, body))
        return EPI_STALE_ID;
    if (!is_position(point))
        return EPI_BAD_NUMBER;
    const geometry *shape = geometry_of(world, body.index);
    affine frame = carrier_transform(world, body.index);
    vec local = rigid_local_point(&frame, vec_of(point)), closest = local;
    gap->body = body;
    gap->distance = shape ? epi_geometry_gap(shape, local, INFINITY, NULL, &closest) : INFINITY;
    vec_store(affine_point(&frame, closest), gap->point);
    return EPI_OK;
}
