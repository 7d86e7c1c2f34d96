// The person in the sandbox: where they stand or fly, and what they do to what is in the crosshair.
#ifndef EPI_CLI_PLAY_PLAYER_H
#define EPI_CLI_PLAY_PLAYER_H

#include "sim/sim.h"
#include "view/camera.h"

// What the keys ask for.
typedef struct player_wish {
    float right, up, forward; // each from -1 to 1. Up is a jump for a walker
    bool run;
} player_wish;

typedef struct play_player {
    camera camera;
    sim_walker walker;
    bool flying;
    float flying_speed;
    double hold_distance; // from the eye to the point that is grabbed. 0: nothing is

    double home[3];  // the eye at the start
    double too_deep; // a walker who falls below this goes home
} play_player;

// Stands at the node named Start, or else at the first camera; with neither, flies to where all is in view.
void player_start(play_player *player, sim *s, float aspect);

// Goes to a place, and stands on the ground there if it is within a jump below.
void player_place(play_player *player, sim *s, const double eye[3]);

void player_set_flying(play_player *player, bool flying);

// Call after each step of the sim.
void player_step(play_player *player, sim *s, const player_wish *wish);

// Call before each frame. Flying goes by real time, so it goes on in a pause, as a walker's camera then does too.
void player_move_camera(play_player *player, const player_wish *wish, double seconds, float alpha, bool paused);

// The body in the crosshair; false if there is none.
bool player_aim(const play_player *player, sim *s, sim_hit *hit, sim_body_info *body);

void player_hit(const play_player *player, sim *s);
void player_shoot(const play_player *player, sim *s);
void player_throw_bomb(const play_player *player, sim *s);
bool player_grab(play_player *player, sim *s, const sim_hit *hit);
void player_release(play_player *player, sim *s);

// The mouse wheel moves what is held nearer or further, or else sets the speed of flight.
void player_scroll(play_player *player, int notches);

#endif
