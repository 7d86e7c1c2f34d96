epi_add_tests(stage LIBRARIES test-level-fixture NAMES copies stage)
