pkg_check_modules(qhull REQUIRED IMPORTED_TARGET GLOBAL qhull_r)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)

epi_add_part(mesh EXACT
  SOURCES box_index.c builder.c bvh.c contact.c cut.c hull.c hull_cut.c mass.c mesh.c parts.c plane.c primitives.c
          query.c quickhull.c sample.c triangle.c
          cap/cap.c cap/outline.c cap/overlap.c cap/polygon.c
          detail/collapse.c detail/crown.c detail/gauge.c detail/glint.c detail/impostor.c detail/lods.c detail/look.c
          detail/raster.c detail/shells.c detail/swatch.c detail/texel.c detail/thin.c
          fracture/cells.c fracture/cloud.c fracture/crater.c fracture/fit.c fracture/islands.c fracture/matter.c
          fracture/seal.c fracture/share.c
  PUBLIC PkgConfig::glib m
  PRIVATE PkgConfig::qhull ${MESHOPTIMIZER_LIBRARY})
target_compile_definitions(epiphyte-mesh PRIVATE _POSIX_C_SOURCE=200809L)
