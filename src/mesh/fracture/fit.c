// Divides the lump whose hull holds the most air, until little is left or there are enough hulls.
#include "mesh/fracture/fit.h"

#include "mesh/parts.h"

#include <float.h>
#include <string.h>

#define CORNERS 32
#define TRIAL_CORNERS 12
#define TRIAL_FACETS 64    // ways to divide a lump are compared on about this many of its triangles
#define AIR_TO_IGNORE 0.04 // of a lump's hull

// Triangles, each with its own corners.
typedef struct soup {
    float (*facets)[3][3];
    uint32_t *shells;
    uint8_t *repeats; // a bit for each corner that an earlier facet has too, which hulls can pass over
    uint32_t count;
} soup;

// Its lids close its cuts with fans that overlap and cancel: enough to measure its volume, and far cheaper than caps.
typedef struct lump {
    soup skin, lids;
    epi_hull *hull;
    double air;
} lump;

// A plane, or with `shell` set, that shell against the rest.
typedef struct division {
    vec normal;
    double offset;
    uint32_t shell;
} division;

#define BY_PLANE UINT32_MAX

static soup new_soup(size_t room)
{
    return (soup){g_malloc((room + 1) * sizeof(float[3][3])), g_new(uint32_t, room + 1), g_new(uint8_t, room + 1), 0};
}

static void free_soup(soup old)
{
    g_free(old.facets);
    g_free(old.shells);
    g_free(old.repeats);
}

static void clear_lump(lump *old)
{
    free_soup(old->skin);
    free_soup(old->lids);
    epi_hull_free(old->hull);
}

static void add_facet(soup *to, vec a, vec b, vec c, uint32_t shell)
{
    vec_store_floats(a, to->facets[to->count][0]);
    vec_store_floats(b, to->facets[to->count][1]);
    vec_store_floats(c, to->facets[to->count][2]);
    to->repeats[to->count] = 0;
    to->shells[to->count++] = shell;
}

// Unless it `has_company`, the facets that share its corners may not come with it.
static void copy_facet(soup *to, const soup *from, size_t index, bool has_company)
{
    memcpy(to->facets[to->count], from->facets[index], sizeof to->facets[0]);
    to->repeats[to->count] = has_company ? from->repeats[index] : 0;
    to->shells[to->count++] = from->shells[index];
}

// Twice its area long.
static vec normal_of(const float a[3], const float b[3], const float c[3])
{
    return vec_cross(vec_sub(vec_of_floats(b), vec_of_floats(a)), vec_sub(vec_of_floats(c), vec_of_floats(a)));
}

static vec facet_normal(const soup *from, size_t index)
{
    return normal_of(from->facets[index][0], from->facets[index][1], from->facets[index][2]);
}

static double soup_volume(const soup *from, vec apex)
{
    double sum = 0;
    for (uint32_t i = 0; i < from->count; i++)
        sum += vec_dot(facet_normal(from, i), vec_sub(vec_of_floats(from->facets[i][0]), apex));
    return sum / 6;
}

static double hull_volume(const epi_hull *hull)
{
    double sum = 0;
    for (size_t t = 0; hull && t < hull->triangle_count; t++) {
        const float *a = hull->points + 3 * hull->indices[3 * t];
        sum += vec_dot(
            normal_of(a, hull->points + 3 * hull->indices[3 * t + 1], hull->points + 3 * hull->indices[3 * t + 2]),
            vec_sub(vec_of_floats(a), vec_of_floats(hull->points)));
    }
    return sum / 6;
}

static epi_hull *hull_of(const soup *skin, uint32_t corners)
{
    g_autofree float *points = g_new(float, 9 * (size_t)skin->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < skin->count; i++)
        for (int k = 0; k < 3; k++)
            if (!(skin->repeats[i] >> k & 1))
                memcpy(points + 3 * count++, skin->facets[i][k], sizeof(float[3]));
    return epi_hull_new(points, count, sizeof(float[3]), corners);
}

// --- Dividing ---

// `lids` is NULL, or receives a fan from `apex` to each new edge.
static void split_facet(const soup *from, size_t index, const double heights[3], soup sides[2], soup *lids, vec apex)
{
    vec polygons[2][4], rim[2] = {apex, apex};
    int counts[2] = {0, 0};
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3, side = heights[i] > 0;
        const vec corner = vec_of_floats(from->facets[index][i]);
        polygons[side][counts[side]++] = corner;
        if (side != (heights[next] > 0))
            rim[side] = polygons[0][counts[0]++] = polygons[1][counts[1]++] =
                vec_mix(corner, vec_of_floats(from->facets[index][next]), heights[i] / (heights[i] - heights[next]));
    }
    for (int side = 0; side < 2; side++) {
        // One that only has an edge in the plane must not stretch the other side's hull.
        const bool is_flat = side == 0 && fmin(heights[0], fmin(heights[1], heights[2])) == 0;
        for (int i = 2; i < counts[side] && !is_flat; i++)
            add_facet(&sides[side], polygons[side][0], polygons[side][i - 1], polygons[side][i], from->shells[index]);
        if (lids)
            add_facet(&lids[side], apex, rim[1 - side], rim[side], from->shells[index]);
    }
}

