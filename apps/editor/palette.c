// The palette: a picture of each model, to choose what is placed or painted.
#include "commands.h"
#include "fields.h"
#include "thumbnail.h"

enum { PICTURE_PIXELS = 64 };

typedef struct palette {
    GtkWidget *tiles, *note;
    guint count, pictured; // how many models have a tile, and how many of those a picture
    guint painter;         // the idle source that makes pictures
} palette;

static void clear_palette(void *data)
{
    g_clear_handle_id(&((palette *)data)->painter, g_source_remove);
}

static void on_tile_activated(editor_window *win, GtkFlowBoxChild *tile)
{
    workbench_choose_model(&win->bench, win->bench.models->pdata[gtk_flow_box_child_get_index(tile)]);
    viewport_focus(win);
    window_refresh(win);
}

static void set_picture(const palette *p, guint index, const epi_image *picture)
{
    size_t stride = (size_t)picture->width * 4;
    g_autoptr(GBytes) pixels = g_bytes_new_with_free_func(picture->rgba, stride * picture->height, free, picture->rgba);
    g_autoptr(GdkTexture) texture =
        gdk_memory_texture_new((int)picture->width, (int)picture->height, GDK_MEMORY_R8G8B8A8, pixels, stride);
    GtkFlowBoxChild *tile = gtk_flow_box_get_child_at_index(GTK_FLOW_BOX(p->tiles), (int)index);
    GtkWidget *image = gtk_widget_get_first_child(gtk_flow_box_child_get_child(tile));
    gtk_image_set_from_paintable(GTK_IMAGE(image), GDK_PAINTABLE(texture));
}

// A model whose picture cannot be made keeps its icon.
static gboolean make_pictures(void *data)
{
    editor_window *win = data;
    palette *p = win->palette;
    p->painter = 0;
    studio *s = viewport_make_current(win) ? studio_create() : NULL;
    for (; s && p->pictured < p->count; p->pictured++) {
        epi_image picture;
        if (studio_shoot(s, win->bench.models->pdata[p->pictured], 2 * PICTURE_PIXELS, &picture))
            set_picture(p, p->pictured, &picture);
    }
    g_clear_pointer(&s, studio_destroy);
    return G_SOURCE_REMOVE;
}

static void add_tile(palette *p, const edit_model *model)
{
    GtkWidget *tile = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, "tooltip-text",
                                   model->name, NULL);
    gtk_box_append(GTK_BOX(tile),
                   g_object_new(GTK_TYPE_IMAGE, "icon-name", "epi-decor", "pixel-size", PICTURE_PIXELS, NULL));
    gtk_box_append(GTK_BOX(tile), g_object_new(GTK_TYPE_LABEL, "label", model->name, "ellipsize", PANGO_ELLIPSIZE_END,
                                               "max-width-chars", 8, "single-line-mode", TRUE, NULL));
    gtk_flow_box_append(GTK_FLOW_BOX(p->tiles), tile);
    p->count++;
}

void palette_refresh(editor_window *win)
{
    palette *p = win->palette;
    GPtrArray *models = win->bench.models;
    while (p->count < models->len)
        add_tile(p, models->pdata[p->count]);
    if (p->pictured < p->count && !p->painter)
        p->painter = g_idle_add(make_pictures, win);
    guint chosen;
    if (g_ptr_array_find(models, win->bench.model, &chosen))
        gtk_flow_box_select_child(GTK_FLOW_BOX(p->tiles),
                                  gtk_flow_box_get_child_at_index(GTK_FLOW_BOX(p->tiles), (int)chosen));
    gtk_widget_set_visible(p->note, p->count == 0);
    gtk_widget_set_sensitive(p->tiles, !win->bench.sim);
}

void palette_reset(editor_window *win)
{
    palette *p = win->palette;
    for (; p->count > 0; p->count--)
        gtk_flow_box_remove(GTK_FLOW_BOX(p->tiles), gtk_widget_get_last_child(p->tiles));
    p->pictured = 0;
}

GtkWidget *palette_new(editor_window *win)
{
    palette *p = win->palette = window_allocate(win, sizeof *p, clear_palette);
    p->tiles = g_object_new(GTK_TYPE_FLOW_BOX, "homogeneous", TRUE, "min-children-per-line", 3, "valign",
                            GTK_ALIGN_START, "halign", GTK_ALIGN_START, "margin-start", 8, NULL);
    g_signal_connect_swapped(p->tiles, "child-activated", G_CALLBACK(on_tile_activated), win);
    p->note = note_new("Import .glb or .gltf models, or drop them on the viewport.");
    gtk_widget_add_css_class(p->note, "fields");

    GtkWidget *top = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0),
              *import = command_button("import", NULL, "Import…", NULL);
    g_object_set(import, "hexpand", TRUE, "halign", GTK_ALIGN_END, "margin-top", 6, "margin-bottom", 4, "margin-end", 8,
                 NULL);
    gtk_widget_add_css_class(import, "small");
    gtk_box_append(GTK_BOX(top), heading_new("Palette"));
    gtk_box_append(GTK_BOX(top), import);
    GtkBox *panel = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", FALSE, NULL);
    gtk_box_append(panel, top);
    gtk_box_append(panel, p->note);
    gtk_box_append(panel, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "vexpand", TRUE,
                                       "child", p->tiles, NULL));
    return GTK_WIDGET(panel);
}
