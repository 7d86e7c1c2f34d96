// The row of tools above the viewport.
#include "commands.h"

typedef struct toolbar {
    GtkWidget *undo, *redo, *play;
} toolbar;

static GtkWidget *add_group(GtkWidget *bar)
{
    GtkWidget *group = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(group, "linked");
    gtk_box_append(GTK_BOX(bar), group);
    return group;
}

static GtkWidget *add_tool(GtkWidget *group, const char *name, const char *icon, const char *label, const char *tip)
{
    GtkWidget *button = command_button(name, icon, label, tip);
    gtk_widget_add_css_class(button, "tool");
    gtk_box_append(GTK_BOX(group), button);
    return button;
}

GtkWidget *toolbar_new(editor_window *win)
{
    toolbar *t = win->toolbar = window_allocate(win, sizeof *t, NULL);
    GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    gtk_widget_add_css_class(bar, "bar");

    GtkWidget *group = add_group(bar);
    add_tool(group, "save", "document-save-symbolic", NULL, NULL);
    t->undo = add_tool(group, "undo", "edit-undo-symbolic", NULL, NULL);
    t->redo = add_tool(group, "redo", "edit-redo-symbolic", NULL, NULL);

    group = add_group(bar);
    add_tool(group, "select", "epi-select", NULL, NULL);
    add_tool(group, "move", "epi-move", NULL, NULL);
    add_tool(group, "rotate", "epi-rotate", NULL, NULL);
    add_tool(group, "scale", "epi-scale", NULL, NULL);
    add_tool(add_group(bar), "snap", "epi-snap", NULL, NULL);

    group = add_group(bar);
    add_tool(group, "hills", "epi-hills", "Hills", "Rolling ground, 128 m across");
    add_tool(group, "ground", "epi-static", "Ground", "A flat static body, 40 m across");
    add_tool(group, "sculpt", "epi-sculpt", "Sculpt", "Raise, lower, smooth or flatten ground");

    group = add_group(bar);
    add_tool(group, "place", "epi-place", "Place", "Put down the palette's model");
    add_tool(group, "paint", "epi-paint", "Paint", "Scatter the palette's model or mix over a surface");
    add_tool(group, "fill", "epi-fill", NULL, "Paint a whole surface");
    add_tool(group, "erase", "epi-erase", NULL, "Rub out what was painted");

    group = add_group(bar);
    add_tool(group, "cover", "epi-cover", "Cover", "Grow a meadow by a rule");
    add_tool(group, "mask", "epi-mask", NULL, "Thin cover, or grow it back");
    add_tool(group, "path", "epi-path", "Path", "A strip that cover and the brush keep off");
    add_tool(group, "area", "epi-area", NULL, "A patch that cover and the brush keep out of");

    group = add_group(bar);
    add_tool(group, "link", "epi-link", "Link", "Make the selected decor ride what you click");
    add_tool(group, "join", "epi-join", "Join", "Hang the selected meshes from the body that you click");
    add_tool(group, "cut", "epi-cut", NULL, "See where a cut would send a body's decor");

    t->play = add_tool(bar, "play", "media-playback-start-symbolic", "Play", "Stopping puts everything back");
    g_object_set(t->play, "hexpand", TRUE, "halign", GTK_ALIGN_END, "width-request", 96, NULL);
    gtk_widget_add_css_class(t->play, "suggested-action");
    return bar;
}

static void name_step(GtkWidget *button, const char *verb, const char *name, const char *step)
{
    g_autofree char *keys = command_keys(find_command(name));
    g_autofree char *tooltip = g_strdup_printf("%s%s%s (%s)", verb, step ? ": " : "", step ? step : "", keys);
    gtk_widget_set_tooltip_text(button, tooltip);
}

void toolbar_refresh(editor_window *win)
{
    const toolbar *t = win->toolbar;
    name_step(t->undo, "Undo", "undo", edit_undo_label(win->bench.editor));
    name_step(t->redo, "Redo", "redo", edit_redo_label(win->bench.editor));
    GtkWidget *icon = gtk_widget_get_first_child(gtk_button_get_child(GTK_BUTTON(t->play)));
    bool playing = win->bench.sim;
    gtk_image_set_from_icon_name(GTK_IMAGE(icon),
                                 playing ? "media-playback-stop-symbolic" : "media-playback-start-symbolic");
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_next_sibling(icon)), playing ? "Stop" : "Play");
}
