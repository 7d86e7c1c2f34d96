# What scripts/prove-platforms runs on each platform. With EPI_TEST_CORE, that is the core's tests too.

# It links the library that a game would, so on Windows it also shows that the DLL exports what the headers declare.
add_executable(digest digest.c)
epi_configure(digest TEST)
epi_make_exact(digest)
target_link_libraries(digest PRIVATE $<IF:$<BOOL:${EPI_BUILD_SHARED}>,epiphyte-shared,epiphyte-static>
  $<$<NOT:$<BOOL:${MSVC}>>:m>)
set_target_properties(digest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Never built here, but the linter needs its compile command.
add_library(consumer-nan OBJECT EXCLUDE_FROM_ALL ../consumer/nan.c)
epi_configure(consumer-nan TEST)

add_library(bare-cmocka STATIC bare/cmocka.c)
epi_configure(bare-cmocka TEST)
target_include_directories(bare-cmocka PUBLIC bare)
if(NOT EPI_BUILD_ALL)
  add_library(PkgConfig::cmocka ALIAS bare-cmocka)
  add_subdirectory(../core core)
endif()
