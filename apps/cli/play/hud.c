// What the sandbox writes over the picture: the crosshair, the keys, the figures and messages.
#include "hud.h"

#include "../output.h"
#include "gltf/message.h"

#include <inttypes.h>

static const sketch_color white = 0xffffffff, amber = 0xffd060ff, shade = 0x10181490, alarm = 0x801818e0;

void hud_say(play_hud *hud, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_note("%s", text);
    g_free(hud->message);
    hud->message = epi_printable(text);
    hud->message_expires = g_get_monotonic_time() + 3 * (gint64)G_USEC_PER_SEC;
}

void hud_hint(play_hud *hud, const char *hint)
{
    g_free(hud->message);
    hud->message = g_strdup(hint);
    hud->message_expires = G_MAXINT64;
}

void hud_set_problem(play_hud *hud, const char *problem)
{
    g_free(hud->problem);
    hud->problem = g_strdup(problem);
    if (problem)
        failure("%s", problem);
}

static char *describe_figures(const frame_times *times, const view *v, const sim *s)
{
    static const char *const names[STAGE_COUNT] = {"physics", "follow", "upload", "cull", "submit", "present"};
    double to_milliseconds = 1000.0 / times->frames, rest = times->whole;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "frame    %7.2f ms %4.0f fps\n", times->whole * to_milliseconds,
                           times->frames / times->whole);
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        g_string_append_printf(text, "  %-7s%7.2f ms\n", names[stage], times->stages[stage] * to_milliseconds);
        rest -= times->stages[stage];
    }
    g_string_append_printf(text, "  other  %7.2f ms\n", MAX(rest, 0) * to_milliseconds);

    sim_stats bodies = sim_read_stats(s);
    epi_draw_stats drawing = view_read_stats(v);
    epi_stats world;
    epi_read_stats(sim_world(s), &world, sizeof world);
    g_string_append_printf(text, "bodies   %7u of %u\n  awake  %7u\n", bodies.bodies, bodies.max_bodies, bodies.awake);
    if (bodies.dormant > 0)
        g_string_append_printf(text, "dormant  %7u\n", bodies.dormant);
    g_string_append_printf(text, "decor    %7u\n  drawn  %7u\n", world.decor, drawing.drawn);
    g_string_append_printf(text, "draw calls %5u\ntriangles %6" PRIu64 "\nuploaded %7" PRIu64 " bytes\nquality  %7s",
                           drawing.draw_calls, drawing.triangles, drawing.uploaded_bytes,
                           view_quality_name(view_quality(v)));
    return g_string_free(text, FALSE);
}

void hud_count_frame(play_hud *hud, double seconds, const view *v, const sim *s)
{
    epi_draw_stats drawing = view_read_stats(v);
    hud->times.stages[STAGE_UPLOAD] += drawing.upload_seconds;
    hud->times.stages[STAGE_CULL] += drawing.cull_seconds;
    hud->times.stages[STAGE_SUBMIT] += drawing.submit_seconds;
    hud->times.whole += seconds;
    hud->times.frames++;
    if (hud->times.whole < 0.5)
        return;
    g_free(hud->figures);
    hud->figures = describe_figures(&hud->times, v, s);
    hud->times = (frame_times){0};
}

// Amber over what a hit or a shot would move or break, which it names.
static void draw_crosshair(sketch *s, const hud_state *state)
{
    const sim_body_info *target = state->target;
    bool reacts = target && (target->motion == EPI_MOTION_DYNAMIC || target->breakable);
    float x = (float)state->width / 2, y = (float)state->height / 2, unit = state->scale;
    for (int layer = 0; layer < 2; layer++) {
        sketch_color color = layer == 0 ? shade : reacts ? amber : white;
        float arm = (float)(9 - layer) * unit, half = (float)(2 - layer) * unit;
        sketch_rectangle(s, color, x - arm, y - half, 2 * arm, 2 * half);
        sketch_rectangle(s, color, x - half, y - arm, 2 * half, 2 * arm);
    }
    if (reacts && target->name[0]) {
        g_autofree char *name = epi_printable(target->name);
        sketch_text(s, (sketch_label){x, y + 24 * unit, {0.5f, 0}, .size = 12 * unit, .color = amber, .panel = shade},
                    name);
    }
}

void hud_draw(const play_hud *hud, sketch *s, const hud_state *state)
{
    float margin = 14 * state->scale, size = 13 * state->scale, width = (float)state->width;
    float right = width - margin, bottom = (float)state->height - margin;
    draw_crosshair(s, state);
    sketch_text(s, (sketch_label){margin, bottom, {0, 1}, size, .panel = shade},
                hud->hide_keys ? "H  keys" : state->keys);
    if (hud->figures && !hud->hide_figures)
        sketch_text(s, (sketch_label){right, margin, {1, 0}, size, .panel = shade}, hud->figures);
    if (state->mode[0])
        sketch_text(s, (sketch_label){margin, margin, {0, 0}, size, .color = amber, .panel = shade}, state->mode);
    if (hud->message && g_get_monotonic_time() < hud->message_expires)
        sketch_text(s, (sketch_label){right, bottom, {1, 1}, size, width / 2, .panel = shade}, hud->message);
    if (hud->problem)
        sketch_text(s, (sketch_label){width / 2, margin, {0.5f, 0}, size, width / 2, .panel = alarm}, hud->problem);
}

void clear_hud(play_hud *hud)
{
    g_free(hud->figures);
    g_free(hud->message);
    g_free(hud->problem);
}
