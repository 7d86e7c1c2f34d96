epi_add_tests(cli LIBRARIES test-support PROGRAMS epiphyte NAMES
  usage
  play
  demo
  check
  sim
  render
  scatter
  convert
  blender
)
epi_add_tests(cli LIBRARIES test-support epiphyte-author PROGRAMS epiphyte NAMES art)
