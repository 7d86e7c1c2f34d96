// Lines, translucent triangles and text, gathered anew for each frame and drawn over the level.
#include "view/sketch.h"

#include "gl/program.h"
#include "view/lettering.h"

#include <cglm/cglm.h>
#include <glib.h>

extern const char epi_glsl_sketch_vertex[], epi_glsl_sketch_fragment[];

// Points are drawn this much nearer along their line of sight, so that a line on a surface shows.
static const double depth_pull = 0.997;
static const float panel_padding = 8, default_text_size = 13, thin_line = 1.2f;

// A line or a triangle.
typedef struct stroke {
    sketch_pen pen;
    int count;
    double points[3][3];
} stroke;

typedef struct rectangle {
    sketch_color color;
    float x, y, width, height;
} rectangle;

typedef struct caption {
    sketch_label label;
    char *text;
} caption;

typedef struct corner {
    float position[4], texel[2];
    sketch_color color;
} corner;

struct sketch {
    GArray *strokes, *rectangles, *captions;
    GArray *corners; // of the next draw call
    lettering *lettering;
    GLuint program, vertex_array, buffer, solid;
};

static void clear_caption(gpointer data)
{
    g_free(((caption *)data)->text);
}

sketch *sketch_create(epi_error *error)
{
    GLuint program = epi_gl_link((const char *[]){epi_glsl_sketch_vertex, NULL},
                                 (const char *[]){epi_glsl_sketch_fragment, NULL}, error);
    if (!program)
        return NULL;
    sketch *s = g_new0(sketch, 1);
    s->strokes = g_array_new(false, false, sizeof(stroke));
    s->rectangles = g_array_new(false, false, sizeof(rectangle));
    s->captions = g_array_new(false, false, sizeof(caption));
    g_array_set_clear_func(s->captions, clear_caption);
    s->corners = g_array_new(false, false, sizeof(corner));
    s->lettering = lettering_create();
    s->program = program;
    s->solid = lettering_texture((const unsigned char[4]){255}, 1, 1);

    glGenVertexArrays(1, &s->vertex_array);
    glGenBuffers(1, &s->buffer);
    glBindVertexArray(s->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, s->buffer);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, sizeof(corner), epi_gl_offset(offsetof(corner, position)));
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, sizeof(corner), epi_gl_offset(offsetof(corner, texel)));
    glVertexAttribIPointer(2, 1, GL_UNSIGNED_INT, sizeof(corner), epi_gl_offset(offsetof(corner, color)));
    for (GLuint i = 0; i < 3; i++)
        glEnableVertexAttribArray(i);
    glBindVertexArray(0);
    return s;
}

void sketch_destroy(sketch *s)
{
    if (!s)
        return;
    glDeleteProgram(s->program);
    glDeleteVertexArrays(1, &s->vertex_array);
    glDeleteBuffers(1, &s->buffer);
    glDeleteTextures(1, &s->solid);
    lettering_destroy(s->lettering);
    g_array_unref(s->strokes);
    g_array_unref(s->rectangles);
    g_array_unref(s->captions);
    g_array_unref(s->corners);
    g_free(s);
}

// --- Gathering ---

void sketch_line(sketch *s, sketch_pen pen, const double a[3], const double b[3])
{
    stroke line = {pen, 2, {{a[0], a[1], a[2]}, {b[0], b[1], b[2]}}};
    g_array_append_val(s->strokes, line);
}

void sketch_triangle(sketch *s, sketch_pen pen, const double a[3], const double b[3], const double c[3])
{
    stroke triangle = {pen, 3, {{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}}};
    g_array_append_val(s->strokes, triangle);
}

void sketch_rectangle(sketch *s, sketch_color color, float x, float y, float width, float height)
{
    g_array_append_val(s->rectangles, ((rectangle){color, x, y, width, height}));
}

void sketch_text(sketch *s, sketch_label label, const char *text)
{
    g_array_append_val(s->captions, ((caption){label, g_strdup(text)}));
}

// --- Drawing ---

static void flush(sketch *s, GLuint coverage)
{
    if (s->corners->len == 0)
        return;
    glUseProgram(s->program);
    glBindVertexArray(s->vertex_array);
    glBindTexture(GL_TEXTURE_2D, coverage);
    glBindBuffer(GL_ARRAY_BUFFER, s->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(s->corners->len * sizeof(corner)), s->corners->data, GL_STREAM_DRAW);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDepthMask(GL_FALSE);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)s->corners->len);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glBindVertexArray(0);
    g_array_set_size(s->corners, 0);
}

// The corners go in a zigzag.
static void add_quad(sketch *s, const corner quad[4])
{
    g_array_append_vals(s->corners, quad, 3);
    g_array_append_vals(s->corners, quad + 1, 3);
}

