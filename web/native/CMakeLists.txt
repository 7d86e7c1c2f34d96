# The core as a WebAssembly module, and its tests. Configure with toolchain.cmake.
cmake_minimum_required(VERSION 3.21)
project(epiphyte-web LANGUAGES C)

set(CMAKE_C_COMPILE_OPTIONS_PIC "")
set(CMAKE_C_COMPILE_OPTIONS_PIE "")
set(CMAKE_CROSSCOMPILING_EMULATOR
  node --import ${PROJECT_SOURCE_DIR}/../node_modules/tsx/dist/loader.mjs ${PROJECT_SOURCE_DIR}/../tools/run-wasm.ts)
set(CMAKE_C_FLAGS_RELEASE "-Oz -DNDEBUG")
add_link_options(-O0) # or clang runs wasm-opt itself, without the features that the code uses
set(EPI_TEST_CORE ON)
enable_testing()
add_subdirectory(../.. epiphyte)

# The module is downloaded, so only what culls, moves and grows is built for speed.
set(hot space/cull.c space/cull_run.c space/cull_spans.c space/cull_tree.c space/kernels_wasm.c
  cover/plants.c)
list(TRANSFORM hot PREPEND ${epiphyte_SOURCE_DIR}/src/core/)
set_source_files_properties(${hot} TARGET_DIRECTORY epiphyte-core PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(draw_list.c PROPERTIES COMPILE_OPTIONS -O2)

add_executable(module draw_list.c lean.c "$<FILTER:$<TARGET_OBJECTS:epiphyte-core>,EXCLUDE,/kernels[.]c>")
epi_configure(module)
target_include_directories(module PRIVATE ../../include)
set_target_properties(module PROPERTIES OUTPUT_NAME epiphyte SUFFIX .wasm)

# It holds only the functions that the TypeScript calls.
file(GLOB scripts CONFIGURE_DEPENDS ../src/*.ts ../src/three/*.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script ${scripts})
  file(READ ${script} text)
  string(REGEX MATCHALL "call\\.[a-z][a-z_]+" calls "${text}")
  list(FILTER calls EXCLUDE REGEX "call\\.memory")
  list(TRANSFORM calls REPLACE "call\\." LINKER:--export=)
  target_link_options(module PRIVATE ${calls})
endforeach()

# Within 2 GiB, an address is the same as a signed number, which is how JavaScript receives it.
target_link_options(module PRIVATE -mexec-model=reactor
  LINKER:--strip-all,--compress-relocations,--max-memory=2147483648)
add_custom_command(TARGET module POST_BUILD
  COMMAND wasm-opt -Os -ocimfs 0 --enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext
    $<TARGET_FILE:module> -o $<TARGET_FILE:module>)
