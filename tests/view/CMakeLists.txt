epi_add_tests(view NAMES camera detail effects plant sketch view LIBRARIES test-studio epiphyte-view)
