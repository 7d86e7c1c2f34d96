set(rivals boxes.c flat.c grid.c hand_written.c instancing.c rivals.c spheres.c)
epi_add_program(epiphyte-bench
  SOURCES break.c chip.c churn.c cover.c cull.c export.c follow.c forest.c fracture.c frame.c growth.c main.c memory.c
          physics.c report.c scene.c submit.c timing.c voronoi.c ${rivals}
  LIBRARIES epiphyte-core epiphyte-mesh epiphyte-stage epiphyte-author epiphyte-physics epiphyte-sim
            epiphyte-offscreen PkgConfig::cglm PkgConfig::glib PkgConfig::jansson)

# The rivals get the best code that the compiler can make for them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(${rivals} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-ffp-contract=fast")
endif()

pkg_check_modules(osg QUIET IMPORTED_TARGET openscenegraph-osg)
if(osg_FOUND)
  target_sources(epiphyte-bench PRIVATE scene_graph.cpp)
  target_link_libraries(epiphyte-bench PRIVATE PkgConfig::osg)
  target_compile_definitions(epiphyte-bench PRIVATE EPI_HAVE_OSG)
endif()
