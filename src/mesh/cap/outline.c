// Joining the edges that a cut leaves into closed loops.
#include "mesh/cap/outline.h"

#include <meshoptimizer.h>

#define NONE UINT32_MAX
// Joining open chains compares each with each, so past this many only the longest are joined.
#define MAX_JOINED_CHAINS 2000

// A rim edge between numbered positions.
typedef struct arc {
    uint32_t from, to, edge;
    uint32_t next; // another arc from the same position
} arc;

typedef struct junction {
    uint32_t first; // an arc from here that is not yet walked
    uint32_t depth; // how many arcs of the walk came before it got here
    int surplus;    // arcs that leave, less those that arrive
} junction;

typedef struct chain {
    GArray *edges; // NULL once it is joined to another
    double length;
} chain;

typedef struct tracer {
    const epi_rim_edge *rim;
    arc *arcs;
    junction *junctions;
    uint32_t *path; // the arcs of the walk
    GPtrArray *loops;
    GArray *chains;
} tracer;

static uint64_t arc_key(const arc *a)
{
    return (uint64_t)MIN(a->from, a->to) << 32 | MAX(a->from, a->to);
}

static int compare_arcs(const void *left, const void *right)
{
    const arc *a = left, *b = right;
    if (arc_key(a) != arc_key(b))
        return arc_key(a) < arc_key(b) ? -1 : 1;
    return (a->edge > b->edge) - (a->edge < b->edge);
}

// Numbers the positions, and returns how many arcs are left once opposite ones have cancelled.
static uint32_t find_arcs(const epi_rim_edge *rim, uint32_t count, arc *arcs)
{
    size_t end_count = 2 * (size_t)count;
    g_autofree float *points = g_new(float, 3 * end_count);
    g_autofree uint32_t *numbers = g_new(uint32_t, end_count);
    for (size_t i = 0; i < end_count; i++)
        vec_store_canonical(vec_of_floats(rim[i / 2].ends[i % 2].position), &points[3 * i]);
    meshopt_generateVertexRemap(numbers, NULL, end_count, points, end_count, 3 * sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        arcs[i] = (arc){numbers[2 * i], numbers[2 * i + 1], i, NONE};
    qsort(arcs, count, sizeof *arcs, compare_arcs);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept > 0 && arcs[kept - 1].from == arcs[i].to && arcs[kept - 1].to == arcs[i].from)
            kept--;
        else if (arcs[i].from != arcs[i].to)
            arcs[kept++] = arcs[i];
    }
    return kept;
}

// Takes the end off the walk.
static GArray *take_path(tracer *trace, uint32_t first, uint32_t end)
{
    GArray *edges = g_array_sized_new(FALSE, FALSE, sizeof(epi_rim_edge), end - first);
    for (uint32_t i = first; i < end; i++) {
        const arc *step = &trace->arcs[trace->path[i]];
        g_array_append_vals(edges, &trace->rim[step->edge], 1);
        trace->junctions[step->from].depth = NONE;
    }
    return edges;
}

static vec end_point(const GArray *edges, int end)
{
    return vec_of_floats(g_array_index(edges, epi_rim_edge, end ? edges->len - 1 : 0).ends[end].position);
}

static double measure(const GArray *edges)
{
    double length = 0;
    for (uint32_t i = 0; i < edges->len; i++) {
        const epi_vertex *ends = g_array_index(edges, epi_rim_edge, i).ends;
        length += vec_distance(vec_of_floats(ends[0].position), vec_of_floats(ends[1].position));
    }
    return length;
}

// Follows arcs until none is left to follow. Whenever the walk meets itself, the loop is split off.
static void walk(tracer *trace, uint32_t position)
{
    uint32_t depth = 0;
    for (;;) {
        junction *here = &trace->junctions[position];
        if (here->depth != NONE) {
            uint32_t first = here->depth;
            g_ptr_array_add(trace->loops, take_path(trace, first, depth));
            depth = first;
        }
        if (here->first == NONE)
            break;
        const arc *step = &trace->arcs[here->first];
        here->depth = depth;
        trace->path[depth++] = here->first;
        here->first = step->next;
        position = step->to;
    }
    if (depth > 0) {
        chain open = {take_path(trace, 0, depth), 0};
        open.length = measure(open.edges);
        g_array_append_val(trace->chains, open);
    }
}

