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
epi_add_example(ode_forest epiphyte::level PkgConfig::ode)
epi_add_example(matrices PkgConfig::host)
epi_add_example(records PkgConfig::host)
target_compile_definitions(example-records PRIVATE EPIPHYTE_GLSL="${PROJECT_SOURCE_DIR}/include/epiphyte/epiphyte.glsl")
epi_add_example(game epiphyte::gl PkgConfig::host PkgConfig::cglm)
epi_add_example(meadow epiphyte::gl PkgConfig::host)
epi_add_example(level epiphyte::level epiphyte::gl PkgConfig::host)

# The rest need what `make test` does not install. Each is a target where that is found, and is built only by name.

find_package(Vulkan QUIET)
if(Vulkan_FOUND AND Vulkan_GLSLC_EXECUTABLE)
  epi_add_example(vulkan Vulkan::Vulkan)
  set_target_properties(example-vulkan PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_definitions(example-vulkan PRIVATE SHADER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/")
  foreach(shader vulkan.vert vulkan.frag)
    add_custom_command(OUTPUT ${shader}.spv VERBATIM
      DEPENDS ${shader} ${PROJECT_SOURCE_DIR}/include/epiphyte/epiphyte-vulkan.glsl
      COMMAND Vulkan::glslc -Werror -I ${PROJECT_SOURCE_DIR}/include -o ${shader}.spv
        ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
    target_sources(example-vulkan PRIVATE ${shader}.spv)
  endforeach()
endif()

find_package(Jolt CONFIG QUIET HINTS ${PROJECT_BINARY_DIR}/jolt)
if(Jolt_FOUND)
  add_executable(example-jolt EXCLUDE_FROM_ALL jolt.cpp)
  epi_configure(example-jolt)
  set_target_properties(example-jolt PROPERTIES OUTPUT_NAME jolt)
  # Jolt's target names its macros by our configuration, but they must be those that it was built with.
  get_target_property(built_as Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(built_as STREQUAL DISTRIBUTION)
    target_compile_definitions(example-jolt PRIVATE JPH_NO_DEBUG)
    get_target_property(macros Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    list(FILTER macros EXCLUDE REGEX "JPH_DEBUG_RENDERER|JPH_PROFILE_ENABLED")
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${macros}")
  endif()
  target_link_libraries(example-jolt PRIVATE epiphyte::epiphyte Jolt::Jolt)
endif()
