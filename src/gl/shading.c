// The renderer's shader programs, each compiled when first needed, and the uniforms that a pass gives them.
#include "gl/shading.h"

#include "gl/program.h"

extern const char epi_glsl_epiphyte[], epi_glsl_epiphyte_impostor[], epi_glsl_daylight[], epi_glsl_instance[],
    epi_glsl_host_shadows[], epi_glsl_pixel[], epi_glsl_decor_vertex[], epi_glsl_decor_fragment[],
    epi_glsl_impostor_vertex[], epi_glsl_impostor_fragment[], epi_glsl_sky_vertex[], epi_glsl_sky_fragment[];

static char *write_defines(const gl_shading *shading, unsigned features)
{
    bool disturbed = features & SHADER_DISTURBED;
    GString *text = g_string_new("#extension GL_ARB_sample_shading : enable\n#ifdef GL_ARB_sample_shading\n"
                                 "#define CAN_MASK_SAMPLES 1\n#else\n#define CAN_MASK_SAMPLES 0\n#endif\n");
#define DEFINE(feature) g_string_append_printf(text, "#define " #feature " %d\n", (features & SHADER_##feature) != 0);
    FEATURES(DEFINE)
#undef DEFINE
    g_string_append_printf(text,
                           "#define EPI_PUSHERS %d\n#define EPI_JOLTS %d\n#define EPI_IMPOSTOR_VIEWS %d\n"
                           "#define CASCADES %d\n#define LINEAR_OUTPUT %d\n",
                           disturbed ? shading->pushers : 0, disturbed ? shading->jolts : 0,
                           shading->cascades > 0 ? 3 : 1, shading->cascades, shading->linear_output);
    return g_string_free(text, false);
}

static GLuint compile(const gl_shading *shading, unsigned features, epi_error *error)
{
    g_autofree char *defines = write_defines(shading, features);
    if (features & SHADER_SKY)
        return epi_gl_link((const char *[]){defines, epi_glsl_daylight, epi_glsl_sky_vertex, NULL},
                           (const char *[]){defines, epi_glsl_daylight, epi_glsl_sky_fragment, NULL}, error);
    if (features & SHADER_IMPOSTOR)
        return epi_gl_link((const char *[]){defines, epi_glsl_epiphyte, epi_glsl_epiphyte_impostor, epi_glsl_daylight,
                                            epi_glsl_instance, epi_glsl_impostor_vertex, NULL},
                           (const char *[]){defines, "#define EPI_IMPOSTOR_FRAGMENT", epi_glsl_epiphyte_impostor,
                                            epi_glsl_daylight, epi_glsl_host_shadows, epi_glsl_pixel,
                                            epi_glsl_impostor_fragment, NULL},
                           error);
    return epi_gl_link(
        (const char *[]){defines, epi_glsl_epiphyte, epi_glsl_daylight, epi_glsl_instance, epi_glsl_decor_vertex, NULL},
        (const char *[]){defines, epi_glsl_daylight, epi_glsl_host_shadows, epi_glsl_pixel, epi_glsl_decor_fragment,
                         NULL},
        error);
}

static void find_uniforms(gl_program *program)
{
#define FIND(uniform) program->uniform = glGetUniformLocation(program->name, #uniform);
    UNIFORMS(FIND)
#undef FIND
    static const char *const samplers[] = {
        [UNIT_IMAGE] = "image",           [UNIT_RECORDS] = "records",        [UNIT_RECORD_POSES] = "record_poses",
        [UNIT_POSES] = "poses",           [UNIT_ENTRIES] = "entries",        [UNIT_SHADOW_MAP] = "shadow_map",
        [UNIT_MAPS] = "normal_map",       [UNIT_MAPS + 1] = "roughness_map", [UNIT_MAPS + 2] = "occlusion_map",
        [UNIT_MAPS + 3] = "emission_map", [UNIT_HOST_SHADOWS] = "host_map",  [UNIT_VALUES] = "values",
    };
    glUseProgram(program->name);
    for (GLint unit = 0; unit < (GLint)G_N_ELEMENTS(samplers); unit++)
        glUniform1i(glGetUniformLocation(program->name, samplers[unit]), unit);
}

static void set_direction(GLint location, const float direction[3])
{
    vec3 unit;
    glm_vec3_normalize_to((float *)direction, unit);
    glUniform3fv(location, 1, unit);
}

