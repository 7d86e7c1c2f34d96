epi_add_part(stage EXACT
  SOURCES batches.c copies.c cover.c divide.c nearest.c placing.c placing_bodies.c removal.c stage.c
    sway.c update.c waking.c
  PUBLIC epiphyte-level)
