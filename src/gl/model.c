// What each kind looks like: meshes on the GPU, shared between the kinds that use them.
#include "gl/model.h"

#include "gl/batch.h"
#include "gl/failure.h"
#include "gl/program.h"

// --- Meshes ---

static const char *find_fault(const epi_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->index_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return "an index is past its vertices";
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        const epi_section *section = &mesh->sections[i];
        const epi_material *material = section->material;
        if ((uint64_t)section->first_index + section->index_count > MIN(mesh->index_count, INT32_MAX))
            return "a section is past its indices";
        if (!material)
            return "a section has no material";
        if (material->image && !(material->image->rgba && material->image->width && material->image->height))
            return "an image has no pixels";
        if ((unsigned)material->wrap[0] > EPI_WRAP_MIRROR || (unsigned)material->wrap[1] > EPI_WRAP_MIRROR)
            return "a material has an unknown wrap mode";
    }
    return NULL;
}

static void upload_geometry(gl_mesh *mesh, const epi_mesh *source, uint64_t *uploaded)
{
    static const struct {
        GLint floats;
        size_t offset;
    } attributes[] = {
        {3, offsetof(epi_vertex, position)},
        {3, offsetof(epi_vertex, normal)},
        {2, offsetof(epi_vertex, uv)},
        {4, offsetof(epi_vertex, color)},
    };
    size_t vertex_bytes = source->vertex_count * sizeof(epi_vertex), index_bytes = source->index_count * sizeof(GLuint);
    glGenVertexArrays(1, &mesh->vertex_array);
    glGenBuffers(2, mesh->buffers);
    glBindVertexArray(mesh->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, mesh->buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)vertex_bytes, source->vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)index_bytes, source->indices, GL_STATIC_DRAW);
    for (GLuint i = 0; i < G_N_ELEMENTS(attributes); i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, attributes[i].floats, GL_FLOAT, GL_FALSE, sizeof(epi_vertex),
                              epi_gl_offset(attributes[i].offset));
    }
    glEnableVertexAttribArray(GROUP_ATTRIBUTE);
    glVertexAttribDivisor(GROUP_ATTRIBUTE, GROUP_INSTANCES);
    glBindVertexArray(0);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    *uploaded += vertex_bytes + index_bytes;
}

static void release_mesh(gl_models *models, gl_mesh *mesh)
{
    if (!mesh || --mesh->users > 0)
        return;
    for (uint32_t i = 0; i < mesh->section_count; i++)
        epi_gl_release_texture(&models->textures, mesh->sections[i].texture);
    glDeleteVertexArrays(1, &mesh->vertex_array);
    glDeleteBuffers(2, mesh->buffers);
    g_hash_table_remove(models->meshes, mesh->source);
}

static bool copy_section(gl_models *models, const epi_section *source, gl_section *section)
{
    *section = (gl_section){source->first_index, source->index_count, *source->material, NULL, 0};
    section->material.image = NULL;
    if (!source->material->image)
        return true;
    section->sampler = epi_gl_sampler(&models->textures, source->material);
    section->texture = epi_gl_acquire_texture(&models->textures, source->material, &models->uploaded);
    return section->texture != NULL;
}

static gl_mesh *acquire_mesh(gl_models *models, const epi_mesh *source, epi_error *error)
{
    gl_mesh *mesh = g_hash_table_lookup(models->meshes, source);
    if (mesh) {
        mesh->users++;
        return mesh;
    }
    const char *fault = source ? find_fault(source) : "it is NULL";
    if (fault) {
        epi_gl_fail(error, "cannot draw a mesh: %s", fault);
        return NULL;
    }
    mesh = g_malloc0(sizeof *mesh + source->section_count * sizeof(gl_section));
    mesh->source = source;
    mesh->users = 1;
    g_hash_table_insert(models->meshes, (gpointer)source, mesh);
    for (; mesh->section_count < source->section_count; mesh->section_count++) {
        if (!copy_section(models, &source->sections[mesh->section_count], &mesh->sections[mesh->section_count])) {
            release_mesh(models, mesh);
            epi_gl_fail(error, "no memory for a mesh's image; use smaller images");
            return NULL;
        }
    }
    upload_geometry(mesh, source, &models->uploaded);
    return mesh;
}

// --- Models ---

static void clear_model(gl_models *models, gl_model *model)
{
    for (int lod = 0; lod < EPI_MAX_LODS; lod++)
        release_mesh(models, model->lods[lod]);
    *model = (gl_model){0};
}

void epi_gl_init_models(gl_models *models, bool srgb, bool trilinear)
{
    *models = (gl_models){
        .by_kind = g_array_new(false, true, sizeof(gl_model)),
        .meshes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    epi_gl_init_textures(&models->textures, srgb, trilinear);
}

void epi_gl_free_models(gl_models *models)
{
    epi_gl_remove_all_models(models);
    g_array_unref(models->by_kind);
    g_hash_table_unref(models->meshes);
    epi_gl_free_textures(&models->textures);
}

bool epi_gl_set_model(gl_models *models, const epi_world *world, epi_kind kind, const epi_model_desc *desc,
                      epi_error *error)
{
    epi_kind_desc about;
    if (epi_read_kind(world, kind, &about, sizeof about) != EPI_OK)
        return epi_gl_fail(error, "cannot set a model: the kind is not in the renderer's world");
    if (desc->lod_count < 1 || desc->lod_count > EPI_MAX_LODS)
        return epi_gl_fail(error, "a model has %u levels of detail; use 1 to %d", desc->lod_count, EPI_MAX_LODS);

    gl_model model = {.kind = kind, .sway = about.sway, .casts_shadow = desc->casts_shadow, .surface = desc->surface};
    for (int axis = 0; axis < 3; axis++) {
        model.anchor[axis] = about.anchor[axis];
        model.center[axis] = (about.bounds.min[axis] + about.bounds.max[axis]) / 2;
        model.root[axis] = CLAMP(about.anchor[axis], about.bounds.min[axis], about.bounds.max[axis]);
    }
    for (uint32_t lod = 0; lod < EPI_MAX_LODS; lod++) {
        model.lods[lod] = acquire_mesh(models, desc->lods[MIN(lod, desc->lod_count - 1)], error);
        if (!model.lods[lod]) {
            clear_model(models, &model);
            return false;
        }
    }
    if (kind.index >= models->by_kind->len)
        g_array_set_size(models->by_kind, kind.index + 1);
    gl_model *slot = &g_array_index(models->by_kind, gl_model, kind.index);
    clear_model(models, slot);
    *slot = model;
    return true;
}

void epi_gl_remove_model(gl_models *models, epi_kind kind)
{
    if (kind.index >= models->by_kind->len)
        return;
    gl_model *model = &g_array_index(models->by_kind, gl_model, kind.index);
    if (EPI_SAME(model->kind, kind))
        clear_model(models, model);
}

void epi_gl_remove_all_models(gl_models *models)
{
    for (guint i = 0; i < models->by_kind->len; i++)
        clear_model(models, &g_array_index(models->by_kind, gl_model, i));
    g_array_set_size(models->by_kind, 0);
}
