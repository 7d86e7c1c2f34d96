// Drawing with no window: a GL context that needs no display, and framebuffers to draw into.
#include "view/offscreen.h"

#include "gl/failure.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

struct offscreen {
    EGLDisplay display;
    EGLContext context;
    canvas target;
};

static bool make_context(offscreen *o, EGLenum platform, void *device)
{
    // clang-format off
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, 3,
        EGL_CONTEXT_MINOR_VERSION, 3,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_NONE};
    // clang-format on
    o->display = eglGetPlatformDisplayEXT(platform, device, NULL);
    if (!eglInitialize(o->display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    o->context = eglCreateContext(o->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    return o->context && eglMakeCurrent(o->display, EGL_NO_SURFACE, EGL_NO_SURFACE, o->context);
}

// Mesa picks a device itself. Other drivers only list theirs.
static bool find_driver(offscreen *o)
{
    if (!epoxy_has_egl())
        return false;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless") &&
        make_context(o, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY))
        return true;
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(G_N_ELEMENTS(devices), devices, &count);
    for (EGLint i = 0; i < count; i++)
        if (make_context(o, EGL_PLATFORM_DEVICE_EXT, devices[i]))
            return true;
    return false;
}

offscreen *offscreen_create(int width, int height, epi_error *error)
{
    offscreen *o = g_new0(offscreen, 1);
    if (!find_driver(o))
        epi_gl_fail(error, "cannot start OpenGL 3.3 without a display; install Mesa's EGL driver "
                           "(on Debian, libegl-mesa0 and libgl1-mesa-dri)");
    else if (canvas_bind(&o->target, width, height, 0, error))
        return o;
    offscreen_destroy(o);
    return NULL;
}

// The display stays initialised, since every context of the process shares it.
void offscreen_destroy(offscreen *o)
{
    if (o && o->context) {
        eglMakeCurrent(o->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(o->display, o->context);
    }
    g_free(o);
}

static GLuint attach_buffer(const canvas *c, GLenum attachment, GLenum format)
{
    GLuint buffer = 0;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    GLint most = 0;
    glGetIntegerv(GL_MAX_SAMPLES, &most);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, most > 1 ? MIN(c->samples, most) : 0, format, c->width,
                                     c->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
    return buffer;
}

bool canvas_bind(canvas *c, int width, int height, int samples, epi_error *error)
{
    if (!c->framebuffer || c->width != width || c->height != height || c->samples != samples) {
        GLint largest = 0;
        glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &largest);
        if (MIN(width, height) < 1 || MAX(width, height) > largest)
            return epi_gl_fail(error, "cannot draw a picture of %dx%d; use 1 to %d pixels each way", width, height,
                               largest);
        canvas_free(c);
        *c = (canvas){.width = width, .height = height, .samples = samples};
        glGenFramebuffers(1, &c->framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, c->framebuffer);
        c->color = attach_buffer(c, GL_COLOR_ATTACHMENT0, GL_RGBA8);
        c->depth = attach_buffer(c, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
        if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
            canvas_free(c);
            return epi_gl_fail(error, "no graphics memory for a picture of %dx%d; use a smaller one", width, height);
        }
    }
    glBindFramebuffer(GL_FRAMEBUFFER, c->framebuffer);
    glViewport(0, 0, width, height);
    return true;
}

void canvas_free(canvas *c)
{
    glDeleteFramebuffers(1, &c->framebuffer);
    glDeleteRenderbuffers(1, &c->color);
    glDeleteRenderbuffers(1, &c->depth);
    *c = (canvas){0};
}
