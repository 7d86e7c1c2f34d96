# Each example is built as build/examples/NAME, from the public headers alone.
function(epi_add_example name)
  add_executable(example-${name} ${name}.c)
  epi_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE epiphyte::epiphyte ${ARGN})
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

pkg_check_modules(ode REQUIRED IMPORTED_TARGET ode)
pkg_check_modules(host REQUIRED IMPORTED_TARGET sdl2 epoxy)

epi_add_example(core)
epi_add_example(ode PkgConfig::ode)
epi_add_example(matrices PkgConfig::host)
epi_add_example(records PkgConfig::host)
epi_add_example(meadow epiphyte::gl PkgConfig::host)
epi_add_example(level epiphyte::level epiphyte::gl PkgConfig::host)
