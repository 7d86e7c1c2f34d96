// The inspector: the selection's name, transform and epi_ keys, or with nothing selected the scene's keys. It shows
// the first selected item, and changes all of them.
#include "commands.h"
#include "edit/ground/terrain.h"
#include "edit/link.h"
#include "edit/nodes.h"
#include "edit/prefab/copy.h"
#include "edit/rig.h"
#include "edit/setting.h"
#include "edit/transform.h"
#include "edit/visibility.h"
#include "fields.h"
#include "tree.h"

typedef enum group {
    GROUP_COVER,
    GROUP_BODY,
    GROUP_JOINT,
    GROUP_RIDER,
    GROUP_NODE,
    GROUP_WIND,
    GROUP_SKY,
    GROUP_COUNT
} group;

typedef struct inspector {
    GtkWidget *panel, *summary, *name, *about, *split, *ground, *prefab, *transform;
    GtkWidget *channels[EDIT_CHANNEL_COUNT][3];
    GtkWidget *groups[GROUP_COUNT];
    GtkWidget *controls[EPI_KEY_COUNT];
} inspector;

static group group_of(epi_key key)
{
    if (key == EPI_KEY_JOINT || key == EPI_KEY_STIFFNESS || key == EPI_KEY_DAMPING)
        return GROUP_JOINT;
    if (key == EPI_KEY_PIECE || key == EPI_KEY_IGNORE || key == EPI_KEY_SHEAR)
        return GROUP_NODE;
    if (epi_key_about(key)->subjects & EPI_ON_SCENE)
        return key >= EPI_KEY_SUN_HEIGHT ? GROUP_SKY : GROUP_WIND;
    if (key >= EPI_KEY_COVER && key < EPI_KEY_BREAK)
        return GROUP_COVER;
    return key < EPI_KEY_BREAK ? GROUP_RIDER : GROUP_BODY;
}

static uint32_t shown_node(const editor *e)
{
    return e->selection->len > 0 ? g_array_index(e->selection, edit_item, 0).node : EPI_NONE;
}

// A default that takes a sentence is left to the tooltip.
static const char *short_default(const epi_key_info *info)
{
    return strlen(info->otherwise) <= 16 ? info->otherwise : "auto";
}

// --- Changes ---

static void on_name_typed(editor_window *win, const char *text, int tag G_GNUC_UNUSED)
{
    editor *e = win->bench.editor;
    epi_error error;
    window_finish(win, e->selection->len == 0 || edit_rename(e, shown_node(e), text, &error), &error);
}

static void on_channel_typed(editor_window *win, const char *text, int tag)
{
    double number;
    epi_error error;
    bool ok = parse_number(text, &number, &error) &&
              edit_set_channel(win->bench.editor, (edit_channel)(tag / 3), tag % 3, number, &error);
    window_finish(win, ok, &error);
}

static void set_key(editor_window *win, epi_key key, epi_key_value value)
{
    epi_error error;
    if (win->refreshing)
        return;
    bool ok = edit_set_setting(win->bench.editor, key, &value, &error);
    if (ok)
        workbench_say(&win->bench, "%s %s", value.given ? "Set" : "Reset", epi_key_about(key)->name);
    window_finish(win, ok, &error);
}

// An empty field puts the key back to its default.
static void on_number_typed(editor_window *win, const char *text, int tag)
{
    epi_key key = (epi_key)(tag / 3);
    const editor *e = win->bench.editor;
    epi_key_value value;
    epi_error error;
    edit_read_setting(e, shown_node(e), key, &value);
    value.given = text[strspn(text, " ")] != '\0';
    value.name = text;
    if (value.given && epi_key_about(key)->type != EPI_KEY_TYPE_NAME && !parse_number(text, &value.number, &error)) {
        window_finish(win, false, &error);
        return;
    }
    value.vector[tag % 3] = (float)CLAMP(value.number, -FLT_MAX, FLT_MAX);
    set_key(win, key, value);
}

static epi_key key_of(void *control)
{
    return (epi_key)GPOINTER_TO_UINT(g_object_get_data(control, "key"));
}

static void on_toggled(GtkCheckButton *button, editor_window *win)
{
    const double number = gtk_check_button_get_active(button);
    set_key(win, key_of(button),
            (epi_key_value){.given = number != epi_key_about(key_of(button))->fallback, .number = number});
}

// A choice whose default is none of its values lists that first.
static guint first_choice(epi_key key)
{
    return epi_key_about(key)->otherwise != NULL;
}

static void on_chosen(GtkComboBox *list, editor_window *win)
{
    int choice = gtk_combo_box_get_active(list) - (int)first_choice(key_of(list));
    set_key(win, key_of(list), (epi_key_value){.given = choice >= 0, .number = choice});
}

// --- Building ---

// One whose default is neither on nor off is a choice of three.
static bool is_switch(const epi_key_info *info)
{
    return info->type == EPI_KEY_TYPE_BOOLEAN && !info->otherwise;
}

