// How near two meshes come, found by descending the BVH of each.
#include "mesh/query.h"

#include "math/triangle.h"
#include "mesh/triangle.h"

// Bounds the time for meshes whose triangles all overlap: the pairs of boxes that one descent may look at.
#define EFFORT 2000000

typedef struct search {
    epi_bvh a, b;
    double distance;  // the least so far
    double tolerance; // points count as contacts up to this much further apart. Negative: none are collected
    epi_bounds contacts;
    int effort;
    bool any_will_do; // stop at the first pair that is nearer than `distance` was
} search;

static void consider(search *state, vec on_one, vec on_other)
{
    double distance = vec_distance(on_one, on_other);
    vec middle = vec_mix(on_one, on_other, 0.5);
    if (state->tolerance < 0 && distance < state->distance) {
        state->distance = distance;
        state->contacts = (epi_bounds){middle, middle};
        state->effort = state->any_will_do ? -1 : state->effort;
    } else if (distance <= state->distance + state->tolerance) {
        state->contacts = epi_bounds_merge(state->contacts, (epi_bounds){middle, middle});
    }
}

static void consider_edges(search *state, vec from, vec to, vec other_from, vec other_to)
{
    vec along = vec_sub(to, from), other = vec_sub(other_to, other_from), normal = vec_cross(along, other);
    double square = vec_dot(normal, normal);
    if (square == 0)
        return;
    double fraction = vec_dot(vec_cross(vec_sub(other_from, from), other), normal) / square;
    vec point = vec_step(from, along, CLAMP(fraction, 0, 1));
    unsigned ends;
    consider(state, point,
             vec_add(point, closest_on_segment(vec_sub(other_from, point), vec_sub(other_to, point), &ends)));
}

// Two triangles are closest at a corner, between two edges, or where an edge pierces the other.
static void consider_triangles(search *state, const epi_triangle *one, const epi_triangle *other)
{
    for (int i = 0; i < 3; i++) {
        vec from = one->corners[i], to = one->corners[(i + 1) % 3];
        unsigned corners;
        vec offset = closest_on_triangle(vec_sub(other->corners[0], from), vec_sub(other->corners[1], from),
                                         vec_sub(other->corners[2], from), &corners);
        consider(state, from, vec_add(from, offset));
        double fraction = epi_triangle_raycast(other, from, vec_sub(to, from));
        if (fraction <= 1)
            consider(state, vec_mix(from, to, fraction), vec_mix(from, to, fraction));
        for (int k = 0; k < 3; k++)
            consider_edges(state, from, to, other->corners[k], other->corners[(k + 1) % 3]);
    }
}

// Whether one lies wholly to a side of the other's plane, by more than `gap`. It is far cheaper than their distance.
static bool is_clear_of(const epi_triangle *one, const epi_triangle *other, double gap)
{
    const vec normal = epi_triangle_cross(other);
    double heights[3];
    for (int i = 0; i < 3; i++)
        heights[i] = vec_dot(vec_sub(one->corners[i], other->corners[0]), normal);
    const double margin = gap * vec_length(normal);
    return vec_most(vec_of(heights)) < -margin || vec_most(vec_scale(vec_of(heights), -1)) < -margin;
}

static void descend(search *state, size_t a, size_t b)
{
    const epi_bounds *box_a = &state->a.boxes[a], *box_b = &state->b.boxes[b];
    double gap = epi_bounds_gap(box_a, box_b);
    bool too_far = state->tolerance < 0 ? gap >= state->distance : gap > state->distance + state->tolerance;
    if (too_far || state->effort-- < 0)
        return;

    bool leaf_a = a >= state->a.count, leaf_b = b >= state->b.count;
    if (leaf_a && leaf_b) {
        epi_triangle one = epi_mesh_triangle(state->a.mesh, state->a.triangles[a - state->a.count]);
        epi_triangle other = epi_mesh_triangle(state->b.mesh, state->b.triangles[b - state->b.count]);
        const double within = state->distance + fmax(state->tolerance, 0);
        if (is_clear_of(&one, &other, within) || is_clear_of(&other, &one, within))
            return;
        consider_triangles(state, &one, &other);
        if (state->effort >= 0)
            consider_triangles(state, &other, &one);
    } else if (leaf_b || (!leaf_a && vec_distance(box_a->min, box_a->max) > vec_distance(box_b->min, box_b->max))) {
        size_t nearer =
            epi_bounds_gap(&state->a.boxes[2 * a + 1], box_b) < epi_bounds_gap(&state->a.boxes[2 * a], box_b);
        descend(state, 2 * a + nearer, b);
        descend(state, 2 * a + 1 - nearer, b);
    } else {
        size_t nearer =
            epi_bounds_gap(&state->b.boxes[2 * b + 1], box_a) < epi_bounds_gap(&state->b.boxes[2 * b], box_a);
        descend(state, a, 2 * b + nearer);
        descend(state, a, 2 * b + 1 - nearer);
    }
}

float epi_mesh_contact_point(const epi_mesh *a, const epi_mesh *b, float point[3])
{
    if (a->index_count < 3 || b->index_count < 3)
        return INFINITY;
    g_auto(epi_bvh) of_a = epi_bvh_of(a), of_b = epi_bvh_of(b);
    search state = {of_a, of_b, .distance = INFINITY, .tolerance = -1, .effort = EFFORT};
    descend(&state, 1, 1);
    state.tolerance = 1e-4 * fmin(epi_mesh_diagonal(a), epi_mesh_diagonal(b));
    state.effort = EFFORT;
    descend(&state, 1, 1);
    vec_store_canonical(vec_mix(state.contacts.min, state.contacts.max, 0.5), point);
    return (float)state.distance;
}

bool epi_meshes_touch(const epi_bvh *a, const epi_bvh *b, double gap)
{
    search state = {*a, *b, .distance = gap, .tolerance = -1, .effort = EFFORT, .any_will_do = true};
    descend(&state, 1, 1);
    return state.distance < gap;
}
