// Closing a shell, by filling its holes or by giving it a back.
#include "mesh/fracture/seal.h"

#include "mesh/builder.h"
#include "mesh/cap/cap.h"
#include "mesh/triangle.h"

// Holes are compared each with each, so past this many each is filled alone.
#define MOST_NESTED 256
// A slab narrows towards its back, or its edge would flicker in the face of the next wall or the roof.
#define TAPER 0.05

typedef struct hole {
    const GArray *edges; // NULL once it is filled
    vec normal, point;
    double area, length;
} hole;

static hole measure_hole(const GArray *edges)
{
    const epi_rim_edge *rim = (const epi_rim_edge *)edges->data;
    hole found = {edges, .point = vec_of_floats(rim[0].ends[0].position)};
    for (guint i = 0; i < edges->len; i++) {
        const vec from = vec_sub(vec_of_floats(rim[i].ends[0].position), found.point),
                  to = vec_sub(vec_of_floats(rim[i].ends[1].position), found.point);
        found.normal = vec_add(found.normal, vec_cross(from, to));
        found.length += vec_distance(from, to);
    }
    found.area = vec_length(found.normal) / 2;
    found.normal = vec_unit(found.normal);
    return found;
}

static int largest_first(const void *left, const void *right)
{
    const hole *a = left, *b = right;
    return (a->area < b->area) - (a->area > b->area);
}

// As the inner foot of a wall lies in its outer one.
static bool may_lie_in(const hole *inner, const hole *outer)
{
    return vec_dot(inner->normal, outer->normal) < -0.99 &&
           fabs(vec_dot(vec_sub(inner->point, outer->point), outer->normal)) < 1e-3 * outer->length;
}

epi_mesh *epi_fill_holes(const epi_shell *shell)
{
    g_autoptr(GPtrArray) loops = epi_trace_outline(shell->rim, shell->rim_count);
    g_autoptr(GArray) holes = g_array_new(FALSE, FALSE, sizeof(hole));
    for (guint i = 0; i < loops->len; i++) {
        const hole found = measure_hole(loops->pdata[i]);
        if (found.area > 1e-5 * found.length * found.length) // or else it is the slit at a T-junction
            g_array_append_val(holes, found);
    }
    g_array_sort(holes, largest_first);
    g_autoptr(GPtrArray) lids = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
    g_autoptr(GArray) rim = g_array_new(FALSE, FALSE, sizeof(epi_rim_edge));
    hole *all = (hole *)holes->data;
    for (guint i = 0; i < holes->len; i++) {
        if (!all[i].edges)
            continue;
        g_array_set_size(rim, 0);
        for (guint k = i; k < MAX(MIN(holes->len, MOST_NESTED), i + 1); k++) {
            if (all[k].edges && (k == i || may_lie_in(&all[k], &all[i]))) {
                g_array_append_vals(rim, all[k].edges->data, all[k].edges->len);
                all[k].edges = NULL;
            }
        }
        g_ptr_array_add(lids, epi_make_caps((const epi_rim_edge *)rim->data, rim->len, all[i].normal, NULL));
    }
    return lids->len ? epi_mesh_merge((const epi_mesh *const *)lids->pdata, NULL, lids->len) : NULL;
}

// The faces that meet at one position.
typedef struct junction {
    vec normal;  // their sum, by angle
    vec inward;  // along them, from the rim if that passes here
    double flat; // the least cosine between that and any of them
} junction;

static guint hash_position(gconstpointer position)
{
    const float *at = position;
    const double sum = at[0] + 3.1 * at[1] + 7.7 * at[2] + 0.0;
    return g_double_hash(&sum);
}

static gboolean same_position(gconstpointer left, gconstpointer right)
{
    const float *a = left, *b = right;
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static GHashTable *find_junctions(const epi_shell *shell)
{
    GHashTable *junctions = g_hash_table_new_full(hash_position, same_position, NULL, g_free);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < 3 * (size_t)shell->triangle_count; i++) {
            const epi_triangle triangle = epi_mesh_triangle(shell->mesh, shell->triangles[i / 3]);
            const float *position = epi_mesh_corner(shell->mesh, shell->triangles[i / 3], i % 3)->position;
            const vec cross = epi_triangle_cross(&triangle), *c = triangle.corners;
            junction *here = g_hash_table_lookup(junctions, position);
            if (!here)
                g_hash_table_insert(junctions, (void *)position,
                                    here = g_memdup2(&(junction){.flat = 1}, sizeof *here));
            const double along = vec_dot(vec_sub(c[(i + 1) % 3], c[i % 3]), vec_sub(c[(i + 2) % 3], c[i % 3]));
            if (vec_length(cross) > 0 && pass == 0)
                here->normal = vec_step(here->normal, vec_unit(cross), atan2(vec_length(cross), along));
            else if (vec_length(cross) > 0)
                here->flat = fmin(here->flat, vec_dot(vec_unit(cross), vec_unit(here->normal)));
        }
    }
    for (const epi_rim_edge *edge = shell->rim; edge < shell->rim + shell->rim_count; edge++) {
        const vec along = vec_sub(vec_of_floats(edge->ends[1].position), vec_of_floats(edge->ends[0].position));
        for (int i = 0; i < 2; i++) {
            junction *here = g_hash_table_lookup(junctions, edge->ends[i].position);
            if (here)
                here->inward = vec_add(here->inward, vec_unit(vec_cross(along, here->normal)));
        }
    }
    return junctions;
}

static epi_vertex behind(const epi_vertex *front, GHashTable *junctions, double thickness, vec direction)
{
    const junction *here = g_hash_table_lookup(junctions, front->position);
    if (here && vec_length(direction) == 0)
        direction =
            vec_step(vec_scale(here->inward, TAPER), vec_unit(here->normal), -1 / fmax(here->flat, 0.5)); // a mitre
    epi_vertex back = *front;
    vec_store_canonical(vec_step(vec_of_floats(front->position), direction, thickness), back.position);
    vec_store_canonical(vec_scale(vec_of_floats(front->normal), -1), back.normal);
    return back;
}

epi_mesh *epi_thicken(const epi_shell *shell, double thickness, vec direction)
{
    g_autoptr(GHashTable) junctions = find_junctions(shell);
    epi_builder *builder = epi_builder_new();
    for (uint32_t t = 0; t < shell->triangle_count; t++) {
        epi_vertex back[3];
        for (size_t i = 0; i < 3; i++)
            back[i] = behind(epi_mesh_corner(shell->mesh, shell->triangles[t], i), junctions, thickness, direction);
        epi_builder_add(builder, epi_mesh_material(shell->mesh, shell->triangles[t]), &back[0], &back[2], &back[1]);
    }
    for (uint32_t i = 0; i < shell->rim_count; i++) {
        const epi_vertex *ends = shell->rim[i].ends;
        const epi_vertex back[2] = {behind(&ends[0], junctions, thickness, direction),
                                    behind(&ends[1], junctions, thickness, direction)};
        epi_builder_add_flat(builder, shell->rim[i].material, &ends[0], &ends[1], &back[1]);
        epi_builder_add_flat(builder, shell->rim[i].material, &ends[0], &back[1], &back[0]);
    }
    return epi_builder_finish(builder);
}
