// What each kind looks like.
#include "gl/model.h"

#include "gl/failure.h"

#include <math.h>

static void clear_model(gl_models *models, gl_model *model)
{
    for (int lod = 0; lod < EPI_MAX_LODS; lod++)
        epi_gl_release_mesh(&models->meshes, model->lods[lod]);
    *model = (gl_model){0};
}

void epi_gl_init_models(gl_models *models, bool srgb, bool lit_at_pixels)
{
    *models = (gl_models){.by_kind = g_array_new(false, true, sizeof(gl_model))};
    epi_gl_init_meshes(&models->meshes, srgb, lit_at_pixels);
}

void epi_gl_free_models(gl_models *models)
{
    epi_gl_remove_all_models(models);
    g_array_unref(models->by_kind);
    epi_gl_free_meshes(&models->meshes);
}

static bool is_impostor(const epi_model_desc *desc, uint32_t lod)
{
    return desc->impostor && lod >= MAX(desc->impostor->lod, 1);
}

// Those before it are already in the model. One that repeats the last is not read again.
static gl_mesh *acquire_level(gl_models *models, gl_source *from, const gl_model *model, uint32_t lod, epi_error *error)
{
    const epi_model_desc *desc = from->desc;
    if (lod > 0 && (is_impostor(desc, lod) ? is_impostor(desc, lod - 1) : lod >= desc->lod_count)) {
        model->lods[lod - 1]->users++;
        return model->lods[lod - 1];
    }
    return is_impostor(desc, lod)
               ? epi_gl_acquire_impostor(&models->meshes, from, desc->impostor, error)
               : epi_gl_acquire_mesh(&models->meshes, from, desc->lods[lod], desc->companions[lod], error);
}

static bool check_model(const epi_model_desc *desc, epi_error *error)
{
    if (desc->lod_count < 1 || desc->lod_count > EPI_MAX_LODS)
        return epi_gl_fail(error, "a model has %u levels of detail; use 1 to %d", desc->lod_count, EPI_MAX_LODS);
    if (desc->texture_count > 0 && !desc->textures)
        return epi_gl_fail(error, "a model counts textures that it does not point to");
    // A larger size would reach outside the bounds that it is culled by.
    return (desc->value_blend >= 0 && desc->value_blend <= 1 && desc->value_size >= 0 && desc->value_size <= 1 &&
            isfinite(desc->value_color[0] + desc->value_color[1] + desc->value_color[2])) ||
           epi_gl_fail(error, "a model's value_blend and value_size must be from 0 to 1, and its value_color finite");
}

bool epi_gl_set_model(gl_models *models, const epi_world *world, epi_kind kind, const epi_model_desc *desc,
                      epi_error *error)
{
    epi_kind_desc about;
    if (epi_read_kind(world, kind, &about, sizeof about) != EPI_OK)
        return epi_gl_fail(error, "cannot set a model: the kind is not in the renderer's world");
    if (!check_model(desc, error))
        return false;

    gl_model model = {.kind = kind, .sway = about.sway, .casts_shadow = desc->casts_shadow, .surface = desc->surface};
    memcpy(model.value_color, desc->value_color, sizeof desc->value_color);
    model.value_color[3] = desc->value_blend;
    model.value_size = desc->value_size;
    model.shows_value = desc->value_blend > 0 || desc->value_size < 1;
    for (int axis = 0; axis < 3; axis++) {
        model.anchor[axis] = about.anchor[axis];
        model.center[axis] = (about.bounds.min[axis] + about.bounds.max[axis]) / 2;
        model.root[axis] = CLAMP(about.anchor[axis], about.bounds.min[axis], about.bounds.max[axis]);
    }
    g_auto(gl_source) from = epi_gl_open_source(desc);
    for (uint32_t lod = 0; lod < EPI_MAX_LODS; lod++) {
        model.lods[lod] = acquire_level(models, &from, &model, lod, error);
        if (!model.lods[lod]) {
            clear_model(models, &model);
            return false;
        }
    }
    model.is_all_double_sided = !model.lods[0]->has_foliage;
    for (uint32_t i = 0; i < model.lods[0]->section_count; i++)
        model.is_all_double_sided &= model.lods[0]->sections[i].material.double_sided;
    if (kind.index >= models->by_kind->len)
        g_array_set_size(models->by_kind, kind.index + 1);
    gl_model *slot = &g_array_index(models->by_kind, gl_model, kind.index);
    clear_model(models, slot);
    *slot = model;
    models->shows_values |= model.shows_value;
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
