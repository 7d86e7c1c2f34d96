// What the sandbox writes over the picture: the crosshair, the keys, the figures and messages.
#ifndef EPI_CLI_PLAY_HUD_H
#define EPI_CLI_PLAY_HUD_H

#include "sim/sim.h"
#include "view/view.h"

#include <glib.h>

// The stages of a frame. Present is the wait for the driver, and so the drawing itself.
typedef enum frame_stage {
    STAGE_PHYSICS,
    STAGE_FOLLOW,
    STAGE_UPLOAD,
    STAGE_CULL,
    STAGE_SUBMIT,
    STAGE_PRESENT,
    STAGE_COUNT
} frame_stage;

// Seconds, added up over some frames.
typedef struct frame_times {
    double stages[STAGE_COUNT], whole;
    unsigned frames;
} frame_times;

// Start from a zeroed one.
typedef struct play_hud {
    bool hide_keys, hide_figures;
    frame_times times; // the caller adds to the stages
    char *figures;
    char *message, *problem;
    gint64 message_expires;
} play_hud;

// A message shows for a few seconds, and a problem until the next, which may be NULL. Both are printed too.
void hud_say(play_hud *hud, const char *format, ...) G_GNUC_PRINTF(2, 3);
void hud_set_problem(play_hud *hud, const char *problem);

// Shows until the next message.
void hud_hint(play_hud *hud, const char *hint);

// Ends a frame. The figures are averages, renewed twice a second so that they can be read.
void hud_count_frame(play_hud *hud, double seconds, const view *v, const sim *s);

typedef struct hud_state {
    const char *keys, *mode;
    const sim_body_info *target; // in the crosshair, or NULL
    int width, height;
    float scale; // pixels to a point
} hud_state;

void hud_draw(const play_hud *hud, sketch *s, const hud_state *state);
void clear_hud(play_hud *hud);

#endif
