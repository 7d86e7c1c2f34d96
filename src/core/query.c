// Finds decor by sphere, box or ray, through the trees that culling uses.
#include "carrier.h"
#include "decor.h"
#include "extent.h"
#include "tree.h"

typedef struct finding {
    const epi_world *world;
    const epi_query *query;
    vec direction; // of a ray, of unit length
    epi_hit *hits; // a heap with the furthest on top, until it is sorted
    size_t capacity, count;

    // The group being searched, and the query in its carrier's frame.
    const kind_entry *kind;
    affine frame;
    vec local_point, local_direction, local_half;
} finding;

static bool is_further(epi_hit a, epi_hit b)
{
    return a.distance != b.distance ? a.distance > b.distance : a.decor.index > b.decor.index;
}

// Puts a hit in place of the heap's top.
static void sink(epi_hit *heap, size_t count, epi_hit hit)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_further(heap[child + 1], heap[child]);
        if (!is_further(heap[child], hit))
            break;
        heap[at] = heap[child];
    }
    heap[at] = hit;
}

static void keep_hit(finding *find, epi_hit hit)
{
    size_t at = find->count++;
    if (at < find->capacity) {
        for (; at > 0 && is_further(hit, find->hits[(at - 1) / 2]); at = (at - 1) / 2)
            find->hits[at] = find->hits[(at - 1) / 2];
        find->hits[at] = hit;
    } else if (find->capacity > 0 && is_further(find->hits[0], hit)) {
        sink(find->hits, find->capacity, hit);
    }
}

static void sort_hits(epi_hit *heap, size_t count)
{
    while (count-- > 1) {
        epi_hit last = heap[count];
        heap[count] = heap[0];
        sink(heap, count, last);
    }
}

// Where a ray enters a box around the origin: 0 from inside, and infinite if not before `limit`.
static double enter_box(vec from, vec direction, vec half, double limit)
{
    const double starts[3] = {from.x, from.y, from.z}, steps[3] = {direction.x, direction.y, direction.z};
    const double halves[3] = {half.x, half.y, half.z};
    double enter = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (steps[axis] != 0) {
            double middle = -starts[axis] / steps[axis], width = halves[axis] / fabs(steps[axis]);
            enter = middle - width > enter ? middle - width : enter;
            limit = middle + width < limit ? middle + width : limit;
        } else if (fabs(starts[axis]) > halves[axis]) {
            return INFINITY;
        }
    }
    return enter <= limit ? enter : INFINITY;
}

// The distance from a point to a box around the origin.
static double outside_box(vec point, vec half)
{
    vec past = vec_sub(vec_abs(point), half);
    return vec_length((vec){past.x > 0 ? past.x : 0, past.y > 0 ? past.y : 0, past.z > 0 ? past.z : 0});
}

static bool may_hold_hits(const finding *find, const extent *bounds, double margin)
{
    const epi_query *query = find->query;
    vec offset = vec_sub(find->local_point, box_center(&bounds->box));
    vec half = vec_add(box_half(&bounds->box), (vec){margin, margin, margin});
    if (query->type == EPI_QUERY_RAY)
        return enter_box(offset, find->local_direction, half, query->max_distance) < INFINITY;
    double slack = query->by_bounds ? bounds->radius : 0;
    if (query->type == EPI_QUERY_SPHERE)
        return outside_box(offset, half) <= query->radius + slack;
    return outside_box(offset, vec_add(half, find->local_half)) <= slack;
}

static double distance_along_ray(const finding *find, const matrix *stored)
{
    const kind_entry *kind = find->kind;
    affine transform = affine_of_matrix(stored->m), inverse;
    vec from = vec_sub(find->local_point, affine_point(&transform, vec_of_floats(kind->center)));
    vec half = vec_of_floats(kind->half);
    if (!affine_invert(&transform, &inverse)) // flattened, so the box around it must do
        return enter_box(from, find->local_direction, affine_extents(&transform, half), find->query->max_distance);
    return enter_box(affine_direction(&inverse, from), affine_direction(&inverse, find->local_direction), half,
                     find->query->max_distance);
}

// Infinite if it is no hit.
static double distance_to_decor(const finding *find, const matrix *stored)
{
    const epi_query *query = find->query;
    if (query->type == EPI_QUERY_RAY)
        return distance_along_ray(find, stored);
    affine transform = affine_of_matrix(stored->m);
    vec anchor = vec_sub(affine_point(&transform, vec_of_floats(find->kind->desc.anchor)), find->local_point);
    vec tested = anchor;
    double slack = 0;
    if (query->by_bounds) {
        tested = vec_sub(affine_point(&transform, vec_of_floats(find->kind->center)), find->local_point);
        slack = matrix_radius(stored, find->kind->half);
    }
    double outside = query->type == EPI_QUERY_SPHERE
                         ? vec_length(tested) - query->radius
                         : outside_box(affine_direction(&find->frame, tested), vec_of_floats(query->half_extents));
    return outside <= slack ? vec_length(anchor) : INFINITY;
}

