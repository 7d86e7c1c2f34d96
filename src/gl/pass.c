// The draw calls of one pass.
#include "gl/pass.h"

#include "gl/program.h"

// From this sway up a kind is taken for grass, which shrinks away in the distance. The rest dissolves.
static const float grass_sway = 0.5f;

// NULL if the pass leaves the batch out.
static const gl_model *model_of(const gl_pass *pass, const gl_models *models, const gl_batch *batch)
{
    const gl_model *model = &g_array_index(models->by_kind, gl_model, batch->kind);
    return !EPI_IS_NULL(model->kind) && (model->casts_shadow || !pass->shadow) ? model : NULL;
}

static unsigned motion_features(const gl_pass *pass, const gl_model *model)
{
    unsigned features = model->sway >= grass_sway && pass->frugal ? SHADER_SHRINKS : 0;
    if (!(model->sway > 0 || (pass->chains && !model->surface)))
        return features;
    // Grass at low quality does without branches, unless it may ride a tree or be ridden, and so must move alike.
    if (features && pass->plain && !pass->chains)
        features |= SHADER_PLAIN_SWAY;
    return features | SHADER_SWAYS | (pass->scene->pusher_count || pass->scene->jolt_count ? SHADER_DISTURBED : 0);
}

// Whether none of the batch can be fading. Decor that rides other decor may fall with that. A kind that has levels of
// detail needs a second program for while they fade, which in software is worth compiling only for a surface.
static bool is_solid(const gl_pass *pass, const gl_batch *batch, const gl_model *model)
{
    epi_kind_desc kind;
    return !batch->fades && epi_read_kind(pass->world, model->kind, &kind, sizeof kind) == EPI_OK &&
           kind.orphan != EPI_ORPHAN_FALL && (kind.view_distance == 0 || isinf(kind.view_distance)) &&
           (model->surface || (!pass->chains && (kind.lod_count == 1 || !pass->software)));
}

static unsigned features_of(const gl_pass *pass, const gl_batch *batch, const gl_model *model,
                            const gl_section *section)
{
    const gl_mesh *mesh = model->lods[batch->lod];
    unsigned features = motion_features(pass, model) | (pass->shadow ? SHADER_SHADOW : 0);
    if (pass->shadow ? model->value_size < 1 : model->shows_value)
        features |= SHADER_VALUED;
    if (pass->host_shadows)
        features |= SHADER_HOST_SHADOWS | (pass->host_shadows->target == GL_TEXTURE_2D ? 0 : SHADER_LAYERED);
    if (mesh->is_impostor)
        return features | SHADER_IMPOSTOR;
    if (mesh->has_foliage && (pass->shadow ? features & SHADER_SWAYS : !(features & SHADER_SHRINKS)))
        features |= SHADER_FOLIAGE;
    if (section->material.alpha_cutoff > 0)
        features |= SHADER_MASKED | (section->uneven[0] > 0 ? SHADER_UNEVEN : 0);
    else if (is_solid(pass, batch, model))
        features |= SHADER_SOLID;
    if (section->image.name && (features & SHADER_MASKED || !pass->shadow))
        features |= SHADER_TEXTURED;
    if (pass->shadow)
        return features;
    for (int i = 0; i < MAP_COUNT; i++)
        features |= section->maps[i].name ? (unsigned)SHADER_NORMAL_MAP << i : 0;
    if (section->image.name && section->glows)
        features |= SHADER_GLOWS;
    features |= section->image.recoded ? SHADER_RECODED : 0;
    features |= section->maps[MAP_EMISSION].recoded ? SHADER_RECODED_EMISSION : 0;
    return features | (section->pbr.size ? SHADER_PBR : 0) | (section->has_faces ? SHADER_TWO_SIDED : 0);
}

static void set_batch(const gl_program *program, const gl_pass *pass, const gl_batch *batch, const gl_model *model)
{
    // Moving the pointer stands in for the base instance that GL 3.3 lacks. A listed batch ignores what it reads.
    glBindVertexArray(model->lods[batch->lod]->vertex_array);
    glVertexAttribIPointer(GROUP_ATTRIBUTE, 2, GL_UNSIGNED_INT, 0,
                           epi_gl_offset(batch->first_group * sizeof(GLuint[2])));
    glFrontFace(batch->mirrored != pass->mirrored ? GL_CW : GL_CCW);
    glUniform1i(program->first_listed, batch->listed ? (GLint)batch->first_entry : -1);
    glUniform3fv(program->anchor, 1, model->anchor);
    glUniform3fv(program->center, 1, model->center);
    glUniform4f(program->root, model->root[0], model->root[1], model->root[2], model->sway >= grass_sway ? 1.0f : 0.0f);
    if (program->features & SHADER_VALUED) {
        glUniform4fv(program->value_color, 1, model->value_color);
        glUniform1f(program->value_size, model->value_size);
    }
}

static void bind_texture(GLuint unit, const gl_binding *binding)
{
    if (!binding->name)
        return;
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, binding->name);
    glBindSampler(unit, binding->sampler);
}

// Exporters mark rocks and bark as double-sided too, so that alone does not make a leaf. Foliage says of each vertex.
static bool may_be_leaf(const gl_model *model, const gl_mesh *mesh, const epi_material *material)
{
    if (mesh->is_impostor)
        return model->is_all_double_sided && model->sway > 0;
    return material->double_sided && (material->alpha_cutoff > 0 || model->sway > 0 || mesh->has_foliage);
}

