// Turns the table of commands into actions, menus, shortcuts, buttons and the list of keys.
#include "commands.h"
#include "edit/prefab/opening.h"
#include "fields.h"
#include "files/files.h"

static bool is_met(const editor_window *win, command_need need)
{
    const editor *e = win->bench.editor;
    const bool met[] = {[NEEDS_EDITING] = true,
                        [NEEDS_SELECTION] = e->selection->len > 0,
                        [NEEDS_MODEL] = e->chosen,
                        [NEEDS_CLIPBOARD] = win->clipboard,
                        [NEEDS_OPEN_PREFAB] = need == NEEDS_OPEN_PREFAB && edit_opened_copy(e) != EPI_NONE,
                        [NEEDS_UNDO] = edit_undo_label(e),
                        [NEEDS_REDO] = edit_redo_label(e)};
    return need == NEEDS_NOTHING || (!win->bench.sim && met[need]);
}

static void on_activate(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, editor_window *win)
{
    if (win->refreshing)
        return;

    // What was typed into a field counts, and is committed as it loses the focus.
    if (GTK_IS_TEXT(gtk_window_get_focus(win->window)))
        viewport_focus(win);
    workbench_release(&win->bench, true);
    const command *c = find_command(g_action_get_name(G_ACTION(action)));
    // Ending the gesture may have emptied the selection since the action was enabled.
    if (is_met(win, c->need))
        c->run(win, c->argument);
    window_refresh(win);
}

static void on_open_recent(editor_window *win, GVariant *path)
{
    files_open_path(win, g_variant_get_bytestring(path));
}

// A field passes on the keys that it has no use for just then, such as Ctrl+A while it is empty. They must do nothing,
// but for saving, which nobody would notice had not happened.
static gboolean on_shortcut(GtkWidget *window, GVariant *arguments G_GNUC_UNUSED, void *data)
{
    const command *c = data;
    g_autofree char *action = g_strconcat("editor.", c->name, NULL);
    return (!GTK_IS_TEXT(gtk_window_get_focus(GTK_WINDOW(window))) || g_str_has_prefix(c->name, "save")) &&
           gtk_widget_activate_action(window, action, NULL);
}

static char *first_accelerator(const command *c)
{
    return c->keys ? g_strndup(c->keys, strcspn(c->keys, "|")) : NULL;
}

char *command_keys(const command *c)
{
    g_autofree char *accelerator = first_accelerator(c);
    guint key;
    GdkModifierType modifiers;
    if (!accelerator || !gtk_accelerator_parse(accelerator, &key, &modifiers))
        return g_strdup("");
    return gtk_accelerator_get_label(key, modifiers);
}

static char *plain_label(const char *marked)
{
    GString *label = g_string_new(marked);
    g_string_replace(label, "_", "", 0);
    return g_string_free(label, FALSE);
}

static void add_menu_item(GMenu *section, const command *c, const char *action)
{
    g_autoptr(GMenuItem) item = g_menu_item_new(c->label, action);
    g_autofree char *accelerator = first_accelerator(c);
    if (accelerator)
        g_menu_item_set_attribute(item, "accel", "s", accelerator);
    g_menu_append_item(section, item);
}

GtkWidget *menu_bar_new(editor_window *win)
{
    win->actions = g_simple_action_group_new();
    // Shortcuts wait for the bubble phase, so that a letter typed into a field stays there.
    GtkEventController *shortcuts = gtk_shortcut_controller_new();
    g_autoptr(GMenu) bar = g_menu_new();
    g_autoptr(GMenu) menu = NULL;
    g_autoptr(GMenu) section = NULL;
    for (const command *c = commands; c->name; c++) {
        g_autoptr(GSimpleAction) action =
            g_simple_action_new_stateful(c->name, NULL, c->is_on ? g_variant_new_boolean(FALSE) : NULL);
        g_signal_connect(action, "activate", G_CALLBACK(on_activate), win);
        g_action_map_add_action(G_ACTION_MAP(win->actions), G_ACTION(action));
        g_autofree char *full_name = g_strconcat("editor.", c->name, NULL);
        if (c->keys)
            gtk_shortcut_controller_add_shortcut(
                GTK_SHORTCUT_CONTROLLER(shortcuts),
                gtk_shortcut_new(gtk_shortcut_trigger_parse_string(c->keys),
                                 gtk_callback_action_new(on_shortcut, (void *)c, NULL)));
        if (c->menu && *c->menu) {
            g_clear_object(&menu);
            menu = g_menu_new();
            g_menu_append_submenu(bar, c->menu, G_MENU_MODEL(menu));
        }
        if (c->menu) {
            g_clear_object(&section);
            section = g_menu_new();
            g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
        }
        add_menu_item(section, c, full_name);
        if (g_str_equal(c->name, "open"))
            g_menu_append_submenu(section, "Open _Recent", files_recent_menu(win));
    }
    g_autoptr(GSimpleAction) recent = g_simple_action_new("open-recent", G_VARIANT_TYPE_BYTESTRING);
    g_signal_connect_swapped(recent, "activate", G_CALLBACK(on_open_recent), win);
    g_action_map_add_action(G_ACTION_MAP(win->actions), G_ACTION(recent));
    gtk_widget_insert_action_group(GTK_WIDGET(win->window), "editor", G_ACTION_GROUP(win->actions));
    gtk_widget_add_controller(GTK_WIDGET(win->window), shortcuts);
    return gtk_popover_menu_bar_new_from_model(G_MENU_MODEL(bar));
}

