// The outliner: the scene's nodes as a tree that can be searched, renamed in, and dragged in to link.
#include "edit/link.h"
#include "edit/nodes.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "fields.h"
#include "tools/navigation.h"
#include "tree.h"

enum { INDENT_PIXELS = 14, DEEPEST_INDENT = 12 };

typedef struct outliner {
    GtkWidget *search, *list, *popover, *name_entry;
    GListStore *store; // a blank object for each row, which is found by its position
    GtkSelectionModel *selection;
    GArray *rows; // of tree_row
    GHashTable *expanded;
    GHashTable *items; // the list items that are bound
    GArray *revealed;  // the selection that was last brought into view
    uint32_t renamed;
} outliner;

static void clear_outliner(void *data)
{
    outliner *o = data;
    g_array_unref(o->rows);
    g_array_unref(o->revealed);
    g_hash_table_unref(o->expanded);
}

static const tree_row *row_of(const editor_window *win, GtkListItem *item)
{
    guint position = gtk_list_item_get_position(item);
    return position < win->outliner->rows->len ? &g_array_index(win->outliner->rows, tree_row, position) : NULL;
}

static editor_window *window_of(GtkListItem *item)
{
    return g_object_get_data(G_OBJECT(item), "window");
}

// --- Dragging ---

static GdkContentProvider *on_drag_prepare(GtkListItem *item)
{
    const tree_row *row = row_of(window_of(item), item);
    return row ? gdk_content_provider_new_typed(G_TYPE_UINT, row->node) : NULL;
}

// A dragged row takes the selection along if it is part of it.
static gboolean link_dropped(editor_window *win, const GValue *value, uint32_t target)
{
    workbench *w = &win->bench;
    uint32_t node = g_value_get_uint(value);
    if (w->sim || node == target || !epi_document_item(w->editor->document, EPI_LIST_NODES, node))
        return FALSE;
    if (!edit_is_selected(w->editor, EDIT_NODE(node)))
        edit_select_node(w->editor, node);
    epi_error error;
    bool ok = target == EPI_NONE ? edit_unlink(w->editor, &error) : edit_link(w->editor, target, true, &error);
    if (ok)
        workbench_say(w, "%s%s", target == EPI_NONE ? "Unlinked" : "Linked to ",
                      target == EPI_NONE ? "" : edit_name(w->editor, target));
    g_array_set_size(win->outliner->revealed, 0);
    window_finish(win, ok, &error);
    return TRUE;
}

static gboolean on_row_drop(GtkListItem *item, const GValue *value)
{
    const tree_row *row = row_of(window_of(item), item);
    if (row)
        link_dropped(window_of(item), value, row->node);
    return TRUE;
}

static gboolean on_blank_drop(editor_window *win, const GValue *value)
{
    return link_dropped(win, value, EPI_NONE);
}

static void accept_drops(GtkWidget *widget, GCallback callback, void *data)
{
    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_UINT, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", callback, data);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(target));
}

// --- Rows ---

static void on_arrow_pressed(GtkGesture *click, int count G_GNUC_UNUSED, double x G_GNUC_UNUSED, double y G_GNUC_UNUSED,
                             GtkListItem *item)
{
    editor_window *win = window_of(item);
    const tree_row *row = row_of(win, item);
    if (!row || !row->has_children)
        return;
    gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
    if (!g_hash_table_remove(win->outliner->expanded, GUINT_TO_POINTER(row->node)))
        g_hash_table_add(win->outliner->expanded, GUINT_TO_POINTER(row->node));
    window_refresh(win);
}

static void on_eye_pressed(GtkGesture *click, int count G_GNUC_UNUSED, double x G_GNUC_UNUSED, double y G_GNUC_UNUSED,
                           GtkListItem *item)
{
    editor_window *win = window_of(item);
    const tree_row *row = row_of(win, item);
    epi_error error;
    gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
    window_finish(win, !row || edit_toggle_hidden(win->bench.editor, row->node, &error), &error);
}

static void listen_to_clicks(GtkWidget *widget, GCallback callback, GtkListItem *item)
{
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect(click, "pressed", callback, item);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(click));
}

static void on_setup(editor_window *win, GtkListItem *item)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4), *arrow = gtk_image_new(),
              *detail = gtk_label_new(NULL);
    gtk_widget_add_css_class(box, "node");
    gtk_widget_add_css_class(detail, "unit");
    gtk_box_append(GTK_BOX(box), arrow);
    gtk_box_append(GTK_BOX(box), gtk_image_new());
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                              PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL));
    gtk_box_append(GTK_BOX(box), detail);
    gtk_list_item_set_child(item, box);
    g_object_set_data(G_OBJECT(item), "window", win);

    gtk_box_append(GTK_BOX(box), gtk_image_new());
    listen_to_clicks(arrow, G_CALLBACK(on_arrow_pressed), item);
    listen_to_clicks(gtk_widget_get_last_child(box), G_CALLBACK(on_eye_pressed), item);
    GtkDragSource *source = gtk_drag_source_new();
    g_autoptr(GtkIconPaintable) icon = gtk_icon_theme_lookup_icon(
        gtk_icon_theme_get_for_display(gdk_display_get_default()), "epi-link", NULL, 20, 1, GTK_TEXT_DIR_NONE, 0);
    gtk_drag_source_set_icon(source, GDK_PAINTABLE(icon), -12, -12);
    g_signal_connect_swapped(source, "prepare", G_CALLBACK(on_drag_prepare), item);
    gtk_widget_add_controller(box, GTK_EVENT_CONTROLLER(source));
    accept_drops(box, G_CALLBACK(on_row_drop), item);
}

