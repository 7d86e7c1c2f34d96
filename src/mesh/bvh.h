// A tree of boxes (a BVH) over a mesh's triangles.
#ifndef EPI_MESH_BVH_H
#define EPI_MESH_BVH_H

#include "mesh/mesh.h"

typedef struct epi_bounds {
    vec min, max;
} epi_bounds;

#define EPI_NO_BOUNDS ((epi_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline epi_bounds epi_bounds_of(const epi_mesh *mesh)
{
    return (epi_bounds){vec_of_floats(mesh->min), vec_of_floats(mesh->max)};
}

static inline epi_bounds epi_bounds_merge(epi_bounds a, epi_bounds b)
{
    return (epi_bounds){vec_min(a.min, b.min), vec_max(a.max, b.max)};
}

static inline vec epi_bounds_apart(const epi_bounds *a, const epi_bounds *b)
{
    return vec_max(vec_max(vec_sub(a->min, b->max), vec_sub(b->min, a->max)), (vec){0});
}

static inline bool epi_bounds_exceed(const epi_bounds *inner, const epi_bounds *outer)
{
    return vec_most(vec_max(vec_sub(outer->min, inner->min), vec_sub(inner->max, outer->max))) > 0;
}

static inline double epi_bounds_gap(const epi_bounds *a, const epi_bounds *b)
{
    return vec_length(epi_bounds_apart(a, b));
}

static inline double epi_bounds_square_gap(const epi_bounds *box, vec point)
{
    const vec apart = epi_bounds_apart(box, &(epi_bounds){point, point});
    return vec_dot(apart, apart);
}

// Node i has the children 2i and 2i + 1, the root is 1, and the leaves start at `count`.
typedef struct epi_bvh {
    const epi_mesh *mesh;
    uint32_t count;
    epi_bounds *boxes;
    uint32_t *triangles; // of the leaves
} epi_bvh;

// The mesh has triangles, and must outlive it.
epi_bvh epi_bvh_of(const epi_mesh *mesh);
void epi_bvh_clear(epi_bvh *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_bvh, epi_bvh_clear)

// From a point to the nearest triangle, or `limit` if that is less.
double epi_bvh_distance(const epi_bvh *tree, vec point, double limit);

#endif
