// Tells a mesh's solids from its sheets and its leaves, shell by shell.
#include "mesh/fracture/matter.h"

#include "mesh/fracture/seal.h"
#include "mesh/parts.h"
#include "mesh/query.h"
#include "mesh/triangle.h"

#define THICKEST_WALL 0.6f // metres
#define PLAIN_WALL 0.12    // where nothing shows how thick it is
#define NARROWEST_ROOM 1.5
#define DEEPEST_TERRAIN 8
#define LEAST_FACING 0.3        // of its area, that a sheet of terrain shows in one direction
#define PROBING_EFFORT 20000000 // rays times triangles

enum { SOLID, CLUMPS, LEAVES, SORT_COUNT };

typedef struct shell {
    epi_shell open;
    epi_bounds bounds;
    vec facing; // the sum of its faces, by area: zero if it is closed
    double area, volume, square_area, green_area, cut_out_area;
    uint32_t largest; // triangle
    epi_mesh *lids;   // for its holes, if that makes a solid of it
    bool is_sheet, is_leaf;
} shell;

// --- Open edges ---

typedef struct edge {
    uint32_t low, high; // welded; equal in a free slot
    uint32_t corner;    // an index at which it starts
    bool is_open;       // an odd number of triangles have it
} edge;

static uint32_t next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// The indices at which open edges start.
static GArray *find_open_edges(const epi_mesh *mesh, const uint32_t *welded)
{
    const size_t mask = ((size_t)1 << g_bit_storage(mesh->index_count + mesh->index_count / 8)) - 1;
    g_autofree edge *table = g_new0(edge, mask + 1);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        const uint32_t from = welded[mesh->indices[i]], to = welded[mesh->indices[next_corner(i)]];
        const uint32_t low = MIN(from, to), high = MAX(from, to);
        if (low == high)
            continue;
        size_t slot = (low * 0x9e3779b97f4a7c15u + high * 0xbf58476d1ce4e5b9u) >> 32 & mask;
        while (table[slot].high != 0 && (table[slot].low != low || table[slot].high != high))
            slot = (slot + 1) & mask;
        table[slot] = (edge){low, high, i, !table[slot].is_open};
    }
    GArray *open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t slot = 0; slot <= mask; slot++)
        if (table[slot].is_open)
            g_array_append_val(open, table[slot].corner);
    return open;
}

// All the rims, in the order of their shells, which are given their slices of it.
static epi_rim_edge *list_rims(const epi_mesh *mesh, const uint32_t *welded, const uint32_t *labels, shell *shells,
                               uint32_t count)
{
    g_autoptr(GArray) open = find_open_edges(mesh, welded);
    g_autofree uint32_t *owners = g_new(uint32_t, open->len + 1), *starts = NULL;
    for (guint i = 0; i < open->len; i++)
        owners[i] = labels[g_array_index(open, uint32_t, i) / 3];
    g_autofree uint32_t *order = epi_sort_by_label(owners, open->len, count, &starts);
    epi_rim_edge *rims = g_new(epi_rim_edge, open->len + 1);
    for (guint i = 0; i < open->len; i++) {
        const uint32_t corner = g_array_index(open, uint32_t, order[i]);
        rims[i] =
            (epi_rim_edge){{mesh->vertices[mesh->indices[next_corner(corner)]], mesh->vertices[mesh->indices[corner]]},
                           epi_mesh_material(mesh, corner / 3)};
    }
    for (uint32_t i = 0; i < count; i++) {
        shells[i].open.rim = rims + starts[i];
        shells[i].open.rim_count = starts[i + 1] - starts[i];
    }
    return rims;
}

// --- What a shell is ---

static bool is_green(const epi_material *material, const epi_vertex *vertex)
{
    const float *a = material->color, *b = vertex->color;
    return a[1] * b[1] > a[0] * b[0] * 1.02f && a[1] * b[1] > a[2] * b[2] * 1.1f;
}

static vec apex_of(const shell *s)
{
    return vec_of_floats(epi_mesh_corner(s->open.mesh, s->open.triangles[0], 0)->position);
}

