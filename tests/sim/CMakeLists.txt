add_library(sim-scene STATIC models.c scene.c)
epi_configure(sim-scene TEST)
target_link_libraries(sim-scene PUBLIC epiphyte-sim test-support)

epi_add_tests(sim NAMES art break copies damage examples extremes foliage mass player properties riders script streaming LIBRARIES sim-scene)
epi_add_tests(sim NAMES forest save soak stability LIBRARIES sim-scene PROGRAMS epiphyte)
