// Meshes and impostors on the GPU, shared between the kinds that use them.
#include "gl/mesh.h"

#include "gl/batch.h"
#include "gl/failure.h"
#include "gl/mask.h"
#include "gl/program.h"
#include "math/vector.h"
#include "mesh/fault.h"

// As the vertex shaders have them.
enum { POSITION, NORMAL, UV, COLOR, OPENING = GROUP_ATTRIBUTE + 1, LEAF, FACE };
enum { INDEX_BUFFER, VERTEX_BUFFER, FOLIAGE_BUFFER, FACE_BUFFER };

static guint hash_mesh(gconstpointer key)
{
    return g_direct_hash(((const gl_mesh *)key)->source);
}

static gboolean same_mesh(gconstpointer left, gconstpointer right)
{
    const gl_mesh *a = left, *b = right;
    return a->source == b->source && a->companion == b->companion && a->digest == b->digest;
}

void epi_gl_init_meshes(gl_meshes *meshes, bool srgb, bool lit_at_pixels)
{
    *meshes =
        (gl_meshes){.all = g_hash_table_new_full(hash_mesh, same_mesh, g_free, NULL), .lit_at_pixels = lit_at_pixels};
    epi_gl_init_textures(&meshes->textures, srgb, lit_at_pixels);
}

void epi_gl_free_meshes(gl_meshes *meshes)
{
    g_hash_table_unref(meshes->all);
    epi_gl_free_textures(&meshes->textures);
}

// --- Vertices ---

static void fill_buffer(gl_meshes *meshes, GLenum target, GLuint buffer, const void *data, size_t bytes)
{
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)bytes, data, GL_STATIC_DRAW);
    meshes->uploaded += bytes;
}

static void point_at_floats(GLuint attribute, GLint count, GLsizei stride, size_t offset)
{
    glEnableVertexAttribArray(attribute);
    glVertexAttribPointer(attribute, count, GL_FLOAT, GL_FALSE, stride, epi_gl_offset(offset));
}

static bool upload_foliage(gl_meshes *meshes, gl_mesh *mesh, const epi_foliage_vertex *foliage, uint32_t count)
{
    g_autofree float *floats = g_try_malloc_n((size_t)count + 1, sizeof(float[7]));
    for (size_t i = 0; floats && i < count; i++) {
        const epi_foliage_vertex *v = &foliage[i];
        const float own[7] = {(float)v->opening[0] / 127,
                              (float)v->opening[1] / 127,
                              (float)v->opening[2] / 127,
                              (float)v->openness / 255,
                              v->reach,
                              (float)v->phase / 256,
                              (float)v->leaf / 255};
        memcpy(floats + 7 * i, own, sizeof own);
    }
    if (!floats)
        return false;
    fill_buffer(meshes, GL_ARRAY_BUFFER, mesh->buffers[FOLIAGE_BUFFER], floats, count * sizeof(float[7]));
    point_at_floats(OPENING, 4, sizeof(float[7]), 0);
    point_at_floats(LEAF, 3, sizeof(float[7]), sizeof(float[4]));
    return mesh->has_foliage = true;
}

// Adds the normal of each triangle, as long as its area, and that area, to its corners' four floats. Returns whether
// the side that is seen matters: normals that lie in their triangles, as grass's often do, are the same from both.
static bool sum_faces(const epi_mesh *source, const gl_section *section, float (*sums)[4])
{
    const uint32_t *indices = source->indices + section->first_index;
    bool has_sides = false;
    for (uint32_t t = 0; t + 2 < section->index_count; t += 3) {
        vec first = vec_of_floats(source->vertices[indices[t]].position);
        vec cross = vec_cross(vec_sub(vec_of_floats(source->vertices[indices[t + 1]].position), first),
                              vec_sub(vec_of_floats(source->vertices[indices[t + 2]].position), first));
        for (uint32_t k = t; k < t + 3; k++) {
            vec_store_floats(vec_add(vec_of_floats(sums[indices[k]]), cross), sums[indices[k]]);
            sums[indices[k]][3] += (float)vec_length(cross);
            has_sides |=
                fabs(vec_dot(cross, vec_of_floats(source->vertices[indices[k]].normal))) > 0.1 * vec_length(cross);
        }
    }
    return has_sides;
}

