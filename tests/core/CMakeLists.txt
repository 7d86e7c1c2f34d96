add_library(core-test-support STATIC fixture.c meadow.c model.c reference.c sight.c)
epi_configure(core-test-support TEST)
target_include_directories(core-test-support PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(core-test-support PUBLIC epiphyte-core PkgConfig::cmocka)

epi_add_tests(core
  NAMES body break capacity chip clear crowd cull description draw grow heights inherit kernels link load memory
    model nearest query rollback rule storage
  LIBRARIES core-test-support epiphyte-core $<$<NOT:$<BOOL:${WIN32}>>:pthread>)
