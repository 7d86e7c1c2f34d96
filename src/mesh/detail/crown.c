// Leaves are counted into a voxel grid as fog, through which light is swept from 26 directions. Each voxel keeps the
// mean of what arrives and where it mostly comes from: first-order spherical harmonics of ambient occlusion.
#include "mesh/detail/crown.h"

#include "math/triangle.h"
#include "mesh/detail/shells.h"
#include "mesh/detail/texel.h"
#include "mesh/random.h"
#include "mesh/triangle.h"

#include <string.h>

enum { FEWEST_LEAVES = 6, WIDEST_GRID = 24, MOST_WOOD_TESTS = 1 << 21 };

// Light bounces between leaves and passes through them, so the thickest crown keeps some. The gain makes up for the
// shade that an outer leaf gets from its own voxel.
static const double darkest = 0.16, gain = 1.08;

typedef struct voxel {
    float light, from[3];
} voxel;

struct epi_crown {
    const epi_mesh *mesh;
    GArray *wood; // an even sample of the triangles that are not leaves
    vec corner;   // the centre of the first voxel
    double cell;
    int sides[3];
    voxel voxels[];
};

static bool is_leaf(const epi_shell *shell, double plant_diameter)
{
    const epi_material *material = shell->material;
    // Walls are sheets too, but are large and seen from one side.
    return shell->area > 0 &&
           (material->alpha_cutoff > 0 ||
            (epi_shell_is_sheet(shell) && (material->double_sided || epi_shell_diameter(shell) < plant_diameter / 8)));
}

// --- Shade ---

static size_t voxel_count(const epi_crown *crown)
{
    return (size_t)crown->sides[0] * (size_t)crown->sides[1] * (size_t)crown->sides[2];
}

static size_t voxel_index(const epi_crown *crown, int x, int y, int z)
{
    return ((size_t)z * (size_t)crown->sides[1] + (size_t)y) * (size_t)crown->sides[0] + (size_t)x;
}

typedef struct neighbourhood {
    size_t voxels[8];
    float weights[8];
} neighbourhood;

static neighbourhood find_neighbourhood(const epi_crown *crown, vec point)
{
    double at[3];
    int low[3];
    vec_store(vec_scale(vec_sub(point, crown->corner), 1 / crown->cell), at);
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = clamp(at[axis], 0, crown->sides[axis] - 1.001);
        low[axis] = (int)at[axis];
        at[axis] -= low[axis];
    }
    neighbourhood around;
    for (int i = 0; i < 8; i++) {
        int x = i & 1, y = i >> 1 & 1, z = i >> 2;
        around.voxels[i] = voxel_index(crown, low[0] + x, low[1] + y, low[2] + z);
        around.weights[i] = (float)((x ? at[0] : 1 - at[0]) * (y ? at[1] : 1 - at[1]) * (z ? at[2] : 1 - at[2]));
    }
    return around;
}

// Adds the optical depth that a triangle gives to a ray across one voxel.
static void add_fog(const epi_crown *crown, uint32_t t, float *fog, epi_random *random)
{
    const epi_material *material = epi_mesh_material(crown->mesh, t);
    const epi_vertex *a = epi_mesh_corner(crown->mesh, t, 0), *b = epi_mesh_corner(crown->mesh, t, 1),
                     *c = epi_mesh_corner(crown->mesh, t, 2);
    epi_triangle triangle = epi_mesh_triangle(crown->mesh, t);
    double cells = vec_length(epi_triangle_cross(&triangle)) / 2 / (crown->cell * crown->cell);
    int samples = 1 + (int)fmin(8 * cells, 64);
    for (int i = 0; i < samples; i++) {
        float u = epi_random_between(random, 0, 1), v = epi_random_between(random, 0, 1);
        if (u + v > 1) {
            u = 1 - u;
            v = 1 - v;
        }
        float w = 1 - u - v;
        const float uv[2] = {w * a->uv[0] + u * b->uv[0] + v * c->uv[0], w * a->uv[1] + u * b->uv[1] + v * c->uv[1]};
        if (!epi_is_kept(material, uv, 1))
            continue;
        vec point =
            vec_step(vec_step(vec_scale(triangle.corners[0], w), triangle.corners[1], u), triangle.corners[2], v);
        neighbourhood around = find_neighbourhood(crown, point);
        for (int k = 0; k < 8; k++) // a leaf shows half of its area, on average
            fog[around.voxels[k]] += around.weights[k] * (float)(cells / 2 / samples);
    }
}