static void measure(shell *s)
{
    const epi_mesh *mesh = s->open.mesh;
    const vec apex = apex_of(s);
    double most = -1;
    s->bounds = EPI_NO_BOUNDS;
    for (uint32_t i = 0; i < s->open.triangle_count; i++) {
        const uint32_t t = s->open.triangles[i];
        const epi_triangle triangle = epi_mesh_triangle(mesh, t);
        const epi_material *material = epi_mesh_material(mesh, t);
        const vec face = vec_scale(epi_triangle_cross(&triangle), 0.5), *c = triangle.corners;
        const double area = vec_length(face);
        s->bounds = epi_bounds_merge(
            s->bounds, (epi_bounds){vec_min(c[0], vec_min(c[1], c[2])), vec_max(c[0], vec_max(c[1], c[2]))});
        s->facing = vec_add(s->facing, face);
        s->area += area;
        s->volume += vec_dot(face, vec_sub(c[0], apex)) / 3;
        s->square_area += vec_most(vec_abs(face)) > 0.9995 * area ? area : 0;
        s->green_area += is_green(material, epi_mesh_corner(mesh, t, 0)) ? area : 0;
        s->cut_out_area += material->alpha_cutoff > 0 ? area : 0;
        s->largest = area > most ? t : s->largest;
        most = MAX(most, area);
    }
}

static double size_of(const shell *s)
{
    return vec_distance(s->bounds.min, s->bounds.max);
}

// Built things have many faces that are square to their axes, and grown ones few.
static bool is_built(const shell *s)
{
    return s->square_area > 0.4 * s->area;
}

// A shell is a solid if its holes are small, as a limb's or a boulder's are, or if filling them gives a slab, as for
// a wall with no back. A room is not, however few its doors.
static void try_filling(shell *s)
{
    const bool is_cut_out = s->cut_out_area > s->area / 2;
    s->is_sheet = vec_length(s->facing) > (is_cut_out ? 0.4 : 0.995) * s->area;
    s->lids = s->is_sheet || s->open.rim_count == 0 ? NULL : epi_fill_holes(&s->open);
    if (!s->lids) {
        s->is_sheet |= fabs(s->volume) < 1e-4 * s->area * size_of(s) && is_cut_out; // a card with two faces
        return;
    }
    double holes = 0, volume = s->volume;
    for (uint32_t t = 0; t < s->lids->index_count / 3; t++) {
        const epi_triangle triangle = epi_mesh_triangle(s->lids, t);
        const vec face = vec_scale(epi_triangle_cross(&triangle), 0.5);
        holes += vec_length(face);
        volume += vec_dot(face, vec_sub(triangle.corners[0], apex_of(s))) / 3;
    }
    s->volume = volume;
    const double thickness = 2 * volume / (s->area + holes);
    const vec size = vec_sub(s->bounds.max, s->bounds.min);
    const bool is_slab = thickness > 0 && thickness < THICKEST_WALL / 2 && is_built(s) && !is_cut_out;
    const bool is_room = is_built(s) && -vec_most(vec_scale(size, -1)) > NARROWEST_ROOM && !is_slab;
    const bool is_hollow = thickness < 0 && holes > 0.1 * s->area; // it faces its own inside
    s->is_sheet = is_room || is_hollow || (holes > (is_cut_out ? 0.3 : 0.7) * s->area && !is_slab);
    if (s->is_sheet)
        g_clear_pointer(&s->lids, epi_mesh_free);
}

static bool looks_leafy(const shell *s, double whole_size)
{
    return !is_built(s) && (s->green_area > s->area / 2 || (s->is_sheet && size_of(s) < 0.15 * whole_size));
}

// A trunk and its limbs have little area for the space that they span, unlike a mossy rock or a house. The berries
// on a bush have too, but hold nothing up.
static void find_leaves(const epi_mesh *mesh, shell *shells, uint32_t count, bool terrain)
{
    const vec size = vec_sub(vec_of_floats(mesh->max), vec_of_floats(mesh->min));
    double area = 0, frame_area = 0, longest_limb = 0;
    for (shell *s = shells; s < shells + count; s++) {
        s->is_leaf = s->is_sheet && s->cut_out_area > s->area / 2;
        area += s->area;
        if (s->is_leaf || looks_leafy(s, vec_length(size)))
            continue;
        frame_area += s->area;
        longest_limb = fmax(longest_limb, size_of(s));
    }
    const bool has_frame = frame_area > 0.1 * area || longest_limb > 0.2 * vec_length(size);
    const bool is_spindly = !terrain && frame_area < 0.6 * (size.x * size.y + size.y * size.z + size.z * size.x);
    for (shell *s = shells; is_spindly && s < shells + count; s++)
        s->is_leaf |= looks_leafy(s, vec_length(size)) && (has_frame || s->is_sheet);
}

static uint32_t sort_of(const shell *s)
{
    if (!s->is_leaf)
        return SOLID;
    const bool is_bulky = !s->is_sheet && fabs(s->volume) > 0.015 * s->area * size_of(s);
    return is_bulky && size_of(s) > 0.15 * epi_mesh_diagonal(s->open.mesh) ? CLUMPS : LEAVES;
}

