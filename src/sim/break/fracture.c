// Cuts a solid into cells, finds the islands that hold together in each, and makes a solid of every island.
//
// Where the colliders were fitted to the surface, only that is cut, and each piece is fitted anew. Other colliders
// are cut too, and it is they that decide what holds together. Leaves go whole with what they grow on.
#include "sim/break/fracture.h"

#include "mesh/cap/overlap.h"
#include "mesh/fracture/cells.h"
#include "mesh/fracture/cloud.h"
#include "mesh/fracture/crater.h"
#include "mesh/fracture/fit.h"
#include "mesh/fracture/islands.h"
#include "mesh/mass.h"
#include "mesh/parts.h"
#include "sim/break/stock.h"

#define CRUMB 0.04 // of the whole solid's size: a loose part that is smaller joins its neighbour
#define MOST_LOOSE_PARTS 30
#define PIECE_CORNERS 64
#define FEWEST_HULLS 4 // that a piece may have, however small

// What lies between some planes.
typedef struct cell {
    epi_mesh *frame, *clumps; // NULL where there are none
    GArray *stocks;           // of sim_stock; empty where colliders are fitted
    GArray *planes;
} cell;

typedef struct fracture {
    const sim_solid *solid;
    epi_fitting fitting;
    // What is cut: the solid matter, or else the leaves, where only they are in the way.
    const epi_mesh *frame;
    bool cuts_leaves;
    bool remains; // the first piece is what is left of a chipped body
    double crumb;
    GArray *cells;
    GArray *shells; // epi_fragment, of the cells' frames
    GArray *pieces; // sim_solid, one for each island
} fracture;

static void clear_cell(gpointer data)
{
    cell *old = data;
    epi_mesh_free(old->frame);
    epi_mesh_free(old->clumps);
    g_array_unref(old->stocks);
    g_array_unref(old->planes);
}

static void clear_solid(gpointer solid)
{
    sim_solid_clear(solid);
}

static GPtrArray *new_meshes(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
}

static fracture start_fracture(const sim_solid *solid, bool cuts_leaves)
{
    fracture job = {.solid = solid,
                    .frame = cuts_leaves ? solid->matter.leaves : solid->matter.solid,
                    .cuts_leaves = cuts_leaves,
                    .crumb = CRUMB * vec_length(sim_solid_size(solid)),
                    .cells = g_array_new(FALSE, FALSE, sizeof(cell)),
                    .shells = epi_new_fragments(),
                    .pieces = g_array_new(FALSE, TRUE, sizeof(sim_solid))};
    job.fitting = job.frame || solid->matter.clumps ? solid->fitting : EPI_UNFITTED;
    g_array_set_clear_func(job.cells, clear_cell);
    g_array_set_clear_func(job.pieces, clear_solid);
    return job;
}

