// Coarser versions of a mesh: solid parts lose edges through meshoptimizer, and loose leaves are thinned out.
#include "mesh/simplify.h"

#include "mesh/builder.h"
#include "mesh/parts.h"
#include "mesh/triangle.h"

#include <meshoptimizer.h>

#define SIMPLE_TRIANGLES 24
#define MIN_LOOSE_PARTS 8

typedef struct grade {
    float size;      // as in epi_lod
    float error;     // over the bounds' diameter: about a pixel at that size, in a view 720 high
    uint32_t stride; // one of so many loose parts is kept
    float area;      // the fraction of the surface that must be left
} grade;

static const grade grades[] = {
    {0.14f, 0.01f, 1, 0.75f}, {0.05f, 0.03f, 2, 0.65f}, {0.02f, 0.08f, 4, 0.5f}, {0.008f, 0.2f, 10, 0.35f}};

// Which differences keep two vertices in one place apart. Edges between such vertices can hardly be collapsed.
typedef enum seams { SEAMS_OF_TEXTURE, SEAMS_NONE } seams;

static double surface_area(const epi_mesh *mesh)
{
    double area = 0;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        area += vec_length(epi_triangle_cross(&triangle)) / 2;
    }
    return area;
}

// Normals never make seams, or nothing flat-shaded could be simplified. They are blended here.
static epi_mesh *weld(const epi_mesh *mesh, seams kept)
{
    bool textured = kept == SEAMS_OF_TEXTURE && mesh->sections[0].material->image;
    struct meshopt_Stream streams[] = {{mesh->vertices->position, sizeof(float[3]), sizeof(epi_vertex)},
                                       {mesh->vertices->uv, sizeof(float[2]), sizeof(epi_vertex)}};
    g_autofree uint32_t *remap = g_new(uint32_t, mesh->vertex_count);
    epi_mesh *welded = epi_mesh_copy(mesh);
    welded->vertex_count = (uint32_t)meshopt_generateVertexRemapMulti(remap, mesh->indices, mesh->index_count,
                                                                      mesh->vertex_count, streams, textured ? 2 : 1);
    meshopt_remapIndexBuffer(welded->indices, mesh->indices, mesh->index_count, remap);
    meshopt_remapVertexBuffer(welded->vertices, mesh->vertices, mesh->vertex_count, sizeof(epi_vertex), remap);

    g_autofree vec *normals = g_new0(vec, mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        normals[remap[i]] = vec_add(normals[remap[i]], vec_of_floats(mesh->vertices[i].normal));
    for (uint32_t i = 0; i < welded->vertex_count; i++)
        vec_store_canonical(vec_unit(normals[i]), welded->vertices[i].normal);
    return welded;
}

static bool is_flat_shaded(const epi_mesh *mesh)
{
    uint32_t count = mesh->index_count / 3, flat = 0;
    for (uint32_t t = 0; t < count; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        flat +=
            vec_dot(vec_unit(epi_triangle_cross(&triangle)), vec_of_floats(epi_mesh_corner(mesh, t, 0)->normal)) > 0.99;
    }
    return flat > count / 2;
}

// `mesh` has one material, and `error` is in its units.
static epi_mesh *collapse_edges(const epi_mesh *mesh, seams kept, double error)
{
    g_autoptr(epi_mesh) welded = weld(mesh, kept);
    const float *positions = welded->vertices->position;
    double scale = meshopt_simplifyScale(positions, welded->vertex_count, sizeof(epi_vertex));
    g_autofree uint32_t *indices = g_new(uint32_t, welded->index_count);
    size_t count = meshopt_simplify(indices, welded->indices, welded->index_count, positions, welded->vertex_count,
                                    sizeof(epi_vertex), 0, (float)fmin(error / scale, 1), 0, NULL);

    bool flat = is_flat_shaded(mesh);
    epi_builder *builder = epi_builder_new();
    for (size_t t = 0; t < count; t += 3) {
        epi_vertex c[3] = {welded->vertices[indices[t]], welded->vertices[indices[t + 1]],
                           welded->vertices[indices[t + 2]]};
        // Corners from both sides of a seam would stretch unrelated parts of the texture between them.
        for (int i = 0; kept == SEAMS_NONE && i < 2; i++)
            c[1].uv[i] = c[2].uv[i] = c[0].uv[i];
        (flat ? epi_builder_add_flat : epi_builder_add)(builder, mesh->sections[0].material, &c[0], &c[1], &c[2]);
    }
    return epi_builder_finish(builder);
}

// Keeps one part in `stride` and enlarges it to cover as much as they all did, within the bounds of `whole`. Parts
// too large to pass for leaves stay as they are.
static epi_mesh *thin_out(const epi_mesh *mesh, const epi_mesh *whole, uint32_t stride)
{
    g_autoptr(GPtrArray) parts = epi_mesh_split_connected(mesh);
    stride = CLAMP(parts->len / (MIN_LOOSE_PARTS / 2), 1, stride);
    vec low = vec_of_floats(whole->min), high = vec_of_floats(whole->max);
    double whole_area = surface_area(mesh);
    epi_builder *builder = epi_builder_new();
    for (uint32_t i = 0; i < parts->len; i++) {
        epi_mesh *part = parts->pdata[i];
        bool loose = surface_area(part) < whole_area * 2 / MIN_LOOSE_PARTS;
        // The golden ratio picks evenly without falling in step with a pattern in the parts' order.
        if (loose && fmod(i * 0.6180339887, 1) * stride >= 1)
            continue;
        vec center = vec_mix(vec_of_floats(part->min), vec_of_floats(part->max), 0.5);
        for (uint32_t v = 0; loose && v < part->vertex_count; v++) {
            vec enlarged = vec_mix(center, vec_of_floats(part->vertices[v].position), pow(stride, 0.4));
            vec_store_canonical(vec_min(vec_max(enlarged, low), high), part->vertices[v].position);
        }
        for (uint32_t t = 0; t < part->index_count / 3; t++)
            epi_builder_add_from(builder, part, t);
    }
    return epi_builder_finish(builder);
}

// Replaces `*best` by a candidate with clearly fewer triangles, if it has at least this area.
static void prefer(epi_mesh **best, epi_mesh *candidate, double area)
{
    bool better = candidate->index_count < 0.8 * (*best)->index_count && surface_area(candidate) >= area;
    epi_mesh_free(better ? *best : candidate);
    *best = better ? candidate : *best;
}

// `finer` is the level before, which stays if nothing does better. Both meshes have one material.
static epi_mesh *simplify_material(const epi_mesh *mesh, epi_mesh *finer, const epi_mesh *whole, const grade *level)
{
    const epi_material *material = mesh->sections[0].material;
    double error = level->error * vec_distance(vec_of_floats(whole->min), vec_of_floats(whole->max));
    double area = level->area * surface_area(mesh);
    epi_mesh *best = finer;
    prefer(&best, collapse_edges(mesh, SEAMS_OF_TEXTURE, error), area);
    if (level->stride == 1)
        return best;

    // From here on the texture's detail is too small to see, unless it gives the outline.
    if (material->image && material->alpha_cutoff == 0)
        prefer(&best, collapse_edges(mesh, SEAMS_NONE, error), area);
    g_autoptr(epi_mesh) thinned = thin_out(mesh, whole, level->stride);
    if (thinned->index_count > 0 && thinned->index_count < mesh->index_count) {
        prefer(&best, epi_mesh_copy(thinned), area);
        prefer(&best, collapse_edges(thinned, SEAMS_OF_TEXTURE, error / 2), area);
    }
    return best;
}

uint32_t epi_mesh_make_lods(const epi_mesh *mesh, epi_lod *lods, uint32_t capacity)
{
    // meshoptimizer works in floats, which the extent must fit.
    double diameter = vec_distance(vec_of_floats(mesh->min), vec_of_floats(mesh->max));
    if (mesh->index_count <= 3 * SIMPLE_TRIANGLES || !(diameter > 1e-15 && diameter < 1e15))
        return 0;

    g_autoptr(GPtrArray) originals = epi_mesh_split_by_material(mesh);
    g_autoptr(GPtrArray) current = epi_mesh_split_by_material(mesh);
    uint32_t count = 0, last_indices = mesh->index_count;
    for (size_t g = 0; g < G_N_ELEMENTS(grades) && count < capacity && last_indices > 3 * SIMPLE_TRIANGLES; g++) {
        for (uint32_t i = 0; i < current->len; i++)
            current->pdata[i] = simplify_material(originals->pdata[i], current->pdata[i], mesh, &grades[g]);
        g_autoptr(epi_mesh) level = epi_mesh_merge((const epi_mesh *const *)current->pdata, NULL, current->len);
        if (level->index_count > 0 && level->index_count <= 0.7 * last_indices) {
            last_indices = level->index_count;
            lods[count++] = (epi_lod){g_steal_pointer(&level), grades[g].size};
        }
    }
    return count;
}
