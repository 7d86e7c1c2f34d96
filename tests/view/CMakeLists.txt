epi_add_tests(view NAMES camera effects sketch view LIBRARIES test-studio epiphyte-view)