static void clear_fracture(fracture *job)
{
    g_array_unref(job->cells);
    g_array_unref(job->shells);
    g_array_unref(job->pieces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fracture, clear_fracture)

static bool is_endless(const sim_solid *solid)
{
    for (uint32_t i = 0; i < solid->count; i++)
        if (solid->parts[i].type == EPI_PART_PLANE)
            return true;
    return false;
}

// --- Cells ---

// Takes the frame.
static cell new_cell(epi_mesh *frame)
{
    return (cell){frame, NULL, sim_new_stocks(), g_array_new(FALSE, FALSE, sizeof(epi_plane))};
}

static cell whole_cell(const fracture *job)
{
    const epi_mesh *clumps = job->cuts_leaves ? NULL : job->solid->matter.clumps;
    return (cell){job->frame ? epi_mesh_copy(job->frame) : NULL, clumps ? epi_mesh_copy(clumps) : NULL,
                  job->fitting ? sim_new_stocks() : sim_stocks_of(job->solid),
                  g_array_new(FALSE, FALSE, sizeof(epi_plane))};
}

// Takes the mesh, which may be NULL.
static void halve_mesh(epi_mesh *mesh, const epi_plane *plane, const epi_material *interior, epi_mesh *halves[2])
{
    halves[0] = halves[1] = NULL;
    const epi_cut_result result = mesh ? epi_mesh_cut(mesh, plane, interior, halves) : EPI_CUT_IN_TWO;
    if (result == EPI_CUT_IN_TWO)
        epi_mesh_free(mesh);
    else
        halves[result == EPI_CUT_ALL_IN_FRONT] = mesh;
}

// Takes the cell.
static void halve(const fracture *job, cell whole, const epi_plane *plane, cell halves[2])
{
    epi_mesh *frames[2], *clumps[2];
    GArray *stocks[2];
    halve_mesh(whole.frame, plane, job->cuts_leaves ? NULL : job->solid->interior, frames);
    halve_mesh(whole.clumps, plane, NULL, clumps);
    sim_cut_stocks(whole.stocks, plane, stocks);
    g_array_append_vals(whole.planes, plane, 1);
    halves[0] = (cell){frames[0], clumps[0], stocks[0], g_array_copy(whole.planes)};
    halves[1] = (cell){frames[1], clumps[1], stocks[1], whole.planes};
}

// Takes the cell, and adds one for each site.
static void add_cells(fracture *job, cell whole, vec *sites, uint32_t count)
{
    epi_plane plane;
    const uint32_t behind = count > 1 ? epi_halve_sites(sites, count, &plane) : 0;
    if (behind == 0) {
        g_array_append_val(job->cells, whole);
        return;
    }
    cell halves[2];
    halve(job, whole, &plane, halves);
    add_cells(job, halves[0], sites, behind);
    add_cells(job, halves[1], sites + behind, count - behind);
}

// Sites lie inside what is bulky, and on the surface of what is mostly air, such as a tree or a house.
static void shatter_cell(fracture *job, cell whole, uint32_t count, const vec *hit, epi_random *random)
{
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    for (guint i = 0; i < whole.stocks->len; i++)
        if (g_array_index(whole.stocks, sim_stock, i).hull)
            g_ptr_array_add(hulls, g_array_index(whole.stocks, sim_stock, i).hull);
    const epi_mesh *mesh = whole.stocks->len ? g_array_index(whole.stocks, sim_stock, 0).mesh
                           : whole.frame     ? whole.frame
                                             : whole.clumps;
    g_autoptr(epi_hull) around = hulls->len == 0 ? epi_hull_of_mesh(mesh, PIECE_CORNERS) : NULL;
    if (around && epi_mesh_volume(mesh) > 0.6 * epi_hull_mass(around).volume)
        g_ptr_array_add(hulls, around);
    const epi_site_room room = {hulls->len ? NULL : mesh, (const epi_hull *const *)hulls->pdata, hulls->len};
    g_autofree vec *sites = g_new(vec, count);
    epi_choose_sites(&room, hit, random, sites, count);
    add_cells(job, whole, sites, count);
}

// --- Islands ---

static bool touches_a_plane(const epi_mesh *mesh, const GArray *planes)
{
    const double slack = 1e-5 * (vec_length(vec_of_floats(mesh->min)) + vec_length(vec_of_floats(mesh->max)));
    for (guint k = planes->len; k-- > 0;)
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            if (fabs(epi_plane_distance(&g_array_index(planes, epi_plane, k), mesh->vertices[i].position)) <= slack)
                return true;
    return false;
}

// Takes the mesh.
static void add_fragment(GArray *fragments, epi_mesh *mesh, const GArray *cells, uint32_t index, bool is_soft)
{
    const epi_fragment fragment = {.mesh = mesh,
                                   .cell = index,
                                   .is_cut = touches_a_plane(mesh, g_array_index(cells, cell, index).planes),
                                   .is_soft = is_soft};
    g_array_append_val(fragments, fragment);
}

static void add_shells(fracture *job, const epi_mesh *mesh, uint32_t index, bool is_soft)
{
    g_autoptr(GPtrArray) shells = mesh ? epi_mesh_split_shells(mesh) : new_meshes();
    for (guint k = 0; k < shells->len; k++)
        add_fragment(job->shells, g_steal_pointer(&shells->pdata[k]), job->cells, index, is_soft);
}

// Leaves that are cut stay together in each cell.
static void list_shells(fracture *job)
{
    for (uint32_t i = 0; i < job->cells->len; i++) {
        cell *next = &g_array_index(job->cells, cell, i);
        if (next->frame && job->cuts_leaves)
            add_fragment(job->shells, g_steal_pointer(&next->frame), job->cells, i, false);
        add_shells(job, next->frame, i, false);
        add_shells(job, next->clumps, i, true);
    }
}

// False if the fragments lie in fewer than two cells.
static bool find_islands(fracture *job, GArray *fragments)
{
    const epi_holders all = epi_all_holders(fragments);
    if (fragments->len == 0 || all.first->cell == all.end[-1].cell)
        return false;
    g_array_set_size(job->pieces, epi_find_islands(fragments, job->crumb, MAX(job->cells->len, MOST_LOOSE_PARTS)));
    return true;
}

// Each shell of a mesh collider is a fragment. `origins` gets the stock that each came from.
static GArray *list_colliders(const fracture *job, GPtrArray *origins)
{
    GArray *fragments = epi_new_fragments();
    for (uint32_t i = 0; i < job->cells->len; i++) {
        const GArray *stocks = g_array_index(job->cells, cell, i).stocks;
        for (guint k = 0; k < stocks->len; k++) {
            sim_stock *stock = &g_array_index(stocks, sim_stock, k);
            g_autoptr(GPtrArray) shells =
                stock->whole || stock->hull ? new_meshes() : epi_mesh_split_shells(stock->mesh);
            if (shells->len == 0)
                g_ptr_array_add(shells, sim_stock_mesh(stock));
            for (guint n = 0; n < shells->len; n++) {
                add_fragment(fragments, g_steal_pointer(&shells->pdata[n]), job->cells, i, false);
                g_ptr_array_add(origins, stock);
            }
        }
    }
    return fragments;
}

// The shells of one mesh that went to one island are one collider again.
static void give_colliders(fracture *job, const GArray *fragments, const GPtrArray *origins)
{
    const epi_fragment *all = (const epi_fragment *)fragments->data;
    g_autofree bool *given = g_new0(bool, fragments->len);
    for (guint i = 0; i < fragments->len; i++) {
        if (given[i])
            continue;
        sim_stock stock = *(const sim_stock *)origins->pdata[i];
        g_autoptr(GPtrArray) shells = g_ptr_array_new();
        for (guint k = i; k < fragments->len && origins->pdata[k] == origins->pdata[i]; k++) {
            if (all[k].island == all[i].island)
                g_ptr_array_add(shells, all[k].mesh);
            given[k] |= all[k].island == all[i].island;
        }
        g_autoptr(epi_mesh) merged =
            stock.mesh ? epi_mesh_merge((const epi_mesh *const *)shells->pdata, NULL, shells->len) : NULL;
        stock.mesh = merged;
        sim_add_stock(&g_array_index(job->pieces, sim_solid, all[i].island), &stock);
    }
}

static bool follow_colliders(fracture *job)
{
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    g_autoptr(GArray) colliders = list_colliders(job, origins);
    if (!find_islands(job, colliders))
        return false;
    give_colliders(job, colliders, origins);
    for (guint i = 0; i < job->shells->len; i++) {
        epi_fragment *shell = &g_array_index(job->shells, epi_fragment, i);
        const epi_holders own = epi_holders_in(colliders, shell->cell);
        shell->island = epi_nearest_holder(shell->mesh, own.first < own.end ? own : epi_all_holders(colliders)).owner;
    }
    return true;
}

// --- Pieces ---

// NULL if there are none.
static epi_mesh *merge(const GPtrArray *meshes)
{
    return meshes->len ? epi_mesh_merge((const epi_mesh *const *)meshes->pdata, NULL, meshes->len) : NULL;
}

// Foliage needs no more than a hull.
static void fit_colliders(const fracture *job, sim_solid *piece, epi_mesh *mesh, bool is_foliage)
{
    const uint32_t source = job->solid->sources[0];
    if (piece->fitting == EPI_FITTED_MESH) {
        sim_add_stock(piece, &(sim_stock){.mesh = mesh, .source = source});
    } else if (piece->fitting == EPI_FITTED_HULL || is_foliage) {
        g_autoptr(epi_hull) hull = epi_hull_of_mesh(mesh, PIECE_CORNERS);
        sim_add_stock(piece, &(sim_stock){.hull = hull, .source = source});
    } else {
        const double fraction = epi_mesh_diagonal(mesh) / vec_length(sim_solid_size(job->solid));
        const uint32_t most = (uint32_t)clamp(EPI_MOST_FITTED * fraction, FEWEST_HULLS, EPI_MOST_FITTED);
        g_autoptr(GPtrArray) hulls = epi_fit_mesh(mesh, most, EPI_FITTED_AIR);
        for (guint i = 0; i < hulls->len; i++)
            sim_add_stock(piece, &(sim_stock){.hull = hulls->pdata[i], .source = source});
    }
}

// A crumb that came back across a cut gets no collider, which would reach into the piece on that side.
static void give_shells(const fracture *job, sim_solid *piece, const uint32_t *members, uint32_t count)
{
    const epi_fragment *all = (const epi_fragment *)job->shells->data, *largest = &all[members[0]];
    for (uint32_t i = 1; i < count; i++) {
        const epi_fragment *next = &all[members[i]];
        if (next->is_soft != largest->is_soft ? largest->is_soft
                                              : epi_mesh_diagonal(next->mesh) > epi_mesh_diagonal(largest->mesh))
            largest = next;
    }
    const bool clumps_collide = largest->is_soft || piece->fitting != EPI_FITTED_HULLS;
    g_autoptr(GPtrArray) hard = g_ptr_array_new(), soft = g_ptr_array_new(), colliding = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++) {
        const epi_fragment *next = &all[members[i]];
        g_ptr_array_add(next->is_soft ? soft : hard, next->mesh);
        if (next->cell == largest->cell && (!next->is_soft || clumps_collide))
            g_ptr_array_add(colliding, next->mesh);
    }
    *(job->cuts_leaves ? &piece->matter.leaves : &piece->matter.solid) = merge(hard);
    piece->matter.clumps = merge(soft);
    const GArray *planes = g_array_index(job->cells, cell, largest->cell).planes;
    g_array_append_vals(piece->cuts, planes->data, planes->len);
    if (piece->count == 0) {
        g_autoptr(epi_mesh) mesh = merge(colliding);
        fit_colliders(job, piece, mesh, largest->is_soft || job->cuts_leaves);
    }
}

