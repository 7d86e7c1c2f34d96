// Files for tests: a scratch folder, and the models that live beside the checkout.
//
// Every path returned here lasts until the test program ends.
#ifndef EPI_TESTS_FILES_H
#define EPI_TESTS_FILES_H

#include <glib.h>

// A path in a folder of this test program's own, which is removed at exit unless EPI_KEEP_SCRATCH is set.
// The folders that lead to it are made.
const char *scratch_path(const char *name);

// Writes a scratch file and returns its path.
const char *scratch_file(const char *name, const char *text);

// A path in the checkout.
const char *source_path(const char *name);

// A path under ../shared, such as "gltf/art". Skips the test, saying why, if it does not exist.
const char *shared_path(const char *name);

// The whole file, for g_bytes_unref. Fails the test if it cannot be read.
GBytes *read_bytes(const char *path);

#endif
