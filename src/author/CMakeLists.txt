epi_add_part(author EXACT
  SOURCES import.c merge.c rig.c save.c scatter.c scatter_nodes.c spacing.c tree.c
  PUBLIC epiphyte-level)