static void share_leaves(fracture *job)
{
    const epi_mesh *leaves = job->solid->matter.leaves;
    g_autoptr(epi_cloud) cloud = epi_cloud_of(job->shells);
    g_autofree uint32_t *owners = epi_mesh_share(leaves, job->pieces->len, epi_find_in_cloud, cloud);
    g_autoptr(GPtrArray) shares = epi_mesh_split(leaves, owners, job->pieces->len);
    for (guint i = 0; i < shares->len; i++)
        if (((const epi_mesh *)shares->pdata[i])->index_count > 0)
            g_array_index(job->pieces, sim_solid, i).matter.leaves = g_steal_pointer(&shares->pdata[i]);
}

static void make_surface(sim_solid *piece)
{
    const epi_matter *matter = &piece->matter;
    if (!matter->solid && !matter->clumps) {
        piece->surface = matter->leaves;
        return;
    }
    g_autoptr(epi_mesh) both =
        matter->clumps ? epi_mesh_merge((const epi_mesh *[]){matter->solid, matter->clumps}, NULL, 2) : NULL;
    g_autoptr(epi_mesh) trimmed = epi_trim_caps(both ? both : matter->solid, piece->cuts);
    const epi_mesh *closed = trimmed ? trimmed : both ? both : matter->solid;
    piece->surface = closed == matter->solid && !matter->leaves
                         ? matter->solid
                         : epi_mesh_merge((const epi_mesh *[]){closed, matter->leaves}, NULL, 2);
}