static void split_soup(const soup *from, const division *by, soup sides[2], soup *lids, vec apex)
{
    for (uint32_t i = 0; i < from->count; i++) {
        if (by->shell != BY_PLANE) {
            copy_facet(&sides[from->shells[i] == by->shell], from, i, true);
            continue;
        }
        double heights[3];
        int above = 0, level = 0;
        for (int k = 0; k < 3; k++) {
            const vec corner = vec_of_floats(from->facets[i][k]);
            heights[k] = vec_dot(by->normal, corner) - by->offset;
            heights[k] = fabs(heights[k]) > 8 * FLT_EPSILON * vec_most(vec_abs(corner)) ? heights[k] : 0;
            above += heights[k] > 0;
            level += heights[k] == 0;
        }
        if (level == 3 && vec_dot(facet_normal(from, i), by->normal) < 0) { // it bounds what is in front
            copy_facet(&sides[1], from, i, false);
            for (int side = 0; lids && side < 2; side++) // which leaves a hole behind, and doubles a lid in front
                add_facet(&lids[side], vec_of_floats(from->facets[i][0]), vec_of_floats(from->facets[i][1 + side]),
                          vec_of_floats(from->facets[i][2 - side]), from->shells[i]);
        } else if (above % 3 == 0) {
            copy_facet(&sides[above == 3], from, i, level == 0);
        } else {
            split_facet(from, i, heights, sides, lids, apex);
        }
    }
}

static void weigh(lump *made, bool is_solid)
{
    made->hull = hull_of(&made->skin, CORNERS);
    if (!made->hull)
        return;
    const vec apex = vec_of_floats(made->hull->points);
    const double volume = hull_volume(made->hull);
    made->air = volume - (is_solid ? fabs(soup_volume(&made->skin, apex) + soup_volume(&made->lids, apex)) : 0);
    made->air = made->air > AIR_TO_IGNORE * volume ? made->air : 0;
}

static bool split_lump(const lump *whole, const division *by, bool is_solid, lump halves[2])
{
    const size_t room = whole->skin.count + 3 * (size_t)whole->lids.count;
    soup skins[2] = {new_soup(2 * (size_t)whole->skin.count), new_soup(2 * (size_t)whole->skin.count)};
    soup lids[2] = {new_soup(room), new_soup(room)};
    const vec corner = vec_of_floats(whole->hull->points);
    const vec apex = vec_step(corner, by->normal, by->offset - vec_dot(corner, by->normal));
    split_soup(&whole->skin, by, skins, is_solid ? lids : NULL, apex);
    split_soup(&whole->lids, by, lids, lids, apex);
    const bool divided = skins[0].count > 0 && skins[1].count > 0;
    for (int side = 0; side < 2; side++) {
        halves[side] = (lump){.skin = skins[side], .lids = lids[side]};
        if (divided)
            weigh(&halves[side], is_solid);
        else
            clear_lump(&halves[side]);
    }
    return divided;
}

// --- Choosing how ---

static division plane_through(vec point, vec normal)
{
    return (division){vec_unit(normal), vec_dot(vec_unit(normal), point), BY_PLANE};
}

// Halves the hull across its longest reach that is square to `skip`, which may be zero.
static division middle_plane(const epi_hull *hull, vec skip)
{
    vec ends[2] = {vec_of_floats(hull->points), vec_of_floats(hull->points)};
    for (int round = 0; round < 2; round++) {
        double most = -1;
        for (size_t i = 0; i < hull->point_count; i++) {
            const vec point = vec_of_floats(hull->points + 3 * i),
                      apart = vec_flatten(vec_sub(point, ends[1 - round]), skip);
            ends[round] = vec_dot(apart, apart) > most ? point : ends[round];
            most = MAX(most, vec_dot(apart, apart));
        }
    }
    return plane_through(vec_mix(ends[0], ends[1], 0.5), vec_flatten(vec_sub(ends[1], ends[0]), skip));
}

// That of the large face that lies deepest in the hull, which takes an L or a U apart exactly. Returns whether the
// face is large enough to be a wall.
static bool hollow_plane(const soup *faces, const epi_hull *hull, division *plane)
{
    size_t best = 0;
    double most = 0;
    for (size_t i = 0; i < faces->count; i++) {
        const vec normal = facet_normal(faces, i), point = vec_of_floats(faces->facets[i][0]);
        for (size_t j = 0; j < hull->point_count; j++) {
            const double above = vec_dot(vec_sub(vec_of_floats(hull->points + 3 * j), point), normal);
            best = above > most ? i : best;
            most = above > most ? above : most;
        }
    }
    *plane = plane_through(vec_of_floats(faces->facets[best][0]), facet_normal(faces, best));
    return most > 0.2 * hull_volume(hull);
}

