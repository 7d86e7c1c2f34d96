# Programs that are compiled against a release's headers, and run with today's shared libraries.
#
# The headers are that release's, byte for byte. The examples serve as its programs, so one that comes to need a newer
# name leaves its last version here.
set(headers ${CMAKE_CURRENT_SOURCE_DIR}/0.1.0)
set(libraries epiphyte-shared epiphyte-level-shared epiphyte-gl-shared)
pkg_check_modules(host REQUIRED IMPORTED_TARGET sdl2 epoxy ode)

set(examples core ode matrices records level)
foreach(name ${examples})
  find_file(${name}_source ${name}.c PATHS ${headers} ${PROJECT_SOURCE_DIR}/examples NO_DEFAULT_PATH NO_CACHE)
  add_executable(released-${name} ${${name}_source})
  epi_configure(released-${name})
  target_include_directories(released-${name} BEFORE PRIVATE ${headers} ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(released-${name} PRIVATE ${libraries} PkgConfig::host m)
  set_target_properties(released-${name} PROPERTIES OUTPUT_NAME ${name} EXPORT_COMPILE_COMMANDS OFF)
endforeach()
add_test(NAME released.examples COMMAND examples_output_test ${CMAKE_CURRENT_BINARY_DIR})

epi_add_tests(released NAMES structs LIBRARIES test-support ${libraries} PkgConfig::host)
target_include_directories(released_structs_test BEFORE PRIVATE ${headers})
target_compile_definitions(released_structs_test PRIVATE _DEFAULT_SOURCE)

epi_add_tests(released NAMES levels LIBRARIES test-support PROGRAMS epiphyte)
