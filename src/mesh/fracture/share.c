// Chooses the points that each loose part is judged by, and its owner from theirs.
#include "mesh/fracture/share.h"

#include "mesh/bvh.h"
#include "mesh/parts.h"
#include "mesh/triangle.h"

#define SMALL_PART 0.15 // of the whole mesh's size
#define STEM 0.5        // likewise
#define MOST_FOOTHOLDS 96

typedef struct part {
    uint32_t first, count; // of its footholds
    bool is_bulky;
    double size;
} part;

static part add_footholds(GArray *footholds, const epi_mesh *mesh, const uint32_t *triangles, uint32_t count)
{
    const vec apex = vec_of_floats(epi_mesh_corner(mesh, triangles[0], 0)->position);
    epi_bounds bounds = EPI_NO_BOUNDS;
    vec facing = {0};
    double volume = 0, area = 0;
    for (uint32_t t = 0; t < count; t++) {
        const epi_triangle triangle = epi_mesh_triangle(mesh, triangles[t]);
        const vec cross = epi_triangle_cross(&triangle);
        for (int i = 0; i < 3; i++)
            bounds = epi_bounds_merge(bounds, (epi_bounds){triangle.corners[i], triangle.corners[i]});
        volume += vec_dot(cross, vec_sub(triangle.corners[0], apex)) / 6;
        area += vec_length(cross) / 2;
        facing = vec_step(facing, cross, 0.5);
    }
    const double size = vec_distance(bounds.min, bounds.max);
    part made = {footholds->len, 1, fabs(volume) > 0.015 * area * size && vec_length(facing) < area / 2, size};
    if (size < SMALL_PART * epi_mesh_diagonal(mesh)) {
        g_array_append_vals(footholds, &(epi_foothold){.point = vec_mix(bounds.min, bounds.max, 0.5)}, 1);
        return made;
    }
    made.count = (uint32_t)MIN(3 * (size_t)count, MOST_FOOTHOLDS);
    for (size_t i = 0; i < made.count; i++) {
        const epi_vertex *corner = epi_mesh_corner(mesh, triangles[i * count / made.count], i % 3);
        g_array_append_vals(footholds, &(epi_foothold){.point = vec_of_floats(corner->position)}, 1);
    }
    return made;
}

// `votes` is all zero, before and after.
static uint32_t choose_owner(const epi_foothold *footholds, const part *loose, uint32_t *votes)
{
    const epi_foothold *first = footholds + loose->first, *best = first;
    for (const epi_foothold *next = first; next < first + loose->count; next++) {
        votes[next->owner]++;
        if (loose->is_bulky ? votes[next->owner] > votes[best->owner] : next->gap < best->gap)
            best = next;
    }
    for (uint32_t i = 0; i < loose->count; i++)
        votes[first[i].owner] = 0;
    return best->owner;
}

// A whole plant has a stem of its own: the large part that is nearest to a holder. What is nearer to that than to any
// holder goes with it, so a tree on a rock stays in one piece.
static void follow_stem(const epi_mesh *mesh, const uint32_t *labels, const part *parts, uint32_t count,
                        epi_foothold *footholds, uint32_t *votes)
{
    const epi_foothold *foot = NULL;
    uint32_t stem = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; parts[i].size > STEM * epi_mesh_diagonal(mesh) && k < parts[i].count; k++) {
            if (!foot || footholds[parts[i].first + k].gap < foot->gap) {
                foot = &footholds[parts[i].first + k];
                stem = i;
            }
        }
    }
    if (!foot)
        return;
    g_autofree uint32_t *is_stem = g_new(uint32_t, mesh->index_count / 3);
    for (uint32_t t = 0; t < mesh->index_count / 3; t++)
        is_stem[t] = labels[t] == stem;
    g_autoptr(GPtrArray) sorted = epi_mesh_split(mesh, is_stem, 2);
    g_auto(epi_bvh) tree = epi_bvh_of(sorted->pdata[1]);
    const uint32_t owner = choose_owner(footholds, &parts[stem], votes);
    for (epi_foothold *next = footholds; next < footholds + parts[count - 1].first + parts[count - 1].count; next++) {
        const double gap = epi_bvh_distance(&tree, next->point, next->gap);
        if (gap < next->gap)
            *next = (epi_foothold){next->point, owner, gap};
    }
}

uint32_t *epi_mesh_share(const epi_mesh *mesh, uint32_t owner_count, epi_find_owners *find, void *context)
{
    uint32_t count, *labels = epi_mesh_label_shells(mesh, &count);
    g_autofree uint32_t *starts = NULL, *votes = g_new0(uint32_t, owner_count);
    g_autofree uint32_t *order = epi_sort_by_label(labels, mesh->index_count / 3, count, &starts);
    g_autofree part *parts = g_new(part, count + 1);
    g_autoptr(GArray) footholds = g_array_sized_new(FALSE, FALSE, sizeof(epi_foothold), count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = add_footholds(footholds, mesh, order + starts[i], starts[i + 1] - starts[i]);
    find((epi_foothold *)footholds->data, footholds->len, context);
    follow_stem(mesh, labels, parts, count, (epi_foothold *)footholds->data, votes);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t owner = choose_owner((const epi_foothold *)footholds->data, &parts[i], votes);
        for (uint32_t k = starts[i]; k < starts[i + 1]; k++)
            labels[order[k]] = owner;
    }
    return labels;
}