// The shell with the most area.
static uint32_t leading_shell(const soup *faces)
{
    uint32_t leader = 0;
    double most = 0, run = 0;
    for (uint32_t i = 0; i < faces->count; i++) {
        run = (i > 0 && faces->shells[i] == faces->shells[i - 1] ? run : 0) + vec_length(facet_normal(faces, i));
        leader = run > most ? faces->shells[i] : leader;
        most = MAX(most, run);
    }
    return leader;
}

static double try_division(const soup *sample, const division *by, soup sides[2])
{
    double volume = 0;
    sides[0].count = sides[1].count = 0;
    split_soup(sample, by, sides, NULL, (vec){0});
    if (sides[0].count == 0 || sides[1].count == 0)
        return INFINITY;
    for (int side = 0; side < 2; side++) {
        g_autoptr(epi_hull) hull = hull_of(&sides[side], TRIAL_CORNERS);
        volume += hull_volume(hull);
    }
    return volume;
}

// Whichever leaves the least air. Where none helps yet, as in a closed room, the first does.
static division choose_division(const lump *whole)
{
    const size_t count = whole->skin.count, taken = count <= 3 * TRIAL_FACETS ? count : TRIAL_FACETS;
    soup sample = new_soup(taken), sides[2] = {new_soup(2 * taken), new_soup(2 * taken)};
    for (size_t i = 0; i < taken; i++)
        copy_facet(&sample, &whole->skin, i * count / taken, taken == count);
    division hollow, across = middle_plane(whole->hull, (vec){0});
    const bool is_wall = hollow_plane(&sample, whole->hull, &hollow);
    const division ways[] = {is_wall ? hollow : across,
                             {.shell = leading_shell(&sample)},
                             middle_plane(whole->hull, across.normal),
                             is_wall ? across : hollow};
    division best = across;
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        const double volume = try_division(&sample, &ways[i], sides);
        if (volume < 0.93 * least) {
            least = volume;
            best = ways[i];
        }
    }
    free_soup(sample);
    free_soup(sides[0]);
    free_soup(sides[1]);
    return best;
}

// Each shell's triangles lie together.
static soup soup_of(const float *points, uint32_t point_count, size_t stride, const uint32_t *indices, uint32_t count)
{
    uint32_t shell_count;
    g_autofree uint32_t *welded = epi_weld_points(points, point_count, stride), *starts = NULL;
    g_autofree uint32_t *labels = epi_label_shells(welded, point_count, indices, count, &shell_count);
    g_autofree uint32_t *order = epi_sort_by_label(labels, count, shell_count, &starts);
    soup all = new_soup(count);
    g_autofree bool *seen = g_new0(bool, point_count + 1);
    for (; all.count < count; all.count++) {
        all.repeats[all.count] = 0;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t point = welded[indices[3 * (size_t)order[all.count] + k]];
            memcpy(all.facets[all.count][k], points + point * (stride / sizeof *points), sizeof(float[3]));
            all.repeats[all.count] |= (uint8_t)(seen[point] << k);
            seen[point] = true;
        }
        all.shells[all.count] = labels[order[all.count]];
    }
    return all;
}

// The faces of a solid cancel out. Those of a sheet or an open pot do not.
static bool is_closed(const soup *skin)
{
    vec sum = {0};
    double area = 0;
    for (uint32_t i = 0; i < skin->count; i++) {
        sum = vec_add(sum, facet_normal(skin, i));
        area += vec_length(facet_normal(skin, i));
    }
    return vec_length(sum) < 0.05 * area;
}

GPtrArray *epi_fit_hulls(const float *points, uint32_t point_count, size_t stride, const uint32_t *indices,
                         uint32_t triangle_count, uint32_t most, double tolerable_air)
{
    lump lumps[EPI_MOST_FITTED] = {{.skin = soup_of(points, point_count, stride, indices, triangle_count)}};
    const bool is_solid = is_closed(&lumps[0].skin);
    weigh(lumps, is_solid);
    tolerable_air = fmax(tolerable_air, 0.002 * hull_volume(lumps[0].hull));
    uint32_t count = 1;
    while (count < MIN(most, EPI_MOST_FITTED)) {
        lump *worst = lumps, halves[2];
        for (uint32_t i = 1; i < count; i++)
            worst = lumps[i].air > worst->air ? &lumps[i] : worst;
        if (!(worst->air > tolerable_air))
            break;
        const division by = choose_division(worst);
        if (!split_lump(worst, &by, is_solid, halves)) {
            worst->air = 0;
            continue;
        }
        clear_lump(worst);
        *worst = halves[0];
        lumps[count++] = halves[1];
    }
    GPtrArray *hulls = g_ptr_array_new_with_free_func((GDestroyNotify)epi_hull_free);
    for (uint32_t i = 0; i < count; i++) {
        if (lumps[i].hull)
            g_ptr_array_add(hulls, g_steal_pointer(&lumps[i].hull));
        clear_lump(&lumps[i]);
    }
    return hulls;
}
