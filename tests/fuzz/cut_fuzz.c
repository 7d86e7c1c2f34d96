// Cuts meshes and hulls that are made from the input, and checks what the cutter promises.
//
// The input is a byte of flags, three planes, and then triangles or tetrahedra. Numbers are small whole ones, so that
// corners often coincide or lie in a plane, or else any finite floats.
#include "fuzz/target.h"

#include "../mesh/measures.h"
#include "mesh/builder.h"
#include "mesh/cut.h"
#include "mesh/detail/lods.h"
#include "mesh/fracture/cells.h"
#include "mesh/fracture/crater.h"
#include "mesh/fracture/fit.h"
#include "mesh/fracture/matter.h"
#include "mesh/mass.h"
#include "mesh/query.h"

#include <string.h>

enum { ANY_FLOATS = 1, SOLIDS = 2, COARSE = 4, SHATTER = 8, SIMPLIFY = 16 };

typedef struct reader {
    const uint8_t *data;
    size_t size;
    uint8_t flags;
} reader;

static void take(reader *input, void *value, size_t size)
{
    size = MIN(size, input->size);
    memcpy(value, input->data, size);
    input->data += size;
    input->size -= size;
}

static void take_vector(reader *input, float vector[3])
{
    for (int i = 0; i < 3; i++) {
        float real = 0;
        int8_t whole = 0;
        if (input->flags & ANY_FLOATS)
            take(input, &real, sizeof real);
        else
            take(input, &whole, sizeof whole);
        vector[i] = (isfinite(real) ? real : 0) + (float)(input->flags & COARSE ? whole % 4 : whole);
    }
}

static epi_mesh *take_mesh(reader *input)
{
    static uint8_t texels[] = {9, 9, 9, 0, 200, 100, 50, 255};
    static const epi_image image = {2, 1, texels};
    static const epi_material materials[2] = {
        {.color = {1, 1, 1, 1}},
        {.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image, .wrap = {EPI_WRAP_REPEAT, EPI_WRAP_MIRROR}}};
    static const int faces[4][3] = {{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}};
    bool solids = input->flags & SOLIDS;
    epi_builder *builder = epi_builder_new();
    for (int shape = 0; input->size > 0; shape++) {
        epi_vertex c[4] = {0};
        for (int i = 0; i < (solids ? 4 : 3); i++) {
            take_vector(input, c[i].position);
            memcpy(c[i].uv, c[i].position, sizeof c[i].uv);
            memcpy(c[i].color, c[i].position, sizeof c[i].position);
        }
        for (int f = 0; f < (solids ? 4 : 1); f++)
            epi_builder_add_flat(builder, &materials[shape % 3 == 2], &c[faces[f][0]], &c[faces[f][1]],
                                 &c[faces[f][2]]);
    }
    return epi_builder_finish(builder);
}

static void check_mesh(const epi_mesh *mesh)
{
    g_assert(mesh->index_count > 0 && mesh->index_count % 3 == 0);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        g_assert(mesh->indices[i] < mesh->vertex_count);
        const epi_vertex *vertex = &mesh->vertices[mesh->indices[i]];
        g_assert(isfinite(vec_length(vec_of_floats(vertex->position)) + vec_length(vec_of_floats(vertex->normal)) +
                          vec_length(vec_of_floats(vertex->color)) + vertex->uv[0] + vertex->uv[1]));
    }
}

// Returns one of the pieces, or a copy of the mesh.
static epi_mesh *check_cut(const epi_mesh *mesh, const epi_plane *plane)
{
    epi_mesh *pieces[2];
    if (epi_mesh_cut(mesh, plane, NULL, pieces) != EPI_CUT_IN_TWO) {
        g_assert(!pieces[0] && !pieces[1]);
        return epi_mesh_copy(mesh);
    }
    check_mesh(pieces[0]);
    check_mesh(pieces[1]);
    if (is_closed(mesh)) {
        g_assert(is_closed(pieces[0]) && is_closed(pieces[1]));
        // Rounding moves the new corners a little, and with them the faces.
        double reach = vec_length(vec_of_floats(mesh->min)) + vec_length(vec_of_floats(mesh->max));
        double slack = (1e-5 * reach + 1e-40) * (area_of(mesh) + reach * reach);
        g_assert(fabs(signed_volume(pieces[0]) + signed_volume(pieces[1]) - signed_volume(mesh)) <= slack);
    }
    epi_mesh_free(pieces[0]);
    return pieces[1];
}

