pkg_check_modules(sdl2 REQUIRED IMPORTED_TARGET GLOBAL sdl2)

epi_add_program(epiphyte
  SOURCES
    main.c
    options.c
    output.c
    load.c
    run.c
    play.c play/hud.c play/input.c play/player.c play/sandbox.c play/session.c play/watch.c
    edit.c
    demo.c
    demo/grove.c demo/layout.c demo/meadow.c demo/palm.c demo/plants.c demo/props.c demo/sculpt.c demo/terrain.c
    demo/tree.c
    check.c
    sim.c
    render.c
    scatter.c
    scatter_models.c
    convert.c
  LIBRARIES
    epiphyte-core
    epiphyte-mesh
    epiphyte-stage
    epiphyte-author
    epiphyte-sim
    epiphyte-view
    PkgConfig::glib
    PkgConfig::sdl2
    PkgConfig::jansson)
target_compile_definitions(epiphyte PRIVATE _POSIX_C_SOURCE=200809L)