static void fill_row(const editor_window *win, GtkListItem *item)
{
    const tree_row *row = row_of(win, item);
    if (!row)
        return;
    const editor *e = win->bench.editor;
    GtkWidget *arrow = gtk_widget_get_first_child(gtk_list_item_get_child(item));
    GtkWidget *icon = gtk_widget_get_next_sibling(arrow), *name = gtk_widget_get_next_sibling(icon);
    tree_look look = tree_look_of(e, row->node);
    gtk_widget_set_margin_start(arrow, INDENT_PIXELS * (int)MIN(row->depth, DEEPEST_INDENT));
    gtk_widget_set_opacity(arrow, row->has_children ? 0.7 : 0);
    gtk_image_set_from_icon_name(GTK_IMAGE(arrow), row->is_open ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_image_set_from_icon_name(GTK_IMAGE(icon), look.icon);
    gtk_label_set_text(GTK_LABEL(name), edit_name(e, row->node));
    const epi_level_node *node = epi_level_node_at(e->level, row->node);
    const bool is_hidden = epi_document_is_concealed(e->document, row->node);
    gtk_widget_set_opacity(name, node && node->used && !is_hidden ? 1 : 0.45);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_next_sibling(name)),
                       edit_is_locked(e, row->node) ? "locked" : look.detail);
    GtkWidget *eye = gtk_widget_get_last_child(gtk_list_item_get_child(item));
    gtk_image_set_from_icon_name(GTK_IMAGE(eye), is_hidden ? "epi-hidden" : "epi-shown");
    gtk_widget_set_opacity(eye, is_hidden ? 0.9 : 0.25);
}

static void on_bind(editor_window *win, GtkListItem *item)
{
    g_hash_table_add(win->outliner->items, item);
    fill_row(win, item);
}

static void on_unbind(GHashTable *items, GtkListItem *item)
{
    g_hash_table_remove(items, item);
}

// --- Selection ---

static bool is_revealed(const outliner *o, const GArray *selection)
{
    return o->revealed->len == selection->len &&
           (selection->len == 0 || memcmp(o->revealed->data, selection->data, selection->len * sizeof(edit_item)) == 0);
}

static void note_revealed(outliner *o, GArray *selection)
{
    g_array_unref(o->revealed);
    o->revealed = g_array_copy(selection);
}

static void on_selection_changed(editor_window *win)
{
    outliner *o = win->outliner;
    if (win->refreshing)
        return;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < o->rows->len; i++) {
        if (gtk_selection_model_is_selected(o->selection, i))
            g_array_append_val(items, EDIT_NODE(g_array_index(o->rows, tree_row, i).node));
    }
    workbench *w = &win->bench;
    workbench_take_tool(w, w->resting_tool);
    edit_select(w->editor, (edit_item *)items->data, items->len, EDIT_REPLACE);
    note_revealed(o, w->editor->selection);
    window_refresh(win);
}

static void on_row_activated(editor_window *win)
{
    navigate_frame(&win->bench, false);
    window_refresh(win);
}

static void show_selection(outliner *o, const editor *e, bool scroll)
{
    g_autoptr(GtkBitset) selected = gtk_bitset_new_empty();
    g_autoptr(GtkBitset) all = gtk_bitset_new_range(0, o->rows->len);
    for (guint i = 0; i < o->rows->len; i++) {
        if (edit_is_selected(e, EDIT_NODE(g_array_index(o->rows, tree_row, i).node)))
            gtk_bitset_add(selected, i);
    }
    gtk_selection_model_set_selection(o->selection, selected, all);
    if (scroll && !gtk_bitset_is_empty(selected))
        gtk_widget_activate_action(o->list, "list.scroll-to-item", "u", gtk_bitset_get_minimum(selected));
}

// Rows are added and removed only at the end, so that the list keeps its place and its widgets.
static void resize_store(GListStore *store, guint count)
{
    guint old = g_list_model_get_n_items(G_LIST_MODEL(store));
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = old; i < count; i++)
        g_ptr_array_add(added, g_object_new(G_TYPE_OBJECT, NULL));
    if (old != count)
        g_list_store_splice(store, MIN(old, count), old - MIN(old, count), added->pdata, added->len);
}

