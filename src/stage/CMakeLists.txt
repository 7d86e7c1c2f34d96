epi_add_part(stage EXACT
  SOURCES nearest.c placing.c placing_bodies.c shares.c stage.c update.c
  PUBLIC epiphyte-level)
