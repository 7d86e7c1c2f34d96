// The palette: a picture of each model, to choose what is placed or painted.
#include "commands.h"
#include "fields.h"
#include "thumbnail.h"
#include "tools/brush.h"

enum { PICTURE_PIXELS = 64 };

typedef struct palette {
    GtkWidget *tiles, *note;
    guint count;          // of tiles
    GHashTable *pictures; // a GdkTexture, or NULL if none could be made, for each mesh that has been tried
    guint painter;        // the idle source that makes pictures
} palette;

static void clear_palette(void *data)
{
    palette *p = data;
    g_clear_handle_id(&p->painter, g_source_remove);
    g_hash_table_unref(p->pictures);
}

static void drop_picture(void *texture)
{
    if (texture)
        g_object_unref(texture);
}

static const edit_model *model_at(const editor_window *win, GtkWidget *tile)
{
    return win->bench.editor->palette->pdata[gtk_flow_box_child_get_index(GTK_FLOW_BOX_CHILD(tile))];
}

static void on_tile_activated(editor_window *win, GtkWidget *tile)
{
    brush_choose_model(&win->bench, model_at(win, tile));
    viewport_focus(win);
    window_refresh(win);
}

// A model that joins the mix is chosen too, so that the next stroke paints the mix.
static void on_ticked(GtkCheckButton *tick, editor_window *win)
{
    if (win->refreshing)
        return;
    const edit_model *model = model_at(win, gtk_widget_get_ancestor(GTK_WIDGET(tick), GTK_TYPE_FLOW_BOX_CHILD));
    edit_brush brush = model->brush;
    brush.in_mix = gtk_check_button_get_active(tick);
    if (brush.in_mix && !workbench_tool(&win->bench)->needs_model)
        workbench_take_tool(&win->bench, TOOL_PAINT);
    if (brush.in_mix)
        brush_choose_model(&win->bench, model);
    epi_error error;
    window_finish(win, edit_set_brush(win->bench.editor, model, &brush, offsetof(edit_brush, in_mix), &error), &error);
}

static GdkTexture *shoot(studio *s, const edit_model *model)
{
    epi_image picture;
    if (!s || !studio_shoot(s, model, 2 * PICTURE_PIXELS, &picture))
        return NULL;
    size_t stride = (size_t)picture.width * 4;
    g_autoptr(GBytes) pixels = g_bytes_new_with_free_func(picture.rgba, stride * picture.height, free, picture.rgba);
    return gdk_memory_texture_new((int)picture.width, (int)picture.height, GDK_MEMORY_R8G8B8A8, pixels, stride);
}

static gboolean make_pictures(void *data)
{
    editor_window *win = data;
    palette *p = win->palette;
    const GPtrArray *models = win->bench.editor->palette;
    p->painter = 0;
    if (!viewport_make_current(win))
        return G_SOURCE_REMOVE;
    studio *s = studio_create();
    for (guint i = 0; i < models->len; i++) {
        const edit_model *model = models->pdata[i];
        if (!g_hash_table_contains(p->pictures, model->mesh))
            g_hash_table_insert(p->pictures, (void *)model->mesh, shoot(s, model));
    }
    g_clear_pointer(&s, studio_destroy);
    window_refresh(win);
    return G_SOURCE_REMOVE;
}

static GtkWidget *tile_new(editor_window *win)
{
    GtkWidget *tile = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
    GtkWidget *image = g_object_new(GTK_TYPE_IMAGE, "pixel-size", PICTURE_PIXELS, NULL);
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", image, NULL);
    GtkWidget *tick =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "halign", GTK_ALIGN_START, "valign", GTK_ALIGN_START, "focus-on-click",
                     FALSE, "tooltip-text", "Paint it together with the others that are ticked", NULL);
    g_signal_connect(tick, "toggled", G_CALLBACK(on_ticked), win);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), tick);
    gtk_box_append(GTK_BOX(tile), overlay);
    gtk_box_append(GTK_BOX(tile), g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars",
                                               8, "single-line-mode", TRUE, NULL));
    return tile;
}

// A model whose picture cannot be made has an icon.
static void fill_tile(const palette *p, GtkWidget *tile, const edit_model *model)
{
    GtkWidget *overlay = gtk_widget_get_first_child(tile);
    GtkImage *image = GTK_IMAGE(gtk_overlay_get_child(GTK_OVERLAY(overlay)));
    GdkPaintable *picture = g_hash_table_lookup(p->pictures, model->mesh);
    if (!picture)
        gtk_image_set_from_icon_name(image, "epi-decor");
    else if (picture != gtk_image_get_paintable(image))
        gtk_image_set_from_paintable(image, picture);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(gtk_widget_get_last_child(overlay)), model->brush.in_mix);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(tile)), model->name);
    gtk_widget_set_tooltip_text(tile, model->name);
}

void palette_refresh(editor_window *win)
{
    palette *p = win->palette;
    const editor *e = win->bench.editor;
    GtkFlowBox *tiles = GTK_FLOW_BOX(p->tiles);
    for (; p->count < e->palette->len; p->count++)
        gtk_flow_box_append(tiles, tile_new(win));
    for (; p->count > e->palette->len; p->count--)
        gtk_flow_box_remove(tiles, gtk_widget_get_last_child(p->tiles));
    for (guint i = 0; i < p->count; i++) {
        const edit_model *model = e->palette->pdata[i];
        GtkFlowBoxChild *child = gtk_flow_box_get_child_at_index(tiles, (int)i);
        fill_tile(p, gtk_flow_box_child_get_child(child), model);
        if (model == e->chosen)
            gtk_flow_box_select_child(tiles, child);
        if (!g_hash_table_contains(p->pictures, model->mesh) && !p->painter)
            p->painter = g_idle_add(make_pictures, win);
    }
    gtk_widget_set_visible(p->note, p->count == 0);
    gtk_widget_set_sensitive(p->tiles, !win->bench.sim);
}

void palette_reset(editor_window *win)
{
    g_hash_table_remove_all(win->palette->pictures);
}

GtkWidget *palette_new(editor_window *win)
{
    palette *p = win->palette = window_allocate(win, sizeof *p, clear_palette);
    p->pictures = g_hash_table_new_full(NULL, NULL, NULL, drop_picture);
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
