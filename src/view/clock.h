// The fixed-step loop: turns the time between frames into a sim's steps, and says what moment to draw.
#ifndef EPI_VIEW_CLOCK_H
#define EPI_VIEW_CLOCK_H

#include "sim/sim.h"
#include "view/view.h"

typedef struct step_clock {
    double owed; // seconds that have passed and are not yet stepped
    bool paused, slow;
} step_clock;

// Calls `step` once for each step that is due after this much real time.
void step_clock_run(step_clock *clock, double seconds, void (*step)(void *user), void *user);

// Sets where between the sim's last two steps a frame lies, and its time.
void step_clock_show(const step_clock *clock, const sim *s, view_frame *frame);
float step_clock_alpha(const step_clock *clock);

#endif
