// Files for tests: a scratch folder, and the models that live beside the checkout.
#include "support/files.h"

#include "support/test.h"

#include <ftw.h>
#include <stdio.h>

static char *scratch_folder;

static const char *join(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch_folder(void)
{
    if (g_getenv("EPI_KEEP_SCRATCH"))
        fprintf(stderr, "Scratch files are in %s\n", scratch_folder);
    else
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("epiphyte-test-XXXXXX", NULL);
        require(scratch_folder);
        atexit(remove_scratch_folder);
    }
    const char *path = join(scratch_folder, name);
    g_autofree char *parent = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(parent, 0700), 0);
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    return path;
}

const char *source_path(const char *name)
{
    return join(EPI_SOURCE_DIR, name);
}

const char *shared_path(const char *name)
{
    const char *path = join(EPI_SOURCE_DIR "/../shared", name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        print_message("Skipped: %s does not exist\n", path);
        skip();
    }
    return path;
}

GBytes *read_bytes(const char *path)
{
    char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, NULL))
        fail_msg("cannot read %s", path);
    return g_bytes_new_take(contents, size);
}
