// Lays the panels out, and keeps them in step.
#include "window.h"

#include "files/files.h"
#include "files/recovery.h"

enum { WIDTH = 1360, HEIGHT = 860, LEFT_WIDTH = 250, RIGHT_WIDTH = 340, OUTLINER_HEIGHT = 360 };

typedef struct allocation {
    void *memory;
    GDestroyNotify clear;
} allocation;

static void free_allocation(void *data, GObject *window G_GNUC_UNUSED)
{
    allocation *owned = data;
    if (owned->clear)
        owned->clear(owned->memory);
    g_free(owned->memory);
    g_free(owned);
}

void *window_allocate(editor_window *win, size_t size, GDestroyNotify clear)
{
    allocation *owned = g_new(allocation, 1);
    *owned = (allocation){g_malloc0(size), clear};
    g_object_weak_ref(G_OBJECT(win->window), free_allocation, owned);
    return owned->memory;
}

static void free_window(void *data)
{
    editor_window *win = data;
    workbench_set_editor(&win->bench, NULL);
    g_clear_pointer(&win->clipboard, edit_free_clipboard);
    g_object_unref(win->actions);
    g_free(win);
}

static void load_style(void)
{
    GdkDisplay *display = gdk_display_get_default();
    g_object_set(gtk_settings_get_default(), "gtk-application-prefer-dark-theme", TRUE, NULL);
    gtk_icon_theme_add_resource_path(gtk_icon_theme_get_for_display(display), "/epiphyte/icons");
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(style, "/epiphyte/style.css");
    gtk_style_context_add_provider_for_display(display, GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

// The child that does not grow keeps its size as the window changes.
static GtkWidget *split(GtkOrientation orientation, GtkWidget *start, GtkWidget *end, bool start_grows)
{
    return g_object_new(GTK_TYPE_PANED, "orientation", orientation, "start-child", start, "end-child", end,
                        "resize-start-child", start_grows, "resize-end-child", !start_grows, "shrink-start-child",
                        FALSE, "shrink-end-child", FALSE, "vexpand", TRUE, NULL);
}

static GtkWidget *left_side(editor_window *win)
{
    GtkWidget *side = split(GTK_ORIENTATION_VERTICAL, outliner_new(win), palette_new(win), true);
    gtk_paned_set_position(GTK_PANED(side), OUTLINER_HEIGHT);
    gtk_widget_set_size_request(side, LEFT_WIDTH, -1);
    gtk_widget_add_css_class(side, "panel");
    return side;
}

static GtkWidget *right_side(editor_window *win)
{
    GtkWidget *column = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_box_append(GTK_BOX(column), inspector_new(win));
    gtk_box_append(GTK_BOX(column), model_panel_new(win));
    gtk_box_append(GTK_BOX(column), tool_panel_new(win));
    gtk_box_append(GTK_BOX(column), material_panel_new(win));
    GtkWidget *side = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child", column,
                                   "width-request", RIGHT_WIDTH, "hexpand", FALSE, NULL);
    gtk_widget_add_css_class(side, "panel");
    return side;
}

editor_window *window_new(editor *e, epi_quality quality)
{
    load_style();
    editor_window *win = g_new0(editor_window, 1);
    win->quality = quality;
    win->window = g_object_new(GTK_TYPE_WINDOW, "default-width", WIDTH, "default-height", HEIGHT, NULL);
    g_object_set_data_full(G_OBJECT(win->window), "editor-window", win, free_window);
    gtk_widget_add_css_class(GTK_WIDGET(win->window), "editor");
    workbench_init(&win->bench);
    win->bench.report = viewport_report;
    win->bench.listener = win;
    workbench_set_editor(&win->bench, e);
    files_install(win);

    GtkBox *rows = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    gtk_box_append(rows, menu_bar_new(win));
    gtk_box_append(rows, toolbar_new(win));
    GtkWidget *middle = split(GTK_ORIENTATION_HORIZONTAL, viewport_new(win), right_side(win), true);
    gtk_box_append(rows, split(GTK_ORIENTATION_HORIZONTAL, left_side(win), middle, false));
    gtk_box_append(rows, status_bar_new(win));
    gtk_window_set_child(win->window, GTK_WIDGET(rows));
    window_refresh(win);
    viewport_focus(win);
    return win;
}

void window_set_editor(editor_window *win, editor *e)
{
    files_wait(win);
    workbench_set_editor(&win->bench, e);
    win->refreshing = true;
    outliner_reset(win);
    palette_reset(win);
    win->refreshing = false;
    window_refresh(win);
}

static void refresh_title(editor_window *win)
{
    const editor *e = win->bench.editor;
    g_autofree char *name = files_level_name(e->path);
    g_autofree char *title = g_strdup_printf("%s%s%s - Epiphyte Editor", edit_is_modified(e) ? "*" : "", name,
                                             win->bench.sim ? " (playing)" : "");
    gtk_window_set_title(win->window, title);
}

void window_refresh(editor_window *win)
{
    if (win->refreshing)
        return;
    // An undo or a removal may have emptied the palette.
    if (workbench_tool(&win->bench)->needs_model && !win->bench.editor->chosen)
        workbench_take_tool(&win->bench, win->bench.resting_tool);
    win->refreshing = true;
    menu_bar_refresh(win);
    toolbar_refresh(win);
    viewport_refresh(win);
    outliner_refresh(win);
    palette_refresh(win);
    model_panel_refresh(win);
    tool_panel_refresh(win);
    material_panel_refresh(win);
    inspector_refresh(win);
    status_bar_refresh(win);
    recovery_refresh(win);
    refresh_title(win);
    win->refreshing = false;
}

void window_finish(editor_window *win, bool ok, const epi_error *error)
{
    workbench_check(&win->bench, ok, error);
    window_refresh(win);
}
