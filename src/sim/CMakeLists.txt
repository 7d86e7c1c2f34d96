epi_add_part(sim
  SOURCES body.c bomb.c break.c convex.c effects.c fracture.c grab.c joint.c mass.c replace.c report.c save.c
          save_riders.c script.c sim.c solid.c strike.c walker.c
  PUBLIC epiphyte-core epiphyte-mesh epiphyte-stage epiphyte-author
  PRIVATE epiphyte-physics PkgConfig::cglm)
