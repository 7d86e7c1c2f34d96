epi_add_tests(gltf LIBRARIES test-level-fixture NAMES format writer)
