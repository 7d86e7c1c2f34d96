epi_add_part(edit
  SOURCES autosave.c clipboard.c drag.c editor.c gizmo.c item.c link.c merge.c nodes.c pick.c preview.c rig.c saving.c
          selection.c setting.c split.c start.c transform.c visibility.c
          ground/cover.c ground/draft.c ground/mask.c ground/sculpt.c ground/seat.c ground/surface.c ground/terrain.c
          paint/reapply.c paint/sow.c paint/stroke.c
          palette/brush.c palette/material.c palette/palette.c palette/parts.c palette/source.c palette/use.c
          prefab/copy.c prefab/make.c prefab/opening.c
  PUBLIC epiphyte-author epiphyte-stage epiphyte-sim epiphyte-view PkgConfig::cglm)
target_compile_definitions(epiphyte-edit PRIVATE _POSIX_C_SOURCE=200809L)
