// Groups fragments by contact, and gives crumbs to their neighbours.
#include "mesh/fracture/islands.h"

#include "mesh/mass.h"
#include "mesh/query.h"
#include "mesh/sets.h"

#define CONTACT_GAP 0.003 // of the size of all the fragments together: modellers leave hairline gaps
#define WIDEST_CONTACT 0.03
#define CRUMB_POINTS 12
// Fragments are compared each with each, so a cell with more than this is left as one island.
#define MOST_IN_A_CELL 4096

static void clear_fragment(gpointer data)
{
    epi_fragment *fragment = data;
    epi_mesh_free(fragment->mesh);
    epi_bvh_clear(&fragment->tree);
}

GArray *epi_new_fragments(void)
{
    GArray *fragments = g_array_new(FALSE, FALSE, sizeof(epi_fragment));
    g_array_set_clear_func(fragments, clear_fragment);
    return fragments;
}

static const epi_bvh *tree_of(epi_fragment *fragment)
{
    if (!fragment->tree.mesh)
        fragment->tree = epi_bvh_of(fragment->mesh);
    return &fragment->tree;
}

// --- The nearest island ---

epi_holders epi_all_holders(GArray *fragments)
{
    epi_fragment *all = (epi_fragment *)fragments->data;
    return (epi_holders){all, all + fragments->len};
}

epi_holders epi_holders_in(GArray *fragments, uint32_t cell)
{
    epi_holders holders = epi_all_holders(fragments);
    while (holders.first < holders.end && holders.first->cell != cell)
        holders.first++;
    while (holders.first < holders.end && holders.end[-1].cell != cell)
        holders.end--;
    return holders;
}

static void try_holder(epi_fragment *holder, epi_foothold *foothold)
{
    const double gap = epi_bvh_distance(tree_of(holder), foothold->point, foothold->gap);
    if (gap < foothold->gap)
        *foothold = (epi_foothold){foothold->point, holder->island, gap};
}

static void find_holders(epi_foothold *footholds, size_t count, const epi_holders *among)
{
    const size_t holder_count = (size_t)(among->end - among->first);
    g_autofree epi_bounds *boxes = g_new0(epi_bounds, holder_count + 1);
    g_autofree double *squares = g_new0(double, holder_count + 1);
    for (size_t k = 0; k < holder_count; k++)
        boxes[k] = among->first[k].island == EPI_NO_ISLAND ? EPI_NO_BOUNDS : epi_bounds_of(among->first[k].mesh);
    for (epi_foothold *foothold = footholds; foothold < footholds + count; foothold++) {
        // The nearest box goes first, since its gap rules out most of the others.
        size_t nearest = 0;
        for (size_t k = 0; k < holder_count; k++) {
            squares[k] = epi_bounds_square_gap(&boxes[k], foothold->point);
            nearest = squares[k] < squares[nearest] ? k : nearest;
        }
        *foothold = (epi_foothold){foothold->point, among->first[nearest].island, INFINITY};
        try_holder(&among->first[nearest], foothold);
        for (size_t k = 0; k < holder_count; k++)
            if (k != nearest && squares[k] < foothold->gap * foothold->gap)
                try_holder(&among->first[k], foothold);
    }
}

epi_foothold epi_nearest_holder(const epi_mesh *mesh, epi_holders holders)
{
    if (holders.first + 1 == holders.end)
        return (epi_foothold){.owner = holders.first->island};
    epi_foothold points[CRUMB_POINTS], *best = points;
    const size_t last = mesh->vertex_count - 1;
    for (size_t i = 0; i < CRUMB_POINTS; i++)
        points[i].point = vec_of_floats(mesh->vertices[i * last / (CRUMB_POINTS - 1)].position);
    find_holders(points, CRUMB_POINTS, &holders);
    for (size_t i = 0; i < CRUMB_POINTS; i++)
        best = points[i].gap < best->gap ? &points[i] : best;
    return *best;
}

// --- Islands ---

// What the fragments in contact with their leader add up to.
typedef struct cluster {
    uint32_t leader, cell;
    epi_bounds bounds;
    double volume;
    bool is_cut, is_hard;
} cluster;

