// The level that the sandbox is running: its clock, and starting it again.
#ifndef EPI_CLI_PLAY_SESSION_H
#define EPI_CLI_PLAY_SESSION_H

#include "../run.h"
#include "watch.h"

typedef struct play_session {
    const char *path; // NULL for the demo
    run_options options;
    uint32_t demo_decor;

    level_run run;
    file_watch watch;
    bool paused, slow;
    double owed; // seconds that have passed and are not yet stepped
} play_session;

// Each starts from step 0, from the files or from the level in memory. On failure the old run goes on.
bool session_load(play_session *session, epi_error *error);
bool session_reset(play_session *session, epi_error *error);
void clear_session(play_session *session);

// How many steps are due after this much real time.
unsigned session_advance(play_session *session, double seconds);

// Where between the last two steps the moment to draw lies, from 0 to 1, and that moment in seconds.
float session_alpha(const play_session *session);
double session_seconds(const play_session *session);

#endif
