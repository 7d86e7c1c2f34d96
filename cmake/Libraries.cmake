# The libraries that a host links, static and shared, made from the objects of the parts.
#
# epiphyte::NAME-static is always the static one. epiphyte::NAME is static in a subproject, and in the installed
# package it is shared if that was built.

include(GNUInstallDirs)

# epi_add_library(NAME FILE file PARTS parts... [USES parts...] NEEDS libraries...)
# PARTS define its public functions, and USES are the parts beneath them.
# NEEDS is all that a host must add to link the static library, as the linker names it.
function(epi_add_library name)
  cmake_parse_arguments(arg "" "FILE" "PARTS;USES;NEEDS" ${ARGN})
  list(TRANSFORM arg_PARTS PREPEND epiphyte-)
  list(TRANSFORM arg_USES PREPEND epiphyte-)
  list(TRANSFORM arg_PARTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE own_objects)
  list(TRANSFORM arg_USES REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE used_objects)
  set(static ${arg_FILE}-static)
  set(shared ${arg_FILE}-shared)

  add_library(${static} STATIC ${own_objects} ${used_objects})
  add_library(epiphyte::${name} ALIAS ${static})
  add_library(epiphyte::${name}-static ALIAS ${static})
  set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}-static EPI_NEEDS "${arg_NEEDS}")
  foreach(part ${arg_PARTS})
    target_link_libraries(${static} PRIVATE $<BUILD_INTERFACE:${part}>)
  endforeach()
  foreach(library ${arg_NEEDS})
    target_link_libraries(${static} INTERFACE $<INSTALL_INTERFACE:${library}>)
  endforeach()
  set(kinds static)

  if(EPI_BUILD_SHARED)
    # The parts that it uses come from their archives, so only what is called is taken.
    add_library(${shared} SHARED ${own_objects})
    set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH "$ORIGIN"
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    foreach(part ${arg_PARTS})
      target_compile_definitions(${part} PRIVATE $<$<BOOL:${WIN32}>:EPI_BUILDING_SHARED>)
    endforeach()
    if(CMAKE_SYSTEM_NAME STREQUAL Linux)
      # Hidden visibility alone would still export the C++ templates that Draco's headers instantiate.
      target_link_options(${shared} PRIVATE LINKER:--as-needed
        LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    endif()
    list(APPEND kinds shared)
  endif()

  foreach(kind ${kinds})
    set(target ${${kind}})
    epi_configure(${target})
    target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_FILE} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    if(NOT name STREQUAL epiphyte)
      target_link_libraries(${target} PUBLIC epiphyte-${kind})
    endif()
    list(APPEND EPI_LIBRARIES ${target})
  endforeach()
  if(EPI_BUILD_SHARED)
    target_link_libraries(${shared} PRIVATE ${arg_PARTS})
    if(MSVC) # where the DLL's import library is NAME.lib
      set_target_properties(${static} PROPERTIES OUTPUT_NAME ${static})
    endif()
  endif()
  set(EPI_LIBRARIES ${EPI_LIBRARIES} PARENT_SCOPE)
endfunction()

set(EPI_LIBRARIES)
if(NOT MSVC)
  set(libm m)
endif()
epi_add_library(epiphyte FILE epiphyte PARTS core NEEDS ${libm})
if(EPI_BUILD_LEVEL)
  epi_add_library(level FILE epiphyte-level PARTS stage level USES gltf mesh
    NEEDS jansson glib-2.0 stb webp meshoptimizer qhull_r draco stdc++)
endif()
if(EPI_BUILD_GL)
  epi_add_library(gl FILE epiphyte-gl PARTS gl NEEDS epoxy glib-2.0 stb)
endif()