// Once the cells are there. Only the surfaces are left to make.
static void make_pieces(fracture *job)
{
    list_shells(job);
    if (!(job->fitting ? find_islands(job, job->shells) : follow_colliders(job)))
        return;
    g_autofree uint32_t *islands = g_new(uint32_t, job->shells->len + 1), *starts = NULL;
    for (guint i = 0; i < job->shells->len; i++)
        islands[i] = g_array_index(job->shells, epi_fragment, i).island;
    g_autofree uint32_t *members = epi_sort_by_label(islands, job->shells->len, job->pieces->len, &starts);
    for (guint i = 0; i < job->pieces->len; i++) {
        sim_solid *piece = &g_array_index(job->pieces, sim_solid, i);
        piece->owns_points = true;
        piece->fitting = job->remains && i == 0 ? EPI_FITTED_MESH : job->fitting;
        piece->interior = job->solid->interior;
        piece->cuts = job->solid->cuts ? g_array_copy(job->solid->cuts) : g_array_new(FALSE, FALSE, sizeof(epi_plane));
        if (starts[i + 1] > starts[i])
            give_shells(job, piece, members + starts[i], starts[i + 1] - starts[i]);
    }
    if (!job->cuts_leaves && job->solid->matter.leaves)
        share_leaves(job);
}

static GArray *finish(fracture *job)
{
    for (guint i = 0; i < job->pieces->len; i++)
        make_surface(&g_array_index(job->pieces, sim_solid, i));
    return g_array_ref(job->pieces);
}

// --- Cutting, shattering and chipping ---

