// Keeps one point of each island in each cell of a grid, and orders them as an implicit k-d tree.
#include "mesh/fracture/cloud.h"

#include "mesh/triangle.h"

#define GRID 64 // cells along the longest side
#define BUCKET 8

typedef struct speck {
    float at[3];
    uint32_t island;
    int axis; // along which it divides the others, if it is the middle one of a node
} speck;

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

static void arrange(speck *specks, size_t count)
{
    if (count <= BUCKET)
        return;
    epi_bounds bounds = EPI_NO_BOUNDS;
    for (size_t i = 0; i < count; i++)
        bounds = epi_bounds_merge(bounds, (epi_bounds){vec_of_floats(specks[i].at), vec_of_floats(specks[i].at)});
    const vec size = vec_sub(bounds.max, bounds.min);
    const int axis = size.x == vec_most(size) ? 0 : size.y == vec_most(size) ? 1 : 2;
    split_at_middle(specks, (ptrdiff_t)count, axis);
    specks[count / 2].axis = axis;
    arrange(specks, count / 2);
    arrange(specks + count / 2 + 1, count - count / 2 - 1);
}

GArray *epi_cloud_of(const GArray *fragments)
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
    arrange((speck *)job.specks->data, job.specks->len);
    return job.specks;
}

// `best` has the square of its gap.
static void consider(const speck *one, epi_foothold *best)
{
    const vec apart = vec_sub(vec_of_floats(one->at), best->point);
    if (vec_dot(apart, apart) < best->gap) {
        best->gap = vec_dot(apart, apart);
        best->owner = one->island;
    }
}

static void descend(const speck *specks, size_t count, const double point[3], epi_foothold *best)
{
    if (count <= BUCKET) {
        for (size_t i = 0; i < count; i++)
            consider(&specks[i], best);
        return;
    }
    const speck *middle = &specks[count / 2], *const sides[2] = {specks, middle + 1};
    const size_t counts[2] = {count / 2, count - count / 2 - 1};
    const double beyond = point[middle->axis] - middle->at[middle->axis];
    descend(sides[beyond > 0], counts[beyond > 0], point, best);
    if (beyond * beyond < best->gap) {
        consider(middle, best);
        descend(sides[beyond <= 0], counts[beyond <= 0], point, best);
    }
}

void epi_find_in_cloud(epi_foothold *footholds, size_t count, void *cloud)
{
    const GArray *specks = cloud;
    for (epi_foothold *next = footholds; next < footholds + count; next++) {
        next->gap = INFINITY;
        descend((const speck *)specks->data, specks->len, VEC_ARRAY(next->point), next);
        next->gap = sqrt(next->gap);
    }
}
