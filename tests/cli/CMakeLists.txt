epi_add_tests(cli LIBRARIES test-support PROGRAMS epiphyte NAMES
  usage
  play
  demo
  check
  sim
  cover
  render
  scatter
  convert
  blender
)
epi_add_tests(cli LIBRARIES test-support epiphyte-author PROGRAMS epiphyte NAMES art)