static GtkWidget *key_control(editor_window *win, epi_key key)
{
    const epi_key_info *info = epi_key_about(key);
    GtkWidget *control;
    if (is_switch(info)) {
        control = gtk_check_button_new();
        g_signal_connect(control, "toggled", G_CALLBACK(on_toggled), win);
    } else if (info->type == EPI_KEY_TYPE_CHOICE || info->type == EPI_KEY_TYPE_BOOLEAN) {
        static const char *const answers[] = {"never", "always", NULL};
        control = gtk_combo_box_text_new();
        if (first_choice(key))
            gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(control), short_default(info));
        for (const char *const *choice = info->choices ? info->choices : answers; *choice; choice++)
            gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(control), *choice);
        g_signal_connect(control, "changed", G_CALLBACK(on_chosen), win);
    } else {
        control = entry_row(win, MAX(epi_key_components(info), 1), on_number_typed, 3 * (int)key);
    }
    gtk_widget_set_focus_on_click(control, FALSE);
    g_object_set_data(G_OBJECT(control), "key", GUINT_TO_POINTER(key));
    return control;
}

static GtkWidget *add_section(inspector *in, const char *title)
{
    GtkWidget *section = section_new(title);
    gtk_box_append(GTK_BOX(in->panel), section);
    return section;
}

static void add_key(editor_window *win, epi_key key)
{
    inspector *in = win->inspector;
    const epi_key_info *info = epi_key_about(key);
    g_autofree char *help =
        g_strdup_printf("%s\n%s%s%s", info->help, info->name, info->otherwise ? "; by default, " : "",
                        info->otherwise ? info->otherwise : "");
    in->controls[key] = key_control(win, key);
    add_field(section_grid(in->groups[group_of(key)]), info->label, help, in->controls[key], info->unit);
}

static void add_summary(editor_window *win)
{
    inspector *in = win->inspector;
    in->summary = add_section(in, "Inspector");
    in->name = entry_new(win, on_name_typed, 0);
    in->about = note_new("");
    in->split = command_row("split-parts", "Split into Parts", "split-materials", "Split by Material", NULL);
    in->prefab = command_row("edit-prefab", "Edit Prefab", "unpack", "Unpack", NULL);
    in->ground = command_row("make-ground", "Make Ground", NULL);
    gtk_widget_add_css_class(gtk_widget_get_first_child(in->ground), "suggested-action");
    add_field(section_grid(in->summary), NULL, "Name", in->name, NULL);
    add_field(section_grid(in->summary), NULL, NULL, in->about, NULL);
    add_field(section_grid(in->summary), NULL, NULL, in->ground, NULL);
    add_field(section_grid(in->summary), NULL, NULL, in->prefab, NULL);
    add_field(section_grid(in->summary), NULL, NULL, in->split, NULL);
}

static void add_transform(editor_window *win)
{
    static const char *const labels[] = {"Position", "Rotation", "Scale"}, *const units[] = {"m", "°", "×"};
    inspector *in = win->inspector;
    in->transform = add_section(in, "Transform");
    for (int channel = 0; channel < EDIT_CHANNEL_COUNT; channel++) {
        GtkWidget *row = entry_row(win, 3, on_channel_typed, 3 * channel), *entry = gtk_widget_get_first_child(row);
        for (int axis = 0; axis < 3; axis++, entry = gtk_widget_get_next_sibling(entry))
            in->channels[channel][axis] = entry;
        add_field(section_grid(in->transform), labels[channel], "X, Y and Z, in its parent's frame", row,
                  units[channel]);
    }
}

GtkWidget *inspector_new(editor_window *win)
{
    static const char *const titles[GROUP_COUNT] = {"Cover", "Body", "Joint", "Riding", "Node", "Wind", "Sun and haze"};
    inspector *in = win->inspector = window_allocate(win, sizeof *in, NULL);
    in->panel = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    add_summary(win);
    add_transform(win);
    for (int i = 0; i < GROUP_COUNT; i++)
        in->groups[i] = add_section(in, titles[i]);
    // What kind of body it is comes before how it breaks.
    for (unsigned i = 0; i < EPI_KEY_COUNT; i++)
        add_key(win, (epi_key)((i + EPI_KEY_BODY) % EPI_KEY_COUNT));
    return in->panel;
}

// --- Showing ---

static void show_numbers(GtkWidget *row, epi_key key, const epi_key_value *value)
{
    const epi_key_info *info = epi_key_about(key);
    bool is_vector = epi_key_components(info) > 0;
    GtkWidget *entry = gtk_widget_get_first_child(row);
    for (int i = 0; entry; i++, entry = gtk_widget_get_next_sibling(entry)) {
        char text[32];
        format_number(is_vector ? value->vector[i] : value->number, text);
        bool is_known = is_vector ? key != EPI_KEY_ANCHOR : !isnan(value->number);
        const char *fallback = is_known ? text : short_default(info);
        gtk_entry_set_placeholder_text(GTK_ENTRY(entry), fallback);
        entry_show_text(entry, !value->given ? "" : info->type == EPI_KEY_TYPE_NAME ? value->name : text);
    }
}