// A pixel knows its triangle, but light at vertices needs this to turn a double-sided card's normal to the viewer.
static bool upload_faces(gl_meshes *meshes, gl_mesh *mesh, const epi_mesh *source)
{
    g_autofree void *memory = g_try_malloc0_n((size_t)source->vertex_count + 1, sizeof(float[4]));
    float(*faces)[4] = memory;
    bool is_needed = false;
    for (gl_section *section = mesh->sections; faces && section != mesh->sections + mesh->section_count; section++) {
        section->has_faces =
            section->material.double_sided && !section->material.unlit && sum_faces(source, section, faces);
        is_needed |= section->has_faces;
    }
    if (!is_needed)
        return faces != NULL;
    // Where the surface is round, as on a trunk, a vertex may face away while its triangles are seen from the front.
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        vec face = vec_of_floats(faces[i]);
        vec_store_floats(vec_length(face) > 0.95 * faces[i][3] ? vec_unit(face) : (vec){0}, faces[i]);
    }
    fill_buffer(meshes, GL_ARRAY_BUFFER, mesh->buffers[FACE_BUFFER], faces, source->vertex_count * sizeof *faces);
    point_at_floats(FACE, 3, sizeof *faces, 0);
    return true;
}

static bool upload_geometry(gl_meshes *meshes, gl_mesh *mesh, const epi_mesh *source, const epi_foliage_vertex *foliage)
{
    glGenVertexArrays(1, &mesh->vertex_array);
    glGenBuffers(G_N_ELEMENTS(mesh->buffers), mesh->buffers);
    glBindVertexArray(mesh->vertex_array);
    fill_buffer(meshes, GL_ELEMENT_ARRAY_BUFFER, mesh->buffers[INDEX_BUFFER], source->indices,
                source->index_count * sizeof(GLuint));
    fill_buffer(meshes, GL_ARRAY_BUFFER, mesh->buffers[VERTEX_BUFFER], source->vertices,
                source->vertex_count * sizeof(epi_vertex));
    point_at_floats(POSITION, 3, sizeof(epi_vertex), offsetof(epi_vertex, position));
    point_at_floats(NORMAL, 3, sizeof(epi_vertex), offsetof(epi_vertex, normal));
    point_at_floats(UV, 2, sizeof(epi_vertex), offsetof(epi_vertex, uv));
    point_at_floats(COLOR, 4, sizeof(epi_vertex), offsetof(epi_vertex, color));
    bool uploaded = (!foliage || upload_foliage(meshes, mesh, foliage, source->vertex_count)) &&
                    (meshes->lit_at_pixels || mesh->is_impostor || upload_faces(meshes, mesh, source));
    glEnableVertexAttribArray(GROUP_ATTRIBUTE);
    glVertexAttribDivisor(GROUP_ATTRIBUTE, GROUP_INSTANCES);
    glBindVertexArray(0);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    return uploaded;
}

// --- Materials ---

static const char no_memory[] = "no memory for it or its images; use smaller ones";

// Each of these three returns NULL, or why it failed.

static const char *bind_image(gl_meshes *meshes, gl_source *from, const epi_image *image, gl_texture_use use,
                              int threshold, GLuint sampler, gl_binding *binding)
{
    const epi_host_texture *hosts = epi_gl_find_host_texture(from, image);
    if (hosts) {
        *binding = (gl_binding){.name = hosts->name,
                                .recoded = use == TEXTURE_COLOR && hosts->has_srgb_format != meshes->textures.srgb};
        return glIsTexture(hosts->name) ? NULL : "one of the host's textures is not a texture of this context";
    }
    if (find_image_fault(image))
        return find_image_fault(image);
    gl_texture *texture = epi_gl_acquire_texture(&meshes->textures, image, epi_gl_digest_image(from, image), use,
                                                 threshold, &meshes->uploaded);
    if (!texture)
        return no_memory;
    *binding = (gl_binding){.name = texture->name, .sampler = sampler, .texture = texture};
    return NULL;
}

// An image that is not tiled may be a palette or an atlas, whose smallest mipmaps mix in the colours of other things.
// Bumps that alias look worse than those that mix, so data goes on until the section's own part of it is two texels.
static int choose_last_mip(const epi_mesh *mesh, const epi_section *section, const epi_texture *map, gl_texture_use use)
{
    const epi_image *image = map->image;
    if (!image)
        return ALL_MIPS;
    float narrowest = INFINITY; // in texels
    for (int k = 0; k < 2; k++) {
        float range[2];
        if (!epi_gl_find_uv_range(mesh, section, map->uv_rows[k], range))
            return ALL_MIPS;
        narrowest = fminf(narrowest, fmaxf(range[1] - range[0], 0) * (float)(k ? image->height : image->width));
    }
    const gulong texel =
        MAX(MAX(image->width, image->height) / SMALLEST_ATLAS, use == TEXTURE_DATA ? (gulong)narrowest / 2 : 0);
    return (int)CLAMP(g_bit_storage(texel) - 1, 4, ALL_MIPS);
}