// `passed` is working memory: the light that leaves each voxel.
static void sweep(epi_crown *crown, const int towards[3], const float *fog, float *passed)
{
    const int *sides = crown->sides;
    float length = sqrtf((float)(abs(towards[0]) + abs(towards[1]) + abs(towards[2])));
    for (int k = 0; k < sides[2]; k++) {
        for (int j = 0; j < sides[1]; j++) {
            for (int i = 0; i < sides[0]; i++) {
                int x = towards[0] > 0 ? sides[0] - 1 - i : i, y = towards[1] > 0 ? sides[1] - 1 - j : j,
                    z = towards[2] > 0 ? sides[2] - 1 - k : k;
                bool outermost = (towards[0] && i == 0) || (towards[1] && j == 0) || (towards[2] && k == 0);
                float light =
                    outermost ? 1 : passed[voxel_index(crown, x + towards[0], y + towards[1], z + towards[2])];
                size_t index = voxel_index(crown, x, y, z);
                passed[index] = fog[index] > 0 ? light * expf(-fog[index] * length) : light;
                crown->voxels[index].light += light / 26;
                for (int axis = 0; axis < 3; axis++)
                    crown->voxels[index].from[axis] += light * (float)towards[axis] * (2.0f / 26 / length);
            }
        }
    }
}

static epi_crown *new_grid(const epi_mesh *mesh, uint32_t leaf_triangles)
{
    double extents[3];
    vec_store(vec_sub(vec_of_floats(mesh->max), vec_of_floats(mesh->min)), extents);
    epi_crown crown = {.mesh = mesh, .corner = vec_of_floats(mesh->min)};
    crown.cell = vec_most(vec_of(extents)) / clamp(2 * cbrt(leaf_triangles), 4, WIDEST_GRID);
    for (int axis = 0; axis < 3; axis++)
        crown.sides[axis] = (int)(extents[axis] / crown.cell) + 2;
    return memcpy(g_malloc0(sizeof crown + voxel_count(&crown) * sizeof(voxel)), &crown, sizeof crown);
}

epi_crown *epi_crown_new(const epi_mesh *mesh)
{
    double diameter = epi_mesh_diagonal(mesh);
    g_auto(epi_shells) shells = epi_find_shells(mesh, true);
    uint32_t leaves = 0, leaf_triangles = 0, triangles = mesh->index_count / 3;
    for (const epi_shell *shell = shells.items; shell != shells.items + shells.count; shell++) {
        leaves += is_leaf(shell, diameter);
        leaf_triangles += is_leaf(shell, diameter) ? shell->triangles : 0;
    }
    if (leaves < FEWEST_LEAVES)
        return NULL;

    epi_crown *crown = new_grid(mesh, leaf_triangles);
    crown->wood = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree float *fog = g_new0(float, 2 * voxel_count(crown));
    uint64_t stride = 1 + (uint64_t)(triangles - leaf_triangles) * leaves / MOST_WOOD_TESTS;
    epi_random random = {0};
    for (uint32_t t = 0, wood = 0; t < triangles; t++) {
        if (is_leaf(&shells.items[shells.of_vertex[mesh->indices[3 * t]]], diameter))
            add_fog(crown, t, fog, &random);
        else if (wood++ % stride == 0)
            g_array_append_val(crown->wood, t);
    }
    for (int i = 0; i < 27; i++)
        if (i != 13)
            sweep(crown, (int[]){i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}, fog, fog + voxel_count(crown));
    return crown;
}

void epi_crown_free(epi_crown *crown)
{
    if (crown)
        g_array_unref(crown->wood);
    g_free(crown);
}

static void find_shade(const epi_crown *crown, vec point, const affine *frame, epi_foliage_vertex *vertex)
{
    neighbourhood around = find_neighbourhood(crown, point);
    double light = 0, opening[3];
    vec from = {0};
    for (int i = 0; i < 8; i++) {
        light += around.weights[i] * crown->voxels[around.voxels[i]].light;
        from = vec_step(from, vec_of_floats(crown->voxels[around.voxels[i]].from), around.weights[i]);
    }
    vec_store(vec_scale(vec_unit(affine_direction(frame, from)), vec_length(from) * gain * (1 - darkest)), opening);
    vertex->openness = (uint8_t)lround(255 * fmin(darkest + light * gain * (1 - darkest), 1));
    for (int axis = 0; axis < 3; axis++)
        vertex->opening[axis] = (int8_t)lround(127 * clamp(opening[axis], -1, 1));
}

// --- Flutter ---

typedef struct wood_sphere {
    float center[3], radius;
} wood_sphere;

