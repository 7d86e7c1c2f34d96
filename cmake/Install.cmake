# What `cmake --install` and the .deb hold. No installed file names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS ${EPI_LIBRARIES} EXPORT epiphyte)
install(DIRECTORY include/epiphyte TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

# --- Finding the libraries ---

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/epiphyte)
configure_package_config_file(cmake/epiphyte-config.cmake.in epiphyte-config.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(epiphyte-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT epiphyte NAMESPACE epiphyte:: FILE epiphyte-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/epiphyte-config.cmake ${PROJECT_BINARY_DIR}/epiphyte-config-version.cmake
  DESTINATION ${package_folder})

function(epi_install_pkg_config name description requires)
  foreach(folder INSTALL_PREFIX INSTALL_FULL_INCLUDEDIR)
    cmake_path(RELATIVE_PATH CMAKE_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
      OUTPUT_VARIABLE ${folder})
  endforeach()
  get_target_property(needs ${name}-static EPI_NEEDS)
  list(TRANSFORM needs PREPEND -l)
  list(JOIN needs " " needs)
  configure_file(cmake/epiphyte.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

epi_install_pkg_config(epiphyte "${PROJECT_DESCRIPTION}" "")
if(EPI_BUILD_LEVEL)
  epi_install_pkg_config(epiphyte-level "Epiphyte's reader of glTF levels" epiphyte)
endif()
if(EPI_BUILD_GL)
  epi_install_pkg_config(epiphyte-gl "Epiphyte's OpenGL 3.3 renderer" epiphyte)
endif()

if(NOT EPI_BUILD_ALL)
  return()
endif()

# --- The programs ---

install(TARGETS epiphyte epiphyte-editor epiphyte-bench)
install(FILES packaging/epiphyte-editor.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES packaging/epiphyte.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

add_custom_command(OUTPUT man/epiphyte.1 VERBATIM
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/make-man-pages ${PROJECT_BINARY_DIR}
  DEPENDS epiphyte epiphyte-editor epiphyte-bench scripts/make-man-pages)
add_custom_target(man-pages ALL DEPENDS man/epiphyte.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# All that is installed, without the tests and the examples.
add_custom_target(product DEPENDS man-pages ${EPI_LIBRARIES})

# --- The .deb ---

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Epiphyte project")
  set(CPACK_PACKAGE_DESCRIPTION "A C library, a sandbox and a level editor for grass, foliage and props.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # These are opened at run time, so the linker's list lacks them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1, libgl1-mesa-dri")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "adwaita-icon-theme, fonts-dejavu-core, librsvg2-common")
  include(CPack)
endif()
