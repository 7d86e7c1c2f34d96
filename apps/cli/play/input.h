// What the keys and the mouse do in the sandbox.
#ifndef EPI_CLI_PLAY_INPUT_H
#define EPI_CLI_PLAY_INPUT_H

#include "sandbox.h"

// The list that is shown on the screen.
extern const char input_keys[];

// Acts on every waiting event, and sets the sandbox's wish. `seconds` is the time since the last call.
void read_input(play_sandbox *sandbox, double seconds);

#endif
