// Building blocks of the side panels.
#include "fields.h"

GtkWidget *heading_new(const char *title)
{
    g_autofree char *capitals = g_utf8_strup(title, -1);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", capitals, "xalign", 0.0, NULL);
    gtk_widget_add_css_class(label, "heading");
    return label;
}

GtkWidget *note_new(const char *text)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "max-width-chars", 20, "hexpand", TRUE, NULL);
    gtk_widget_add_css_class(label, "note");
    return label;
}

GtkWidget *section_new(const char *title)
{
    GtkWidget *section = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 3, "column-spacing", 6, NULL);
    gtk_widget_add_css_class(grid, "fields");
    gtk_box_append(GTK_BOX(section), heading_new(title));
    gtk_box_append(GTK_BOX(section), grid);
    return section;
}

GtkGrid *section_grid(GtkWidget *section)
{
    return GTK_GRID(gtk_widget_get_last_child(section));
}

void add_field(GtkGrid *grid, const char *label, const char *help, GtkWidget *control, const char *unit)
{
    int row = 0;
    while (gtk_grid_get_child_at(grid, 1, row))
        row++;
    g_object_set(control, "hexpand", TRUE, "tooltip-text", help, NULL);
    gtk_grid_attach(grid, control, label ? 1 : 0, row, label ? 1 : 3, 1);
    if (!label)
        return;
    GtkWidget *sides[] = {
        g_object_new(GTK_TYPE_LABEL, "label", label, "xalign", 0.0, "tooltip-text", help, "width-request", 104, NULL),
        g_object_new(GTK_TYPE_LABEL, "label", unit ? unit : "", "xalign", 0.0, "width-request", 34, NULL)};
    gtk_widget_add_css_class(sides[1], "unit");
    for (int i = 0; i < 2; i++) {
        gtk_grid_attach(grid, sides[i], 2 * i, row, 1, 1);
        g_object_bind_property(control, "visible", sides[i], "visible", G_BINDING_SYNC_CREATE);
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

GtkWidget *choice_new(void)
{
    GtkWidget *list = gtk_combo_box_text_new();
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(list));
    g_object_set(cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_set_focus_on_click(list, FALSE);
    return list;
}

// --- Entries ---

typedef struct entry_state {
    editor_window *win;
    GtkEditable *entry;
    entry_callback callback;
    int tag;
    bool edited;
} entry_state;

static void on_changed(entry_state *state)
{
    state->edited = !state->win->refreshing;
}

static void commit(entry_state *state)
{
    if (!state->edited || state->win->refreshing)
        return;
    state->edited = false;
    g_autofree char *text = g_strdup(gtk_editable_get_text(state->entry));
    workbench_release(&state->win->bench, true);
    state->callback(state->win, text, state->tag);
}

static void on_activate(entry_state *state)
{
    commit(state);
    viewport_focus(state->win);
}

static gboolean on_key(entry_state *state, guint key)
{
    if (key != GDK_KEY_Escape)
        return FALSE;
    state->edited = false;
    viewport_focus(state->win);
    window_refresh(state->win);
    return TRUE;
}

static void on_leave(entry_state *state)
{
    gtk_editable_select_region(state->entry, 0, 0);
    commit(state);
}

// A click that gives an entry the focus selects its text, so that typing replaces a number.
static gboolean select_text(void *entry)
{
    gtk_editable_select_region(entry, 0, -1);
    return G_SOURCE_REMOVE;
}

static void on_enter(entry_state *state)
{
    g_idle_add_full(G_PRIORITY_HIGH, select_text, g_object_ref(state->entry), g_object_unref);
}

GtkWidget *entry_new(editor_window *win, entry_callback callback, int tag)
{
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "width-chars", 3, "max-width-chars", 5, "hexpand", TRUE, NULL);
    entry_state *state = g_new(entry_state, 1);
    *state = (entry_state){win, GTK_EDITABLE(entry), callback, tag, false};
    g_object_set_data_full(G_OBJECT(entry), "state", state, g_free);
    GtkEventController *focus = gtk_event_controller_focus_new(), *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_changed), state);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_activate), state);
    g_signal_connect_swapped(focus, "enter", G_CALLBACK(on_enter), state);
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_leave), state);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), state);
    gtk_widget_add_controller(entry, focus);
    gtk_widget_add_controller(entry, keys);
    return entry;
}

GtkWidget *entry_row(editor_window *win, int count, entry_callback callback, int first_tag)
{
    GtkWidget *row = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 2, NULL);
    for (int i = 0; i < count; i++)
        gtk_box_append(GTK_BOX(row), entry_new(win, callback, first_tag + i));
    return row;
}

void entry_show_text(GtkWidget *entry, const char *text)
{
    if (strcmp(text, gtk_editable_get_text(GTK_EDITABLE(entry))) != 0)
        gtk_editable_set_text(GTK_EDITABLE(entry), text);
}

void format_number(double number, char text[32])
{
    double size = fabs(number);
    int digits = size < 1 ? 3 : (int)fmin(log10(size), 9) + 4;
    g_snprintf(text, 32, "%.*g", digits, size < 5e-5 ? 0 : number);
}

void entry_show_number(GtkWidget *entry, double number)
{
    char text[32];
    format_number(number, text);
    entry_show_text(entry, text);
}

bool parse_number(const char *text, double *number, epi_error *error)
{
    g_autofree char *clean = g_strstrip(g_strdelimit(g_strdup(text), ",", '.'));
    char *end;
    *number = g_ascii_strtod(clean, &end);
    return (end != clean && !*end && isfinite(*number)) ||
           EPI_FAIL(error, "\"%s\" is not a number; type one such as 1.5, with no unit", text);
}
