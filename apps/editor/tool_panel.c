// The options of the tool in hand.
#include "fields.h"
#include "tools/brush.h"

// The brush is the chosen model's, and is changed by an edit.
#define OPTION(field) false, offsetof(tool_options, field)
#define BRUSH(field) true, offsetof(edit_brush, field)

#define ON(tool) (1u << (tool))
#define ON_STROKES (ON(TOOL_PAINT) | ON(TOOL_ERASE))
#define ON_PAINTING (ON(TOOL_PAINT) | ON(TOOL_FILL))
#define ON_GROWING (ON_PAINTING | ON(TOOL_COVER))
#define ON_SELECTING (ON(TOOL_SELECT) | ON(TOOL_MOVE) | ON(TOOL_ROTATE) | ON(TOOL_SCALE))

typedef enum option_type {
    LINEAR,      // a float, with a slider
    LOGARITHMIC, // the same for one that spans decades
    LIMIT,       // a float that is infinite when left empty; `min` has that sign
    SWITCH,
    COLOR,
    CHOICE // an int; `help` has the choices, with | between them
} option_type;

typedef struct option {
    const char *label, *unit;
    unsigned tools;
    option_type type;
    bool of_brush;
    size_t offset;
    float min, max;
    const char *help;
} option;

#define RADIUS_RANGE EDIT_SMALLEST_BRUSH, EDIT_LARGEST_BRUSH, "[ and ] change it too"
#define SOFTNESS_RANGE 0, 1, "The outer fraction of the radius, over which it fades to nothing"
#define SLOPE_RANGE 0, 180, "0 faces up, 90 is a wall and 180 faces down"

