// Saving the GL state that the renderer changes, and putting it back.
#include "gl/state.h"

static const GLenum switches[KEPT_SWITCHES] = {GL_DEPTH_TEST, GL_CULL_FACE, GL_POLYGON_OFFSET_FILL, GL_DEPTH_CLAMP,
                                               GL_PRIMITIVE_RESTART};
static const GLenum unpacking[KEPT_UNPACKING] = {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
                                                 GL_UNPACK_SKIP_PIXELS};

// Each is a target, and the name that its binding is read by.
static const GLenum buffers[KEPT_BUFFERS][2] = {{GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
                                                {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER},
                                                {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER},
                                                {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING}};
static const GLenum targets[KEPT_TARGETS][2] = {{GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
                                                {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
                                                {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER}};

gl_state epi_gl_save_state(bool wanted)
{
    gl_state state = {.is_saved = wanted};
    if (!wanted)
        return state;
    glGetIntegerv(GL_CURRENT_PROGRAM, &state.program);
    glGetIntegerv(GL_VERTEX_ARRAY_BINDING, &state.vertex_array);
    glGetIntegerv(GL_ACTIVE_TEXTURE, &state.active_unit);
    glGetIntegerv(GL_DEPTH_FUNC, &state.depth_function);
    glGetIntegerv(GL_DEPTH_WRITEMASK, &state.depth_mask);
    glGetIntegerv(GL_FRONT_FACE, &state.front_face);
    glGetIntegerv(GL_CULL_FACE_MODE, &state.culled_face);
    for (int i = 0; i < KEPT_SWITCHES; i++)
        state.switches[i] = glIsEnabled(switches[i]);
    for (GLuint i = 0; i < KEPT_DRAW_BUFFERS; i++) {
        state.blends[i] = glIsEnabledi(GL_BLEND, i);
        glGetBooleani_v(GL_COLOR_WRITEMASK, i, state.color_masks[i]);
    }
    for (int i = 0; i < KEPT_BUFFERS; i++)
        glGetIntegerv(buffers[i][1], &state.buffers[i]);
    for (int i = 0; i < KEPT_UNPACKING; i++)
        glGetIntegerv(unpacking[i], &state.unpacking[i]);
    for (GLuint unit = 0; unit < UNIT_COUNT; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glGetIntegerv(GL_SAMPLER_BINDING, &state.samplers[unit]);
        for (int i = 0; i < KEPT_TARGETS; i++)
            glGetIntegerv(targets[i][1], &state.textures[unit][i]);
    }
    return state;
}

void epi_gl_restore_state(gl_state *state)
{
    if (!state->is_saved)
        return;
    for (GLuint unit = 0; unit < UNIT_COUNT; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindSampler(unit, (GLuint)state->samplers[unit]);
        for (int i = 0; i < KEPT_TARGETS; i++)
            glBindTexture(targets[i][0], (GLuint)state->textures[unit][i]);
    }
    for (int i = 0; i < KEPT_UNPACKING; i++)
        glPixelStorei(unpacking[i], state->unpacking[i]);
    for (int i = 0; i < KEPT_BUFFERS; i++)
        glBindBuffer(buffers[i][0], (GLuint)state->buffers[i]);
    for (GLuint i = 0; i < KEPT_DRAW_BUFFERS; i++) {
        const GLboolean *mask = state->color_masks[i];
        glColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
        (state->blends[i] ? glEnablei : glDisablei)(GL_BLEND, i);
    }
    for (int i = 0; i < KEPT_SWITCHES; i++)
        (state->switches[i] ? glEnable : glDisable)(switches[i]);
    glCullFace((GLenum)state->culled_face);
    glFrontFace((GLenum)state->front_face);
    glDepthMask((GLboolean)state->depth_mask);
    glDepthFunc((GLenum)state->depth_function);
    glActiveTexture((GLenum)state->active_unit);
    glBindVertexArray((GLuint)state->vertex_array);
    glUseProgram((GLuint)state->program);
}

gl_clipping epi_gl_read_clipping(bool has_clip_control)
{
    GLint origin = GL_LOWER_LEFT, depth = GL_NEGATIVE_ONE_TO_ONE;
    if (has_clip_control) {
        glGetIntegerv(GL_CLIP_ORIGIN, &origin);
        glGetIntegerv(GL_CLIP_DEPTH_MODE, &depth);
    }
    return (gl_clipping){depth == GL_ZERO_TO_ONE ? 0 : -1, origin == GL_UPPER_LEFT};
}

static bool is_default(gl_clipping clipping)
{
    return clipping.min_depth < 0 && !clipping.flips_y;
}

gl_target epi_gl_leave_target(gl_clipping clipping)
{
    gl_target target = {.clipping = clipping, .scissored = glIsEnabled(GL_SCISSOR_TEST)};
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &target.draw_framebuffer);
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &target.read_framebuffer);
    glGetIntegerv(GL_VIEWPORT, target.viewport);
    glGetDoublev(GL_DEPTH_RANGE, target.depth_range);
    glDisable(GL_SCISSOR_TEST);
    glDepthRange(0, 1);
    if (!is_default(clipping))
        glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    return target;
}

void epi_gl_return_to_target(const gl_target *target)
{
    if (!is_default(target->clipping))
        glClipControl(target->clipping.flips_y ? GL_UPPER_LEFT : GL_LOWER_LEFT,
                      target->clipping.min_depth < 0 ? GL_NEGATIVE_ONE_TO_ONE : GL_ZERO_TO_ONE);
    if (target->scissored)
        glEnable(GL_SCISSOR_TEST);
    glDepthRange(target->depth_range[0], target->depth_range[1]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)target->draw_framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)target->read_framebuffer);
    glViewport(target->viewport[0], target->viewport[1], target->viewport[2], target->viewport[3]);
}

void epi_gl_bind_unit(GLuint unit, GLenum target, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, texture);
    glBindSampler(unit, 0);
}
