# scripts/prove-shaders installs what these need, and builds and runs them. `make test` does neither.
if(NOT TARGET example-vulkan)
  return()
endif()
find_package(Vulkan REQUIRED)

foreach(name languages vulkan)
  add_executable(shaders_${name}_test EXCLUDE_FROM_ALL ${name}_test.c)
  epi_configure(shaders_${name}_test TEST)
  target_link_libraries(shaders_${name}_test PRIVATE test-support epiphyte-core PkgConfig::epoxy Vulkan::Vulkan m)
  target_compile_definitions(shaders_${name}_test PRIVATE EPI_BINARY_DIR="${PROJECT_BINARY_DIR}")
endforeach()
add_dependencies(shaders_vulkan_test example-records example-vulkan)
