epi_add_tests(mesh LIBRARIES epiphyte-mesh NAMES cut hull lods mesh query)
