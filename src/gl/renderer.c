// Making a renderer, and giving it a world and models.
#include "gl/renderer.h"

#include "core/description.h"
#include "gl/failure.h"
#include "gl/state.h"

static const gl_preset presets[] = {
    [EPI_QUALITY_LOW] = {0.5f, 0.6f, 0.06f, 6, 4, 0, 0, 0.4f},
    [EPI_QUALITY_MEDIUM] = {1, 1, 0.07f, EPI_MAX_PUSHERS, EPI_MAX_JOLTS, 2, 1024, 0.4f},
    [EPI_QUALITY_HIGH] = {HIGH_DETAIL, 1, 0.07f, EPI_MAX_PUSHERS, EPI_MAX_JOLTS, 3, 2048, 0.7f},
};

bool epi_gl_read_given(void *defaults, size_t size, const void *given, const char *macro, epi_error *error)
{
    if (!is_description(given))
        return epi_gl_fail(error, "a description is missing or has no size; start it from %s", macro);
    read_description(defaults, size, given, 0);
    return true;
}

DEFINE_INIT(renderer_desc, EPI_RENDERER_DEFAULTS)
DEFINE_INIT(model_desc, EPI_MODEL_DEFAULTS)
DEFINE_INIT(scene, EPI_SCENE_DEFAULTS)

static bool is_software(void)
{
    const char *name = (const char *)glGetString(GL_RENDERER);
    return g_regex_match_simple("llvmpipe|softpipe|swrast|swiftshader|software|basic render", name, G_REGEX_CASELESS,
                                0);
}

static bool check_context(epi_error *error)
{
    const char *version = (const char *)glGetString(GL_VERSION);
    if (!version)
        return epi_gl_fail(error, "no OpenGL context is current; make one before the renderer");
    return (epoxy_is_desktop_gl() && epoxy_gl_version() >= 33) ||
           epi_gl_fail(error, "drawing needs OpenGL 3.3, but this context has %s", version);
}

epi_renderer *epi_create_renderer(const epi_renderer_desc *given, epi_error *error)
{
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    if ((given && !epi_gl_read_given(&desc, sizeof desc, given, "EPI_RENDERER_DEFAULTS", error)) ||
        !check_context(error))
        return NULL;
    if ((unsigned)desc.quality > EPI_QUALITY_HIGH || desc.max_texels < 16) {
        epi_gl_fail(error, "a renderer needs one of the epi_quality values, and max_texels of 16 or more");
        return NULL;
    }
    g_auto(gl_state) hosts G_GNUC_UNUSED = epi_gl_save_state(desc.keep_state);
    epi_renderer *renderer = g_new0(epi_renderer, 1);
    renderer->keeps_state = desc.keep_state;
    renderer->has_clip_control = epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_ARB_clip_control");
    renderer->software = is_software();
    renderer->quality = desc.quality;
    if (desc.quality == EPI_QUALITY_AUTO)
        renderer->quality = renderer->software ? EPI_QUALITY_LOW : EPI_QUALITY_HIGH;
    const gl_preset *chosen = renderer->preset = &presets[renderer->quality];
    renderer->shading.cascades = chosen->cascades;
    renderer->shading.pushers = chosen->pushers;
    renderer->shading.jolts = chosen->jolts;
    renderer->shading.linear_output = desc.linear_output;

    GLint max_texels = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &max_texels);
    renderer->sorter.max_texels = MIN((uint32_t)max_texels, desc.max_texels);
    epi_gl_init_tables(&renderer->tables, renderer->sorter.max_texels);
    // Light from vertices is already encoded, so there an image multiplies it as it is stored.
    epi_gl_init_models(&renderer->models, chosen->cascades > 0 || desc.linear_output, chosen->cascades > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(renderer->batches); i++)
        epi_gl_init_batches(&renderer->batches[i]);
    if (chosen->cascades > 0)
        epi_gl_init_shadow_map(&renderer->shadow_map, chosen->cascades, chosen->shadow_size);
    glGenVertexArrays(1, &renderer->empty_vertex_array);
    glGenSamplers(1, &renderer->host_shadow_sampler);
    return renderer;
}

void epi_destroy_renderer(epi_renderer *renderer)
{
    if (!renderer)
        return;
    glDeleteVertexArrays(1, &renderer->empty_vertex_array);
    glDeleteSamplers(1, &renderer->host_shadow_sampler);
    epi_gl_free_shadow_map(&renderer->shadow_map);
    for (size_t i = 0; i < G_N_ELEMENTS(renderer->batches); i++)
        epi_gl_free_batches(&renderer->batches[i]);
    epi_gl_free_sorter(&renderer->sorter);
    epi_gl_free_shading(&renderer->shading);
    epi_gl_free_models(&renderer->models);
    epi_gl_free_tables(&renderer->tables);
    g_free(renderer);
}

epi_quality epi_renderer_quality(const epi_renderer *renderer)
{
    return renderer->quality;
}

void epi_set_renderer_world(epi_renderer *renderer, epi_world *world)
{
    renderer->world = world;
    renderer->tables.filled = false;
    epi_gl_remove_all_models(&renderer->models);
}

bool epi_set_model(epi_renderer *renderer, epi_kind kind, const epi_model_desc *given, epi_error *error)
{
    epi_model_desc desc = EPI_MODEL_DEFAULTS;
    if (!renderer->world)
        return epi_gl_fail(error, "cannot set a model: the renderer has no world; call epi_set_renderer_world first");
    g_auto(gl_state) hosts G_GNUC_UNUSED = epi_gl_save_state(renderer->keeps_state);
    return epi_gl_read_given(&desc, sizeof desc, given, "EPI_MODEL_DEFAULTS", error) &&
           epi_gl_set_model(&renderer->models, renderer->world, kind, &desc, error);
}

void epi_remove_model(epi_renderer *renderer, epi_kind kind)
{
    epi_gl_remove_model(&renderer->models, kind);
}

void epi_read_draw_stats(const epi_renderer *renderer, epi_draw_stats *stats, size_t size)
{
    write_struct(stats, size, &renderer->last_stats, sizeof renderer->last_stats);
}
