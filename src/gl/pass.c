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

static unsigned features_of(const gl_pass *pass, const gl_model *model, const gl_section *section)
{
    unsigned features = pass->shadow ? SHADER_SHADOW : 0;
    if (model->sway > 0 || (pass->chains && !model->surface))
        features |= SHADER_SWAYS | (pass->scene->pusher_count || pass->scene->jolt_count ? SHADER_DISTURBED : 0);
    if (model->sway >= grass_sway && pass->frugal)
        features |= SHADER_SHRINKS;
    if (section->material.alpha_cutoff > 0)
        features |= SHADER_MASKED;
    if (section->texture && (features & SHADER_MASKED || !pass->shadow))
        features |= SHADER_TEXTURED;
    return features;
}

static void set_batch(const gl_program *program, const gl_batch *batch, const gl_model *model)
{
    // Moving the pointer stands in for the base instance that GL 3.3 lacks. A listed batch ignores what it reads.
    glBindVertexArray(model->lods[batch->lod]->vertex_array);
    glVertexAttribIPointer(GROUP_ATTRIBUTE, 2, GL_UNSIGNED_INT, 0,
                           epi_gl_offset(batch->first_group * sizeof(GLuint[2])));
    glFrontFace(batch->mirrored ? GL_CW : GL_CCW);
    glUniform1i(program->first_listed, batch->listed ? (GLint)batch->first_entry : -1);
    glUniform3fv(program->anchor, 1, model->anchor);
    glUniform3fv(program->center, 1, model->center);
    glUniform4f(program->root, model->root[0], model->root[1], model->root[2], model->sway >= grass_sway ? 1.0f : 0.0f);
}

static void set_section(const gl_program *program, const gl_pass *pass, const gl_model *model,
                        const gl_section *section)
{
    // Exporters mark rocks as double-sided too, so that alone does not make a leaf.
    const epi_material *material = &section->material;
    bool leaf = material->double_sided && (material->alpha_cutoff > 0 || model->sway > 0);
    glUniform4fv(program->base_color, 1, material->color);
    glUniform3fv(program->emission, 1, material->emission);
    glUniform4f(program->finish, material->alpha_cutoff, material->double_sided, leaf, material->unlit);
    if (material->double_sided || pass->shadow)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);
    if (section->texture) {
        glBindTexture(GL_TEXTURE_2D, section->texture->name);
        glBindSampler(UNIT_IMAGE, section->sampler);
    }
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

// Draws the sections that have exactly these features, and returns a bit for each other set that it met.
// With no program it only looks.
static uint64_t draw_sections(const gl_program *program, unsigned features, const gl_pass *pass,
                              const gl_batches *batches, const gl_models *models, epi_draw_stats *stats)
{
    uint64_t met = 0;
    for (guint i = 0; i < batches->list->len; i++) {
        const gl_batch *batch = &g_array_index(batches->list, gl_batch, i);
        const gl_model *model = model_of(pass, models, batch);
        for (uint32_t s = 0; model && s < model->lods[batch->lod]->section_count; s++) {
            const gl_section *section = &model->lods[batch->lod]->sections[s];
            unsigned its_features = features_of(pass, model, section);
            met |= UINT64_C(1) << its_features;
            if (!program || its_features != features || section->index_count == 0)
                continue;
            set_batch(program, batch, model);
            set_section(program, pass, model, section);
            glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)section->index_count, GL_UNSIGNED_INT,
                                    epi_gl_offset(section->first_index * sizeof(GLuint)), (GLsizei)batch->instances);
            count_draw(pass, (uint64_t)batch->instances * (section->index_count / 3), stats);
        }
    }
    return met;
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
    glActiveTexture(GL_TEXTURE0 + UNIT_IMAGE);
    glBindBuffer(GL_ARRAY_BUFFER, batches->table.buffer);

    bool compiled = true;
    uint64_t needed = draw_sections(NULL, 0, pass, batches, models, stats);
    // From foliage down to plain rigid meshes, since the ground is mostly hidden by what grows on it.
    for (unsigned features = SHADER_SKY; features-- > 0 && compiled;) {
        if (!(needed >> features & 1))
            continue;
        const gl_program *program = epi_gl_use_program(shading, features, pass, error);
        compiled = program != NULL;
        draw_sections(program, features, pass, batches, models, stats);
    }
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    if (!pass->shadow)
        stats->drawn = count_decor(pass, batches, models);
    return compiled;
}