void outliner_refresh(editor_window *win)
{
    outliner *o = win->outliner;
    const editor *e = win->bench.editor;
    bool reveal = !is_revealed(o, e->selection);
    if (reveal) {
        tree_reveal_selection(e, o->expanded);
        note_revealed(o, e->selection);
    }
    g_array_unref(o->rows);
    o->rows = tree_rows(e, o->expanded, gtk_editable_get_text(GTK_EDITABLE(o->search)));
    resize_store(o->store, o->rows->len);
    GHashTableIter each;
    void *item;
    for (g_hash_table_iter_init(&each, o->items); g_hash_table_iter_next(&each, &item, NULL);)
        fill_row(win, item);
    show_selection(o, e, reveal);
    gtk_widget_set_sensitive(o->list, !win->bench.sim);
}

void outliner_reset(editor_window *win)
{
    g_hash_table_remove_all(win->outliner->expanded);
    gtk_editable_set_text(GTK_EDITABLE(win->outliner->search), "");
}

// --- Searching and renaming ---

void outliner_search(editor_window *win)
{
    gtk_widget_grab_focus(win->outliner->search);
}

static void on_stop_search(editor_window *win)
{
    gtk_editable_set_text(GTK_EDITABLE(win->outliner->search), "");
    g_array_set_size(win->outliner->revealed, 0);
    viewport_focus(win);
}

static void on_search_activated(editor_window *win)
{
    outliner *o = win->outliner;
    window_refresh(win);
    // The rows may all be selected already, and then the list sees no change, though more than they are selected.
    gtk_selection_model_select_all(o->selection);
    on_selection_changed(win);
    workbench_say(&win->bench, "Selected %u", win->bench.editor->selection->len);
    viewport_focus(win);
}

static void on_name_entered(editor_window *win)
{
    outliner *o = win->outliner;
    g_autofree char *name = g_strdup(gtk_editable_get_text(GTK_EDITABLE(o->name_entry)));
    gtk_popover_popdown(GTK_POPOVER(o->popover));
    viewport_focus(win);
    epi_error error;
    window_finish(win, edit_rename(win->bench.editor, o->renamed, name, &error), &error);
}

void outliner_rename(editor_window *win)
{
    outliner *o = win->outliner;
    const editor *e = win->bench.editor;
    o->renamed = g_array_index(e->selection, edit_item, 0).node;
    GtkWidget *beside = o->search;
    GHashTableIter each;
    void *item;
    for (g_hash_table_iter_init(&each, o->items); g_hash_table_iter_next(&each, &item, NULL);) {
        const tree_row *row = row_of(win, item);
        if (row && row->node == o->renamed && gtk_widget_get_mapped(gtk_list_item_get_child(item)))
            beside = gtk_list_item_get_child(item);
    }
    graphene_rect_t bounds;
    if (gtk_widget_compute_bounds(beside, gtk_widget_get_parent(o->popover), &bounds))
        gtk_popover_set_pointing_to(GTK_POPOVER(o->popover),
                                    &(GdkRectangle){(int)bounds.origin.x, (int)bounds.origin.y, (int)bounds.size.width,
                                                    (int)bounds.size.height});
    gtk_editable_set_text(GTK_EDITABLE(o->name_entry), epi_document_node_name(e->document, o->renamed));
    gtk_popover_popup(GTK_POPOVER(o->popover));
    gtk_widget_grab_focus(o->name_entry);
}

GtkWidget *outliner_new(editor_window *win)
{
    outliner *o = win->outliner = window_allocate(win, sizeof *o, clear_outliner);
    o->rows = g_array_new(FALSE, FALSE, sizeof(tree_row));
    o->revealed = g_array_new(FALSE, FALSE, sizeof(edit_item));
    o->expanded = g_hash_table_new(NULL, NULL);
    o->items = g_hash_table_new(NULL, NULL);
    o->store = g_list_store_new(G_TYPE_OBJECT);
    o->selection = GTK_SELECTION_MODEL(gtk_multi_selection_new(G_LIST_MODEL(o->store)));
    g_signal_connect_swapped(o->selection, "selection-changed", G_CALLBACK(on_selection_changed), win);

    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data_full(G_OBJECT(factory), "items", o->items, (GDestroyNotify)g_hash_table_unref);
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), win);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), win);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(on_unbind), o->items);
    o->list = gtk_list_view_new(o->selection, factory);
    g_signal_connect_swapped(o->list, "activate", G_CALLBACK(on_row_activated), win);
    accept_drops(o->list, G_CALLBACK(on_blank_drop), win);

    o->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search", NULL);
    g_signal_connect_swapped(o->search, "search-changed", G_CALLBACK(window_refresh), win);
    g_signal_connect_swapped(o->search, "stop-search", G_CALLBACK(on_stop_search), win);
    g_signal_connect_swapped(o->search, "activate", G_CALLBACK(on_search_activated), win);
    o->name_entry = gtk_entry_new();
    g_signal_connect_swapped(o->name_entry, "activate", G_CALLBACK(on_name_entered), win);
    o->popover = g_object_new(GTK_TYPE_POPOVER, "child", o->name_entry, "has-arrow", FALSE, NULL);

    GtkBox *panel = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    gtk_box_append(panel, heading_new("Outliner"));
    gtk_box_append(panel, o->search);
    gtk_box_append(panel, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "vexpand", TRUE,
                                       "child", o->list, NULL));
    gtk_box_append(panel, o->popover);
    return GTK_WIDGET(panel);
}
