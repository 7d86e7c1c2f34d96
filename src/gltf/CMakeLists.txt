pkg_check_modules(draco REQUIRED IMPORTED_TARGET GLOBAL draco)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET GLOBAL libwebp)

epi_add_part(gltf EXACT
  SOURCES
    accessor.c art.c attribute.c change.c document.c hierarchy.c instances.c intern.c json.c message.c nodes.c reader.c
    references.c transform.c
    decode/assets.c decode/backlog.c decode/draco.cpp decode/image.c decode/material.c decode/model.c decode/primitive.c
    file/container.c file/extensions.c file/fix_ups.c file/replace.c file/resources.c file/shed.c file/sizes.c file/writer.c
  PUBLIC epiphyte-mesh PkgConfig::glib PkgConfig::jansson m
  # stb comes before Draco, which exports a copy of its own.
  PRIVATE PkgConfig::cglm PkgConfig::stb PkgConfig::draco PkgConfig::webp ${MESHOPTIMIZER_LIBRARY})
target_compile_definitions(epiphyte-gltf PRIVATE _XOPEN_SOURCE=700)
