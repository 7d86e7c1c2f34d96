// The level that the sandbox is running: its clock, and starting it again.
#ifndef EPI_CLI_PLAY_SESSION_H
#define EPI_CLI_PLAY_SESSION_H

#include "../run.h"
#include "view/clock.h"
#include "watch.h"

typedef struct play_session {
    const char *path; // NULL for the demo
    run_options options;
    uint32_t demo_decor;

    level_run run;
    file_watch watch;
    step_clock clock;
} play_session;

// Each starts from step 0, from the files or from the level in memory. On failure the old run goes on.
bool session_load(play_session *session, epi_error *error);
bool session_reset(play_session *session, epi_error *error);
void clear_session(play_session *session);

#endif
