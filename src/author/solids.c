// Tests points against a level's colliders, through a BVH of its bodies and copies.
#include "author/solids.h"

#include "level/prefabs.h"
#include "math/frame.h"
#include "mesh/box_index.h"

struct epi_solids {
    const epi_level *level;
    epi_box_index bodies, copies;
    GArray *heeded;     // the level's number for each of those copies; NULL if they are all
    GHashTable *shells; // by the points of a hull or mesh
};

// A collider's triangles, if they are closed.
typedef struct shell {
    epi_part part;
    epi_box_index triangles;
} shell;

static vec corner_of(const epi_part *part, uint32_t triangle, uint32_t corner)
{
    return vec_of_floats(part->points + 3 * (size_t)part->indices[3 * (size_t)triangle + corner]);
}

static epi_bounds bounds_of_triangle(uint32_t triangle, const void *part)
{
    const vec a = corner_of(part, triangle, 0), b = corner_of(part, triangle, 1), c = corner_of(part, triangle, 2);
    return (epi_bounds){vec_min(a, vec_min(b, c)), vec_max(a, vec_max(b, c))};
}

static void free_shell(gpointer memory)
{
    epi_box_index_clear(&((shell *)memory)->triangles);
    g_free(memory);
}

typedef struct crossing {
    const epi_part *part;
    vec from;
    int winding;
} crossing;

// Seen from above. A point on an edge is on the left of it in just one direction, so no crack is missed or counted
// twice.
static bool is_left_of(vec a, vec b)
{
    const double side = a.z * b.x - a.x * b.z;
    return side != 0 ? side > 0 : a.x != b.x ? a.x > b.x : a.z > b.z;
}

static void cross_triangle(uint32_t triangle, void *context)
{
    crossing *ray = context;
    vec c[3];
    for (uint32_t i = 0; i < 3; i++)
        c[i] = vec_sub(corner_of(ray->part, triangle, i), ray->from);
    const int left = is_left_of(c[0], c[1]) + is_left_of(c[1], c[2]) + is_left_of(c[2], c[0]);
    const vec normal = vec_cross(vec_sub(c[1], c[0]), vec_sub(c[2], c[0]));
    if (left % 3 == 0 && vec_dot(normal, c[0]) * normal.y > 0)
        ray->winding += normal.y > 0 ? 1 : -1;
}

// By its winding number, along a ray straight up, so that shells may overlap.
static bool shell_holds(epi_solids *solids, const epi_part *part, vec point)
{
    shell *own = g_hash_table_lookup(solids->shells, part->points);
    if (!own) {
        own = g_new(shell, 1);
        const uint32_t count = part->type == EPI_PART_HULL || epi_part_is_closed(part) ? part->triangle_count : 0;
        *own = (shell){*part, epi_box_index_of(count, bounds_of_triangle, part)};
        g_hash_table_insert(solids->shells, (gpointer)part->points, own);
    }
    crossing ray = {&own->part, point, 0};
    epi_box_index_find(&own->triangles, &(epi_sweep){point, .motion.y = 2 * EPI_MAX_NUMBER}, cross_triangle, &ray);
    return ray.winding != 0;
}

static bool part_holds(epi_solids *solids, const epi_part *part, vec in_body)
{
    const vec p = vec_unrotate(part->rotation, vec_sub(in_body, vec_of_floats(part->position)));
    switch (part->type) {
    case EPI_PART_SPHERE:
    case EPI_PART_CAPSULE:
        return vec_length((vec){p.x, fmax(fabs(p.y) - part->half_height, 0), p.z}) < part->radius;
    case EPI_PART_CYLINDER:
        return hypot(p.x, p.z) < part->radius && fabs(p.y) < part->half_height;
    case EPI_PART_BOX:
        return vec_most(vec_sub(vec_abs(p), vec_of_floats(part->half_extents))) < 0;
    case EPI_PART_PLANE:
        return p.y < 0;
    default:
        return shell_holds(solids, part, p);
    }
}

