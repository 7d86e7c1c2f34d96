# To fuzz:
#   CC=clang CXX=clang++ cmake -B build-fuzz -DEPI_FUZZ=ON -DEPI_SANITIZE=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo
#   cmake --build build-fuzz --target level_fuzz
#   build-fuzz/tests/fuzz/level_fuzz -max_total_time=600 NEW_FOLDER tests/fuzz/corpus/level tests/levels
# Put each input that found a fault in corpus/NAME, where CTest replays it in every build.
option(EPI_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)

if(EPI_FUZZ)
  foreach(part core mesh gltf level stage author physics sim)
    if(TARGET epiphyte-${part})
      target_compile_options(epiphyte-${part} PRIVATE -fsanitize=fuzzer-no-link)
    endif()
  endforeach()
endif()

# epi_add_fuzzer(NAME LIBRARIES ... [SEEDS folders]) makes NAME_fuzz from NAME_fuzz.c, and the test
# fuzz.NAME, which replays corpus/NAME and the seeds.
function(epi_add_fuzzer name)
  cmake_parse_arguments(arg "" "" "LIBRARIES;SEEDS" ${ARGN})
  add_executable(${name}_fuzz ${name}_fuzz.c)
  epi_configure(${name}_fuzz TEST)
  target_include_directories(${name}_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_fuzz PRIVATE EPI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_fuzz PRIVATE ${arg_LIBRARIES} PkgConfig::glib m)
  if(EPI_FUZZ)
    target_compile_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name}_fuzz PRIVATE replay.c)
    add_test(NAME fuzz.${name} COMMAND ${name}_fuzz ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name} ${arg_SEEDS})
  endif()
endfunction()

epi_add_fuzzer(cover LIBRARIES epiphyte-core)
epi_add_fuzzer(cut LIBRARIES epiphyte-mesh)
epi_add_fuzzer(level LIBRARIES epiphyte-stage epiphyte-author SEEDS ${PROJECT_SOURCE_DIR}/tests/levels)
epi_add_fuzzer(script LIBRARIES epiphyte-sim SEEDS ${PROJECT_SOURCE_DIR}/tests/levels)
