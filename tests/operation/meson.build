test_graph = executable(
  'test-graph',
  'graph.c',
  'test-graph.c',
  c_args: '-DGEGL_PLUGINS_DIR="@0@"'.format(gegl_dep.get_variable('pluginsdir')),
  link_with: stand_in_driver,
  dependencies: [operation_dep, support_dep, core_dep],
)
test(
  'graph',
  test_graph,
  env: {'ASAN_OPTIONS': 'detect_leaks=0'}, # GEGL and babl keep memory until the process ends.
  protocol: 'tap',
  suite: ['gimp', 'graph'],
  timeout: 600,
)

lost_card = shared_library(
  'lost-card',
  'lost-card.c',
  operation_entry,
  link_with: stand_in_driver,
  dependencies: [operation_dep, core_dep],
)

operation_tests = {
  'canvas': ['window', 'operation.test_canvas'],
  'editable': ['console', 'operation.test_editable'],
  'gegl': ['outside', 'operation.test_gegl'],
  'lost-card': ['console', 'operation.test_lost_card', '--operation', lost_card],
  'offer': ['window', 'operation.test_offer', '--operation=none'],
}
gimp_tests += operation_tests
