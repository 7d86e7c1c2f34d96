epi_add_part(edit
  SOURCES autosave.c brush.c editor.c gizmo.c item.c link.c model.c nodes.c pick.c preview.c rig.c selection.c
          setting.c split.c transform.c
  PUBLIC epiphyte-author epiphyte-stage epiphyte-sim epiphyte-view PkgConfig::cglm)
target_compile_definitions(epiphyte-edit PRIVATE _POSIX_C_SOURCE=200809L)
