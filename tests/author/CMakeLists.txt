epi_add_tests(author LIBRARIES test-level-fixture NAMES edit scatter)
