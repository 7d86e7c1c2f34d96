// `epiphyte edit`: hands over to the editor, which is a program of its own so that this one needs no GTK.
#include "commands.h"
#include "output.h"

#include <errno.h>
#include <unistd.h>

int edit_command(int argc, char **argv)
{
    (void)argc;
    g_autoptr(GError) error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", &error);
    if (!self)
        return failure("cannot find the editor: %s; run epiphyte-editor instead", error->message);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *editor = g_build_filename(folder, "epiphyte-editor", NULL);
    argv[0] = editor;
    execv(editor, argv);
    return failure("cannot start %s: %s; it belongs in the same folder as epiphyte", editor, g_strerror(errno));
}
