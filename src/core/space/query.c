// Finds decor through the index and the trees that culling uses.
#include "core/space/query.h"

#include "core/description.h"
#include "core/failure.h"
#include "core/space/index.h"
#include "core/store/records.h"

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

bool epi_may_hold_hits(const finding *find, const extent *bounds, double margin)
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

double epi_distance_to_hit(const finding *find, const matrix *stored)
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

static finding start_finding(const epi_world *world, const epi_query *query, found_function *found, void *context)
{
    vec direction = vec_of_floats(query->direction);
    if (query->type == EPI_QUERY_RAY)
        direction = vec_scale(direction, 1 / vec_length(direction));
    return (finding){.world = world, .query = query, .found = found, .context = context, .direction = direction};
}

static void enter_frame(finding *find, affine frame)
{
    find->frame = frame;
    find->local_point = rigid_local_point(&frame, vec_of(find->query->point));
    find->local_direction = rigid_local_direction(&frame, find->direction);
    vec half = vec_of_floats(find->query->half_extents);
    find->local_half =
        (vec){vec_dot(vec_abs(frame.x), half), vec_dot(vec_abs(frame.y), half), vec_dot(vec_abs(frame.z), half)};
}

static void search_tree(finding *find, const summary *of)
{
    const epi_world *world = find->world;
    const cargo *load = &world->cargoes.at[of->carrier];
    double margin = ROUNDING * (load->offset + load->radius);
    find->kind = &world->kinds.at[of->kind];
    uint32_t waiting[MAX_TREE_HEIGHT];
    waiting[0] = of->root;
    for (uint32_t depth = 1; depth > 0;) {
        const node *at = &world->nodes.at[waiting[--depth]];
        if (!epi_may_hold_hits(find, &at->extent, margin))
            continue;
        if (at->height > 0) {
            waiting[depth++] = at->children[0];
            waiting[depth++] = at->children[1];
            continue;
        }
        for (uint32_t record = at->first; record < at->first + at->count; record++) {
            double distance = epi_distance_to_hit(find, &world->matrices.at[record]);
            if (distance < INFINITY)
                find->found(find->context, record, distance);
        }
    }
}

finding epi_aim_query(const epi_world *world, const epi_query *query, uint32_t carrier_index)
{
    finding find = start_finding(world, query, NULL, NULL);
    enter_frame(&find, carrier_transform(world, carrier_index));
    return find;
}

void epi_search_group(const epi_world *world, const epi_query *query, const summary *of, found_function *found,
                      void *context)
{
    finding find = epi_aim_query(world, query, of->carrier);
    find.found = found;
    find.context = context;
    search_tree(&find, of);
}

static void search_carrier(finding *find, uint32_t index)
{
    const epi_query *query = find->query;
    enter_frame(find, carrier_transform(find->world, index));
    for (const summary *at = first_summary(find->world, index); at; at = next_group(find->world, at)) {
        if ((query->hidden_too || !(at->flags & GROUP_HIDDEN)) &&
            (EPI_IS_NULL(query->kind) || at->kind == query->kind.index))
            search_tree(find, at);
    }
}

// A decor's bounding sphere can stand out of what holds its bounds, but by less than twice the radius of that.
static double reach_of(const epi_query *query, double radius)
{
    return radius * (query->by_bounds ? 3 : 1 + ROUNDING);
}

static bool may_reach(const finding *find, vec center, double radius)
{
    const epi_query *query = find->query;
    vec offset = vec_sub(center, vec_of(query->point));
    double reach = reach_of(query, radius);
    if (query->type == EPI_QUERY_BOX)
        return outside_box(offset, vec_of_floats(query->half_extents)) <= reach;
    if (query->type == EPI_QUERY_SPHERE)
        reach += query->radius;
    else
        offset = vec_step(offset, find->direction, -clamp(vec_dot(offset, find->direction), 0, query->max_distance));
    return vec_dot(offset, offset) <= reach * reach;
}

static void search_awake(finding *find)
{
    const epi_world *world = find->world;
    for (uint32_t page = 0; (page = next_awake_page(world, page)) != NONE; page++) {
        for (uint64_t awake = awake_in_page(world, page); awake; awake &= awake - 1) {
            // A sphere about its origin needs no turning, and rules out nearly all.
            uint32_t index = page * PAGE_ROWS + lowest_bit(awake);
            const cargo *load = &world->cargoes.at[index];
            float radius = load->offset * (1 + ROUNDING) + load->radius;
            if (load->count > 0 && may_reach(find, vec_of(current_pose(world, index)->position), radius))
                search_carrier(find, index);
        }
    }
}

static void search_resting(finding *find)
{
    finding in_world = *find;
    enter_frame(&in_world, AFFINE_IDENTITY);
    index_walk walk;
    start_index_walk(find->world, &walk);
    for (const index_node *at; (at = next_index_node(find->world, &walk));) {
        const extent around = {at->box, 2 * at->radius, 0};
        const index_leaf *leaf =
            epi_may_hold_hits(&in_world, &around, 0) ? open_index_node(find->world, &walk, at) : NULL;
        for (uint32_t i = 0; leaf && i < leaf->count; i++) {
            if (may_reach(find, vec_of(leaf->entries[i].center), leaf->entries[i].cargo.radius))
                search_carrier(find, leaf->entries[i].carrier);
        }
    }
}

void epi_search_world(const epi_world *world, const epi_query *query, found_function *found, void *context)
{
    finding find = start_finding(world, query, found, context);
    search_awake(&find);
    search_resting(&find);
}

epi_status epi_read_query(const epi_world *world, const epi_query *queries, size_t index, epi_query *query)
{
    *query = EPI_QUERY_DEFAULTS;
    read_description(query, sizeof *query, queries, index);
    if ((unsigned)query->type > EPI_QUERY_RAY)
        return EPI_BAD_ARGUMENT;
    if (!EPI_IS_NULL(query->kind) && !has_kind(world, query->kind))
        return EPI_STALE_ID;
    bool valid = is_position(query->point) && query->radius >= 0 && query->max_distance >= 0 &&
                 is_offset(query->direction) && is_length(query->half_extents[0]) &&
                 is_length(query->half_extents[1]) && is_length(query->half_extents[2]) &&
                 (query->type != EPI_QUERY_RAY || vec_length(vec_of_floats(query->direction)) > 0);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

// --- The nearest hits ---

typedef struct nearest_hits {
    const epi_world *world;
    epi_hit *hits; // a heap with the furthest on top, until it is sorted
    size_t capacity, count;
} nearest_hits;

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

static void keep_hit(void *context, uint32_t record, double distance)
{
    nearest_hits *find = context;
    epi_hit hit = {decor_id(find->world, slot_in(find->world, record)), (float)distance};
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

epi_status epi_find_decor(const epi_world *world, const epi_query *query, epi_hit *hits, size_t capacity, size_t *count)
{
    if (!world || !count || (capacity > 0 && !hits) || !is_description(query))
        return EPI_BAD_ARGUMENT;
    epi_query ours;
    TRY(epi_read_query(world, query, 0, &ours));
    nearest_hits nearest = {world, hits, capacity, 0};
    epi_search_world(world, &ours, keep_hit, &nearest);
    sort_hits(hits, min_size(nearest.count, capacity));
    *count = nearest.count;
    return EPI_OK;
}
