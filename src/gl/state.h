// Saving the GL state that the renderer changes, and putting it back.
#ifndef EPI_GL_STATE_H
#define EPI_GL_STATE_H

#include "gl/shading.h"

enum { KEPT_SWITCHES = 5, KEPT_BUFFERS = 4, KEPT_TARGETS = 3, KEPT_UNPACKING = 4, KEPT_DRAW_BUFFERS = 8 };

// All that any call changes but the framebuffer, the viewport and what goes with them.
typedef struct gl_state {
    bool is_saved; // or else restoring it does nothing
    GLboolean switches[KEPT_SWITCHES], blends[KEPT_DRAW_BUFFERS], color_masks[KEPT_DRAW_BUFFERS][4];
    GLint program, vertex_array, active_unit, depth_function, depth_mask, front_face, culled_face;
    GLint buffers[KEPT_BUFFERS], unpacking[KEPT_UNPACKING];
    GLint textures[UNIT_COUNT][KEPT_TARGETS], samplers[UNIT_COUNT];
} gl_state;

gl_state epi_gl_save_state(bool wanted);
void epi_gl_restore_state(gl_state *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gl_state, epi_gl_restore_state)

// Where drawing goes, and how clip space is mapped to it.
typedef struct gl_target {
    GLint draw_framebuffer, read_framebuffer, viewport[4];
    GLdouble depth_range[2];
    gl_clipping clipping;
    bool scissored;
} gl_target;

// Leaves the host's target for one of the renderer's own, with GL's default mapping and no scissor.
gl_target epi_gl_leave_target(gl_clipping clipping);
void epi_gl_return_to_target(const gl_target *target);

gl_clipping epi_gl_read_clipping(bool has_clip_control);

// With no sampler.
void epi_gl_bind_unit(GLuint unit, GLenum target, GLuint texture);

#endif
