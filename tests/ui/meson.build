gimp_tests += {
  'batch-dialog': ['window', 'ui.test_batch_dialog'],
  'dialog': [
    'window',
    '--screen=1366x768',
    'ui.test_preview',
    'ui.test_choices',
    'ui.test_outputs',
    'ui.test_help',
    'ui.test_stack',
  ],
  'dialog-german': ['window', '--screen=1366x768', '--locale=de_DE', 'ui.test_german'],
}
