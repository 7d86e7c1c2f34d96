epi_add_part(core SOURCES status.c PUBLIC $<$<NOT:$<BOOL:${MSVC}>>:m>)

# A fused multiply-add would make the distances that decide a link depend on the processor.
if(NOT MSVC)
  target_compile_options(epiphyte-core PRIVATE -ffp-contract=off -fno-math-errno)
endif()