static void search_group(finding *find, uint32_t index)
{
    const epi_world *world = find->world;
    const group_summary *summary = &world->summaries.at[index];
    find->kind = &world->kinds.at[summary->kind];
    const affine *frame = &find->frame;
    find->frame = carrier_transform(world, summary->carrier);
    find->local_point = rigid_local_point(frame, vec_of(find->query->point));
    find->local_direction = rigid_local_direction(frame, find->direction);
    vec half = vec_of_floats(find->query->half_extents);
    find->local_half =
        (vec){vec_dot(vec_abs(frame->x), half), vec_dot(vec_abs(frame->y), half), vec_dot(vec_abs(frame->z), half)};

    uint32_t waiting[MAX_TREE_HEIGHT];
    waiting[0] = world->groups.at[index].root;
    for (uint32_t depth = 1; depth > 0;) {
        const node *at = &world->nodes.at[waiting[--depth]];
        if (!may_hold_hits(find, &at->extent, ROUNDING * summary->radius))
            continue;
        if (at->height > 0) {
            waiting[depth++] = at->children[0];
            waiting[depth++] = at->children[1];
            continue;
        }
        for (uint32_t record = at->first; record < at->first + at->count; record++) {
            double distance = distance_to_decor(find, &world->matrices.at[record]);
            if (distance < INFINITY)
                keep_hit(find, (epi_hit){decor_id(world, world->owners.at[record]), (float)distance});
        }
    }
}

static bool may_reach(const finding *find, const group_summary *summary)
{
    const epi_query *query = find->query;
    vec offset = vec_sub(vec_of(current_pose(find->world, summary->carrier)->position), vec_of(query->point));
    // A bounding sphere can stand out of the box that holds its bounds, but by less than the group's size.
    double reach = summary->radius * (query->by_bounds ? 3 : 1 + ROUNDING);
    if (query->type == EPI_QUERY_BOX)
        return outside_box(offset, vec_of_floats(query->half_extents)) <= reach;
    if (query->type == EPI_QUERY_SPHERE)
        return vec_length(offset) <= reach + query->radius;
    double along = clamp(vec_dot(offset, find->direction), 0, query->max_distance);
    return vec_length(vec_sub(offset, vec_scale(find->direction, along))) <= reach;
}

static epi_status check_query(const epi_world *world, const epi_query *query)
{
    if (!IS_DESCRIPTION(query) || (unsigned)query->type > EPI_QUERY_RAY)
        return EPI_BAD_ARGUMENT;
    if (!EPI_IS_NULL(query->kind) && !has_kind(world, query->kind))
        return EPI_STALE_ID;
    bool valid = is_position(query->point) && query->radius >= 0 && query->max_distance >= 0 &&
                 is_offset(query->direction) && is_length(query->half_extents[0]) &&
                 is_length(query->half_extents[1]) && is_length(query->half_extents[2]) &&
                 (query->type != EPI_QUERY_RAY || vec_length(vec_of_floats(query->direction)) > 0);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

epi_status epi_find_decor(const epi_world *world, const epi_query *query, epi_hit *hits, size_t capacity, size_t *count)
{
    if (!world || !count || (capacity > 0 && !hits))
        return EPI_BAD_ARGUMENT;
    TRY(check_query(world, query));
    finding find = {.world = world, .query = query, .hits = hits, .capacity = capacity};
    if (query->type == EPI_QUERY_RAY)
        find.direction = vec_scale(vec_of_floats(query->direction), 1 / vec_length(vec_of_floats(query->direction)));

    unsigned left_out = query->hidden_too ? GROUP_FREE : GROUP_FREE | GROUP_HIDDEN;
    for (uint32_t i = 0; i < table_length(world, TABLE_GROUPS); i++) {
        const group_summary *summary = &world->summaries.at[i];
        if (!(summary->flags & left_out) && (EPI_IS_NULL(query->kind) || summary->kind == query->kind.index) &&
            may_reach(&find, summary))
            search_group(&find, i);
    }
    sort_hits(hits, find.count < capacity ? find.count : capacity);
    *count = find.count;
    return EPI_OK;
}