void menu_bar_refresh(editor_window *win)
{
    for (const command *c = commands; c->name; c++) {
        GSimpleAction *action = G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(win->actions), c->name));
        g_simple_action_set_enabled(action, is_met(win, c->need));
        if (c->is_on)
            g_simple_action_set_state(action, g_variant_new_boolean(c->is_on(win, c->argument)));
    }
}

GtkWidget *command_button(const char *name, const char *icon, const char *label, const char *tip)
{
    const command *c = find_command(name);
    GtkWidget *content = g_object_new(GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_CENTER, NULL);
    if (icon)
        gtk_box_append(GTK_BOX(content), g_object_new(GTK_TYPE_IMAGE, "icon-name", icon, "pixel-size",
                                                      g_str_has_prefix(icon, "epi-") ? 20 : 16, NULL));
    if (label)
        gtk_box_append(GTK_BOX(content), gtk_label_new(label));
    g_autofree char *action = g_strconcat("editor.", name, NULL), *keys = command_keys(c),
                    *title = plain_label(c->label);
    g_autofree char *tooltip = g_strdup_printf("%s%s%s%s%s%s", title, *keys ? " (" : "", keys, *keys ? ")" : "",
                                               tip ? "\n" : "", tip ? tip : "");
    GtkWidget *button = g_object_new(c->is_on ? GTK_TYPE_TOGGLE_BUTTON : GTK_TYPE_BUTTON, "child", content,
                                     "action-name", action, "tooltip-text", tooltip, "focus-on-click", FALSE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    return button;
}

GtkWidget *command_row(const char *name, ...)
{
    GtkWidget *row = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 4, NULL);
    va_list rest;
    va_start(rest, name);
    for (; name; name = va_arg(rest, const char *))
        gtk_box_append(GTK_BOX(row), command_button(name, NULL, va_arg(rest, const char *), NULL));
    va_end(rest);
    return row;
}

// --- The list of keys ---

static GtkGrid *add_key_column(GtkWidget *columns, const char *title)
{
    g_autofree char *plain = plain_label(title);
    GtkWidget *section = section_new(plain);
    gtk_flow_box_append(GTK_FLOW_BOX(columns), section);
    return section_grid(section);
}

static void add_key_row(GtkGrid *grid, const char *what, const char *keys)
{
    add_field(grid, what, NULL, g_object_new(GTK_TYPE_LABEL, "label", keys, "xalign", 0.0, NULL), NULL);
}

void show_shortcuts(editor_window *win)
{
    static const char *const mouse[][2] = {{"Orbit", "Middle drag, or Alt+drag"},
                                           {"Pan", "The same with Shift"},
                                           {"Zoom", "Wheel"},
                                           {"Look around", "Right drag"},
                                           {"Fly", "Right button and W A S D Q E"},
                                           {"Add to the selection", "Shift+click"},
                                           {"Snap for one drag", "Ctrl"},
                                           {"Cancel", "Esc"}};
    GtkWidget *columns = g_object_new(GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "min-children-per-line",
                                      4, "max-children-per-line", 4, NULL);
    GtkGrid *grid = NULL;
    for (const command *c = commands; c->name; c++) {
        if (c->menu && *c->menu && strcmp(c->menu, "_Help") != 0)
            grid = add_key_column(columns, c->menu);
        g_autofree char *label = plain_label(c->label), *keys = command_keys(c);
        if (c->keys)
            add_key_row(grid, label, keys);
    }
    grid = add_key_column(columns, "Mouse");
    for (size_t i = 0; i < G_N_ELEMENTS(mouse); i++)
        add_key_row(grid, mouse[i][0], mouse[i][1]);

    GtkWidget *dialog = g_object_new(GTK_TYPE_DIALOG, "title", "Keys and Mouse", "transient-for", win->window,
                                     "destroy-with-parent", TRUE, NULL);
    gtk_widget_add_css_class(dialog, "editor");
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                       "height-request", 640, "vexpand", TRUE, "child", columns, NULL);
    gtk_box_append(GTK_BOX(gtk_dialog_get_content_area(GTK_DIALOG(dialog))), scroller);
    gtk_window_present(GTK_WINDOW(dialog));
}