static void set_daylight(const gl_program *program, const epi_daylight *daylight, bool linear_output)
{
    set_direction(program->up, daylight->up);
    set_direction(program->to_sun, daylight->to_sun);
    glUniform3fv(program->sun_color, 1, daylight->sun);
    glUniform3fv(program->zenith_color, 1, daylight->zenith);
    glUniform3fv(program->horizon_color, 1, daylight->horizon);
    glUniform3fv(program->ground_color, 1, daylight->ground);
    glUniform1f(program->haze_distance, daylight->haze_distance > 0 ? daylight->haze_distance : 1e18f);
    vec3 haze;
    for (int i = 0; i < 3; i++) {
        float linear = daylight->horizon[i];
        haze[i] = linear_output         ? linear
                  : linear < 0.0031308f ? 12.92f * linear
                                        : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
    }
    glUniform3fv(program->encoded_haze, 1, haze);
}

// An orthographic view gets the sky of a perspective one, rather than a single colour.
static void set_sky(const gl_program *program, const gl_pass *pass)
{
    const epi_scene *scene = pass->scene;
    const float *p = scene->projection;
    mat4 turn, rays = {{1, 0, 0, 0}, {0, p[0] / p[5], 0, 0}, {0}, {0, 0, -1, 0}};
    if (p[11] != 0) {
        rays[0][0] = 1 / p[0];
        rays[1][1] = 1 / p[5];
        rays[3][0] = p[8] / p[0];
        rays[3][1] = p[9] / p[5];
    }
    memcpy(turn, scene->view, sizeof turn);
    glm_mat4_transpose(turn);
    glm_mat4_mul(turn, rays, rays);
    glUniformMatrix4fv(program->sky_rays, 1, GL_FALSE, rays[0]);
    glUniform1f(program->far_depth, pass->reversed ? pass->clipping.min_depth : 1);
}

static void set_pass(const gl_program *program, const gl_shading *shading, const gl_pass *pass)
{
    glUniform4fv(program->epi_sway, EPI_SWAY_VECTORS, pass->sway->vectors[0]);
    glUniformMatrix4fv(program->view_projection, 1, GL_FALSE, pass->view_projection[0]);
    glUniform3fv(program->eye, 1, pass->eye);
    glUniform3fv(program->forward, 1, pass->forward);
    glUniform1f(program->distance_factor, pass->distance_scale > 0 ? 1 / pass->distance_scale : 0);
    glUniform1f(program->samples, (float)pass->samples);
    glUniformMatrix3fv(program->shadow_axes, 1, GL_TRUE, pass->cascades->axes[0]);
    glUniform4fv(program->shadow_places, shading->cascades, pass->cascades->places[0]);
    glUniform4fv(program->shadow_ends, 1, pass->cascades->ends);
    if (program->features & SHADER_IMPOSTOR) {
        const float scale = 1 / (1 - pass->clipping.min_depth);
        glUniform4fv(program->viewer, 1, pass->viewer);
        glUniform2f(program->depth_mapping, scale, 1 - scale);
    }
    if (pass->host_shadows) {
        glUniformMatrix4fv(program->host_to_map, EPI_MAX_SHADOW_MAPS, GL_FALSE, pass->host_shadows->to_map[0][0]);
        glUniform4fv(program->host_areas, EPI_MAX_SHADOW_MAPS, pass->host_shadows->areas[0]);
        glUniform4fv(program->host_layers, 1, pass->host_shadows->layers);
        glUniform4fv(program->host_lifts, 1, pass->host_shadows->lifts);
    }
}

static void free_program(gpointer program)
{
    glDeleteProgram(((gl_program *)program)->name);
    g_free(program);
}

const gl_program *epi_gl_use_program(gl_shading *shading, unsigned features, const gl_pass *pass, epi_error *error)
{
    if (!shading->programs)
        shading->programs = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, free_program);
    gl_program *program = g_hash_table_lookup(shading->programs, &features);
    if (!program) {
        gl_program made = {.features = features, .name = compile(shading, features, error)};
        if (!made.name)
            return NULL;
        find_uniforms(&made);
        program = g_memdup2(&made, sizeof made);
        g_hash_table_insert(shading->programs, &program->features, program);
    }
    glUseProgram(program->name);
    if (features == SHADER_SKY)
        set_sky(program, pass);
    else
        set_pass(program, shading, pass);
    if (!pass->shadow)
        set_daylight(program, &pass->scene->daylight, shading->linear_output);
    return program;
}

void epi_gl_free_shading(gl_shading *shading)
{
    g_clear_pointer(&shading->programs, g_hash_table_unref);
}
