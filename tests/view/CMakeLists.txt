epi_add_tests(view NAMES camera detail effects sketch view LIBRARIES test-studio epiphyte-view)
