// Puts a document's file on disk, so that the old one is whole until the new one is.
#include "gltf/file/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_all(int file, GBytes *bytes)
{
    size_t left = 0;
    for (const char *data = g_bytes_get_data(bytes, &left); left > 0;) {
        const ssize_t written = write(file, data, left);
        if (written < 0)
            return false;
        data += written;
        left -= (size_t)written;
    }
    return true;
}

// Returns an errno, or 0. A signal to end the program waits until the temporary file is gone. That has a short name, as
// the level's may be the longest that there can be.
static int replace_file(const char *path, GBytes *bytes, mode_t mode)
{
    sigset_t ending, before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    g_autofree char *folder = g_path_get_dirname(path), *temporary = g_build_filename(folder, ".epiphyte-XXXXXX", NULL);
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    const int file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)mode);
    int problem = file < 0 || !write_all(file, bytes) || fsync(file) != 0 || rename(temporary, path) != 0 ? errno : 0;
    if (file >= 0)
        close(file);
    if (file >= 0 && problem)
        unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return problem;
}

bool epi_document_write_file(const epi_document *document, const char *path, epi_fix_ups *fix_up, epi_error *error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    bool binary = g_str_has_suffix(lower, ".glb");
    if (!binary && !g_str_has_suffix(lower, ".gltf"))
        return EPI_FAIL(error, "%s: cannot tell which format to write; end the name with .glb or .gltf", path);

    // The new file is renamed over the old, which would replace a link to it, a device or a read-only file.
    g_autofree char *real = realpath(path, NULL);
    struct stat old = {.st_mode = 0666};
    if (real && (stat(real, &old) != 0 || !S_ISREG(old.st_mode)))
        return EPI_FAIL(error, "%s: cannot save: it is not a regular file", path);
    if (real && access(real, W_OK) != 0)
        return EPI_FAIL(error, "%s: cannot save: it is read-only", path);
    g_autoptr(GBytes) bytes = epi_document_write_bytes(document, binary, fix_up, error);
    if (!bytes)
        return false;
    const int problem = replace_file(real ? real : path, bytes, old.st_mode & 0777);
    if (problem)
        return EPI_FAIL(error, "%s: cannot save: %s", path, g_strerror(problem));
    if (real) // the umask has taken bits off the new file
        chmod(real, old.st_mode & 0777);
    return true;
}
