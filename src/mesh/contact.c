// The contact point of two meshes, found by descending a tree of boxes (a BVH) over each.
#include "mesh/query.h"

#include "math/morton.h"
#include "math/triangle.h"
#include "mesh/triangle.h"

// Bounds the time for meshes whose triangles all overlap: the pairs of boxes that one descent may look at.
#define EFFORT 2000000

typedef struct box {
    vec min, max;
} box;

// Node i has the children 2i and 2i + 1, and the leaves start at `count`.
typedef struct tree {
    const epi_mesh *mesh;
    uint32_t count;
    box *boxes;
    uint32_t *triangles; // of the leaves
} tree;

typedef struct search {
    tree a, b;
    double distance;  // the least so far
    double tolerance; // points count as contacts up to this much further apart. Negative: none are collected
    box contacts;
    int effort;
} search;

static box merge(box a, box b)
{
    return (box){vec_min(a.min, b.min), vec_max(a.max, b.max)};
}

static double gap_between(const box *a, const box *b)
{
    return vec_length(vec_max(vec_max(vec_sub(a->min, b->max), vec_sub(b->min, a->max)), (vec){0}));
}

static double diagonal(const epi_mesh *mesh)
{
    return vec_distance(vec_of_floats(mesh->min), vec_of_floats(mesh->max));
}

// Sorting by this keeps neighbours together.
static uint64_t place_in(const epi_mesh *mesh, vec point)
{
    const double last = MORTON_SIDE - 1;
    vec fraction = vec_scale(vec_sub(point, vec_of_floats(mesh->min)), 1 / fmax(diagonal(mesh), 1e-30));
    return morton_code((uint32_t)(last * clamp(fraction.x, 0, 1)), (uint32_t)(last * clamp(fraction.y, 0, 1)),
                       (uint32_t)(last * clamp(fraction.z, 0, 1)));
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static tree build_tree(const epi_mesh *mesh)
{
    uint32_t count = mesh->index_count / 3;
    tree result = {mesh, count, g_new0(box, 2 * (size_t)count), g_new0(uint32_t, count)};
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (uint32_t t = 0; t < count; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        keys[t] = place_in(mesh, epi_triangle_center(&triangle)) << 32 | t;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < count; i++) {
        result.triangles[i] = (uint32_t)keys[i];
        epi_triangle triangle = epi_mesh_triangle(mesh, result.triangles[i]);
        const vec *c = triangle.corners;
        result.boxes[count + i] = (box){vec_min(c[0], vec_min(c[1], c[2])), vec_max(c[0], vec_max(c[1], c[2]))};
    }
    for (size_t i = count; i-- > 1;)
        result.boxes[i] = merge(result.boxes[2 * i], result.boxes[2 * i + 1]);
    return result;
}

static void consider(search *state, vec on_one, vec on_other)
{
    double distance = vec_distance(on_one, on_other);
    vec middle = vec_mix(on_one, on_other, 0.5);
    if (state->tolerance < 0 && distance < state->distance) {
        state->distance = distance;
        state->contacts = (box){middle, middle};
    } else if (distance <= state->distance + state->tolerance) {
        state->contacts = merge(state->contacts, (box){middle, middle});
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

static void descend(search *state, size_t a, size_t b)
{
    const box *box_a = &state->a.boxes[a], *box_b = &state->b.boxes[b];
    double gap = gap_between(box_a, box_b);
    bool too_far = state->tolerance < 0 ? gap >= state->distance : gap > state->distance + state->tolerance;
    if (too_far || state->effort-- < 0)
        return;

    bool leaf_a = a >= state->a.count, leaf_b = b >= state->b.count;
    if (leaf_a && leaf_b) {
        epi_triangle one = epi_mesh_triangle(state->a.mesh, state->a.triangles[a - state->a.count]);
        epi_triangle other = epi_mesh_triangle(state->b.mesh, state->b.triangles[b - state->b.count]);
        consider_triangles(state, &one, &other);
        consider_triangles(state, &other, &one);
    } else if (leaf_b || (!leaf_a && vec_distance(box_a->min, box_a->max) > vec_distance(box_b->min, box_b->max))) {
        size_t nearer = gap_between(&state->a.boxes[2 * a + 1], box_b) < gap_between(&state->a.boxes[2 * a], box_b);
        descend(state, 2 * a + nearer, b);
        descend(state, 2 * a + 1 - nearer, b);
    } else {
        size_t nearer = gap_between(&state->b.boxes[2 * b + 1], box_a) < gap_between(&state->b.boxes[2 * b], box_a);
        descend(state, a, 2 * b + nearer);
        descend(state, a, 2 * b + 1 - nearer);
    }
}

float epi_mesh_contact_point(const epi_mesh *a, const epi_mesh *b, float point[3])
{
    if (a->index_count < 3 || b->index_count < 3)
        return INFINITY;
    search state = {.a = build_tree(a), .b = build_tree(b), .distance = INFINITY, .tolerance = -1, .effort = EFFORT};
    descend(&state, 1, 1);
    state.tolerance = 1e-4 * fmin(diagonal(a), diagonal(b));
    state.effort = EFFORT;
    descend(&state, 1, 1);
    vec_store_canonical(vec_mix(state.contacts.min, state.contacts.max, 0.5), point);

    g_free(state.a.boxes);
    g_free(state.a.triangles);
    g_free(state.b.boxes);
    g_free(state.b.triangles);
    return (float)state.distance;
}
