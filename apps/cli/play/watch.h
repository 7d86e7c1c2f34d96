// Notices when a level's files change.
#ifndef EPI_CLI_PLAY_WATCH_H
#define EPI_CLI_PLAY_WATCH_H

#include <glib.h>
#include <stdbool.h>

// Start from a zeroed one.
typedef struct file_watch {
    GHashTable *stamps; // path to how the file was at the last look
    gint64 next_look;
    bool changing;
} file_watch;

// Adds a file, which need not exist. One that is already watched is left as it is.
void watch_file(file_watch *watch, const char *path);

// True once for each change, when the files have stopped changing. Cheap enough for every frame.
bool watch_saw_change(file_watch *watch);

void clear_watch(file_watch *watch);

#endif
