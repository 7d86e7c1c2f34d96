epi_add_tests(editor NAMES window LIBRARIES edit-workshop PROGRAMS epiphyte epiphyte-editor)
