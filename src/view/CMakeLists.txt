pkg_check_modules(pango REQUIRED IMPORTED_TARGET pangocairo)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)

# The context and pictures are a target of their own for the renderer's tests and the benchmark, which have no level.
epi_add_part(offscreen SOURCES camera.c offscreen.c picture.c
  PUBLIC epiphyte-gl PkgConfig::epoxy PRIVATE PkgConfig::cglm PkgConfig::glib PkgConfig::png)

epi_add_part(view
  SOURCES bakery.c bounds.c clock.c daylight.c effects.c lettering.c model_copy.c overlay.c sketch.c view.c wireframe.c
  PUBLIC epiphyte-offscreen epiphyte-stage epiphyte-sim PkgConfig::glib PRIVATE PkgConfig::cglm PkgConfig::pango)
epi_embed_shaders(epiphyte-view shaders/sketch_vertex.glsl shaders/sketch_fragment.glsl)
