// Runs a fuzz target once on each file given, or in each folder given, where there is no libFuzzer.
#include "fuzz/target.h"

#include <glib.h>
#include <stdio.h>

static bool replay_file(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL)) {
        fprintf(stderr, "cannot read %s\n", path);
        return false;
    }
    fprintf(stderr, "%s\n", path);
    g_autofree uint8_t *exact = g_memdup2(bytes, size); // so that a sanitizer sees a read past the end
    LLVMFuzzerTestOneInput(exact ? exact : (const uint8_t *)"", size);
    return true;
}

int main(int argc, char **argv)
{
    bool ok = argc > 1;
    for (int i = 1; i < argc; i++) {
        g_autoptr(GDir) folder = g_dir_open(argv[i], 0, NULL);
        if (!folder) {
            ok &= replay_file(argv[i]);
            continue;
        }
        for (const char *name; (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(argv[i], name, NULL);
            ok &= replay_file(path);
        }
    }
    return ok ? 0 : 1;
}
