test_graph = executable(
  'test-graph',
  'graph.c',
  'test-graph.c',
  c_args: '-DGEGL_PLUGINS_DIR="@0@"'.format(gegl_dep.get_variable('pluginsdir')),
  link_with: stand_in_driver,
  dependencies: [operation_dep, support_dep, core_dep],
)
test('graph', test_graph, env: variables, protocol: 'tap', suite: ['gimp', 'graph'], timeout: 600)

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
foreach name, arguments : operation_tests
  test(
    name,
    python,
    args: [launch, arguments],
    env: variables + {'G_MESSAGES_DEBUG': 'stillgrain'},
    protocol: 'tap',
    suite: ['gimp', name],
    timeout: 1200,
  )
endforeach
