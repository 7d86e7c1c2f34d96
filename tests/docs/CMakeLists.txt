add_test(NAME docs.code COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile-code.sh ${CMAKE_C_COMPILER})
add_test(NAME docs.api COMMAND ${PROJECT_SOURCE_DIR}/scripts/make-api-docs --check)
add_test(NAME docs.options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/list-options.sh $<TARGET_FILE:epiphyte>)
