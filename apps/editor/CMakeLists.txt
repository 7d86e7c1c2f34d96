pkg_check_modules(gtk REQUIRED IMPORTED_TARGET gtk4>=4.8)
find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)

file(GLOB icons icons/*.svg)
add_custom_command(OUTPUT resources.c
  COMMAND ${GLIB_COMPILE_RESOURCES} --generate-source --target ${CMAKE_CURRENT_BINARY_DIR}/resources.c resources.xml
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS resources.xml style.css ${icons})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/resources.c PROPERTIES COMPILE_OPTIONS -w)

# What the viewport does, which needs no GTK.
add_library(editor-tools STATIC
  tools/brush.c tools/cut.c tools/ground.c tools/handles.c tools/link.c tools/marks.c tools/navigation.c tools/outline.c
  tools/paint.c tools/place.c tools/play.c tools/select.c tools/silhouette.c tools/workbench.c thumbnail.c tree.c)
epi_configure(editor-tools)
target_include_directories(editor-tools INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(editor-tools PUBLIC epiphyte-edit)

epi_add_program(epiphyte-editor
  SOURCES commands.c fields.c inspector.c main.c material_panel.c menus.c model_panel.c outliner.c palette.c status_bar.c
          tool_panel.c toolbar.c viewport.c window.c
          files/dialogs.c files/files.c files/importing.c files/recovery.c files/writer.c
          ${CMAKE_CURRENT_BINARY_DIR}/resources.c
  LIBRARIES editor-tools PkgConfig::gtk)
target_compile_definitions(epiphyte-editor PRIVATE G_LOG_DOMAIN="epiphyte"
  GDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8 GDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8)
