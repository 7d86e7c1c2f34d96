add_library(test-support STATIC files.c picture.c program.c window.c)
epi_configure(test-support TEST)
target_include_directories(test-support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test-support PRIVATE _XOPEN_SOURCE=700 EPI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test-support PUBLIC PkgConfig::cmocka PkgConfig::glib PkgConfig::jansson stb)

# Never built, but the linter needs the compile command that only a sanitized build would otherwise have.
add_library(test-leaks OBJECT EXCLUDE_FROM_ALL leaks.c)
