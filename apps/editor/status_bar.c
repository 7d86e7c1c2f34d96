// The bottom of the window: what the level holds, and the list of its warnings.
#include "edit/selection.h"
#include "fields.h"
#include "stage/stage.h"
#include "tools/navigation.h"

enum { MOST_WARNINGS = 200 };

typedef struct status_bar {
    GtkWidget *counts, *toggle, *list, *scroller;
    guint listed; // a hash of the warnings in the list
    GtkWidget *cover;
    uint64_t counted; // the revisions of the scene and the level whose cover it gives, added
    guint counter;    // the timer that counts it
} status_bar;

static void clear_bar(void *data)
{
    g_clear_handle_id(&((status_bar *)data)->counter, g_source_remove);
}

// It takes a tenth of a second, so it waits for a pause in the editing.
static gboolean count_cover(void *data)
{
    editor_window *win = data;
    if (win->bench.editor->open)
        return G_SOURCE_CONTINUE;
    const double count = epi_count_cover(win->bench.editor->level);
    g_autofree char *text = count > 0 ? g_strdup_printf("Cover about %.0f", count) : g_strdup("");
    gtk_label_set_text(GTK_LABEL(win->status_bar->cover), text);
    win->status_bar->counter = 0;
    return G_SOURCE_REMOVE;
}

static void on_warning_activated(editor_window *win, GtkListBoxRow *row)
{
    workbench *w = &win->bench;
    const epi_level_warning *warning =
        epi_level_warning_at(w->editor->level, (uint32_t)gtk_list_box_row_get_index(row));
    if (!warning || warning->node == EPI_NONE)
        return;
    workbench_take_tool(w, w->resting_tool);
    edit_select_node(w->editor, warning->node);
    navigate_frame(w, false);
    workbench_say(w, "Selected %s", edit_name(w->editor, warning->node));
    viewport_focus(win);
    window_refresh(win);
}

static void list_warnings(status_bar *bar, const epi_level *level, uint32_t count)
{
    guint hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash = hash * 31 + g_str_hash(epi_level_warning_at(level, i)->message);
    if (hash == bar->listed)
        return;
    bar->listed = hash;
    while (gtk_widget_get_last_child(bar->list))
        gtk_list_box_remove(GTK_LIST_BOX(bar->list), gtk_widget_get_last_child(bar->list));
    // Each starts with the file's name, which the title already gives.
    g_autofree char *file = g_strconcat(epi_level_about(level)->name, ": ", NULL);
    for (uint32_t i = 0; i < count; i++) {
        const char *message = epi_level_warning_at(level, i)->message;
        GtkWidget *label = note_new(message + (g_str_has_prefix(message, file) ? strlen(file) : 0));
        gtk_widget_set_css_classes(label, (const char *[]){"warning-text", NULL});
        gtk_list_box_append(GTK_LIST_BOX(bar->list), label);
    }
}

void status_bar_refresh(editor_window *win)
{
    status_bar *bar = win->status_bar;
    const epi_level *level = win->bench.editor->level;
    const epi_level_info *info = epi_level_about(level);
    size_t decor = 0;
    for (uint32_t i = 0; i < info->rider_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(level, i);
        decor += rider->role == EPI_ROLE_DECOR ? rider->count : 0;
    }
    g_autoptr(GString) counts = g_string_new(NULL);
    g_string_printf(counts, "Bodies %u  ·  Joints %u  ·  Decor %zu", info->body_count, info->joint_count, decor);
    if (info->copy_count > 0)
        g_string_append_printf(counts, "  ·  Copies %u", info->copy_count);
    const uint64_t revision = (win->bench.scene_revision << 32) + win->bench.editor->revision;
    if (revision != bar->counted) {
        bar->counted = revision;
        g_clear_handle_id(&bar->counter, g_source_remove);
        bar->counter = g_timeout_add_seconds(1, count_cover, win);
    }
    gtk_label_set_text(GTK_LABEL(bar->counts), counts->str);

    uint32_t count = info->warning_count;
    g_autofree char *title =
        count == 0 ? g_strdup("No warnings") : g_strdup_printf("%u warning%s", count, count == 1 ? "" : "s");
    gtk_button_set_label(GTK_BUTTON(bar->toggle), title);
    gtk_widget_set_sensitive(bar->toggle, count > 0);
    (count > 0 ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(bar->toggle, "problem");
    if (count == 0)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(bar->toggle), FALSE);
    list_warnings(bar, level, MIN(count, MOST_WARNINGS));
}

GtkWidget *status_bar_new(editor_window *win)
{
    status_bar *bar = win->status_bar = window_allocate(win, sizeof *bar, clear_bar);
    bar->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    g_signal_connect_swapped(bar->list, "row-activated", G_CALLBACK(on_warning_activated), win);
    bar->scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "height-request", 110,
                                 "child", bar->list, NULL);
    gtk_widget_add_css_class(bar->scroller, "panel");
    bar->toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "has-frame", FALSE, "focus-on-click", FALSE, NULL);
    g_object_bind_property(bar->toggle, "active", bar->scroller, "visible", G_BINDING_SYNC_CREATE);
    bar->counts = gtk_label_new(NULL);
    GtkWidget *help =
        gtk_label_new("Middle drag orbits, Shift pans, the wheel zooms. Right drag and WASD fly. F frames");
    g_object_set(help, "hexpand", TRUE, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(help, "note");

    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 16);
    gtk_widget_add_css_class(line, "bar");
    gtk_widget_add_css_class(line, "status");
    gtk_box_append(GTK_BOX(line), bar->toggle);
    gtk_box_append(GTK_BOX(line), bar->counts);
    gtk_box_append(GTK_BOX(line), bar->cover = gtk_label_new(NULL));
    gtk_box_append(GTK_BOX(line), help);
    GtkWidget *panel = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_box_append(GTK_BOX(panel), bar->scroller);
    gtk_box_append(GTK_BOX(panel), line);
    return panel;
}
