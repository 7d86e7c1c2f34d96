// The public calls that make levels of detail and impostors.
#include "level/level_data.h"
#include "mesh/detail/impostor.h"
#include "mesh/detail/shells.h"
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

// A level that passes for the model at well over the atlas's resolution is quicker to bake from, and a small atlas is
// quicker to fill. Where their errors add up to too much, finer ones are tried. NULL if it is stopped, or memory is
// short.
static epi_impostor *bake_until_alike(const epi_level_model *model, float largest, epi_progress *progress, void *user)
{
    static const float done[] = {0, 0.7f, 0.9f, 1};
    uint32_t lod = epi_model_levels_above(model, 3 * epi_impostor_largest_size(0)) - 1;
    int grade = epi_model_impostor_grade(model, largest);
    // There is only one of a piece, so a pixel or two do not add up as they would over a field.
    g_autoptr(epi_gauge) gauge = epi_gauge_new(model->lods[0], model->companions[0], model->whole_diameter > 0 ? 2 : 0);
    g_autoptr(epi_impostor) best = NULL;
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(done); i++, lod /= 2, grade = MAX(grade - 1, 0)) {
        epi_impostor *next = epi_impostor_bake(model->lods[lod], model->companions[lod], grade, report_part,
                                               &(part){progress, user, done[i], done[i + 1]});
        if (!next)
            return NULL;
        // An atlas often passes a rung above its own, which a wide tree needs to be on time by its height.
        const float first = CLAMP(largest, epi_impostor_largest_size(grade), epi_impostor_largest_size(grade - 1));
        next->lod_size = epi_impostor_measure(next, first, gauge);
        const bool is_better = !best || next->lod_size > best->lod_size;
        epi_impostor_free(is_better ? best : next);
        best = is_better ? next : best;
        if (best->lod_size >= min_float(epi_model_impostor_size(model), largest) || (lod == 0 && grade == 0))
            break;
    }
    return g_steal_pointer(&best);
}

epi_impostor *epi_bake_impostor_up_to(const epi_level_model *model, float largest, epi_progress *progress, void *user)
{
    g_autoptr(epi_impostor) impostor =
        model && model->wants_impostor ? bake_until_alike(model, largest, progress, user) : NULL;
    if (!impostor)
        return NULL;
    if (model->kind_diameter > 0)
        impostor->lod_size *= model->kind_diameter / (float)epi_mesh_diagonal(model->lods[0]);
    impostor->lod_size = min_float(impostor->lod_size, largest);
    impostor->lod = MIN(epi_model_levels_above(model, impostor->lod_size), EPI_MAX_LODS - 1);
    if (progress && !progress(user, 1))
        return NULL;
    return impostor->lod_size > 0 && epi_model_gains_by_impostor(model, impostor->lod_size) ? g_steal_pointer(&impostor)
                                                                                            : NULL;
}

epi_impostor *epi_bake_impostor(const epi_level_model *model, epi_progress *progress, void *user)
{
    return epi_bake_impostor_up_to(model, model ? epi_model_impostor_limit(model) : 0, progress, user);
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