static uint32_t *join_touching(epi_fragment *all, uint32_t count)
{
    epi_bounds whole = EPI_NO_BOUNDS;
    for (uint32_t i = 0; i < count; i++)
        whole = epi_bounds_merge(whole, epi_bounds_of(all[i].mesh));
    const double gap = fmin(CONTACT_GAP * vec_distance(whole.min, whole.max), WIDEST_CONTACT);
    uint32_t *leaders = epi_sets_new(count);
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = all[i].cell == all[first].cell ? first : i;
        if (first + MOST_IN_A_CELL < count && all[first + MOST_IN_A_CELL].cell == all[i].cell) {
            leaders[i] = first;
            continue;
        }
        const epi_bounds own = epi_bounds_of(all[i].mesh);
        for (uint32_t k = first; k < i; k++) {
            const epi_bounds other = epi_bounds_of(all[k].mesh);
            if (epi_bounds_gap(&own, &other) < gap && epi_sets_leader(leaders, i) != epi_sets_leader(leaders, k) &&
                epi_meshes_touch(tree_of(&all[i]), tree_of(&all[k]), gap))
                epi_sets_join(leaders, i, k);
        }
    }
    return leaders;
}

static int largest_first(const void *left, const void *right)
{
    const cluster *a = left, *b = right;
    if (a->is_hard != b->is_hard)
        return b->is_hard - a->is_hard;
    return (a->volume < b->volume) - (a->volume > b->volume);
}

static GArray *list_clusters(const epi_fragment *all, uint32_t count, uint32_t *leaders)
{
    GArray *clusters = g_array_new(FALSE, FALSE, sizeof(cluster));
    g_autofree uint32_t *places = g_new0(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (epi_sets_leader(leaders, i) == i) {
            places[i] = clusters->len;
            g_array_append_vals(clusters, &(cluster){i, all[i].cell, EPI_NO_BOUNDS, 0, false, false}, 1);
        }
        cluster *sum = &g_array_index(clusters, cluster, places[epi_sets_leader(leaders, i)]);
        sum->bounds = epi_bounds_merge(sum->bounds, epi_bounds_of(all[i].mesh));
        // The last term orders what is flat.
        sum->volume += epi_mesh_volume(all[i].mesh) + 1e-6 * pow(epi_mesh_diagonal(all[i].mesh), 3);
        sum->is_cut |= all[i].is_cut;
        sum->is_hard |= !all[i].is_soft;
    }
    g_array_sort(clusters, largest_first);
    return clusters;
}

static void place_crumbs(GArray *fragments, const GArray *clusters, uint32_t *leaders)
{
    epi_fragment *all = (epi_fragment *)fragments->data;
    g_autofree epi_foothold *homes = g_new0(epi_foothold, fragments->len + 1); // by leader
    g_autofree bool *is_cut = g_new0(bool, fragments->len + 1);
    for (guint i = 0; i < clusters->len; i++) {
        const cluster *next = &g_array_index(clusters, cluster, i);
        homes[next->leader].gap = INFINITY;
        is_cut[next->leader] = next->is_cut;
    }
    for (uint32_t i = 0; i < fragments->len; i++) {
        const uint32_t leader = epi_sets_leader(leaders, i);
        if (all[i].island != EPI_NO_ISLAND)
            continue;
        // One that was cut may go back across the cut.
        const epi_foothold found = epi_nearest_holder(
            all[i].mesh, is_cut[leader] ? epi_all_holders(fragments) : epi_holders_in(fragments, all[i].cell));
        homes[leader] = found.gap <= homes[leader].gap ? found : homes[leader];
    }
    for (uint32_t i = 0; i < fragments->len; i++)
        if (all[i].island == EPI_NO_ISLAND)
            all[i].island = homes[epi_sets_leader(leaders, i)].owner;
}

uint32_t epi_find_islands(GArray *fragments, double crumb, uint32_t most_others)
{
    epi_fragment *all = (epi_fragment *)fragments->data;
    if (fragments->len == 0)
        return 0;
    g_autofree uint32_t *leaders = join_touching(all, fragments->len);
    g_autoptr(GArray) clusters = list_clusters(all, fragments->len, leaders);
    g_autofree uint32_t *firsts = g_new0(uint32_t, all[fragments->len - 1].cell + 1); // of each cell, until it is taken
    uint32_t count = 0;
    for (uint32_t i = 0; i < fragments->len; i++) {
        all[i].island = EPI_NO_ISLAND;
        if (i == 0 || all[i].cell != all[i - 1].cell)
            firsts[all[i].cell] = count++;
    }
    const uint32_t most = count + most_others;
    for (guint i = 0; i < clusters->len; i++) {
        const cluster *next = &g_array_index(clusters, cluster, i);
        if (firsts[next->cell] != EPI_NO_ISLAND) {
            all[next->leader].island = firsts[next->cell];
            firsts[next->cell] = EPI_NO_ISLAND;
        } else if (next->is_cut && next->is_hard && count < most &&
                   vec_distance(next->bounds.min, next->bounds.max) >= crumb) {
            all[next->leader].island = count++;
        }
    }
    for (uint32_t i = 0; i < fragments->len; i++)
        all[i].island = all[epi_sets_leader(leaders, i)].island;
    place_crumbs(fragments, clusters, leaders);
    return count;
}
