epi_add_tests(examples NAMES output LIBRARIES test-support
  PROGRAMS example-core example-ode example-matrices example-records example-level)
epi_add_tests(examples NAMES meadow LIBRARIES test-support PROGRAMS example-meadow)
epi_add_tests(examples NAMES game LIBRARIES test-support PROGRAMS example-game)
epi_add_tests(examples NAMES ode_forest LIBRARIES test-support PROGRAMS example-ode_forest)
