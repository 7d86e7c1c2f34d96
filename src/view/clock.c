// The fixed-step loop.
#include "view/clock.h"

#include <math.h>

static const double slow_motion = 0.2;

// A machine that cannot keep up slows the game, rather than owing ever more steps.
static const double longest_frame = 0.2;

void step_clock_run(step_clock *clock, double seconds, void (*step)(void *user), void *user)
{
    if (clock->paused)
        return;
    clock->owed += fmin(seconds, longest_frame) * (clock->slow ? slow_motion : 1);
    while (clock->owed >= SIM_STEP_SECONDS) {
        clock->owed -= SIM_STEP_SECONDS;
        step(user);
    }
}

float step_clock_alpha(const step_clock *clock)
{
    return clock->paused ? 1 : (float)(clock->owed / SIM_STEP_SECONDS);
}

void step_clock_show(const step_clock *clock, const sim *s, view_frame *frame)
{
    frame->alpha = step_clock_alpha(clock);
    frame->seconds = (sim_read_stats(s).step + (double)frame->alpha) * SIM_STEP_SECONDS;
}