static const char *bind_map(gl_meshes *meshes, gl_source *from, gl_section *section, uint32_t index,
                            const epi_texture *map, gl_texture_use use, int last_mip)
{
    if (!map->image)
        return NULL;
    memcpy(section->map_rows[index], map->uv_rows, sizeof map->uv_rows);
    meshes->maps_used = MAX(meshes->maps_used, index + 1);
    return bind_image(meshes, from, map->image, use, 0, epi_gl_sampler(&meshes->textures, map->wrap, false, last_mip),
                      &section->maps[index]);
}

static void suit_alpha_to_texture(const epi_mesh *mesh, const epi_section *source, gl_vertex_alpha alpha,
                                  gl_section *section)
{
    const epi_image *image = source->material->image;
    const float gain = epi_gl_alpha_gain(section->image.texture->threshold);
    section->material.color[3] *= gain;
    if (!alpha.varies)
        return;
    const gl_rims rims = epi_gl_measure_rims(mesh, source);
    section->uneven[0] = alpha.solid * section->material.color[3];
    section->uneven[1] = 1.001f * rims.peak / gain; // so that rounding cannot fail a solid vertex at a cutoff of 1
    section->uneven[2] = rims.width;
    section->uneven[3] = 1;
    for (uint32_t side = MAX(image->width, image->height); side > SMALLEST_ATLAS; side /= 2)
        section->uneven[3] *= 2;
}

static const char *copy_section(gl_meshes *meshes, gl_source *from, const epi_mesh *mesh, const epi_section *source,
                                const epi_pbr *pbr, gl_texture_use use, gl_section *section)
{
    const epi_material *material = source->material;
    // The mipmaps of a cut-out and of an impostor end where they should already.
    const bool is_opaque_color = use == TEXTURE_COLOR && material->alpha_cutoff == 0;
    const epi_texture color = {material->image, .uv_rows = {{1, 0, 0}, {0, 1, 0}}};
    const int last_mip = is_opaque_color ? choose_last_mip(mesh, source, &color, use) : ALL_MIPS;
    *section =
        (gl_section){.first_index = source->first_index, .index_count = source->index_count, .material = *material};
    const gl_vertex_alpha alpha = epi_gl_find_vertex_alpha(mesh, source);
    const char *fault = NULL;
    if (material->image)
        fault =
            bind_image(meshes, from, material->image, use, epi_gl_alpha_threshold(material, alpha),
                       epi_gl_sampler(&meshes->textures, material->wrap, material->nearest, last_mip), &section->image);
    if (section->image.texture)
        suit_alpha_to_texture(mesh, source, alpha, section);
    section->glows = !meshes->lit_at_pixels && !material->unlit && vec_length(vec_of_floats(material->emission)) > 0;
    if (!pbr || !meshes->lit_at_pixels)
        return fault;
    section->pbr = *pbr;
    const epi_texture *maps[MAP_COUNT] = {&pbr->normal_map, &pbr->roughness_map, &pbr->occlusion_map,
                                          &pbr->emission_map};
    for (uint32_t i = 0; i < MAP_COUNT && !fault; i++) {
        const gl_texture_use its_use = i == MAP_EMISSION ? TEXTURE_COLOR : TEXTURE_DATA;
        fault = bind_map(meshes, from, section, i, maps[i], its_use, choose_last_mip(mesh, source, maps[i], its_use));
    }
    return fault;
}

// --- Sharing ---

void epi_gl_release_mesh(gl_meshes *meshes, gl_mesh *mesh)
{
    if (!mesh || --mesh->users > 0)
        return;
    for (gl_section *section = mesh->sections; section != mesh->sections + mesh->section_count; section++) {
        epi_gl_release_texture(&meshes->textures, section->image.texture);
        for (int i = 0; i < MAP_COUNT; i++)
            epi_gl_release_texture(&meshes->textures, section->maps[i].texture);
    }
    glDeleteVertexArrays(1, &mesh->vertex_array);
    glDeleteBuffers(G_N_ELEMENTS(mesh->buffers), mesh->buffers);
    g_hash_table_remove(meshes->all, mesh);
}

