cmake_minimum_required(VERSION 3.21)
project(epiphyte VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Instanced decor that rides rigid bodies and survives their destruction")

option(EPI_BUILD_ALL "Build everything, not only the core" ${PROJECT_IS_TOP_LEVEL})
option(EPI_WERROR "Treat warnings as errors" OFF)
option(EPI_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(cmake/Targets.cmake)
add_subdirectory(src/core)

if(EPI_BUILD_ALL)
  enable_language(CXX)
  enable_testing()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
  pkg_check_modules(cglm REQUIRED IMPORTED_TARGET GLOBAL cglm)
  pkg_check_modules(glib REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)
  pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
  foreach(part src/mesh src/level src/gl src/physics src/sim src/view src/edit apps/cli apps/editor bench examples
               tests/support tests/core tests/mesh tests/level tests/gl tests/physics tests/sim tests/view
               tests/edit tests/cli tests/editor tests/fuzz tests/docs)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
      add_subdirectory(${part})
    endif()
  endforeach()
endif()
