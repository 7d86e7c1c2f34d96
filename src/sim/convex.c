// Cuts the lump whose hull holds the most air, until little is left or there are enough hulls.
#include "sim/convex.h"

#include "math/vector.h"
#include "mesh/cut.h"
#include "mesh/mass.h"

#define MOST_HULLS 24
#define LUMP_CORNERS 40
#define AIR_TO_IGNORE 0.005 // of the whole mesh's hull

typedef struct lump {
    epi_mesh *mesh;
    epi_hull *hull;
    double volume, air;
} lump;

static vec corner(const epi_mesh *mesh, uint32_t index)
{
    return vec_of_floats(mesh->vertices[mesh->indices[index]].position);
}

// Twice its area long.
static vec normal_at(const epi_mesh *mesh, uint32_t index)
{
    const vec first = corner(mesh, index);
    return vec_cross(vec_sub(corner(mesh, index + 1), first), vec_sub(corner(mesh, index + 2), first));
}

// The faces of a solid cancel out. Those of a sheet or an open pot do not.
static bool is_solid(const epi_mesh *mesh)
{
    vec sum = {0, 0, 0};
    double area = 0;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        sum = vec_add(sum, normal_at(mesh, i));
        area += vec_length(normal_at(mesh, i));
    }
    return vec_length(sum) < 0.05 * area;
}

static lump make_lump(epi_mesh *mesh, bool solid)
{
    lump made = {mesh, epi_hull_of_mesh(mesh, LUMP_CORNERS), 0, 0};
    made.volume = made.hull ? epi_hull_mass(made.hull).volume : 0;
    made.air = made.volume - (solid ? epi_mesh_mass(mesh).volume : 0);
    return made;
}

static void clear_lump(lump *old)
{
    epi_mesh_free(old->mesh);
    epi_hull_free(old->hull);
}

static epi_plane plane_through(vec point, vec normal)
{
    float at[3], towards[3];
    vec_store_canonical(point, at);
    vec_store_canonical(vec_unit(normal), towards);
    return epi_plane_through(at, towards);
}

static epi_plane middle_plane(const epi_mesh *mesh)
{
    const vec min = vec_of_floats(mesh->min), max = vec_of_floats(mesh->max), size = vec_sub(max, min);
    const int axis = size.x >= fmax(size.y, size.z) ? 0 : size.z >= size.y ? 2 : 1;
    return plane_through(vec_mix(min, max, 0.5), (vec){axis == 0, axis == 1, axis == 2});
}

// That of the large face that lies deepest in the hull, which takes an L or a U apart exactly.
static epi_plane hollow_plane(const lump *whole)
{
    uint32_t best = 0;
    double most = 0;
    for (uint32_t i = 0; i < whole->mesh->index_count; i += 3) {
        const vec normal = normal_at(whole->mesh, i), point = corner(whole->mesh, i);
        for (size_t j = 0; j < whole->hull->point_count; j++) {
            const double above = vec_dot(vec_sub(vec_of_floats(whole->hull->points + 3 * j), point), normal);
            best = above > most ? i : best;
            most = above > most ? above : most;
        }
    }
    return plane_through(corner(whole->mesh, best), normal_at(whole->mesh, best));
}

// By whichever plane leaves less air.
static bool split(const lump *whole, bool solid, lump halves[2])
{
    const epi_plane planes[2] = {middle_plane(whole->mesh), hollow_plane(whole)};
    halves[0] = halves[1] = (lump){.volume = INFINITY};
    for (int i = 0; i < 2; i++) {
        epi_mesh *sides[2];
        if (epi_mesh_cut(whole->mesh, &planes[i], sides) != EPI_CUT_IN_TWO)
            continue;
        lump tried[2] = {make_lump(sides[0], solid), make_lump(sides[1], solid)};
        const bool better = tried[0].volume + tried[1].volume < 0.99 * (halves[0].volume + halves[1].volume);
        for (int side = 0; side < 2; side++) {
            clear_lump(better ? &halves[side] : &tried[side]);
            if (better)
                halves[side] = tried[side];
        }
    }
    return halves[0].mesh != NULL;
}

// Takes the mesh.
static void cover(epi_mesh *mesh, GPtrArray *hulls)
{
    const bool solid = is_solid(mesh);
    lump lumps[MOST_HULLS] = {make_lump(mesh, solid)};
    const double tolerable = AIR_TO_IGNORE * lumps[0].volume;
    int count = 1;
    while (count < MOST_HULLS) {
        lump *worst = lumps, halves[2];
        for (int i = 1; i < count; i++)
            worst = lumps[i].air > worst->air ? &lumps[i] : worst;
        if (!(worst->air > tolerable) || !worst->hull)
            break;
        if (!split(worst, solid, halves)) {
            worst->air = 0;
            continue;
        }
        clear_lump(worst);
        *worst = halves[0];
        lumps[count++] = halves[1];
    }
    for (int i = 0; i < count; i++) {
        epi_mesh_free(lumps[i].mesh);
        if (lumps[i].hull)
            g_ptr_array_add(hulls, lumps[i].hull);
    }
}

GPtrArray *sim_stand_in(const physics_collider *collider)
{
    GPtrArray *hulls = g_ptr_array_new_with_free_func((GDestroyNotify)epi_hull_free);
    if (collider->shape == PHYSICS_HULL)
        g_ptr_array_add(hulls,
                        epi_hull_new(collider->points, collider->point_count, 3 * sizeof(float), SIM_MOST_CORNERS));
    else
        cover(epi_mesh_from_triangles(collider->points, collider->indices, collider->triangle_count, NULL), hulls);
    return hulls;
}
