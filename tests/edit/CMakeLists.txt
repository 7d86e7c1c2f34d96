add_library(edit-workshop STATIC workshop.c)
epi_configure(edit-workshop TEST)
target_include_directories(edit-workshop PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(edit-workshop PUBLIC epiphyte-edit test-support PkgConfig::cmocka)

epi_add_tests(edit NAMES brush gizmo ground habits history link palette prefab rig saving transform LIBRARIES edit-workshop)
epi_add_tests(edit NAMES levels LIBRARIES edit-workshop PROGRAMS epiphyte)
target_compile_definitions(edit_saving_test PRIVATE _POSIX_C_SOURCE=200809L)

epi_add_program(edit-cost SOURCES cost.c LIBRARIES epiphyte-edit)
