epi_add_tests(physics NAMES body joint LIBRARIES epiphyte-physics)
