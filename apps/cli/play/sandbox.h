// The sandbox: a window on a running level, and a player in it.
#ifndef EPI_CLI_PLAY_SANDBOX_H
#define EPI_CLI_PLAY_SANDBOX_H

#include "hud.h"
#include "player.h"
#include "session.h"

#include <SDL.h>

typedef struct play_sandbox {
    SDL_Window *window;
    SDL_GLContext context;
    view *view;
    play_session session;
    play_player player;
    play_hud hud;
    unsigned overlays;
    player_wish wish;
    unsigned steps_asked; // for one at a time, in a pause
    bool wants_screenshot, quitting;
} play_sandbox;

// Opens the window on a session that is loaded. After a failure, only close_sandbox may be called.
bool open_sandbox(play_sandbox *sandbox, const uint32_t size[2], epi_quality quality, epi_error *error);
void close_sandbox(play_sandbox *sandbox);

// Steps and draws one frame, `seconds` after the last. False if it cannot be drawn.
bool sandbox_frame(play_sandbox *sandbox, double seconds, epi_error *error);

void sandbox_reset(play_sandbox *sandbox);

#endif
