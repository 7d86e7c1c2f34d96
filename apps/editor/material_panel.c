// The materials of the palette's chosen model, or with a tool that selects, of the selected mesh.
#include "edit/palette/material.h"
#include "edit/palette/palette.h"
#include "fields.h"

enum { ROUGHNESS, CUTOFF };

typedef struct material_panel {
    GtkWidget *section, *list, *color, *numbers[2], *sides;
    uint32_t mesh, material; // that it shows
    guint count;             // of the list's rows
} material_panel;

static float to_srgb(float linear)
{
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

static float to_linear(float srgb)
{
    return srgb <= 0.04045f ? srgb / 12.92f : fminf(powf((srgb + 0.055f) / 1.055f, 2.4f), 1);
}

static edit_material shown_material(const editor_window *win)
{
    return edit_read_material(win->bench.editor, win->material_panel->material);
}

static void set_material(editor_window *win, const edit_material *material)
{
    epi_error error;
    if (win->refreshing || win->material_panel->material == EPI_NONE)
        return;
    const bool ok = edit_set_material(win->bench.editor, win->material_panel->material, material, &error);
    if (ok)
        workbench_say(&win->bench, "Changed the material");
    window_finish(win, ok, &error);
}

static void on_color_set(GtkColorChooser *button, editor_window *win)
{
    GdkRGBA color;
    gtk_color_chooser_get_rgba(button, &color);
    edit_material material = shown_material(win);
    memcpy(material.color, (float[]){to_linear(color.red), to_linear(color.green), to_linear(color.blue)},
           sizeof material.color);
    set_material(win, &material);
}

static void on_number_typed(editor_window *win, const char *text, int which)
{
    edit_material material = shown_material(win);
    double number;
    epi_error error;
    if (!parse_number(text, &number, &error)) {
        window_finish(win, false, &error);
        return;
    }
    *(which == ROUGHNESS ? &material.roughness : &material.cutoff) = (float)CLAMP(number, -FLT_MAX, FLT_MAX);
    set_material(win, &material);
}

static void on_sides_toggled(GtkCheckButton *button, editor_window *win)
{
    edit_material material = shown_material(win);
    material.double_sided = gtk_check_button_get_active(button);
    set_material(win, &material);
}

GtkWidget *material_panel_new(editor_window *win)
{
    material_panel *panel = win->material_panel = window_allocate(win, sizeof *panel, NULL);
    panel->section = section_new("Material");
    panel->mesh = panel->material = EPI_NONE;
    panel->list = choice_new();
    panel->color = gtk_color_button_new();
    panel->sides = gtk_check_button_new();
    gtk_widget_set_focus_on_click(panel->color, FALSE);
    gtk_widget_set_focus_on_click(panel->sides, FALSE);
    g_signal_connect_swapped(panel->list, "changed", G_CALLBACK(window_refresh), win);
    g_signal_connect(panel->color, "color-set", G_CALLBACK(on_color_set), win);
    g_signal_connect(panel->sides, "toggled", G_CALLBACK(on_sides_toggled), win);
    for (int i = 0; i < 2; i++)
        panel->numbers[i] = entry_new(win, on_number_typed, i);
    GtkGrid *grid = section_grid(panel->section);
    add_field(grid, NULL, "A change goes to every mesh that has this material", panel->list, NULL);
    add_field(grid, "Colour", "It multiplies any texture", panel->color, NULL);
    add_field(grid, "Roughness", "From 0, glossy, to 1, matte", panel->numbers[ROUGHNESS], NULL);
    add_field(grid, "Alpha cut-off", "Pixels with less alpha are left out; 0 is opaque", panel->numbers[CUTOFF], NULL);
    add_field(grid, "Both sides", "Draws the backs of triangles too, as leaves need", panel->sides, NULL);
    return panel->section;
}

static uint32_t find_mesh(const workbench *w)
{
    const editor *e = w->editor;
    if (workbench_tool(w)->needs_model)
        return e->chosen->index;
    return w->tool <= TOOL_SCALE && e->selection->len > 0
               ? edit_mesh_of(e, g_array_index(e->selection, edit_item, 0).node)
               : EPI_NONE;
}

void material_panel_refresh(editor_window *win)
{
    material_panel *panel = win->material_panel;
    const editor *e = win->bench.editor;
    const uint32_t mesh = find_mesh(&win->bench);
    g_autoptr(GArray) materials = edit_list_materials(e, mesh);
    gtk_widget_set_visible(panel->section, materials->len > 0);
    if (mesh != panel->mesh || materials->len != panel->count) {
        gtk_combo_box_text_remove_all(GTK_COMBO_BOX_TEXT(panel->list));
        for (guint i = 0; i < materials->len; i++)
            gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(panel->list),
                                           edit_read_material(e, g_array_index(materials, uint32_t, i)).name);
        gtk_combo_box_set_active(GTK_COMBO_BOX(panel->list), 0);
    }
    const int row = gtk_combo_box_get_active(GTK_COMBO_BOX(panel->list));
    panel->mesh = mesh;
    panel->count = materials->len;
    panel->material = row >= 0 && materials->len > 0 ? g_array_index(materials, uint32_t, row) : EPI_NONE;
    const edit_material material = shown_material(win);
    const GdkRGBA color = {to_srgb(material.color[0]), to_srgb(material.color[1]), to_srgb(material.color[2]), 1};
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(panel->color), &color);
    entry_show_number(panel->numbers[ROUGHNESS], material.roughness);
    entry_show_number(panel->numbers[CUTOFF], material.cutoff);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(panel->sides), material.double_sided);
}