static bool show_key(const inspector *in, const editor *e, epi_key key)
{
    const epi_key_info *info = epi_key_about(key);
    GtkWidget *control = in->controls[key];
    epi_key_value value;
    bool applies = edit_read_setting(e, shown_node(e), key, &value);
    gtk_widget_set_visible(control, applies);
    if (!applies)
        return false;
    if (is_switch(info))
        gtk_check_button_set_active(GTK_CHECK_BUTTON(control), (value.given ? value.number : info->fallback) != 0);
    else if (GTK_IS_COMBO_BOX(control))
        gtk_combo_box_set_active(GTK_COMBO_BOX(control),
                                 isnan(value.number) ? 0 : (int)value.number + (int)first_choice(key));
    else
        show_numbers(control, key, &value);
    return true;
}

static void describe_item(const editor *e, edit_item item, GString *text)
{
    if (item.instance == EPI_NONE)
        g_string_append(text, tree_look_of(e, item.node).role);
    else
        g_string_append_printf(text, "Instance %u", item.instance);
    if (edit_copied(e, item.node))
        g_string_append_printf(text, ": %s", edit_copied(e, item.node));
    const epi_level_rider *rider = edit_rider(e, item.node);
    const epi_level_joint *joint = edit_joint(e, item.node);
    if (joint) {
        uint32_t other = joint->bodies[joint->bodies[0] == edit_body(e, item.node)];
        const epi_level_body *body = epi_level_body_at(e->level, other);
        g_string_append_printf(text, ", joined to %s", body ? edit_name(e, body->node) : "the world");
    } else if (rider && rider->role != EPI_ROLE_SURFACE) {
        g_autoptr(GArray) rides = edit_list_rides(e, NULL, 1);
        if (rider->nearest && item.instance == EPI_NONE && rider->count > 1)
            g_string_append(text, ", each riding the nearest body");
        else if (rider->rider != EPI_NONE)
            g_string_append_printf(text, ", riding %s", edit_name(e, epi_level_rider_at(e->level, rider->rider)->node));
        else if (rides->len > 0)
            g_string_append_printf(text, ", riding %s%s", edit_name(e, g_array_index(rides, edit_ride, 0).body),
                                   rider->nearest ? " as the nearest body" : "");
        else
            g_string_append(text, ", not linked to a body");
    }
}

static void show_summary(const inspector *in, const editor *e)
{
    guint count = e->selection->len;
    const epi_level_rider *rider = edit_rider(e, shown_node(e));
    g_autoptr(GString) text = g_string_new(count == 0 ? "Nothing is selected." : "");
    if (count == 1)
        describe_item(e, g_array_index(e->selection, edit_item, 0), text);
    else if (count > 1)
        g_string_printf(text, "%u selected. This shows %s, and changes all.", count, edit_name(e, shown_node(e)));
    const bool is_terrain = count == 1 && edit_looks_like_ground(e, shown_node(e));
    if (is_terrain)
        g_string_append(text, ". It has no collider, so nothing can stand or grow on it");
    if (count > 0 && edit_is_locked(e, shown_node(e)))
        g_string_append(text, " (locked)");
    gtk_label_set_text(GTK_LABEL(in->about), text->str);
    gtk_widget_set_visible(in->ground, is_terrain);
    gtk_widget_set_visible(in->prefab, (epi_level_subjects(e->level, shown_node(e)) & EPI_ON_COPY) != 0);
    gtk_widget_set_visible(in->name, count == 1);
    gtk_widget_set_visible(in->split,
                           count == 1 && rider && rider->model && !epi_document_is_instanced(e->document, rider->node));
    gtk_widget_set_visible(in->transform, count > 0);
    if (count == 0)
        return;
    entry_show_text(in->name, epi_document_node_name(e->document, shown_node(e)));
    edit_placement placement = edit_read_placement(e, g_array_index(e->selection, edit_item, 0));
    for (int i = 0; i < 3 * EDIT_CHANNEL_COUNT; i++)
        entry_show_number(in->channels[i / 3][i % 3], placement.channels[i / 3][i % 3]);
}

void inspector_refresh(editor_window *win)
{
    const inspector *in = win->inspector;
    const editor *e = win->bench.editor;
    tool_id current = win->bench.tool;
    bool shown = current <= TOOL_SCALE || current == TOOL_LINK || current == TOOL_JOIN;
    gtk_widget_set_visible(in->panel, shown);
    if (!shown)
        return;
    show_summary(in, e);
    bool filled[GROUP_COUNT] = {false};
    for (epi_key key = 0; key < EPI_KEY_COUNT; key++)
        filled[group_of(key)] |= show_key(in, e, key);
    // Any decor could be cover, but the Cover tool is the way to that.
    filled[GROUP_COVER] &= (epi_level_subjects(e->level, shown_node(e)) & (EPI_ON_COVER | EPI_ON_KEEP_OUT)) != 0;
    for (int i = 0; i < GROUP_COUNT; i++)
        gtk_widget_set_visible(in->groups[i], filled[i]);
}