static wood_sphere *bound_wood(const epi_crown *crown)
{
    wood_sphere *spheres = g_new0(wood_sphere, crown->wood->len + 1);
    for (uint32_t i = 0; i < crown->wood->len; i++) {
        epi_triangle triangle = epi_mesh_triangle(crown->mesh, g_array_index(crown->wood, uint32_t, i));
        vec center = epi_triangle_center(&triangle);
        vec_store_floats(center, spheres[i].center);
        for (int k = 0; k < 3; k++)
            spheres[i].radius = max_float(spheres[i].radius, (float)vec_distance(center, triangle.corners[k]));
    }
    return spheres;
}

// What holds a leaf: the nearest wood, or in a plant that has none, its foot.
static vec find_holder(const epi_crown *crown, const wood_sphere *spheres, vec leaf)
{
    epi_box box = epi_mesh_bounds(crown->mesh);
    vec holder = box_closest(&box, (vec){0});
    double best = INFINITY;
    for (uint32_t i = 0; i < crown->wood->len; i++) {
        vec offset = vec_sub(vec_of_floats(spheres[i].center), leaf);
        if (vec_dot(offset, offset) >= (best + spheres[i].radius) * (best + spheres[i].radius))
            continue;
        epi_triangle t = epi_mesh_triangle(crown->mesh, g_array_index(crown->wood, uint32_t, i));
        unsigned corners;
        offset = closest_on_triangle(vec_sub(t.corners[0], leaf), vec_sub(t.corners[1], leaf),
                                     vec_sub(t.corners[2], leaf), &corners);
        if (vec_length(offset) < best) {
            best = vec_length(offset);
            holder = vec_add(leaf, offset);
        }
    }
    return holder;
}

typedef struct stalk {
    bool is_leaf;
    uint8_t phase;
    vec holder;     // in the coordinates of the leaf's mesh
    double nearest; // from there to the leaf's vertices
} stalk;

// From where the leaf is, to a precision that rounding seldom changes.
static uint8_t choose_phase(const epi_crown *crown, vec leaf)
{
    vec at = vec_scale(vec_sub(leaf, crown->corner), 16 / crown->cell);
    epi_random random = {(uint64_t)clamp(at.x + 0.37, 0, 999) << 20 | (uint64_t)clamp(at.y + 0.37, 0, 999) << 10 |
                         (uint64_t)clamp(at.z + 0.37, 0, 999)};
    return (uint8_t)epi_random_below(&random, 256);
}

static stalk *find_stalks(const epi_crown *crown, const epi_shells *shells, const affine *frame, const affine *inverse)
{
    g_autofree wood_sphere *spheres = bound_wood(crown);
    double diameter = epi_mesh_diagonal(crown->mesh) * cbrt(fabs(affine_determinant(frame)));
    stalk *stalks = g_new0(stalk, shells->count + 1);
    for (uint32_t i = 0; i < shells->count; i++) {
        vec center = affine_point(inverse, shells->items[i].center);
        if (is_leaf(&shells->items[i], diameter))
            stalks[i] = (stalk){true, choose_phase(crown, center),
                                affine_point(frame, find_holder(crown, spheres, center)), INFINITY};
    }
    return stalks;
}

epi_foliage_vertex *epi_crown_foliage(const epi_crown *crown, const epi_mesh *mesh, const affine *frame)
{
    const affine identity = AFFINE_IDENTITY;
    affine inverse = identity;
    frame = frame && affine_invert(frame, &inverse) ? frame : &identity;
    g_auto(epi_shells) shells = epi_find_shells(mesh, true);
    g_autofree stalk *stalks = find_stalks(crown, &shells, frame, &inverse);
    g_autofree bool *is_shared = g_new0(bool, mesh->vertex_count + 1); // a position that two shells have must stay
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        stalk *own = &stalks[shells.of_vertex[i]];
        own->nearest = fmin(own->nearest, vec_distance(own->holder, vec_of_floats(mesh->vertices[i].position)));
        is_shared[shells.welded[i]] |= shells.of_vertex[i] != shells.of_vertex[shells.welded[i]];
    }
    epi_foliage_vertex *foliage = g_new0(epi_foliage_vertex, mesh->vertex_count + 1);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const stalk *own = &stalks[shells.of_vertex[i]];
        vec position = vec_of_floats(mesh->vertices[i].position);
        find_shade(crown, affine_point(&inverse, position), frame, &foliage[i]);
        foliage[i].leaf = own->is_leaf ? 255 : 0;
        foliage[i].phase = own->phase;
        if (own->is_leaf && !is_shared[shells.welded[i]])
            foliage[i].reach = (float)(vec_distance(own->holder, position) - own->nearest);
    }
    return foliage;
}
