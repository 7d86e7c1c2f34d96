epi_add_tests(editor NAMES window LIBRARIES edit-workshop PROGRAMS epiphyte epiphyte-editor)

add_library(test-newer-gtk MODULE newer_gtk.c)
add_dependencies(editor_window_test test-newer-gtk)
