// The sun, sky and haze that a level's keys ask for.
#ifndef EPI_VIEW_DAYLIGHT_H
#define EPI_VIEW_DAYLIGHT_H

#include "gltf/document.h"

#include <epiphyte/gl.h>

// Changes only what the keys give.
void daylight_read(const epi_document *document, epi_daylight *daylight);

#endif
