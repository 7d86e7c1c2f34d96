// Drives a program's real window with xdotool, on an X server (Xvfb) of the test's own.
//
// Input is only queued, so follow it by waiting for its effect: a title, a message, a file or a picture.
// A wait fails the test after two minutes, or as soon as the program has ended.
//
//     test_window *game = OPEN_WINDOW("Epiphyte", EPIPHYTE_PATH, "play", level);
//     xdotool(game, "key p");
//     wait_for_title(game, "paused");
//     xdotool(game, "key ctrl+q");
//     assert_int_equal(wait_for_exit(game), 0);
//     close_window(game);
#ifndef EPI_TESTS_WINDOW_H
#define EPI_TESTS_WINDOW_H

#include "support/picture.h"

#include <stdbool.h>

typedef struct test_window test_window;

// Starts the program, waits for a window whose title matches the regular expression, and focuses it.
// The screen is 1600 by 1000, with no window manager. The program inherits the test's environment, but its
// XDG folders are scratch folders, which stay the same for the whole test program.
test_window *open_window(const char *title, const char *const *arguments);
#define OPEN_WINDOW(title, ...) open_window(title, (const char *const[]){__VA_ARGS__, NULL})

// Kills the program if it still runs. One that a failed test leaves behind dies with the next window or the test.
void close_window(test_window *window);

// Runs xdotool with these words, split as a shell would. The word WINDOW stands for the window's id, as in
// "mousemove --window WINDOW 10 20 click 1".
void xdotool(test_window *window, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Whether a key that is held down repeats, which at first it does not.
void repeat_keys(bool on);

// Waits for a window of any title that matches, such as a dialog or the main one again, and focuses it.
void focus_window(test_window *window, const char *title);

// Waits until no window has such a title.
void wait_for_no_window(test_window *window, const char *title);

// Waits until the main window's title, or the program's output so far (both streams), contains the text.
// Each wait for output goes on from where the last one matched.
void wait_for_title(test_window *window, const char *text);
void wait_for_output(test_window *window, const char *text);
void wait_for_file(test_window *window, const char *path);
void wait_until(test_window *window, const char *what, bool (*holds)(test_window *window, void *data), void *data);

// Returns the exit status, or 128 plus the signal.
int wait_for_exit(test_window *window);

// For g_free.
char *window_title(test_window *window);
char *window_output(test_window *window);

// The whole screen as it is now. It is also left in the scratch folder as NAME.png.
test_picture take_screenshot(test_window *window, const char *name);

#endif
