# The engine is told each body's mass, and the simulation is what measures one.
epi_add_tests(physics NAMES body joint LIBRARIES epiphyte-physics epiphyte-sim)
