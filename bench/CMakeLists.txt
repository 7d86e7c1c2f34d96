epi_add_program(epiphyte-bench
  SOURCES break.c churn.c cull.c export.c flat.c follow.c growth.c main.c memory.c physics.c report.c rivals.c scene.c
          spheres.c submit.c timing.c
  LIBRARIES epiphyte-core epiphyte-mesh epiphyte-stage epiphyte-author epiphyte-physics epiphyte-sim
            epiphyte-offscreen PkgConfig::cglm PkgConfig::glib PkgConfig::jansson)

# The rivals get the best code that the compiler can make for them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(flat.c rivals.c spheres.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-ffp-contract=fast")
endif()

pkg_check_modules(osg QUIET IMPORTED_TARGET openscenegraph-osg)
if(osg_FOUND)
  target_sources(epiphyte-bench PRIVATE scene_graph.cpp)
  target_link_libraries(epiphyte-bench PRIVATE PkgConfig::osg)
  target_compile_definitions(epiphyte-bench PRIVATE EPI_HAVE_OSG)
endif()