static gl_mesh *share(gl_meshes *meshes, const gl_mesh *key)
{
    gl_mesh *mesh = g_hash_table_lookup(meshes->all, key);
    if (mesh)
        mesh->users++;
    return mesh;
}

static gl_mesh *add_mesh(gl_meshes *meshes, const gl_mesh *key, uint32_t section_count)
{
    gl_mesh *mesh = g_malloc0(sizeof *mesh + section_count * sizeof(gl_section));
    *mesh = *key;
    mesh->users = 1;
    mesh->section_count = section_count;
    g_hash_table_add(meshes->all, mesh);
    return mesh;
}

// `mesh` may be NULL.
static gl_mesh *give_up(gl_meshes *meshes, gl_mesh *mesh, const char *fault, epi_error *error)
{
    epi_gl_release_mesh(meshes, mesh);
    epi_gl_fail(error, "cannot draw a mesh: %s", fault);
    return NULL;
}

gl_mesh *epi_gl_acquire_mesh(gl_meshes *meshes, gl_source *from, const epi_mesh *source, const epi_companion *companion,
                             epi_error *error)
{
    const char *fault = find_layout_fault(source, companion);
    if (fault)
        return give_up(meshes, NULL, fault, error);
    const gl_mesh key = {
        .source = source, .companion = companion, .digest = epi_gl_digest_mesh(from, source, companion)};
    gl_mesh *mesh = share(meshes, &key);
    if (mesh)
        return mesh;
    mesh = add_mesh(meshes, &key, source->section_count);
    for (uint32_t i = 0; i < source->section_count && !fault; i++)
        fault = copy_section(meshes, from, source, &source->sections[i],
                             companion && companion->pbr ? companion->pbr[i] : NULL, TEXTURE_COLOR, &mesh->sections[i]);
    if (!fault && !upload_geometry(meshes, mesh, source, companion ? companion->foliage : NULL))
        fault = no_memory;
    return fault ? give_up(meshes, mesh, fault, error) : mesh;
}

gl_mesh *epi_gl_acquire_impostor(gl_meshes *meshes, gl_source *from, const epi_impostor *source, epi_error *error)
{
    if (source->size < sizeof *source || source->views < 2 || find_image_fault(&source->color) ||
        find_image_fault(&source->normal) || find_image_fault(&source->surface)) {
        epi_gl_fail(error, "cannot draw an impostor that lacks its size, views or images; use epi_bake_impostor");
        return NULL;
    }
    const gl_mesh key = {.source = source, .digest = epi_gl_digest_impostor(from, source), .is_impostor = true};
    gl_mesh *mesh = share(meshes, &key);
    if (mesh)
        return mesh;
    const epi_material paint = {
        .image = &source->color, .wrap = {EPI_WRAP_CLAMP, EPI_WRAP_CLAMP}, .double_sided = true};
    epi_vertex corners[] = {{.position = {-1, -1}}, {.position = {1, -1}}, {.position = {-1, 1}}, {.position = {1, 1}}};
    const epi_mesh quad = {corners,           (uint32_t[]){0, 1, 2, 2, 1, 3}, &(epi_section){0, 6, &paint}, 4, 6,
                           .section_count = 1};
    mesh = add_mesh(meshes, &key, 1);
    memcpy(mesh->impostor_sphere, source->center, sizeof source->center);
    memcpy(mesh->impostor_box, source->half, sizeof source->half);
    mesh->impostor_sphere[3] = source->radius;
    mesh->impostor_box[3] = (float)source->views;
    const char *fault = copy_section(meshes, from, &quad, quad.sections, NULL, TEXTURE_ATLAS, mesh->sections);
    const epi_texture maps[] = {{.image = &source->normal}, {.image = &source->surface}};
    for (uint32_t i = 0; i < G_N_ELEMENTS(maps) && !fault; i++)
        fault = bind_map(meshes, from, mesh->sections, i, &maps[i], TEXTURE_ATLAS, ALL_MIPS);
    if (!fault && !upload_geometry(meshes, mesh, &quad, NULL))
        fault = no_memory;
    return fault ? give_up(meshes, mesh, fault, error) : mesh;
}
