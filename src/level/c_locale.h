// Keeps a host's locale away from JSON. jansson aborts where the decimal point is more than one byte, as in Pashto.
#ifndef EPI_LEVEL_C_LOCALE_H
#define EPI_LEVEL_C_LOCALE_H

#include <glib.h>
#include <locale.h>

typedef struct c_locale {
    locale_t ours, hosts;
} c_locale;

// Only the calling thread is affected, until the g_auto variable that holds the result goes out of scope.
static inline c_locale enter_c_locale(void)
{
    locale_t ours = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (c_locale){ours, uselocale(ours)};
}

static inline void leave_c_locale(c_locale *locale)
{
    uselocale(locale->hosts);
    if (locale->ours)
        freelocale(locale->ours);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(c_locale, leave_c_locale)

#endif
