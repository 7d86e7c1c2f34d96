epi_add_program(epiphyte
  SOURCES
    main.c
    options.c
    output.c

    load.c

    run.c

    # play.c

    edit.c

    # demo.c

    check.c

    sim.c

    render.c

    # scatter.c

    convert.c
  LIBRARIES
    epiphyte-core

    epiphyte-mesh

    epiphyte-level

    epiphyte-sim

    epiphyte-view

    PkgConfig::glib
    PkgConfig::jansson)
