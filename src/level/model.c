// The public calls that make levels of detail and impostors.
#include "level/level_data.h"
#include "mesh/detail/impostor.h"
#include "mesh/fault.h"

epi_level_model *epi_create_model(const epi_mesh *mesh, const epi_companion *companion, epi_error *error)
{
    const char *fault = find_mesh_fault(mesh, companion);
    if (!fault)
        fault = find_shape_fault(mesh);
    if (fault) {
        epi_set_error(error, "cannot make a model of a mesh: %s", fault);
        return NULL;
    }
    g_autoptr(GHashTable) pbr = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; companion && companion->pbr && i < mesh->section_count; i++)
        g_hash_table_insert(pbr, (void *)mesh->sections[i].material, (void *)companion->pbr[i]);
    epi_model *model = epi_model_new(&(epi_level_model){.mesh = EPI_NONE, .lod_count = 1, .lods = {mesh}}, pbr, true);
    epi_model_simplify(model, EPI_LOD_AUTO);
    return &model->shown;
}

void epi_destroy_model(epi_level_model *model)
{
    epi_model_free((epi_model *)model);
}

static epi_impostor *bake_from(const epi_level_model *model, uint32_t lod, epi_progress *progress, void *user)
{
    epi_impostor *impostor = epi_impostor_bake(model->lods[lod], model->companions[lod], progress, user);
    if (impostor)
        impostor->lod_size = epi_impostor_measure(impostor, model->lods[0], model->companions[0]);
    return impostor;
}

// Progress through the whole job, of which a bake is one part.
typedef struct part {
    epi_progress *progress;
    void *user;
    float from, to;
} part;

static bool report_part(void *user, float fraction)
{
    const part *own = user;
    return !own->progress || own->progress(own->user, own->from + fraction * (own->to - own->from));
}

epi_impostor *epi_bake_impostor(const epi_level_model *model, epi_progress *progress, void *user)
{
    if (!model || !model->wants_impostor)
        return NULL;
    // A level that passes for the model at well over the atlas's resolution is quicker to bake from. Where its error
    // and the impostor's add up to too much, a finer one is used.
    uint32_t source = epi_model_levels_above(model, 3 * epi_impostor_largest_size()) - 1;
    g_autoptr(epi_impostor) impostor = bake_from(model, source, report_part, &(part){progress, user, 0, 0.8f});
    if (impostor && source > 0 && impostor->lod_size < 0.6f * epi_impostor_largest_size()) {
        epi_impostor_free(impostor);
        impostor = bake_from(model, source / 2, report_part, &(part){progress, user, 0.8f, 1});
    }
    if (!impostor)
        return NULL;
    impostor->lod = MIN(epi_model_levels_above(model, impostor->lod_size), EPI_MAX_LODS - 1);
    if (progress && !progress(user, 1))
        return NULL;
    return impostor->lod_size > 0 && epi_model_gains_by_impostor(model, impostor->lod_size) ? g_steal_pointer(&impostor)
                                                                                            : NULL;
}

void epi_destroy_impostor(epi_impostor *impostor)
{
    epi_impostor_free(impostor);
}

epi_status epi_end_in_impostor(epi_world *world, epi_kind kind, const epi_impostor *impostor)
{
    epi_kind_desc desc;
    epi_status status = epi_read_kind(world, kind, &desc, sizeof desc);
    if (status != EPI_OK)
        return status;
    if (!impostor || impostor->lod < 1 || impostor->lod > MIN(desc.lod_count, EPI_MAX_LODS - 1))
        return EPI_BAD_ARGUMENT;
    desc.lod_count = impostor->lod + 1;
    desc.lod_sizes[impostor->lod - 1] = impostor->lod_size;
    return epi_update_kinds(world, &kind, &desc, 1);
}
