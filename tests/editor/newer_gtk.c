// Preloaded, it makes the editor take GTK for the newest there is.
#include <stddef.h>

__attribute__((visibility("default"))) const char *gtk_check_version(unsigned major, unsigned minor, unsigned micro)
{
    (void)major, (void)minor, (void)micro;
    return NULL;
}
