// Subtracts a convex crater: what lies outside it is kept, and the caps of what lies inside become its walls.
//
// Later craters cut these triangles again and chips collide with them, so as few as possible are made.
#include "mesh/fracture/crater.h"

#include "mesh/builder.h"
#include "mesh/cap/cap.h"
#include "mesh/parts.h"
#include "mesh/triangle.h"

epi_crater epi_crater_at(vec center, double radius, epi_random *random)
{
    epi_crater crater = {.center = center, .radius = radius};
    for (int i = 0; i < EPI_CRATER_PLANES; i++) {
        // Towards a cube's corners, then its faces.
        vec towards = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        if (i >= 8)
            towards = vec_scale((vec){i / 2 == 4, i / 2 == 5, i / 2 == 6}, towards.x);
        float jitter[3], point[3], normal[3];
        for (int axis = 0; axis < 3; axis++)
            jitter[axis] = epi_random_between(random, -0.2f, 0.2f);
        towards = vec_unit(vec_add(vec_unit(towards), vec_of_floats(jitter)));
        vec_store_floats(towards, normal);
        vec_store_floats(vec_step(center, towards, radius * epi_random_between(random, 0.8f, 1)), point);
        crater.planes[i] = epi_plane_through(point, normal);
    }
    return crater;
}

// --- What lies outside ---

// Part of a triangle. Each plane adds a corner, or more if rounding has left it not quite convex.
#define MOST_CORNERS (3 + 2 * EPI_CRATER_PLANES)

typedef struct polygon {
    epi_vertex corners[MOST_CORNERS];
    int count;
} polygon;

static void add_corner(polygon *to, epi_vertex corner)
{
    if (to->count < MOST_CORNERS)
        to->corners[to->count++] = corner;
}

// Leaves it with what is behind the plane, and gives the rest to `front`.
static void trim(polygon *whole, const epi_plane *plane, polygon *front)
{
    polygon behind = {.count = 0};
    front->count = 0;
    for (int i = 0; i < whole->count; i++) {
        const epi_vertex *from = &whole->corners[i], *to = &whole->corners[(i + 1) % whole->count];
        const double start = epi_plane_distance(plane, from->position), end = epi_plane_distance(plane, to->position);
        add_corner(start > 0 ? front : &behind, *from);
        if ((start > 0) == (end > 0))
            continue;
        const epi_vertex crossing = start > 0 ? epi_vertex_between(to, from, end / (end - start))
                                              : epi_vertex_between(from, to, start / (start - end));
        add_corner(front, crossing);
        add_corner(&behind, crossing);
    }
    *whole = behind;
}

static polygon polygon_of(const epi_mesh *mesh, uint32_t triangle)
{
    return (polygon){
        {*epi_mesh_corner(mesh, triangle, 0), *epi_mesh_corner(mesh, triangle, 1), *epi_mesh_corner(mesh, triangle, 2)},
        3};
}

static bool is_clear_of(const epi_mesh *mesh, uint32_t triangle, const epi_crater *crater)
{
    for (int i = 0; i < EPI_CRATER_PLANES; i++) {
        bool clear = true;
        for (size_t k = 0; k < 3; k++)
            clear &= epi_plane_distance(&crater->planes[i], epi_mesh_corner(mesh, triangle, k)->position) > 0;
        if (clear)
            return true;
    }
    return false;
}

static double slack_of(const epi_crater *crater)
{
    return 1e-3 * crater->radius + 1e-6 * vec_length(crater->center);
}

static bool reaches(const polygon *inside, const epi_plane *plane, double slack)
{
    for (int i = 0; i < inside->count; i++)
        if (epi_plane_distance(plane, inside->corners[i].position) > -slack)
            return true;
    return false;
}

// Adds what is left of a triangle, which is cut only by the planes that bound its hole. False if it has no hole.
static bool add_outside(epi_builder *builder, const epi_mesh *mesh, uint32_t triangle, const epi_crater *crater)
{
    polygon hole = polygon_of(mesh, triangle), rest = hole, front;
    for (int i = 0; i < EPI_CRATER_PLANES; i++)
        trim(&hole, &crater->planes[i], &front);
    for (int i = 0; i < EPI_CRATER_PLANES; i++) {
        if (!reaches(&hole, &crater->planes[i], slack_of(crater)))
            continue;
        trim(&rest, &crater->planes[i], &front);
        for (int k = 2; k < front.count; k++)
            epi_builder_add(builder, epi_mesh_material(mesh, triangle), &front.corners[0], &front.corners[k - 1],
                            &front.corners[k]);
    }
    return hole.count > 0;
}