static void check_hull(const epi_hull *hull)
{
    g_assert(hull->point_count > 0 && isfinite(epi_hull_mass(hull).volume));
    for (uint32_t i = 0; i < 3 * hull->triangle_count; i++)
        g_assert(hull->indices[i] < hull->point_count);
}

// All that a break does to a mesh.
static void check_fracture(const epi_mesh *mesh, bool terrain)
{
    g_auto(epi_matter) matter = epi_matter_of(mesh, terrain);
    if (!matter.solid)
        return;
    check_mesh(matter.solid);
    g_autoptr(GPtrArray) hulls = epi_fit_mesh(matter.solid, 4, 0);
    for (guint i = 0; i < hulls->len; i++)
        check_hull(hulls->pdata[i]);
    vec sites[4];
    epi_random random = {mesh->vertex_count};
    epi_choose_sites(&(epi_site_room){.mesh = matter.solid}, NULL, &random, sites, 4);
    epi_plane plane;
    if (epi_halve_sites(sites, 4, &plane) > 0)
        epi_mesh_free(check_cut(matter.solid, &plane));
    const epi_crater crater = epi_crater_at(sites[0], epi_mesh_diagonal(mesh) / 4, &random);
    epi_mesh *pieces[2];
    epi_mesh_dig(matter.solid, &crater, NULL, pieces);
    for (int i = 0; i < 2; i++) {
        if (pieces[i])
            check_mesh(pieces[i]);
        epi_mesh_free(pieces[i]);
    }
}

static void check_lods(const epi_mesh *mesh)
{
    epi_lod lods[4];
    g_autoptr(GHashTable) pbr = g_hash_table_new(NULL, NULL);
    const epi_look look = {pbr, epi_mesh_is_measurable(mesh) ? epi_crown_new(mesh) : NULL};
    g_autoptr(epi_companion) companion = epi_companion_new(&look, mesh, NULL);
    for (uint32_t i = epi_mesh_make_lods(mesh, companion, &look, lods, 4); i-- > 0;) {
        float point[3];
        check_mesh(lods[i].mesh);
        g_assert(isfinite(epi_mesh_contact_point(mesh, lods[i].mesh, point)));
        epi_mesh_free(lods[i].mesh);
        epi_companion_free(lods[i].companion);
    }
    epi_crown_free(look.crown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 1)
        return 0;
    reader input = {data + 1, size - 1, data[0]};
    epi_plane planes[3];
    for (int i = 0; i < 3; i++) {
        float point[3], normal[3];
        take_vector(&input, point);
        take_vector(&input, normal);
        planes[i] = epi_plane_through(point, normal);
    }
    g_autoptr(epi_mesh) mesh = take_mesh(&input);
    g_autoptr(epi_mesh) once = check_cut(mesh, &planes[0]);
    g_autoptr(epi_mesh) twice = check_cut(once, &planes[1]);
    epi_mesh_free(check_cut(twice, &planes[2]));

    g_autoptr(epi_hull) hull = epi_hull_of_mesh(mesh, input.flags >> 5 << 2);
    if (!hull)
        return 0;
    check_hull(hull);
    g_autoptr(epi_hull) clipped = epi_hull_clip(hull, planes, 3);
    if (clipped)
        check_hull(clipped);
    if (input.flags & SHATTER)
        check_fracture(mesh, input.flags & SIMPLIFY);
    if (input.flags & SIMPLIFY)
        check_lods(mesh);
    return 0;
}
