add_library(test-studio STATIC studio.c)
epi_configure(test-studio TEST)
target_link_libraries(test-studio PUBLIC test-support epiphyte-offscreen epiphyte-mesh)

epi_add_tests(gl NAMES depth draw fade glsl guest light material sway upload
  LIBRARIES test-studio epiphyte-level PkgConfig::cglm)
