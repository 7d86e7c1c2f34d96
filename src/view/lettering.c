// Text as textures of coverage, kept for as long as it is asked for in every frame.
#include "view/lettering.h"

#include <epoxy/gl.h>
#include <pango/pangocairo.h>

enum { LARGEST_SIDE = 4096 };

struct lettering {
    PangoLayout *layout; // made for the first text, since finding fonts takes a while
    GHashTable *made;    // the size, wrap and text, to their inscription
};

static void free_inscription(gpointer data)
{
    glDeleteTextures(1, &((inscription *)data)->texture);
    g_free(data);
}

lettering *lettering_create(void)
{
    lettering *l = g_new0(lettering, 1);
    l->made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_inscription);
    return l;
}

void lettering_destroy(lettering *l)
{
    g_clear_object(&l->layout);
    g_hash_table_unref(l->made);
    g_free(l);
}

unsigned lettering_texture(const unsigned char *coverage, int width, int height)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, coverage);
    return texture;
}

static void lay_out(lettering *l, const char *text, float size, float wrap)
{
    if (!l->layout) {
        PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
        l->layout = pango_layout_new(context);
        pango_layout_set_wrap(l->layout, PANGO_WRAP_WORD_CHAR);
        g_object_unref(context);
    }
    PangoFontDescription *font = pango_font_description_from_string("Monospace");
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango_layout_set_font_description(l->layout, font);
    pango_font_description_free(font);
    pango_layout_set_width(l->layout, wrap > 0 ? pango_units_from_double(MIN(wrap, LARGEST_SIDE)) : -1);
    pango_layout_set_text(l->layout, valid, -1);
}

static inscription *inscribe(PangoLayout *layout)
{
    inscription *made = g_new0(inscription, 1);
    pango_layout_get_pixel_size(layout, &made->width, &made->height);
    made->width = CLAMP(made->width, 1, LARGEST_SIDE);
    made->height = CLAMP(made->height, 1, LARGEST_SIDE);

    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, made->width, made->height);
    cairo_t *cairo = cairo_create(surface);
    pango_cairo_show_layout(cairo, layout);
    cairo_destroy(cairo);
    cairo_surface_flush(surface);
    made->texture = lettering_texture(cairo_image_surface_get_data(surface), made->width, made->height);
    cairo_surface_destroy(surface);
    return made;
}

const inscription *lettering_find(lettering *l, const char *text, float size, float wrap)
{
    g_autofree char *key = g_strdup_printf("%g %g %s", size, wrap, text);
    inscription *found = g_hash_table_lookup(l->made, key);
    if (!found) {
        lay_out(l, text, size, wrap);
        found = inscribe(l->layout);
        g_hash_table_insert(l->made, g_steal_pointer(&key), found);
    }
    found->wanted = true;
    return found;
}

static gboolean lapse(gpointer key G_GNUC_UNUSED, gpointer value, gpointer data G_GNUC_UNUSED)
{
    inscription *made = value;
    bool lapsed = !made->wanted;
    made->wanted = false;
    return lapsed;
}

void lettering_end_frame(lettering *l)
{
    g_hash_table_foreach_remove(l->made, lapse, NULL);
}
