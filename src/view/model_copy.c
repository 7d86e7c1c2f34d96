// A copy of a model, for another thread to read while the model itself may go.
#include "view/model_copy.h"

#include "mesh/detail/look.h"
#include "mesh/mesh.h"

typedef struct copy {
    epi_level_model model;
    GHashTable *materials; // from each of the original's to its own
} copy;

static epi_mesh *copy_mesh(const epi_mesh *mesh, GHashTable *materials)
{
    epi_mesh *own = epi_mesh_copy(mesh);
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        const epi_material *material = mesh->sections[i].material;
        if (!g_hash_table_contains(materials, material))
            g_hash_table_insert(materials, (void *)material, g_memdup2(material, sizeof *material));
        own->sections[i].material = g_hash_table_lookup(materials, material);
    }
    return own;
}

static epi_companion *copy_companion(const epi_companion *companion, const epi_mesh *mesh)
{
    epi_companion own = {sizeof own, g_memdup2(companion->pbr, mesh->section_count * sizeof(const epi_pbr *)),
                         g_memdup2(companion->foliage, mesh->vertex_count * sizeof(epi_foliage_vertex))};
    return g_memdup2(&own, sizeof own);
}

epi_level_model *model_copy(const epi_level_model *model)
{
    copy *own = g_new(copy, 1);
    *own = (copy){*model, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (uint32_t i = 0; i < model->lod_count; i++) {
        own->model.lods[i] = copy_mesh(model->lods[i], own->materials);
        own->model.companions[i] = copy_companion(model->companions[i], model->lods[i]);
    }
    return &own->model;
}

void model_copy_free(epi_level_model *model)
{
    for (uint32_t i = 0; i < model->lod_count; i++) {
        epi_mesh_free((epi_mesh *)model->lods[i]);
        epi_companion_free((epi_companion *)model->companions[i]);
    }
    g_hash_table_unref(((copy *)model)->materials);
    g_free(model);
}
