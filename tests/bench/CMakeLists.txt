epi_add_tests(bench NAMES report LIBRARIES test-support PROGRAMS epiphyte-bench)
if(EPI_SANITIZE)
  target_compile_definitions(bench_report_test PRIVATE EPI_SANITIZED)
endif()
