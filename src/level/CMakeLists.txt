pkg_check_modules(draco REQUIRED IMPORTED_TARGET GLOBAL draco)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET GLOBAL libwebp)

epi_add_part(level
  SOURCES
    # The document: reading it, editing it and writing it
    accessor.c assets.c container.c document.c draco.cpp extensions.c hierarchy.c image.c instances.c json.c keys.c
    material.c message.c primitive.c reader.c references.c resources.c sizes.c transform.c
    art.c change.c import.c intern.c nodes.c rig.c scatter.c scatter_nodes.c spacing.c
    slips.c writer.c
    # The level
    bodies.c colliders.c geometry.c joints.c level.c riders.c walk.c
    # The stage
    nearest.c placing.c placing_bodies.c shares.c stage.c update.c
  PUBLIC epiphyte-core epiphyte-mesh PkgConfig::glib PkgConfig::jansson m
  # stb comes before Draco, which exports a copy of its own.
  PRIVATE PkgConfig::cglm PkgConfig::stb PkgConfig::draco PkgConfig::webp ${MESHOPTIMIZER_LIBRARY})
# With fused multiply-adds, the same edits would give other bytes on another processor.
target_compile_options(epiphyte-level PRIVATE -ffp-contract=off)
target_compile_definitions(epiphyte-level PRIVATE _XOPEN_SOURCE=700)
