// A model: a mesh with its levels of detail, and their companions.
#include "gltf/decode/model.h"

#include "gltf/limit.h"
#include "mesh/detail/impostor.h"
#include "mesh/detail/lods.h"
#include "mesh/detail/shells.h"

enum { AS_CHEAP_AS_A_QUAD = 8 }; // triangles, given what an impostor's pixels cost

static epi_model *dress(const epi_level_model *levels, const epi_look *look, const affine *frame)
{
    epi_model *model = g_new0(epi_model, 1);
    model->shown = *levels;
    model->look = (epi_look){g_hash_table_ref(look->pbr), look->crown};
    for (uint32_t i = 0; i < levels->lod_count; i++)
        model->shown.companions[i] = epi_companion_new(look, levels->lods[i], frame);
    return model;
}

epi_model *epi_model_new(const epi_level_model *levels, GHashTable *pbr, bool with_foliage)
{
    const epi_mesh *mesh = levels->lods[0];
    with_foliage = with_foliage && epi_mesh_is_measurable(mesh) && epi_has_memory(epi_mesh_work_bytes(mesh));
    epi_model *model = dress(levels, &(epi_look){pbr, with_foliage ? epi_crown_new(mesh) : NULL}, NULL);
    model->owns_crown = true;
    return model;
}

void epi_model_descend_from(epi_level_model *part, const epi_level_model *whole, const affine *frame)
{
    const epi_mesh *mesh = part->lods[0];
    double scale = frame ? cbrt(fabs(affine_determinant(frame))) : 1;
    double diameter = whole->whole_diameter > 0 ? whole->whole_diameter : epi_mesh_diagonal(whole->lods[0]);
    part->whole_diameter = max_float(part->whole_diameter, (float)(scale * diameter));
    part->kind_diameter = (float)epi_mesh_diagonal(mesh);
    part->wants_impostor |=
        whole->wants_impostor && mesh->index_count > 3 * AS_CHEAP_AS_A_QUAD && epi_mesh_is_measurable(mesh);
}

epi_model *epi_model_of_part(const epi_level_model *whole, const epi_mesh *const *lods, uint32_t count,
                             const affine *frame)
{
    epi_level_model levels = {.mesh = EPI_NONE, .lod_count = count, .lods = {lods[0]}};
    for (uint32_t i = 1; i < count; i++) {
        levels.lods[i] = lods[i];
        levels.lod_sizes[i - 1] = whole->lod_sizes[i - 1];
    }
    epi_model_descend_from(&levels, whole, frame);
    return dress(&levels, &epi_model_of(whole)->look, frame);
}

void epi_model_free(epi_model *model)
{
    if (!model)
        return;
    for (uint32_t i = 0; i < model->shown.lod_count; i++) {
        epi_companion_free((epi_companion *)model->shown.companions[i]);
        if (i > 0 && model->owns_coarser_meshes)
            epi_mesh_free((epi_mesh *)model->shown.lods[i]);
    }
    if (model->owns_crown)
        epi_crown_free(model->look.crown);
    g_hash_table_unref(model->look.pbr);
    g_free(model);
}

size_t epi_model_work_bytes(const epi_model *model)
{
    return 2 * epi_mesh_work_bytes(model->shown.lods[0]);
}

void epi_model_simplify(epi_model *model, epi_lod_mode mode)
{
    epi_level_model *shown = &model->shown;
    const epi_mesh *mesh = shown->lods[0];
    if (!epi_mesh_is_measurable(mesh) || !epi_has_memory(epi_model_work_bytes(model)))
        return;
    epi_lod lods[EPI_MAX_LODS - 1];
    uint32_t count = epi_mesh_make_lods(mesh, shown->companions[0], &model->look, lods, G_N_ELEMENTS(lods));
    for (uint32_t i = 0; i < count; i++) {
        shown->lod_sizes[i] = lods[i].size;
        shown->lods[i + 1] = lods[i].mesh;
        shown->companions[i + 1] = lods[i].companion;
    }
    shown->lod_count = count + 1;
    shown->wants_impostor = mode == EPI_LOD_AUTO && mesh->index_count > 3 * EPI_SIMPLE_TRIANGLES &&
                            epi_model_gains_by_impostor(shown, epi_model_impostor_limit(shown));
    model->owns_coarser_meshes = true;
}

uint32_t epi_model_levels_above(const epi_level_model *model, float size)
{
    uint32_t count = 1;
    while (count < model->lod_count && model->lod_sizes[count - 1] > size)
        count++;
    return count;
}

bool epi_model_gains_by_impostor(const epi_level_model *model, float size)
{
    const epi_mesh *replaced = model->lods[epi_model_levels_above(model, size * 0.99f) - 1];
    return replaced->index_count > 3 * AS_CHEAP_AS_A_QUAD;
}

// With two long sides and a short one, whichever axis is up, and a diameter of over twice that.
static bool is_squat(const epi_mesh *mesh)
{
    const vec sides = vec_sub(vec_of_floats(mesh->max), vec_of_floats(mesh->min));
    const double longest = vec_most(sides), shortest = -vec_most(vec_scale(sides, -1));
    const double middle = sides.x + sides.y + sides.z - longest - shortest;
    return middle >= 0.7 * longest && vec_length(sides) > 2 * shortest;
}

// A spreading tree's diameter is long for its height, and for its outline, so it may begin a rung sooner.
float epi_model_impostor_limit(const epi_level_model *model)
{
    return epi_impostor_largest_size(model->whole_diameter == 0 && is_squat(model->lods[0]) ? -1 : 0);
}

// A tree is to be an impostor when its height is 3.5% of the view. Its diameter is commonly 1.4 times that.
float epi_model_impostor_size(const epi_level_model *model)
{
    double diameter = epi_mesh_diagonal(model->lods[0]);
    return 1.4f * 0.035f * (float)(diameter / fmax(model->whole_diameter, diameter));
}

int epi_model_impostor_grade(const epi_level_model *model, float largest)
{
    const float size = model->whole_diameter > 0 ? min_float(epi_model_impostor_size(model), largest) : largest;
    int grade = 0;
    while (grade + 1 < EPI_IMPOSTOR_GRADES && epi_impostor_largest_size(grade + 1) >= size)
        grade++;
    return grade;
}
