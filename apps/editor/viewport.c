// The GL area: it draws the level, and turns the mouse and the flying keys into calls on the workbench.
#include "commands.h"
#include "edit/prefab/opening.h"
#include "files/importing.h"
#include "tools/navigation.h"
#include "view/clock.h"

enum { MESSAGE_SECONDS = 5, PROBLEM_SECONDS = 10, DOUBLE_CLICK_MILLISECONDS = 400 };

typedef enum gesture { GESTURE_NONE, GESTURE_TOOL, GESTURE_ORBIT, GESTURE_PAN, GESTURE_LOOK } gesture;

typedef struct viewport {
    GtkWidget *area, *hint, *banner;
    view *view; // NULL without a GL context
    uint64_t scene_revision, stage_revision;
    gesture gesture;
    guint32 click_time;
    unsigned flying; // a bit for each key of `fly_keys` that is down
    guint ticker, message_timer;
    tool_id message_tool;
    gint64 tick_time;
    step_clock clock;
} viewport;

// In pairs, negative then positive: right, up, forward.
static const guint fly_keys[] = {GDK_KEY_a, GDK_KEY_d, GDK_KEY_q, GDK_KEY_e, GDK_KEY_s, GDK_KEY_w};

// --- Messages ---

static void show_hint(editor_window *win)
{
    const workbench *w = &win->bench;
    bool is_empty = epi_level_about(w->editor->level)->rider_count == 0 && w->tool == w->resting_tool;
    gtk_widget_remove_css_class(win->viewport->hint, "problem");
    gtk_label_set_text(GTK_LABEL(win->viewport->hint),
                       is_empty ? "Start with Hills or a flat Ground, then import models into the palette"
                                : workbench_tool(w)->hint);
}

static gboolean on_message_timer(void *data)
{
    editor_window *win = data;
    win->viewport->message_timer = 0;
    show_hint(win);
    return G_SOURCE_REMOVE;
}