static void bridge(GArray *edges, vec to)
{
    if (vec_distance(end_point(edges, 1), to) == 0)
        return;
    epi_rim_edge edge = g_array_index(edges, epi_rim_edge, edges->len - 1);
    edge.ends[0] = edge.ends[1];
    vec_store_canonical(to, edge.ends[1].position);
    g_array_append_val(edges, edge);
}

// A chain is joined by its far end where its triangles were wound the wrong way.
static void join(chain *head, chain *tail, int end)
{
    bridge(head->edges, end_point(tail->edges, end));
    for (uint32_t i = 0; i < tail->edges->len; i++) {
        const epi_rim_edge *edge = &g_array_index(tail->edges, epi_rim_edge, end ? tail->edges->len - 1 - i : i);
        epi_rim_edge turned = {{edge->ends[end], edge->ends[1 - end]}, edge->material};
        g_array_append_val(head->edges, turned);
    }
    head->length += tail->length;
    g_array_unref(g_steal_pointer(&tail->edges));
}

// The widest gap that is a flaw in a solid rather than the edge of a sheet. Cut-out materials are mostly leaves.
static double widest_gap(const chain *open)
{
    return open->length * (g_array_index(open->edges, epi_rim_edge, 0).material->alpha_cutoff > 0 ? 0.1 : 0.3);
}

// Extends a chain by the nearest of the others until its own start is nearer. Returns whether it then closes.
static bool close_chain(chain *head, chain *others, uint32_t count)
{
    double bridged = 0;
    for (;;) {
        vec tip = end_point(head->edges, 1);
        double own_gap = vec_distance(tip, end_point(head->edges, 0)), gap = own_gap;
        chain *nearest = NULL;
        int nearest_end = 0;
        for (uint32_t i = 0; i < count; i++) {
            for (int end = 0; end < 2 && others[i].edges; end++) {
                double distance = vec_distance(tip, end_point(others[i].edges, end));
                if (distance < gap && distance <= widest_gap(&others[i]) / 2) {
                    gap = distance;
                    nearest = &others[i];
                    nearest_end = end;
                }
            }
        }
        bridged += gap;
        if (!nearest)
            return bridged <= widest_gap(head);
        join(head, nearest, nearest_end);
    }
}

static int longest_first(const void *left, const void *right)
{
    const chain *a = left, *b = right;
    return (a->length < b->length) - (a->length > b->length);
}

static void close_chains(GArray *open, GPtrArray *loops)
{
    g_array_sort(open, longest_first);
    uint32_t joined = MIN(open->len, MAX_JOINED_CHAINS);
    for (uint32_t i = 0; i < open->len; i++) {
        chain *head = &g_array_index(open, chain, i);
        if (!head->edges)
            continue;
        if (close_chain(head, head + 1, i < joined ? joined - i - 1 : 0) && head->edges->len >= 3) {
            bridge(head->edges, end_point(head->edges, 0));
            g_ptr_array_add(loops, head->edges);
        } else {
            g_array_unref(head->edges);
        }
    }
}

GPtrArray *epi_trace_outline(const epi_rim_edge *rim, uint32_t count)
{
    GPtrArray *loops = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (count < 3)
        return loops;
    g_autofree arc *arcs = g_new(arc, count);
    g_autofree junction *junctions = g_new0(junction, 2 * (size_t)count);
    g_autofree uint32_t *path = g_new0(uint32_t, count);
    g_autoptr(GArray) chains = g_array_new(FALSE, FALSE, sizeof(chain));
    tracer trace = {rim, arcs, junctions, path, loops, chains};

    uint32_t arc_count = find_arcs(rim, count, arcs);
    for (size_t i = 0; i < 2 * (size_t)count; i++)
        junctions[i] = (junction){NONE, NONE, 0};
    for (uint32_t i = 0; i < arc_count; i++) {
        arcs[i].next = junctions[arcs[i].from].first;
        junctions[arcs[i].from].first = i;
        junctions[arcs[i].from].surplus++;
        junctions[arcs[i].to].surplus--;
    }
    // Open chains are walked first, from their starts. What is left is all loops.
    for (uint32_t i = 0; i < arc_count; i++)
        for (; junctions[arcs[i].from].surplus > 0; junctions[arcs[i].from].surplus--)
            walk(&trace, arcs[i].from);
    for (uint32_t i = 0; i < arc_count; i++)
        walk(&trace, arcs[i].from);
    close_chains(chains, loops);
    return loops;
}