static const option options[] = {
    {"Radius", "m", ON_STROKES, LOGARITHMIC, BRUSH(radius), RADIUS_RANGE},
    {"Soft edge", "", ON_STROKES, LINEAR, BRUSH(softness), SOFTNESS_RANGE},
    {"Density", "/m²", ON_GROWING, LOGARITHMIC, BRUSH(scatter.density), 0.001f, 5000,
     "Painting a spot again fills it up to this, and no further"},
    {"Weight", "", ON_GROWING, LOGARITHMIC, BRUSH(weight), 0.01f, 100,
     "In a mix, the models' numbers go by their weights"},
    {"Spacing", "m", ON_PAINTING, LINEAR, BRUSH(scatter.spacing), 0, 20, "The least distance between two"},
    {"Scale", "×", ON_GROWING | ON(TOOL_PLACE), LOGARITHMIC, BRUSH(scale), 0.01f, 100, NULL},
    {"Variation", "", ON_GROWING, LINEAR, BRUSH(variation), 0, 0.9f,
     "The fraction by which each one's scale may differ, either way"},
    {"Lean", "", ON_GROWING, LINEAR, BRUSH(scatter.align), 0, 1, "0: upright. 1: along the surface's normal"},
    {"Random turn", "°", ON_PAINTING, LINEAR, BRUSH(scatter.turn), 0, 360, NULL},
    {"Least slope", "°", ON_GROWING, LINEAR, BRUSH(scatter.min_slope), SLOPE_RANGE},
    {"Most slope", "°", ON_GROWING, LINEAR, BRUSH(scatter.max_slope), SLOPE_RANGE},
    {"Lowest", "m", ON_GROWING, LIMIT, BRUSH(scatter.min_height), -1, 0, "Nothing is painted below this height"},
    {"Highest", "m", ON_GROWING, LIMIT, BRUSH(scatter.max_height), 1, 0, "Nothing is painted above this height"},
    {"Tint from", "", ON_GROWING, COLOR, BRUSH(scatter.tints[0]), 0, 0, "Each gets a random mix of the two tints"},
    {"Tint to", "", ON_GROWING, COLOR, BRUSH(scatter.tints[1]), 0, 0, "Each gets a random mix of the two tints"},
    {"Sway", "", ON_GROWING | ON(TOOL_PLACE), LINEAR, BRUSH(sway), 0, 1, "From 0, rigid, to 1, grass"},
    {"View distance", "m", ON_GROWING | ON(TOOL_PLACE), LIMIT, BRUSH(view_distance), 1, 0,
     "It thins out towards this distance. For cover, no limit means 60"},
    {"Keep each stroke on one surface", "", ON_STROKES, SWITCH, BRUSH(one_surface), 0, 0, NULL},
    {"Erase every model, not only this one", "", ON(TOOL_ERASE), SWITCH, BRUSH(erase_any), 0, 0, NULL},

    {"Action", "", ON(TOOL_SCULPT), CHOICE, OPTION(sculpt_mode), 0, 0, "raise|lower|smooth|flatten"},
    {"Radius", "m", ON(TOOL_SCULPT), LOGARITHMIC, OPTION(sculpt_radius), RADIUS_RANGE},
    {"Strength", "", ON(TOOL_SCULPT), LINEAR, OPTION(sculpt_strength), 0.02f, 1, NULL},
    {"Radius", "m", ON(TOOL_MASK), LOGARITHMIC, OPTION(mask_radius), RADIUS_RANGE},
    {"Soft edge", "", ON(TOOL_MASK), LINEAR, OPTION(mask_softness), SOFTNESS_RANGE},
    {"Leave", "×", ON(TOOL_MASK), LINEAR, OPTION(mask_density), 0, 1,
     "The fraction of the cover that is to grow there"},
    {"Width", "m", ON(TOOL_PATH), LOGARITHMIC, OPTION(path_width), 0.1f, 50,
     "Of the next path. Later, change it in the inspector"},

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

static const void *field_of(const editor_window *win, const option *o)
{
    return (o->of_brush ? (const char *)brush_in_hand(&win->bench) : (const char *)&win->bench.options) + o->offset;
}

// The other end of a range gives way.
static void keep_order(const float *changed, float *low, float *high)
{
    if (*low > *high)
        *low = *high = *changed;
}

static void set_field(editor_window *win, const option *o, const void *value, size_t size)
{
    edit_brush brush = *brush_in_hand(&win->bench);
    void *field = memcpy((o->of_brush ? (char *)&brush : (char *)&win->bench.options) + o->offset, value, size);
    if (!o->of_brush)
        return;
    keep_order(field, &brush.scatter.min_slope, &brush.scatter.max_slope);
    keep_order(field, &brush.scatter.min_height, &brush.scatter.max_height);
    brush_set(&win->bench, &brush, (uint32_t)o->offset);
}

static void set_number(editor_window *win, const option *o, double number)
{
    set_field(win, o, &(float){(float)number}, sizeof(float));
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
    if (!win->refreshing)
        set_field(win, option_of(button), &(bool){gtk_check_button_get_active(button)}, sizeof(bool));
    window_refresh(win);
}

static void on_chosen(GtkComboBox *list, editor_window *win)
{
    set_field(win, option_of(list), &(int){gtk_combo_box_get_active(list)}, sizeof(int));
}

static void on_color_set(GtkColorChooser *button, editor_window *win)
{
    GdkRGBA color;
    gtk_color_chooser_get_rgba(button, &color);
    const float channels[] = {color.red, color.green, color.blue};
    uint8_t rgb[3];
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)lroundf(channels[i] * 255);
    set_field(win, option_of(button), rgb, sizeof rgb);
    window_refresh(win);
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
    if (o->type == CHOICE) {
        GtkWidget *list = choice_new();
        g_auto(GStrv) choices = g_strsplit(o->help, "|", -1);
        for (char **choice = choices; *choice; choice++)
            gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(list), *choice);
        return connected(win, o, list, "changed", G_CALLBACK(on_chosen));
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
        add_field(section_grid(panel->section), o->type == SWITCH ? NULL : o->label, o->type == CHOICE ? NULL : o->help,
                  panel->controls[i], o->unit);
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
            gtk_check_button_set_active(GTK_CHECK_BUTTON(panel->controls[i]), *(const bool *)field_of(win, o));
        else if (shown && o->type == CHOICE)
            gtk_combo_box_set_active(GTK_COMBO_BOX(panel->controls[i]), *(const int *)field_of(win, o));
        else if (shown && o->type == COLOR)
            show_color(panel->controls[i], field_of(win, o));
        else if (shown)
            show_number(panel->controls[i], o, *(const float *)field_of(win, o));
    }
    gtk_widget_set_visible(panel->section, any);
}