void viewport_report(void *win, const char *text, bool problem)
{
    const editor_window *owner = win;
    viewport *v = owner->viewport;
    g_info("%s", text);
    gtk_label_set_text(GTK_LABEL(v->hint), text);
    (problem ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(v->hint, "problem");
    g_clear_handle_id(&v->message_timer, g_source_remove);
    v->message_timer = g_timeout_add_seconds(problem ? PROBLEM_SECONDS : MESSAGE_SECONDS, on_message_timer, win);
    v->message_tool = owner->bench.tool;
}

// --- Drawing ---

bool viewport_make_current(editor_window *win)
{
    if (win->viewport->view)
        gtk_gl_area_make_current(GTK_GL_AREA(win->viewport->area));
    return win->viewport->view != NULL;
}

static void on_realize(GtkGLArea *area, editor_window *win)
{
    gtk_gl_area_make_current(area);
    if (gtk_gl_area_get_error(area))
        return;
    epi_error error;
    win->viewport->view = view_create(win->quality, &error);
    win->viewport->scene_revision = 0;
    if (!win->viewport->view) {
        g_autoptr(GError) shown = g_error_new_literal(GDK_GL_ERROR, GDK_GL_ERROR_NOT_AVAILABLE, error.message);
        gtk_gl_area_set_error(area, shown);
    }
}

static void on_unrealize(editor_window *win)
{
    if (viewport_make_current(win))
        g_clear_pointer(&win->viewport->view, view_destroy);
    g_clear_handle_id(&win->viewport->message_timer, g_source_remove);
}

static void show_scene(viewport *v, workbench *w)
{
    if (v->scene_revision == w->scene_revision && (w->sim || v->stage_revision == w->editor->stage_revision))
        return;
    v->scene_revision = w->scene_revision;
    v->stage_revision = w->editor->stage_revision;
    if (w->sim)
        view_show_sim(v->view, w->sim);
    else
        view_show_stage(v->view, w->editor->stage);
}

static void on_resize(GtkWidget *area, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED, editor_window *win)
{
    int scale = gtk_widget_get_scale_factor(area);
    win->bench.lens.width = MAX(gtk_widget_get_width(area), 1) * scale;
    win->bench.lens.height = MAX(gtk_widget_get_height(area), 1) * scale;
    win->bench.lens.scale = (float)scale;
}

static gboolean show_baking(void *area)
{
    gtk_gl_area_queue_render(area);
    return G_SOURCE_REMOVE;
}

static gboolean on_render(editor_window *win)
{
    viewport *v = win->viewport;
    workbench *w = &win->bench;
    show_scene(v, w);
    view_frame frame = {w->lens.camera,     w->lens.width, w->lens.height, .alpha = 1, .overlays = win->overlays,
                        .is_calm = !w->sim, .bakes = true};
    if (w->sim) {
        view_follow_sim(v->view, NULL);
        step_clock_show(&v->clock, w->sim, &frame);
    }
    workbench_draw(w, view_sketch(v->view));
    epi_error error;
    if (!view_draw(v->view, &frame, &error))
        g_warning("%s", error.message);
    if (view_is_baking(v->view) && !v->ticker)
        g_timeout_add_full(G_PRIORITY_LOW, 400, show_baking, g_object_ref(v->area), g_object_unref);
    return TRUE;
}

// --- Time, which passes only while playing or flying ---

static void step(void *playing)
{
    sim_step(playing);
}

static void advance_sim(viewport *v, workbench *w, double seconds)
{
    step_clock_run(&v->clock, seconds, step, w->sim);
    const char *warning = sim_take_warning(w->sim);
    if (warning)
        workbench_say(w, "%s", warning);
}

static gboolean on_tick(GtkWidget *area, GdkFrameClock *clock, void *data)
{
    editor_window *win = data;
    viewport *v = win->viewport;
    gint64 now = gdk_frame_clock_get_frame_time(clock);
    double seconds = v->tick_time ? fmin((double)(now - v->tick_time) / G_USEC_PER_SEC, 0.25) : 0;
    v->tick_time = now;
    float wish[3];
    for (unsigned i = 0; i < 3; i++)
        wish[i] = (float)(v->flying >> (2 * i + 1) & 1) - (float)(v->flying >> 2 * i & 1);
    navigate_fly(&win->bench, wish, seconds * (win->bench.pointer.shift ? 3 : 1));
    if (win->bench.sim)
        advance_sim(v, &win->bench, seconds);
    gtk_gl_area_queue_render(GTK_GL_AREA(area));
    if (win->bench.sim || v->flying)
        return G_SOURCE_CONTINUE;
    v->ticker = 0;
    return G_SOURCE_REMOVE;
}

static void redraw(editor_window *win)
{
    viewport *v = win->viewport;
    gtk_gl_area_queue_render(GTK_GL_AREA(v->area));
    if (!v->ticker && (win->bench.sim || v->flying)) {
        v->tick_time = 0;
        v->ticker = gtk_widget_add_tick_callback(v->area, on_tick, win, NULL);
    }
}

// --- The mouse ---

static GdkModifierType place_pointer(editor_window *win, void *controller, double x, double y)
{
    GdkModifierType keys = gtk_event_controller_get_current_event_state(controller);
    pointer_state *p = &win->bench.pointer;
    p->at[0] = x * win->bench.lens.scale;
    p->at[1] = y * win->bench.lens.scale;
    p->shift = keys & GDK_SHIFT_MASK;
    p->control = keys & GDK_CONTROL_MASK;
    return keys;
}

static void on_drag_begin(GtkGestureSingle *drag, double x, double y, editor_window *win)
{
    viewport *v = win->viewport;
    pointer_state *p = &win->bench.pointer;
    viewport_focus(win);
    GdkModifierType keys = place_pointer(win, drag, x, y);
    guint button = gtk_gesture_single_get_current_button(drag);
    if (button != GDK_BUTTON_PRIMARY || keys & GDK_ALT_MASK) {
        v->gesture = button == GDK_BUTTON_SECONDARY ? GESTURE_LOOK : p->shift ? GESTURE_PAN : GESTURE_ORBIT;
        p->inside = false;
        return;
    }
    guint32 time = gtk_event_controller_get_current_event_time(GTK_EVENT_CONTROLLER(drag));
    p->twice =
        time - v->click_time < DOUBLE_CLICK_MILLISECONDS && hypot(p->at[0] - p->from[0], p->at[1] - p->from[1]) < 6;
    v->click_time = time;
    v->gesture = GESTURE_TOOL;
    workbench_press(&win->bench);
    redraw(win);
}

static void on_drag_update(GtkGestureDrag *drag, double x, double y, editor_window *win)
{
    static void (*const navigations[])(workbench *, double, double) = {
        [GESTURE_ORBIT] = navigate_orbit, [GESTURE_PAN] = navigate_pan, [GESTURE_LOOK] = navigate_look};
    workbench *w = &win->bench;
    double start[2], last[2] = {w->pointer.at[0], w->pointer.at[1]};
    if (!gtk_gesture_drag_get_start_point(drag, &start[0], &start[1]))
        return;
    place_pointer(win, drag, start[0] + x, start[1] + y);
    gesture current = win->viewport->gesture;
    if (navigations[current])
        navigations[current](w, w->pointer.at[0] - last[0], w->pointer.at[1] - last[1]);
    else if (!workbench_move(w))
        return;
    redraw(win);
}

static void on_drag_end(editor_window *win)
{
    win->viewport->gesture = GESTURE_NONE;
    workbench_release(&win->bench, true);
    window_refresh(win);
}

static void on_motion(GtkEventController *controller, double x, double y, editor_window *win)
{
    if (win->viewport->gesture != GESTURE_NONE)
        return;
    place_pointer(win, controller, x, y);
    win->bench.pointer.inside = true;
    if (workbench_move(&win->bench))
        redraw(win);
}

static void on_leave(editor_window *win)
{
    if (win->refreshing)
        return;
    win->bench.pointer.inside = false;
    if (win->viewport->gesture == GESTURE_NONE && workbench_move(&win->bench))
        redraw(win);
}

static gboolean on_scroll(GtkEventControllerScroll *scroll, double x G_GNUC_UNUSED, double y, editor_window *win)
{
    // A touchpad counts in pixels.
    bool smooth = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE;
    if (!win->bench.pointer.down)
        navigate_zoom(&win->bench, smooth ? -y / 30 : -y);
    redraw(win);
    return TRUE;
}

static gboolean on_drop(editor_window *win, const GValue *value)
{
    for (GSList *each = g_value_get_boxed(value); each; each = each->next)
        importing_add(win, each->data, false);
    return TRUE;
}

// --- Keys ---

// Returns whether the key flies.
static bool track_key(editor_window *win, guint key, bool down)
{
    viewport *v = win->viewport;
    if (key == GDK_KEY_Shift_L || key == GDK_KEY_Shift_R)
        win->bench.pointer.shift = down;
    if (key == GDK_KEY_Control_L || key == GDK_KEY_Control_R) {
        win->bench.pointer.control = down;
        if (win->bench.tool == TOOL_LINK)
            redraw(win);
    }
    for (unsigned i = 0; i < G_N_ELEMENTS(fly_keys); i++) {
        // A key that outlasts the button flies on, or its repeats would take up tools.
        if (gdk_keyval_to_lower(key) == fly_keys[i] && (v->gesture == GESTURE_LOOK || v->flying & 1u << i)) {
            v->flying = down ? v->flying | 1u << i : v->flying & ~(1u << i);
            redraw(win);
            return true;
        }
    }
    return false;
}

static gboolean on_key_pressed(editor_window *win, guint key)
{
    return track_key(win, key, true);
}

static void on_key_released(editor_window *win, guint key)
{
    track_key(win, key, false);
}

// Without the focus, no key is seen to go up.
static void on_focus_lost(editor_window *win)
{
    win->viewport->flying = 0;
}

static gboolean on_unhandled_key(editor_window *win, guint key)
{
    if (key != GDK_KEY_Escape)
        return FALSE;
    workbench_escape(&win->bench);
    window_refresh(win);
    return TRUE;
}

// --- The widget ---

static void listen(editor_window *win, GtkWidget *area)
{
    GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new());
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), win);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), win);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), win);
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect(motion, "motion", G_CALLBACK(on_motion), win);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), win);
    GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
    g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), win);
    GtkEventController *drop = GTK_EVENT_CONTROLLER(gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY));
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), win);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), win);
    g_signal_connect_swapped(keys, "key-released", G_CALLBACK(on_key_released), win);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_focus_lost), win);
    GtkEventController *controllers[] = {drag, motion, scroll, drop, keys, focus};
    for (size_t i = 0; i < G_N_ELEMENTS(controllers); i++)
        gtk_widget_add_controller(area, controllers[i]);

    GtkEventController *escape = gtk_event_controller_key_new();
    g_signal_connect_swapped(escape, "key-pressed", G_CALLBACK(on_unhandled_key), win);
    gtk_widget_add_controller(GTK_WIDGET(win->window), escape);
}

