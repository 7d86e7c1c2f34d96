// Keeps one point of each island in each cell of a grid, and orders them as a k-d tree with a box for each node.
#include "mesh/fracture/cloud.h"

#include "mesh/triangle.h"

#define GRID 64 // cells along the longest side
#define BUCKET 24

typedef struct speck {
    float at[3];
    uint32_t island;
} speck;

// Node i has the children 2i and 2i + 1, each with half of its specks, and the root is 1.
struct epi_cloud {
    GArray *specks;
    epi_bounds *boxes;
};

// --- Strewing ---

typedef struct strewing {
    GArray *specks;
    vec origin;
    double spacing;
    uint16_t *marks; // for each cell, which island last had a point there
    uint16_t mark;
    uint32_t island;
} strewing;

static void add_point(strewing *job, vec point)
{
    const vec cell = vec_scale(vec_sub(point, job->origin), 1 / job->spacing);
    uint16_t *mark =
        &job->marks[((size_t)clamp(cell.x, 0, GRID - 1) * GRID + (size_t)clamp(cell.y, 0, GRID - 1)) * GRID +
                    (size_t)clamp(cell.z, 0, GRID - 1)];
    if (*mark == job->mark)
        return;
    *mark = job->mark;
    speck next = {.island = job->island};
    vec_store_floats(point, next.at);
    g_array_append_val(job->specks, next);
}

// In rows that are parallel to its shortest edge, since a limb's triangles are long and thin.
static void strew(strewing *job, const epi_triangle *triangle)
{
    const vec *c = triangle->corners;
    const double lengths[3] = {vec_distance(c[1], c[2]), vec_distance(c[2], c[0]), vec_distance(c[0], c[1])};
    const int tip = lengths[0] <= MIN(lengths[1], lengths[2]) ? 0 : lengths[1] <= lengths[2] ? 1 : 2;
    const int rows = 1 + (int)(vec_most(vec_of(lengths)) / job->spacing);
    for (int row = 0; row < rows; row++) {
        const double down = (row + 0.5) / rows;
        const vec left = vec_mix(c[tip], c[(tip + 1) % 3], down), right = vec_mix(c[tip], c[(tip + 2) % 3], down);
        const int count = 1 + (int)(down * lengths[tip] / job->spacing);
        for (int i = 0; i < count; i++)
            add_point(job, vec_mix(left, right, (i + 0.5) / count));
    }
}

// --- The tree ---

// Hoare's selection: afterwards none before the middle is further along the axis, and none after it less far.
static void split_at_middle(speck *specks, ptrdiff_t count, int axis)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        const float pivot = specks[count / 2].at[axis];
        ptrdiff_t i = low, k = high;
        while (i <= k) {
            while (specks[i].at[axis] < pivot)
                i++;
            while (specks[k].at[axis] > pivot)
                k--;
            if (i <= k) {
                const speck held = specks[i];
                specks[i++] = specks[k];
                specks[k--] = held;
            }
        }
        low = k < count / 2 ? i : low;
        high = i > count / 2 ? k : high;
    }
}

static void arrange(epi_bounds *boxes, size_t node, speck *specks, size_t count)
{
    epi_bounds bounds = EPI_NO_BOUNDS;
    for (size_t i = 0; i < count; i++)
        bounds = epi_bounds_merge(bounds, (epi_bounds){vec_of_floats(specks[i].at), vec_of_floats(specks[i].at)});
    boxes[node] = bounds;
    if (count <= BUCKET)
        return;
    const vec size = vec_sub(bounds.max, bounds.min);
    split_at_middle(specks, (ptrdiff_t)count, size.x == vec_most(size) ? 0 : size.y == vec_most(size) ? 1 : 2);
    arrange(boxes, 2 * node, specks, count / 2);
    arrange(boxes, 2 * node + 1, specks + count / 2, count - count / 2);
}

epi_cloud *epi_cloud_of(const GArray *fragments)
{
    const epi_fragment *all = (const epi_fragment *)fragments->data;
    epi_bounds whole = EPI_NO_BOUNDS;
    for (guint i = 0; i < fragments->len; i++)
        whole = epi_bounds_merge(whole, epi_bounds_of(all[i].mesh));
    g_autofree uint16_t *marks = g_new0(uint16_t, (size_t)GRID * GRID * GRID);
    strewing job = {g_array_new(FALSE, FALSE, sizeof(speck)), whole.min,
                    fmax(vec_most(vec_sub(whole.max, whole.min)) / GRID, 1e-30), .marks = marks};
    for (guint i = 0; i < fragments->len; i++) {
        job.mark = (uint16_t)(1 + all[i].island % UINT16_MAX);
        job.island = all[i].island;
        for (size_t t = 0; t < all[i].mesh->index_count / 3; t++) {
            const epi_triangle triangle = epi_mesh_triangle(all[i].mesh, t);
            strew(&job, &triangle);
        }
    }
    epi_cloud *cloud = g_new(epi_cloud, 1);
    *cloud = (epi_cloud){job.specks, g_new(epi_bounds, (size_t)2 << g_bit_storage(job.specks->len / BUCKET))};
    arrange(cloud->boxes, 1, (speck *)job.specks->data, job.specks->len);
    return cloud;
}

void epi_cloud_free(epi_cloud *cloud)
{
    g_array_unref(cloud->specks);
    g_free(cloud->boxes);
    g_free(cloud);
}

// `best` has the square of its gap.
static void descend(const epi_bounds *boxes, size_t node, const speck *specks, size_t count, epi_foothold *best)
{
    if (count <= BUCKET) {
        for (size_t i = 0; i < count; i++) {
            const vec apart = vec_sub(vec_of_floats(specks[i].at), best->point);
            best->owner = vec_dot(apart, apart) < best->gap ? specks[i].island : best->owner;
            best->gap = MIN(best->gap, vec_dot(apart, apart));
        }
        return;
    }
    const double gaps[2] = {epi_bounds_square_gap(&boxes[2 * node], best->point),
                            epi_bounds_square_gap(&boxes[2 * node + 1], best->point)};
    for (size_t turn = 0; turn < 2; turn++) {
        const size_t side = turn ^ (gaps[1] < gaps[0]);
        if (gaps[side] < best->gap)
            descend(boxes, 2 * node + side, specks + side * (count / 2), (count + side) / 2, best);
    }
}

void epi_find_in_cloud(epi_foothold *footholds, size_t count, void *cloud)
{
    const epi_cloud *tree = cloud;
    for (epi_foothold *next = footholds; next < footholds + count; next++) {
        next->gap = INFINITY;
        descend(tree->boxes, 1, (const speck *)tree->specks->data, tree->specks->len, next);
        next->gap = sqrt(next->gap);
    }
}
