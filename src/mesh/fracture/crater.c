// Subtracts a convex crater: what lies outside it is kept, and the caps of what lies inside are turned round.
#include "mesh/fracture/crater.h"

#include "mesh/bvh.h"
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

static bool is_clear_of(const epi_mesh *mesh, size_t triangle, const epi_crater *crater)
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

static bool is_cap(const epi_mesh *mesh, size_t triangle, const epi_crater *crater)
{
    const vec normal = vec_of_floats(epi_mesh_corner(mesh, triangle, 0)->normal);
    const double slack = 1e-3 * crater->radius + 1e-6 * vec_length(crater->center);
    for (int i = 0; i < EPI_CRATER_PLANES; i++) {
        bool flush = vec_dot(normal, vec_of_floats(crater->planes[i].normal)) > 0.99999;
        for (size_t k = 0; k < 3; k++)
            flush &= fabs(epi_plane_distance(&crater->planes[i], epi_mesh_corner(mesh, triangle, k)->position)) < slack;
        if (flush)
            return true;
    }
    return false;
}

// Those that fail the test, then those that pass.
static GPtrArray *sort_out(const epi_mesh *mesh, bool test(const epi_mesh *, size_t, const epi_crater *),
                           const epi_crater *crater)
{
    g_autofree uint32_t *labels = g_new(uint32_t, mesh->index_count / 3 + 1);
    for (size_t t = 0; t < mesh->index_count / 3; t++)
        labels[t] = test(mesh, t, crater);
    return epi_mesh_split(mesh, labels, 2);
}

static void turn_round(epi_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        vec_store_canonical(vec_scale(vec_of_floats(mesh->vertices[i].normal), -1), mesh->vertices[i].normal);
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t first = mesh->indices[i];
        mesh->indices[i] = mesh->indices[i + 1];
        mesh->indices[i + 1] = first;
    }
}

// Takes the mesh, and returns what is behind all the planes. With `outside`, there are no caps, and it gets the rest.
static epi_mesh *clip(epi_mesh *mesh, const epi_crater *crater, const epi_material *interior, GPtrArray *outside)
{
    for (int i = 0; mesh && i < EPI_CRATER_PLANES; i++) {
        epi_mesh *sides[2];
        const epi_cut_result result = outside ? epi_mesh_slice(mesh, &crater->planes[i], sides)
                                              : epi_mesh_cut(mesh, &crater->planes[i], interior, sides);
        if (result == EPI_CUT_IN_TWO)
            epi_mesh_free(mesh);
        else
            sides[result == EPI_CUT_ALL_IN_FRONT] = mesh;
        if (outside)
            g_ptr_array_add(outside, sides[1]);
        else
            epi_mesh_free(sides[1]);
        mesh = sides[0];
    }
    return mesh;
}

void epi_mesh_dig(const epi_mesh *solid, const epi_crater *crater, const epi_material *interior, epi_mesh *pieces[2])
{
    pieces[0] = NULL;
    pieces[1] = clip(epi_mesh_copy(solid), crater, interior, NULL);
    if (!pieces[1])
        return;
    g_autoptr(GPtrArray) kept = sort_out(solid, is_clear_of, crater), of_chip = sort_out(pieces[1], is_cap, crater);
    epi_mesh_free(clip(g_ptr_array_steal_index(kept, 0), crater, NULL, kept));
    turn_round(of_chip->pdata[1]);
    g_ptr_array_add(kept, g_ptr_array_steal_index(of_chip, 1));
    pieces[0] = epi_mesh_merge((const epi_mesh *const *)kept->pdata, NULL, kept->len);
    if (pieces[0]->index_count == 0)
        g_clear_pointer(&pieces[0], epi_mesh_free);
}
