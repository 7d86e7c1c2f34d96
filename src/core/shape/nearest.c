// A tree over the bodies' boxes, so that few of them need their exact distance.
#include "core/shape/nearest.h"

#include "core/change/batch.h"
#include "core/shape/shape.h"
#include "core/store/table.h"

// Points are searched for in batches of up to this many, or as many as were reserved for.
#define MOST_ORDERED (1u << 20)

// A shortlist of bodies pays for itself over this many points.
#define FEWEST_IN_FOCUS 4
#define POINTS_IN_FOCUS 32

static epi_box candidate_box(const void *context, uint32_t index)
{
    const candidate *body = &((const candidate *)context)[index];
    return box_transformed(&body->geometry->box, &body->frame);
}

epi_status epi_check_bodies(epi_world *world, const char *list, const epi_body *bodies, size_t count)
{
    if (count > 0 && !bodies)
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        if (!has_body(world, bodies[i]))
            return blame(world, list, i, EPI_STALE_ID);
    }
    return EPI_OK;
}

epi_status epi_start_search(epi_world *world, const epi_body *bodies, size_t count, nearest_search *search)
{
    if (count == 0)
        return EPI_BAD_ARGUMENT;
    TRY(CHECK_CAPACITY(world, bodies, 0, count));
    TRY(epi_make_room(world, TABLE_CANDIDATES, count));
    TRY(epi_reserve_table(world, TABLE_GJK_CACHES, min_size(count, MOST_GJK_CACHES)));

    // Boxes are floats, so they are kept relative to a point among the bodies.
    *search = (nearest_search){.bodies = bodies,
                               .candidates = world->candidates.edit,
                               .caches = world->gjk_caches.edit,
                               .origin = vec_of(current_pose(world, bodies->index)->position),
                               .neighbours.box = EMPTY_BOX};
    uint32_t shaped = 0;
    for (uint32_t i = 0; i < count; i++) {
        candidate body = {.frame = carrier_transform(world, bodies[i].index),
                          .geometry = geometry_of(world, bodies[i].index),
                          .listed = i,
                          .cache = NONE};
        body.frame.position = vec_sub(body.frame.position, search->origin);
        if (body.geometry)
            world->candidates.edit[shaped++] = body;
    }
    if (shaped > 0) {
        search->tree = world->candidate_tree.at;
        epi_build_bvh(world->candidate_tree.edit, world->candidate_order.edit, shaped, candidate_box,
                      world->candidates.at);
    }
    return EPI_OK;
}

// NULL unless the candidate is one hull.
static gjk_cache *cache_of(nearest_search *search, uint32_t index)
{
    candidate *body = &search->candidates[index];
    if (body->cache == NONE || search->caches[body->cache].candidate != index) {
        if (body->geometry->part_count > 1 || body->geometry->parts[0].type != EPI_PART_HULL)
            return NULL;
        body->cache = search->caches_lent++ % MOST_GJK_CACHES;
        search->caches[body->cache].candidate = index;
        clear_gjk_cache(&search->caches[body->cache].cache);
    }
    return &search->caches[body->cache].cache;
}

// Of the bodies that tie with the nearest, finds the one listed first, in whatever order the walk offers
// them. Leaves `gap` as it is if none is within `least`. The point is relative to the search's origin.
// False if it may have passed the right one; `least` is then lower, for a new walk.
static bool search_within(nearest_search *search, bvh_walk *walk, vec point, double *least, epi_gap *gap)
{
    uint32_t listed = NONE;
    for (uint32_t index; (index = epi_next_in_bvh(walk, *least + GAP_TOLERANCE)) != NONE;) {
        candidate *body = &search->candidates[index];
        bool is_earlier = body->listed < listed; // or else it matters only by being the nearest yet
        if (!is_earlier && *least == 0)
            continue;
        vec local = rigid_local_point(&body->frame, point), closest;
        double before = *least, limit = is_earlier ? before + GAP_TOLERANCE : before;
        double distance = epi_geometry_gap(body->geometry, local, limit, cache_of(search, index), &closest);
        if (distance == INFINITY)
            continue;
        *least = distance < before ? distance : before;
        if (!is_earlier && gap->distance <= distance + GAP_TOLERANCE) // the chosen one still ties
            continue;
        if (!is_earlier && before <= distance + GAP_TOLERANCE) // it does not, but one that it beat may
            return false;
        listed = body->listed;
        gap->body = search->bodies[listed];
        gap->distance = distance;
        vec_store(closest, gap->point);
        search->found = body;
    }
    return true;
}

static bool is_worth_focus(const nearest_search *search, uint32_t count)
{
    return search->tree && count >= FEWEST_IN_FOCUS;
}