// --- Walls ---

static bool is_cap(const epi_mesh *mesh, uint32_t triangle, const epi_plane *plane, double slack)
{
    bool flush =
        vec_dot(vec_of_floats(epi_mesh_corner(mesh, triangle, 0)->normal), vec_of_floats(plane->normal)) > 0.99999;
    for (size_t k = 0; k < 3; k++)
        flush &= fabs(epi_plane_distance(plane, epi_mesh_corner(mesh, triangle, k)->position)) < slack;
    return flush;
}

// Adds a loop's edges to a rim, with those that go straight on made one.
static void add_straightened(GArray *rim, const GArray *loop, double slack)
{
    const epi_rim_edge *edges = (const epi_rim_edge *)loop->data;
    epi_rim_edge run = edges[0];
    for (guint i = 1; i < loop->len; i++) {
        const vec from = vec_of_floats(run.ends[0].position);
        const vec gone = vec_sub(vec_of_floats(run.ends[1].position), from),
                  onward = vec_sub(vec_of_floats(edges[i].ends[1].position), from);
        if (vec_length(vec_cross(gone, onward)) < slack * vec_length(onward)) {
            run.ends[1] = edges[i].ends[1];
        } else {
            g_array_append_val(rim, run);
            run = edges[i];
        }
    }
    g_array_append_val(rim, run);
}

// The chip's cap on one plane, turned round and filled anew from its outline. NULL if it has none.
static epi_mesh *make_wall(const epi_mesh *chip, const epi_crater *crater, const epi_plane *plane,
                           const epi_material *interior)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(epi_rim_edge));
    for (uint32_t t = 0; t < chip->index_count / 3; t++) {
        if (!is_cap(chip, t, plane, slack_of(crater)))
            continue;
        for (size_t k = 0; k < 3; k++) {
            const epi_rim_edge edge = {{*epi_mesh_corner(chip, t, (k + 1) % 3), *epi_mesh_corner(chip, t, k)},
                                       epi_mesh_material(chip, t)};
            g_array_append_val(edges, edge);
        }
    }
    g_autoptr(GPtrArray) loops = epi_trace_outline((const epi_rim_edge *)edges->data, edges->len);
    g_array_set_size(edges, 0);
    for (guint i = 0; i < loops->len; i++)
        add_straightened(edges, loops->pdata[i], 5e-7 * (crater->radius + vec_length(crater->center)));
    return epi_make_caps((const epi_rim_edge *)edges->data, edges->len, vec_scale(vec_of_floats(plane->normal), -1),
                         interior);
}

// --- Digging ---

// What is behind all the planes, or NULL.
static epi_mesh *clip(const epi_mesh *solid, const epi_crater *crater, const epi_material *interior)
{
    epi_mesh *mesh = epi_mesh_copy(solid);
    for (int i = 0; mesh && i < EPI_CRATER_PLANES; i++) {
        epi_mesh *sides[2];
        if (epi_mesh_cut(mesh, &crater->planes[i], interior, sides) == EPI_CUT_ALL_BEHIND)
            continue;
        epi_mesh_free(mesh);
        epi_mesh_free(sides[1]);
        mesh = sides[0];
    }
    return mesh;
}

void epi_mesh_dig(const epi_mesh *solid, const epi_crater *crater, const epi_material *interior, epi_mesh *pieces[2])
{
    pieces[0] = NULL;
    pieces[1] = clip(solid, crater, interior);
    if (!pieces[1])
        return;
    epi_builder *around = epi_builder_new();
    g_autofree uint32_t *is_holed = g_new(uint32_t, solid->index_count / 3 + 1);
    for (uint32_t t = 0; t < solid->index_count / 3; t++)
        is_holed[t] = !is_clear_of(solid, t, crater) && add_outside(around, solid, t, crater);
    g_autoptr(GPtrArray) kept = epi_mesh_split(solid, is_holed, 2);
    g_ptr_array_remove_index(kept, 1);
    g_ptr_array_add(kept, epi_builder_finish(around));
    for (int i = 0; i < EPI_CRATER_PLANES; i++)
        g_ptr_array_add(kept, make_wall(pieces[1], crater, &crater->planes[i], interior));
    pieces[0] = epi_mesh_merge((const epi_mesh *const *)kept->pdata, NULL, kept->len);
    if (pieces[0]->index_count == 0)
        g_clear_pointer(&pieces[0], epi_mesh_free);
}
