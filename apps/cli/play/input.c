// What the keys and the mouse do in the sandbox.
#include "input.h"

const char input_keys[] = "W A S D      move, faster with Shift\n"
                          "Mouse/arrows look\n"
                          "Space, C     jump; fly up, down\n"
                          "F            fly or walk\n"
                          "Left click   hit\n"
                          "Right click  shoot\n"
                          "B            throw a bomb\n"
                          "E, held      grab and drag\n"
                          "Wheel        reach; flying speed\n"
                          "P, N, T      pause, one step, slow\n"
                          "R            reset\n"
                          "1, 2, 3      colliders, links, bounds\n"
                          "F11, F12     full screen, screenshot\n"
                          "H, I         these keys, the figures\n"
                          "Esc          free the mouse, then quit";

static const float radians_per_count = 0.0025f, arrow_radians_per_second = 1.5f;

typedef enum player_tool { TOOL_HIT, TOOL_SHOOT, TOOL_GRAB } player_tool;

static void use_tool(play_sandbox *sandbox, player_tool tool)
{
    sim *s = sandbox->session.run.sim;
    sim_hit hit;
    sim_body_info body;
    if (!player_aim(&sandbox->player, s, &hit, &body)) {
        hud_say(&sandbox->hud, "No body is in the crosshair");
        return;
    }
    // A shot may break the body, and its name would go with it.
    g_autofree char *name = body.name[0] ? g_strdup(body.name) : g_strdup_printf("body %u", body.id);
    if (tool == TOOL_HIT) {
        player_hit(&sandbox->player, s);
        hud_say(&sandbox->hud, "Hit %s", name);
    } else if (tool == TOOL_SHOOT) {
        player_shoot(&sandbox->player, s);
        hud_say(&sandbox->hud, sim_read_body(s, hit.body, &body) ? "Shot %s" : "Shot and broke %s", name);
    } else {
        hud_say(&sandbox->hud, player_grab(&sandbox->player, s, &hit) ? "Grabbed %s" : "%s does not move", name);
    }
}

static void toggle_overlay(play_sandbox *sandbox, unsigned overlay, const char *name)
{
    sandbox->overlays ^= overlay;
    hud_say(&sandbox->hud, "%s %s", sandbox->overlays & overlay ? "Showing" : "Hiding", name);
}

// Play goes on from where the camera was flown to in the pause.
static void toggle_pause(play_sandbox *sandbox)
{
    sandbox->session.clock.paused = !sandbox->session.clock.paused;
    if (!sandbox->session.clock.paused)
        player_set_flying(&sandbox->player, sandbox->player.flying);
}

static void toggle_full_screen(SDL_Window *window)
{
    SDL_SetWindowFullscreen(window, ~SDL_GetWindowFlags(window) & SDL_WINDOW_FULLSCREEN_DESKTOP);
}

// Keys go by their place, as on a US keyboard, so that W, A, S and D lie together in every layout.
static void press_key(play_sandbox *sandbox, const SDL_Keysym *key)
{
    switch (key->scancode) {
    case SDL_SCANCODE_ESCAPE:
        sandbox->quitting = !SDL_GetRelativeMouseMode();
        SDL_SetRelativeMouseMode(SDL_FALSE);
        break;
    case SDL_SCANCODE_Q:
        sandbox->quitting |= (key->mod & KMOD_CTRL) != 0;
        break;
    case SDL_SCANCODE_F:
        player_set_flying(&sandbox->player, !sandbox->player.flying);
        break;
    case SDL_SCANCODE_B:
        player_throw_bomb(&sandbox->player, sandbox->session.run.sim);
        hud_say(&sandbox->hud, "Threw a bomb");
        break;
    case SDL_SCANCODE_E:
        use_tool(sandbox, TOOL_GRAB);
        break;
    case SDL_SCANCODE_P:
        toggle_pause(sandbox);
        break;
    case SDL_SCANCODE_N:
        sandbox->session.clock.paused = true;
        sandbox->steps_asked++;
        break;
    case SDL_SCANCODE_T:
        sandbox->session.clock.slow = !sandbox->session.clock.slow;
        break;
    case SDL_SCANCODE_R:
        sandbox_reset(sandbox);
        break;
    case SDL_SCANCODE_1:
        toggle_overlay(sandbox, VIEW_COLLIDERS, "colliders");
        break;
    case SDL_SCANCODE_2:
        toggle_overlay(sandbox, VIEW_LINKS, "links");
        break;
    case SDL_SCANCODE_3:
        toggle_overlay(sandbox, VIEW_BOUNDS, "culling bounds");
        break;
    case SDL_SCANCODE_F11:
        toggle_full_screen(sandbox->window);
        break;
    case SDL_SCANCODE_F12:
        sandbox->wants_screenshot = true;
        break;
    case SDL_SCANCODE_H:
        sandbox->hud.hide_keys = !sandbox->hud.hide_keys;
        break;
    case SDL_SCANCODE_I:
        sandbox->hud.hide_figures = !sandbox->hud.hide_figures;
        break;
    default:
        break;
    }
}

