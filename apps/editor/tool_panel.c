// The options of the tool in hand.
#include "fields.h"

#define OPTION(field) offsetof(tool_options, field)
#define ON(tool) (1u << (tool))
#define ON_BRUSHES (ON(TOOL_PAINT) | ON(TOOL_ERASE))
#define ON_SELECTING (ON(TOOL_SELECT) | ON(TOOL_MOVE) | ON(TOOL_ROTATE) | ON(TOOL_SCALE))

typedef enum option_type {
    LINEAR,      // a float, with a slider
    LOGARITHMIC, // the same for one that spans decades
    LIMIT,       // a float that is infinite when left empty; `min` has that sign
    SWITCH,
    COLOR
} option_type;

typedef struct option {
    const char *label, *unit;
    unsigned tools;
    option_type type;
    size_t offset;
    float min, max;
    const char *help;
} option;

static const option options[] = {
    {"Radius", "m", ON_BRUSHES, LOGARITHMIC, OPTION(model.brush.radius), SMALLEST_BRUSH, LARGEST_BRUSH,
     "[ and ] change it too"},
    {"Density", "/m²", ON(TOOL_PAINT), LOGARITHMIC, OPTION(model.brush.scatter.density), 0.01f, 1000,
     "Painting a spot again fills it up to this, and no further"},
    {"Spacing", "m", ON(TOOL_PAINT), LINEAR, OPTION(model.brush.scatter.spacing), 0, 5,
     "The least distance between two"},
    {"Scale", "×", ON(TOOL_PAINT) | ON(TOOL_PLACE), LOGARITHMIC, OPTION(model.scale), 0.01f, 100, NULL},
    {"Variation", "", ON(TOOL_PAINT), LINEAR, OPTION(model.variation), 0, 0.9f,
     "The fraction by which each one's scale may differ, either way"},
    {"Lean", "", ON(TOOL_PAINT), LINEAR, OPTION(model.brush.scatter.align), 0, 1,
     "0: upright. 1: along the surface's normal"},
    {"Random turn", "°", ON(TOOL_PAINT), LINEAR, OPTION(model.brush.scatter.turn), 0, 360, NULL},
    {"Least slope", "°", ON(TOOL_PAINT), LINEAR, OPTION(model.brush.scatter.min_slope), 0, 180,
     "0 faces up, 90 is a wall and 180 faces down"},
    {"Most slope", "°", ON(TOOL_PAINT), LINEAR, OPTION(model.brush.scatter.max_slope), 0, 180,
     "0 faces up, 90 is a wall and 180 faces down"},
    {"Lowest", "m", ON(TOOL_PAINT), LIMIT, OPTION(model.brush.scatter.min_height), -1, 0,
     "Nothing is painted below this height"},
    {"Highest", "m", ON(TOOL_PAINT), LIMIT, OPTION(model.brush.scatter.max_height), 1, 0,
     "Nothing is painted above this height"},
    {"Tint from", "", ON(TOOL_PAINT), COLOR, OPTION(model.brush.scatter.tints[0]), 0, 0,
     "Each gets a random mix of the two tints"},
    {"Tint to", "", ON(TOOL_PAINT), COLOR, OPTION(model.brush.scatter.tints[1]), 0, 0,
     "Each gets a random mix of the two tints"},
    {"Sway", "", ON(TOOL_PAINT), LINEAR, OPTION(model.brush.sway), 0, 1,
     "For an imported model, where it is first painted on a surface. Later, change it in the inspector"},
    {"Keep each stroke on one surface", "", ON_BRUSHES, SWITCH, OPTION(model.brush.one_surface), 0, 0, NULL},
    {"Erase every model, not only this one", "", ON(TOOL_ERASE), SWITCH, OPTION(model.brush.erase_any), 0, 0, NULL},

    {"Snap step", "m", ON(TOOL_MOVE) | ON(TOOL_PLACE), LOGARITHMIC, OPTION(snap_steps[GIZMO_MOVE]), 0.01f, 10, NULL},
    {"Snap step", "°", ON(TOOL_ROTATE), LINEAR, OPTION(snap_steps[GIZMO_ROTATE]), 1, 90, NULL},
    {"Snap step", "×", ON(TOOL_SCALE), LINEAR, OPTION(snap_steps[GIZMO_SCALE]), 0.01f, 1, NULL},
    {"A box selects nodes", "", ON_SELECTING, SWITCH, OPTION(box_nodes), 0, 0, NULL},
    {"A box selects single instances", "", ON_SELECTING, SWITCH, OPTION(box_instances), 0, 0, NULL},
    {"Tilt", "°", ON(TOOL_CUT), LINEAR, OPTION(cut_tilt), 0, 90, "0 cuts level, and 90 from top to bottom"},
    {"Turn", "°", ON(TOOL_CUT), LINEAR, OPTION(cut_turn), 0, 360, NULL},
    {"Shot", "N·s", ON(TOOL_PLAY), LOGARITHMIC, OPTION(shot), 1, 100000, "A body breaks if this reaches its strength"},
};

typedef struct tool_panel {
    GtkWidget *section;
    GtkWidget *controls[G_N_ELEMENTS(options)];
} tool_panel;

static void *field_of(editor_window *win, const option *o)
{
    return (char *)&win->bench.options + o->offset;
}

