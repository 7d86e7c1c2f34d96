// What the headers give as macros, for a language that cannot read them.
#include "core/description.h"

#include <epiphyte/cover.h>
#include <epiphyte/draw.h>

const char *epi_version(void)
{
    return EPI_VERSION;
}

DEFINE_INIT(world_desc, EPI_WORLD_DEFAULTS)
DEFINE_INIT(capacity, EPI_CAPACITY_DEFAULTS)
DEFINE_INIT(kind_desc, EPI_KIND_DEFAULTS)
DEFINE_INIT(part, EPI_PART_DEFAULTS)
DEFINE_INIT(body_desc, EPI_BODY_DEFAULTS)
DEFINE_INIT(decor_desc, EPI_DECOR_DEFAULTS)
DEFINE_INIT(chip, EPI_CHIP_DEFAULTS)
DEFINE_INIT(view, EPI_VIEW_DEFAULTS)
DEFINE_INIT(query, EPI_QUERY_DEFAULTS)
DEFINE_INIT(cover_desc, EPI_COVER_DEFAULTS)
DEFINE_INIT(growth, EPI_GROWTH_DEFAULTS)
DEFINE_INIT(clearing, EPI_CLEARING_DEFAULTS)
DEFINE_INIT(sway_desc, EPI_SWAY_DEFAULTS)