// A core context has no wide lines, so a line is a quad. It is cut at the near plane first, since it has no
// direction on the screen behind that.
static void add_line(sketch *s, vec4 ends[2], sketch_color color, float line_width, const float size[2])
{
    float clear[2] = {ends[0][2] + ends[0][3], ends[1][2] + ends[1][3]};
    if (clear[0] < 0 && clear[1] < 0)
        return;
    if (clear[0] < 0 || clear[1] < 0)
        glm_vec4_lerp(ends[0], ends[1], clear[0] / (clear[0] - clear[1]), ends[clear[1] < 0]);
    vec2 along;
    for (int i = 0; i < 2; i++)
        along[i] = (ends[1][i] / ends[1][3] - ends[0][i] / ends[0][3]) * size[i];
    glm_vec2_normalize(along);

    corner quad[4] = {0};
    for (int k = 0; k < 4; k++) {
        const float *end = ends[k / 2];
        float side = (k % 2 ? line_width : -line_width) * end[3];
        quad[k] = (corner){{end[0] - along[1] * side / size[0], end[1] + along[0] * side / size[1], end[2], end[3]},
                           .color = color};
    }
    add_quad(s, quad);
}

static void add_stroke(sketch *s, const stroke *k, sketch_color color, const camera *c, mat4 to_clip,
                       const float size[2])
{
    vec4 points[3] = {0};
    for (int p = 0; p < k->count; p++) {
        for (int i = 0; i < 3; i++)
            points[p][i] = (float)((k->points[p][i] - c->eye[i]) * (c->flat > 0 ? 1 : depth_pull));
        points[p][3] = 1;
        glm_mat4_mulv(to_clip, points[p], points[p]);
    }
    if (k->count == 2) {
        add_line(s, points, color, k->pen.width > 0 ? k->pen.width : thin_line, size);
        return;
    }
    for (int p = 0; p < 3; p++)
        g_array_append_val(s->corners,
                           ((corner){{points[p][0], points[p][1], points[p][2], points[p][3]}, .color = color}));
}

void sketch_draw_world(sketch *s, const camera *c, int width, int height)
{
    // What is hidden, then what is seen, then what goes over both.
    static const struct {
        GLenum depth_test;
        unsigned depths;
        sketch_color opacity_divisor;
    } layers[] = {{GL_GREATER, 1 << SKETCH_XRAY, 3},
                  {GL_LEQUAL, 1 << SKETCH_XRAY | 1 << SKETCH_TESTED, 1},
                  {GL_ALWAYS, 1 << SKETCH_ON_TOP, 1}};
    const float size[2] = {(float)width, (float)height};
    mat4 turn, to_clip;
    camera_matrices(c, c->eye, size[0] / size[1], (float *)turn, (float *)to_clip);
    glm_mat4_mul(to_clip, turn, to_clip);
    glEnable(GL_DEPTH_TEST);
    for (size_t layer = 0; layer < G_N_ELEMENTS(layers); layer++) {
        for (guint i = 0; i < s->strokes->len; i++) {
            const stroke *k = &g_array_index(s->strokes, stroke, i);
            sketch_color color = (k->pen.color & ~255u) | (k->pen.color & 255) / layers[layer].opacity_divisor;
            if (layers[layer].depths >> k->pen.depth & 1)
                add_stroke(s, k, color, c, to_clip, size);
        }
        glDepthFunc(layers[layer].depth_test);
        flush(s, s->solid);
    }
    glDepthFunc(GL_LESS);
    g_array_set_size(s->strokes, 0);
}

static void add_rectangle(sketch *s, rectangle r, bool textured, int width, int height)
{
    corner quad[4];
    for (int k = 0; k < 4; k++) {
        float x = k & 1 ? r.width : 0, y = k & 2 ? r.height : 0;
        quad[k] = (corner){{2 * (r.x + x) / (float)width - 1, 1 - 2 * (r.y + y) / (float)height, 0, 1},
                           {textured ? x : 0, textured ? y : 0},
                           r.color};
    }
    add_quad(s, quad);
}

static void draw_caption(sketch *s, const caption *c, int width, int height)
{
    const sketch_label *label = &c->label;
    const inscription *text =
        lettering_find(s->lettering, c->text, label->size > 0 ? label->size : default_text_size, label->wrap);
    float padding = label->panel ? panel_padding : 0;
    rectangle box = {label->panel, 0, 0, (float)text->width + 2 * padding, (float)text->height + 2 * padding};
    box.x = roundf(label->x - label->align[0] * box.width);
    box.y = roundf(label->y - label->align[1] * box.height);
    if (label->panel)
        add_rectangle(s, box, false, width, height);
    flush(s, s->solid);

    rectangle letters = {label->color ? label->color : 0xffffffff, box.x + padding, box.y + padding, (float)text->width,
                         (float)text->height};
    add_rectangle(s, letters, true, width, height);
    flush(s, text->texture);
}

void sketch_draw_screen(sketch *s, int width, int height)
{
    glDisable(GL_DEPTH_TEST);
    for (guint i = 0; i < s->rectangles->len; i++)
        add_rectangle(s, g_array_index(s->rectangles, rectangle, i), false, width, height);
    flush(s, s->solid);
    for (guint i = 0; i < s->captions->len; i++)
        draw_caption(s, &g_array_index(s->captions, caption, i), width, height);
    lettering_end_frame(s->lettering);
    g_array_set_size(s->rectangles, 0);
    g_array_set_size(s->captions, 0);
}