// Where a wall's other side is a shell too, each takes half of the space between them.
static double wall_thickness(const shell *s, int64_t *effort)
{
    const epi_mesh *mesh = s->open.mesh;
    const epi_triangle largest = epi_mesh_triangle(mesh, s->largest);
    const vec back = vec_scale(vec_unit(epi_triangle_cross(&largest)), -1);
    const double skip = 1e-3;
    float from[3], direction[3];
    vec_store_floats(vec_step(epi_triangle_center(&largest), back, skip), from);
    vec_store_floats(back, direction);
    epi_mesh_hit hit;
    if ((*effort -= mesh->index_count / 3) > 0 && epi_mesh_raycast(mesh, from, direction, THICKEST_WALL, &hit)) {
        const epi_triangle other = epi_mesh_triangle(mesh, hit.triangle);
        if (vec_dot(vec_unit(epi_triangle_cross(&other)), back) > 0.9)
            return (hit.distance + skip) / 2;
    }
    return fmin(0.015 * size_of(s), PLAIN_WALL);
}

// Terrain is mostly one sheet, or else its sheets face one way. A house's walls and roof are neither.
static bool is_landscape(const shell *shells, uint32_t count)
{
    vec facing = {0};
    double area = 0, largest = 0;
    for (const shell *s = shells; s < shells + count; s++) {
        if (!s->is_sheet || s->is_leaf)
            continue;
        facing = vec_add(facing, s->facing);
        area += s->area;
        largest = fmax(largest, vec_length(s->facing) > LEAST_FACING * s->area ? s->area : 0);
    }
    return fmax(largest, vec_length(facing)) > 0.6 * area;
}

static epi_mesh *make_back(const shell *s, bool terrain, int64_t *effort)
{
    if (terrain && vec_length(s->facing) > LEAST_FACING * s->area)
        return epi_thicken(&s->open, fmin(0.1 * size_of(s), DEEPEST_TERRAIN), vec_scale(vec_unit(s->facing), -1));
    return epi_thicken(&s->open, wall_thickness(s, effort), (vec){0});
}

epi_matter epi_matter_of(const epi_mesh *mesh, bool terrain)
{
    const uint32_t triangle_count = mesh->index_count / 3;
    uint32_t count;
    g_autofree uint32_t *welded = epi_mesh_weld(mesh), *starts = NULL;
    g_autofree uint32_t *labels = epi_label_shells(welded, mesh->vertex_count, mesh->indices, triangle_count, &count);
    g_autofree uint32_t *order = epi_sort_by_label(labels, triangle_count, count, &starts);
    g_autofree shell *shells = g_new0(shell, count + 1);
    G_GNUC_UNUSED g_autofree epi_rim_edge *rims = list_rims(mesh, welded, labels, shells, count);
    for (uint32_t i = 0; i < count; i++) {
        shells[i].open = (epi_shell){mesh, order + starts[i], starts[i + 1] - starts[i], shells[i].open.rim,
                                     shells[i].open.rim_count};
        measure(&shells[i]);
        try_filling(&shells[i]);
    }
    find_leaves(mesh, shells, count, terrain);
    const bool is_deep = terrain && is_landscape(shells, count);

    for (uint32_t t = 0; t < triangle_count; t++)
        labels[t] = sort_of(&shells[labels[t]]);
    g_autoptr(GPtrArray) sorted = epi_mesh_split(mesh, labels, SORT_COUNT);
    int64_t effort = PROBING_EFFORT;
    epi_mesh *made[SORT_COUNT];
    for (uint32_t sort = 0; sort < SORT_COUNT; sort++) {
        g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
        g_ptr_array_add(parts, g_steal_pointer(&sorted->pdata[sort]));
        for (shell *s = shells; sort != LEAVES && s < shells + count; s++)
            if (sort_of(s) == sort && (s->is_sheet || s->lids))
                g_ptr_array_add(parts, s->is_sheet ? make_back(s, is_deep, &effort) : g_steal_pointer(&s->lids));
        made[sort] = parts->len == 1 ? g_steal_pointer(&parts->pdata[0])
                                     : epi_mesh_merge((const epi_mesh *const *)parts->pdata, NULL, parts->len);
        if (made[sort]->index_count == 0)
            g_clear_pointer(&made[sort], epi_mesh_free);
    }
    for (shell *s = shells; s < shells + count; s++)
        epi_mesh_free(s->lids);
    return (epi_matter){made[SOLID], made[CLUMPS], made[LEAVES]};
}

void epi_matter_clear(epi_matter *matter)
{
    epi_mesh_free(matter->solid);
    epi_mesh_free(matter->clumps);
    epi_mesh_free(matter->leaves);
    *matter = (epi_matter){0};
}