static void press_button(play_sandbox *sandbox, uint8_t button)
{
    // The click that takes the mouse back does nothing else, unless the mouse cannot be taken.
    if (!SDL_GetRelativeMouseMode() && SDL_SetRelativeMouseMode(SDL_TRUE) == 0)
        return;
    if (button == SDL_BUTTON_LEFT || button == SDL_BUTTON_RIGHT)
        use_tool(sandbox, button == SDL_BUTTON_LEFT ? TOOL_HIT : TOOL_SHOOT);
}

static void handle_event(play_sandbox *sandbox, const SDL_Event *event)
{
    if (event->type == SDL_QUIT) {
        sandbox->quitting = true;
    } else if (event->type == SDL_KEYDOWN && (!event->key.repeat || event->key.keysym.scancode == SDL_SCANCODE_N)) {
        press_key(sandbox, &event->key.keysym);
    } else if (event->type == SDL_KEYUP && event->key.keysym.scancode == SDL_SCANCODE_E) {
        player_release(&sandbox->player, sandbox->session.run.sim);
    } else if (event->type == SDL_MOUSEBUTTONDOWN) {
        press_button(sandbox, event->button.button);
    } else if (event->type == SDL_MOUSEWHEEL) {
        player_scroll(&sandbox->player, event->wheel.y);
    } else if (event->type == SDL_MOUSEMOTION && SDL_GetRelativeMouseMode()) {
        camera_turn(&sandbox->player.camera, (float)-event->motion.xrel * radians_per_count,
                    (float)-event->motion.yrel * radians_per_count);
    }
}

void read_input(play_sandbox *sandbox, double seconds)
{
    // At a low frame rate, a key can go down and up again between two frames.
    bool down[SDL_NUM_SCANCODES] = {0};
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_KEYDOWN)
            down[event.key.keysym.scancode] = true;
        handle_event(sandbox, &event);
    }
    const uint8_t *held = SDL_GetKeyboardState(NULL);
    for (int key = 0; key < SDL_NUM_SCANCODES; key++)
        down[key] |= held[key];

    sandbox->wish = (player_wish){.right = (float)(down[SDL_SCANCODE_D] - down[SDL_SCANCODE_A]),
                                  .up = (float)(down[SDL_SCANCODE_SPACE] - down[SDL_SCANCODE_C]),
                                  .forward = (float)(down[SDL_SCANCODE_W] - down[SDL_SCANCODE_S]),
                                  .run = down[SDL_SCANCODE_LSHIFT] || down[SDL_SCANCODE_RSHIFT]};
    float turn = arrow_radians_per_second * (float)MIN(seconds, 0.25);
    camera_turn(&sandbox->player.camera, turn * (float)(down[SDL_SCANCODE_LEFT] - down[SDL_SCANCODE_RIGHT]),
                turn * (float)(down[SDL_SCANCODE_UP] - down[SDL_SCANCODE_DOWN]));
}
