plugin_tests = {
  'filter': [
    'console',
    'plugin.test_formats',
    'plugin.test_selection',
    'plugin.test_refusals',
    'plugin.test_arguments',
    'plugin.test_new_layer',
    'plugin.test_stack',
  ],
  'fallback': ['outside', 'plugin.test_fallback'],
  'memory': ['outside', 'plugin.test_memory'],
}
gimp_tests += plugin_tests
