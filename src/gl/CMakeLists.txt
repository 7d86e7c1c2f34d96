pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET GLOBAL epoxy)

# epi_embed_shaders(TARGET FILE...) compiles each NAME.glsl in, as the string epi_glsl_NAME.
function(epi_embed_shaders target)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  foreach(input ${ARGN})
    cmake_path(ABSOLUTE_PATH input)
    cmake_path(GET input STEM name)
    string(MAKE_C_IDENTIFIER ${name} name)
    add_custom_command(OUTPUT ${name}_glsl.c DEPENDS ${input} ${script} VERBATIM
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DNAME=epi_glsl_${name} -DOUTPUT=${name}_glsl.c -P ${script})
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_glsl.c)
  endforeach()
endfunction()

epi_add_part(gl
  SOURCES batch.c cascade.c failure.c frame.c host_shadows.c mask.c mesh.c model.c pass.c program.c renderer.c
    shading.c source.c state.c table.c texture.c
  PUBLIC epiphyte-core
  PRIVATE PkgConfig::epoxy PkgConfig::cglm PkgConfig::glib stb)
epi_embed_shaders(epiphyte-gl
  ${PROJECT_SOURCE_DIR}/include/epiphyte/epiphyte.glsl ${PROJECT_SOURCE_DIR}/include/epiphyte/epiphyte-impostor.glsl
  shaders/daylight.glsl shaders/host_shadows.glsl shaders/instance.glsl shaders/pixel.glsl
  shaders/decor_vertex.glsl shaders/decor_fragment.glsl
  shaders/impostor_vertex.glsl shaders/impostor_fragment.glsl shaders/sky_vertex.glsl shaders/sky_fragment.glsl)