// The other end of a range gives way.
static void keep_order(const float *changed, float *low, float *high)
{
    if (*low > *high)
        *low = *high = *changed;
}

static void set_number(editor_window *win, const option *o, double number)
{
    float *field = field_of(win, o);
    *field = (float)number;
    epi_scatter_settings *scatter = &win->bench.options.model.brush.scatter;

    keep_order(field, &scatter->min_slope, &scatter->max_slope);
    keep_order(field, &scatter->min_height, &scatter->max_height);
}

static void on_typed(editor_window *win, const char *text, int index)
{
    const option *o = &options[index];
    double number = o->min * INFINITY;
    epi_error error;
    bool ok = (o->type == LIMIT && !*text) || parse_number(text, &number, &error);
    if (ok)
        set_number(win, o, o->type == LIMIT ? number : CLAMP(number, o->min, o->max));
    window_finish(win, ok, &error);
}

static const option *option_of(void *widget)
{
    return g_object_get_data(widget, "option");
}

static void on_slid(GtkRange *slider, editor_window *win)
{
    if (win->refreshing)
        return;
    const option *o = option_of(slider);
    double value = gtk_range_get_value(slider);
    if (o->type == LOGARITHMIC)
        value = exp(value);
    double step = pow(10, floor(log10(o->type == LOGARITHMIC ? value / 10 : o->max / 40)));
    set_number(win, o, round(value / step) * step);
    window_refresh(win);
}

static void on_switched(GtkCheckButton *button, editor_window *win)
{
    *(bool *)field_of(win, option_of(button)) = gtk_check_button_get_active(button);
}

static void on_color_set(GtkColorChooser *button, editor_window *win)
{
    GdkRGBA color;
    gtk_color_chooser_get_rgba(button, &color);
    const float channels[] = {color.red, color.green, color.blue};
    for (int i = 0; i < 3; i++)
        ((uint8_t *)field_of(win, option_of(button)))[i] = (uint8_t)lroundf(channels[i] * 255);
}

static GtkWidget *connected(editor_window *win, const option *o, GtkWidget *widget, const char *signal,
                            GCallback callback)
{
    g_object_set_data(G_OBJECT(widget), "option", (void *)o);
    gtk_widget_set_focus_on_click(widget, FALSE);
    g_signal_connect(widget, signal, callback, win);
    return widget;
}

static GtkWidget *control_new(editor_window *win, const option *o)
{
    if (o->type == SWITCH) {
        GtkWidget *button = gtk_check_button_new_with_label(o->label);
        return connected(win, o, button, "toggled", G_CALLBACK(on_switched));
    }
    if (o->type == COLOR)
        return connected(win, o, gtk_color_button_new(), "color-set", G_CALLBACK(on_color_set));
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2), *entry = entry_new(win, on_typed, (int)(o - options));
    if (o->type == LIMIT) {
        gtk_entry_set_placeholder_text(GTK_ENTRY(entry), "no limit");
    } else {
        double min = o->type == LINEAR ? o->min : logf(o->min), max = o->type == LINEAR ? o->max : logf(o->max);
        GtkWidget *slider = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, min, max, (max - min) / 100);
        gtk_widget_set_hexpand(slider, TRUE);
        g_object_set(entry, "hexpand", FALSE, "width-chars", 5, NULL);
        gtk_box_append(GTK_BOX(box), connected(win, o, slider, "value-changed", G_CALLBACK(on_slid)));
    }
    gtk_box_append(GTK_BOX(box), entry);
    return box;
}

GtkWidget *tool_panel_new(editor_window *win)
{
    tool_panel *panel = win->tool_panel = window_allocate(win, sizeof *panel, NULL);
    panel->section = section_new("Tool");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const option *o = &options[i];
        panel->controls[i] = control_new(win, o);
        add_field(section_grid(panel->section), o->type == SWITCH ? NULL : o->label, o->help, panel->controls[i],
                  o->unit);
    }
    return panel->section;
}

static void show_number(GtkWidget *control, const option *o, float value)
{
    if (isfinite(value))
        entry_show_number(gtk_widget_get_last_child(control), value);
    else
        entry_show_text(gtk_widget_get_last_child(control), "");
    if (o->type != LIMIT)
        gtk_range_set_value(GTK_RANGE(gtk_widget_get_first_child(control)), o->type == LINEAR ? value : logf(value));
}

static void show_color(GtkWidget *control, const uint8_t rgb[3])
{
    GdkRGBA color = {(float)rgb[0] / 255, (float)rgb[1] / 255, (float)rgb[2] / 255, 1};
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(control), &color);
}

void tool_panel_refresh(editor_window *win)
{
    const tool_panel *panel = win->tool_panel;
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const option *o = &options[i];
        bool shown = o->tools & ON(win->bench.tool);
        any |= shown;
        gtk_widget_set_visible(panel->controls[i], shown);
        if (shown && o->type == SWITCH)
            gtk_check_button_set_active(GTK_CHECK_BUTTON(panel->controls[i]), *(bool *)field_of(win, o));
        else if (shown && o->type == COLOR)
            show_color(panel->controls[i], field_of(win, o));
        else if (shown)
            show_number(panel->controls[i], o, *(float *)field_of(win, o));
    }
    gtk_widget_set_visible(panel->section, any);
}
