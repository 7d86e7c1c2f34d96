epi_add_tests(view NAMES camera effects sketch LIBRARIES test-studio epiphyte-view)