static bool body_holds(epi_solids *solids, const epi_level *level, uint32_t index, vec point)
{
    const epi_level_body *body = epi_level_body_at(level, index);
    const vec local = pose_local_point(&body->pose, point);
    bool holds = false;
    for (uint32_t i = 0; body->piece == EPI_NONE && !holds && i < body->collider_count; i++) {
        const epi_part part = epi_level_full_part(level, body->first_collider + i);
        holds = part_holds(solids, &part, local);
    }
    return holds;
}

typedef struct probe {
    epi_solids *solids;
    vec point;
    uint32_t but;
    bool is_held;
} probe;

static void try_body(uint32_t body, void *context)
{
    probe *at = context;
    at->is_held = at->is_held || (body != at->but && body_holds(at->solids, at->solids->level, body, at->point));
}

static uint32_t copy_at(const epi_solids *solids, uint32_t item)
{
    return solids->heeded ? g_array_index(solids->heeded, uint32_t, item) : item;
}

static void try_copy(uint32_t item, void *context)
{
    probe *at = context;
    if (at->is_held)
        return;
    const epi_prefab *prefab = epi_prefab_of_copy(at->solids->level, copy_at(at->solids, item));
    const epi_transform transform = epi_copy_transform(at->solids->level, copy_at(at->solids, item));
    const affine place = affine_of_transform(&transform);
    affine inverse;
    if (!affine_invert(&place, &inverse))
        return;
    const vec local = affine_point(&inverse, at->point);
    for (uint32_t i = 0; i < prefab->level->info.body_count && epi_bounds_square_gap(&prefab->bounds, local) == 0; i++)
        at->is_held = at->is_held || body_holds(at->solids, prefab->level, i, local);
}

bool epi_solids_hold(epi_solids *solids, vec point, uint32_t but)
{
    probe at = {solids, point, but, false};
    epi_box_index_find(&solids->bodies, &(epi_sweep){.from = point}, try_body, &at);
    epi_box_index_find(&solids->copies, &(epi_sweep){.from = point}, try_copy, &at);
    return at.is_held;
}

static epi_bounds bounds_of_body(uint32_t body, const void *level)
{
    const affine frame = affine_of_pose(&epi_level_body_at(level, body)->pose);
    const epi_bounds bounds = epi_body_bounds(level, body, &frame);
    return bounds.min.x <= bounds.max.x ? bounds : (epi_bounds){frame.position, frame.position};
}

static epi_bounds bounds_of_copy(uint32_t item, const void *context)
{
    const epi_solids *solids = context;
    return epi_copy_bounds(solids->level, copy_at(solids, item));
}

epi_solids *epi_solids_of_bodies(const epi_level *level)
{
    epi_solids *solids = g_new(epi_solids, 1);
    *solids = (epi_solids){level, epi_box_index_of(level->info.body_count, bounds_of_body, level),
                           epi_box_index_of(0, bounds_of_copy, solids),
                           .shells = g_hash_table_new_full(NULL, NULL, NULL, free_shell)};
    return solids;
}

void epi_solids_heed(epi_solids *solids, GArray *copies)
{
    g_clear_pointer(&solids->heeded, g_array_unref);
    solids->heeded = copies ? g_array_ref(copies) : NULL;
    epi_box_index_clear(&solids->copies);
    solids->copies = epi_box_index_of(copies ? copies->len : solids->level->info.copy_count, bounds_of_copy, solids);
}

epi_solids *epi_solids_new(const epi_level *level)
{
    epi_solids *solids = epi_solids_of_bodies(level);
    epi_solids_heed(solids, NULL);
    return solids;
}

void epi_solids_free(epi_solids *solids)
{
    epi_box_index_clear(&solids->bodies);
    epi_box_index_clear(&solids->copies);
    g_clear_pointer(&solids->heeded, g_array_unref);
    g_hash_table_unref(solids->shells);
    g_free(solids);
}
