epi_add_part(core
  SOURCES
    batch.c body.c break.c bvh.c carrier.c chain.c changes.c convex.c cull.c cull_group.c decor_add.c decor_edit.c
    decor_read.c distance.c export.c geometry.c group.c kernels.c kernels_avx2.c kernels_sse2.c kind.c link.c map.c
    nearest.c order.c partition.c query.c records.c run.c shape.c snapshot.c status.c step.c table.c tree.c world.c
  PUBLIC $<$<NOT:$<BOOL:${MSVC}>>:m>)

# A fused multiply-add would make the distances that decide a link depend on the processor, and a
# host's -ffast-math would let the compiler drop the checks for NaN and infinity.
if(NOT MSVC)
  target_compile_options(epiphyte-core PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno)
endif()

# GCC for Windows spills AVX registers with aligned moves to a stack that it does not align (GCC bug 54412).
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-Wa,-muse-unaligned-vector-move EPI_HAS_UNALIGNED_VECTOR_MOVE)
  if(EPI_HAS_UNALIGNED_VECTOR_MOVE)
    target_compile_options(epiphyte-core PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
endif()