// Whether any of a mesh, which may be NULL, lies behind the plane, and whether any lies in front.
static void find_sides(const epi_mesh *mesh, const epi_plane *plane, bool sides[2])
{
    if (!mesh)
        return;
    g_autofree double *distances = g_new(double, mesh->vertex_count);
    const epi_cut_result result =
        epi_plane_divide(plane, (const float *)mesh->vertices, mesh->vertex_count, sizeof *mesh->vertices, distances);
    sides[0] |= result != EPI_CUT_ALL_IN_FRONT;
    sides[1] |= result != EPI_CUT_ALL_BEHIND;
}

// Where a plane passes through a crown above its last twig, the wood stays with the leaves on its side.
static void give_wood(fracture *job, uint32_t side)
{
    const epi_matter *whole = &job->solid->matter;
    sim_solid *piece = &g_array_index(job->pieces, sim_solid, g_array_index(job->shells, epi_fragment, side).island);
    piece->matter.solid = whole->solid ? epi_mesh_copy(whole->solid) : NULL;
    piece->matter.clumps = whole->clumps ? epi_mesh_copy(whole->clumps) : NULL;
    if (job->fitting && whole->solid) {
        sim_solid_clear_colliders(piece);
        fit_colliders(job, piece, piece->matter.solid, false);
    }
}

GArray *sim_solid_cut(const sim_solid *solid, const epi_plane *plane)
{
    const epi_matter *matter = &solid->matter;
    bool wood[2] = {false, false}, leaves[2] = {false, false};
    find_sides(matter->solid, plane, wood);
    find_sides(matter->clumps, plane, wood);
    if (!wood[0] || !wood[1])
        find_sides(matter->leaves, plane, leaves);
    const bool cuts_leaves = (leaves[0] && leaves[1]) || (!wood[0] && !wood[1] && matter->leaves);
    g_auto(fracture) job = start_fracture(solid, cuts_leaves);
    if (is_endless(solid))
        return finish(&job);
    cell halves[2];
    halve(&job, whole_cell(&job), plane, halves);
    g_array_append_vals(job.cells, halves, 2);
    make_pieces(&job);
    if (cuts_leaves && job.pieces->len > 0)
        give_wood(&job, wood[1] && job.shells->len > 1);
    return finish(&job);
}

GArray *sim_solid_shatter(const sim_solid *solid, uint32_t cells, const vec *hit, uint64_t seed)
{
    g_auto(fracture) job = start_fracture(solid, !solid->matter.solid && !solid->matter.clumps && solid->matter.leaves);
    if (!is_endless(solid) && solid->count > 0) {
        shatter_cell(&job, whole_cell(&job), cells, hit, &(epi_random){seed});
        make_pieces(&job);
    }
    return finish(&job);
}

// The colliders' own, for a body with nothing solid to draw.
static epi_mesh *collider_surface(const sim_solid *solid)
{
    g_autoptr(GArray) stocks = sim_stocks_of(solid);
    g_autoptr(GPtrArray) meshes = new_meshes();
    for (guint i = 0; i < stocks->len; i++)
        g_ptr_array_add(meshes, sim_stock_mesh(&g_array_index(stocks, sim_stock, i)));
    return merge(meshes);
}

GArray *sim_solid_chip(const sim_solid *solid, vec center, double radius, uint32_t cells, uint64_t seed)
{
    g_auto(fracture) job = start_fracture(solid, false);
    g_autoptr(epi_mesh) unseen = job.frame ? NULL : collider_surface(solid);
    job.frame = unseen ? unseen : job.frame;
    job.fitting = EPI_FITTED_HULLS;
    if (is_endless(solid) || !job.frame)
        return finish(&job);
    epi_random random = {seed};
    const epi_crater crater = epi_crater_at(center, radius, &random);
    epi_mesh *sides[2];
    epi_mesh_dig(job.frame, &crater, solid->interior, sides);
    cell rest = new_cell(sides[0]), chunk = new_cell(sides[1]);
    rest.clumps = solid->matter.clumps ? epi_mesh_copy(solid->matter.clumps) : NULL;
    g_array_append_vals(rest.planes, crater.planes, EPI_CRATER_PLANES);
    g_array_append_vals(chunk.planes, crater.planes, EPI_CRATER_PLANES);
    g_array_append_val(job.cells, rest);
    if (!rest.frame) {
        clear_cell(&chunk);
        return finish(&job);
    }
    shatter_cell(&job, chunk, cells, &center, &random);
    job.remains = true;
    job.crumb = CRUMB * radius;
    make_pieces(&job);
    for (guint i = 0; unseen && i < job.pieces->len; i++)
        g_clear_pointer(&g_array_index(job.pieces, sim_solid, i).matter.solid, epi_mesh_free);
    return finish(&job);
}
