// Where two meshes meet, found by descending a tree of boxes over each.
#include "mesh/query.h"

#include "mesh/triangle.h"

// Bounds the time for meshes whose triangles all overlap: the pairs of boxes that one descent may look at.
#define EFFORT 2000000

typedef struct box {
    d3 min, max;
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
    return (box){d3_min(a.min, b.min), d3_max(a.max, b.max)};
}

static double gap_between(const box *a, const box *b)
{
    return d3_length(d3_max(d3_max(d3_sub(a->min, b->max), d3_sub(b->min, a->max)), (d3){0}));
}

static double diagonal(const epi_mesh *mesh)
{
    return d3_distance(d3_load(mesh->min), d3_load(mesh->max));
}

// The place of a point along a curve that fills the mesh's bounds, so that sorting keeps neighbours together.
static uint64_t morton_code(const epi_mesh *mesh, d3 point)
{
    d3 share = d3_scale(d3_sub(point, d3_load(mesh->min)), 1 / fmax(diagonal(mesh), 1e-30));
    double shares[3] = {share.x, share.y, share.z};
    uint64_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cell = (uint64_t)(1023 * CLAMP(shares[axis], 0, 1));
        for (int bit = 0; bit < 10; bit++)
            code |= (cell >> bit & 1) << (3 * bit + axis);
    }
    return code;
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
        keys[t] = morton_code(mesh, epi_triangle_center(&triangle)) << 32 | t;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < count; i++) {
        result.triangles[i] = (uint32_t)keys[i];
        epi_triangle triangle = epi_mesh_triangle(mesh, result.triangles[i]);
        const d3 *c = triangle.corners;
        result.boxes[count + i] = (box){d3_min(c[0], d3_min(c[1], c[2])), d3_max(c[0], d3_max(c[1], c[2]))};
    }
    for (size_t i = count; i-- > 1;)
        result.boxes[i] = merge(result.boxes[2 * i], result.boxes[2 * i + 1]);
    return result;
}

static void consider(search *state, d3 on_one, d3 on_other)
{
    double distance = d3_distance(on_one, on_other);
    d3 middle = d3_mix(on_one, on_other, 0.5);
    if (state->tolerance < 0 && distance < state->distance) {
        state->distance = distance;
        state->contacts = (box){middle, middle};
    } else if (distance <= state->distance + state->tolerance) {
        state->contacts = merge(state->contacts, (box){middle, middle});
    }
}

static void consider_edges(search *state, d3 from, d3 to, d3 other_from, d3 other_to)
{
    d3 along = d3_sub(to, from), other = d3_sub(other_to, other_from), normal = d3_cross(along, other);
    double square = d3_dot(normal, normal);
    if (square == 0)
        return;
    double share = d3_dot(d3_cross(d3_sub(other_from, from), other), normal) / square;
    d3 point = d3_step(from, along, CLAMP(share, 0, 1));
    consider(state, point, epi_segment_closest_point(other_from, other_to, point));
}

// Two triangles are closest at a corner, between two edges, or where an edge pierces the other.
static void consider_triangles(search *state, const epi_triangle *one, const epi_triangle *other)
{
    for (int i = 0; i < 3; i++) {
        d3 from = one->corners[i], to = one->corners[(i + 1) % 3];
        consider(state, from, epi_triangle_closest_point(other, from));
        double share = epi_triangle_raycast(other, from, d3_sub(to, from));
        if (share <= 1)
            consider(state, d3_mix(from, to, share), d3_mix(from, to, share));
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
    } else if (leaf_b || (!leaf_a && d3_distance(box_a->min, box_a->max) > d3_distance(box_b->min, box_b->max))) {
        size_t nearer = gap_between(&state->a.boxes[2 * a + 1], box_b) < gap_between(&state->a.boxes[2 * a], box_b);
        descend(state, 2 * a + nearer, b);
        descend(state, 2 * a + 1 - nearer, b);
    } else {
        size_t nearer = gap_between(&state->b.boxes[2 * b + 1], box_a) < gap_between(&state->b.boxes[2 * b], box_a);
        descend(state, a, 2 * b + nearer);
        descend(state, a, 2 * b + 1 - nearer);
    }
}

float epi_mesh_meeting_point(const epi_mesh *a, const epi_mesh *b, float point[3])
{
    if (a->index_count < 3 || b->index_count < 3)
        return INFINITY;
    search state = {.a = build_tree(a), .b = build_tree(b), .distance = INFINITY, .tolerance = -1, .effort = EFFORT};
    descend(&state, 1, 1);
    state.tolerance = 1e-4 * fmin(diagonal(a), diagonal(b));
    state.effort = EFFORT;
    descend(&state, 1, 1);
    d3_store(d3_mix(state.contacts.min, state.contacts.max, 0.5), point);

    g_free(state.a.boxes);
    g_free(state.a.triangles);
    g_free(state.b.boxes);
    g_free(state.b.triangles);
    return (float)state.distance;
}
