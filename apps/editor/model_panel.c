// The palette's chosen model: its name, file and pivot, and what can be done to it everywhere.
#include "commands.h"
#include "edit/palette/use.h"
#include "fields.h"
#include "tools/brush.h"

typedef struct model_panel {
    GtkWidget *section, *name, *about, *pivot, *replace, *mix;
    char *listed; // the names in `replace`
} model_panel;

static void clear_panel(void *data)
{
    g_free(((model_panel *)data)->listed);
}

static void on_name_typed(editor_window *win, const char *text, int tag G_GNUC_UNUSED)
{
    editor *e = win->bench.editor;
    epi_error error;
    window_finish(win, !e->chosen || edit_rename_model(e, e->chosen, text, &error), &error);
}

static void on_pivot_typed(editor_window *win, const char *text, int axis)
{
    editor *e = win->bench.editor;
    if (!e->chosen)
        return;
    float pivot[3];
    double number = 0;
    epi_error error;
    memcpy(pivot, e->chosen->pivot, sizeof pivot);
    const bool is_number = !*text || parse_number(text, &number, &error);
    pivot[axis] = (float)CLAMP(number, -FLT_MAX, FLT_MAX);
    window_finish(win, is_number && edit_set_pivot(e, e->chosen, pivot, &error), &error);
}

static void on_replace_chosen(GtkComboBox *list, editor_window *win)
{
    editor *e = win->bench.editor;
    const int row = gtk_combo_box_get_active(list);
    if (win->refreshing || row < 1)
        return;
    const edit_model *with = e->palette->pdata[row - 1];
    epi_error error;
    const bool ok = with == e->chosen || edit_replace_everywhere(e, e->chosen, with, &error);
    if (ok)
        workbench_say(&win->bench, "Replaced %s with %s everywhere", e->chosen->name, with->name);
    window_finish(win, ok, &error);
}

GtkWidget *model_panel_new(editor_window *win)
{
    model_panel *panel = win->model_panel = window_allocate(win, sizeof *panel, clear_panel);
    panel->section = section_new("Model");
    GtkGrid *grid = section_grid(panel->section);
    panel->name = entry_new(win, on_name_typed, 0);
    panel->about = note_new("");
    panel->mix = note_new("");
    panel->pivot = entry_row(win, 3, on_pivot_typed, 0);
    panel->replace = choice_new();
    g_signal_connect(panel->replace, "changed", G_CALLBACK(on_replace_chosen), win);
    add_field(grid, NULL, "Name", panel->name, NULL);
    add_field(grid, NULL, NULL, panel->about, NULL);
    add_field(grid, NULL, NULL, command_row("reload", "Reload", "swap", "Swap File…", "remove-model", "Remove", NULL),
              NULL);
    add_field(grid, NULL, NULL, command_row("fellable", "Make Fellable", "apply-brush", "Apply to Painted", NULL),
              NULL);
    add_field(grid, "Pivot", "The point that is put on a surface, from the model's origin. A higher Y sinks it",
              panel->pivot, "m");
    add_field(grid, "Replace with", "Everywhere in the level", panel->replace, NULL);
    add_field(grid, NULL, NULL, panel->mix, NULL);
    return panel->section;
}

static void list_models(model_panel *panel, const GPtrArray *models)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < models->len; i++)
        g_string_append_printf(names, "%s\n", ((const edit_model *)models->pdata[i])->name);
    GtkComboBoxText *list = GTK_COMBO_BOX_TEXT(panel->replace);
    if (g_strcmp0(names->str, panel->listed) != 0) {
        g_free(panel->listed);
        panel->listed = g_strdup(names->str);
        gtk_combo_box_text_remove_all(list);
        gtk_combo_box_text_append_text(list, "another model…");
        for (guint i = 0; i < models->len; i++)
            gtk_combo_box_text_append_text(list, ((const edit_model *)models->pdata[i])->name);
    }
    gtk_combo_box_set_active(GTK_COMBO_BOX(list), 0);
}

static void describe_model(const model_panel *panel, const edit_model *model)
{
    const epi_transform world = edit_model_at(model, (vec){0}, model->brush.scale);
    const vec size =
        vec_abs(vec_sub(edit_place_point(&world, model->mesh->max), edit_place_point(&world, model->mesh->min)));
    g_autofree char *file = model->source ? g_filename_display_basename(model->source) : g_strdup("From this level");
    g_autofree char *text =
        g_strdup_printf("%s: %.2g m wide and %.2g m tall, %u triangles%s", file, fmax(size.x, size.z), size.y,
                        model->mesh->index_count / 3, model->prefab ? ". A prefab" : "");
    gtk_label_set_text(GTK_LABEL(panel->about), text);
    gtk_widget_set_tooltip_text(panel->about, model->source);
}

void model_panel_refresh(editor_window *win)
{
    model_panel *panel = win->model_panel;
    const editor *e = win->bench.editor;
    const bool shown = workbench_tool(&win->bench)->needs_model;
    gtk_widget_set_visible(panel->section, shown);
    if (!shown)
        return;
    entry_show_text(panel->name, e->chosen->name);
    describe_model(panel, e->chosen);
    GtkWidget *entry = gtk_widget_get_first_child(panel->pivot);
    for (int i = 0; i < 3; i++, entry = gtk_widget_get_next_sibling(entry))
        entry_show_number(entry, e->chosen->pivot[i]);
    list_models(panel, e->palette);
    g_autofree char *mix = brush_describe_mix(e), *text = g_strconcat("The mix: ", mix, NULL);
    gtk_label_set_text(GTK_LABEL(panel->mix), text);
    gtk_widget_set_visible(panel->mix, e->chosen->brush.in_mix && win->bench.tool != TOOL_PLACE);
}
