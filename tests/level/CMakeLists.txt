add_library(test-level-fixture STATIC fixture.c)
epi_configure(test-level-fixture TEST)
target_include_directories(test-level-fixture PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test-level-fixture PUBLIC _XOPEN_SOURCE=700)
target_link_libraries(test-level-fixture PUBLIC epiphyte-stage epiphyte-author test-support PkgConfig::cmocka)

epi_add_tests(level LIBRARIES test-level-fixture NAMES refusal keys bodies locale other_tools)
