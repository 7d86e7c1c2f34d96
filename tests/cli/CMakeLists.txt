epi_add_tests(cli LIBRARIES test-support PROGRAMS epiphyte NAMES
  usage
  play
  demo
  check
  sim
  cover
  render
  scatter
  prefab
  convert
  saving
  blender
)
epi_add_tests(cli LIBRARIES test-support epiphyte-author PROGRAMS epiphyte NAMES art)
target_compile_definitions(cli_saving_test PRIVATE _XOPEN_SOURCE=700)
