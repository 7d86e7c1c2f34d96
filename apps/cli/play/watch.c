// Notices when a level's files change. It polls, because inotify misses what another machine writes to a network drive.
#include "watch.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

enum { LOOK_MICROSECONDS = 150000 };

static char *stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return g_strdup("missing");
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                           (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

void watch_file(file_watch *watch, const char *path)
{
    if (!watch->stamps)
        watch->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!g_hash_table_contains(watch->stamps, path))
        g_hash_table_insert(watch->stamps, g_strdup(path), stamp_of(path));
}

bool watch_saw_change(file_watch *watch)
{
    gint64 now = g_get_monotonic_time();
    if (!watch->stamps || now < watch->next_look)
        return false;
    watch->next_look = now + LOOK_MICROSECONDS;

    bool was_changing = watch->changing;
    watch->changing = false;
    GHashTableIter files;
    g_hash_table_iter_init(&files, watch->stamps);
    for (void *path, *before; g_hash_table_iter_next(&files, &path, &before);) {
        char *stamp = stamp_of(path);
        watch->changing |= strcmp(stamp, before) != 0;
        g_hash_table_iter_replace(&files, stamp);
    }
    return was_changing && !watch->changing;
}

void clear_watch(file_watch *watch)
{
    g_clear_pointer(&watch->stamps, g_hash_table_unref);
}
