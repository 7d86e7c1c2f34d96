epi_add_part(core EXACT
  SOURCES
    defaults.c order.c partition.c status.c world.c
    store/chain.c store/changes.c store/decor.c store/group.c store/map.c store/records.c store/run.c store/snapshot.c
    store/stretch.c store/table.c store/tree.c store/validate.c
    space/cull.c space/cull_cover.c space/cull_run.c space/cull_spans.c space/cull_tree.c space/export.c
    space/index.c space/kernels.c space/kernels_avx2.c space/kernels_sse2.c space/kernels_wasm.c space/query.c
    shape/bvh.c shape/convex.c shape/distance.c shape/geometry.c shape/heights.c shape/nearest.c shape/shape.c
    change/batch.c change/body.c change/break.c change/carrier.c change/cloud.c change/decor_add.c
    change/decor_edit.c change/decor_remove.c change/kind.c change/link.c change/pack.c change/settle.c
    change/step.c
    cover/clear.c cover/find.c cover/grow.c cover/inherit.c cover/lineage.c cover/marks.c cover/on_heights.c
    cover/patch.c cover/places.c cover/plants.c cover/pool.c cover/rule.c cover/saved.c
    cover/validate.c cover/walk.c
    draw/spans.c draw/sway.c
  PUBLIC $<$<NOT:$<BOOL:${MSVC}>>:m>)

if(NOT MSVC)
  target_compile_options(epiphyte-core PRIVATE -fno-math-errno)
endif()

# GCC for Windows spills AVX registers with aligned moves to a stack that it does not align (GCC bug 54412).
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-Wa,-muse-unaligned-vector-move EPI_HAS_UNALIGNED_VECTOR_MOVE)
  if(EPI_HAS_UNALIGNED_VECTOR_MOVE)
    target_compile_options(epiphyte-core PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
endif()
