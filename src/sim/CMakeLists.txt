epi_add_part(sim
  SOURCES barrier.c body.c bomb.c copies.c cover.c effects.c grab.c joint.c mass.c report.c save.c
          save_copies.c save_cover.c save_riders.c script.c sim.c solid.c strike.c walker.c
          break/aim.c break/break.c break/burst.c break/chip.c break/fracture.c break/replace.c break/stock.c
          break/support.c
  PUBLIC epiphyte-core epiphyte-mesh epiphyte-stage epiphyte-author
  PRIVATE epiphyte-physics PkgConfig::cglm)
