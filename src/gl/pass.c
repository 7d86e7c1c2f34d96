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
    bool sways = model->sway > 0 || (pass->chains && !model->surface);
    bool masked = section->material.alpha_cutoff > 0;
    bool textured = section->texture && (masked || !pass->shadow);
    return (sways ? SHADER_SWAYS : 0u) | (textured ? SHADER_TEXTURED : 0u) | (masked ? SHADER_MASKED : 0u) |
           (pass->shadow ? SHADER_SHADOW : 0u);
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

// Draws the sections that have exactly these features, and returns a bit for each other set that it met.
// With no program it only looks.
static unsigned draw_sections(const gl_program *program, unsigned features, const gl_pass *pass,
                              const gl_batches *batches, const gl_models *models, epi_draw_stats *stats)
{
    unsigned met = 0;
    for (guint i = 0; i < batches->list->len; i++) {
        const gl_batch *batch = &g_array_index(batches->list, gl_batch, i);
        const gl_model *model = model_of(pass, models, batch);
        for (uint32_t s = 0; model && s < model->lods[batch->lod]->section_count; s++) {
            const gl_section *section = &model->lods[batch->lod]->sections[s];
            unsigned its_features = features_of(pass, model, section);
            met |= 1u << its_features;
            if (!program || its_features != features || section->index_count == 0)
                continue;
            set_batch(program, batch, model);
            set_section(program, pass, model, section);
            glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)section->index_count, GL_UNSIGNED_INT,
                                    epi_gl_offset(section->first_index * sizeof(GLuint)), (GLsizei)batch->instances);
            stats->draw_calls++;
            stats->triangles += (uint64_t)batch->instances * (section->index_count / 3);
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

// Only around alpha-tested sections, whose alpha is their coverage.
static void set_alpha_to_coverage(bool on)
{
    if (on) {
        glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
        glEnable(GL_SAMPLE_ALPHA_TO_ONE);
    } else {
        glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
        glDisable(GL_SAMPLE_ALPHA_TO_ONE);
    }
}

bool epi_gl_draw_batches(const gl_pass *pass, const gl_batches *batches, const gl_models *models, gl_shading *shading,
                         epi_draw_stats *stats, epi_error *error)
{
    glActiveTexture(GL_TEXTURE0 + UNIT_ENTRIES);
    glBindTexture(GL_TEXTURE_BUFFER, batches->table.texture);
    glActiveTexture(GL_TEXTURE0 + UNIT_IMAGE);
    glBindBuffer(GL_ARRAY_BUFFER, batches->table.buffer);

    bool compiled = true;
    unsigned needed = draw_sections(NULL, 0, pass, batches, models, stats);
    for (unsigned features = 0; features < SHADER_SKY && compiled; features++) {
        if (!(needed >> features & 1))
            continue;
        const gl_program *program = epi_gl_use_program(shading, features, pass, error);
        compiled = program != NULL;
        set_alpha_to_coverage(pass->multisampled && (features & SHADER_MASKED));
        draw_sections(program, features, pass, batches, models, stats);
    }
    set_alpha_to_coverage(false);
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    if (!pass->shadow)
        stats->drawn = count_decor(pass, batches, models);
    return compiled;
}
