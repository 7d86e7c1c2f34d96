epi_add_part(author EXACT
  SOURCES import.c merge.c named_levels.c prefab.c rig.c save.c scatter.c scatter_nodes.c solids.c spacing.c stamp.c
    tree.c
  PUBLIC epiphyte-level)
