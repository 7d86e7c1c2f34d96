epi_add_part(level EXACT
  SOURCES adoption.c bodies.c colliders.c cover.c geometry.c joints.c keep_out.c keys.c level.c looks.c model.c
          plants.c prefabs.c riders.c walk.c
  PUBLIC epiphyte-core epiphyte-gltf
  PRIVATE PkgConfig::cglm)