static void set_section(const gl_program *program, const gl_pass *pass, const gl_model *model, const gl_mesh *mesh,
                        const gl_section *section)
{
    const epi_material *material = &section->material;
    const epi_pbr *pbr = &section->pbr;
    glUniform4fv(program->base_color, 1, material->color);
    glUniform3fv(program->emission, 1, material->emission);
    glUniform4f(program->finish, material->alpha_cutoff, material->double_sided, may_be_leaf(model, mesh, material),
                material->unlit);
    if (program->features & SHADER_UNEVEN)
        glUniform4fv(program->uneven, 1, section->uneven);
    if (program->features & SHADER_PBR) {
        glUniform4f(program->pbr, pbr->roughness, pbr->specular, pbr->normal_scale, pbr->occlusion_strength);
        glUniform3fv(program->map_emission, 1, pbr->emission);
        glUniformMatrix3x2fv(program->map_rows, MAP_COUNT, GL_TRUE, &section->map_rows[0][0][0]);
    }
    if (mesh->is_impostor) {
        glUniform4fv(program->epi_impostor_sphere, 1, mesh->impostor_sphere);
        glUniform4fv(program->epi_impostor_box, 1, mesh->impostor_box);
    }
    if (material->double_sided || pass->shadow)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);
    for (GLuint i = 0; i < MAP_COUNT; i++)
        bind_texture(UNIT_MAPS + i, &section->maps[i]);
    bind_texture(UNIT_IMAGE, &section->image);
}

// A software driver shades vertices on this thread, and leaves its other threads idle until a flush.
static void count_draw(const gl_pass *pass, uint64_t triangles, epi_draw_stats *stats)
{
    enum { FLUSH_TRIANGLES = 8192 };
    if (pass->software && stats->triangles % FLUSH_TRIANGLES + triangles >= FLUSH_TRIANGLES)
        glFlush();
    stats->draw_calls++;
    stats->triangles += triangles;
}

typedef struct draw {
    unsigned features;
    uint32_t batch, section;
} draw;

// From foliage down to plain rigid meshes, since the ground is mostly hidden by what grows on it. But impostors are
// far away, and go last.
static gint compare_draws(gconstpointer left, gconstpointer right)
{
    unsigned a = ((const draw *)left)->features ^ SHADER_IMPOSTOR,
             b = ((const draw *)right)->features ^ SHADER_IMPOSTOR;
    return a > b ? -1 : a < b;
}

// The sort is stable, so batches keep their order.
static GArray *list_draws(const gl_pass *pass, const gl_batches *batches, const gl_models *models)
{
    GArray *draws = g_array_sized_new(false, false, sizeof(draw), batches->list->len);
    for (guint i = 0; i < batches->list->len; i++) {
        const gl_batch *batch = &g_array_index(batches->list, gl_batch, i);
        const gl_model *model = model_of(pass, models, batch);
        const gl_mesh *mesh = model ? model->lods[batch->lod] : NULL;
        for (uint32_t s = 0; mesh && s < mesh->section_count; s++)
            if (mesh->sections[s].index_count > 0)
                g_array_append_val(draws, ((draw){features_of(pass, batch, model, &mesh->sections[s]), i, s}));
    }
    g_array_sort(draws, compare_draws);
    return draws;
}

static void draw_section(const gl_program *program, const gl_pass *pass, const gl_batch *batch, const gl_model *model,
                         uint32_t index, epi_draw_stats *stats)
{
    const gl_mesh *mesh = model->lods[batch->lod];
    const gl_section *section = &mesh->sections[index];
    set_batch(program, pass, batch, model);
    set_section(program, pass, model, mesh, section);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)section->index_count, GL_UNSIGNED_INT,
                            epi_gl_offset(section->first_index * sizeof(GLuint)), (GLsizei)batch->instances);
    count_draw(pass, (uint64_t)batch->instances * (section->index_count / 3), stats);
}

static uint32_t count_decor(const gl_pass *pass, const gl_batches *batches, const gl_models *models)
{
    uint32_t count = 0;
    for (guint i = 0; i < batches->list->len; i++) {
        const gl_batch *batch = &g_array_index(batches->list, gl_batch, i);
        const gl_model *model = model_of(pass, models, batch);
        if (model && !model->surface)
            count += batch->instances - batch->repeats;
    }
    return count;
}

bool epi_gl_draw_batches(const gl_pass *pass, const gl_batches *batches, const gl_models *models, gl_shading *shading,
                         epi_draw_stats *stats, epi_error *error)
{
    glActiveTexture(GL_TEXTURE0 + UNIT_ENTRIES);
    glBindTexture(GL_TEXTURE_BUFFER, batches->table.texture);
    glBindBuffer(GL_ARRAY_BUFFER, batches->table.buffer);

    glDepthFunc(pass->reversed ? GL_GREATER : GL_LESS);
    bool compiled = true;
    g_autoptr(GArray) draws = list_draws(pass, batches, models);
    const gl_program *program = NULL;
    for (guint i = 0; i < draws->len && compiled; i++) {
        const draw *next = &g_array_index(draws, draw, i);
        const gl_batch *batch = &g_array_index(batches->list, gl_batch, next->batch);
        if (!program || program->features != next->features)
            program = epi_gl_use_program(shading, next->features, pass, error);
        if ((compiled = program != NULL))
            draw_section(program, pass, batch, model_of(pass, models, batch), next->section, stats);
    }
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    if (!pass->shadow)
        stats->drawn = count_decor(pass, batches, models);
    return compiled;
}
