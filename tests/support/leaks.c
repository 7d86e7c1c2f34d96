// Linked into every sanitized program, so that LeakSanitizer reports the project's leaks and not the system's.
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

#define EXPORTED __attribute__((visibility("default")))

// Fontconfig keeps its settings until the end behind offsets, which the search for pointers cannot follow.
// GIO leaks a few bytes of its table of file types, once a file dialog has opened.
EXPORTED const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so\nleak:libgio-2.0.so\n";
}

// Unloading a GL driver would turn all that its globals point to into leaks, from an unknown module.
EXPORTED int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