static void focus(nearest_search *search, vec center, vec half)
{
    vec reach = vec_add(half, (vec){search->radius, search->radius, search->radius});
    epi_shortlist_bvh(search->tree, box_around(vec_sub(center, search->origin), reach), &search->neighbours);
}

void epi_focus_on_run(nearest_search *search, const epi_world *world, uint32_t run, uint32_t count)
{
    if (!is_worth_focus(search, count))
        return;
    const node *leaf = &world->nodes.at[run];
    affine frame = carrier_transform(world, leaf->group.carrier);
    focus(search, affine_point(&frame, box_center(&leaf->extent.box)),
          affine_extents(&frame, box_half(&leaf->extent.box)));
}

epi_gap epi_search_nearest(nearest_search *search, vec point)
{
    epi_gap gap = {search->bodies[0], INFINITY, {point.x, point.y, point.z}};
    if (!search->tree)
        return gap;
    point = vec_sub(point, search->origin);

    // Points in a row tend to have like gaps. Looking no further than those at first rules out the
    // wrong bodies by a bound, before the right one is found. A body that is not among the neighbours
    // is beyond the sides of their box.
    bvh_walk walk;
    double sure = box_depth(&search->neighbours.box, point) - 2 * GAP_TOLERANCE;
    if (sure > 0)
        epi_start_short_bvh_walk(&walk, search->tree, &search->neighbours, point, search->radius + GAP_TOLERANCE);
    else
        epi_start_bvh_walk(&walk, search->tree, point);
    double least = search->radius;
    bool is_found = search_within(search, &walk, point, &least, &gap) && gap.distance <= search->radius &&
                    (sure <= 0 || gap.distance <= sure);
    least = gap.distance;
    while (!is_found) {
        epi_start_bvh_walk(&walk, search->tree, point);
        is_found = search_within(search, &walk, point, &least, &gap);
    }
    search->radius = 1.25 * gap.distance > 0.99 * search->radius ? 1.25 * gap.distance : 0.99 * search->radius;
    search->radius = search->radius < GAP_TOLERANCE ? GAP_TOLERANCE : search->radius;
    return gap;
}

// The points lie far apart in memory. Reading them in a row, and then writing so, lets the waits overlap.
static void search_neighbours(nearest_search *search, const double *points, const keyed *order, uint32_t count,
                              epi_gap *gaps)
{
    vec at[POINTS_IN_FOCUS], low = vec_of(&points[3 * (size_t)order->item]), high = low;
    for (uint32_t i = 0; i < count; i++) {
        at[i] = vec_of(&points[3 * (size_t)order[i].item]);
        low = vec_min(low, at[i]);
        high = vec_max(high, at[i]);
    }
    vec half = vec_scale(vec_sub(high, low), 0.5);
    if (is_worth_focus(search, count))
        focus(search, vec_add(low, half), half);

    epi_gap found[POINTS_IN_FOCUS];
    for (uint32_t i = 0; i < count; i++) {
        found[i] = epi_search_nearest(search, at[i]);
        if (search->found)
            vec_store(vec_add(affine_point(&search->found->frame, vec_of(found[i].point)), search->origin),
                      found[i].point);
    }
    for (uint32_t i = 0; i < count; i++)
        gaps[order[i].item] = found[i];
}

static void search_in_order(nearest_search *search, const double *points, uint32_t count, keyed *keys, epi_gap *gaps)
{
    const keyed *order = epi_sort_by_place(points, keys, count);
    for (uint32_t done = 0; done < count; done += POINTS_IN_FOCUS)
        search_neighbours(search, points, order + done, min_count(count - done, POINTS_IN_FOCUS), gaps);
}

epi_status epi_find_nearest(epi_world *world, const double *points, size_t count, const epi_body *bodies,
                            size_t body_count, epi_gap *gaps)
{
    TRY(enter(world, count == 0 || (points && gaps)));
    for (size_t i = 0; i < count; i++) {
        if (!is_position(&points[3 * i]))
            return blame(world, "points", i, EPI_BAD_NUMBER);
    }
    TRY(epi_check_bodies(world, "bodies", bodies, body_count));
    nearest_search search;
    TRY(epi_start_search(world, bodies, body_count, &search));
    size_t most = world->reserved.size > 0 ? world->reserved.batch : MOST_ORDERED;
    TRY(epi_make_room(world, TABLE_BATCH, min_size(count, most)));
    keyed alone[2], *keys = most > 0 ? batch_keys(world) : alone;
    for (size_t done = 0, batch = most > 0 ? most : 1; done < count; done += batch) {
        batch = count - done < batch ? count - done : batch;
        search_in_order(&search, points + 3 * done, (uint32_t)batch, keys, gaps + done);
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