GtkWidget *viewport_new(editor_window *win)
{
    viewport *v = win->viewport = window_allocate(win, sizeof *v, NULL);
    v->area = g_object_new(GTK_TYPE_GL_AREA, "has-depth-buffer", TRUE, "auto-render", FALSE, "focusable", TRUE,
                           "hexpand", TRUE, "width-request", 320, "height-request", 240, NULL);
    gtk_gl_area_set_required_version(GTK_GL_AREA(v->area), 3, 3);
    g_signal_connect(v->area, "realize", G_CALLBACK(on_realize), win);
    g_signal_connect_swapped(v->area, "unrealize", G_CALLBACK(on_unrealize), win);
    g_signal_connect(v->area, "resize", G_CALLBACK(on_resize), win);
    g_signal_connect_swapped(v->area, "render", G_CALLBACK(on_render), win);
    listen(win, v->area);

    v->hint = g_object_new(GTK_TYPE_LABEL, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END, "can-target", FALSE,
                           "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "justify", GTK_JUSTIFY_CENTER, NULL);
    gtk_widget_add_css_class(v->hint, "hint");
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", v->area, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), v->hint);

    v->banner = g_object_new(GTK_TYPE_BOX, "spacing", 10, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_START, NULL);
    gtk_widget_add_css_class(v->banner, "hint");
    gtk_box_append(GTK_BOX(v->banner), g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    GtkWidget *apply = command_button("apply-prefab", NULL, "Apply to All Copies", NULL);
    gtk_widget_add_css_class(apply, "suggested-action");
    gtk_box_append(GTK_BOX(v->banner), apply);
    gtk_box_append(GTK_BOX(v->banner), command_button("discard-prefab", NULL, "Discard", NULL));
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), v->banner);
    return overlay;
}

void viewport_refresh(editor_window *win)
{
    viewport *v = win->viewport;
    if (v->message_tool != win->bench.tool)
        g_clear_handle_id(&v->message_timer, g_source_remove);
    if (!v->message_timer)
        show_hint(win);
    const char *opened = edit_opened_name(win->bench.editor, edit_opened_copy(win->bench.editor));
    g_autofree char *title = g_strconcat("Editing the prefab ", opened, NULL);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(v->banner)), title);
    gtk_widget_set_visible(v->banner, opened && !win->bench.sim);
    gtk_widget_set_cursor_from_name(v->area, win->bench.tool == win->bench.resting_tool ? NULL : "crosshair");
    redraw(win);
}

void viewport_focus(editor_window *win)
{
    gtk_widget_grab_focus(win->viewport->area);
}
