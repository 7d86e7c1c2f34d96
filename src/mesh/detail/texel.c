// The table of sRGB.
#include "mesh/detail/texel.h"

#include <glib.h>

static gpointer fill_table(gpointer memory)
{
    float *table = memory;
    for (int i = 0; i < 256; i++)
        table[i] = (float)(i <= 10 ? i / 255.0 / 12.92 : pow((i / 255.0 + 0.055) / 1.055, 2.4));
    return table;
}

const float *epi_linear_table(void)
{
    static float table[256];
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, fill_table, table);
}
