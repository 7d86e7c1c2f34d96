# How every target of the project is built.

function(epi_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # A host's fast maths would let the compiler drop the checks for NaN and infinity.
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /W3 $<$<BOOL:${EPI_WERROR}>:/WX>)
    return()
  endif()
  target_compile_options(${target} PRIVATE -fno-fast-math)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${EPI_WERROR}>:-Werror>)
  if(NOT "TEST" IN_LIST ARGN)
    target_compile_options(${target} PRIVATE -Wconversion $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
  endif()
  if(EPI_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitizers} -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC ${sanitizers})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/leaks.c)
    endif()
  endif()
endfunction()

# Forbids fused multiply-adds, with which the same seed or edits would give other bytes on another processor.
function(epi_make_exact target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -ffp-contract=off)
  elseif(CMAKE_C_COMPILER_ID STREQUAL Clang)
    target_compile_options(${target} PRIVATE /clang:-ffp-contract=off)
  endif()
endfunction()

# epi_add_part(NAME [EXACT] SOURCES ... [PUBLIC libraries] [PRIVATE libraries]) makes the library epiphyte-NAME.
function(epi_add_part name)
  cmake_parse_arguments(arg "EXACT" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(epiphyte-${name} STATIC ${arg_SOURCES})
  epi_configure(epiphyte-${name})
  target_link_libraries(epiphyte-${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_EXACT)
    epi_make_exact(epiphyte-${name})
  endif()
endfunction()

# epi_add_program(TARGET SOURCES ... LIBRARIES ...) makes a program at the top of the build tree.
function(epi_add_program target)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${target} ${arg_SOURCES})
  epi_configure(${target})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

# epi_add_tests(PART NAMES ... LIBRARIES ... [PROGRAMS that they run]) makes the cmocka test PART.NAME from each NAME_test.c.
# A test that exits with 77 is skipped.
function(epi_add_tests part)
  cmake_parse_arguments(arg "" "" "NAMES;LIBRARIES;PROGRAMS" ${ARGN})
  foreach(name ${arg_NAMES})
    set(target ${part}_${name}_test)
    add_executable(${target} ${name}_test.c)
    epi_configure(${target} TEST)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} PkgConfig::cmocka $<$<NOT:$<BOOL:${MSVC}>>:m>)
    target_compile_definitions(${target} PRIVATE
      EPI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" EPI_BINARY_DIR="${PROJECT_BINARY_DIR}")
    if(arg_PROGRAMS)
      add_dependencies(${target} ${arg_PROGRAMS})
    endif()
    add_test(NAME ${part}.${name} COMMAND ${target})
    set_tests_properties(${part}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endfunction()
